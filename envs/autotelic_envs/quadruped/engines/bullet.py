"""PyBullet, with a long step and one call a step for all twelve servos."""

import contextlib
import os
import tempfile
import weakref
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from autotelic import Floats
from autotelic_envs.quadruped.engines import Engine
from autotelic_envs.quadruped.engines.processes import SpreadEngine
from autotelic_envs.quadruped.formats import urdf
from autotelic_envs.quadruped.robot import GRAVITY, JOINTS, POSE_SIZE, Robot, rotation


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Discard what C code writes to the standard streams."""
    with contextlib.ExitStack() as stack, Path(os.devnull).open("wb") as nowhere:
        for descriptor in (1, 2):
            with contextlib.suppress(OSError):  # The stream is closed.
                saved = os.dup(descriptor)
                stack.callback(os.close, saved)
                stack.callback(os.dup2, saved, descriptor)
                os.dup2(nowhere.fileno(), descriptor)
        yield


with _silenced():  # Its banner.
    import pybullet

_SERVOS = list(range(len(JOINTS)))


def start(robot: Robot, step: float, cores: int) -> Engine:
    """Use processes for cores, since PyBullet holds Python's lock."""
    return SpreadEngine(partial(BulletEngine, robot, step), cores)


class BulletEngine:
    """One robot on the ground, in a physics server of its own."""

    def __init__(self, robot: Robot, step: float) -> None:
        self._robot, self._waves = robot, robot.waves(step)
        self._client = client = pybullet.connect(pybullet.DIRECT)
        self._disconnect = weakref.finalize(self, pybullet.disconnect, client)
        self._body = build_world(robot, client)
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=step,
            numSolverIterations=30,
            numNonContactInnerIterations=2,
            physicsClientId=client,
        )
        self._start = pybullet.saveState(client)
        # A servo closes this share of its error in each step, which gives it the robot's lag.
        self._gains = [step / (robot.lag + step)] * len(JOINTS)

    def poses(self, actions: Floats) -> Floats:
        poses = np.empty((len(actions), self._robot.pose_count, POSE_SIZE))
        for row, gait in enumerate(self._robot.gaits(actions)):
            poses[row] = self._walk(self._waves @ gait)
        # PyBullet reports the centre of mass, and a pose holds the middle of the torso.
        axes = np.moveaxis(rotation(np.moveaxis(poses[..., 3:7], -1, 0)), (0, 1), (-2, -1))
        poses[..., :3] -= (axes * self._robot.torso_centre).sum(axis=-1)
        return poses

    def close(self) -> None:
        self._disconnect()

    def _walk(self, targets: Floats) -> list[tuple[float, ...]]:
        body, client = self._body, self._client
        drive = partial(
            pybullet.setJointMotorControlArray,
            body,
            _SERVOS,
            pybullet.POSITION_CONTROL,
            positionGains=self._gains,
            forces=[self._robot.torque] * len(JOINTS),
            physicsClientId=client,
        )
        pybullet.restoreState(self._start, physicsClientId=client)
        poses = []
        for interval in targets.reshape(self._robot.pose_count, -1, len(JOINTS)).tolist():
            for angles in interval:
                drive(angles)
                pybullet.stepSimulation(client)
            position, (x, y, z, w) = pybullet.getBasePositionAndOrientation(body, client)
            joints = pybullet.getJointStates(body, _SERVOS, client)
            poses.append((*position, w, x, y, z, *[joint[0] for joint in joints]))
        return poses


def build_world(robot: Robot, client: int) -> int:
    """Add gravity, the ground and the robot to a physics server, and return the robot's id."""
    pybullet.setGravity(0, 0, -GRAVITY, client)
    plane = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=client)
    ground = pybullet.createMultiBody(0, plane, useMaximalCoordinates=True, physicsClientId=client)
    # Bullet multiplies the frictions of two bodies.
    pybullet.changeDynamics(ground, -1, lateralFriction=1, physicsClientId=client)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "quadruped.urdf")
        path.write_text(urdf(robot), encoding="utf-8")
        body = pybullet.loadURDF(
            str(path),
            (0, 0, robot.height),
            flags=pybullet.URDF_USE_INERTIA_FROM_FILE,
            physicsClientId=client,
        )
    for link in [-1, *_SERVOS]:
        pybullet.changeDynamics(
            body,
            link,
            lateralFriction=robot.friction,
            linearDamping=0,
            angularDamping=0,
            physicsClientId=client,
        )
    return body
