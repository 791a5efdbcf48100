"""Varying past actions, and steering them through the forward model."""

from typing import ClassVar

import attrs
import numpy as np

from autotelic import Attempts, Floats, Ints, Memory, View
from autotelic_plugins.fields import between, generator
from autotelic_plugins.steering import natural_scale, newton_step, noise_in, residuals
from autotelic_plugins.variations import operators, stepping_stones
from autotelic_plugins.variations.avoiding import avoid_failures

_JITTERS = (0.003, 0.15)
"""The least and the most jitter, in widths of the action: from a touch to a new neighbourhood."""
_STEP_CAPS = (0.02, 0.6)
"""The same for a step of steering: from where any model holds, to across most of the box."""
_DAMPING = 0.01
"""A step's damping, relative to the Jacobian: enough to steady one that is nearly singular."""
_RELATIVES = 32
"""The rollouts, nearest in outcome, that a start is blended with: enough to span many actions."""
_LINE_SPREAD = 0.5
"""The standard deviation of a step along a line. Few such steps pass the relative."""
_UNEVENNESS = 3
"""A mean's weights are uniform draws to this power, so that the means of one start differ."""
_REPEATS, _REPEATS_FROM = 4.0, 20
"""A rollout is a repeat with probability 4 / (rollouts + 20): nine for each tenfold."""
_CONFIRMING, _CONFIRMING_SHARE = 8, 0.1
"""While one of the latest 8 repeats differed, and could be a glitch or noise, a tenth repeat."""


@attrs.frozen(kw_only=True, eq=False)
class ModelGuided:
    """Varies the start's action, then steers it to the goal through the forward model.

    Steering is a few damped Gauss–Newton steps, with the model's residual at the start taken off.
    Of several candidates, the one with the best score is tried: its predicted distance from all
    known outcomes, as in Dynamics-Aware Quality-Diversity (Lim et al., 2022), times its chance of
    success, less its distance beyond the goals that are allowed. Sizes of noise and of steps are
    drawn from wide ranges, so that none is tuned to a robot. A rare rollout repeats its start, to
    measure noise. An action that would probably fail gives way to a safer one.

    An object that most rollouts leave where it was needs a stepping stone, such as a tool in hand,
    which steering would lose. Most of its rollouts change only what its stone's kin have changed.
    """

    needs: ClassVar = {"forward": "network", "metric": "measured"}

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
    stones: float = between(0.85, 0, 1)
    """The share that keep to stepping stones, in a group where half of all rollouts are idle."""
    rng: np.random.Generator = generator()

    def vary(self, attempts: Attempts, view: View) -> Floats:
        return avoid_failures(self._varied(attempts, view), attempts, view, self.rng)

    def _varied(self, attempts: Attempts, view: View) -> Floats:
        memory, n = view.memory, len(attempts.goals)
        if not memory.idle:
            return self._by_model(attempts, view)
        actions = view.limits.actions.sample(self.rng, n)
        if (
            len(memory) == 1
        ):  # It has never moved, so one action is as likely to move it as another.
            return actions
        draws, share = self.rng.random(n), self.stones * min(memory.idle / len(memory), 1)
        stepping, guided = draws < share * (1 - self.fresh), draws >= share
        if stepping.any():
            actions[stepping] = stepping_stones.children(attempts.starts[stepping], view, self.rng)
        if guided.any():
            actions[guided] = self._by_model(Attempts._make(a[guided] for a in attempts), view)
        return actions

    def _by_model(self, attempts: Attempts, view: View) -> Floats:
        goals, contexts, starts, _ = attempts
        draws = self.rng.random((2, len(goals)))
        repeated = draws[0] < _share_of_repeats(view.memory)
        unguided = ~repeated & (draws[1] < self.unguided)
        guided = ~repeated & ~unguided
        actions = view.memory.actions[starts]
        if unguided.any():
            actions[unguided] = self._jittered(starts[unguided], view)[:, 0]
        if guided.any():
            actions[guided] = self._best(goals[guided], contexts[guided], starts[guided], view)
        return actions

    def _best(self, goals: Floats, contexts: Floats, starts: Ints, view: View) -> Floats:
        """Propose candidates for each goal, steer them to it, and keep the one that scores best."""
        n, each = len(goals), np.arange(len(goals)).repeat(self.candidates)
        # What the model gets wrong at the start, it probably gets wrong nearby too.
        errors = residuals(starts, view)
        errors, contexts = (errors - noise_in(errors, view))[each], contexts[each]
        actions = view.limits.actions.clip(self._proposed(starts, view).reshape(len(each), -1))
        caps = operators.log_uniform(*_STEP_CAPS, self.rng.random(n))[each]
        for _ in range(self.steps):
            predicted, jacobians = view.linearise(actions, contexts)
            misses = view.goal_space.difference(goals[each], predicted + errors)
            damping = _DAMPING * (jacobians**2).sum(axis=2).mean(axis=1)
            actions = newton_step(actions, jacobians, misses, damping, caps, view.limits.actions)
        predicted, _, failure = view.forecast(actions, contexts)
        outcomes = predicted + errors
        scores = operators.score(
            novelty=view.memory.nearest(outcomes)[0][:, 0],
            failure=np.zeros(len(each)) if failure is None else failure,
            cost=view.goal_space.distance(outcomes, view.limits.confine(outcomes)),
        )
        return actions[self.candidates * np.arange(n) + scores.reshape(n, -1).argmax(axis=1)]

    def _proposed(self, starts: Ints, view: View) -> Floats:
        """Draw an operator for each start, and return its candidates: (n, candidates, d)."""
        blended = (1 - self.fresh) * self.recombine
        shares = {self._fresh: self.fresh, self._on_line: blended / 2, self._near_mean: blended / 2}
        drawn = np.cumsum([*shares.values()]).searchsorted(self.rng.random(len(starts)), "right")
        candidates = np.empty((len(starts), self.candidates, view.action_space.dim))
        for number, operator in enumerate([*shares, self._jittered]):
            if (its := drawn == number).any():
                candidates[its] = operator(starts[its], view)
        return candidates

    def _fresh(self, starts: Ints, view: View) -> Floats:
        actions = view.limits.actions.sample(self.rng, len(starts) * self.candidates)
        return actions.reshape(len(starts), self.candidates, -1)

    def _jittered(self, starts: Ints, view: View) -> Floats:
        sizes = operators.log_uniform(*_JITTERS, self.rng.random(len(starts)))
        normals = self.rng.standard_normal((len(starts), self.candidates, view.action_space.dim))
        steps = operators.jitter(sizes, natural_scale(view.action_space), normals)
        return view.memory.actions[starts, None] + steps

    def _on_line(self, starts: Ints, view: View) -> Floats:
        offsets, shape = _to_relatives(starts, view), (len(starts), self.candidates)
        relatives = self.rng.integers(offsets.shape[1], size=shape)
        steps = operators.along_line(offsets, relatives, self.rng.normal(0, _LINE_SPREAD, shape))
        return view.memory.actions[starts, None] + steps

    def _near_mean(self, starts: Ints, view: View) -> Floats:
        offsets = _to_relatives(starts, view)
        weights = self.rng.random((len(starts), self.candidates, offsets.shape[1])) ** _UNEVENNESS
        return view.memory.actions[starts, None] + operators.towards_mean(offsets, weights)


def _to_relatives(starts: Ints, view: View) -> Floats:
    """Return the offsets (n, m, d) from each start's action to those of nearby outcomes."""
    memory = view.memory
    rows = memory.nearest(memory.outcomes[starts], _RELATIVES)[1]
    return view.action_space.difference(memory.actions[rows], memory.actions[starts, None])


def _share_of_repeats(memory: Memory) -> float:
    unsure = not memory.noise and memory.repeats[-_CONFIRMING:].any()
    return _CONFIRMING_SHARE if unsure else _REPEATS / (len(memory) + memory.idle + _REPEATS_FROM)
