"""Scores failed tests and failed runs so that neither beats any success in the study."""

from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from autotelic.arrays import Bools, Floats
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.record import Run
from autotelic.runs.robot import succeeded


def worst_misses(runs: Iterable[Run]) -> Floats:
    """Return what a failure scores, in the environment's units and in the unit box.

    It is the goal space's diagonal, or the largest miss in any of the runs if that is larger.
    """
    worst = np.zeros(2)
    for run in runs:
        space = run.goal_space
        worst = np.maximum(worst, np.linalg.norm([space.width, space.unit.width], axis=1))
        for test in run.evaluations:
            misses, failed = _misses(run, test)
            worst = np.maximum(worst, misses[:, ~failed].max(axis=1, initial=0))
            worst = np.maximum(worst, [test.nearest_error, test.nearest_scaled_error])
    return worst


def rescored(run: Run, worst: Floats) -> list[Evaluation]:
    """Return a run's tests, with each failed test rollout counted as the study's worst miss."""

    def rescore(test: Evaluation) -> Evaluation:
        misses, failed = _misses(run, test)
        error, scaled_error = np.where(failed, worst[:, None], misses).mean(axis=1).tolist()
        return attrs.evolve(test, error=error, scaled_error=scaled_error)

    return [rescore(test) if test.failed_tests else test for test in run.evaluations]


def for_failed_run(like: Sequence[Evaluation], worst: Floats) -> list[Evaluation]:
    """Return the tests that stand in for a failed run, at the times of another run's."""
    error, scaled_error = worst.tolist()
    return [
        attrs.evolve(
            test,
            error=error,
            scaled_error=scaled_error,
            nearest_error=error,
            nearest_scaled_error=scaled_error,
            coverage=0.0,
            failed_tests=0,
            outcomes=test.outcomes[:0],
        )
        for test in like
    ]


def _misses(run: Run, test: Evaluation) -> tuple[Floats, Bools]:
    """Return each goal's miss, as a row for each scale, and which rollouts failed."""
    space, goals = run.goal_space, run.test_goals
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = space.unit.distance(space.to_unit(goals), space.to_unit(test.outcomes))
        misses = np.array([space.distance(goals, test.outcomes), scaled])
    return misses, ~succeeded(space, test.outcomes)
