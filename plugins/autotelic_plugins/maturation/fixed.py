"""Schedules that ignore how learning goes."""

from typing import ClassVar

import attrs

from autotelic import Floats, View
from autotelic_plugins.fields import between

_CATCHING_UP = 0.2


@attrs.frozen(kw_only=True)
class Mature:
    """No limits, from the start."""

    instant: ClassVar = True

    def advance(self, competences: Floats, view: View) -> float:
        return 1.0


@attrs.frozen(kw_only=True)
class Linear:
    """The clock follows the number of rollouts."""

    end: float = between(0.8, 0.001, 1_000)
    """The share of the horizon at which all limits are lifted."""

    def advance(self, competences: Floats, view: View) -> float:
        return min(view.rollouts / (self.end * view.horizon), 1.0)


def stepped(view: View, step: float, deadline: float) -> float:
    """Return the clock after a step, or later if it must catch up to reach 1 by the deadline.

    The paper compares methods only once all limits are lifted (IV-F), which no rule that waits for
    learning can promise. Catching up takes the last fifth of the time before the deadline.
    """
    overdue = 1 + (view.rollouts / (deadline * view.horizon) - 1) / _CATCHING_UP
    return min(max(view.clock + step, overdue), 1.0)
