"""The variation of modular goal babbling."""

import attrs
import numpy as np

from autotelic import Attempts, Floats, View
from autotelic_plugins.fields import between, generator
from autotelic_plugins.steering import natural_scale


@attrs.frozen(kw_only=True)
class Gaussian:
    """The inverse model's action for the goal, plus normal noise of one size."""

    sigma: float = between(0.025, 0, 1_000)
    """The noise's standard deviation, as a share of each action's range."""
    fresh: float = between(0.1, 0, 1)
    """The share of rollouts that try a random action instead."""
    rng: np.random.Generator = generator()

    def vary(self, attempts: Attempts, view: View) -> Floats:
        actions = view.reach(attempts.goals, attempts.contexts)
        noise = self.rng.normal(0, self.sigma, actions.shape) * natural_scale(view.action_space)
        fresh = self.rng.random((len(actions), 1)) < self.fresh
        return np.where(fresh, view.limits.actions.sample(self.rng, len(actions)), actions + noise)
