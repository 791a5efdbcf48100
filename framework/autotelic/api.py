"""What the commands do, as functions."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import loky

from autotelic.config.documents import Source, read_document, with_settings
from autotelic.config.run_config import resolve_run
from autotelic.host.options import whole_number
from autotelic.report.tables import write_results
from autotelic.runs.manifests import stored_horizon
from autotelic.runs.progress import Callback
from autotelic.runs.record import Run
from autotelic.runs.running import execute
from autotelic.studies.environments import resolve_studies
from autotelic.studies.errors import StudyError
from autotelic.studies.folder import ScorecardFolder, StudyFolder
from autotelic.studies.record import Study
from autotelic.studies.runner import run_study
from autotelic.studies.scorecard import Scorecard


def run(
    config: Source,
    out: str | Path,
    *,
    settings: Mapping[str, Any] | None = None,
    callback: Callback | None = None,
    cores: int | None = None,
    progress: bool = False,
    report: bool = True,
    accept_changes: bool = False,
) -> Run:
    """Carry out one run. The same call resumes it, and a larger budget extends it.

    A robot that does not say `simulated = True` makes only the budget's moves, unless the config
    asks for tests or a pilot.

    Args:
        config: A TOML file, the name of a bundled example, or a dict.
        out: The run's folder.
        settings: Changes to the config by dotted key, such as `{"interest.window": 10}`.
        callback: Called with an `autotelic.Progress` after each batch.
        cores: How many the environment may use. The default is all; results are the same.
        progress: Whether to draw a progress bar on standard error.
        report: Whether to write report.html at the end.
        accept_changes: Go on although your code has changed since the run began.
    """
    out = Path(out)
    document = with_settings(read_document(config), settings or {})
    horizon = stored_horizon(out)
    with document.blamed():
        resolved = resolve_run(document.table, document.base, horizon)
    cores = loky.cpu_count() if cores is None else whole_number(cores, "cores", 1, 4096)
    title = "Learning" if progress else None
    execute(
        resolved, out, cores=cores, callback=callback, progress=title, accept_changes=accept_changes
    )
    if report:
        write_report(out)
    return Run(out)


def compare(
    config: Source,
    out: str | Path,
    *,
    settings: Mapping[str, Any] | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
    report: bool = True,
    accept_changes: bool = False,
) -> Study | Scorecard:
    """Carry out a study: each variant on each seed. The same call does only the runs it lacks.

    If the config lists `environments`, every variant runs on each, and the result is a `Scorecard`.

    Args:
        config: A TOML file, the name of a bundled example, or a dict.
        out: The study's folder.
        settings: Changes to the config by dotted key, such as `{"seeds": 20}`.
        vary: Values to compare, by dotted key: `{"interest": ["uct", Surprise()]}`. Several keys
            give a grid. Each run gets its own copy of an object, unless that is a real robot.
            `"*"` stands for every installed component of the kind.
        jobs: How many runs go at once. The default is one for each core, or all that a cluster
            can take. Results are the same. A real robot's runs go one at a time, in this process.
        scheduler: The address of a Dask scheduler, or a Dask cluster or client.
        progress: Whether to draw a progress bar on standard error.
        report: Whether to write report.html at the end. results.csv is always written.
        accept_changes: Go on although your code has changed since some of the runs began.

    Raises:
        StudyError: Some runs failed. It is raised once all the others are done.
    """
    out, document = Path(out), read_document(config)
    jobs = None if jobs is None else whole_number(jobs, "jobs", 1, 4096)
    with document.blamed():
        resolved = resolve_studies(document, settings or {}, vary or {})
    run_study(
        resolved,
        document,
        out,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
        accept_changes=accept_changes,
    )
    if report:
        write_report(out)
    else:
        study = _load_study(out)
        for record in (study, *(study.studies.values() if isinstance(study, Scorecard) else ())):
            write_results(record)
    if (study := _load_study(out)).failures:
        raise StudyError(study)
    return study


def load(folder: str | Path) -> Run | Study | Scorecard:
    """Open what `run` or `compare` returned. It runs no code that the folder names."""
    return _load_study(folder) if StudyFolder(folder).manifest.exists() else Run(folder)


def write_report(folder: str | Path) -> Path:
    """Draw report.html for a run or a study, finished or not, and return its path."""
    # Importing matplotlib takes half a second.
    from autotelic.report.page import write_page
    from autotelic.report.scorecard_page import write_scorecard

    record = load(folder)
    return write_scorecard(record) if isinstance(record, Scorecard) else write_page(record)


def _load_study(folder: str | Path) -> Study | Scorecard:
    return Scorecard(folder) if ScorecardFolder(folder).exists() else Study(folder)
