"""Schedules that follow competence progress over the whole goal space."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from autotelic import Floats, View
from autotelic_plugins.fields import between
from autotelic_plugins.interests.windowed import competence_progress
from autotelic_plugins.maturation.evidence import outcomes_follow_goals, rise
from autotelic_plugins.maturation.fixed import stepped

_USUAL_HORIZON = 10_000
_REMEMBERED = 2_048
"""A rise is sought among this many of the latest goals, so that the cost does not grow."""


def _windows(new: int, length: int, view: View) -> list[Floats]:
    """Return the full window of competences that ended with each of the newest goals."""
    total = len(view.competences)
    ends = range(max(total - new + 1, length), total + 1)
    return [view.competences[end - length : end] for end in ends]


@attrs.define(kw_only=True)
class Plateau:
    """The clock moves when competence levels off after a rise that chance does not explain.

    Baranes & Oudeyer, section III-C. Once competence has risen since the clock last moved, and its
    recent progress is within ±max_progress, the clock gains min(max_step, rate / |progress|) for
    each of the next `window` goals. Gaining control of the robot counts as the first rise, and
    reaching most goals counts as one too. It never moves while outcomes do not follow goals.

    Steps are for a horizon of 10,000, and shrink or grow to suit another.
    """

    window: int = between(40, 4, 100_000)
    """The fewest goals that show a rise and a plateau, and the goals that a lift lasts (ζ)."""
    max_step: float = between(0.003, 0, 1)
    """The most that the clock gains for one goal (max_evol)."""
    max_progress: float = between(0.05, 0, 1e6)
    """Progress under this is a plateau (max_CP)."""
    rate: float = between(1e-4, 0, 1)
    """The paper's λ."""
    evidence: float = between(3.0, 0, 100)
    """The standard errors by which competence must rise. 0 gives the paper's literal rule, which
    noise satisfies too: a step after each goal whose window has progress above 0 in its earlier
    half, and between 0 and max_progress in its later half."""
    deadline: float = between(0.9, 0.001, 1e6)
    """The share of the horizon by which the clock has caught up to 1. Far above 1 means never."""
    _lift_ends: int = attrs.field(init=False, default=0)
    """The number of finished goals at which the latest lift ends."""
    _speed: float = attrs.field(init=False, default=0.0)

    def advance(self, competences: Floats, view: View) -> float:
        step = (self._tested if self.evidence else self._literal)(len(competences), view)
        return stepped(view, step * _USUAL_HORIZON / view.horizon, self.deadline)

    def _literal(self, new: int, view: View) -> float:
        step, half = 0.0, self.window // 2
        for window in _windows(new, self.window, view):
            recent = competence_progress(window[half:])
            if 0 < recent < self.max_progress and competence_progress(window[:half]) > 0:
                step += self._step(recent)
        return step

    def _tested(self, new: int, view: View) -> float:
        total = len(view.competences)
        step = self._speed * max(min(total, self._lift_ends) - (total - new), 0)
        since = view.competences[self._lift_ends :][-max(_REMEMBERED, self.window) :]
        if new and len(since) >= self.window:
            later = since[len(since) // 2 :]
            mastered = np.count_nonzero(later) < len(later) / 2
            if not self._lift_ends or mastered or rise(since) > self.evidence:
                recent = abs(competence_progress(later))
                if recent < self.max_progress and outcomes_follow_goals(view.memory):
                    self._lift_ends, self._speed = total + self.window, self._step(recent)
        return step

    def _step(self, progress: float) -> float:
        return min(self.max_step, self.rate / progress) if progress else self.max_step

    def get_state(self) -> dict[str, Any] | None:
        return {"ends": self._lift_ends, "speed": self._speed} if self._lift_ends else None

    def set_state(self, state: Mapping[str, Any] | None) -> None:
        self._lift_ends, self._speed = (state["ends"], state["speed"]) if state else (0, 0.0)


@attrs.frozen(kw_only=True)
class Proportional:
    """The clock moves while competence rises, in proportion to its progress.

    Steps are for a horizon of 10,000, and shrink or grow to suit another. The first McSAGG-RIAC,
    as Baranes & Oudeyer describe it in section III-C.
    """

    window: int = between(40, 2, 100_000)
    """How many of the latest goals count."""
    rate: float = between(0.03, 0, 1e6)
    """What the clock gains for one goal, for each unit of progress."""
    deadline: float = between(0.9, 0.001, 1e6)
    """The share of the horizon by which the clock has caught up to 1. Far above 1 means never."""

    def advance(self, competences: Floats, view: View) -> float:
        windows = _windows(len(competences), self.window, view)
        step = self.rate * sum(max(competence_progress(window), 0.0) for window in windows)
        return stepped(view, step * _USUAL_HORIZON / view.horizon, self.deadline)
