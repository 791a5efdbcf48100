"""What the worlds share: a goal space for each object, distractors, and test goals."""

from functools import cached_property
from typing import Any, ClassVar

import attrs
import numpy as np
from attrs.validators import ge, le

from autotelic import Box, Floats
from autotelic_envs.shapes import Picture, checked_goal, checked_point, checked_rows
from autotelic_envs.spreading import one_per_cell
from autotelic_envs.worlds.plane import Points, coordinates

EXTENT = 1.5
"""Every object stays in [−EXTENT, EXTENT]²."""
WANDERING = 0.5
"""The standard deviation of each coordinate of an object that moves at random."""
RANDOM = complex(np.nan, np.nan)
"""Stands for the place of such an object, until it is drawn."""
ORNAMENT = 1 + 1j
"""Where every ornament stands."""
GOALS = 100
"""Test goals for each tested object."""
DEMONSTRATIONS = 2_000
"""How many actions are tried for an object, before its places are thinned to test goals."""
# Runs derive their streams from small integers, so none of them shares this one.
SEED = 0x7E57_60A1_5A12_0002


def distractors(default: int) -> Any:
    """Return the field for a number of distractors, few enough for each to be a group."""
    return attrs.field(default=default, validator=[ge(0), le(400)])


@attrs.define(kw_only=True, eq=False)
class World:
    """Objects in a plane. The outcome is where each ends up, and each is a group of its own."""

    wanderers: int = distractors(0)
    """How many objects move at random, whatever the robot does."""
    ornaments: int = distractors(0)
    """How many objects never move."""
    rng: np.random.Generator = attrs.field(factory=np.random.default_rng, repr=False)

    simulated = True
    commands: ClassVar[tuple[str, ...]]
    """The names of the action's dimensions, each in [−1, 1]."""
    objects: ClassVar[tuple[str, ...]]
    """The names of the objects that the robot can move."""
    tested: ClassVar[tuple[str, ...]]
    """Those that it can learn to place."""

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
        """Where everything is after an action of zeros, with what is random at its mean."""
        return self._outcomes(np.zeros((1, len(self.commands))), by_chance=0.0)[0]

    @cached_property
    def test_goals(self) -> dict[str, Floats]:
        """For each tested object, places that real actions take it to, spread evenly."""
        rng, goals = np.random.default_rng(SEED), {}
        for name in self.tested:
            places = coordinates(self._demonstrated(self.objects.index(name), rng))
            goals[name] = places[one_per_cell(places, GOALS, rng)]
            goals[name].setflags(write=False)
        return goals

    def rollout(self, actions: Floats) -> Floats:
        actions = self.action_space.clip(checked_rows(actions, len(self.commands), "Actions"))
        by_chance = self.rng.normal(0, WANDERING, (len(actions), self.goal_space.dim))
        outcomes = self._outcomes(np.nan_to_num(actions), by_chance.clip(-EXTENT, EXTENT))
        outcomes[np.isnan(actions).any(axis=1)] = np.nan
        return outcomes

    def frames(self, action: Floats, goal: Floats) -> list[Picture]:
        """Draw one action. A goal is NaN where it leaves an object free. It changes no state."""
        action = checked_point(action, len(self.commands), "The action")
        goal = checked_goal(goal, self.goal_space.dim)
        goals = dict(zip(self.goal_space.groups, goal.reshape(-1, 2), strict=True))
        return self._draw(self.action_space.clip(action), goals)

    def _places(self, actions: Floats) -> Points:
        """Return where each object ends up, or RANDOM: (n, d) → (n, objects)."""
        raise NotImplementedError

    def _demonstrated(self, index: int, rng: np.random.Generator) -> Points:
        """Return places that real actions take one object to, all over its range: (n,)."""
        raise NotImplementedError

    def _draw(self, action: Floats, goals: dict[str, Floats]) -> list[Picture]:
        raise NotImplementedError

    def _outcomes(self, actions: Floats, by_chance: Floats | float) -> Floats:
        others = np.repeat([RANDOM, ORNAMENT], [self.wanderers, self.ornaments])
        places = np.hstack([self._places(actions), np.tile(others, (len(actions), 1))])
        outcomes = coordinates(places).reshape(len(actions), self.goal_space.dim)
        return np.where(np.isnan(outcomes), by_chance, outcomes)
