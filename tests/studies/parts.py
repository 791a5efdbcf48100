"""A user's own components, some of which misbehave."""

import os
import time
from pathlib import Path

import numpy as np

import autotelic


class Spread:
    def __init__(self, power: float = 1.0):
        self.power = power

    def progress(self, competences, times):
        return float(np.std(competences)) if len(competences) else 0.0

    def interest(self, progress, counts):
        return progress**self.power


class Raises(Spread):
    def progress(self, competences, times):
        if len(competences) > 5:
            raise RuntimeError("out of ideas")
        return 0.0


class Dies(Spread):
    """Ends its process as a crash in native code would: always, or until a file exists."""

    def __init__(self, once: str = ""):
        self.power, self.once = 1.0, once

    def interest(self, progress, counts):
        if counts.sum() > 30 and not (self.once and Path(self.once).exists()):
            if self.once:
                Path(self.once).touch()
            os._exit(1)
        return progress


class Slider:
    """A robot with no test goals. It can log its process, and wait while a file exists."""

    simulated = True
    action_space = autotelic.Box([-1, -1], [1, 1])
    goal_space = autotelic.Box([-3, -3], [3, 3])

    def __init__(self, log: str = "", gate: str = "", cores: int = 0):
        self.log, self.gate, self.cores, self.batches = log, gate, cores, 0

    def rollout(self, actions):
        print("sliding")
        self.batches += 1
        if self.log:
            with Path(self.log).open("a") as file:
                file.write(f"{os.getpid()} {self.cores} {os.environ.get('OMP_NUM_THREADS')}\n")
        while self.gate and self.batches > 15 and Path(self.gate).exists():
            Path(f"{self.gate}.{os.getpid()}").touch()
            time.sleep(0.02)
        return np.column_stack([actions.sum(axis=1), actions.prod(axis=1)])
