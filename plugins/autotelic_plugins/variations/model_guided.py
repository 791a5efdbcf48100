"""Steps through the forward model."""

from typing import ClassVar

import attrs
import numpy as np

from autotelic import Attempts, Floats, View
from autotelic_plugins.fields import between, generator


@attrs.define(kw_only=True)
class ModelGuided:
    """A past action, jittered and then steered to the goal through the forward model."""

    needs: ClassVar = {"forward": "network"}

    jitter: float = between(0.04, 0, 1)
    """Noise on the starting action, as a share of each action's range."""
    rng: np.random.Generator = generator()

    def vary(self, attempts: Attempts, view: View) -> Floats:
        goals, contexts, starts, _ = attempts
        starts = np.where(starts < 0, view.memory.nearest(goals, 1, contexts)[1][:, 0], starts)
        actions = view.memory.actions[starts]
        return actions + self.jitter * self.rng.standard_normal(actions.shape)
