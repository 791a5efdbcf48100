"""SAGG-RIAC's recursive splitting."""

from typing import ClassVar

import attrs
import numpy as np

from autotelic import Regions
from autotelic_plugins.fields import between, generator
from autotelic_plugins.partitioners.cuts import draw_cuts


@attrs.frozen(kw_only=True)
class Tree:
    """Splits a full region where the two sides differ most in interest.

    Of some random cuts it takes the largest |R₁|·|R₂|·|interest₁ − interest₂|. Without the sizes,
    slivers would win. Baranes & Oudeyer, section II-D-3.
    """

    needs: ClassVar = {"interest": "progress"}

    size: int = between(30, 2, 1_000_000)
    """A region is split when it has this many goals."""
    candidates: int = between(20, 1, 10_000)
    """How many random cuts to choose from."""
    rng: np.random.Generator = generator()

    def revise(self, region: int, regions: Regions) -> None:
        waiting = [region]
        while waiting:  # One batch may fill a region several times over.
            region = waiting.pop()
            if regions.counts[region] < self.size:
                continue
            if cuts := draw_cuts(region, regions, self.candidates, self.rng):
                # Equal counts, so that a bonus for small regions does not reward slivers.
                counts = np.full(cuts.progress.size, self.size)
                interest = regions.interest_of(cuts.progress.ravel(), counts)
                best = cuts.best(np.abs(interest[::2] - interest[1::2]))
                waiting += [region, cuts.apply(best, region, regions)]
