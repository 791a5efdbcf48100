"""Toy robots that put a component in each situation that it may meet."""

from collections.abc import Callable

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.spaces import Box

_TURN = 2 * np.pi
_ACTIONS, _GOALS = Box([-2] * 3, [3] * 3), Box([10, -5], [30, 5])


@attrs.frozen(kw_only=True)
class World:
    """A smooth robot, and a way of exploring it. No bound is 0 or 1, so units cannot pass as such.

    Its shapes are few, because a compiled component compiles once for each.
    """

    name: str
    action_space: Box = _ACTIONS
    goal_space: Box = _GOALS
    context_space: Box | None = None
    batch: int = 8
    rollouts: int = 96
    explores: str = "goals"
    limited: bool = False
    """Whether maturation holds goals and actions back."""
    late: bool = False
    """Whether results come back in reverse order, and some never."""
    distort: Callable[[Floats], Floats] = lambda outcomes: outcomes
    """What becomes of the outcomes, in the unit box."""
    demonstrations: Floats | None = None
    """Actions to observe first, in the unit box."""

    def contexts(self, n: int, time: int) -> Floats | None:
        """Return where n robots are at some time."""
        space = self.context_space
        return space.sample(np.random.default_rng(time), n) if space else None

    def rollout(self, actions: Floats, contexts: Floats | None = None) -> Floats:
        """Return the outcomes, in the world's units."""
        inputs = self.action_space.to_unit(actions) - 0.5
        inputs = np.where(self.action_space.cycle > 0, np.sin(_TURN * inputs) / 2, inputs)
        if self.context_space and contexts is not None:
            inputs = np.hstack([inputs, (self.context_space.to_unit(contexts) - 0.5) / 2])
        weights = np.cos(
            np.arange(inputs.shape[1])[:, None] * np.arange(1, self.goal_space.dim + 1) * 1.3
        )
        outcomes = self.distort(0.5 + 0.45 * np.tanh(1.5 * inputs @ weights))
        return self.goal_space.low + outcomes * self.goal_space.width


PLAIN = World(name="three actions and two outcomes")
LONG = World(name="640 rollouts", batch=16, rollouts=640)
AWKWARD = World(
    name="contexts, and periodic and locked dimensions",
    action_space=Box([-np.pi, 2, -3, 4], [np.pi, 2, 3, 5], period=[_TURN, None, None, None]),
    goal_space=Box([7, -np.pi, -4], [7, np.pi, 4], period=[None, _TURN, None]),
    context_space=Box([-2, -np.pi], [2, np.pi], period=[None, _TURN]),
    batch=5,
    rollouts=80,
)

ORDINARY = (
    PLAIN,
    World(
        name="one dimension and batches of 1",
        action_space=Box([-3], [3]),
        goal_space=Box([5], [9]),
        batch=1,
        rollouts=48,
    ),
    AWKWARD,
    World(name="a method that explores actions", explores="actions"),
    World(name="maturational limits", limited=True),
    World(name="results that come back out of order or never", late=True),
)


def _every_other_fails(outcomes: Floats) -> Floats:
    return np.where(np.arange(len(outcomes))[:, None] % 2, np.nan, outcomes)


FAILING = World(name="failed trials", distort=_every_other_fails)
DEGENERATE = (
    World(name="a single rollout in the memory", demonstrations=np.full((1, 3), 0.3), rollouts=16),
    World(name="duplicate rollouts", demonstrations=np.full((40, 3), 0.3), rollouts=64),
    World(name="outcomes that are all the origin", distort=lambda y: np.full_like(y, 0.5)),
    World(
        name="actions and outcomes that are all zero",
        demonstrations=np.zeros((40, 3)),
        distort=np.zeros_like,
    ),
    World(name="outcomes far outside the goal space", distort=lambda y: 50 + 100 * y),
    FAILING,
)
