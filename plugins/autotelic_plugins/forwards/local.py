"""R-IAC's forward model."""

import attrs
import numpy as np

from autotelic import Floats, Memory, Prediction
from autotelic_plugins.blocks import in_blocks
from autotelic_plugins.failures import Classifier
from autotelic_plugins.fields import between
from autotelic_plugins.regression import slopes

_BLOCK = 256


@attrs.define(kw_only=True)
class LocalRegression:
    """A ridge regression over the past rollouts that are nearest in action and context."""

    neighbours: int = between(12, 1, 10_000)
    """How many rollouts each prediction is fitted to."""
    capacity: int = between(4_000, 1, 100_000_000)
    """How many of the latest rollouts are searched. No index helps in many dimensions, so this
    is what keeps the cost from growing."""
    ridge: float = between(0.05, 0, 1e6)
    """How strongly slopes are pulled towards 0, relative to the neighbours' spread."""
    # Derived from the memory, in a ring where row r has place r % capacity.
    _ring: Floats | None = attrs.field(init=False, default=None)
    _seen: int = attrs.field(init=False, default=0)
    _failures: Classifier = attrs.field(init=False, factory=Classifier)

    def fit(self, memory: Memory) -> None:
        """The memory is the model."""

    def predict(self, actions: Floats, contexts: Floats, memory: Memory) -> Floats:
        if not len(memory):
            return np.zeros((len(actions), memory.goal_space.dim))
        ring, points = self._catch_up(memory), memory.embed(actions, contexts)
        count = min(self.neighbours, len(ring))
        # ‖x‖² − 2·x·p orders the ring's points x as their distances from p do.
        queries = np.column_stack([-2 * points, np.ones(len(points))])
        places = in_blocks(
            lambda some: (some @ ring.T).argpartition(count - 1)[:, :count].copy(), _BLOCK, queries
        )
        rows = len(memory) - 1 - (len(memory) - 1 - places) % self.capacity
        inputs, anchor = ring[places, :-1], memory.outcomes[rows[:, :1]]
        outputs = memory.goal_space.difference(memory.outcomes[rows], anchor)
        centre, mean = inputs.mean(axis=1, keepdims=True), outputs.mean(axis=1, keepdims=True)
        fitted = slopes(inputs - centre, outputs - mean, self.ridge + 1e-9)
        return (anchor + mean + (points[:, None] - centre) @ fitted)[:, 0]

    def forecast(self, actions: Floats, contexts: Floats, memory: Memory) -> Prediction:
        failure = self._failures.chance(actions, contexts, memory)
        return Prediction(self.predict(actions, contexts, memory), failure=failure)

    def _catch_up(self, memory: Memory) -> Floats:
        size = min(len(memory), self.capacity)
        if self._ring is None or self._seen > len(memory) or len(self._ring) < size:
            width = memory.embed(memory.actions[:1], memory.contexts[:1]).shape[1]
            self._ring, self._seen = np.empty((min(2 * size, self.capacity), width + 1)), 0
        if self._seen < len(memory):
            rows = np.arange(max(self._seen, len(memory) - size), len(memory))
            points = memory.embed(memory.actions[rows], memory.contexts[rows])
            self._ring[rows % self.capacity] = np.column_stack([points, np.vecdot(points, points)])
            self._seen = len(memory)
        return self._ring[:size]
