"""The goals that a run is tested on: from a file, from the environment, or found by a search."""

from typing import NamedTuple

import numpy as np
import scipy

from autotelic.arrays import Floats
from autotelic.config.run_config import RunConfig
from autotelic.errors import ComponentError, InputError
from autotelic.runs.robot import Robot
from autotelic.storage.goal_files import read_goals

DEFAULT_COUNT = 100

_SEARCH_SEED = 0x7E57
_SEARCH_BATCH = 50
_REPEATS = 3
_JITTER = 1e-3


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


def search_goals(config: RunConfig, robot: Robot) -> GoalSet:
    """Find reachable, spread-out goals by a novelty search that no run's seed or method affects."""
    rng, count = np.random.default_rng(_SEARCH_SEED), config.evaluation.count or DEFAULT_COUNT
    space, unit = robot.action_space, robot.action_space.unit
    if robot.context_space:
        return _from_fresh_contexts(robot, space.sample(rng, count))
    actions, outcomes = np.empty((0, space.dim)), np.empty((0, robot.goal_space.dim))
    rounds = config.evaluation.search // _SEARCH_BATCH
    for done in range(rounds):
        tried = unit.sample(rng, _SEARCH_BATCH)
        if done >= rounds // 5 and len(outcomes) > 1:
            points = robot.goal_space.to_unit(outcomes)
            sample = rng.integers(len(points), size=20 * _SEARCH_BATCH)
            room = (
                scipy.spatial.cKDTree(points)
                .query(points[sample], min(6, len(points)))[0]
                .mean(axis=1)
            )
            parents = actions[sample[room.argsort()[-_SEARCH_BATCH:]]]
            sizes = 10 ** rng.uniform(-2, -0.7, (_SEARCH_BATCH, 1))
            tried = unit.clip(parents + sizes * rng.standard_normal(parents.shape))
        results = robot.rollout(space.from_unit(tried))
        inside = (robot.goal_space.clip(results) == results).all(axis=1)  # NaN is not.
        actions, outcomes = (
            np.vstack([actions, tried[inside]]),
            np.vstack([outcomes, results[inside]]),
        )
    _require_some(robot, outcomes)

    # Flukes and lucky noise make unfair goals, so keep those that repeat best.
    spread = _farthest_first(robot.goal_space.to_unit(outcomes), count + count // 4)
    actions, outcomes = actions[spread], outcomes[spread]
    jittered = unit.clip(actions + _JITTER * rng.standard_normal((_REPEATS, *actions.shape)))
    again = np.stack([robot.rollout(space.from_unit(each)) for each in jittered])
    misses = robot.goal_space.unit.distance(*map(robot.goal_space.to_unit, (again, outcomes)))
    return GoalSet(outcomes[np.sort(misses.max(axis=0).argsort()[:count])], None)


def _from_fresh_contexts(robot: Robot, actions: Floats) -> GoalSet:
    """Copy i starts each test where it starts here, so what it reaches here is a fair goal."""
    contexts = robot.contexts(len(actions))
    outcomes = robot.rollout(actions)
    reached = np.isfinite(outcomes).all(axis=1)
    _require_some(robot, outcomes[reached])
    placeable = contexts is not None and robot.has("set_contexts")
    return GoalSet(outcomes[reached], contexts[reached] if placeable else None)  # type: ignore[index]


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
