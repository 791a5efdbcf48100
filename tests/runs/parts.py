"""A user's own file of components, which the tests name as "parts.py:Name"."""

import os
import time

import numpy as np

import autotelic


class Plain:
    """The least that an environment can be: a planar arm with three joints."""

    action_space = autotelic.Box([-1] * 3, [1] * 3)
    goal_space = autotelic.Box([-1, -1], [1, 1], names=["x", "y"])

    def rollout(self, actions):
        angles = np.cumsum(actions, axis=1)
        return np.column_stack([np.cos(angles).mean(axis=1), np.sin(angles).mean(axis=1)])


class Worn(Plain):
    """Noisy, wearing out, and failing for some actions. MISHAP="kind:rollouts" disturbs it."""

    test_goals = Plain().rollout(np.linspace(-0.8, 0.8, 15).reshape(5, 3))

    def __init__(self, rng):
        self.rng, self.uses = rng, 0

    def rollout(self, actions):
        mishap, _, when = os.environ.get("MISHAP", "none:inf").partition(":")
        self.uses += len(actions)
        outcomes = super().rollout(actions) + self.rng.normal(0, 0.01, (len(actions), 2))
        if self.uses > float(when):
            if mishap == "hang":
                time.sleep(600)
            raise {"interrupt": KeyboardInterrupt, "crash": ConnectionError}[mishap]
        outcomes[actions[:, 0] > 0.9] = np.nan
        self.rollout_metadata = {"uses": self.uses}
        return outcomes + 1e-4 * self.uses

    def get_state(self):
        return {"uses": self.uses}

    def set_state(self, state):
        self.uses = state["uses"]


class Moody:
    """An interest measure with random numbers and a memory of its own."""

    def __init__(self, rng):
        self.rng, self.moods = rng, np.zeros(2)

    def progress(self, competences, times):
        self.moods[0] += 1
        return float(self.rng.random() + len(competences) % 3)

    def interest(self, progress, counts):
        self.moods[1] += 1
        return progress + self.rng.random(len(counts)) * (self.moods.sum() % 5)

    def get_state(self):
        return {"moods": self.moods}

    def set_state(self, state):
        self.moods = state["moods"]
