"""What a run left in its folder. Reading it needs none of the run's plugins."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from autotelic.arrays import Bools, Floats, Ints
from autotelic.config.run_config import DEFAULT_SEARCH
from autotelic.explorer.explorer import Explorer
from autotelic.explorer.trials import STORED, blank_row
from autotelic.runs import journal
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.robot import succeeded
from autotelic.spaces import Box
from autotelic.storage.files import read_json, read_tree, reading, write_tree
from autotelic.storage.folder import Folder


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
        regions = explorer.view._regions
        if regions is None:
            return None
        space = explorer.goal_space if explorer._has_goals else explorer.action_space
        interest = explorer._parts["interest"]
        with interest.undisturbed():  # A measure may draw random numbers, or count its calls.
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


def config_of(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Return a run's config, which asks for nothing that its author did not ask for."""
    config = dict(manifest["config"])
    evaluation = config.get("evaluation", {})
    # Before runs said whether their robot is real, they spelt out the default search.
    if "real" not in manifest and evaluation.get("search") == DEFAULT_SEARCH:
        config["evaluation"] = {key: evaluation[key] for key in evaluation if key != "search"}
    return config


class Run:
    """A run or a saved Explorer, finished or not. Arrays have a row for each rollout, in order.

    Attributes:
        folder: Where it is.
        config: Its config, with every default filled in.
        versions: The versions of the packages that made it.
        explores: "goals" or "actions": the space that its regions divide.
        action_space, goal_space, context_space: Its boxes. The last may be None.
        origin: The outcome of doing nothing.
        units: A text for each dimension of outcome, or None.
        is_real: Whether its robot was driven as a real one.
        summary: The contents of summary.json, as of the latest test.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder, self._files = Path(folder), Folder(folder)
        manifest = self._files.read_manifest()
        with reading(self._files.manifest):
            self.config = config_of(manifest)
            self.is_real: bool = manifest.get("real", False)
            self.versions: dict[str, str] = manifest["versions"]
            self.explores: str = manifest["explores"]
            self.action_space: Box = manifest["spaces"]["action_space"]
            self.goal_space: Box = manifest["spaces"]["goal_space"]
            self.context_space: Box | None = manifest["spaces"]["context_space"]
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
        return self._rollouts[0]["id"]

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

    @cached_property
    def _rollouts(self) -> tuple[dict[str, Any], dict[int, Any]]:
        width = self.context_space.dim if self.context_space else 0
        blank = blank_row(self.action_space.dim, self.goal_space.dim, width, 0)
        pieces: dict[str, list[Any]] = {field: [blank[field][:0]] for field in STORED}
        metadata = {}
        with reading(self.folder / "rollouts"):
            for columns, notes in self._files.read_rollouts(self._files.committed()):
                metadata.update(notes)
                for field in STORED:
                    pieces[field].append(columns[field])
            # A real robot's moves count from the moment that they are made, learned from or not.
            moves = journal.Journal(self.folder / journal.NAME).earlier[journal.LEARNING]
            number = sum(map(len, pieces["id"]))
            while move := moves.get(number):
                row = blank.copy()
                row["id"], row["action"], row["context"] = number, move.action, move.context
                row["outcome"], row["clock"] = move.outcome or np.nan, np.nan
                row["failed"] = ~succeeded(self.goal_space, row["outcome"])
                metadata.update({number: move.metadata} if move.metadata else {})
                for field in STORED:
                    pieces[field].append(row[field])
                number += 1
            return {field: np.concatenate(pieces.pop(field)) for field in STORED}, metadata

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r}, error={self.error})"
