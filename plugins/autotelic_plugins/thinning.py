"""Keeps a group's memory free of outcomes that it has seen often enough."""

from collections import Counter

import attrs
import numpy as np

from autotelic import Bools, Floats, Memory

_FINEST = 2.0**-20
"""Outcomes this near differ only by rounding, as a simulator's do in single precision."""
_NOISY_COPIES = 8
"""With noise a cell keeps so many outcomes, whose mean is three times surer than one of them."""
_REPEATS = 64
"""The latest repeats that set the size of a cell."""


@attrs.define
class Thinning:
    """Admits one of each outcome or, where outcomes are noisy, a few in each cell of that size.

    The size is the median gap between repeats, so noise in a small part of the space thins nothing.
    It is rounded up to a power of 2, so that the cells are seldom counted again.
    """

    _size: float = 0.0
    _counted: int = 0
    _counts: Counter[bytes] = attrs.field(factory=Counter)

    def admit(self, outcomes: Floats, memory: Memory) -> Bools:
        """Say which of these outcomes are worth keeping. With contexts, all are."""
        if memory.context_space:
            return np.ones(len(outcomes), dtype=bool)
        gaps = sorted(memory.repeats[-_REPEATS:].tolist())
        usual = gaps[(len(gaps) - 1) // 2] if len(gaps) > 1 else 0.0
        size = 2.0 ** np.ceil(np.log2(max(usual, _FINEST)))
        if size != self._size or self._counted > len(memory):
            self._size, self._counted, self._counts = size, 0, Counter()
        self._counts.update(self._cells(memory.outcomes[self._counted :]))
        self._counted, room = len(memory), _NOISY_COPIES if usual else 1
        new: Counter[bytes] = Counter()
        admitted = []
        for cell in self._cells(outcomes):
            admitted.append(self._counts[cell] + new[cell] < room)
            new[cell] += 1
        return np.array(admitted, dtype=bool)

    def _cells(self, outcomes: Floats) -> list[bytes]:
        cells = np.ascontiguousarray(np.round(outcomes / self._size), dtype=np.int64)
        return cells.view(f"V{8 * cells.shape[1]}")[:, 0].tolist()
