"""Schedules that follow competence progress over the whole goal space."""

import attrs

from autotelic import Floats, View
from autotelic_plugins.fields import between
from autotelic_plugins.interests.windowed import competence_progress
from autotelic_plugins.maturation.fixed import stepped

_USUAL_HORIZON = 10_000


def _windows(new: int, length: int, view: View) -> list[Floats]:
    """Return the full window of competences that ended with each of the newest goals."""
    total = len(view.competences)
    ends = range(max(total - new + 1, length), total + 1)
    return [view.competences[end - length : end] for end in ends]


@attrs.frozen(kw_only=True)
class Plateau:
    """The clock moves when competence levels off after a rise.

    After each goal it gains min(max_step, rate / recent progress), if 0 < recent progress <
    max_progress and the progress before that was positive. Steps are for a horizon of 10,000,
    and shrink or grow to suit another. Baranes & Oudeyer, section III-C.
    """

    window: int = between(40, 4, 100_000)
    """Goals that count (ζ): the later half gives recent progress, the earlier half the rise."""
    max_step: float = between(0.003, 0, 1)
    """The most that the clock gains for one goal (max_evol)."""
    max_progress: float = between(0.05, 0, 1e6)
    """Progress under this is a plateau (max_CP)."""
    rate: float = between(1e-4, 0, 1)
    """The paper's λ."""
    deadline: float = between(0.9, 0.001, 1e6)
    """The share of the horizon by which the clock has caught up to 1. Far above 1 means never."""

    def advance(self, competences: Floats, view: View) -> float:
        step = 0.0
        for window in _windows(len(competences), self.window, view):
            recent = competence_progress(window[self.window // 2 :])
            if (
                0 < recent < self.max_progress
                and competence_progress(window[: self.window // 2]) > 0
            ):
                step += min(self.max_step, self.rate / recent)
        return stepped(view, step * _USUAL_HORIZON / view.horizon, self.deadline)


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
