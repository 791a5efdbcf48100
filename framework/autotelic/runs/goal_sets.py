"""The goals that a run is tested on: from a file, from the environment, or found by a search."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import scipy

from autotelic.arrays import Bools, Floats, Ints
from autotelic.config.run_config import DEFAULT_SEARCH, RunConfig
from autotelic.errors import ComponentError, InputError
from autotelic.repeating import REPEATS, misses_on_repeating
from autotelic.runs.bench import Bench, Mover
from autotelic.runs.robot import Robot
from autotelic.spaces import Box
from autotelic.storage.files import read_tree, reading
from autotelic.storage.folder import Folder
from autotelic.storage.goal_files import read_goals

DEFAULT_COUNT = 100

_SEARCH_SEED = 0x7E57
_SEARCH_BATCH = 50
_JITTER = 1e-3
_ATTEMPTS = 10


class GoalSet(NamedTuple):
    """Test goals, in the environment's units."""

    goals: Floats
    contexts: Floats | None
    """Where each starts. None means wherever the copies of a fresh environment are."""

    @classmethod
    def none(cls, space: Box) -> "GoalSet":
        """Return the goals of a run that has no tests."""
        return cls(np.empty((0, space.dim)), None)

    def rows(self, index: Ints | slice) -> "GoalSet":
        """Return some of the goals."""
        return GoalSet(self.goals[index], None if self.contexts is None else self.contexts[index])

    def equals(self, other: "GoalSet") -> bool:
        """Whether both hold the same goals and contexts, in the same order."""
        pairs: Any = zip(self, other, strict=True)
        return all(np.array_equal(ours, theirs) for ours, theirs in pairs)


class GivenGoals(NamedTuple):
    """The test goals that need no rollouts to find."""

    listed: GoalSet
    chosen: GoalSet

    def account_for(self, stored: GoalSet) -> bool:
        """Whether a run took its goals from this list. Earlier releases took the first ones."""
        first = self.listed.rows(slice(len(self.chosen.goals)))
        return stored.equals(self.chosen) or stored.equals(first)


def stored_goals(folder: Folder) -> GoalSet | None:
    """Return the test goals that a run has, if it has any."""
    if not folder.tests.exists():
        return None
    with reading(folder.tests):
        tests = GoalSet(**read_tree(folder.tests))
        return tests if len(tests.goals) else None


def given_goals(config: RunConfig, robot: Robot) -> GivenGoals | None:
    """Return the goals of the config's file or of the environment, or None if a search must."""
    count, file, is_shuffled = config.evaluation.count, config.evaluation.goals, False
    if count == 0:
        return GivenGoals(*[GoalSet.none(robot.goal_space)] * 2)
    if file is not None:
        goals, contexts = read_goals(
            config.base / file, robot.goal_space, robot.context_space, robot.units
        )
    elif (own := robot.optional_rows("test_goals", robot.goal_space)) is not None and len(own):
        goals, count = own, count or DEFAULT_COUNT
        starts = robot.context_space
        contexts = robot.optional_rows("test_contexts", starts) if starts else None
        # The bundled goals come in random order, and published figures rest on the first ones.
        is_shuffled = robot.part.entry is not None and robot.part.entry.distribution == "autotelic"
    else:
        return None
    if contexts is not None and not (robot.has("set_contexts") and len(contexts) == len(goals)):
        raise InputError(
            f"To test from given contexts, the {robot.part} needs set_contexts(contexts), "
            "and one context for each test goal."
        )
    listed = GoalSet(goals, contexts)
    if is_shuffled or count is None or count >= len(goals):
        return GivenGoals(listed, listed.rows(slice(count)))
    points = robot.goal_space.to_unit(goals)
    if robot.context_space and contexts is not None:
        points = np.hstack([points, robot.context_space.to_unit(contexts)])
    return GivenGoals(listed, listed.rows(_fair_sample(points, count)))


def _fair_sample(points: Floats, count: int) -> Ints:
    """Choose rows by where the points lie, whatever their order: one from each of `count` cells.

    The cells hold equally many points, so the sample is crowded where the points are.
    """
    rng = np.random.default_rng(_SEARCH_SEED)

    def choose(rows: Ints, count: int) -> list[int]:
        if count == 1:
            return [int(rng.choice(rows))]
        widest = np.ptp(points[rows], axis=0).argmax()
        rows, half = rows[points[rows, widest].argsort(kind="stable")], count // 2
        cut = round(len(rows) * half / count)
        return choose(rows[:cut], half) + choose(rows[cut:], count - half)

    return np.array(choose(np.lexsort(points.T), count))


def search_cost(config: RunConfig, *, real: bool, has_contexts: bool) -> int:
    """Return the most rollouts that `search_goals` takes."""
    count, search = config.evaluation.count or DEFAULT_COUNT, config.evaluation.search
    if has_contexts:
        return count if real else _ATTEMPTS * count
    if real:
        return search or count
    return (search or DEFAULT_SEARCH) + REPEATS * (count + count // 4)


def search_goals(config: RunConfig, bench: Bench) -> GoalSet:
    """Find reachable, spread-out goals, in a way that no run's seed or method affects."""
    robot, count = bench.robot, config.evaluation.count or DEFAULT_COUNT
    for attempt in itertools.count():
        rng, moves = np.random.default_rng(_SEARCH_SEED + attempt), bench.moves
        if robot.context_space and not robot.is_real:
            found = _from_fresh_contexts(bench, count, rng)
        else:
            with bench.lent(f"search {attempt + 1}") as mover:
                found = _search(robot, mover, config.evaluation.search, count, rng)
        if len(found.goals):
            return found
        # The journal may hold only a search that failed before the robot was mended.
        if not robot.is_real or bench.moves > moves:
            break
    raise ComponentError(
        f"The {robot.part} gave no finite outcome inside its goal space, so there is nothing "
        "to test on. Check its rollout() and its goal_space."
    )


def _search(
    robot: Robot, mover: Mover, rollouts: int | None, count: int, rng: np.random.Generator
) -> GoalSet:
    if robot.is_real and (rollouts is None or robot.context_space):
        return _from_random_moves(robot, mover, count, rng)
    actions, outcomes = _seek(robot, mover, rollouts or DEFAULT_SEARCH, rng)
    if not len(outcomes):
        return GoalSet(outcomes, None)
    if robot.is_real:
        return GoalSet(outcomes[_farthest_first(robot.goal_space.to_unit(outcomes), count)], None)
    return GoalSet(_repeatable(robot, mover, actions, outcomes, count, rng), None)


def _from_random_moves(robot: Robot, mover: Mover, count: int, rng: np.random.Generator) -> GoalSet:
    """Return where a real robot goes on random actions, and from where if it can be put back."""
    starts: list[Any] = []
    ends = []
    for action in robot.action_space.sample(rng, count):
        starts.append(mover.contexts(1))
        ends.append(mover.rollout(action[None]))
    placeable = robot.context_space and robot.has("set_contexts")
    found = GoalSet(np.vstack(ends), np.vstack(starts) if placeable else None)
    return found.rows(np.flatnonzero(_inside(robot.goal_space, found.goals)))


def _seek(
    robot: Robot, mover: Mover, rollouts: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the unit actions and the outcomes of a novelty search, inside the goal space."""
    space, unit = robot.action_space, robot.action_space.unit
    actions, outcomes = np.empty((0, space.dim)), np.empty((0, robot.goal_space.dim))
    rounds = rollouts // _SEARCH_BATCH
    for done in range(rounds):
        tried = unit.sample(rng, _SEARCH_BATCH)
        if done >= rounds // 5 and len(outcomes) > 1:
            points = robot.goal_space.to_unit(outcomes)
            sample = rng.integers(len(points), size=20 * _SEARCH_BATCH)
            gaps, _ = scipy.spatial.cKDTree(points).query(points[sample], min(6, len(points)))
            parents = actions[sample[gaps.mean(axis=1).argsort()[-_SEARCH_BATCH:]]]
            sizes = 10 ** rng.uniform(-2, -0.7, (_SEARCH_BATCH, 1))
            tried = unit.clip(parents + sizes * rng.standard_normal(parents.shape))
        results = mover.rollout(space.from_unit(tried))
        inside = _inside(robot.goal_space, results)
        actions = np.vstack([actions, tried[inside]])
        outcomes = np.vstack([outcomes, robot.goal_space.clip(results[inside])])
    return actions, outcomes


def _repeatable(
    robot: Robot,
    mover: Mover,
    actions: Floats,
    outcomes: Floats,
    count: int,
    rng: np.random.Generator,
) -> Floats:
    """Return spread-out outcomes that repeat best: flukes and lucky noise are unfair goals."""
    space, goal_space = robot.action_space, robot.goal_space
    spread = _farthest_first(goal_space.to_unit(outcomes), count + count // 4)
    actions, outcomes = actions[spread], outcomes[spread]
    tried = space.from_unit(actions)
    misses = misses_on_repeating(mover.rollout, (space, goal_space), tried, outcomes, _JITTER, rng)
    return outcomes[np.sort(misses.argsort()[:count])]  # A failure gives NaN, which sorts last.


def _from_fresh_contexts(bench: Bench, count: int, rng: np.random.Generator) -> GoalSet:
    """Copy i starts each test where it starts here, so what it reaches here is a fair goal."""
    robot = bench.robot
    goals: Floats | None = None
    for _ in range(_ATTEMPTS):
        with bench.lent("search") as mover:
            contexts = mover.contexts(count)
            outcomes = mover.rollout(robot.action_space.sample(rng, count))
        outcomes[~_inside(robot.goal_space, outcomes)] = np.nan
        goals = outcomes if goals is None else np.where(np.isnan(goals), outcomes, goals)
        reached = ~np.isnan(goals[:, 0])
        if reached.all():
            break
    placeable = robot.has("set_contexts")
    if not placeable:  # Goal i is for copy i, so the goals end at the first gap.
        reached = np.logical_and.accumulate(reached)
    assert goals is not None and contexts is not None  # noqa: PT018
    return GoalSet(goals[reached], contexts[reached] if placeable else None)


def _inside(space: Box, outcomes: Floats) -> Bools:
    with np.errstate(invalid="ignore", over="ignore"):  # A failure gives NaN, which is not inside.
        return space.distance(space.clip(outcomes), outcomes) <= 1e-9 * space.width.max()


def _farthest_first(points: Floats, count: int) -> list[int]:
    chosen, gaps = [0], np.linalg.norm(points - points[0], axis=1)
    while len(chosen) < count and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return chosen
