"""Decides whether a config is that of the run that a folder already holds."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autotelic.config.documents import flatten
from autotelic.config.run_config import DEFAULT_SEARCH, EvaluationOptions, RunConfig
from autotelic.errors import InputError
from autotelic.runs.goal_sets import GivenGoals, stored_goals
from autotelic.runs.journal import holds_moves
from autotelic.runs.provenance import Code, changed_code, refusal
from autotelic.runs.record import Run
from autotelic.runs.robot import Robot
from autotelic.storage.files import missing, reading
from autotelic.storage.folder import Folder
from autotelic.storage.saving import Explorer, manifest_of

logger = logging.getLogger("autotelic")


def stored_horizon(out: Path) -> int | None:
    """Return the horizon of the run in a folder, which extending it must keep."""
    folder = Folder(out)
    if not folder.manifest.exists():
        return None
    manifest = folder.read_manifest()
    with reading(folder.manifest):
        return None if _is_false_start(folder, manifest) else int(manifest["config"]["horizon"])


def differences(stored: Mapping[str, Any], config: RunConfig) -> list[str]:
    """Return a line for each key in which a config departs from a run's manifest.

    A larger budget is no departure. Nor are the centres that the run's pilot found, or the default
    of an option that a component has gained since.
    """
    old, new = flatten(stored["config"]), flatten(config.to_config())
    for each in (old, new):
        each.setdefault("evaluation.search", DEFAULT_SEARCH)
    if "pilot" not in old and new.get("pilot") == new["horizon"]:
        del new["pilot"]
    if stored.get("pilot_rollouts"):
        old = {key: old[key] for key in old if key in new or not key.startswith("limits.")}
    if old.get("budget", 0) <= new["budget"]:
        new["budget"] = old.get("budget")
    for part in config.parts:
        was, key = stored["providers"].get(part.kind), f"{part.kind}'s plugin"
        if part.entry and was not in (None, part.entry.distribution):
            old[key], new[key] = was, part.entry.distribution
        defaults = {k: v for k, v in part.to_config().items() if k not in {"use", *part.options}}
        for key in flatten(defaults, f"{part.kind}.").keys() - old.keys():
            new.pop(key, None)
    return [
        f"{key} was {old.get(key, 'not set')!r:.60}, and is now {new.get(key, 'not set')!r:.60}"
        for key in {**old, **new}
        if old.get(key) != new.get(key)
    ]


def open_run(
    folder: Folder,
    config: RunConfig,
    explorer: Explorer,
    robot: Robot,
    given: GivenGoals | None,
    *,
    code: Code,
    accept_changes: bool,
) -> dict[str, Any]:
    """Return the folder's manifest: the one that it has if that is this run's, or a new one."""
    manifest = {
        **manifest_of(explorer, config.environment),
        "config": config.to_config(),
        "units": robot.units,
        **code,
        "pilot_rollouts": 0,
        "real": robot.is_real,
    }
    if folder.manifest.exists():
        stored = folder.read_manifest()
        if "environment" not in stored["config"]:
            raise InputError(f"{folder.path} holds a saved Explorer. Choose another folder.")
        with reading(folder.manifest):
            was = stored["config"]
            if robot.is_real and _gains_tests(folder, was, config):
                every = {"every": was["evaluation"]["every"]}  # Its snapshots keep their spacing.
                was = {**was, "evaluation": manifest["config"]["evaluation"] | every}
            changes = differences({**stored, "config": was}, config)
            changes = changes or _other_inputs(folder, stored, manifest, given)
            edited, updated = changed_code(stored, code), _updated_packages(stored, manifest)
            stored["pilot_rollouts"] = int(stored["pilot_rollouts"])
        if not _is_false_start(folder, stored) or (robot.is_real and folder.committed()):
            if changes:
                raise InputError(
                    f"{folder.path} holds another run:\n  " + "\n  ".join(changes) + "\n"
                    "Choose another folder, or undo the change to resume it."
                )
            if edited and not accept_changes:
                raise refusal(folder.path, edited)
            is_going_on = folder.committed() < config.budget
            if updated and is_going_on:
                logger.warning("This run began with other versions of %s.", ", ".join(updated))
            if is_going_on and (edited or "code" not in stored):
                change = {"rollouts": Run(folder.path).rollouts, "names": edited}
                stored["code_changes"] = stored.get("code_changes", []) + [change] * bool(edited)
                folder.write_manifest(stored := stored | code)
            return stored
        if not (changes or edited or updated or folder.committed()):
            return stored  # It may hold the test goals that a search has found.
        logger.info("No rollout in %s succeeded, so it starts afresh.", folder.path)
        folder.empty()
    elif holds_moves(folder.path):
        raise missing(folder.manifest)
    folder.write_manifest(manifest)
    return manifest


def _is_false_start(folder: Folder, stored: Mapping[str, Any]) -> bool:
    """Whether the folder holds a run with nothing worth keeping, which any config may replace."""
    return "environment" in stored["config"] and not (
        holds_moves(folder.path) or folder.has_successes()
    )


def _gains_tests(folder: Folder, was: Mapping[str, Any], config: RunConfig) -> bool:
    """Whether the config turns tests on for a run that had none, and keeps any goals it has."""
    now = config.evaluation
    if EvaluationOptions(**was["evaluation"]).asks_for_tests or not now.asks_for_tests:
        return False
    stored = stored_goals(folder)
    return stored is None or (now.goals is None and now.count in (None, len(stored.goals)))


def _other_inputs(
    folder: Folder, stored: Mapping[str, Any], manifest: Mapping[str, Any], given: GivenGoals | None
) -> list[str]:
    """Return a line for what has changed although the config has not."""
    orders = [list(each["spaces"]["goal_space"].groups) for each in (stored, manifest)]
    if stored["spaces"] != manifest["spaces"]:
        return ["the environment's spaces have changed"]
    if orders[0] != orders[1]:  # Rollouts and saved states know a group by its number.
        return [f"the groups were in another order: {', '.join(orders[0]):.300}"]
    file = manifest["config"]["evaluation"].get("goals")
    if file and given and (before := stored_goals(folder)) and not given.account_for(before):
        return [f"the goals in {file} have changed"]
    return []


def _updated_packages(stored: Mapping[str, Any], manifest: Mapping[str, Any]) -> list[str]:
    old, new = stored["versions"], manifest["versions"]
    return [name for name, now in new.items() if old.get(name, now) != now]
