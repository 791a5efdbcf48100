"""Permutation tests, which hold for any distribution and any number of seeds.

One measure's values come as a table, with a row for each variant and a column for each seed. The
same table always gives the same result.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from autotelic.arrays import Bools, Floats

_MOST_VARIANTS, _MOST_RUNS = 10, 400
"""In a larger study it would take too long to shuffle every set of variants."""
_SHUFFLES = 4_000
_MOST_EXACT_SEEDS = 70
"""With more, the normal curve stands in for the rank sum's. It overstates a small p."""


class Pairs(NamedTuple):
    """The test of each variant against each other. Every array is (variants, variants)."""

    lead: Floats
    """Positive where the row's runs are more often below the column's than above them."""
    p: Floats
    """Two-sided, and for the pair alone."""
    corrected: Floats
    """Among variants that are alike, any of these is below x with a chance of at most x."""


def compare_all(values: ArrayLike) -> Pairs:
    """Test every pair of variants: through their sets, or in a large study by Wilcoxon and Holm."""
    # Single precision makes ties of the values that differ only by rounding.
    table = np.asarray(values, dtype=np.float32).astype(float)
    above = _count_above(table)
    if len(table) <= _MOST_VARIANTS and table.size <= _MOST_RUNS:
        return Pairs(above.T - above, *_through_sets(table))
    p = np.minimum(2 * _rank_sum_tail(np.minimum(above, above.T), table.shape[1]), 1)
    corrected, upper = np.zeros_like(p), np.triu_indices(len(table), 1)
    corrected[upper] = holm(p[upper])
    return Pairs(above.T - above, p, corrected + corrected.T)


def holm(p: Floats) -> Floats:
    """Correct p-values for their number, by Holm's steps."""
    order, corrected = p.argsort(), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(0, 1)


def _through_sets(table: Floats) -> tuple[Floats, Floats]:
    """Tell two variants apart only if every set of variants that holds both is shown to differ.

    Each set is shuffled by itself, so a variant outside it can neither mask nor fake a difference.
    A set of s variants out of k gets s / k of the level, so that disjoint sets of identical
    variants share one level. This is the procedure of Ryan, Einot, Gabriel and Welsch.
    """
    variants = len(table)
    alone, corrected = np.ones((variants, variants)), np.zeros((variants, variants))
    for size in range(2, variants + 1):
        sets = np.array(list(itertools.combinations(range(variants), size)))
        p = _shuffled(table[sets])[:, None, None]
        pairs = sets[:, :, None], sets[:, None, :]
        # A set of all the variants, or of all but one, leaves no room for a second set.
        np.maximum.at(corrected, pairs, p * variants / size if size < variants - 1 else p)
        if size == 2:
            alone[pairs] = p
    return alone, corrected.clip(0, 1)


def _shuffled(sets: Floats) -> Floats:
    """For each of (sets, variants, seeds), return the share of shuffles that differ as much.

    The difference is the variance between variants, of the values or of their ranks, whichever is
    larger. Values do better where errors have two peaks, and ranks where they have a long tail.
    """
    count, variants, seeds = sets.shape
    values = sets.reshape(count, -1)
    ranks = np.sign(values[:, :, None] - values[:, None, :]).sum(axis=2)
    scores = np.concatenate([values - values.mean(axis=1, keepdims=True), ranks])
    spread = scores.std(axis=1, keepdims=True)
    scores = (scores / np.where(spread > 0, spread, 1)).astype(np.float32)
    between = sum(
        np.square(scores @ runs.astype(np.float32)) for runs in _shuffles(variants, seeds)
    )
    largest = np.reshape(between, (2, count, -1)).max(axis=0)
    return np.mean(largest >= largest[:, :1] - 1e-4 * seeds**2, axis=1)  # Near ties are ties.


@functools.lru_cache(_MOST_VARIANTS)
def _shuffles(variants: int, seeds: int) -> Bools:
    """Return (variants, runs, shuffles): which runs each variant gets. The first moves none."""
    owners = np.repeat(np.arange(variants), seeds)
    if variants == 2 and math.comb(2 * seeds, seeds) <= _SHUFFLES:  # Few enough to try them all.
        choices = itertools.combinations(range(2 * seeds), seeds)
        dealt = np.array([[run not in chosen for run in range(2 * seeds)] for chosen in choices])
    else:
        dealt = np.random.default_rng([variants, seeds]).permuted(
            np.tile(owners, (_SHUFFLES, 1)), axis=1
        )
        dealt[0] = owners
    return np.ascontiguousarray(dealt.T) == np.arange(variants)[:, None, None]


def _count_above(table: Floats) -> Floats:
    """For each two variants, count the pairs of runs in which the first is above: Mann's U."""
    distinct, places = np.unique(table, return_inverse=True)
    counts = (np.bincount(row, minlength=len(distinct)) for row in places)
    return np.column_stack([(each.cumsum() - each / 2)[places].sum(axis=1) for each in counts])


def _rank_sum_tail(above: Floats, n: int) -> Floats:
    """Return the chance of so low a U between two variants of n shuffled runs each."""
    counts = np.ceil(above).astype(int)  # A tie counts half, and goes towards no difference.
    if n > _MOST_EXACT_SEEDS:
        from scipy.special import ndtr

        return ndtr((counts + 0.5 - n * n / 2) / math.sqrt(n * n * (2 * n + 1) / 12))
    # The shuffles with each U are the coefficients of ∏ (1 − q^(n + i)) / (1 − q^i), for i up to n.
    ways = np.zeros(n * n + 1, dtype=object)  # Python's integers, since floats would cancel.
    ways[0] = 1
    for i in range(1, n + 1):
        ways[n + i :] = ways[n + i :] - ways[: -(n + i)]
        for start in range(i):
            ways[start::i] = ways[start::i].cumsum()
    return (ways.cumsum() / math.comb(2 * n, n)).astype(float)[counts]
