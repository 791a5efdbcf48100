"""The goals that a run is tested on, and those that a file or the environment gives."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np

from autotelic.arrays import Floats, Ints
from autotelic.config.run_config import RunConfig
from autotelic.errors import InputError, suggestion
from autotelic.rows import as_rows
from autotelic.runs.robot import Robot
from autotelic.spaces import Box
from autotelic.storage.files import read_tree, reading
from autotelic.storage.folder import Folder
from autotelic.storage.goal_files import dimensions_in, read_goals

SEED = 0x7E57
"""Of whatever is drawn to choose test goals. It is no run's seed, so all runs get the same."""

_USUAL_COUNT = 100
_SHARED_COUNT, _LEAST_COUNT = 1_000, 20
"""More than ten groups share this many goals, so that a test stays cheap. Each gets 20 or more."""


@attrs.frozen(eq=False)
class GoalSet:
    """Goals, in the environment's units."""

    goals: Floats
    """(n, k). A goal for a group is NaN in the other dimensions."""
    contexts: Floats | None
    """Where each starts. None means wherever the copies of a fresh environment are."""
    untested: dict[str, str] = attrs.field(factory=dict)
    """The reason for each group that has no goal."""

    @classmethod
    def none(cls, space: Box) -> "GoalSet":
        """Return the goals of a run that has no tests."""
        return cls(np.empty((0, space.dim)), None)

    @classmethod
    def joined(
        cls, space: Box, parts: Mapping[str, "GoalSet"], untested: Mapping[str, str]
    ) -> "GoalSet":
        """Put groups' goals together. Groups that have the same dimensions get the first's."""
        distinct: dict[frozenset[int], GoalSet] = {}
        for name, part in parts.items():
            distinct.setdefault(frozenset(goal_spaces(space)[name]), part)
        goals = np.vstack([cls.none(space).goals, *(part.goals for part in distinct.values())])
        starts = [part.contexts for part in distinct.values() if part.contexts is not None]
        tested = rows_by_group(space, goals)
        reasons = {name: why for name, why in untested.items() if name and name not in tested}
        return cls(goals, np.vstack(starts) if starts else None, reasons)

    def rows(self, index: Ints | slice) -> "GoalSet":
        """Return some of the goals."""
        return GoalSet(self.goals[index], None if self.contexts is None else self.contexts[index])

    def projected(self, dimensions: Iterable[int]) -> "GoalSet":
        """Return the goals with all other dimensions left free."""
        kept = list(dimensions)
        return GoalSet(widened(self.goals[:, kept], kept, self.goals.shape[1]), self.contexts)

    def equals(self, other: "GoalSet") -> bool:
        """Whether both hold the same goals and contexts, in the same order."""
        starts: Any = self.contexts, other.contexts
        return np.array_equal(self.goals, other.goals, equal_nan=True) and np.array_equal(*starts)


class GivenGoals(NamedTuple):
    """The test goals that need no rollouts to find."""

    listed: GoalSet
    chosen: GoalSet

    def account_for(self, stored: GoalSet) -> bool:
        """Whether a run took its goals from this list. Earlier releases took the first ones."""
        first = self.listed.rows(slice(len(self.chosen.goals)))
        return stored.equals(self.chosen) or stored.equals(first)


def goal_spaces(space: Box) -> dict[str, list[int]]:
    """Return the dimensions of each group. A space without groups has one, with no name."""
    groups = space.groups or {"": tuple(range(space.dim))}
    return {name: list(dimensions) for name, dimensions in groups.items()}


def widened(goals: Floats, dimensions: Iterable[int], width: int) -> Floats:
    """Return goals that give some dimensions as rows of the whole width, NaN in the others."""
    whole = np.full((len(goals), width), np.nan)
    whole[:, list(dimensions)] = goals
    return whole


def rows_by_group(space: Box, goals: Floats) -> dict[str, Ints]:
    """Return the rows of each group that has goals: those that give just its dimensions."""
    given = ~np.isnan(goals)
    counts = given.sum(axis=1)
    found = {
        name: np.flatnonzero((counts == len(dimensions)) & given[:, dimensions].all(axis=1))
        for name, dimensions in goal_spaces(space).items()
    }
    return {name: rows for name, rows in found.items() if len(rows)}


def count_for_each(config: RunConfig, groups: int) -> int:
    """Return how many goals each of so many groups gets, from the environment or a search."""
    shared = max(_SHARED_COUNT // max(groups, 1), _LEAST_COUNT)
    return config.evaluation.count or min(shared, _USUAL_COUNT)


def stored_goals(folder: Folder) -> GoalSet | None:
    """Return the test goals that a run has, if it has any."""
    if not folder.tests.exists():
        return None
    with reading(folder.tests):
        tests = GoalSet(**read_tree(folder.tests))
        return tests if len(tests.goals) else None


def given_goals(config: RunConfig, robot: Robot) -> GivenGoals | None:
    """Return the goals of the config's file or of the environment, or None if a search must."""
    space, count, is_shuffled = robot.goal_space, config.evaluation.count, False
    if count == 0:
        return GivenGoals(*[GoalSet.none(space)] * 2)
    if (file := config.evaluation.goals) is not None:
        listed, why = _from_file(config, file, robot), f"{file} gives no goals for it"
    elif listed := own_goals(robot):
        count, why = count_for_each(config, len(listed)), "the environment gives no goals for it"
        # The bundled goals come in random order, and published figures rest on the first ones.
        is_shuffled = robot.part.entry is not None and robot.part.entry.distribution == "autotelic"
    else:
        return None
    if not robot.has("set_contexts") and any(p.contexts is not None for p in listed.values()):
        raise _needs_contexts(robot)

    def choose(part: GoalSet, dimensions: list[int]) -> GoalSet:
        if is_shuffled or count is None or count >= len(part.goals):
            return part.rows(slice(count))
        points = space.to_unit(part.goals)[:, dimensions]
        if robot.context_space and part.contexts is not None:
            points = np.hstack([points, robot.context_space.to_unit(part.contexts)])
        return part.rows(_fair_sample(points, count))

    groups = goal_spaces(space)
    chosen = {name: choose(part, groups[name]) for name, part in listed.items()}
    untested = dict.fromkeys(groups, why)
    return GivenGoals(*(GoalSet.joined(space, each, untested) for each in (listed, chosen)))


def own_goals(robot: Robot) -> dict[str, GoalSet]:
    """Return the environment's `test_goals` and `test_contexts`, for each group that has any."""
    space, starts = robot.goal_space, robot.context_space
    if (goals := robot.optional("test_goals")) is None:
        return {}
    contexts, groups = robot.optional("test_contexts") if starts else None, goal_spaces(space)
    what = f"test_goals of the {robot.part}"
    if space.groups and isinstance(goals, Mapping):
        if unknown := [name for name in goals if name not in groups]:
            raise InputError(
                f'The {what} name "{unknown[0]}", which is no group.'
                f"{suggestion(unknown[0], groups)} There are: {', '.join(groups):.300}."
            )
        narrow = {
            name: as_rows(goals[name], f'The {what} for "{name}"', len(dimensions))
            for name, dimensions in groups.items()
            if name in goals
        }
    else:
        whole = as_rows(goals, what, space.dim)
        narrow = {name: whole[:, dimensions] for name, dimensions in groups.items()}

    def contexts_of(name: str) -> Floats | None:
        if starts is None or contexts is None:
            return None
        own = contexts.get(name, ()) if name and isinstance(contexts, Mapping) else contexts
        rows = as_rows(own, f"test_contexts of the {robot.part}", starts.dim)
        if len(rows) != len(narrow[name]):
            raise _needs_contexts(robot)
        return rows

    return {
        name: GoalSet(widened(rows, groups[name], space.dim), contexts_of(name))
        for name, rows in narrow.items()
        if len(rows)
    }


def _from_file(config: RunConfig, file: str, robot: Robot) -> dict[str, GoalSet]:
    """Return a file's goals, for each group whose columns it has."""
    space, path = robot.goal_space, config.base / file
    given = dimensions_in(path, space) if space.groups else list(range(space.dim))
    groups = {name: each for name, each in goal_spaces(space).items() if {*each} <= {*given}}
    if len(given) < space.dim and (idle := sorted(set(given).difference(*groups.values()))):
        labels = space.labels("goal_")
        wanted = next((each for each in space.groups.values() if idle[0] in each), None)
        if wanted or not groups:
            wanted = wanted or next(iter(space.groups.values()))
            raise InputError(
                f'{path} has the column "{labels[idle[0]]}", but goals are tested by group. '
                f"Give all columns of a group: {', '.join(labels[i] for i in wanted):.300}."
            )
    goals, contexts = read_goals(path, space, robot.context_space, robot.units, given)
    listed = GoalSet(widened(goals, given, space.dim), contexts)
    return {name: listed.projected(dimensions) for name, dimensions in groups.items()}


def _needs_contexts(robot: Robot) -> InputError:
    return InputError(
        f"To test from given contexts, the {robot.part} needs set_contexts(contexts), "
        "and its test_contexts must have one row for each test goal."
    )


def _fair_sample(points: Floats, count: int) -> Ints:
    """Choose rows by where the points lie, whatever their order: one from each of `count` cells.

    The cells hold equally many points, so the sample is crowded where the points are.
    """
    rng = np.random.default_rng(SEED)

    def choose(rows: Ints, count: int) -> list[int]:
        if count == 1:
            return [int(rng.choice(rows))]
        widest = np.ptp(points[rows], axis=0).argmax()
        rows, half = rows[points[rows, widest].argsort(kind="stable")], count // 2
        cut = round(len(rows) * half / count)
        return choose(rows[:cut], half) + choose(rows[cut:], count - half)

    return np.array(choose(np.lexsort(points.T), count))
