"""Varying past actions, and steering them through the forward model."""

from typing import ClassVar

import attrs
import numpy as np

from autotelic import Attempts, Floats, Ints, View
from autotelic_plugins.fields import between, generator
from autotelic_plugins.steering import natural_scale, newton_step, noise_in, residuals

_RELATIVES = 32
_DAMPING = 0.01
_JITTERS = (0.003, 0.15)
_CAPS = (0.02, 0.6)
_CONFIRMING = 8
_REPEATS = 4.0
"""A rollout is a repeat with probability this / rollouts so far: nine for each tenfold."""


@attrs.frozen(kw_only=True)
class ModelGuided:
    """Varies the start's action, then steers it to the goal through the forward model.

    Steering is a few damped Gauss–Newton steps, with the model's residual at the start taken off.
    Of several candidates, the one predicted farthest from all known outcomes is tried, as in
    Dynamics-Aware Quality-Diversity (Lim et al., 2022). Sizes of noise and of steps are drawn from
    wide ranges, so that none is tuned to a robot. A rare rollout repeats its start, to measure
    noise.
    """

    needs: ClassVar = {"forward": "network"}

    candidates: int = between(4, 1, 1_000)
    """Actions that are imagined for each one tried."""
    steps: int = between(6, 0, 1_000)
    """Gauss–Newton steps."""
    recombine: float = between(0.65, 0, 1)
    """The share of starts that are blended with actions of nearby outcomes, instead of jittered."""
    unguided: float = between(0.1, 0, 1)
    """The share of rollouts that are only jittered, for where the model misleads."""
    fresh: float = between(0.05, 0, 1)
    """The share that start from a random action, to find what lies beyond the known ones."""
    rng: np.random.Generator = generator()

    def vary(self, attempts: Attempts, view: View) -> Floats:
        memory, space, n = view.memory, view.limits.actions, len(attempts.goals)
        each = np.arange(n).repeat(self.candidates)
        goals, contexts = attempts.goals[each], attempts.contexts[each]
        # One repeat that differed is either a glitch or noise, and a few more will tell which.
        unsure = not memory.noise and memory.repeats[-_CONFIRMING:].any()
        repeating = 0.1 if unsure else _REPEATS / (len(memory) + 20)
        blended, fresh, unguided, repeat = (
            self.rng.random(n) < share
            for share in (self.recombine, self.fresh, self.unguided, repeating)
        )
        known = memory.actions[attempts.starts, None]
        shape = (n, self.candidates, space.dim)
        jitter = self._sizes(_JITTERS, (n, 1, 1)) * natural_scale(view.action_space)
        jittered = known + jitter * self.rng.standard_normal(shape)
        actions = jittered.copy()
        actions[blended] = known[blended] + self._blends(attempts.starts[blended], view)
        actions[fresh] = space.sample(self.rng, fresh.sum() * self.candidates).reshape(
            -1, *shape[1:]
        )
        actions = space.clip(actions.reshape(-1, space.dim))

        offsets = residuals(attempts.starts, view)[each]
        offsets -= noise_in(offsets, view)
        caps = self._sizes(_CAPS, (n,)).repeat(self.candidates)
        for _ in range(self.steps):
            predicted, jacobians = view.linearise(actions, contexts)
            misses = view.goal_space.difference(goals, predicted + offsets)
            damping = _DAMPING * (jacobians**2).sum(axis=2).mean(axis=1)
            actions = newton_step(actions, jacobians, misses, damping, caps, space)
        gaps = memory.nearest(view.predict(actions, contexts) + offsets)[0]
        chosen = actions.reshape(shape)[np.arange(n), gaps.reshape(n, -1).argmax(axis=1)]
        chosen[unguided], chosen[repeat] = jittered[unguided, 0], known[repeat, 0]
        return chosen

    def _sizes(self, limits: tuple[float, float], shape: tuple[int, ...]) -> Floats:
        return limits[0] * (limits[1] / limits[0]) ** self.rng.random(shape)

    def _blends(self, starts: Ints, view: View) -> Floats:
        """Return steps (n, candidates, d): along the line to one relative, or to a mean of many.

        A line follows the directions in which good actions vary (Vassiliades & Mouret, 2018). A
        mean cancels what each got wrong, which is how a long arm comes to lie straight.
        """
        memory = view.memory
        rows = memory.nearest(memory.outcomes[starts], _RELATIVES)[1]
        offsets = view.action_space.difference(memory.actions[rows], memory.actions[starts, None])
        weights = self.rng.random((len(starts), self.candidates, rows.shape[1])) ** 3
        line = (weights == weights.max(axis=2, keepdims=True)) * self.rng.normal(
            0, 0.5, weights.shape
        )
        mean = weights / weights.sum(axis=2, keepdims=True)
        return np.where(self.rng.random((len(starts), 1, 1)) < 0.5, line, mean) @ offsets
