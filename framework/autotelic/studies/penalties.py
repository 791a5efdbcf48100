"""Scores failed tests and failed runs so that neither beats any success in the study."""

from collections.abc import Iterable, Sequence

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.runs.evaluation import Evaluation, Score, misses
from autotelic.runs.record import Run


def worst_misses(runs: Iterable[Run]) -> Floats:
    """Return what a failure scores, in the environment's units and in the unit box.

    It is the goal space's diagonal, or the largest miss in any of the runs if that is larger.
    """
    worst = np.zeros(2)
    for run in runs:
        space = run.goal_space
        worst = np.maximum(worst, np.linalg.norm([space.width, space.unit.width], axis=1))
        for test in run.evaluations:
            missed, failed = misses(space, run.test_goals, test.outcomes)
            worst = np.maximum(worst, missed[:, ~failed].max(axis=1, initial=0))
            worst = np.maximum(worst, [test.nearest_error, test.nearest_scaled_error])
    return worst


def rescored(run: Run, worst: Floats) -> list[Evaluation]:
    """Return a run's tests, with each failed test rollout counted as the study's worst miss."""
    return [
        test.rescored(run.goal_space, run.test_goals, worst) if test.failed_tests else test
        for test in run.evaluations
    ]


def for_failed_run(like: Sequence[Evaluation], worst: Floats) -> list[Evaluation]:
    """Return the tests that stand in for a failed run, at the times of another run's."""
    error, scaled_error = worst.tolist()
    failed = Score(
        error=error,
        scaled_error=scaled_error,
        nearest_error=error,
        nearest_scaled_error=scaled_error,
        coverage=0.0,
        failed_tests=0,
    )
    return [
        attrs.evolve(
            test,
            **attrs.asdict(failed),
            outcomes=test.outcomes[:0],
            groups=dict.fromkeys(test.groups, failed),
        )
        for test in like
    ]
