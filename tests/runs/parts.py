"""A user's own file of components, which the tests name as "parts.py:Name"."""

import json
import os
import signal
import time
from pathlib import Path

import numpy as np

import autotelic


class Plain:
    """The least that a simulator can be: a planar arm with three joints."""

    simulated = True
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


class Rig:
    """A real robot, which logs all that is done to it in the file RIG_LOG.

    RIG_MISHAP="kind:move" disturbs that move or, if the robot dies, all from there on.
    """

    action_space, goal_space = Plain.action_space, Plain.goal_space

    def __init__(self, limit: float = 1.0):
        self.limit, self.log = limit, Path(os.environ["RIG_LOG"])
        self.moves = self.log.read_text().count('"rollout"')
        self.write("build", os.getpid())

    def write(self, event, detail):
        with self.log.open("a") as file:
            file.write(json.dumps([event, detail]) + "\n")

    def rollout(self, actions):
        self.write("rollout", actions.tolist())
        self.moves += len(actions)
        mishap, _, when = os.environ.get("RIG_MISHAP", "none:0").partition(":")
        if self.moves - len(actions) < int(when) <= self.moves:
            if mishap == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if mishap == "interrupt":
                raise KeyboardInterrupt
            if mishap == "hang":
                time.sleep(600)
        if mishap == "unplug" and self.moves >= int(when):
            raise ConnectionError("unplugged")
        if (actions[:, 0] > self.limit).any():
            raise RuntimeError("joint limit")
        self.rollout_metadata = {"move": self.moves}
        is_dark = mishap == "dark" and self.moves >= int(when)
        return Plain().rollout(actions) * (np.nan if is_dark else 1)


class Filmed(Rig):
    def frames(self, action, goal):
        self.rollout(action[None])
        return np.zeros((2, 4, 4, 3), np.uint8)


class Crawler(Rig):
    """A real robot that goes on from where it is, and counts its steps."""

    context_space = Rig.goal_space

    def __init__(self):
        super().__init__()
        self.place, self.steps = np.zeros(2), np.zeros(1, dtype=int)

    def contexts(self, n):
        return self.place[None]

    def rollout(self, actions):
        self.steps += len(actions)
        self.place = (self.place + super().rollout(actions)[0]) / 2
        return self.place[None]

    def get_state(self):
        return {"place": self.place, "steps": self.steps}

    def set_state(self, state):
        self.write("set_state", state["steps"].item())
        self.place, self.steps = state["place"], state["steps"]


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
