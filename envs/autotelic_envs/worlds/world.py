"""What the worlds share: a goal space for each object, distractors, and test goals."""

from functools import cached_property
from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge, le

from autotelic import Box, Floats, InputError
from autotelic_envs.shapes import Picture, checked_point, checked_rows
from autotelic_envs.spreading import one_per_cell
from autotelic_envs.worlds.plane import Points, coordinates

EXTENT = 1.5
"""Every object stays in [−EXTENT, EXTENT]²."""
WANDERING = 0.5
"""The standard deviation of each coordinate of a wanderer."""
ORNAMENT = 1 + 1j
"""Where every ornament stands."""
GOALS = 100
"""Test goals for each tested object."""
DEMONSTRATIONS = 2_000
"""How many places of an object are thinned to its test goals."""
# Runs derive their streams from small integers, so none of them shares this one.
SEED = 0x7E57_60A1_5A12_0002

DISTRACTORS = [ge(0), le(400)]


@attrs.define(kw_only=True, eq=False)
class World:
    """Objects in a plane. The outcome is where each ends up, and each is a group of its own."""

    wanderers: int = attrs.field(default=4, validator=DISTRACTORS)
    """How many objects move at random, whatever the robot does."""
    ornaments: int = attrs.field(default=4, validator=DISTRACTORS)
    """How many objects never move."""
    rng: np.random.Generator = attrs.field(factory=np.random.default_rng, repr=False)

    simulated = True
    commands: ClassVar[tuple[str, ...]]
    """The names of the action's dimensions, each in [−1, 1]."""
    objects: ClassVar[tuple[str, ...]]
    """The names of the objects that the robot can move."""

    @cached_property
    def action_space(self) -> Box:
        return Box([-1] * len(self.commands), [1] * len(self.commands), self.commands)

    @cached_property
    def goal_space(self) -> Box:
        wanderers = (f"wanderer{i + 1}" for i in range(self.wanderers))
        ornaments = (f"ornament{i + 1}" for i in range(self.ornaments))
        groups = {
            name: [f"{name}_x", f"{name}_y"] for name in (*self.objects, *wanderers, *ornaments)
        }
        names = [name for pair in groups.values() for name in pair]
        return Box([-EXTENT] * len(names), [EXTENT] * len(names), names, groups=groups)

    @cached_property
    def origin(self) -> Floats:
        """Where everything is after an action of zeros, with the wanderers at their mean."""
        resting = self._places(np.zeros((1, len(self.commands))))
        return self._outcomes(resting, np.zeros((1, 2 * self.wanderers)))[0]

    @cached_property
    def reachable_goals(self) -> dict[str, Floats]:
        """For each object, places that real actions take it to, thinned to an even spread."""
        rng, goals = np.random.default_rng(SEED), {}
        for i, name in enumerate(self.objects):
            places = coordinates(self._places(self._demonstrations(i, rng))[:, i])
            goals[name] = places[one_per_cell(places, GOALS, rng)]
            goals[name].setflags(write=False)
        return goals

    def rollout(self, actions: Floats) -> Floats:
        actions = self.action_space.clip(checked_rows(actions, len(self.commands), "Actions"))
        wandered = self.rng.normal(0, WANDERING, (len(actions), 2 * self.wanderers))
        outcomes = self._outcomes(self._places(actions), wandered.clip(-EXTENT, EXTENT))
        outcomes[np.isnan(actions).any(axis=1)] = np.nan
        return outcomes

    def frames(self, action: Floats, goal: Floats) -> list[Picture]:
        """Draw one action. A goal is NaN where it leaves an object free. It changes no state."""
        action = checked_point(action, len(self.commands), "The action")
        goal = np.asarray(goal, dtype=np.float64).ravel()
        if len(goal) != self.goal_space.dim or np.isinf(goal).any():
            raise InputError(
                f"The goal must be {self.goal_space.dim} numbers, each finite or NaN, "
                f"not {goal.tolist()}."
            )
        goals = dict(zip(self.goal_space.groups, goal.reshape(-1, 2), strict=True))
        return self._draw(self.action_space.clip(action), goals)

    def _places(self, actions: Floats) -> Points:
        """Return where each object ends up: (n, d) → (n, objects)."""
        raise NotImplementedError

    def _demonstrations(self, index: int, rng: np.random.Generator) -> Floats:
        """Return actions that take one object all over what it can reach: (DEMONSTRATIONS, d)."""
        raise NotImplementedError

    def _draw(self, action: Floats, goals: dict[str, Floats]) -> list[Picture]:
        raise NotImplementedError

    def _outcomes(self, places: Points, wandered: Floats) -> Floats:
        moved = coordinates(places).reshape(len(places), 2 * len(self.objects))
        fixed = np.tile([ORNAMENT.real, ORNAMENT.imag], (len(places), self.ornaments))
        return np.hstack([moved, wandered, fixed])
