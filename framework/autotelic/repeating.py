"""Tells outcomes that a robot can repeat from flukes, which would be unfair test goals."""

from collections.abc import Callable

import numpy as np

from autotelic.arrays import Floats
from autotelic.spaces import Box

REPEATS = 3


def misses_on_repeating(
    rollout: Callable[[Floats], Floats],
    spaces: tuple[Box, Box],
    actions: Floats,
    outcomes: Floats,
    jitter: float,
    rng: np.random.Generator,
) -> Floats:
    """Try each action three more times, slightly changed, and return its worst miss: (n,).

    `spaces` are those of actions and of goals. The jitter's standard deviation and the misses are
    in the unit box. An action that fails misses by NaN.
    """
    space, goal_space = spaces
    steps = jitter * rng.standard_normal((REPEATS, *actions.shape))
    again = np.stack([rollout(space.snap(space.to_unit(actions) + each)) for each in steps])
    with np.errstate(invalid="ignore", over="ignore"):
        misses = goal_space.unit.distance(goal_space.to_unit(again), goal_space.to_unit(outcomes))
    return misses.max(axis=0)
