"""The measure: a plain class, whose keywords are its options."""

import numpy as np

from autotelic import Floats, Ints


class Surprise:
    """How far a region's latest competences were from what their running average foretold.

    Unlike progress, it does not tell learning from noise.

    Args:
        window: How many of the latest surprises are averaged.
        memory: The share of the running average that outlasts each goal.
    """

    def __init__(self, window: int = 20, memory: float = 0.7) -> None:
        if window < 1 or not 0 <= memory <= 1:
            raise ValueError("window must be at least 1, and memory from 0 to 1.")
        self.window, self.memory = window, memory

    def progress(self, competences: Floats, times: Floats) -> float:
        if len(competences) < 2:
            return 0.0
        expected, *later = competences[-self.window - 1 :].tolist()
        surprise = 0.0
        for competence in later:
            surprise += abs(competence - expected)
            expected = self.memory * expected + (1 - self.memory) * competence
        return surprise / len(later)

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return np.abs(progress)
