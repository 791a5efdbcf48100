"""Measures how noisy outcomes are, and how much a context counts beside them."""

import attrs
import numpy as np

from autotelic import Bools, Floats, Memory
from autotelic_plugins.thinning import Thinning

_REPEATS = 1000
"""The latest repeats that count, so that the cost of an estimate does not grow."""
_BALANCED_BY = 1024
"""The scale of contexts settles on this many rollouts, since each change rebuilds an index."""


@attrs.define
class Measured:
    """Noise from actions that were repeated, and contexts scaled to vary as much as outcomes do.

    Two tries of one action differ by the noise of both, so the mean squared noise is half their
    mean squared gap. The largest gap is left out, as it may be a glitch. So the noise is 0 until
    two repeats have differed.
    """

    _balanced: tuple[int, float] = attrs.field(init=False, default=(0, 1.0))
    _thinning: Thinning = attrs.field(init=False, factory=Thinning)

    def informative(self, outcomes: Floats, memory: Memory) -> Bools:
        return self._thinning.admit(outcomes, memory)

    def noise(self, memory: Memory) -> float:
        gaps = np.sort(memory.repeats[-_REPEATS:])[:-1].clip(max=1)
        return float(np.mean(gaps**2) / 2) if len(gaps) else 0.0

    def context_scale(self, memory: Memory) -> float:
        """Return the outcomes' spread over the contexts', so that a loose box outweighs neither.

        It goes by the first 2ⁿ rollouts, and so changes seldom.
        """
        count = min(1 << len(memory).bit_length() >> 1, _BALANCED_BY)
        if count != self._balanced[0]:
            outcomes, contexts = (
                np.abs(rows[:count] - np.median(rows[:count], axis=0)).mean(axis=0).max()
                for rows in (memory.outcomes, memory.contexts)
            )
            self._balanced = count, float(outcomes / contexts) if outcomes and contexts else 1.0
        return self._balanced[1]
