"""Tests that tell learning from luck."""

import numpy as np

from autotelic import Floats, Memory

_BEGINNINGS = (1 / 8, 1 / 4, 1 / 2)
"""The shares of a history that are compared with the rest. Learning is often fastest at first."""
_TRIALS = 512
"""The latest trials that show control: enough to see it when two pairs in three agree."""
_SURE = 4.5
"""Standard errors that luck does not give once in a run, though it is asked after every batch."""


def rise(competences: Floats) -> float:
    """Return the most standard errors by which a history's rest lies above its beginning."""
    n, spread = len(competences), competences.std()
    if spread < 1e-12:  # Constant, but for rounding.
        return 0.0
    early = np.ceil(np.multiply(_BEGINNINGS, n)).astype(int)
    shortfall = early * competences.mean() - competences.cumsum()[early - 1]
    return float((shortfall / (spread * np.sqrt(early * (n - early) / n))).max())


def outcomes_follow_goals(memory: Memory) -> bool:
    """Say whether recent outcomes depend on what was aimed at, by a sign test on pairs of trials.

    A pair agrees if its outcomes differ in the direction that its goals do. Competence alone cannot
    show this: on a robot that is pure noise it still rises when the goals drift to easier places.
    """
    trials = memory.trials("succeeded", _TRIALS)
    half = len(trials.ids) // 2
    goals, outcomes = (
        memory.goal_space.difference(rows[:half], rows[half : 2 * half])
        for rows in (trials.goals, trials.outcomes)
    )
    signs = np.sign(np.nansum(goals * outcomes, axis=1))  # A dimension with no goal is NaN.
    return bool(signs.sum() > _SURE * np.sqrt(np.count_nonzero(signs)))
