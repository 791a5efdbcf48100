"""The robots that methods are compared on."""

from typing import Any, NamedTuple

from accuracy import robots


class Task(NamedTuple):
    environment: dict[str, Any]
    slow: bool = False
    """A full simulator: it gets 200 test goals, fewer rivals, and quadruped-fast's tuning."""


TASKS = {
    "quadruped-fast": Task({"use": "quadruped-fast"}),
    "arm-7": Task({"use": "arm", "joints": 7}),
    "arm-50": Task({"use": "arm", "joints": 50}),
    "noisy-arm": Task({"use": "arm", "joints": 7, "noise": 0.02}),
    "mountain-car": Task(
        {"use": "gymnasium", "id": "MountainCarContinuous-v0", "steps": 100, "knots": 20}
    ),
    "vocal-tract": Task({"use": robots.VocalTract}),
    "thrower": Task({"use": robots.Thrower}),
    "maze": Task({"use": robots.Maze}),
    "quadruped-mujoco": Task({"use": "quadruped-mujoco"}, slow=True),
    "quadruped-brax": Task({"use": "quadruped-brax"}, slow=True),
    "quadruped-pybullet": Task({"use": "quadruped-pybullet"}, slow=True),
}
