"""MuJoCo's own C engine, through its batched `rollout`."""

import mujoco
import numpy as np
from mujoco.rollout import Rollout

from autotelic import Floats
from autotelic_envs.quadruped.formats import mjcf
from autotelic_envs.quadruped.robot import POSE_SIZE, Robot

# Rollout keeps every step of every row, so a large batch goes through in parts.
STEPS_AT_ONCE = 100_000
_STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS


class MujocoEngine:
    """Each of MuJoCo's threads starts every row from the same state, so cores change nothing."""

    def __init__(self, robot: Robot, step: float, cores: int) -> None:
        self._robot, self._step, self._waves = robot, step, robot.waves(step)
        self._model = mujoco.MjModel.from_xml_string(mjcf(robot, step))
        self._data = [mujoco.MjData(self._model) for _ in range(cores)]
        self._start = np.empty(mujoco.mj_stateSize(self._model, _STATE))
        mujoco.mj_getState(self._model, self._data[0], self._start, _STATE)
        self._pool = Rollout(nthread=cores if cores > 1 else 0)

    def poses(self, actions: Floats) -> Floats:
        rows = max(len(self._data), STEPS_AT_ONCE // len(self._waves))
        parts = range(0, len(actions), rows)
        return np.concatenate([self._poses(actions[start : start + rows]) for start in parts])

    def close(self) -> None:
        self._pool.close()

    def _poses(self, actions: Floats) -> Floats:
        targets = self._waves @ self._robot.gaits(actions)
        states, _ = self._pool.rollout(self._model, self._data, self._start, targets)
        stride = len(self._waves) // self._robot.pose_count
        poses = states[:, stride - 1 :: stride, 1 : 1 + POSE_SIZE].copy()
        # When a row blows up, MuJoCo puts the robot back at the start and stops its clock.
        poses[states[:, -1, 0] < self._robot.duration - self._step / 2] = np.nan
        return poses
