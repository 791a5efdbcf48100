"""What the commands do, as functions."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import loky

from autotelic.config.documents import Source, read_document, with_settings
from autotelic.config.run_config import resolve_run
from autotelic.host.options import whole_number
from autotelic.runs.manifests import stored_horizon
from autotelic.runs.progress import Callback
from autotelic.runs.record import Run
from autotelic.runs.running import execute


def run(
    config: Source,
    out: str | Path,
    *,
    settings: Mapping[str, Any] | None = None,
    callback: Callback | None = None,
    cores: int | None = None,
    progress: bool = False,
) -> Run:
    """Carry out one run. The same call resumes it, and a larger budget extends it.

    Args:
        config: A TOML file, the name of a bundled example, or a dict.
        out: The run's folder.
        settings: Changes to the config by dotted key, such as `{"interest.window": 10}`.
        callback: Called with an `autotelic.Progress` after each batch.
        cores: How many the environment may use. The default is all; results are the same.
        progress: Whether to draw a progress bar on standard error.
    """
    out = Path(out)
    document = with_settings(read_document(config), settings or {})
    horizon = stored_horizon(out)
    with document.blamed():
        resolved = resolve_run(document.table, document.base, horizon)
    cores = loky.cpu_count() if cores is None else whole_number(cores, "cores", 1, 4096)
    execute(
        resolved, out, cores=cores, callback=callback, progress="Learning" if progress else None
    )
    return Run(out)


def load(folder: str | Path) -> Run:
    """Open what `run` returned. It runs no code that the folder names."""
    return Run(folder)
