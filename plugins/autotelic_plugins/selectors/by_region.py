"""Selectors that choose a region by its interest, and then a point in it."""

from collections.abc import Callable
from typing import ClassVar

import attrs
import numpy as np

from autotelic import Bools, Floats, Ints, View
from autotelic_plugins.fields import between, generator

_NEEDS = {"partitioner": "tree", "interest": "progress"}
_NEAR = 0.1
"""How near to the worst goal "near" is, as a share of its box's width."""


@attrs.frozen(kw_only=True)
class Modes:
    """SAGG-RIAC's three modes: in an interesting region, anywhere, or near a region's worst goal.

    A region is drawn in proportion to its interest less the lowest. Baranes & Oudeyer, II-D-3.
    """

    needs: ClassVar = _NEEDS

    anywhere: float = between(0.2, 0, 1)
    """The share of goals drawn from the whole space (p₂)."""
    near_worst: float = between(0.1, 0, 1)
    """The share drawn near the goal of lowest competence in a region (p₃)."""
    rng: np.random.Generator = generator()

    def __attrs_post_init__(self) -> None:
        if self.anywhere + self.near_worst > 1:
            raise ValueError("anywhere and near_worst must add up to at most 1.")

    def select(self, n: int, view: View) -> Floats:
        mode, regions = self.rng.random(n), view.regions
        boxes = _boxes(n, view, self.rng, lambda interest: interest - interest.min())
        points = _draw(boxes, mode < self.anywhere, view, self.rng)
        for i in (mode >= 1 - self.near_worst).nonzero()[0].tolist():
            history = regions.history(regions.owners[boxes[i]])
            if len(history.points):
                # Part of the way to the point just drawn, which keeps it in a convex region.
                worst = history.points[history.competences.argmin()]
                points[i] = worst + _NEAR * (points[i] - worst)
        return points


@attrs.frozen(kw_only=True)
class Proportional:
    """A region drawn in proportion to its interest, and a point drawn uniformly in it."""

    needs: ClassVar = _NEEDS

    anywhere: float = between(0.0, 0, 1)
    """The share of goals drawn from the whole space instead."""
    rng: np.random.Generator = generator()

    def select(self, n: int, view: View) -> Floats:
        boxes = _boxes(n, view, self.rng, lambda interest: interest - min(interest.min(), 0))
        return _draw(boxes, self.rng.random(n) < self.anywhere, view, self.rng)


@attrs.frozen(kw_only=True)
class Greedy:
    """A point drawn uniformly in the most interesting region. Ties are drawn by lot."""

    needs: ClassVar = _NEEDS

    anywhere: float = between(0.2, 0, 1)
    """The share of goals drawn from the whole space instead (the ε of ε-greedy)."""
    rng: np.random.Generator = generator()

    def select(self, n: int, view: View) -> Floats:
        boxes = _boxes(n, view, self.rng, lambda interest: 1.0 * (interest == interest.max()))
        return _draw(boxes, self.rng.random(n) < self.anywhere, view, self.rng)


def _boxes(n: int, view: View, rng: np.random.Generator, weigh: Callable[[Floats], Floats]) -> Ints:
    """Draw n boxes: an admitted region by its weight, then one of its boxes by volume."""
    regions = view.regions
    interest = regions.interest()
    if view.limits.radius == np.inf:
        admitted, chosen = None, weighted_choice(weigh(interest), n, rng)
    else:
        admitted = view.limits.admits(regions.low, regions.high)
        (open_regions,) = np.bincount(regions.owners[admitted]).nonzero()
        chosen = open_regions[weighted_choice(weigh(interest[open_regions]), n, rng)]
    picks = []
    for region in chosen.tolist():
        boxes = regions.boxes(region)
        if len(boxes) > 1:
            boxes = [box for box in boxes if admitted is None or admitted[box]]
            volumes = (regions.high[boxes] - regions.low[boxes]).prod(
                axis=1, where=view.space.width > 0
            )
            boxes = [boxes[weighted_choice(volumes, 1, rng)[0]]]
        picks += boxes
    return np.array(picks)


def weighted_choice(weights: Floats, n: int, rng: np.random.Generator) -> Ints:
    """Draw n indices in proportion to the weights, or uniformly if all are 0."""
    totals = weights.cumsum()
    if totals[-1] <= 0:
        return rng.integers(len(weights), size=n)
    return totals[:-1].searchsorted(rng.random(n) * totals[-1], side="right")


def _draw(boxes: Ints, anywhere: Bools, view: View, rng: np.random.Generator) -> Floats:
    low, high = view.regions.low[boxes], view.regions.high[boxes]
    low[anywhere], high[anywhere] = view.space.low, view.space.high
    return view.limits.draw(rng, len(boxes), (low, high))
