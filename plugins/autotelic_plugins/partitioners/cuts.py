"""Random ways to cut a region in two, and the progress on each side."""

from typing import NamedTuple

import numpy as np

from autotelic import Floats, Ints, Regions

_JUDGED = 256
"""Only this many of the latest goals judge a cut, so that its cost is bounded."""
_THINNEST = 1e-7


class Cuts(NamedTuple):
    """n candidate cuts. Column 0 is the side below the threshold, and column 1 the side above."""

    dimensions: Ints
    thresholds: Floats
    sizes: Ints
    progress: Floats

    def best(self, contrast: Floats) -> int:
        """Return the cut with the largest |R₁|·|R₂|·contrast, or the most even one if all are 0."""
        balance = self.sizes[:, 0] * self.sizes[:, 1]
        scores = balance * contrast
        return int((scores if scores.any() else balance).argmax())

    def apply(self, which: int, region: int, regions: Regions) -> int:
        """Make one of the cuts, and return the new region."""
        return regions.split(region, int(self.dimensions[which]), float(self.thresholds[which]))


def draw_cuts(
    region: int, regions: Regions, n: int, rng: np.random.Generator, judged: int = _JUDGED
) -> Cuts | None:
    """Return n cuts with goals on both sides, or None if the goals are all but identical."""
    points, competences, times = (column[-judged:] for column in regions.history(region))
    low = points.min(axis=0)
    spread = points.max(axis=0) - low
    (wide,) = (spread > _THINNEST).nonzero()
    if not len(wide):
        return None
    which, where = rng.random((2, n))
    dimensions = wide[(which * len(wide)).astype(int)]
    thresholds = low[dimensions] + (0.001 + 0.998 * where) * spread[dimensions]
    above = points.T[dimensions] >= thresholds[:, None]
    order = above.argsort(axis=1, kind="stable")  # The lower side, then the upper, each by time.
    below = len(points) - above.sum(axis=1)
    judge = regions.progress_of
    progress = [
        (judge(c[:size], t[:size]), judge(c[size:], t[size:]))
        for c, t, size in zip(competences[order], times[order], below.tolist(), strict=True)
    ]
    return Cuts(
        dimensions, thresholds, np.array([below, len(points) - below]).T, np.array(progress)
    )
