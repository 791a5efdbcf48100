"""The machines, each a planar arm, and the switch that connects the motors to one of them."""

import attrs
import numpy as np

from autotelic import Floats, Ints
from autotelic_envs.worlds.plane import Points, joints_of

MOTORS = 24


@attrs.frozen(kw_only=True)
class Machine:
    """An arm of equal links, whose joints are driven by the first motors."""

    base: complex
    joints: int
    length: float
    limit: float
    """How far each joint turns each way, in radians."""

    def links(self, motors: Floats) -> Points:
        """Return where each link ends: (n, MOTORS) → (n, joints)."""
        lengths = np.full(self.joints, self.length / self.joints)
        return self.base + joints_of(self.limit * motors[:, : self.joints], lengths)


MACHINES = {
    "snake": Machine(base=0.25j, joints=MOTORS, length=1.2, limit=1.0),
    **{
        f"lever{i + 1}": Machine(base=x - 1.35j, joints=1, length=0.16, limit=0.4)
        for i, x in enumerate(np.linspace(-1.3, 1.3, 11).tolist())
    },
}


def connected(switch: Floats) -> Ints:
    """Return the machine that each position of the switch runs. Each has an equal stretch."""
    return np.minimum((switch + 1) / 2 * len(MACHINES), len(MACHINES) - 1).astype(np.int64)


def run(actions: Floats) -> list[Points]:
    """Return each machine's links after actions (n, 1 + MOTORS). The idle ones point up."""
    running = connected(actions[:, :1])
    return [
        machine.links(actions[:, 1:] * (running == i))
        for i, machine in enumerate(MACHINES.values())
    ]
