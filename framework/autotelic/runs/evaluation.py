"""Tests an Explorer on fixed goals, without touching what it learns."""

from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.explorer.explorer import BLOWN_UP, Explorer
from autotelic.runs.bench import Bench
from autotelic.runs.goal_sets import GoalSet
from autotelic.runs.robot import Robot

_SPOT_CHECKS = 4
_COVERAGE_RADIUS = 0.025


@attrs.frozen(kw_only=True, eq=False)
class Evaluation:
    """One test. A test rollout that fails is scored as if the robot had stayed at the origin."""

    rollouts: int
    """How many had been spent on learning."""
    error: float
    """The mean distance from each goal to the outcome of its action, in the environment's units."""
    scaled_error: float
    """The same, with the goal space rescaled to the unit box."""
    nearest_error: float
    """The error when the action is that of the nearest known outcome: how good the data is."""
    nearest_scaled_error: float
    """The same, in the unit box."""
    coverage: float
    """The share of goals that have a known outcome within 2.5% of all the goals' diagonal."""
    failed_tests: int
    outcomes: Floats
    """(n, k): where the action for each goal led."""

    def figures(self) -> dict[str, Any]:
        """Return all but the outcomes."""
        return attrs.asdict(self, filter=lambda field, _: field.name != "outcomes")


def evaluate(explorer: Explorer, bench: Bench, tests: GoalSet) -> Evaluation:
    """Try the Explorer's action for each goal, and the nearest known one."""
    goals, space, memory = tests.goals, explorer.goal_space, explorer.view.memory
    with bench.fresh() as robot:
        contexts = robot.place(tests.contexts, len(goals))
        outcomes = robot.rollout(explorer.reach(goals, contexts))

    points = space.to_unit(goals)
    starts = explorer._contexts(contexts, len(goals))[1]
    rows = memory.nearest(points, 1, starts)[1][:, 0]
    actions = explorer.action_space.from_unit(explorer.view.action_space.clip(memory.actions[rows]))
    nearest = explorer.support(goals).outcomes
    with bench.fresh() as robot:
        if contexts is not None or not _repeats(robot, actions, nearest):
            robot.place(tests.contexts, len(goals))
            nearest = robot.rollout(actions)

    def sound(reached: Floats) -> Any:
        return (np.abs(space.to_unit(reached)) < BLOWN_UP).all(axis=1)

    def errors(reached: Floats) -> tuple[float, float]:
        reached = np.where(sound(reached)[:, None], reached, explorer.origin)
        scaled = space.unit.distance(points, space.to_unit(reached))
        return float(space.distance(goals, reached).mean()), float(scaled.mean())

    (error, scaled_error), (nearest_error, nearest_scaled_error) = errors(outcomes), errors(nearest)
    radius = _COVERAGE_RADIUS * (np.linalg.norm(np.ptp(points, axis=0)) or 1.0)
    return Evaluation(
        rollouts=explorer.rollouts,
        error=error,
        scaled_error=scaled_error,
        nearest_error=nearest_error,
        nearest_scaled_error=nearest_scaled_error,
        coverage=float(np.mean(memory.nearest(points)[0] <= radius)),
        failed_tests=int(np.count_nonzero(~sound(outcomes))),
        outcomes=outcomes,
    )


def _repeats(robot: Robot, actions: Floats, known: Floats) -> bool:
    """Whether a few actions do again what they did before, so that the rest need not be tried."""
    misses = robot.goal_space.distance(robot.rollout(actions[:_SPOT_CHECKS]), known[:_SPOT_CHECKS])
    return bool((misses <= (robot.optional("tolerance") or 0) + 1e-9).all())
