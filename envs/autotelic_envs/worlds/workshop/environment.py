"""The world of tasks of very unequal difficulty."""

import attrs
import numpy as np

from autotelic import Floats
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds.plane import Points
from autotelic_envs.worlds.workshop.mechanics import MACHINES, MOTORS, run
from autotelic_envs.worlds.world import DEMONSTRATIONS, World

_HALF_TURN = 4
"""So many of the snake's joints can turn it to face any way."""
_CIRCLE = 2 * np.pi / MOTORS
"""With each joint at this angle the snake is a circle, and its tip is at its base."""


@attrs.define(kw_only=True, eq=False)
class Workshop(World):
    """Eleven levers and a snake of 24 joints, with a switch that runs one of them at a time.

    Nothing is noisy and everything can be learned, but a lever takes a few rollouts and the snake
    takes a thousand.
    """

    commands = ("switch", *(f"motor{i + 1}" for i in range(MOTORS)))
    objects = tested = tuple(MACHINES)

    def _places(self, actions: Floats) -> Points:
        return np.column_stack([links[:, -1] for links in run(actions)])

    def _demonstrated(self, index: int, rng: np.random.Generator) -> Points:
        # Random angles would crumple the snake. So it turns at the base, and then curves steadily.
        turn, curve = rng.uniform(-1, 1, (2, DEMONSTRATIONS, 1))
        is_turning = np.arange(MOTORS) < rng.integers(1, _HALF_TURN + 1, (DEMONSTRATIONS, 1))
        motors = np.where(is_turning, turn, curve * _CIRCLE)
        return MACHINES[self.objects[index]].links(motors)[:, -1]

    def _draw(self, action: Floats, goals: dict[str, Floats]) -> list[Picture]:
        from autotelic_envs.worlds.workshop.drawing import draw_workshop

        return draw_workshop(action, goals)
