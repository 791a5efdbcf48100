"""Puts an Explorer into a folder, and takes it out again, through its public state."""

import json
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from autotelic.errors import InputError
from autotelic.explorer.explorer import UnsavedExplorer
from autotelic.explorer.recipe import KEYS, resolve_recipe
from autotelic.host.building import Hosted
from autotelic.host.options import respell
from autotelic.host.parts import Part, split_spec
from autotelic.storage import rollouts
from autotelic.storage.files import pack, reading
from autotelic.storage.folder import Folder, claimed, versions
from autotelic.storage.trust import trusted_spec
from autotelic.trials.table import Table

logger = logging.getLogger("autotelic")


class Explorer(UnsavedExplorer):
    """Chooses what a robot should try, and learns from what happened.

    Threads may share one. Each call happens whole: Ctrl-C takes effect when it has finished.

    Args:
        action_space: What the robot can do.
        goal_space: Where goals are chosen. It may be far larger than what can be reached.
        method: A named choice of parts. The default is "frontier".
        seed: An integer or a SeedSequence.
        origin: The outcome of doing nothing. The default is the middle of the goal space.
        horizon: The number of rollouts that schedules plan for.
        context_space: The robot's starting states, if they matter.
        **parts: Changes to the method, under the keys of a config: each part as a name, a dict,
            a class or an object; also `warmup`.
    """

    def save(self, folder: str | Path) -> None:
        """Store everything as plain data. Another run's folder is never overwritten.

        The folder's contents decide, so a script that is run again may save where it saved before.
        """
        files, manifest = Folder(folder), manifest_of(self)
        with claimed(files.path, files.manifest.name), self.turn:
            table, begun = self.learner.table, files.manifest.exists()
            if begun and (other := _other_setup(files, manifest) or _other_rollouts(files, table)):
                raise InputError(
                    f"{folder} holds another run, which saving would overwrite: {other}. Choose "
                    "another folder or delete this one. To go on from it, use Explorer.load."
                )
            stored, withdrawn = files.committed(), rollouts.changeable(table)["withdrawn"]
            if stored > table.time or not np.isin(files.withdrawn(), withdrawn).all():
                logger.warning(
                    "%s is left as it is: it holds a later stage of this Explorer.", folder
                )
            else:
                if not begun:
                    files.write_manifest(manifest)
                checkpoint(self, files, stored)

    @classmethod
    def load(cls, folder: str | Path, *, trust: Iterable[str | Path] = (), **parts: Any) -> Self:
        """Open a saved Explorer or a run, to go on exactly where it was.

        Only installed plugins are built from the folder's word. Name any other code in `trust`
        (a file's path, or "module:attribute"), or pass the part again: `interest=Surprise()`.
        Another part than was saved, as in `inverse="model"`, learns from the stored rollouts.
        """
        files = Folder(folder)
        manifest = files.read_manifest()
        if not (files.committed() or (files.state.exists() and "explorer" in files.read_state())):
            raise InputError(
                f"{folder} stopped before anything was learned. Run it, or save it, again."
            )
        again = respell(parts, KEYS, "Explorer.load")
        trust = [trust] if isinstance(trust, str | Path) else list(trust)
        with reading(files.manifest):
            saved = manifest["config"]
            kept = {"warmup": saved["warmup"]}
            for kind in saved.keys() & {*KEYS} - kept.keys():
                if kind not in again:
                    kept[kind] = trusted_spec(kind, saved[kind], trust, files)
                elif split_spec(kind, again[kind])[0] is None and again[kind]:
                    again[kind] = {**trusted_spec(kind, saved[kind], trust, files), **again[kind]}
                elif _same_part(kind, {"use": _class_name(again[kind])}, saved[kind]):
                    again[kind] = {**saved[kind], "use": again[kind]}
            horizon, providers = saved["horizon"], dict(manifest["providers"])
        recipe = resolve_recipe(again, horizon, providers=providers, stored=kept)
        explorer = cls(
            **manifest["spaces"], method=recipe, origin=manifest["origin"], horizon=horizon
        )
        with reading(files.manifest):
            new = [
                kind
                for kind, part in recipe.parts.items()
                if kind not in saved or not _same_part(kind, {"use": part.name}, saved[kind])
            ]
        restore(explorer, files, new)
        return explorer


def manifest_of(explorer: Explorer, *others: Part) -> dict[str, Any]:
    """Return what run.json says about an Explorer, and about any other parts that go with it."""
    recipe = explorer.learner.setup.recipe
    entries = [
        part.entry for part in (recipe.source, *recipe.parts.values(), *others) if part.entry
    ]
    needed = [name for e in entries for name in (e.distribution, *e.component.requires)]
    return {
        "config": {**recipe.to_config(), "horizon": explorer.view.horizon},
        "explores": recipe.method.explores,
        "providers": {entry.kind: entry.distribution for entry in entries},
        "spaces": _spaces(explorer),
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


def checkpoint(explorer: Explorer, folder: Folder, since: int, **more: Any) -> None:
    """Store the rollouts from `since` on, then the state that accounts for them."""
    table, state = explorer.learner.table, explorer.get_state()
    try:
        pack(state, {})
    except TypeError:
        for group in (explorer.learner.whole, *explorer.learner.groups):
            for part in group.parts.values():
                state_of(part)
        raise
    rollouts.store_rollouts(table, folder, since)
    folder.write_state({**rollouts.changeable(table), "explorer": state, **more})


def restore(explorer: Explorer, folder: Folder, new: Iterable[str] = ()) -> dict[str, Any]:
    """Bring an Explorer to the folder's last checkpoint, and return all that is stored.

    Parts of the `new` kinds are not those that were saved, so they learn from the rollouts.
    """
    state = folder.read_state()
    with reading(folder.state):
        table = rollouts.read_table(folder, _spaces(explorer), state)
        for group in state["explorer"]["groups"]:
            group["parts"] = {k: own for k, own in group["parts"].items() if k not in new}
        explorer.set_state(state["explorer"], table)
    if new and table.successes:
        for group in explorer.learner.groups:
            group.learn()
    return state


def _spaces(explorer: Explorer) -> dict[str, Any]:
    return {
        role: getattr(explorer, role) for role in ("action_space", "goal_space", "context_space")
    }


def _class_name(spec: Any) -> str:
    return spec.__qualname__ if isinstance(spec, type) else ""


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
            is_part = key in KEYS and key != "warmup" and old and new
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


def _other_rollouts(folder: Folder, table: Table) -> str | None:
    """Say where the folder's rollouts depart from the table's, if they do before either ends."""
    told, start = rollouts.in_order_told(table), 0
    for columns, metadata in folder.read_rollouts(folder.committed()):
        ours = told[start : start + len(columns["id"])]
        for name in ("action", "context", "outcome"):
            if not np.array_equal(columns[name][: len(ours)], table[name][ours], equal_nan=True):
                return f"its {name}s differ"
        for row in metadata.keys() & range(start, start + len(ours)):
            if json.dumps(metadata[row]) != json.dumps(table.metadata.get(row)):  # So NaN is NaN.
                return "its metadata differ"
        start += len(ours)
    withdrawn = rollouts.changeable(table)["withdrawn"]
    theirs, ahead = {*folder.withdrawn()}, table.time > folder.committed()
    if theirs - {*withdrawn} and (ahead or {*withdrawn} - theirs):
        return "it has withdrawn rollouts that this Explorer has not withdrawn"
    return None
