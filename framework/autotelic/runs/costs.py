"""Counts the rollouts that a run will spend, so that it can say so before it spends any."""

import collections
import logging

from autotelic.config.run_config import RunConfig
from autotelic.runs.evaluation import SPOT_CHECKS

Costs = collections.Counter[str]
"""The most rollouts that each activity takes."""

LEARNING, TESTS, SEARCH, PILOT = "learning", "tests", "the search for test goals", "the pilot"

logger = logging.getLogger("autotelic")


def of_tests(config: RunConfig, goals: int, groups: int, tested_at: int, *, real: bool) -> int:
    """Return the most rollouts that the tests after this many rollouts take."""
    budget, every = config.budget, config.every
    tests = -(-budget // every) - tested_at // every
    batch = 1 if real else config.batch  # A real robot with contexts has batches of 1.
    tests = max(min(tests, -((tested_at - budget) // batch) + bool(tested_at)), 1)
    return tests * (goals if real else 2 * goals + min(goals, groups * SPOT_CHECKS))


def announce(costs: Costs, *, real: bool, always: bool = False) -> None:
    """Say what will be spent beyond the budget, if anything will or it must `always` be said."""
    extras = {activity: count for activity, count in (+costs).items() if activity != LEARNING}
    if not (extras or (always and +costs)):
        return
    if real:  # As a warning, so that it shows from Python too.
        listed = ", ".join(f"{count:,} for {activity}" for activity, count in (+costs).items())
        logger.warning("The robot will make at most %s moves: %s.", f"{costs.total():,}", listed)
    else:
        listed = ", ".join(f"{count:,} for {activity}" for activity, count in extras.items())
        logger.info("Rollouts beyond the budget, at most: %s.", listed)
