"""Thins a crowd of outcomes to an even spread, as test goals need."""

import numpy as np

from autotelic import Floats, Ints


def cells(points: Floats, size: float) -> Ints:
    """Name each point's cell in a grid of cubes by one integer: (n, k) → (n,)."""
    index = np.floor(points / size).astype(np.int64)
    index -= index.min(axis=0)
    return np.ravel_multi_index(tuple(index.T), index.max(axis=0) + 1).astype(np.int64)


def one_per_cell(points: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Choose at most `count` rows, in random order, each from its own cell of a grid.

    The grid is about the coarsest that has that many occupied cells, so the rows cover the whole
    cloud evenly, however it is shaped and wherever it is crowded.
    """
    order = rng.permutation(len(points))
    points = points[order]
    extent = float(np.ptp(points, axis=0).max()) or 1.0
    size = extent / count ** (1 / points.shape[1])
    while True:
        _, firsts = np.unique(cells(points, size), return_index=True)
        if len(firsts) >= count or size < extent / count:
            return order[rng.permutation(firsts)[:count]]
        size *= min(0.97, (len(firsts) / count) ** (1 / points.shape[1]))
