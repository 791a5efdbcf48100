"""The world of sticks and toys."""

import attrs
import numpy as np
from attrs.validators import gt, le

from autotelic import Floats
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds.plane import Points
from autotelic_envs.worlds.tools.mechanics import WAYPOINTS, fetching, move
from autotelic_envs.worlds.world import DEMONSTRATIONS, World, distractors


@attrs.define(kw_only=True, eq=False)
class Tools(World):
    """An arm, two sticks and two toys: the hand moves a stick, and only a stick moves its toy.

    Three joints and a gripper each pass through four waypoints. A closed gripper keeps the first
    stick whose handle it meets, and a toy clings to its own stick's tip once touched. After
    Forestier & Oudeyer, "Modular active curiosity-driven discovery of tool use", 2016.
    """

    grip: float = attrs.field(default=0.06, validator=[gt(0), le(0.5)])
    """How near the hand must pass to a handle, and a stick's tip to its toy."""
    wanderers: int = distractors(4)
    """How many objects move at random, whatever the robot does."""
    ornaments: int = distractors(4)
    """How many objects never move."""

    commands = tuple(
        f"{motor}_{waypoint + 1}"
        for motor in ("shoulder", "elbow", "wrist", "gripper")
        for waypoint in range(WAYPOINTS)
    )
    objects = tested = ("hand", "stick1", "stick2", "toy1", "toy2")

    def _places(self, actions: Floats) -> Points:
        movement = move(actions, self.grip)
        return np.hstack([movement.joints[:, -1, 2:], movement.tips[:, -1], movement.toys[:, -1]])

    def _demonstrated(self, index: int, rng: np.random.Generator) -> Points:
        actions = np.tile(fetching(side=(index - 1) % 2), (DEMONSTRATIONS, 1, 1))
        actions[:, :3, -1] = rng.uniform(-1, 1, (DEMONSTRATIONS, 3))
        return self._places(actions.reshape(DEMONSTRATIONS, -1))[:, index]

    def _draw(self, action: Floats, goals: dict[str, Floats]) -> list[Picture]:
        from autotelic_envs.worlds.tools.drawing import draw_tools

        return draw_tools(action, self.grip, goals)
