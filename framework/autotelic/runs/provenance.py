"""Keeps a run from going on under other code than it began with, unless the user accepts that."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autotelic.config.run_config import RunConfig
from autotelic.errors import InputError
from autotelic.host.fingerprints import fingerprints
from autotelic.host.importing import digest

Code = dict[str, dict[str, str]]
"""Digests of the "files" that a config names, and of all the user's "code" that it runs."""


def code_of(config: RunConfig) -> Code:
    """Describe the user's code that a config runs. Call it before a robot has changed any state."""
    files = {part.name: digest(part.file) for part in config.parts if part.file}
    return {"files": files, "code": fingerprints(config.parts)}


def changed_code(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """Name the files and classes that differ between two manifests, as far as both record them."""
    old, new = then["files"], now["files"]
    if "code" in then and "code" in now:
        return sorted({name for name, _ in then["code"].items() ^ now["code"].items()})
    return sorted(
        {name.rpartition(":")[0] for name in new if old.get(name, new[name]) != new[name]}
    )


def describe_change(change: Mapping[str, Any]) -> str:
    """Put an entry of `Run.code_changes` into words."""
    return f"{', '.join(change['names'])} changed after {change['rollouts']:,} rollouts"


def refusal(folder: Path, names: list[str]) -> InputError:
    """Return the error for a folder whose rollouts came from other code."""
    return InputError(
        f"{', '.join(names)} changed since the rollouts in {folder} were made, so going on would "
        "mix the results of two programs. Choose another folder, or undo the change. If it is "
        "harmless, add --accept-changes, or in Python accept_changes=True."
    )
