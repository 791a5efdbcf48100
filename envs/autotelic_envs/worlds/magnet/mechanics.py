"""How the crane picks up a load in one posture, and puts it down in another."""

import numpy as np

from autotelic import Bools, Floats
from autotelic_envs.worlds.plane import Points, joints_of

LINKS = np.array([0.6, 0.45, 0.35])
LOADS = np.array([-0.8 + 0.3j, 0.8 + 0.3j])
"""Where the crate and the iron lie."""
GRIP = 0.25
"""How near the hand must come to a load."""


def postures(actions: Floats) -> Points:
    """Return the joints where it picks up, and where it puts down: (n, 6) → (n, 2, 3)."""
    return joints_of(np.pi * actions.reshape(-1, 2, len(LINKS)), LINKS)


def lifted(hands: Points, *, powered: bool) -> Bools:
    """Say whether a hand at each place lifts the crate, and the iron: (n,) → (n, 2)."""
    return (np.abs(hands[:, None] - LOADS) < GRIP) & np.array([True, powered])
