"""Controls for the papers' studies: a selector that knows too much, and a robot that is noise."""

import functools
from typing import ClassVar

import attrs
import numpy as np

import autotelic
from autotelic import Floats, View

TESTED = 100
"""The environment's first goals, on which runs are tested. The oracle never sees them."""
_BLUR = 0.01
"""The oracle's goals scatter by this share of their diagonal, so that no goal comes twice."""


@functools.cache
def untested_goals(environment: str) -> Floats:
    robot = autotelic.make("environment", environment)
    return robot.goal_space.to_unit(robot.test_goals[TESTED:])


@attrs.frozen(kw_only=True)
class Oracle:
    """Aims only near goals that are known to be reachable."""

    explores: ClassVar = "goals"

    environment: str = "quadruped-fast"
    rng: np.random.Generator = attrs.field(factory=np.random.default_rng)

    def select(self, n: int, view: View) -> Floats:
        known = untested_goals(self.environment)
        blur = _BLUR * np.linalg.norm(np.ptp(known, axis=0))
        return self.rng.normal(self.rng.choice(known, n), blur)


class FlailingArm:
    """The bundled arm, which takes a random posture whatever it is told."""

    simulated = True

    def __init__(self, rng: np.random.Generator) -> None:
        self._arm, self._rng = autotelic.make("environment", "arm"), rng
        self.action_space, self.goal_space = self._arm.action_space, self._arm.goal_space
        self.origin = self._arm.origin

    def rollout(self, actions: Floats) -> Floats:
        return self._arm.rollout(self.action_space.sample(self._rng, len(actions)))
