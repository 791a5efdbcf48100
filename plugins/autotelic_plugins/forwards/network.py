"""A neural forward model."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from autotelic import Floats, Memory
from autotelic_plugins.fields import between, generator


@attrs.define(kw_only=True)
class Network:
    """A small network, trained as rollouts arrive."""

    width: int = between(128, 1, 4096)
    """Units in a layer."""
    rng: np.random.Generator = generator()
    _s: dict[str, Any] = attrs.field(init=False, factory=dict)

    def _x(self, actions: Floats, contexts: Floats) -> Any:
        return np.hstack([actions, contexts]).astype(np.float32) * 2 - 1

    def _net(self) -> Any:
        from autotelic_plugins.forwards.perceptron import perceptron

        return perceptron(self._s["d"], len(self._s["mean"]), self.width, 2)

    def fit(self, memory: Memory) -> None:
        s = self._s
        if not s:
            s.update(d=memory.actions.shape[1] + memory.contexts.shape[1], at=0)
            s.update(mean=memory.outcomes.mean(axis=0), std=memory.outcomes.std(axis=0) + 1e-2)
            s["w"] = self._net().initial(int(self.rng.integers(2**31)))
        if len(memory) >= s["at"] + 100:
            s["at"] = len(memory)
            rows = self.rng.integers(len(memory), size=(100 * 64))
            x = self._x(memory.actions[rows], memory.contexts[rows]).reshape(100, 64, -1)
            y = ((memory.outcomes[rows] - s["mean"]) / s["std"]).astype(np.float32)
            rates = np.linspace(3e-3, 1e-4, 100, dtype=np.float32)
            s["w"] = self._net().train(s["w"], x, y.reshape(100, 64, -1), rates)

    def predict(self, actions: Floats, contexts: Floats, memory: Memory) -> Floats:
        y = np.asarray(self._net().predict(self._s["w"][0], self._x(actions, contexts)))
        return self._s["mean"] + self._s["std"] * y

    def get_state(self) -> dict[str, Any]:
        return dict(self._s)

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._s = dict(state)
        if self._s:
            self._s["w"] = tuple(self._s["w"])
