"""The quadruped as an environment, once for each simulator."""

import os
from functools import cache
from importlib.resources import files
from typing import Any, ClassVar

import attrs
import numpy as np
from attrs.validators import ge, le

from autotelic import AutotelicError, Floats, InputError
from autotelic_envs.quadruped.engines import Engine
from autotelic_envs.quadruped.robot import ACTION_SPACE, GOAL_SPACE, POSE_INTERVAL, Robot
from autotelic_envs.shapes import Picture, checked_goal, checked_point, checked_rows

ROBOT = Robot()
# Poses take a few hundred times the memory of outcomes, so a huge batch goes through in parts.
ROWS_AT_ONCE = 16_384


def _divides_pose_interval(_: object, __: object, step: float) -> None:
    steps = POSE_INTERVAL / step
    if abs(steps - round(steps)) > 1e-6:
        nearest = POSE_INTERVAL / round(steps)
        raise InputError(
            f"'step' must divide {POSE_INTERVAL} s evenly. Try {nearest:.12g}, not {step}."
        )


_STEP = [ge(0.0001), le(0.04), _divides_pose_interval]


@attrs.define(kw_only=True, eq=False, slots=False)
class _Quadruped:
    step: float = attrs.field(default=0.02, validator=_STEP)
    """Seconds of each step of the physics. Shorter is slower and more exact. It divides 0.08."""
    cores: int = attrs.field(default=1, validator=[ge(1), le(4096)])
    _engine: Engine | None = attrs.field(default=None, init=False, repr=False)

    simulator: ClassVar[str]
    """Names its file of test goals."""
    tolerance: ClassVar[float] = 0.0
    simulated = True
    action_space = ACTION_SPACE
    goal_space = GOAL_SPACE
    units = (f"{ROBOT.unit} m", f"{ROBOT.unit} m", "rad")

    @property
    def origin(self) -> Floats:
        return np.zeros(3)

    @property
    def test_goals(self) -> Floats:
        return _shipped_goals(self.simulator)

    def rollout(self, actions: Floats) -> Floats:
        actions = checked_rows(actions, ACTION_SPACE.dim, "Actions")
        outcomes = np.full((len(actions), 3), np.nan)
        finite = np.flatnonzero(np.isfinite(actions).all(axis=1))
        for start in range(0, len(finite), ROWS_AT_ONCE):
            rows = finite[start : start + ROWS_AT_ONCE]
            outcomes[rows] = ROBOT.outcomes(self._poses(actions[rows]))
        return outcomes

    def frames(self, action: Floats, goal: Floats) -> list[Picture]:
        """Draw this simulator's own poses as the robot walks, with the goal on the ground."""
        from autotelic_envs.quadruped.drawing import draw_walk

        poses = self._poses(checked_point(action, ACTION_SPACE.dim, "The action")[None])
        if np.isnan(ROBOT.outcomes(poses)).any():
            raise AutotelicError("The simulation of this action blew up. Try a shorter step.")
        return draw_walk(ROBOT, poses[0], checked_goal(goal, GOAL_SPACE.dim))

    def close(self) -> None:
        """Stop the simulator. The next rollout would start it again."""
        if self._engine is not None:
            self._engine.close()
        self._engine = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_engine": None}

    def _poses(self, actions: Floats) -> Floats:
        if self._engine is None:
            self._engine = self._start()
        return self._engine.poses(ACTION_SPACE.clip(actions))

    def _start(self) -> Engine:
        """Import the simulator and start it."""
        raise NotImplementedError


@attrs.define(kw_only=True, eq=False, slots=False)
class FastQuadruped(_Quadruped):
    """The quadruped as one rigid body on moving feet: approximate, and much the fastest.

    An action is 12 phases and 12 amplitudes of the joints' sinusoids. The outcome is how far it
    has walked (u, v) and turned (theta) after 4 s. It runs in JAX, on a GPU if there is one.
    """

    simulator = "fast"
    tolerance = 0.01

    def __attrs_post_init__(self) -> None:
        _share_gpu()

    def _start(self) -> Engine:
        from autotelic_envs.quadruped.engines import reduced

        return reduced.start(ROBOT, self.step, self.cores)


@attrs.define(kw_only=True, eq=False, slots=False)
class BulletQuadruped(_Quadruped):
    """The quadruped in PyBullet: 12 phases and 12 amplitudes in, (u, v, theta) after 4 s out."""

    step: float = attrs.field(default=0.04, validator=_STEP)
    """Seconds of each step of the physics. Shorter is slower and more exact. It divides 0.08."""

    simulator = "pybullet"

    def _start(self) -> Engine:
        from autotelic_envs.quadruped.engines import bullet

        return bullet.start(ROBOT, self.step, self.cores)


@attrs.define(kw_only=True, eq=False, slots=False)
class BraxQuadruped(_Quadruped):
    """The quadruped in Brax: 12 phases and 12 amplitudes in, (u, v, theta) after 4 s out.

    It uses Brax's `mjx` pipeline, compiled and batched, on a GPU if JAX has one.
    """

    simulator = "brax"
    tolerance = 0.5

    def __attrs_post_init__(self) -> None:
        _share_gpu()
        # XLA's threads make this simulation slower, so each process keeps to one.
        os.environ.setdefault("PJRT_NPROC", "1")

    def _start(self) -> Engine:
        from autotelic_envs.quadruped.engines import brax_mjx

        return brax_mjx.start(ROBOT, self.step, self.cores)


@attrs.define(kw_only=True, eq=False, slots=False)
class MujocoQuadruped(_Quadruped):
    """The quadruped in MuJoCo: 12 phases and 12 amplitudes in, (u, v, theta) after 4 s out.

    On a CPU it is the fastest of the full simulators.
    """

    simulator = "mujoco"

    def _start(self) -> Engine:
        from autotelic_envs.quadruped.engines.mujoco_c import MujocoEngine

        return MujocoEngine(ROBOT, self.step, self.cores)


QUADRUPEDS = (FastQuadruped, MujocoQuadruped, BraxQuadruped, BulletQuadruped)


def _share_gpu() -> None:
    """Keep JAX from claiming most of a card at its first use, which may be the learner's."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@cache
def _shipped_goals(simulator: str) -> Floats:
    text = files(__package__).joinpath("goals", f"{simulator}.csv").read_text(encoding="utf-8")
    goals = np.loadtxt(text.splitlines(), delimiter=",", skiprows=1)
    goals.setflags(write=False)
    return goals
