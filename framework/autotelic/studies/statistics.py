"""Means and intervals over seeds. Each run gives one number: its goals are not independent."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

LEVEL = 0.05
"""The chance of a false verdict anywhere in a study. Intervals are at one less this."""


class Estimate(NamedTuple):
    """A mean, with its 95% interval. The interval is NaN for one seed."""

    mean: float
    low: float
    high: float


class Sample(NamedTuple):
    """What the intervals need to know of one variant's runs."""

    size: int
    mean: float
    variance: float

    @classmethod
    def of(cls, values: ArrayLike) -> "Sample":
        """Sum up one value for each seed."""
        array = np.asarray(values, dtype=np.float64)
        if len(array) > 1 and np.ptp(array) > 0:
            return cls(len(array), float(array.mean()), float(array.var(ddof=1)))
        # Rounding in a sum would give equal values a tiny variance, and so a huge effect.
        return cls(len(array), float(array[0]), 0.0 if len(array) > 1 else math.nan)


class Contrast(NamedTuple):
    """How one sample differs from another. What cannot be known from one seed is NaN."""

    difference: Estimate
    effect: float
    """Hedges' g: the difference in pooled standard deviations."""


def estimate(values: ArrayLike) -> Estimate:
    """Return the mean with Student's interval, which is exact only for normal values."""
    size, mean, variance = Sample.of(values)
    return _around(mean, math.sqrt(variance / size), size - 1)


def contrast(a: Sample, b: Sample) -> Contrast:
    """Return the difference of two means with Welch's interval, which allows unequal variances."""
    gap, share_a, share_b = a.mean - b.mean, a.variance / a.size, b.variance / b.size
    error = math.sqrt(share_a + share_b)
    if math.isnan(error):
        return Contrast(Estimate(gap, math.nan, math.nan), math.nan)
    if error == 0:
        return Contrast(Estimate(gap, gap, gap), math.nan)
    weight = share_a / (share_a + share_b)
    freedom = 1 / (weight**2 / (a.size - 1) + (1 - weight) ** 2 / (b.size - 1))
    both = a.size + b.size - 2
    pooled = math.sqrt(((a.size - 1) * a.variance + (b.size - 1) * b.variance) / both)
    effect = gap / pooled * (1 - 3 / (4 * both - 1))
    return Contrast(_around(gap, error, freedom), effect)


def _around(mean: float, error: float, freedom: float) -> Estimate:
    if math.isnan(error):
        return Estimate(mean, math.nan, math.nan)
    from scipy.special import stdtrit

    half = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return Estimate(mean, mean - half, mean + half)
