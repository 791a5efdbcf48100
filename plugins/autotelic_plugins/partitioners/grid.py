"""A fixed grid."""

import attrs
import numpy as np

from autotelic import InputError, Regions
from autotelic_plugins.fields import between

_MOST_CELLS = 20_000
_USUAL_CELLS = 400


@attrs.frozen(kw_only=True)
class Grid:
    """Equal cells that never change, as in Explauto's discretised progress."""

    bins: int | None = between(None, 2, _MOST_CELLS)
    """Cells along each dimension. By default there are up to 400 in all, and beyond eight
    dimensions only the first eight are halved."""

    def revise(self, region: int, regions: Regions) -> None:
        if len(regions) > 1:
            return
        free = np.flatnonzero(regions.space.width).tolist()
        bins = self.bins or max(int(_USUAL_CELLS ** (1 / max(len(free), 1)) + 1e-9), 2)
        if self.bins is None:
            free = free[: _USUAL_CELLS.bit_length() - 1]
        elif bins ** len(free) > _MOST_CELLS:
            raise InputError(
                f"[partitioner] {bins} bins in {len(free)} dimensions make over {_MOST_CELLS:,} "
                'cells. Give fewer bins, or use "tree".'
            )
        for dimension in free:
            for cell in range(len(regions)):
                for edge in range(bins - 1, 0, -1):
                    regions.split(cell, dimension, edge / bins)
