"""Hervouet & Bourreau's splitting and merging."""

from typing import Any, ClassVar

import attrs
import numpy as np

from autotelic import Regions
from autotelic_plugins.fields import between, generator
from autotelic_plugins.partitioners.cuts import draw_cuts

_LARGEST_MERGE = 240
_MOST_BOXES = 16
_SURVEYED = 256
"""With these three, a merge costs the same late in a run as early."""


def contrast(first: Any, second: Any, whole: float) -> Any:
    """Return μ = |LP₁ − LP₂| / |LP|. Where LP is 0, equal parts give 0 and others a huge value."""
    return abs(first - second) / max(abs(whole), 1e-12)


@attrs.frozen(kw_only=True)
class Graph:
    """Splits a region whose parts differ in progress, and merges regions that are alike.

    Both go by μ = |LP₁ − LP₂| / |LP|, where LP is the progress of the two together. Merged
    regions need not be convex or adjacent. Hervouet & Bourreau, section III-C.
    """

    needs: ClassVar = {"interest": "timestamped"}

    split_above: float = between(1.0, 0, 1e6)
    """Split where μ is above this."""
    merge_below: float = between(0.2, 0, 1e6)
    """Merge where μ is below this."""
    size: int = between(30, 2, 1_000_000)
    """The fewest goals that a region needs to be split."""
    rest: int = between(10, 1, 1_000_000)
    """A region that was split or merged is left alone for this many goals, or it oscillates."""
    candidates: int = between(20, 1, 10_000)
    """How many random cuts to choose from."""
    partners: int = between(20, 0, 10_000)
    """How many regions, the nearest in progress, are tried for a merge."""
    rng: np.random.Generator = generator()

    def __attrs_post_init__(self) -> None:
        if self.merge_below > self.split_above:
            raise ValueError("merge_below must not exceed split_above, or regions would oscillate.")

    def revise(self, region: int, regions: Regions) -> None:
        if regions.ages[region] >= self.rest and not self._split(region, regions):
            self._merge(region, regions)

    def _split(self, region: int, regions: Regions) -> bool:
        if regions.counts[region] < self.size:
            return False
        if not (cuts := draw_cuts(region, regions, self.candidates, self.rng)):
            return False
        mu = contrast(cuts.progress[:, 0], cuts.progress[:, 1], regions.progress[region])
        worthwhile = mu > self.split_above
        if worthwhile.any():
            cuts.apply(cuts.best(mu * worthwhile), region, regions)
        return bool(worthwhile.any())

    def _merge(self, region: int, regions: Regions) -> None:
        own, progress = regions.history(region), regions.progress
        many = len(regions) > _SURVEYED
        others = (
            self.rng.integers(len(regions), size=_SURVEYED) if many else np.arange(len(regions))
        )
        fits = regions.counts[others] <= _LARGEST_MERGE - len(own.times)
        others = others[fits & (regions.ages[others] >= self.rest) & (others != region)]
        gaps = np.abs(progress[others] - progress[region])
        for other in others[gaps.argsort(kind="stable")[: self.partners]].tolist():
            if len(regions.boxes(region)) + len(regions.boxes(other)) > _MOST_BOXES:
                continue
            theirs = regions.history(other)
            times = np.concatenate([own.times, theirs.times])
            order = times.argsort(kind="stable")
            competences = np.concatenate([own.competences, theirs.competences])[order]
            whole = regions.progress_of(competences, times[order])
            if contrast(progress[region], progress[other], whole) < self.merge_below:
                regions.merge(region, other)
                return
