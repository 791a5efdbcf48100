"""Inverting the forward model."""

from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar, NamedTuple

import attrs
import numpy as np

from autotelic import Floats, Ints, Prediction, View
from autotelic_plugins.blocks import in_blocks
from autotelic_plugins.failures import chance_on_the_way
from autotelic_plugins.fields import between
from autotelic_plugins.inverses.kriging import Kriging
from autotelic_plugins.inverses.noise import Noise
from autotelic_plugins.inverses.pairs import Pairs, pair_up
from autotelic_plugins.inverses.trust import Trust, measure_trust
from autotelic_plugins.steering import newton_step, residuals

_NUMBERS_AT_ONCE = 512
"""Goals times their dimensions, in one block."""
_FIRST_CAP, _CAP_GROWTH, _GROWING_STEPS = 0.03, 1.5, 10
"""Steps start short, where the correction holds best, and grow until one can cross the box."""
_DAMPING = 4.0
"""A step's damping, relative to the roughness, so that it is short where the model is poor."""
_NOISY_SURPLUS = 6
"""With noise, this many times more rollouts are looked at, as the nearest may be near by luck."""
_SMOOTH_SHARE = 0.25
"""The quantile of nearby residuals that counts as usual. A cliff may spoil most of the rest."""
_WINNERS_CURSE = 1.5
"""The best of many candidates is partly best by luck, so its variance is this much larger."""
_MASKED = 0.03
"""With noise, a step keeps at least this share of the model's squared error, whatever tests say."""
_FEWEST_NEW, _MOST_NEW = 8, 256
"""New rollouts that are held out at once: enough for a median, and few enough to be cheap."""
_SEARCHED, _MOST_SEARCHED = 1024, 8192
"""Each is paired among this many of the latest rollouts, or among all of a log up to this size."""
_PAIRS = 1024
"""The latest pairs that count, so that the estimate follows the model as it improves."""


class _Candidates(NamedTuple):
    """Actions for n goals, from s starts, after each step: (steps + 1, n, s, …)."""

    actions: Floats
    misses: Floats
    """Goal − expected outcome."""
    drifts: Floats
    """The squared error of that, in each dimension, by the roughness."""
    slips: Floats
    """The same, by the relative error."""
    variances: Floats
    """Of the noise."""


@attrs.define(kw_only=True, eq=False)
class ModelInverse:
    """Corrects the nearest known actions through the forward model, as far as it can be trusted.

    The model's residuals at the nearest rollouts are interpolated and added to it. From several of
    those rollouts, Gauss–Newton steps lead towards the goal, and the action with the least risk
    wins: √(predicted miss² + uncertainty + noise) + chance of failure · the goal space's diagonal.
    Uncertainty is measured on rollouts that the model had not yet seen, so where the model does
    not help, the nearest known action wins unchanged.
    """

    needs: ClassVar = {"forward": "network", "metric": "measured"}

    neighbours: int = between(24, 1, 1_000)
    """How many rollouts' residuals are interpolated."""
    starts: int = between(12, 1, 1_000)
    """How many of them the steps start from."""
    steps: int = between(8, 0, 1_000)
    """Gauss–Newton steps. Each may be half as long again as the last."""
    caution: float = between(3.0, 0, 1e9)
    """The weight of uncertainty and of failure. At 0 the model is always believed."""
    _tests: Pairs | None = attrs.field(init=False, default=None)
    _seen: int = attrs.field(init=False, default=0)

    def reach(self, goals: Floats, contexts: Floats, view: View) -> Floats:
        return self._plans(goals, contexts, view)[0]

    def expect(self, goals: Floats, contexts: Floats, view: View) -> Prediction:
        return Prediction(*self._plans(goals, contexts, view)[1:])

    def update(self, view: View) -> None:
        """Test the forward model on the new rollouts, which it has yet to see."""
        total, seen = len(view.memory), self._seen
        if total - seen < _FEWEST_NEW:
            return
        if total > 2 * seen:  # Earlier tests are of another model. This one lacks the last fifth.
            self._tests, seen, searched = None, max(seen, total * 4 // 5), _MOST_SEARCHED
        else:
            searched = max(_SEARCHED, min(total - seen, _MOST_SEARCHED))
        tests = _test(seen, searched, view)
        if self._tests:
            tests = Pairs(*map(np.concatenate, zip(self._tests, tests, strict=True)))
        self._tests, self._seen = tests.take(slice(-_PAIRS, None)), total

    def get_state(self) -> dict[str, Any]:
        return {"tests": self._tests and self._tests._asdict(), "seen": self._seen}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._tests, self._seen = state["tests"] and Pairs(**state["tests"]), state["seen"]

    def _plans(self, goals: Floats, contexts: Floats, view: View) -> tuple[Floats, ...]:
        """Return the actions, their expected outcomes, the variance, and the chance of failure."""
        memory, pairs = view.memory, self._tests
        if pairs is None or len(pairs.distances) < _FEWEST_NEW:
            pairs = _test(0, _SEARCHED, view)  # Nothing is held out, so it must judge itself.
        if len(pairs.distances) < _FEWEST_NEW:
            rows = memory.nearest(goals, 1, contexts)[1][:, 0]
            variance = np.full(goals.shape, memory.noise / goals.shape[1])
            return memory.actions[rows], memory.outcomes[rows], variance, np.zeros(len(goals))
        noise = Noise(pairs, view)
        plan = partial(self._plan, noise=noise, trust=measure_trust(pairs, noise), view=view)
        return tuple(in_blocks(plan, 1 + _NUMBERS_AT_ONCE // goals.shape[1], goals, contexts))

    def _plan(
        self, goals: Floats, contexts: Floats, noise: Noise, trust: Trust, view: View
    ) -> tuple[Floats, ...]:
        memory, counted = view.memory, noise.controlled
        rows, offsets, variances = self._neighbourhoods(goals, contexts, noise, view)
        tried = self._steer(goals, contexts, rows, offsets, variances, noise, trust, view)
        rows, variances = rows[:, : self.starts], variances[:, : self.starts]
        gaps = view.goal_space.difference(goals[:, None], memory.outcomes[rows])
        if not memory.context_space:  # A replay does what it did before, wherever it has no noise.
            tried.misses[0] = np.where(variances > 0, tried.misses[0], gaps)
            tried.drifts[0] *= variances > 0
            tried.slips[0] = 0

        wary = self.caution > 0
        doubts = np.maximum(self.caution * tried.drifts @ counted, wary * tried.slips @ counted)
        risks = np.sqrt((tried.misses**2 + tried.variances) @ counted + doubts)
        risks[0] += (1 - noise.belief) * (np.sqrt(gaps**2 @ counted) - risks[0])
        risks[1:] += wary * trust.toll
        # Only the model tells noise from detail, so a poor one needs a clear lead over lookup.
        risks[0, :, 0] *= 1 - wary * bool(noise) * trust.unexplained / 2
        failure = chance_on_the_way(tried.actions, contexts, memory.contexts[rows], view)
        # A failed trial counts as a miss by the whole diagonal, as it does in a run's tests.
        risks += max(self.caution, 1) * np.sqrt(len(counted)) * failure

        best = risks.swapaxes(0, 1).reshape(len(goals), -1).argmin(axis=1)
        step, start = np.divmod(best, rows.shape[1])
        each = np.arange(len(goals))
        actions, misses, drifts, slips, variances = (column[step, each, start] for column in tried)
        variance = _WINNERS_CURSE * np.maximum(drifts, slips)
        variance += np.maximum(variances, noise.usual)
        variance += bool(noise) * _MASKED * noise.model_error * (step > 0)[:, None]
        return actions, goals - misses, variance, failure[step, each, start]

    def _neighbourhoods(
        self, goals: Floats, contexts: Floats, noise: Noise, view: View
    ) -> tuple[Ints, Floats, Floats]:
        """Return the rollouts to go by (n, m), their residuals, and the noise's variance in those.

        The first is always the one that lookup would take.
        """
        memory = view.memory
        count = self.neighbours * (_NOISY_SURPLUS if noise else 1)
        rows = memory.nearest(goals, count, contexts)[1]
        offsets = residuals(rows, view)
        variances = noise.within(offsets)
        if not noise:
            return rows, offsets, variances
        zones = noise.at(memory.embed(memory.actions[rows], memory.contexts[rows]))
        variances = np.maximum(variances, zones)
        # An outcome may be near only by luck, so go by where it would be without its noise.
        luck = offsets * variances / (variances + noise.model_error + 1e-60)
        gaps = view.goal_space.difference(memory.outcomes[rows] - luck, goals[:, None])
        ranks = (gaps**2 + variances) @ noise.controlled
        ranks[:, 0] = -1
        kept = np.arange(len(rows))[:, None], ranks.argsort(kind="stable")[:, : self.neighbours]
        return rows[kept], offsets[kept], variances[kept]

    def _steer(
        self,
        goals: Floats,
        contexts: Floats,
        rows: Ints,
        offsets: Floats,
        variances: Floats,
        noise: Noise,
        trust: Trust,
        view: View,
    ) -> _Candidates:
        """Step from the first of each goal's rollouts towards it, through the corrected model."""
        memory, counted, starts = view.memory, noise.controlled, rows[:, : self.starts]
        known = memory.embed(memory.actions[rows], memory.contexts[rows])
        correction = Kriging(known, offsets, variances, trust.roughness)
        damping = _DAMPING * self.caution * (correction.roughness @ counted)[:, None]
        # A model smooths over a cliff, so an unusually large residual warns that one is near.
        squares = (offsets**2 - variances).clip(0) @ counted
        usual = np.quantile(squares, _SMOOTH_SHARE, axis=1, keepdims=True) + 1e-30
        usual += bool(noise) * noise.model_error @ counted
        warnings = np.sqrt((1 + squares[:, : self.starts, None] / usual[..., None]) / 2)

        actions = memory.actions[starts]
        path: list[tuple[Floats, ...]] = []
        before = memory.outcomes[starts] - offsets[:, : self.starts]
        situations = contexts[:, None].repeat(starts.shape[1], axis=1)
        for step in range(self.steps + 1):
            flat = (array.reshape(starts.size, -1) for array in (actions, situations))
            linear = view.linearise(*flat)
            predicted, jacobians = (
                array.reshape(*starts.shape, *array.shape[1:]) for array in linear
            )
            points = memory.embed(actions, situations)
            corrections, drifts = correction(points)
            misses = view.goal_space.difference(goals[:, None], predicted + corrections)
            first = path[0][1] if path else misses
            moves = np.maximum(
                view.goal_space.difference(predicted, before) ** 2, (misses - first) ** 2
            )
            loud = np.maximum(variances[:, : self.starts], noise.at(points))
            path.append((actions, misses, warnings * drifts, trust.relative_error**2 * moves, loud))
            if step < self.steps:
                cap = _FIRST_CAP * _CAP_GROWTH ** min(step, _GROWING_STEPS)
                slopes, wanted = jacobians * counted[:, None], misses * counted
                actions = newton_step(actions, slopes, wanted, damping, cap, view.action_space)
        return _Candidates(*map(np.array, zip(*path, strict=True)))


def _test(first: int, searched: int, view: View) -> Pairs:
    """Pair some rollouts from `first` on, evenly spread, among the latest `searched`."""
    total = len(view.memory)
    rows = np.arange(first, total, -(-(total - first) // _MOST_NEW))
    return pair_up(rows, max(total - searched, 0), view)
