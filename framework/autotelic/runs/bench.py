"""Lends an environment for tests, so that they leave the one that learns undisturbed."""

import contextlib
import copy
from collections.abc import Iterator

import numpy as np

from autotelic.runs.robot import Robot

_SEED = 0xE7A1


class Bench:
    """The run's robot as it was when built, with random numbers that are the same in every test.

    Tests borrow the run's own environment if its state can be put back, or if it is an object.
    Otherwise they get a second one.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._twin: Robot | None = None
        self._start = robot.copy_state()
        if robot.is_seeded:
            self._start["rng"] = np.random.default_rng(_SEED).bit_generator.state

    @contextlib.contextmanager
    def fresh(self) -> Iterator[Robot]:
        """Lend the environment, and undo whatever is done to it."""
        robot = self._robot
        if not (robot.part.is_object or robot.has("get_state")):
            if robot.context_space:
                self.close()  # Without a state, only building it anew puts its copies back.
            robot = self._twin = self._twin or robot.twin()
        with robot.undisturbed():
            robot.set_state(copy.deepcopy(self._start))
            yield robot

    def close(self) -> None:
        """Close the second environment, if there is one."""
        twin, self._twin = self._twin, None
        if twin:
            twin.close()
