"""Hervouet & Bourreau's interest measures."""

import math

import attrs
import numpy as np

from autotelic import Floats, Ints
from autotelic_plugins.fields import between

_EMPTY_FIRST = 1e6


@attrs.frozen(kw_only=True)
class TimestampedProgress:
    """Change in competence for each rollout of elapsed time, over a region's whole history.

    (Σ newer competences − Σ older) / (Σ newer times − Σ older), with halves of equal length.
    Hervouet & Bourreau, section III-A.
    """

    def progress(self, competences: Floats, times: Floats) -> float:
        half = len(competences) // 2
        elapsed = (times[-half:] - times[:half]).sum() if half else 0.0
        return float((competences[-half:] - competences[:half]).sum() / elapsed) if elapsed else 0.0

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return np.abs(progress)


@attrs.frozen(kw_only=True)
class UCT(TimestampedProgress):
    """Timestamped progress, plus a bonus for neglected regions: |progress| + c·√(ln n / nᵢ).

    Hervouet & Bourreau, section III-A. Progress is divided by its mean over regions, so that c
    keeps its meaning as progress shrinks. An empty region comes first.
    """

    c: float = between(1.0, 0, 1e6)
    """The weight of the bonus."""

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        size = np.abs(progress)
        bonus = np.sqrt(math.log(max(counts.sum(), 1)) / np.maximum(counts, 1))
        scores = size / (size.mean() or 1.0) + self.c * bonus
        return np.where(counts > 0, scores, _EMPTY_FIRST * (1 + scores.max()))
