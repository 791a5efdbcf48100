"""Judges what an Explorer's outcomes can vouch for."""

from typing import NamedTuple

import numpy as np

from autotelic.arrays import Bools, Floats, Ints
from autotelic.errors import InputError
from autotelic.trials.memory import Memory
from autotelic.trials.table import Table

_NEIGHBOURS = 7
"""An outcome's spacing is its distance to the sixth nearest other, as in a honeycomb."""
_SAMPLE = 256
_SPARSEST = 3.0
"""No spacing counts for more than this many times that of the sparsest tenth of outcomes."""
_LOOSEST = 1e7
"""Bounds this many times wider than the outcomes leave single precision nothing to tell apart."""


class Support(NamedTuple):
    """How well past rollouts support some goals."""

    outcomes: Floats
    """(n, k): the nearest outcome that was ever reached."""
    gaps: Floats
    """(n,): its distance from the goal, in your units."""
    outside: Bools
    """(n,): whether that is over twice the spacing of the outcomes around it."""


def usual_spacing(memory: Memory, rows: Ints) -> Floats:
    """Return the spacing of outcomes around these rows.

    A glitch lies far from everything, so its own spacing would vouch for a vast empty area. It
    gets that of its neighbours, which are real.
    """

    def spacing(rows: Ints) -> Floats:
        return memory.nearest(memory.outcomes[rows.ravel()], _NEIGHBOURS)[0][:, -1]

    distances, around = memory.nearest(memory.outcomes[rows], _NEIGHBOURS)
    local = np.median(spacing(around).reshape(around.shape), axis=1)
    sample = spacing(np.arange(0, len(memory), 1 + len(memory) // _SAMPLE))
    most = _SPARSEST * np.quantile(sample[sample > 0], 0.9) if sample.any() else 0.0
    return np.minimum(distances[:, -1], local).clip(max=most)


def refuse_loose_bounds(table: Table) -> None:
    """Refuse to go on if rescaling to the unit box rounds the differences between outcomes away."""
    space = table.goal_space
    for i in np.flatnonzero(space.width > _LOOSEST) if space.widest > _LOOSEST else ():
        seen = table["outcome"][max(table.successes - _SAMPLE, 0) : table.successes, i]
        # One that stays near 0 may be at rest, and vary only by rounding.
        if len(seen) > _NEIGHBOURS and 1 / _LOOSEST < np.ptp(seen) < space.width[i] / _LOOSEST:
            raise InputError(
                f'The bounds of the goal "{space.labels("")[i]}", {space.low[i]:g} to '
                f"{space.high[i]:g}, are too wide to tell its outcomes apart, which run from "
                f"{seen.min():.3g} to {seen.max():.3g}. Start again with bounds at most a thousand "
                "times as wide as those. The rollouts so far can be passed to observe."
            )
