"""Tests an Explorer on fixed goals, without touching what it learns."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.runs.bench import Bench, Mover
from autotelic.runs.goal_sets import GoalSet
from autotelic.runs.robot import Robot, succeeded
from autotelic.spaces import Box
from autotelic.storage.saving import Explorer

FIGURES = (
    *("rollouts", "error", "scaled_error", "nearest_error", "nearest_scaled_error"),
    *("coverage", "failed_tests"),
)
SPOT_CHECKS = 4
_COVERAGE_RADIUS = 0.025
"""As a share of the test goals' diagonal: about the spacing of a grid of 30 × 30."""


@attrs.frozen(kw_only=True, eq=False)
class Evaluation:
    """One test.

    A rollout that fails misses by the diagonal of the goal space, or by as much as the worst one
    that succeeded if that is more. So a failure never beats a success.
    """

    rollouts: int
    """How many had been spent on learning."""
    error: float
    """The mean distance from each goal to the outcome of its action, in the environment's units."""
    scaled_error: float
    """The same, with the goal space rescaled to the unit box."""
    nearest_error: float
    """The error when the action is that of the nearest known outcome: how good the data is.

    A real robot does not repeat those actions, so there it is the distance to that outcome.
    """
    nearest_scaled_error: float
    """The same, in the unit box."""
    coverage: float
    """The share of goals that have a known outcome within 2.5% of all the goals' diagonal."""
    failed_tests: int
    outcomes: Floats
    """(n, k): where the action for each goal led."""

    def __str__(self) -> str:
        failed, count = self.failed_tests, len(self.outcomes)
        if failed == count:
            return f"all {count:,} tests failed"
        return f"error {self.error:.4g}" + f" ({failed:,} of {count:,} tests failed)" * bool(failed)

    def figures(self) -> dict[str, Any]:
        """Return all but the outcomes."""
        return {name: getattr(self, name) for name in FIGURES}

    def rescored(self, space: Box, goals: Floats) -> "Evaluation":
        """Return it with today's price for a failure, which earlier releases set lower."""
        error, scaled_error = mean_errors(space, goals, self.outcomes)
        return attrs.evolve(self, error=error, scaled_error=scaled_error)


def evaluate(explorer: Explorer, bench: Bench, tests: GoalSet) -> tuple[Evaluation, bool]:
    """Try the Explorer's action for each goal. Also say whether the robot still works at all."""
    goals, space, memory = tests.goals, explorer.goal_space, explorer.view.memory
    with bench.lent(f"test at {explorer.rollouts}") as mover:
        tried = list(try_goals(explorer, bench.robot, mover, tests))
    outcomes = np.vstack([outcomes for _, _, outcomes in tried])
    reached, nearest = succeeded(space, outcomes), explorer.support(goals).outcomes
    works = reached.any()
    if not bench.robot.is_real:
        nearest = _look_up(explorer, bench, tests, tried[0][0], nearest)
        works |= succeeded(space, nearest).any()

    error, scaled_error = mean_errors(space, goals, outcomes)
    nearest_error, nearest_scaled_error = mean_errors(space, goals, nearest)
    points = space.to_unit(goals)
    radius = _COVERAGE_RADIUS * (np.linalg.norm(np.ptp(points, axis=0)) or 1.0)
    evaluation = Evaluation(
        rollouts=explorer.rollouts,
        error=error,
        scaled_error=scaled_error,
        nearest_error=nearest_error,
        nearest_scaled_error=nearest_scaled_error,
        coverage=float(np.mean(memory.nearest(points)[0] <= radius)),
        failed_tests=int(np.count_nonzero(~reached)),
        outcomes=outcomes,
    )
    return evaluation, bool(works)


def try_goals(
    explorer: Explorer, robot: Robot, mover: Mover, tests: GoalSet
) -> Iterator[tuple[Floats | None, Floats, Floats]]:
    """Yield the contexts, actions and outcomes of the goals: at once, or for each real move."""
    step = 1 if robot.is_real else len(tests.goals)
    planned = None if robot.context_space else explorer.reach(tests.goals)
    for start in range(0, len(tests.goals), step):
        rows = slice(start, start + step)
        contexts = mover.place(None if tests.contexts is None else tests.contexts[rows], step)
        actions = explorer.reach(tests.goals[rows], contexts) if planned is None else planned[rows]
        yield contexts, actions, mover.rollout(actions)


def mean_errors(space: Box, goals: Floats, outcomes: Floats) -> tuple[float, float]:
    """Return the mean miss in the environment's units, and in the unit box."""
    reached = succeeded(space, outcomes)

    def mean_miss(box: Box, aims: Floats, ends: Floats) -> float:
        misses = np.zeros(len(aims))
        misses[reached] = box.distance(aims[reached], ends[reached])
        misses[~reached] = max(float(np.linalg.norm(box.width)), misses.max())
        return float(misses.mean())

    scaled = mean_miss(space.unit, space.to_unit(goals), space.to_unit(outcomes))
    return mean_miss(space, goals, outcomes), scaled


def _look_up(
    explorer: Explorer, bench: Bench, tests: GoalSet, contexts: Floats | None, known: Floats
) -> Floats:
    """Return where a simulator goes on the actions of the nearest known outcomes."""
    space, starts, memory = explorer.goal_space, explorer.context_space, explorer.view.memory
    unit_starts = starts.to_unit(contexts) if starts and contexts is not None else None
    rows = memory.nearest(space.to_unit(tests.goals), 1, unit_starts)[1][:, 0]
    actions = explorer.action_space.snap(memory.actions[rows])
    with bench.lent("lookup") as mover:
        if contexts is None:  # If a few do again what they did before, the rest need not be tried.
            misses = space.distance(mover.rollout(actions[:SPOT_CHECKS]), known[:SPOT_CHECKS])
            if (misses <= (bench.robot.optional("tolerance") or 0) + 1e-9).all():
                return known
        mover.place(tests.contexts, len(actions))
        return mover.rollout(actions)
