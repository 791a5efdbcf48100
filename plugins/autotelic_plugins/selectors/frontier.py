"""Goals at the edge of what is known."""

from collections import Counter
from typing import ClassVar

import attrs
import numpy as np

from autotelic import Floats, Goals, Ints, View
from autotelic_plugins.fields import between, generator
from autotelic_plugins.steering import noise_in, residuals

_RECENT = 500
"""Half of the pool comes from this many of the latest rollouts, where the frontier now is."""
_RECURRING = 4
"""An outcome that has come up this many times is not novel, however far it is from the rest."""
_DULLEST = 0.1
"""A region of no interest keeps this much weight, so that it can become interesting again."""
_QUIET_SHARE, _QUIET_MARGIN = 0.1, 2.0
"""Noise is judged against twice that of the quietest tenth, so even noise discounts all alike."""


@attrs.define(kw_only=True, eq=False)
class Frontier:
    """Goals just beyond the sparsest past outcomes, each with that rollout to start from.

    With spacing s, offset m from the mean of its neighbours, and ε ~ N(0, I), an outcome y gives
    the goal y + spread · (s·ε + outward · m).

    Sparse means a large mean distance to the nearest other outcomes, as in novelty search (Lehman
    & Stanley, 2011). Noise makes outcomes that look novel and teach nothing, so where rollouts do
    not repeat, an outcome counts at its predicted place, and for less the noisier it was. Where
    there are regions, an outcome's spacing is multiplied by its region's interest.

    A poor stepping stone stays sparse, since its children are idle. So in a group, spacing is
    divided by (1 + times started from) to the power of the share of rollouts that are idle.
    """

    explores: ClassVar = "goals"
    needs: ClassVar = {"forward": "network", "metric": "measured"}

    pool: int = between(24, 1, 10_000)
    """Past outcomes that are drawn for each goal, half of them recent. The sparsest are kept."""
    neighbours: int = between(8, 1, 1_000)
    """How many neighbours measure an outcome's spacing."""
    spread: float = between(3.0, 0, 1_000)
    """How far a goal is from its start, in multiples of that spacing."""
    outward: float = between(1.0, 0, 1_000)
    """How strongly a goal leans away from those neighbours."""
    denoise: bool = True
    """Whether to discount noisy outcomes."""
    rng: np.random.Generator = generator()
    _starts: Counter[int] = attrs.field(init=False, factory=Counter)

    def select(self, n: int, view: View) -> Goals:
        memory, space = view.memory, view.goal_space
        spans = np.resize([len(memory), min(len(memory), _RECENT)], self.pool * n)
        rows = len(memory) - 1 - (self.rng.random(len(spans)) * spans).astype(int)
        outcomes, noise = memory.outcomes[rows], np.zeros(len(rows))
        if self.denoise and memory.noise:
            offsets = noise_in(residuals(rows, view), view)
            outcomes, noise = outcomes - offsets, np.linalg.norm(offsets, axis=1)
        distances, near = memory.nearest(outcomes, self.neighbours + 1)
        spacing = spacing_of(distances)
        # Outcomes that no goal can ask for are not worth following.
        excess = space.distance(outcomes, view.limits.confine(outcomes))
        worth = spacing * _interest_at(outcomes, view) if view.has("partitioner") else spacing
        worth = (worth - excess) * quietness(noise)
        best = (
            self._least_worn(worth, rows, view) if memory.idle else worth.argsort(stable=True)[-n:]
        )

        edge = outcomes[best]
        away = space.difference(edge[:, None], memory.outcomes[near[best]]).mean(axis=1)
        scatter = spacing[best, None] * self.rng.standard_normal(edge.shape)
        return Goals(edge + self.spread * (scatter + self.outward * away), rows[best])

    def get_state(self) -> Ints | None:
        return np.array([*self._starts.items()]) if self._starts else None

    def set_state(self, state: Ints | None) -> None:
        self._starts = Counter(dict([] if state is None else state.tolist()))

    def _least_worn(self, worth: Floats, rows: Ints, view: View) -> Ints:
        """Return the best of each goal's own pool, so that one row cannot take a whole batch."""
        idle = view.memory.idle / (view.memory.idle + len(view.memory))
        wear = (1.0 + np.array([self._starts[row] for row in rows.tolist()])) ** idle
        pools = np.where(worth > 0, worth / wear, worth * wear).reshape(-1, self.pool)
        best = pools.argmax(axis=1) + self.pool * np.arange(len(pools))
        self._starts.update(rows[best].tolist())
        return best


def _interest_at(outcomes: Floats, view: View) -> Floats:
    """Return the interest of each outcome's region, as a share of the highest among them."""
    interest = view.regions.interest()[view.regions.locate(view.goal_space.clip(outcomes))]
    interest = interest - min(interest.min(), 0)
    return _DULLEST + (1 - _DULLEST) * interest / (interest.max() or 1.0)


def spacing_of(distances: Floats) -> Floats:
    """Return each outcome's mean distance to the others, given those to itself and to them."""
    spacing = distances.sum(axis=1) / max(distances.shape[1] - 1, 1)
    return spacing * distances[:, :_RECURRING].any(axis=1)


def quietness(noise: Floats) -> Floats:
    """Return 1 / (1 + (noise / usual)²): near 1 for a clean outcome, and near 0 for a noisy one."""
    usual = _QUIET_MARGIN * np.quantile(noise, _QUIET_SHARE) + 1e-30 if noise.any() else 1.0
    return 1 / (1 + (noise / usual) ** 2)
