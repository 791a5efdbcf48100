"""A robot in one file, with nothing to install: autotelic run run.toml --out out/pointer"""

import numpy as np

from autotelic import Box, Floats


class Pointer:
    """A laser on a pan-tilt head. The outcome is where its dot falls on a wall, in metres.

    Args:
        distance: How far away the wall is.
        wobble: The standard deviation of each motor's error, in radians.
    """

    simulated = True  # Remove this for hardware, which then moves only when it is asked to.
    action_space = Box([-1.2, -1.2], [1.2, 1.2], names=["pan", "tilt"])
    goal_space = Box([-4, -3], [4, 3], names=["x", "y"])

    def __init__(self, rng: np.random.Generator, distance: float = 2.0, wobble: float = 0.002):
        self.rng, self.distance, self.wobble = rng, distance, wobble

    def rollout(self, actions: Floats) -> Floats:
        pan, tilt = self.rng.normal(actions, self.wobble).T
        dots = self.distance * np.column_stack([np.tan(pan), np.tan(tilt) / np.cos(pan)])
        dots[(self.goal_space.clip(dots) != dots).any(axis=1)] = np.nan  # It missed the wall.
        self.rollout_metadata = {"travel": np.abs(actions).sum(axis=1)}
        return dots
