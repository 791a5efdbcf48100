"""The bundled environments: two planar arms, one quadruped in four simulators, and Gymnasium."""

from collections.abc import Iterator

import autotelic
from autotelic import Component

_ARMS = "autotelic_envs.arm.environments"
_QUADRUPEDS = "autotelic_envs.quadruped.environments"


@autotelic.hookimpl
def autotelic_environments() -> Iterator[Component]:
    yield Component("arm", f"{_ARMS}:Arm")
    yield Component("arm-continuing", f"{_ARMS}:ContinuingArm")
    yield Component("quadruped-fast", f"{_QUADRUPEDS}:FastQuadruped")
