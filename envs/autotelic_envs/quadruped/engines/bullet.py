"""PyBullet, with a long step and one call a step for all twelve servos."""

import tempfile
from pathlib import Path
import numpy as np
import pybullet
from autotelic import Floats
from autotelic_envs.quadruped.formats import urdf
from autotelic_envs.quadruped.robot import GRAVITY, JOINTS, Robot, rotation


class World:
    """One robot on the ground, in a physics server of its own."""

    def __init__(self, robot: Robot, step: float, iterations=30, **kw) -> None:
        self._robot, self._step = robot, step
        self._waves = robot.waves(step)
        self._id = client = pybullet.connect(pybullet.DIRECT)
        pybullet.setGravity(0, 0, -GRAVITY, client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=step,
            numSolverIterations=iterations,
            **({"numNonContactInnerIterations": 2} | kw),
            physicsClientId=client,
        )
        plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
        ground = pybullet.createMultiBody(
            0, plane, useMaximalCoordinates=True, physicsClientId=client
        )
        pybullet.changeDynamics(ground, -1, lateralFriction=1, physicsClientId=client)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "quadruped.urdf")
            path.write_text(urdf(robot))
            self._body = pybullet.loadURDF(
                str(path),
                (0, 0, robot.height),
                flags=pybullet.URDF_USE_INERTIA_FROM_FILE,
                physicsClientId=client,
            )
        for link in range(-1, len(JOINTS)):
            pybullet.changeDynamics(
                self._body,
                link,
                lateralFriction=robot.friction,
                linearDamping=0,
                angularDamping=0,
                physicsClientId=client,
            )
        self._start = pybullet.saveState(client)

    def poses(self, actions: Floats, joints=True) -> Floats:
        robot, body, client = self._robot, self._body, self._id
        J = list(range(12))
        servos = dict(
            positionGains=[self._step / (robot.lag + self._step)] * 12,
            forces=[robot.torque] * 12,
            physicsClientId=client,
        )
        out = []
        for gait in robot.gaits(actions):
            pybullet.restoreState(self._start, physicsClientId=client)
            for interval in (self._waves @ gait).reshape(50, -1, 12).tolist():
                for targets in interval:
                    pybullet.setJointMotorControlArray(
                        body, J, pybullet.POSITION_CONTROL, targets, **servos
                    )
                    pybullet.stepSimulation(client)
                p, (x, y, z, w) = pybullet.getBasePositionAndOrientation(body, client)
                out.append(
                    (
                        *p,
                        w,
                        x,
                        y,
                        z,
                        *(
                            [s[0] for s in pybullet.getJointStates(body, J, client)]
                            if joints
                            else ()
                        ),
                    )
                )
        poses = np.array(out).reshape(len(actions), 50, -1)
        poses[..., :3] -= np.einsum(
            "ij...,j->...i", rotation(np.moveaxis(poses[..., 3:7], -1, 0)), robot.torso_centre
        )
        return poses
