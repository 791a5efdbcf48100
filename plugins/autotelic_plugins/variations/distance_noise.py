"""SAGG-RIAC's exploration phase."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from autotelic import Attempts, Floats, Memory, View
from autotelic_plugins.failures import has_failed
from autotelic_plugins.fields import between, generator

_OVERSHOOT = 2.0
"""Noise can move an outcome twice as far as the goal is, so that a typical draw gets there."""
_SPAN = 50.0
"""The cap on noise is drawn from 1/50 of each action's range to all of it."""
_SAMPLE = 256
"""The latest rollouts that measure λ."""
_REESTIMATE = 1.5
"""λ is measured again when the memory has grown by this factor, so the cost stays small."""


@attrs.define(kw_only=True)
class DistanceNoise:
    """Reaches with the inverse model while that comes nearer; otherwise tries noisy actions.

    The noisy action is that of the outcome nearest to the goal, plus λ·U(−1, 1)·distance. It is
    also used where the inverse model would only repeat that action, or one that failed.
    Baranes & Oudeyer, IV-C-2.
    """

    rollouts: int = between(4, 1, 10_000)
    """The most rollouts that one goal gets."""
    scale: float | None = between(None, 0, 1e9)
    """The paper's λ. By default it is measured, so that noise can move an outcome as far as
    the goal is. Noise towards a distant goal then has a random size, from 2% of each action's
    range to all of it, since no one size suits every robot."""
    rng: np.random.Generator = generator()
    _measured: float = attrs.field(init=False, default=1.0)
    _measured_at: int = attrs.field(init=False, default=1)

    def vary(self, attempts: Attempts, view: View) -> Floats:
        goals, contexts, starts, latest = attempts
        known = view.memory.actions.take(starts, axis=0)
        reached = view.memory.outcomes.take(starts, axis=0)
        distances = view.goal_space.distance(goals, reached)[:, None]
        if self.scale is None:
            caps = _SPAN ** -self.rng.random(distances.shape)
            amplitudes = np.minimum(_OVERSHOOT * self._scale(view.memory) * distances, caps)
        else:
            amplitudes = self.scale * distances
        actions = known + amplitudes * (2 * self.rng.random(known.shape) - 1)

        # The start is the attempt's latest exactly when that came nearer.
        (reaching,) = ((latest == -1) | (latest == starts)).nonzero()
        if len(reaching):
            proposed = view.reach(goals[reaching], contexts[reaching])
            new = np.abs(proposed - known[reaching]).max(axis=1) > 1e-12
            if contexts.size:  # From where it has led, the same action may lead nearer still.
                moved = (contexts != view.memory.contexts[starts]).any(axis=1)
                new |= (moved & (latest == starts))[reaching]
            if view.memory.failures:
                new &= ~has_failed(
                    view.limits.actions.clip(proposed), contexts[reaching], view.memory
                )
            actions[reaching[new]] = proposed[new]
        return actions

    def _scale(self, memory: Memory) -> float:
        if len(memory) > _REESTIMATE * self._measured_at:
            self._measured_at = len(memory)
            self._measured = _action_per_outcome(memory) or self._measured
        return self._measured

    def get_state(self) -> dict[str, Any]:
        return {"scale": self._measured, "at": self._measured_at}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._measured, self._measured_at = state["scale"], state["at"]


def _action_per_outcome(memory: Memory) -> float | None:
    """Return the amplitude of uniform noise that moves an outcome by 1, from near actions."""
    from scipy.spatial.distance import cdist

    actions, outcomes = memory.actions[-_SAMPLE:], memory.outcomes[-_SAMPLE:]
    points = memory.action_space.embed(actions)
    gaps = cdist(points, points)
    other = np.where(gaps > 0, gaps, np.inf).argmin(axis=1)
    steps = memory.action_space.distance(actions, actions[other])
    moves = memory.goal_space.distance(outcomes, outcomes[other])
    moved = (moves > 0) & (steps > 0)
    if not moved.any():
        return None
    # U(−a, a) in each of d dimensions makes a step of about a·√(d / 3).
    free = np.count_nonzero(memory.action_space.width)
    return float(np.median(steps[moved] / moves[moved]) * np.sqrt(3 / free))
