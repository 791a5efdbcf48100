"""Interest measures that look at outcomes, and not at competences."""

from typing import ClassVar

import attrs
import numpy as np

from autotelic import Floats, Ints, View
from autotelic_plugins.fields import between


@attrs.frozen(kw_only=True)
class _RecentMean:
    window: int = between(50, 1, 1_000)
    """How many of the latest scores count."""

    def progress(self, competences: Floats, times: Floats) -> float:
        recent = competences[-self.window :].tolist()
        return sum(recent) / len(recent) if recent else 0.0

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return np.abs(progress)


@attrs.frozen(kw_only=True)
class Improvement(_RecentMean):
    """How much nearer recent goals came than any earlier outcome had.

    A goal g with outcome y scores max(0, minᵢ ‖g − yᵢ‖ − ‖g − y‖), over the earlier outcomes yᵢ.
    """

    relative: bool = False
    """Score the share of that gap which was closed. Far goals then score little, so goals gather
    within reach."""

    def score(self, goals: Floats, outcomes: Floats, view: View) -> Floats:
        before = view.memory.nearest(goals)[0][:, 0]
        gain = np.maximum(before - view.goal_space.distance(goals, outcomes), 0)
        return gain / np.where(before > 0, before, 1.0) if self.relative else gain


@attrs.frozen(kw_only=True)
class Discovery(_RecentMean):
    """How far recent outcomes lay from all earlier ones, beyond what noise explains.

    An outcome y scores max(0, minᵢ ‖y − yᵢ‖ − √(2·noise)), where the root is the usual gap between
    two tries of one action. So what never moves scores 0, and so does what moves by chance. A toy
    that moves while the robot aims elsewhere scores too, and so is interesting at once.
    """

    hindsight: ClassVar = True

    def score(self, goals: Floats, outcomes: Floats, view: View) -> Floats:
        gaps = view.memory.nearest(outcomes)[0][:, 0]
        return np.maximum(gaps - np.sqrt(2 * view.memory.noise), 0)
