"""An estimate of what a robot can reach: all that any run reached, and the test goals."""

import json
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from autotelic.arrays import Bools, Floats
from autotelic.report.series import Series

NEAR = 0.025
"""A goal is within reach if something was reached this near it, as a share of the diagonal."""

_CELLS = 96
_BRIDGE = 8
"""Gaps of up to twice this many cells are taken to be reachable, though nothing fell in them."""
_MOST_POINTS = 30_000
_STRAY = 1e-4


class Reachable:
    """The reachable space of one environment.

    Attributes:
        low, high: A box that holds it with a margin, and is nowhere flat.
    """

    def __init__(self, sharing: list[Series]) -> None:
        first = sharing[0]
        self._space = space = first.space
        points = np.concatenate([each.pooled("outcomes").values for each in sharing])
        # One blown-up simulation must not shrink all else to a dot.
        near = (np.abs(space.to_unit(points) - 0.5) <= 1.5).all(axis=1)
        points = np.concatenate([points[near] if near.any() else points, first.test_goals])
        self._points = points if len(points) else first.origin[None]
        low, high = np.quantile(self._points, [_STRAY, 1 - _STRAY], axis=0)
        usual = np.maximum(np.where(space.width > 0, space.width, 1.0), 1e-6 * np.abs(high))
        margin = 0.08 * np.where(high - low > 1e-9 * usual, high - low, usual)
        self.low, self.high = low - margin, high + margin
        self._diagonal = np.linalg.norm(space.to_unit(high) - space.to_unit(low)) or 1.0
        self._outlines: dict[tuple[int, ...], list[Floats]] = {}

    def holds(self, goals: Floats) -> Bools:
        """Say which goals are within reach."""
        bound = NEAR * self._diagonal
        return np.isfinite(self._tree.query(self._embedded(goals), distance_upper_bound=bound)[0])

    def extent(self, dimension: int) -> tuple[float, float]:
        """Return the least and the most that was reached in one dimension."""
        values = self._points[:, dimension]
        return values.min(), values.max()

    def outline(self, plane: tuple[int, int]) -> list[Floats]:
        """Return closed lines round its shadow on two dimensions. They may enclose holes."""
        if plane not in self._outlines:
            self._outlines[plane] = self._trace(list(plane))
        return self._outlines[plane]

    def _trace(self, plane: list[int]) -> list[Floats]:
        import contourpy

        low, high, pad = self.low[plane], self.high[plane], 2 * _BRIDGE
        taken = np.pad(histogram(self._points[:, plane], low, high, _CELLS) > 0, pad)
        if not taken.any():
            return []
        # Swell the occupied cells and shrink them again, which closes the gaps between samples.
        swollen = scipy.ndimage.distance_transform_edt(~taken) <= _BRIDGE
        depth = scipy.ndimage.gaussian_filter(scipy.ndimage.distance_transform_edt(swollen), 1.5)
        lines: Any = contourpy.contour_generator(z=depth).lines(_BRIDGE - 1)
        return [low + (line - pad + 0.5) * (high - low) / _CELLS for line in lines]

    @cached_property
    def _tree(self) -> Any:
        # Outcomes crowd near the origin. One for each small cell keeps the rare, far ones.
        points = self._embedded(self._points)
        cells = np.floor(points * 4 / (NEAR * self._diagonal))
        keys = cells @ np.random.default_rng(0).random(cells.shape[1])
        kept = np.sort(np.unique(keys, return_index=True)[1])
        return scipy.spatial.cKDTree(points[kept[:: -(-len(kept) // _MOST_POINTS)]])

    def _embedded(self, points: Floats) -> Floats:
        return self._space.unit.embed(self._space.to_unit(points))


def estimate_reachable(series: list[Series]) -> dict[Series, Reachable]:
    """Return each variant's reachable space. Those on one environment pool their outcomes."""
    groups: dict[str, list[Series]] = {}
    for each in series:
        key = json.dumps([each.first.config.get("environment"), each.group, each.space.to_dict()])
        groups.setdefault(key, []).append(each)
    pooled = [(group, Reachable(group)) for group in groups.values()]
    return {each: reachable for group, reachable in pooled for each in group}


def histogram(points: Floats, low: Floats, high: Floats, cells: int) -> Floats:
    """Count (n, 2) points in a grid over a box, as an image: rows are the second dimension."""
    shares = (points - low) / (high - low)
    shares = shares[((shares >= 0) & (shares <= 1)).all(axis=1)]
    column, row = np.minimum((shares * cells).astype(int), cells - 1).T
    return np.bincount(row * cells + column, minlength=cells**2).reshape(cells, cells).astype(float)
