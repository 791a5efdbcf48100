"""The world of tasks of very unequal difficulty."""

import attrs
import numpy as np

from autotelic import Floats
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds.plane import Points
from autotelic_envs.worlds.workshop.mechanics import MACHINES, MOTORS, run
from autotelic_envs.worlds.world import DEMONSTRATIONS, World


@attrs.define(kw_only=True, eq=False)
class Workshop(World):
    """Eleven levers and a ten-jointed snake, with a switch that runs only one of them at a time.

    Nothing is noisy and everything can be learned, but a lever takes a few rollouts and the snake
    takes a thousand.
    """

    commands = ("switch", *(f"motor{i + 1}" for i in range(MOTORS)))
    objects = tested = tuple(MACHINES)

    def _places(self, actions: Floats) -> Points:
        return np.column_stack([links[:, -1] for links in run(actions)])

    def _demonstrated(self, index: int, rng: np.random.Generator) -> Points:
        # Random angles would crumple the snake. Two steady curves, end to end, also stretch it.
        first, second = rng.uniform(-1, 1, (2, DEMONSTRATIONS, 1))
        is_first = np.arange(MOTORS) <= rng.integers(MOTORS, size=(DEMONSTRATIONS, 1))
        return MACHINES[self.objects[index]].links(np.where(is_first, first, second))[:, -1]

    def _draw(self, action: Floats, goals: dict[str, Floats]) -> list[Picture]:
        from autotelic_envs.worlds.workshop.drawing import draw_workshop

        return draw_workshop(action, goals)
