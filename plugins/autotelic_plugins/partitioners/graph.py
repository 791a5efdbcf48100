"""Hervouet & Bourreau's splitting and merging."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np

from autotelic import Bools, History, Regions
from autotelic_plugins.fields import between, generator
from autotelic_plugins.partitioners.cuts import draw_cuts

_JUDGED = 2_048
_MOST_BOXES = 64
_SURVEYED = 256
"""The most goals that judge a change, boxes in a merged region, and regions searched for a
partner. With these three, a revision costs the same late in a run as early."""
_GROWTH = 0.25
"""A region is judged again once it has grown by this share, since each look is a chance to err."""
_SHUFFLES, _ALIKE = 20, 5
"""Two regions are alike if 5 of 20 shuffles of their goals differ as much as they do."""


def contrast(first: Any, second: Any, whole: float) -> Any:
    """Return μ = |LP₁ − LP₂| / |LP|. Where LP is 0, equal parts give 0 and others a huge value."""
    return abs(first - second) / max(abs(whole), 1e-12)


@attrs.define(kw_only=True)
class Graph:
    """Splits a region whose parts differ in progress, and merges regions that are alike.

    Both go by μ = |LP₁ − LP₂| / |LP|, where LP is the progress of the two together. Noise alone
    makes μ large, so a difference counts only if shuffling the goals between the two parts does
    not give one as large. Merged regions need not be convex or adjacent. Hervouet & Bourreau,
    section III-C.
    """

    needs: ClassVar = {"interest": "timestamped"}

    split_above: float = between(1.0, 0, 1e6)
    """Split where μ is above this."""
    merge_below: float = between(0.2, 0, 1e6)
    """Merge where μ is below this, or where chance explains it."""
    chance: float = between(0.02, 0.001, 1)
    """The most risk, each time that a region is judged, of splitting it on noise. At 1 nothing is
    shuffled, and μ alone decides."""
    size: int = between(30, 2, 1_000_000)
    """The fewest goals that a region needs to be split."""
    rest: int = between(10, 1, 1_000_000)
    """A region that was judged, split or merged is left alone for at least this many goals."""
    candidates: int = between(20, 1, 10_000)
    """How many random cuts to choose from."""
    partners: int = between(20, 0, 10_000)
    """How many regions, the nearest in progress, are tried for a merge."""
    rng: np.random.Generator = generator()
    _due: list[int] = attrs.field(init=False, factory=list)
    """The age at which each region is next judged."""

    def __attrs_post_init__(self) -> None:
        if self.merge_below > self.split_above:
            raise ValueError("merge_below must not exceed split_above, or regions would oscillate.")

    def revise(self, region: int, regions: Regions) -> None:
        self._due += [self.rest] * (len(regions) - len(self._due))
        if (age := int(regions.ages[region])) < self._due[region]:
            return
        wait = max(self.rest, int(_GROWTH * min(regions.counts[region], _JUDGED)))
        self._due[region] = age + wait
        if self._split(region, regions):
            self._due[region] = self.rest
        elif (partner := self._partner(region, regions)) is not None:
            kept = regions.merge(region, partner)
            self._due[max(region, partner)] = self._due[-1]  # The last takes the freed number.
            self._due.pop()
            self._due[kept] = wait

    def _split(self, region: int, regions: Regions) -> bool:
        if regions.counts[region] < self.size:
            return False
        if not (cuts := draw_cuts(region, regions, self.candidates, self.rng, _JUDGED)):
            return False
        goals = History(*(column[-_JUDGED:] for column in regions.history(region)))
        whole = regions.progress_of(goals.competences, goals.times)
        mu = contrast(cuts.progress[:, 0], cuts.progress[:, 1], whole)
        if not (mu > self.split_above).any():
            return False
        best = cuts.best(mu * (mu > self.split_above))
        above = goals.points[:, cuts.dimensions[best]] >= cuts.thresholds[best]
        # The best of many cuts has had many chances, so it must beat that many more shuffles.
        if self._is_luck(goals, above, regions, math.ceil(self.candidates / self.chance), 1):
            return False
        cuts.apply(best, region, regions)
        return True

    def _partner(self, region: int, regions: Regions) -> int | None:
        """Return a region that is like this one, if it finds any."""
        many = len(regions) > _SURVEYED
        others = (
            self.rng.integers(len(regions), size=_SURVEYED) if many else np.arange(len(regions))
        )
        others = others[(regions.ages[others] >= self.rest) & (others != region)]
        gaps = np.abs(regions.progress[others] - regions.progress[region])
        for other in others[gaps.argsort(kind="stable")[: self.partners]].tolist():
            if len(regions.boxes(region)) + len(regions.boxes(other)) > _MOST_BOXES:
                continue
            goals, theirs = _pooled(regions.history(region), regions.history(other))
            whole = regions.progress_of(goals.competences, goals.times)
            near = contrast(*_progress_of_parts(goals, theirs, regions), whole) < self.merge_below
            if near or self._is_luck(goals, theirs, regions, _SHUFFLES, _ALIKE):
                return int(other)
        return None

    def _is_luck(
        self, goals: History, sides: Bools, regions: Regions, shuffles: int, enough: int
    ) -> bool:
        """Say whether enough shuffles of the goals between two sides differ as much in progress."""
        if self.chance == 1:
            return False
        first, second = _progress_of_parts(goals, sides, regions)
        for _ in range(shuffles):
            one, other = _progress_of_parts(goals, self.rng.permutation(sides), regions)
            enough -= abs(one - other) >= abs(first - second)
            if not enough:
                return True
        return False

    def get_state(self) -> list[int]:
        return self._due

    def set_state(self, state: list[int] | None) -> None:
        self._due = list(state or ())


def _progress_of_parts(goals: History, sides: Bools, regions: Regions) -> tuple[float, float]:
    _, competences, times = goals
    first, second = (regions.progress_of(competences[own], times[own]) for own in (~sides, sides))
    return first, second


def _pooled(first: History, second: History) -> tuple[History, Bools]:
    """Return the latest goals of two regions, oldest first, and which of them are the second's."""
    pairs = zip(first, second, strict=True)
    goals = History(*(np.concatenate([a[-_JUDGED:], b[-_JUDGED:]]) for a, b in pairs))
    order = goals.times.argsort(kind="stable")[-_JUDGED:]
    return History(*(column[order] for column in goals)), order >= len(first.times[-_JUDGED:])
