"""The world of a robot that changes half way."""

import attrs
import numpy as np
from attrs.validators import ge

from autotelic import Floats
from autotelic_envs.shapes import Picture
from autotelic_envs.worlds.magnet.mechanics import LINKS, LOADS, lifted, postures
from autotelic_envs.worlds.plane import Points
from autotelic_envs.worlds.world import DEMONSTRATIONS, World, distractors


@attrs.define(kw_only=True, eq=False)
class Magnet(World):
    """A crane that can lift a crate from the start, and an iron block once its magnet works.

    Until then the iron is like any ornament, so a learner that has given up on it must come back.
    That is Hervouet & Bourreau's reason for UCT. Nothing learned about the crate goes out of date.
    """

    change_at: int = attrs.field(default=1_000, validator=ge(0))
    """After how many rollouts of a run the magnet starts to work."""
    wanderers: int = distractors(2)
    """How many objects move at random, whatever the robot does."""
    ornaments: int = distractors(10)
    """How many objects never move."""
    _powered: bool = attrs.field(init=False, default=True)

    commands = tuple(
        f"{joint}_{stop}" for stop in ("pick", "drop") for joint in ("shoulder", "elbow", "wrist")
    )
    objects = tested = ("crate", "iron")

    def set_time(self, rollouts: int) -> None:
        """Say how many rollouts have been made. Until this is called, the magnet works."""
        self._powered = rollouts >= self.change_at

    def _places(self, actions: Floats) -> Points:
        pick, drop = postures(actions)[..., -1].T
        return np.where(lifted(pick, powered=self._powered), drop[:, None], LOADS)

    def _demonstrated(self, index: int, rng: np.random.Generator) -> Points:
        # A load that has been lifted goes wherever the hand does.
        return postures(rng.uniform(-1, 1, (DEMONSTRATIONS, 2 * len(LINKS))))[:, 1, -1]

    def _draw(self, action: Floats, goals: dict[str, Floats]) -> list[Picture]:
        from autotelic_envs.worlds.magnet.drawing import draw_crane

        return draw_crane(action, goals, powered=self._powered)
