"""The goals that a run is tested on: from a file, from the environment, or found by a search."""

import logging
from typing import NamedTuple

import numpy as np
import scipy

from autotelic.arrays import Bools, Floats
from autotelic.config.run_config import RunConfig
from autotelic.errors import ComponentError, InputError
from autotelic.runs.bench import Bench
from autotelic.runs.robot import Robot
from autotelic.spaces import Box
from autotelic.storage.goal_files import read_goals

DEFAULT_COUNT = 100

_SEARCH_SEED = 0x7E57
_SEARCH_BATCH = 50
_REPEATS = 3
_JITTER = 1e-3
_ATTEMPTS = 10

logger = logging.getLogger("autotelic")


class GoalSet(NamedTuple):
    """Test goals, in the environment's units."""

    goals: Floats
    contexts: Floats | None
    """Where each starts. None means wherever the copies of a fresh environment are."""


def given_goals(config: RunConfig, robot: Robot) -> GoalSet | None:
    """Return the test goals that need no rollouts to find, or None if a search must."""
    count, file = config.evaluation.count, config.evaluation.goals
    if count == 0:
        return GoalSet(np.empty((0, robot.goal_space.dim)), None)
    if file is not None:
        goals, contexts = read_goals(config.base / file, robot.goal_space, robot.context_space)
    elif (own := robot.optional_rows("test_goals", robot.goal_space)) is not None and len(own):
        goals, count = own, count or DEFAULT_COUNT
        starts = robot.context_space
        contexts = robot.optional_rows("test_contexts", starts) if starts else None
    else:
        return None
    if contexts is not None and not (robot.has("set_contexts") and len(contexts) == len(goals)):
        raise InputError(
            f"To test from given contexts, the {robot.part} needs set_contexts(contexts), "
            "and one context for each test goal."
        )
    return GoalSet(goals[:count], None if contexts is None else contexts[:count])


def search_goals(config: RunConfig, bench: Bench) -> GoalSet:
    """Find reachable, spread-out goals, in a way that no run's seed or method affects."""
    rng, count = np.random.default_rng(_SEARCH_SEED), config.evaluation.count or DEFAULT_COUNT
    with bench.fresh() as robot:
        logger.info(
            "The environment has no test goals, so about %s uncounted rollouts go to finding some. "
            "To spare the robot, give a file as evaluation.goals, or set evaluation.count = 0.",
            f"{count if robot.context_space else config.evaluation.search:,}",
        )
        if robot.context_space is None:
            return GoalSet(
                _repeatable(robot, *_seek(robot, config.evaluation.search, rng), count, rng), None
            )
    return _from_fresh_contexts(bench, count, rng)


def _seek(robot: Robot, rollouts: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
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
        results = robot.rollout(space.from_unit(tried))
        inside = _inside(robot.goal_space, results)
        actions = np.vstack([actions, tried[inside]])
        outcomes = np.vstack([outcomes, robot.goal_space.clip(results[inside])])
    _require_some(robot, outcomes)
    return actions, outcomes


def _repeatable(
    robot: Robot, actions: Floats, outcomes: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Return spread-out outcomes that repeat best: flukes and lucky noise are unfair goals."""
    space, goal_space = robot.action_space, robot.goal_space
    spread = _farthest_first(goal_space.to_unit(outcomes), count + count // 4)
    actions, outcomes = actions[spread], outcomes[spread]
    jittered = space.unit.clip(actions + _JITTER * rng.standard_normal((_REPEATS, *actions.shape)))
    again = np.stack([robot.rollout(space.from_unit(each)) for each in jittered])
    with np.errstate(invalid="ignore", over="ignore"):  # A failure gives NaN, which sorts last.
        misses = goal_space.unit.distance(goal_space.to_unit(again), goal_space.to_unit(outcomes))
    return outcomes[np.sort(misses.max(axis=0).argsort()[:count])]


def _from_fresh_contexts(bench: Bench, count: int, rng: np.random.Generator) -> GoalSet:
    """Copy i starts each test where it starts here, so what it reaches here is a fair goal."""
    goals: Floats | None = None
    for _ in range(_ATTEMPTS):
        with bench.fresh() as robot:
            contexts = robot.contexts(count)
            outcomes = robot.rollout(robot.action_space.sample(rng, count))
        outcomes[~_inside(robot.goal_space, outcomes)] = np.nan
        goals = outcomes if goals is None else np.where(np.isnan(goals), outcomes, goals)
        reached = ~np.isnan(goals[:, 0])
        if reached.all():
            break
    placeable = robot.has("set_contexts")
    if not placeable:  # Goal i is for copy i, so the goals end at the first gap.
        reached = np.logical_and.accumulate(reached)
    assert goals is not None and contexts is not None  # noqa: PT018
    _require_some(robot, goals[reached])
    return GoalSet(goals[reached], contexts[reached] if placeable else None)


def _inside(space: Box, outcomes: Floats) -> Bools:
    with np.errstate(invalid="ignore", over="ignore"):  # A failure gives NaN, which is not inside.
        return space.distance(space.clip(outcomes), outcomes) <= 1e-9 * space.width.max()


def _require_some(robot: Robot, outcomes: Floats) -> None:
    if not len(outcomes):
        raise ComponentError(
            f"The {robot.part} gave no finite outcome inside its goal space, so there is nothing "
            "to test on. Check its rollout() and its goal_space."
        )


def _farthest_first(points: Floats, count: int) -> list[int]:
    chosen, gaps = [0], np.linalg.norm(points - points[0], axis=1)
    while len(chosen) < count and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return chosen
