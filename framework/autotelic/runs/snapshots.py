"""What a run records of itself at each test."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from autotelic.arrays import Floats, Ints
from autotelic.explorer.groups import Group
from autotelic.runs.evaluation import Evaluation, Score
from autotelic.storage.files import read_tree, reading, write_tree
from autotelic.storage.saving import Explorer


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


class GroupState(NamedTuple):
    """One group at one time. A figure that the method or the tests do not give is None."""

    rollouts: int
    share: float | None
    """Its share of the rollouts that aimed at a goal, since the snapshot before."""
    interest: float | None
    error: float | None
    regions: RegionMap | None
    """In the group's own dimensions."""


class Snapshot(NamedTuple):
    """A run at one time."""

    rollouts: int
    evaluation: Evaluation | None
    regions: RegionMap | None
    groups: dict[str, GroupState]

    @classmethod
    def of(cls, explorer: Explorer, evaluation: Evaluation | None, since: int) -> "Snapshot":
        """Describe an Explorer now. `since` is the rollouts at the snapshot before."""
        learner, now = explorer.learner, explorer.rollouts
        with contextlib.ExitStack() as stack:
            for group in {learner.whole, *learner.groups}:
                if "interest" in group.parts:  # It may draw random numbers, or count calls.
                    stack.enter_context(group.parts["interest"].undisturbed())
            states = dict.fromkeys(explorer.goal_space.groups, GroupState(now, *[None] * 4))
            if learner.whole not in learner.groups:
                chosen = learner.table["group"][learner.table["time"] > since]
                counts = np.bincount(chosen[chosen >= 0], minlength=len(learner.groups)).tolist()
                for group, count, interest in zip(
                    learner.groups, counts, learner.interest().tolist(), strict=True
                ):
                    share = count / sum(counts) if any(counts) else None
                    regions = _regions(explorer, group)
                    states[group.name] = GroupState(now, share, interest, None, regions)
            for name, score in evaluation.groups.items() if evaluation else ():
                states[name] = states[name]._replace(error=score.error)
            return cls(now, evaluation, _regions(explorer, learner.whole), states)

    @classmethod
    def read(cls, path: Path) -> "Snapshot":
        """Return what `write` wrote."""
        tree = read_tree(path)
        with reading(path):
            if test := tree["evaluation"]:
                scores = {name: Score(**each) for name, each in test.pop("groups", {}).items()}
                test = Evaluation(**test, groups=scores)
            groups = {
                name: GroupState(**each | {"regions": _region_map(each["regions"])})
                for name, each in tree.get("groups", {}).items()
            }
            return cls(tree["rollouts"], test, _region_map(tree["regions"]), groups)

    def write(self, path: Path) -> None:
        """Store it."""
        groups = {
            name: each._asdict() | {"regions": each.regions and attrs.asdict(each.regions)}
            for name, each in self.groups.items()
        }
        tree = {
            "rollouts": self.rollouts,
            "evaluation": self.evaluation and attrs.asdict(self.evaluation),
            "regions": self.regions and attrs.asdict(self.regions),
            "groups": groups,
        }
        write_tree(path, tree)


def _region_map(tree: dict[str, Any] | None) -> RegionMap | None:
    return RegionMap(**tree) if tree else None


def _regions(explorer: Explorer, group: Group) -> RegionMap | None:
    if (regions := group.knowledge.regions) is None:
        return None
    has_goals = explorer.learner.setup.recipe.method.explores == "goals"
    space = group.space if has_goals else explorer.action_space
    return RegionMap(
        rollouts=explorer.rollouts,
        low=space.from_unit(regions.low).astype(np.float32),
        high=space.from_unit(regions.high).astype(np.float32),
        owners=regions.owners,
        interest=regions.interest(),
        counts=regions.counts,
    )
