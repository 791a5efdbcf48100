"""Decides whether a config is that of the run that a folder already holds."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from autotelic.config.documents import flatten
from autotelic.config.run_config import RunConfig
from autotelic.errors import InputError
from autotelic.explorer.explorer import Explorer
from autotelic.explorer.saving import manifest_of
from autotelic.host.importing import digest
from autotelic.runs.goal_sets import GoalSet
from autotelic.runs.robot import Robot
from autotelic.storage.files import read_tree, reading
from autotelic.storage.folder import Folder

logger = logging.getLogger("autotelic")


def stored_horizon(out: Path) -> int | None:
    """Return the horizon of the run in a folder, which extending it must keep."""
    folder = Folder(out)
    return folder.read_manifest()["config"].get("horizon") if folder.manifest.exists() else None


def differences(stored: Mapping[str, Any], config: RunConfig) -> list[str]:
    """Return a line for each key in which a config departs from a run's manifest.

    A larger budget is no departure, and nor are the centres that the run's pilot found.
    """
    old, new = flatten(stored["config"]), flatten(config.to_config())
    if stored.get("pilot_rollouts") and "limits.centres" not in new:
        old.pop("limits.centres", None)
    if old.get("budget", 0) <= new["budget"]:
        new["budget"] = old.get("budget")
    for part in config.parts:
        was = stored["providers"].get(part.kind)
        if part.entry and was not in (None, part.entry.distribution):
            old[f"{part.kind}'s plugin"], new[f"{part.kind}'s plugin"] = (
                was,
                part.entry.distribution,
            )
    return [
        f"{key} was {old.get(key, 'not set')!r:.60}, and is now {new.get(key, 'not set')!r:.60}"
        for key in {**old, **new}
        if old.get(key) != new.get(key)
    ]


def agree(
    folder: Folder, config: RunConfig, explorer: Explorer, robot: Robot, tests: GoalSet | None
) -> dict[str, Any]:
    """Return the folder's manifest: a new one, or the one that it has if that is this run's."""
    units = robot.optional("units")
    manifest = {
        **manifest_of(explorer, config.environment),
        "config": config.to_config(),
        "units": None if units is None else [str(unit) for unit in units],
        "files": {part.name: digest(part.file) for part in config.parts if part.file},
        "pilot_rollouts": 0,
    }
    if not folder.manifest.exists():
        folder.write_manifest(manifest)
        return manifest

    stored = folder.read_manifest()
    with reading(folder.manifest):
        changes = differences(stored, config)
        if not changes and stored["spaces"] != manifest["spaces"]:
            changes.append("the environment's spaces have changed")
    from_file = not changes and config.evaluation.goals and folder.tests.exists()
    if from_file and tests and not np.array_equal(read_tree(folder.tests, "goals"), tests.goals):
        changes.append(f"the goals in {config.evaluation.goals} have changed")
    if changes:
        raise InputError(
            f"{folder.path} holds another run:\n  " + "\n  ".join(changes) + "\n"
            "Choose another folder, or undo the change to resume it."
        )
    for name, contents in manifest["files"].items():
        if stored["files"].get(name) != contents:
            logger.warning("%s has changed since this run began. Earlier rollouts are kept.", name)
    return stored
