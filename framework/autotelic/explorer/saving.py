"""Puts an Explorer into a folder, and takes it out again."""

import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from autotelic.errors import InputError
from autotelic.explorer.recipe import KEYS, resolve_recipe
from autotelic.explorer.trials import STORED
from autotelic.explorer.trust import trusted_spec
from autotelic.host.building import Hosted
from autotelic.host.options import respell
from autotelic.host.parts import Part, split_spec
from autotelic.storage.files import pack, read_tree, reading, write_tree
from autotelic.storage.folder import Folder, claimed, versions

if TYPE_CHECKING:
    from autotelic.explorer.explorer import Explorer

AnyExplorer = TypeVar("AnyExplorer", bound="Explorer")

_TABLES = ("limits", "warmup")
"""The keys of a recipe that are not parts."""

logger = logging.getLogger("autotelic")


def manifest_of(explorer: "Explorer", *others: Part) -> dict[str, Any]:
    """Return what run.json says about an Explorer, and about any other parts that go with it."""
    recipe = explorer._recipe
    entries = [
        part.entry for part in (recipe.source, *recipe.parts.values(), *others) if part.entry
    ]
    needed = [name for e in entries for name in (e.distribution, *e.component.requires)]
    return {
        "config": {**recipe.to_config(), "horizon": explorer.view.horizon},
        "explores": recipe.method.explores,
        "providers": {entry.kind: entry.distribution for entry in entries},
        "spaces": {
            "action_space": explorer.action_space,
            "goal_space": explorer.goal_space,
            "context_space": explorer.context_space,
        },
        "origin": explorer.origin,
        "versions": versions(needed),
    }


def state_of(part: Hosted) -> dict[str, Any]:
    """Return a component's state, once it is known to be plain data."""
    state = part.get_state()
    try:
        pack(state, {})
    except TypeError as error:
        raise part.fault(f"returned from get_state() what cannot be saved: {error}") from None
    return state


def save(explorer: "Explorer", path: Path) -> None:
    """Store the Explorer in a new folder, or in one that holds an earlier stage of its history.

    The folder's contents decide, so a script that is run again may save where it saved before.
    """
    folder, manifest = Folder(path), manifest_of(explorer)
    with claimed(path, folder.manifest.name):
        if not folder.manifest.exists():
            folder.write_manifest(manifest)
        elif other := _other_setup(folder, manifest) or _other_rollouts(folder, explorer):
            raise InputError(
                f"{path} holds another run, which saving would overwrite: {other}. Choose "
                "another folder or delete this one. To go on from it, use Explorer.load."
            )
        stored = folder.committed()
        if stored > explorer.rollouts:
            logger.warning(
                "%s is left as it is: it holds this Explorer's %d rollouts already, and %d more.",
                *(path, explorer.rollouts, stored - explorer.rollouts),
            )
        else:
            checkpoint(explorer, folder, stored)


def checkpoint(explorer: "Explorer", folder: Folder, since: int, **more: Any) -> None:
    """Store the rollouts from `since` on, then the state that accounts for them."""
    state = {"rollouts": explorer.rollouts, "explorer": explorer._get_state(), **more}
    store_rollouts(explorer, folder, since)
    write_tree(folder.state, state)


def store_rollouts(explorer: "Explorer", folder: Folder, since: int) -> None:
    """Store the rollouts from `since` on."""
    if since < explorer.rollouts:
        folder.write_rollouts(explorer._log.rows, explorer._metadata, STORED, since)


def restore(explorer: "Explorer", folder: Folder) -> dict[str, Any]:
    """Bring a new Explorer to the folder's last checkpoint, and return all that is stored."""
    state = read_tree(folder.state)
    with reading(folder.state):
        total = state["rollouts"]
        for columns, metadata in folder.read_rollouts(total):
            kept = {field: column[: total - explorer.rollouts] for field, column in columns.items()}
            explorer._restore_rollouts(kept, {r: note for r, note in metadata.items() if r < total})
        explorer._set_state(state["explorer"])
    return state


def load(
    cls: type[AnyExplorer], path: Path, trust: Iterable[str | Path], parts: Mapping[str, Any]
) -> AnyExplorer:
    """Build the Explorer that a folder describes, and restore it."""
    folder = Folder(path)
    manifest = folder.read_manifest()
    if not folder.committed() and not (
        folder.state.exists() and "explorer" in read_tree(folder.state)
    ):
        raise InputError(f"{path} stopped before anything was learned. Run it, or save it, again.")
    again = respell(parts, KEYS, "Explorer.load")
    trust = [trust] if isinstance(trust, str | Path) else list(trust)
    with reading(folder.manifest):
        saved = manifest["config"]
        config = {key: saved[key] for key in _TABLES if key in saved}
        for kind in KEYS:
            if kind in saved and kind not in config and kind not in again:
                config[kind] = trusted_spec(kind, saved[kind], trust, folder)
            elif isinstance(again.get(kind), type) and kind in saved:
                again[kind] = {**saved[kind], "use": again[kind]}
        horizon, providers = saved["horizon"], dict(manifest["providers"])
    recipe = resolve_recipe({**config, **again}, horizon, providers=providers)
    explorer = cls(**manifest["spaces"], method=recipe, origin=manifest["origin"], horizon=horizon)
    restore(explorer, folder)
    return explorer


def _other_setup(folder: Folder, ours: Mapping[str, Any]) -> str | None:
    """Say how the folder's Explorer was set up differently, if it was."""
    theirs = folder.read_manifest()
    if "environment" in theirs["config"]:
        return "it belongs to autotelic.run"
    if theirs["spaces"] != ours["spaces"] or not np.array_equal(theirs["origin"], ours["origin"]):
        return "its spaces or its origin differ"
    with reading(folder.manifest):
        for key in {**theirs["config"], **ours["config"]}:
            old, new = theirs["config"].get(key), ours["config"].get(key)
            is_part = key in KEYS and key not in _TABLES and old and new
            if not (_same_part(key, old, new) if is_part else old == new):
                return f"its {key} is {old}"
    return None


def _same_part(kind: str, old: Any, new: Any) -> bool:
    """Compare two parts. One may have been loaded from elsewhere, or passed as an object."""
    (was, before), (use, now) = split_spec(kind, old), split_spec(kind, new)
    if was.strip("<>").rpartition(":")[2] != use.strip("<>").rpartition(":")[2]:
        return False
    # An object's attributes may change as it learns, and a later release may add options.
    return "<" in was + use or all(now.get(option) == before[option] for option in before)


def _other_rollouts(folder: Folder, explorer: "Explorer") -> str | None:
    """Say where the folder's rollouts depart from the Explorer's, if they do before either ends."""
    log, start = explorer._log.rows, 0
    for columns, metadata in folder.read_rollouts(folder.committed()):
        ours = log[start : start + len(columns["id"])]
        for field in ("action", "context", "outcome"):
            if not np.array_equal(columns[field][: len(ours)], ours[field], equal_nan=True):
                return f"its {field}s differ"
        for row in range(start, start + len(ours)):
            # As JSON, where NaN equals NaN.
            if row in metadata and json.dumps(metadata[row]) != json.dumps(
                explorer._metadata.get(row)
            ):
                return "its metadata differ"
        start += len(ours)
    return None
