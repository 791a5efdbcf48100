"""Competences that depend on the distance from goal to outcome, in the unit box."""

import attrs
import numpy as np

from autotelic import Approaches, Floats, View
from autotelic_plugins.fields import between


@attrs.frozen(kw_only=True)
class _Similarity:
    hindsight: bool = False
    """Also count each outcome as a goal that was reached ("during reaching attempts")."""
    requirements: dict[str, tuple[float, float]] | None = None
    """Ranges that named dimensions of the action or outcome must keep to, in your units, such as
    `{tilt = [-5, 5]}` (the paper's ρ). A rollout outside a range has not reached its goal, and
    loses the share of the range's width by which it is outside, up to 1."""

    def __attrs_post_init__(self) -> None:
        for name, (low, high) in (self.requirements or {}).items():
            if not -np.inf < low < high < np.inf:
                raise ValueError(f'the requirement "{name}" must be a finite range, [low, high].')

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(self.requirements or ())

    def _less_breaches(self, competences: Floats, readings: Floats) -> Floats:
        if not self.requirements:
            return competences
        low, high = np.array([*self.requirements.values()]).T
        outside = np.abs(readings - readings.clip(low, high)) / (high - low)
        return competences - np.minimum(outside, 1).sum(axis=1)


@attrs.frozen(kw_only=True)
class Relative(_Similarity):
    """The share of the way to the goal that is left: −D(goal, outcome) / D(start, goal).

    Baranes & Oudeyer, sections II-D-1 and IV-B. The start is the origin or, for a robot with
    contexts, where it was when it was given the goal. The share counts as at most 1, or goals near
    the start would dominate every region.
    """

    tolerance: float = between(0.05, 0, 1)
    """A goal is reached when at most this share of the way is left (the paper's ε)."""
    from_origin: bool = False
    """Measure the way from the origin even with contexts, for a robot that is reset each time."""

    def competence(self, goals: Floats, outcomes: Floats, view: View) -> Floats:
        return self._from(view.origin, goals, outcomes, view)

    def assess(self, approaches: Approaches, view: View) -> Floats:
        goals, outcomes, began, readings = approaches
        starts = view.origin if self.from_origin else began
        return self._less_breaches(self._from(starts, goals, outcomes, view), readings)

    def _from(self, starts: Floats, goals: Floats, outcomes: Floats, view: View) -> Floats:
        way = view.goal_space.distance(goals, starts)
        left = view.goal_space.distance(goals, outcomes) / np.where(way > 0, way, np.inf)
        return np.where(left > self.tolerance, np.maximum(-left, -1.0), 0.0)


@attrs.frozen(kw_only=True)
class Squared(_Similarity):
    """Minus the squared distance: −D(goal, outcome)².

    Baranes & Oudeyer, section II-D-1.
    """

    tolerance: float = between(0.0, 0, 1)
    """A goal is reached within this distance, in the unit box."""

    def competence(self, goals: Floats, outcomes: Floats, view: View) -> Floats:
        distance = view.goal_space.distance(goals, outcomes)
        return np.where(distance > self.tolerance, -(distance**2), 0.0)

    def assess(self, approaches: Approaches, view: View) -> Floats:
        goals, outcomes, _, readings = approaches
        return self._less_breaches(self.competence(goals, outcomes, view), readings)
