"""SAGG-RIAC's reaching phase."""

from functools import partial

import attrs
import numpy as np

from autotelic import Floats, View
from autotelic_plugins.blocks import in_blocks
from autotelic_plugins.fields import between
from autotelic_plugins.regression import slopes

_NUMBERS_AT_ONCE = 500_000


@attrs.frozen(kw_only=True)
class LocalLinear:
    """A linear fit from outcomes to actions, over the tightest set of actions near the goal.

    Each of the l outcomes nearest to the goal forms a set with its m nearest actions. The set
    whose actions spread least is fitted, centred, by pseudo-inverse. Baranes & Oudeyer, IV-C-1.
    """

    anchors: int = between(5, 1, 1_000)
    """How many of the nearest outcomes each form a set (l)."""
    neighbours: int = between(5, 1, 1_000)
    """How many actions are in a set (m)."""
    pool: int = between(500, 1, 100_000_000)
    """The sets are drawn from this many rollouts around the nearest, because a search of all
    actions slows down as they gather. For the paper's own search, make it the budget."""
    exploring_pool: int = between(32, 1, 100_000_000)
    """The same, while exploring."""
    extrapolation: float = between(1.5, 0, 1e6)
    """The farthest that an action may lie from its set's mean, in multiples of the set's spread."""

    def reach(self, goals: Floats, contexts: Floats, view: View) -> Floats:
        pool = self.exploring_pool if view.exploring else self.pool
        size = min(max(pool, self.anchors, self.neighbours), len(view.memory))
        block = 1 + _NUMBERS_AT_ONCE // (self.anchors * size * view.action_space.dim)
        return in_blocks(partial(self._reach, size=size, view=view), block, goals, contexts)

    def _reach(self, goals: Floats, contexts: Floats, size: int, view: View) -> Floats:
        memory, space, each = view.memory, view.action_space, np.arange(len(goals))
        # Many neighbours of a distant goal are slow to find, unlike those of a known outcome.
        nearest = memory.outcomes[memory.nearest(goals, 1, contexts)[1][:, 0]]
        rows = memory.nearest(nearest, size, contexts)[1]
        if memory.context_space is None:
            gaps = view.goal_space.distance(memory.outcomes.take(rows, axis=0), goals[:, None])
            rows = rows[each[:, None], gaps.argsort(axis=1)]
        actions = memory.actions.take(rows, axis=0)
        # (n, l, pool, d): every action, as seen from each anchor.
        offsets = space.difference(actions[:, None], actions[:, : self.anchors, None])
        sets = np.vecdot(offsets, offsets).argsort(axis=2)[..., : self.neighbours]
        offsets = offsets[each[:, None, None], np.arange(sets.shape[1])[:, None], sets]
        centres = np.add.reduce(offsets, axis=2) / sets.shape[2]
        offsets -= centres[:, :, None]
        spreads = np.einsum("nlmd,nlmd->nl", offsets, offsets)
        best = spreads.argmin(axis=1)

        members = rows[each[:, None], sets[each, best]]
        misses = view.goal_space.difference(memory.outcomes[members], goals[:, None])
        miss = np.add.reduce(misses, axis=1, keepdims=True) / sets.shape[2]
        step = (-miss @ slopes(misses - miss, offsets[each, best]))[:, 0]
        room = self.extrapolation * np.sqrt(spreads[each, best] / sets.shape[2])
        step *= np.minimum(room / np.sqrt(np.vecdot(step, step) + 1e-300), 1)[:, None]
        return actions[each, best] + centres[each, best] + step
