"""Inverting the forward model."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import attrs
import numpy as np

from autotelic import Floats, Ints, View
from autotelic_plugins.blocks import in_blocks
from autotelic_plugins.fields import between
from autotelic_plugins.inverses.kriging import POWER, Kriging
from autotelic_plugins.steering import newton_step, noise_in, residuals

_GOALS_AT_ONCE = 256
_FIRST_CAP, _CAP_GROWTH, _GROWING_STEPS = 0.03, 1.5, 10
"""Steps start short, where the correction holds best, and grow until one can cross the box."""
_DAMPING = 4.0
"""A step's damping, relative to the roughness, so that it is short where the model is poor."""
_NOISY_SURPLUS = 6
"""With noise, this many times more rollouts are looked at, as the nearest may be near by luck."""
_SMOOTH_SHARE = 0.25
"""The quantile of nearby residuals that counts as usual. A cliff may spoil most of the rest."""
_FEWEST_NEW, _MOST_NEW = 8, 256
"""New rollouts that are held out at once: enough for a median, and few enough to be cheap."""
_SEARCHED = 1024
"""Each is paired with the nearest in action among this many of the latest."""
_PAIRS = 1024
"""The latest pairs that count, so that the estimate follows the model as it improves."""
_CLOSEST_SHARE = 0.1
"""The closest pairs measure the roughness, since the steps that `reach` takes are short too."""
_MEAN_OVER_MEDIAN = 4.0
"""Squared changes have a long tail, so their median understates them about this much."""


@attrs.define(kw_only=True, eq=False)
class ModelInverse:
    """Corrects the nearest known actions through the forward model, as far as it can be trusted.

    The model's residuals at the nearest rollouts are interpolated and added to it. From several of
    those rollouts, Gauss–Newton steps lead towards the goal, and the action with the least expected
    error wins: predicted miss² + uncertainty. Uncertainty is measured on rollouts that the model
    had not yet seen, so where the model does not help, the nearest known action wins unchanged.
    """

    needs: ClassVar = {"forward": "network", "metric": "measured"}

    neighbours: int = between(24, 1, 1_000)
    """How many rollouts' residuals are interpolated."""
    starts: int = between(12, 1, 1_000)
    """How many of them the steps start from."""
    steps: int = between(8, 0, 1_000)
    """Gauss–Newton steps. Each may be half as long again as the last."""
    caution: float = between(3.0, 0, 1e9)
    """The weight of uncertainty. At 0 the model is always believed."""
    _pairs: Floats = attrs.field(init=False, factory=lambda: np.empty((0, 2)))
    _seen: int = attrs.field(init=False, default=0)

    def reach(self, goals: Floats, contexts: Floats, view: View) -> Floats:
        # A log that came all at once leaves nothing held out, so it must judge itself.
        pairs = self._pairs if len(self._pairs) else _pairs(len(view.memory), view)
        if len(pairs) < _FEWEST_NEW:
            return view.memory.actions[view.memory.nearest(goals, 1, contexts)[1][:, 0]]
        reach = partial(self._reach, roughness=_roughness(pairs), view=view)
        return in_blocks(reach, _GOALS_AT_ONCE, goals, contexts)

    def update(self, view: View) -> None:
        """Test the forward model on the new rollouts, which it has yet to see."""
        new = len(view.memory) - self._seen
        if new >= _FEWEST_NEW:
            # A model that has seen under half of the memory says little about its successor.
            tested = [self._pairs, _pairs(new, view)] if new <= self._seen else [self._pairs[:0]]
            self._pairs, self._seen = np.concatenate(tested)[-_PAIRS:], len(view.memory)

    def get_state(self) -> dict[str, Any]:
        return {"pairs": self._pairs, "seen": self._seen}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._pairs, self._seen = state["pairs"], state["seen"]

    def _reach(self, goals: Floats, contexts: Floats, roughness: float, view: View) -> Floats:
        memory, space, each = view.memory, view.action_space, np.arange(len(goals))
        rows, offsets, noise = self._neighbourhoods(goals, contexts, view)
        known = memory.embed(memory.actions[rows], memory.contexts[rows])
        correction = Kriging(known, offsets, noise, roughness)
        actions = memory.actions[rows[:, : self.starts]]
        shape = actions.shape[:2]
        starts = contexts[:, None].repeat(shape[1], axis=1)
        damping = _DAMPING * self.caution * correction.roughness[:, None]
        # A model smooths over a cliff, so an unusually large residual warns that one is near.
        squares = (np.vecdot(offsets, offsets) - noise).clip(0)
        usual = np.quantile(squares, _SMOOTH_SHARE, axis=1, keepdims=True) + 1e-30
        doubts = self.caution * np.sqrt((1 + squares[:, : shape[1]] / usual) / 2)

        best, least = actions[:, 0].copy(), np.full(len(goals), np.inf)
        for step in range(self.steps + 1):
            flat = (array.reshape(shape[0] * shape[1], -1) for array in (actions, starts))
            predicted, jacobians = (a.reshape(*shape, *a.shape[1:]) for a in view.linearise(*flat))
            corrections, uncertainties = correction(memory.embed(actions, starts))
            misses = view.goal_space.difference(goals[:, None], predicted + corrections)
            risks = np.vecdot(misses, misses) + doubts * uncertainties + noise[:, : shape[1]]
            winners = risks.argmin(axis=1)
            better = risks[each, winners] < least
            best[better], least[better] = (
                actions[each, winners][better],
                risks[each, winners][better],
            )
            if step < self.steps:
                cap = _FIRST_CAP * _CAP_GROWTH ** min(step, _GROWING_STEPS)
                actions = newton_step(actions, jacobians, misses, damping, cap, space)
        return best

    def _neighbourhoods(
        self, goals: Floats, contexts: Floats, view: View
    ) -> tuple[Ints, Floats, Floats]:
        """Return the rollouts to go by (n, m), their residuals, and the squared noise in those."""
        memory = view.memory
        count = self.neighbours * (_NOISY_SURPLUS if memory.noise else 1)
        rows = memory.nearest(goals, count, contexts)[1]
        offsets = residuals(rows, view)
        noise = noise_in(offsets, view)
        squares = np.vecdot(noise, noise)
        if not memory.noise:
            return rows, offsets, squares
        # An outcome may be near only by luck, so go by where it would be without its noise.
        gaps = view.goal_space.distance(memory.outcomes[rows] - noise, goals[:, None])
        kept = np.arange(len(rows))[:, None], (gaps**2 + squares).argsort()[:, : self.neighbours]
        return rows[kept], offsets[kept], squares[kept]


def _pairs(latest: int, view: View) -> Floats:
    """Return distance ** POWER and change in residual, from each new rollout to its nearest."""
    memory = view.memory
    rows = np.arange(max(len(memory) - _SEARCHED, 0), len(memory))
    new = slice(-min(latest, _MOST_NEW), None)
    points = memory.embed(memory.actions[rows], memory.contexts[rows])
    apart = np.vecdot(points, points) - 2 * points[new] @ points.T
    apart += np.vecdot(points[new], points[new])[:, None]
    apart[apart < 1e-12] = np.inf
    ends = residuals(np.array([rows[new], rows[apart.argmin(axis=1)]]), view)
    ends -= noise_in(ends, view)
    changes = np.linalg.norm(ends[0] - ends[1], axis=1)
    pairs = np.column_stack([apart.min(axis=1) ** (POWER / 2), changes])
    return pairs[pairs[:, 0] < np.inf]


def _roughness(pairs: Floats) -> float:
    """Return the residuals' roughness over the shortest steps, unmoved by a few glitches."""
    closest = pairs[:, 0].argsort()[: max(int(_CLOSEST_SHARE * len(pairs)), _FEWEST_NEW)]
    apart, changes = pairs[closest].T
    return float(_MEAN_OVER_MEDIAN * np.median(changes**2 / apart) / 2)
