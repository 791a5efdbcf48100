"""What components may see of an Explorer."""

from collections.abc import Mapping

import numpy as np

from autotelic.arrays import Floats, Growing
from autotelic.errors import ComponentError
from autotelic.explorer.limits import Limits
from autotelic.explorer.memory import Memory
from autotelic.explorer.regions import Regions
from autotelic.host.building import Hosted
from autotelic.spaces import Box

_NUDGE = 1e-2


class View:
    """An Explorer's knowledge, in the unit box, for components to read and not to change.

    Attributes:
        action_space: The unit box of actions.
        goal_space: The unit box of goals.
        space: Whichever of those two the selector chooses from.
        origin: The outcome of doing nothing: (k,).
        memory: The rollouts that succeeded.
        limits: What maturation now allows: `draw(rng, n)` gives points of `space` that may be
            chosen, `actions` is the box of actions that may be tried, and `radius` how far from
            the origin a goal may be.
        horizon: The number of rollouts that schedules plan for.
        rollouts: The number of rollouts so far, failed ones included.
    """

    def __init__(
        self,
        *,
        memory: Memory,
        space: Box,
        origin: Floats,
        limits: Limits,
        horizon: int,
        parts: Mapping[str, Hosted],
    ) -> None:
        self.memory, self.space, self.origin = memory, space, origin
        self.action_space, self.goal_space = memory.action_space, memory.goal_space
        self.limits, self.horizon = limits, horizon
        self.rollouts = 0
        self._parts = parts
        self._competences = Growing()
        self._regions = None
        if "partitioner" in parts:
            self._regions = Regions(space, parts["partitioner"], parts["interest"])

    @property
    def clock(self) -> float:
        """The maturational clock, from 0 to 1."""
        return self.limits.clock

    @property
    def exploring(self) -> bool:
        """Whether the call comes from `ask`, where speed counts, rather than from `reach`."""
        return self.memory._hurried

    @property
    def competences(self) -> Floats:
        """The competence for every finished goal, oldest first."""
        return self._competences.rows

    @property
    def regions(self) -> Regions:
        """The regions of `space`, for a component that `needs` a partitioner."""
        if self._regions is None:
            raise _undeclared("partitioner")
        return self._regions

    def reach(self, goals: Floats, contexts: Floats) -> Floats:
        """Return the inverse model's actions: (n, k), (n, c) → (n, d)."""
        shape = (len(goals), self.action_space.dim)
        return self._parts["inverse"].array("reach", shape, goals, contexts, self)

    def predict(self, actions: Floats, contexts: Floats) -> Floats:
        """Return the forward model's outcomes, for a component that `needs` one: (n, k)."""
        shape = (len(actions), self.goal_space.dim)
        return self._forward.array("predict", shape, actions, contexts, self.memory)

    def linearise(self, actions: Floats, contexts: Floats) -> tuple[Floats, Floats]:
        """Return the forward model's outcomes (n, k) and their Jacobians (n, k, d)."""
        (n, d), k, forward = actions.shape, self.goal_space.dim, self._forward
        if forward.has("linearise"):
            outcomes, jacobians = forward.call("linearise", actions, contexts)
            return (
                forward.checked("linearise", (n, k), outcomes),
                forward.checked("linearise", (n, k, d), jacobians),
            )
        nudged = actions[:, None] + _NUDGE * np.eye(d + 1, d, -1)
        outcomes = self.predict(nudged.reshape(-1, d), contexts.repeat(d + 1, axis=0))
        outcomes = outcomes.reshape(n, d + 1, k)
        slopes = self.goal_space.difference(outcomes[:, 1:], outcomes[:, :1]) / _NUDGE
        return outcomes[:, 0], slopes.mT

    @property
    def _forward(self) -> Hosted:
        if "forward" not in self._parts:
            raise _undeclared("forward")
        return self._parts["forward"]


def _undeclared(kind: str) -> ComponentError:
    return ComponentError(
        f"A component used the {kind}, but nothing said that one is needed. "
        f'Give its class the attribute needs = {{"{kind}": "NAME"}}.'
    )
