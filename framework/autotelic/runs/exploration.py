"""How a run is doing, judged only by the rollouts that it made anyway."""

from typing import NamedTuple

import numpy as np

from autotelic.storage.saving import Explorer

_RECENT = 50


class Exploration(NamedTuple):
    """Figures for a run that has no tests, in the environment's units. Neither is an error."""

    rollouts: int
    recent_gap: float
    """The median distance from each of the latest outcomes to the nearest earlier one."""
    spread: float
    """The median distance of all outcomes from their mean."""

    def __str__(self) -> str:
        return f"recent gap {self.recent_gap:.3g}, spread {self.spread:.3g}"


def exploration_of(explorer: Explorer, rollouts: int, failed: int) -> Exploration | None:
    """Describe an Explorer's first rollouts, of which some failed, if at least two succeeded."""
    space, count = explorer.goal_space, rollouts - failed
    if count < 2:
        return None
    outcomes = explorer.view.memory.outcomes[:count] * space.width
    recent = range(count - min(_RECENT, count // 2), count)
    gaps = [space.distance(outcomes[:row], outcomes[row]).min() for row in recent]
    # A glitch far outside the goal space would drag the mean along.
    middle = space.mean(space.clip(space.low + outcomes)) - space.low
    spread = np.median(space.distance(outcomes, middle))
    return Exploration(rollouts, float(np.median(gaps)), float(spread))
