"""What a run left in its folder. Reading it needs none of the run's plugins."""

import itertools
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from autotelic.arrays import Bools, Columns, Floats, Ints
from autotelic.errors import InputError
from autotelic.runs import journal
from autotelic.runs.evaluation import FIGURES, SCORES, Evaluation
from autotelic.runs.goal_sets import stored_goals
from autotelic.runs.robot import succeeded
from autotelic.runs.snapshots import GroupState, RegionMap, Snapshot
from autotelic.spaces import Box
from autotelic.storage import rollouts
from autotelic.storage.files import read_json, read_tree, reading
from autotelic.storage.folder import Folder
from autotelic.trials.table import WITHDRAWN, Table


def titles(role: str, space: Box | None) -> list[str]:
    """Return the titles of a space's columns: goal_x, goal_y, or action_0, action_1, …"""
    return [f"{role}_{name}" for name in space.labels("")] if space else []


class Run:
    """A run or a saved Explorer, finished or not. Arrays have a row for each rollout, in order.

    Rollouts that were withdrawn are left out.

    Attributes:
        folder: Where it is.
        config: Its config, with every default filled in.
        versions: The versions of the packages that made it.
        explores: "goals" or "actions": the space that its regions divide.
        action_space, goal_space, context_space: Its boxes. The last may be None.
        origin: The outcome of doing nothing.
        units: A text for each dimension of outcome, or None.
        is_real: Whether its robot was driven as a real one.
        code_changes: Each accepted change to the user's code: after how many `rollouts` it came,
            and the `names` of the files and classes.
        summary: The contents of summary.json, as of the latest test.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder, self._files = Path(folder), Folder(folder)
        manifest = self._files.read_manifest()
        with reading(self._files.manifest):
            self.config: dict[str, Any] = manifest["config"]
            self.code_changes = [dict(change) for change in manifest.get("code_changes", ())]
            self.is_real: bool = manifest.get("real", False)
            self.versions: dict[str, str] = manifest["versions"]
            self.explores: str = manifest["explores"]
            self.action_space: Box = manifest["spaces"]["action_space"]
            self.goal_space: Box = manifest["spaces"]["goal_space"]
            self.context_space: Box | None = manifest["spaces"]["context_space"]
            self._spaces = manifest["spaces"]
            self.origin: Floats = manifest["origin"]
            self.units: list[str] | None = manifest.get("units")
        self.summary = read_json(self._files.summary) if self._files.summary.exists() else {}
        if self.summary.get("failed_tests") and self.error is not None:
            for test in self.evaluations:
                if test.rollouts == self.summary["rollouts"]:
                    self.summary.update(test.figures())

    @property
    def rollouts(self) -> int:
        """How many are stored."""
        return len(self.failed)

    @property
    def error(self) -> float | None:
        """The error at the latest test. It is None with tests off, or if the robot had died.

        With groups it is the mean of `errors`.
        """
        return self.summary.get("error")

    @property
    def errors(self) -> dict[str, float]:
        """Each tested group's error at the latest test."""
        groups = self.summary.get("groups", {}).items()
        return {name: each["error"] for name, each in groups if each.get("error") is not None}

    @cached_property
    def untested(self) -> dict[str, str]:
        """The reason for each group that has no test goals, in a run that has some."""
        return tests.untested if (tests := stored_goals(self._files)) else {}

    @property
    def untested_by_reason(self) -> dict[str, list[str]]:
        """The same, as the groups for each reason."""
        reasons = self.untested
        return {why: [n for n in reasons if reasons[n] == why] for why in reasons.values()}

    @property
    def actions(self) -> Floats:
        """(n, d)"""
        return self._rollouts[0]["action"]

    @property
    def outcomes(self) -> Floats:
        """(n, k), as they came, even where the trial failed."""
        return self._rollouts[0]["outcome"]

    @property
    def contexts(self) -> Floats:
        """(n, c)"""
        return self._rollouts[0]["context"]

    @property
    def goals(self) -> Floats:
        """(n, k): what each rollout aimed at. It is NaN where that left a dimension free."""
        return self._rollouts[0]["goal"]

    @property
    def goal_groups(self) -> list[str | None]:
        """The group in which each rollout's goal was chosen, if any."""
        names = [*self.goal_space.groups] if self.explores == "goals" else []
        return [names[i] if names and i >= 0 else None for i in self._rollouts[0]["group"].tolist()]

    @property
    def competences(self) -> Floats:
        """(n,): how well each rollout reached its goal or was predicted, or NaN."""
        return self._rollouts[0]["competence"]

    @property
    def clock(self) -> Floats:
        """(n,): the maturational clock when each action was chosen."""
        return self._rollouts[0]["clock"]

    @property
    def failed(self) -> Bools:
        """(n,)"""
        return self._rollouts[0]["failed"]

    @property
    def ids(self) -> Ints:
        """(n,): each trial's number in the order asked, or −1 if it was observed."""
        return self._rollouts[0]["id"].clip(-1)

    @property
    def metadata(self) -> dict[int, dict[str, Any]]:
        """The user's notes, by row, for the rollouts that have any."""
        return self._rollouts[1]

    @cached_property
    def test_goals(self) -> Floats:
        """(m, k). A group's goals are NaN in the other dimensions."""
        if not self._files.tests.exists():
            return np.empty((0, self.goal_space.dim))
        return read_tree(self._files.tests, "goals")

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """Each test, oldest first."""
        tests = [each.evaluation for each in self._snapshots() if each.evaluation]
        with reading(self._files.tests):
            return [
                test.rescored(self.goal_space, self.test_goals) if test.failed_tests else test
                for test in tests
            ]

    @cached_property
    def regions(self) -> list[RegionMap]:
        """The regions at each test, oldest first. It is empty if the method has none."""
        return [each.regions for each in self._snapshots() if each.regions]

    @cached_property
    def groups(self) -> dict[str, list[GroupState]]:
        """Each group's `share` of goals, `interest`, `error` and `regions`, at each test."""
        moments = [each.groups for each in self._snapshots() if each.groups]
        return {name: [each[name] for each in moments] for name in self.goal_space.groups}

    def table(self, name: str = "rollouts") -> dict[str, Any]:
        """Return the "rollouts", as `export` prints them, the "results" of its tests, or "groups".

        It is a dict of columns, which `pandas.DataFrame` and `polars.DataFrame` take as it is.
        """
        if name == "results":
            tests = [test.figures() for test in self.evaluations]
            return {key: [test[key] for test in tests] for key in FIGURES}
        if name == "groups":
            return self._groups_table()
        if name != "rollouts":
            raise InputError(
                f'A run has the tables "rollouts", "results" and "groups", not {name!r:.80}.'
            )
        table: dict[str, Any] = {"rollout": np.arange(1, self.rollouts + 1)}
        if self.goal_space.groups:
            table["group"] = self.goal_groups
        for role, space, rows in (
            ("context", self.context_space, self.contexts),
            ("goal", self.goal_space, self.goals),
            ("action", self.action_space, self.actions),
            ("outcome", self.goal_space, self.outcomes),
        ):
            table.update(zip(titles(role, space), rows.T, strict=True))
        table.update(competence=self.competences, clock=self.clock, failed=self.failed)
        keys = dict.fromkeys(key for note in self.metadata.values() for key in note)
        for key in keys:
            title = key
            while not title or title in table or (title != key and title in keys):
                title = f"metadata_{title}"
            table[title] = [self.metadata.get(row, {}).get(key) for row in range(self.rollouts)]
        return table

    def _groups_table(self) -> dict[str, list[Any]]:
        """Return a row for each group at each test, with None for a figure that it lacks."""
        scores = {test.rollouts: test.groups for test in self.evaluations}
        rows = [
            [state.rollouts, name, state.share, state.interest]
            + [getattr(scores.get(state.rollouts, {}).get(name), key, None) for key in SCORES]
            for states in zip(*self.groups.values(), strict=True)
            for name, state in zip(self.groups, states, strict=True)
        ]
        header = ("rollouts", "group", "share", "interest", *SCORES)
        return {title: [row[i] for row in rows] for i, title in enumerate(header)}

    def _snapshots(self) -> Iterator[Snapshot]:
        return map(Snapshot.read, self._files.snapshots())

    @cached_property
    def _rollouts(self) -> tuple[Columns, dict[int, Any]]:
        told, metadata = rollouts.read_told(self._files, self._spaces, self._files.withdrawn())
        kept = told.pop("status") != WITHDRAWN
        if not kept.all():
            told, rows = {name: told[name][kept] for name in told}, (kept.cumsum() - 1).tolist()
            metadata = {rows[row]: note for row, note in metadata.items() if kept[row]}
        # A real robot's moves count from the moment that they are made, learned from or not.
        with reading(self.folder / journal.NAME):
            moves = journal.Journal(self.folder / journal.NAME).earlier[journal.LEARNING]
            late = list(itertools.takewhile(bool, map(moves.get, itertools.count(len(kept)))))
            extra = Table(**self._spaces).blank(len(late)) | {"failed": np.zeros(len(late), bool)}
            for i, move in enumerate(filter(None, late)):
                extra["id"][i], extra["clock"][i] = len(kept) + i, np.nan
                extra["action"][i], extra["context"][i] = move.action, move.context
                extra["outcome"][i] = move.outcome or np.nan
                extra["failed"][i] = not succeeded(self.goal_space, extra["outcome"][i])
                metadata.update({len(kept) + i: move.metadata} if move.metadata else {})
        return {name: np.concatenate([told.pop(name), extra[name]]) for name in [*told]}, metadata

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r}, error={self.error})"
