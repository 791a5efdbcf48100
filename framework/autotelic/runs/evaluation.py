"""Tests an Explorer on fixed goals, without touching what it learns."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Bools, Floats
from autotelic.runs.goal_sets import GoalSet, goal_spaces, rows_by_group
from autotelic.runs.lending import Lender, Mover
from autotelic.runs.robot import Robot, succeeded
from autotelic.spaces import Box
from autotelic.storage.saving import Explorer

_MEANS = ("error", "scaled_error", "nearest_error", "nearest_scaled_error", "coverage")
SCORES = (*_MEANS, "failed_tests")
FIGURES = ("rollouts", *SCORES)
SPOT_CHECKS = 4
_COVERAGE_RADIUS = 0.025
"""As a share of the test goals' diagonal: about the spacing of a grid of 30 × 30."""


@attrs.frozen(kw_only=True, eq=False)
class Score:
    """How well the goals of one group were reached.

    A rollout that fails misses by the diagonal of the goal space, or by as much as the worst one
    that succeeded if that is more. So a failure never beats a success.
    """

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


@attrs.frozen(kw_only=True, eq=False)
class Evaluation(Score):
    """One test. With groups, its errors and coverage are the means of the tested groups'."""

    rollouts: int
    """How many had been spent on learning."""
    outcomes: Floats
    """(n, k): where the action for each goal led."""
    groups: dict[str, Score] = attrs.field(factory=dict)
    """The score of each tested group, if the goal space has groups."""

    def __str__(self) -> str:
        failed, count = self.failed_tests, len(self.outcomes)
        if failed == count:
            return f"all {count:,} tests failed"
        return f"error {self.error:.4g}" + f" ({failed:,} of {count:,} tests failed)" * bool(failed)

    def figures(self) -> dict[str, Any]:
        """Return all but the outcomes."""
        return {name: getattr(self, name) for name in FIGURES}

    def rescored(self, space: Box, goals: Floats, price: Floats | None = None) -> "Evaluation":
        """Return it with another `price` for a failure, in the two units of `misses`.

        The default is the usual one, which earlier releases set lower.
        """
        errors = mean_errors(space, goals, self.outcomes, price)
        error, scaled_error = np.mean([*errors.values()], axis=0).tolist()
        groups = {
            name: attrs.evolve(score, error=errors[name][0], scaled_error=errors[name][1])
            for name, score in self.groups.items()
        }
        return attrs.evolve(self, error=error, scaled_error=scaled_error, groups=groups)


def evaluate(explorer: Explorer, lender: Lender, tests: GoalSet) -> tuple[Evaluation, bool]:
    """Try the Explorer's action for each goal. Also say whether the robot still works at all."""
    space, goals, robot = explorer.goal_space, tests.goals, lender.robot
    outcomes, nearest = np.empty_like(goals), np.empty_like(goals)
    by_group = rows_by_group(space, goals)
    coverage: dict[int, float] = {}  # By first row, which groups with the same dimensions share.
    for name, rows in by_group.items():
        if rows[0] in coverage:
            continue
        own, on = tests.rows(rows), goal_spaces(space)[name]
        with lender.lent(f"test at {explorer.rollouts} {name}".strip(), explorer.rollouts) as mover:
            tried = list(try_goals(explorer, robot, mover, own, on))
        outcomes[rows] = np.vstack([outcomes for _, _, outcomes in tried])
        nearest[rows], coverage[rows[0]] = _look_up(explorer, lender, own, on, tried[0][0])

    reached = succeeded(space, outcomes)
    errors, looked_up = (mean_errors(space, goals, each) for each in (outcomes, nearest))
    scores = {
        name: Score(
            error=errors[name][0],
            scaled_error=errors[name][1],
            nearest_error=looked_up[name][0],
            nearest_scaled_error=looked_up[name][1],
            coverage=coverage[rows[0]],
            failed_tests=int(np.count_nonzero(~reached[rows])),
        )
        for name, rows in by_group.items()
    }
    evaluation = Evaluation(
        **{key: float(np.mean([getattr(each, key) for each in scores.values()])) for key in _MEANS},
        failed_tests=int(np.count_nonzero(~reached)),
        rollouts=explorer.rollouts,
        outcomes=outcomes,
        groups=scores if space.groups else {},
    )
    works = reached.any() or (not robot.is_real and succeeded(space, nearest).any())
    return evaluation, bool(works)


def try_goals(
    explorer: Explorer, robot: Robot, mover: Mover, tests: GoalSet, on: list[int]
) -> Iterator[tuple[Floats | None, Floats, Floats]]:
    """Yield the contexts, actions and outcomes of the goals: at once, or for each real move."""
    goals = tests.goals[:, on]
    step = 1 if robot.is_real else len(goals)
    planned = None if robot.context_space else explorer.reach(goals, on=on)
    for start in range(0, len(goals), step):
        rows = slice(start, start + step)
        contexts = mover.place(None if tests.contexts is None else tests.contexts[rows], step)
        actions = explorer.reach(goals[rows], contexts, on=on) if planned is None else planned[rows]
        yield contexts, actions, mover.rollout(actions)


def misses(space: Box, goals: Floats, outcomes: Floats) -> tuple[Floats, Bools]:
    """Return each goal's miss in the dimensions that it gives, and which rollouts failed.

    The misses are (2, n): in the environment's units, and in the unit box.
    """
    aims = np.where(np.isnan(goals), outcomes, goals)
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = space.unit.distance(space.to_unit(aims), space.to_unit(outcomes))
        return np.array([space.distance(aims, outcomes), scaled]), ~succeeded(space, outcomes)


def mean_errors(
    space: Box, goals: Floats, outcomes: Floats, price: Floats | None = None
) -> Mapping[str, list[float]]:
    """Return each tested group's mean miss, in the two units of `misses`."""
    (missed, failed), groups, means = misses(space, goals, outcomes), goal_spaces(space), {}
    for name, rows in rows_by_group(space, goals).items():
        own, lost, on = missed[:, rows], failed[rows], groups[name]
        diagonals = np.linalg.norm([space.width[on], space.unit.width[on]], axis=1)
        usual = np.maximum(diagonals, own[:, ~lost].max(axis=1, initial=0))
        own[:, lost] = (usual if price is None else price)[:, None]
        means[name] = [float(each.mean()) for each in own]
    return means


def standing_still(space: Box, goals: Floats, origin: Floats) -> Mapping[str, list[float]]:
    """Return the `mean_errors` of a robot that stays at the origin."""
    return mean_errors(space, goals, np.broadcast_to(origin, goals.shape))


def _look_up(
    explorer: Explorer, lender: Lender, tests: GoalSet, on: list[int], contexts: Floats | None
) -> tuple[Floats, float]:
    """Return where the actions of the nearest known outcomes lead, and the goals' coverage."""
    robot, starts = lender.robot, explorer.context_space
    group = explorer.learner.group_of(on, learned=False)
    memory, columns = group.view.memory, group.dimensions
    points = group.space.to_unit(tests.goals[:, columns])
    gaps, rows = memory.nearest(points)
    radius = _COVERAGE_RADIUS * (np.linalg.norm(np.ptp(points, axis=0)) or 1.0)
    coverage = float(np.mean(gaps <= radius))
    known = np.tile(explorer.origin, (len(points), 1))  # The free dimensions do not count.
    known[:, on] = explorer.support(tests.goals[:, on], on=on).outcomes
    if robot.is_real:
        return known, coverage
    if starts and contexts is not None:
        _, rows = memory.nearest(points, 1, starts.to_unit(contexts))
    actions = explorer.action_space.snap(memory.actions[rows[:, 0]])
    with lender.lent("lookup", explorer.rollouts) as mover:
        # If a few do again what they did before, the rest need not be tried.
        if contexts is None and not robot.has("set_time"):
            again, before = mover.rollout(actions[:SPOT_CHECKS]), known[:SPOT_CHECKS]
            moved = group.space.distance(again[:, columns], before[:, columns])
            if (moved <= (robot.optional("tolerance") or 0) + 1e-9).all():
                return known, coverage
        mover.place(tests.contexts, len(actions))
        return mover.rollout(actions), coverage
