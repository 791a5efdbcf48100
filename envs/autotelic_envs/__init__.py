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
    yield _with_extra("quadruped-pybullet", f"{_QUADRUPEDS}:BulletQuadruped", "pybullet")
    yield _with_extra("quadruped-brax", f"{_QUADRUPEDS}:BraxQuadruped", "brax")
    yield _with_extra("quadruped-mujoco", f"{_QUADRUPEDS}:MujocoQuadruped", "mujoco")
    yield _with_extra("gymnasium", "autotelic_envs.gym.environment:Gymnasium", "gymnasium")


def _with_extra(name: str, target: str, module: str) -> Component:
    return Component(name, target, requires={module: f"autotelic[{module}]"})
