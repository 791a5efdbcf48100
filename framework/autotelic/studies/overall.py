"""Ranks variants over several environments, whose errors have different units and sizes.

Final errors come as one array, by environment, variant and seed. Only ratios within an environment
count, so multiplying one environment's errors by any number changes nothing.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from autotelic.arrays import Floats
from autotelic.studies.ranking import Comparison, Scores, compare_pairs


def relative(errors: Floats) -> Floats:
    """Divide by each environment's typical error: the median of the variants' means."""
    return errors / np.median(errors.mean(axis=2), axis=1)[:, None, None]


def ranks(errors: Floats) -> Floats:
    """Return each variant's rank in each environment, from 1. Ties share their mean rank."""
    means = errors.mean(axis=2)
    above = np.sign(means[:, :, None] - means[:, None, :]).sum(axis=2)
    return (means.shape[1] + 1 + above) / 2


def scores(variants: Sequence[str], errors: Floats) -> Scores:
    """Return values by seed whose mean is the overall error, and whose spread gives its interval.

    The overall error is the geometric mean, over environments, of the mean relative error. Each
    value is what its seed adds to that, to first order (the delta method).
    """
    ratios = relative(errors)
    means = ratios.mean(axis=2, keepdims=True)
    return _by_variant(variants, _geometric_mean(means) * (ratios / means).mean(axis=0))


def compare(
    variants: Sequence[str],
    errors: Floats,
    goals: Mapping[str, Hashable] | None = None,
    *,
    finished: bool = True,
) -> list[Comparison]:
    """Test every pair, with a variant's runs on one seed as one observation.

    To shuffle each environment's runs separately would assume that they are independent. They are
    not where two environments are alike, since a seed is then lucky in both.
    """
    observed = _by_variant(variants, _geometric_mean(relative(errors)))
    return compare_pairs(scores(variants, errors), goals, finished=finished, observed=observed)


def _geometric_mean(ratios: Floats) -> Floats:
    return np.exp(np.log(ratios).mean(axis=0))


def _by_variant(variants: Sequence[str], table: Floats) -> Scores:
    return {name: {"error": row} for name, row in zip(variants, table, strict=True)}
