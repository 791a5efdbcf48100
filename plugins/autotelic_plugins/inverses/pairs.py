"""Pairs of rollouts with nearly the same action, on which a forward model is tested."""

from typing import NamedTuple

import numpy as np

from autotelic import Bools, Floats, Ints, View
from autotelic_plugins.steering import residuals

_SAME = 1e-12
"""A squared distance below this is rounding, so the two actions are one."""
_BULK = 0.9
"""Residuals are clipped at this quantile, so that a few glitches do not decide."""
_WHITE = (0.5, 0.8)
"""1 − the correlation of the two ends: from where they may be unrelated to where they are."""


class Pairs(NamedTuple):
    """Rollouts, each beside the other whose action and context are nearest to its own."""

    distances: Floats
    """(p,): between the two."""
    residuals: Floats
    """(p, 2, k): outcome − prediction, for the rollout and then for the other."""
    changes: Floats
    """(p, k): the rollout's outcome less the other's."""

    @property
    def surprises(self) -> Floats:
        """(p, k): the part of each change that the model did not predict."""
        return self.residuals[:, 0] - self.residuals[:, 1]

    @property
    def whiteness(self) -> Floats:
        """(k,), from 0 where the two ends share their residuals to 1 where they are unrelated."""
        cap = np.quantile(np.abs(self.residuals), _BULK, axis=(0, 1))
        ends = self.residuals.clip(-cap, cap)
        unshared = ((ends[:, 0] - ends[:, 1]) ** 2).sum(axis=0) / (
            (ends**2).sum(axis=(0, 1)) + 1e-60
        )
        return np.interp(unshared, _WHITE, (0, 1))

    def take(self, index: Bools | Ints | slice) -> "Pairs":
        """Return some of the pairs."""
        return Pairs(*(column[index] for column in self))

    def closest(self, share: float, fewest: int) -> "Pairs":
        """Return the share of the pairs whose actions are nearest."""
        return self.take(self.distances.argsort()[: max(int(share * len(self.distances)), fewest)])


def pair_up(rows: Ints, first: int, view: View) -> Pairs:
    """Pair each of these rows with the nearest from `first` on that is not a repeat of it."""
    memory = view.memory
    own = memory.embed(memory.actions[rows], memory.contexts[rows])
    others = memory.embed(memory.actions[first:], memory.contexts[first:])
    squares = np.vecdot(others, others) - 2 * own @ others.T + np.vecdot(own, own)[:, None]
    squares[squares < _SAME] = np.inf
    ends = np.column_stack([rows, first + squares.argmin(axis=1)])
    changes = view.goal_space.difference(*memory.outcomes[ends.T])
    pairs = Pairs(np.sqrt(squares.min(axis=1)), residuals(ends, view), changes)
    return pairs.take(pairs.distances < np.inf)
