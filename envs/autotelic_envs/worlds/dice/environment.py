"""The world of noise beside learnable ground."""

import attrs
import numpy as np

from autotelic import Floats
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds.dice.mechanics import DICE, SPOTS, bounced, shoot
from autotelic_envs.worlds.plane import Points
from autotelic_envs.worlds.world import DEMONSTRATIONS, RANDOM, World


@attrs.define(kw_only=True, eq=False)
class Dice(World):
    """A ball among nine dice: a shot rolls the ball predictably, or scatters a die at random.

    A die rests unless it is hit, so the noise is of the robot's own making, and looks like a
    discovery. Only the first contact counts: nothing that moves hits anything else.
    """

    commands = ("place", "aim", "power")
    objects = ("ball", *(f"die{i + 1}" for i in range(DICE)))
    tested = ("ball",)

    def _places(self, actions: Floats) -> Points:
        shot = shoot(actions)
        places = np.where(shot.hit, RANDOM, SPOTS)
        places[:, 0] = np.where(shot.hit[:, 0], bounced(SPOTS[0] + shot.roll), SPOTS[0])
        return places

    def _demonstrated(self, index: int, rng: np.random.Generator) -> Points:
        # One random shot in about as many as there are objects hits the ball.
        actions = self.action_space.sample(rng, len(self.objects) * DEMONSTRATIONS)
        return self._places(actions)[:, index]

    def _draw(self, action: Floats, goals: dict[str, Floats]) -> list[Picture]:
        from autotelic_envs.worlds.dice.drawing import draw_shot

        return draw_shot(action, goals)
