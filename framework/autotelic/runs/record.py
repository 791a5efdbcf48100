"""What a run left in its folder. Reading it needs none of the run's plugins."""

import itertools
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from autotelic.arrays import Bools, Columns, Floats, Ints
from autotelic.errors import InputError
from autotelic.runs import journal
from autotelic.runs.evaluation import FIGURES, Evaluation
from autotelic.runs.robot import succeeded
from autotelic.spaces import Box
from autotelic.storage import rollouts
from autotelic.storage.files import read_json, read_tree, reading, write_tree
from autotelic.storage.folder import Folder
from autotelic.storage.saving import Explorer
from autotelic.trials.table import WITHDRAWN, Table


@attrs.frozen(kw_only=True, eq=False)
class RegionMap:
    """The regions at one time, in the units of the space that the method explores."""

    rollouts: int
    low: NDArray[np.float32]
    """(b, dim): the lower corner of each box."""
    high: NDArray[np.float32]
    owners: Ints
    """(b,): the region of each box."""
    interest: Floats
    """(r,): the interest of each region."""
    counts: Ints
    """(r,): the goals in each region."""

    @classmethod
    def of(cls, explorer: Explorer) -> "RegionMap | None":
        """Return an Explorer's regions now, if it has any."""
        group = explorer.learner.whole
        if (regions := group.knowledge.regions) is None:
            return None
        has_goals = explorer.learner.setup.recipe.method.explores == "goals"
        space = group.space if has_goals else explorer.action_space
        with group.parts["interest"].undisturbed():  # It may draw random numbers, or count calls.
            scores = regions.interest()
        return cls(
            rollouts=explorer.rollouts,
            low=space.from_unit(regions.low).astype(np.float32),
            high=space.from_unit(regions.high).astype(np.float32),
            owners=regions.owners,
            interest=scores,
            counts=regions.counts,
        )


def write_snapshot(
    path: Path, rollouts: int, evaluation: Evaluation | None, regions: RegionMap | None
) -> None:
    """Write what `read_snapshot` returns."""
    tree = {
        "rollouts": rollouts,
        "evaluation": evaluation and attrs.asdict(evaluation),
        "regions": regions and attrs.asdict(regions),
    }
    write_tree(path, tree)


def read_snapshot(path: Path) -> tuple[int, Evaluation | None, RegionMap | None]:
    """Return a snapshot's number of rollouts, its test and its regions."""
    tree = read_tree(path)
    with reading(path):
        evaluation, regions = tree["evaluation"], tree["regions"]
        return (
            tree["rollouts"],
            evaluation and Evaluation(**evaluation),
            regions and RegionMap(**regions),
        )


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
        """The error at the latest test. It is None with tests off, or if the robot had died."""
        return self.summary.get("error")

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
        """(n, k): what each rollout aimed at, or NaN."""
        return self._rollouts[0]["goal"]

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
        """(m, k)"""
        if not self._files.tests.exists():
            return np.empty((0, self.goal_space.dim))
        return read_tree(self._files.tests, "goals")

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        """Each test, oldest first."""
        tests = [found for path in self._files.snapshots() if (found := read_snapshot(path)[1])]
        with reading(self._files.tests):
            return [
                test.rescored(self.goal_space, self.test_goals) if test.failed_tests else test
                for test in tests
            ]

    @cached_property
    def regions(self) -> list[RegionMap]:
        """The regions at each test, oldest first. It is empty if the method has none."""
        return [found for path in self._files.snapshots() if (found := read_snapshot(path)[2])]

    def table(self, name: str = "rollouts") -> dict[str, Any]:
        """Return the "rollouts", as `export` prints them, or the "results" of its tests.

        It is a dict of columns, which `pandas.DataFrame` and `polars.DataFrame` take as it is.
        """
        if name == "results":
            tests = [test.figures() for test in self.evaluations]
            return {key: [test[key] for test in tests] for key in FIGURES}
        if name != "rollouts":
            raise InputError(f'A run has the tables "rollouts" and "results", not {name!r:.80}.')
        table: dict[str, Any] = {"rollout": np.arange(1, self.rollouts + 1)}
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
