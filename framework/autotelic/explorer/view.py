"""The `View` that components get: a window on what an Explorer knows of one goal space."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats, Growing
from autotelic.errors import ComponentError
from autotelic.explorer.regions import Tiling
from autotelic.host.building import Hosted
from autotelic.interfaces.views import Limits, Prediction
from autotelic.spaces import Box
from autotelic.trials.memory import Memory

_NUDGE = 1e-2
"""The step of a finite difference. A shorter one would measure a local model's jumps."""


@attrs.define(kw_only=True)
class Knowledge:
    """All that changes in one goal space, beside the table. Only the Explorer changes it."""

    parts: Mapping[str, Hosted]
    clock: float
    limits: Limits
    regions: Tiling | None
    finished: Growing
    """The competence and the time of each goal that has ended."""
    scores: Growing | None
    """The same with scores for competences, if the interest measure gives its own."""


@attrs.frozen(kw_only=True, eq=False)
class Window:
    """See `autotelic.View`."""

    _knowledge: Knowledge
    memory: Memory
    action_space: Box
    goal_space: Box
    space: Box
    origin: Floats
    horizon: int
    exploring: bool

    @property
    def rollouts(self) -> int:
        return self.memory.rollouts

    @property
    def clock(self) -> float:
        return self._knowledge.clock

    @property
    def limits(self) -> Limits:
        return self._knowledge.limits

    @property
    def competences(self) -> Floats:
        return self._knowledge.finished.rows[:, 0]

    @property
    def regions(self) -> Tiling:
        if self._knowledge.regions is None:
            raise _undeclared("partitioner")
        return self._knowledge.regions

    def has(self, kind: str) -> bool:
        return kind in self._knowledge.parts

    def reach(self, goals: Floats, contexts: Floats) -> Floats:
        shape = (len(goals), self.action_space.dim)
        return self._part("inverse").array("reach", shape, goals, contexts, self)

    def predict(self, actions: Floats, contexts: Floats) -> Floats:
        shape = (len(actions), self.goal_space.dim)
        return self._part("forward").array("predict", shape, actions, contexts, self.memory)

    def forecast(self, actions: Floats, contexts: Floats) -> Prediction:
        forward = self._part("forward")
        given = forward.call("forecast", actions, contexts, self.memory)
        return checked_prediction(forward, "forecast", (len(actions), self.goal_space.dim), given)

    def linearise(self, actions: Floats, contexts: Floats) -> tuple[Floats, Floats]:
        (n, d), k, forward = actions.shape, self.goal_space.dim, self._part("forward")
        if (own := forward.call("linearise", actions, contexts)) is not None:
            outcomes, jacobians = own
            return (
                forward.checked("linearise", (n, k), outcomes),
                forward.checked("linearise", (n, k, d), jacobians),
            )
        nudged = actions[:, None] + _NUDGE * np.eye(d + 1, d, -1)
        outcomes = self.predict(nudged.reshape(-1, d), contexts.repeat(d + 1, axis=0))
        outcomes = outcomes.reshape(n, d + 1, k)
        slopes = self.goal_space.difference(outcomes[:, 1:], outcomes[:, :1]) / _NUDGE
        return outcomes[:, 0], slopes.mT

    def _part(self, kind: str) -> Hosted:
        if kind not in self._knowledge.parts:
            raise _undeclared(kind)
        return self._knowledge.parts[kind]


def checked_prediction(part: Hosted, method: str, shape: tuple[int, int], given: Any) -> Prediction:
    """Return what a part's method returned, if it is a Prediction of outcomes with this shape."""
    if not isinstance(given, Prediction):
        raise part.fault(f"must return an autotelic.Prediction from {method}()")
    outcomes, variance, failure = given
    return Prediction(
        part.checked(method, shape, outcomes),
        None if variance is None else part.checked(method, shape, variance),
        None if failure is None else part.checked(method, shape[:1], failure),
    )


def _undeclared(kind: str) -> ComponentError:
    return ComponentError(
        f"A component used the {kind}, but nothing said that one is needed. "
        f'Give its class the attribute needs = {{"{kind}": "NAME"}}.'
    )
