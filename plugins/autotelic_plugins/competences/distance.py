"""Competences that depend on the distance from goal to outcome, in the unit box."""

import attrs
import numpy as np

from autotelic import Floats, View
from autotelic_plugins.fields import between


@attrs.frozen(kw_only=True)
class Relative:
    """The share of the way to the goal that is left: −D(goal, outcome) / D(origin, goal).

    Baranes & Oudeyer, sections II-D-1 and IV-B. It stops at −1, or goals near the origin would
    dominate every region.
    """

    tolerance: float = between(0.05, 0, 1)
    """A goal is reached when at most this share of the way is left (the paper's ε)."""
    hindsight: bool = False
    """Also count each outcome as a goal that was reached ("during reaching attempts")."""

    def competence(self, goals: Floats, outcomes: Floats, view: View) -> Floats:
        way = view.goal_space.distance(goals, view.origin)
        left = view.goal_space.distance(goals, outcomes) / np.where(way > 0, way, np.inf)
        return np.where(left > self.tolerance, np.maximum(-left, -1.0), 0.0)


@attrs.frozen(kw_only=True)
class Squared:
    """Minus the squared distance: −D(goal, outcome)².

    Baranes & Oudeyer, section II-D-1.
    """

    tolerance: float = between(0.0, 0, 1)
    """A goal is reached within this distance, in the unit box."""
    hindsight: bool = False
    """Also count each outcome as a goal that was reached ("during reaching attempts")."""

    def competence(self, goals: Floats, outcomes: Floats, view: View) -> Floats:
        distance = view.goal_space.distance(goals, outcomes)
        return np.where(distance > self.tolerance, -(distance**2), 0.0)
