"""What the quadruped's simulators are timed against: the same robot, without autotelic."""

import numpy as np

from autotelic import Floats
from autotelic_envs.quadruped.environments import ROBOT, MujocoQuadruped
from autotelic_envs.quadruped.formats import mjcf


class PlainPyBullet:
    """The loop of PyBullet's tutorials: 240 Hz, default settings and a call for each joint."""

    def __init__(self) -> None:
        from autotelic_envs.quadruped.engines.bullet import build_world, pybullet

        self._pybullet = pybullet
        self._body = build_world(ROBOT, pybullet.connect(pybullet.DIRECT))
        self._start = pybullet.saveState()
        self._waves = ROBOT.waves(1 / 240)

    def rollout(self, actions: Floats) -> Floats:
        p, ends = self._pybullet, []
        for gait in ROBOT.gaits(actions):
            p.restoreState(self._start)
            for targets in (self._waves @ gait).tolist():
                for joint, target in enumerate(targets):
                    p.setJointMotorControl2(
                        self._body, joint, p.POSITION_CONTROL, target, force=ROBOT.torque
                    )
                p.stepSimulation()
            ends.append(p.getBasePositionAndOrientation(self._body)[0])
        return np.array(ends)


class RawMujoco:
    """One call of MuJoCo's C `rollout`, on one thread, with the settings of quadruped-mujoco."""

    def __init__(self) -> None:
        import mujoco
        from mujoco.rollout import rollout

        step = MujocoQuadruped().step
        self._rollout = rollout
        self._model = mujoco.MjModel.from_xml_string(mjcf(ROBOT, step))
        self._data = mujoco.MjData(self._model)
        self._start = np.r_[0, self._model.qpos0, np.zeros(self._model.nv)]
        self._waves = ROBOT.waves(step)

    def rollout(self, actions: Floats) -> Floats:
        targets = self._waves @ ROBOT.gaits(actions)
        return self._rollout(self._model, self._data, self._start, targets)[0][:, -1, 1:4]
