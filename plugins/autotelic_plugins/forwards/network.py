"""A neural forward model."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from autotelic import Floats, Memory, Prediction
from autotelic_plugins.failures import Classifier
from autotelic_plugins.fields import between, generator

if TYPE_CHECKING:
    from autotelic_plugins.forwards.perceptron import Perceptron

# JAX compiles once for each shape, so all work goes to it in blocks of these sizes.
_ROWS, _FEW_ROWS = 128, 8
_STEPS = 125
_MINIBATCH = 64

_FEWEST = 16
_INPUTS_PER_ROLLOUT = 8
"""Until there is a rollout for so many inputs, training would be slow and teach nothing."""
_GROWTH = 1.25
"""A young memory changes fast, so it is also learned whenever it has grown by this factor."""
_MOST_STEPS = 10_000
"""A long log that comes all at once is learned in a few seconds, and gains little from more."""
_WARMING_STEPS = 20
"""The rate rises over these steps, or the first of each training would undo the last one."""
_LAST_RATE = 0.01
"""The share of the rate that is left at the end of a training, so that the weights settle."""
_RECENT_SHARE = 4
"""Half of each minibatch comes from the latest quarter of the memory."""
_SCALE_SAMPLE = 4096
"""Outcomes that measure their centre and scale, so that this cost does not grow."""
_RESCALING = 4.0
"""It starts again if the outcomes' scale has changed by this factor, as its weights assume one."""
_RESTART_ROUNDS = 4
"""A new start gets up to this many trainings' steps, to catch up."""
_BULK = 0.9
"""The quantile that measures an outcome's scale. Glitches lie beyond it."""
_WILD = 30.0
"""An offset beyond the width of the goal space, and this many times the median, is a glitch."""
_FLATTEST = 1e-3
"""No scale counts as under this share of the largest, or rounding errors would be learned."""
_FAR = 10.0
"""Inputs are clipped to this. Far outside the data, products of products would overflow."""
_HELD_OUT = 256
"""The new rollouts that measure its variance, before it trains on them."""


@attrs.define(kw_only=True, eq=False)
class Network:
    """A small network that goes on training as rollouts arrive, at a fixed cost for each.

    Periodic dimensions enter and leave as cosine and sine. Half of each minibatch comes from the
    latest quarter of the memory, which is where exploration now is. Its variance is its mean
    squared error on the latest rollouts that it had not yet seen. The chance of failure comes from
    a forest over the actions that were tried.
    """

    width: int = between(64, 1, 4096)
    """Units in a hidden layer."""
    depth: int = between(3, 1, 32)
    """Hidden layers."""
    gated: bool = True
    """Let units multiply, so that it finds products such as amplitude × cos(phase) by itself."""
    every: int = between(250, 1, 1_000_000)
    """It trains after this many rollouts, or sooner if the memory has grown by a quarter."""
    steps: float = between(2.0, 0.001, 1_000)
    """Steps of AdamW for each rollout."""
    rate: float = between(0.005, 1e-9, 1)
    """The learning rate at the start of each training. It falls to a hundredth of that."""
    rng: np.random.Generator = generator()
    _state: dict[str, Any] = attrs.field(init=False, factory=dict)
    _failures: Classifier = attrs.field(init=False, factory=Classifier)

    def fit(self, memory: Memory) -> None:
        state, trained_on = self._state, self._state.get("trained_on", 0)
        if not state:
            starts = memory.context_space.cycle.tolist() if memory.context_space else []
            state["input_periods"] = [*memory.action_space.cycle.tolist(), *starts]
            state["output_periods"] = memory.goal_space.cycle
        inputs = len(state["input_periods"])
        if len(memory) < max(
            _FEWEST,
            inputs / _INPUTS_PER_ROLLOUT,
            min(trained_on + self.every, trained_on * _GROWTH),
        ):
            return
        # A group that most rollouts leave idle gets less, or the many such would cost the most.
        least = self.every * len(memory) / (len(memory) + memory.idle)
        steps = self.steps * max(len(memory) - trained_on, least)
        if trained_on:
            new = slice(max(trained_on, len(memory) - _HELD_OUT), None)
            predicted = self.predict(memory.actions[new], memory.contexts[new], memory)
            errors = memory.goal_space.difference(memory.outcomes[new], predicted)
            state["variance"] = (errors**2).mean(axis=0)
        sample = memory.outcomes[:: 1 + len(memory) // _SCALE_SAMPLE]
        centre, scale = _centre_and_scale(memory.goal_space.embed(sample))
        # Outcomes may spread far beyond the first ones, above all if those did nothing.
        if (
            "scale" not in state
            or (np.abs(np.log(scale / state["scale"])) > np.log(_RESCALING)).any()
        ):
            state.update(centre=centre, scale=scale)
            state["weights"] = self._perceptron.initial(self.rng)
            steps += self.steps * min(trained_on, _RESTART_ROUNDS * self.every)
        self._train(memory, -(-int(min(steps + 0.5, _MOST_STEPS)) // _STEPS) or 1)
        state["trained_on"], self._failures = len(memory), Classifier()

    def predict(self, actions: Floats, contexts: Floats, memory: Memory) -> Floats:
        if "weights" not in self._state:
            return np.zeros((len(actions), memory.goal_space.dim))
        (outputs,) = self._blockwise(
            lambda *given: [self._perceptron.predict(*given)], actions, contexts
        )
        return self._decode(outputs)[0]

    def forecast(self, actions: Floats, contexts: Floats, memory: Memory) -> Prediction:
        outcomes, variance = self.predict(actions, contexts, memory), self._state.get("variance")
        variance = None if variance is None else np.broadcast_to(variance, outcomes.shape)
        failure = self._failures.chance(actions, contexts, memory, self.predict)
        return Prediction(outcomes, variance, failure)

    def linearise(self, actions: Floats, contexts: Floats) -> tuple[Floats, Floats]:
        if "weights" not in self._state:
            shape = (len(actions), len(self._state["output_periods"]))
            return np.zeros(shape), np.zeros((*shape, actions.shape[1]))
        outputs, jacobians = self._blockwise(self._perceptron.linearise, actions, contexts)
        return self._decode(outputs, jacobians[..., : actions.shape[1]])

    def get_state(self) -> dict[str, Any]:
        return dict(self._state)

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._state, self._failures = dict(state), Classifier()
        if "weights" in state:
            self._state["weights"] = self._perceptron.put(list(state["weights"]))

    @property
    def _perceptron(self) -> "Perceptron":
        from autotelic_plugins.forwards.perceptron import Shape, perceptron

        periods, outputs = tuple(self._state["input_periods"]), len(self._state["scale"])
        return perceptron(Shape(periods, outputs, self.width, self.depth, self.gated))

    def _train(self, memory: Memory, blocks: int) -> None:
        state, total = self._state, blocks * _STEPS
        rates = np.linspace(1, _LAST_RATE, total) * np.minimum(
            np.arange(1, total + 1) / _WARMING_STEPS, 1
        )
        for block in self.rate * rates.reshape(blocks, _STEPS):
            spans = np.resize([len(memory), len(memory) // _RECENT_SHARE], _MINIBATCH)
            rows = len(memory) - 1 - (self.rng.random((_STEPS, _MINIBATCH)) * spans).astype(int)
            inputs = np.concatenate([memory.actions[rows], memory.contexts[rows]], axis=2)
            targets = (memory.goal_space.embed(memory.outcomes[rows]) - state["centre"]) / state[
                "scale"
            ]
            batches = (
                array.astype(np.float32) for array in (inputs, targets.clip(-1e6, 1e6), block)
            )
            state["weights"] = self._perceptron.train(state["weights"], *batches)
            state["weights"][0].block_until_ready()

    def _blockwise(
        self, function: Callable[..., Any], actions: Floats, contexts: Floats
    ) -> list[Any]:
        n, width = len(actions), actions.shape[1] + contexts.shape[1]
        size = _ROWS if n > _FEW_ROWS else _FEW_ROWS
        inputs = np.zeros((max(n + -n % size, size), width), np.float32)
        inputs[:n] = np.concatenate([actions, contexts], axis=1).clip(-_FAR, _FAR)
        results = [
            function(self._state["weights"][0], block) for block in inputs.reshape(-1, size, width)
        ]
        return [
            np.concatenate([*map(np.asarray, column)])[:n] for column in zip(*results, strict=True)
        ]

    def _decode(self, outputs: Any, jacobians: Any = None) -> tuple[Floats, Any]:
        """Undo the scaling and `Box.embed`, for the outputs and for their derivatives."""
        scale, periods = self._state["scale"], self._state["output_periods"]
        points = (self._state["centre"] + scale * outputs)[..., None]
        slopes = points[..., :0] if jacobians is None else scale[:, None] * jacobians
        if periods.any():
            edges = np.cumsum([np.count_nonzero(periods == 0), np.count_nonzero(periods)])
            (plain, cos, sin), (d_plain, d_cos, d_sin) = (
                np.split(a, edges, 1) for a in (points, slopes)
            )
            radii, order = (
                periods[periods > 0, None] / (2 * np.pi),
                np.argsort(np.argsort(periods > 0, stable=True)),
            )
            turning = (cos * d_sin - sin * d_cos) / (cos**2 + sin**2 + 1e-30)
            points = np.concatenate([plain, radii * np.arctan2(sin, cos)], axis=1)[:, order]
            slopes = np.concatenate([d_plain, radii * turning], axis=1)[:, order]
        return points[..., 0], slopes


def _centre_and_scale(outcomes: Floats) -> tuple[Floats, Floats]:
    """Return the median, and a scale that ignores both outliers and rollouts that did nothing."""
    centre = np.median(outcomes, axis=0)
    offsets = np.abs(outcomes - centre).T
    # A sensor may misread more often than the quantile allows for.
    offsets *= offsets <= np.maximum(_WILD * np.median(offsets, axis=1, keepdims=True), 1)
    each = np.array([np.quantile(row[row > 0], _BULK) if row.any() else 0.0 for row in offsets])
    # Halfway between one scale for all, as errors are measured, and a scale for each.
    return centre, np.sqrt(np.maximum(each, _FLATTEST * each.max()) * each.max()) + 1e-12
