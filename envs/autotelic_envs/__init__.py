"""The bundled environments: arms, a quadruped in four simulators, worlds and Gymnasium."""

from collections.abc import Iterator

import autotelic
from autotelic import Component

_ARMS = "autotelic_envs.arm.environments"
_QUADRUPEDS = "autotelic_envs.quadruped.environments"
_WORLDS = "autotelic_envs.worlds"
# Not "autotelic[brax]": a pip that lacks this project would look for that name on PyPI.
_PACKAGES = {
    "pybullet": "pybullet>=3.2.7",
    "brax": "brax>=0.14.2,<0.15",
    "mujoco": "mujoco>=4.2",
    "gymnasium": "gymnasium[mujoco]>=1.1",
}


@autotelic.hookimpl
def autotelic_environments() -> Iterator[Component]:
    yield Component("arm", f"{_ARMS}:Arm")
    yield Component("arm-continuing", f"{_ARMS}:ContinuingArm")
    yield Component("tools", f"{_WORLDS}.tools.environment:Tools")
    yield Component("dice", f"{_WORLDS}.dice.environment:Dice")
    yield Component("workshop", f"{_WORLDS}.workshop.environment:Workshop")
    yield Component("magnet", f"{_WORLDS}.magnet.environment:Magnet")
    yield Component("quadruped-fast", f"{_QUADRUPEDS}:FastQuadruped")
    yield _needing("quadruped-pybullet", f"{_QUADRUPEDS}:BulletQuadruped", "pybullet")
    yield _needing("quadruped-brax", f"{_QUADRUPEDS}:BraxQuadruped", "brax", "mujoco")
    yield _needing("quadruped-mujoco", f"{_QUADRUPEDS}:MujocoQuadruped", "mujoco")
    yield _needing("gymnasium", "autotelic_envs.gym.environment:Gymnasium", "gymnasium")


def _needing(name: str, target: str, *modules: str) -> Component:
    return Component(name, target, requires={module: _PACKAGES[module] for module in modules})
