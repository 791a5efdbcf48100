"""The quadruped's description, and what is generated from it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from autotelic_envs.quadruped.engines.reduced import rigid_body
from autotelic_envs.quadruped.formats import mjcf
from autotelic_envs.quadruped.robot import Robot, rotation

ROBOT = Robot()


def test_targets_are_eased_in_sinusoids():
    action = np.r_[np.full(12, np.pi / 6), np.full(12, 0.5)]
    targets = ROBOT.waves(0.25) @ ROBOT.gaits(action[None])[0]
    amplitudes = np.tile([0.35, 0.1, 0.1], 4)
    # At 0.25 s the easing is half done and the angle is 120°. At 4 s the angle is 30°.
    assert_allclose(targets[0], 0.5 * amplitudes * np.sqrt(3) / 2)
    assert_allclose(targets[-1], amplitudes / 2)
    assert len(targets) == 16


def test_outcomes_count_whole_turns_and_flag_only_the_rows_that_blew_up():
    yaws = np.linspace(0, -5, 50)
    poses = np.zeros((4, 50, 7))
    poses[:, :, :3] = (0.3, -0.15, 0.14)
    poses[:, :, 3], poses[:, :, 6] = np.cos(yaws / 2), np.sin(yaws / 2)
    poses[1, 20:], poses[2, -1, 0], poses[3, -1, 2] = np.nan, 1e9, 50
    assert_allclose(ROBOT.outcomes(poses), [[2, -1, -5]] + [[np.nan] * 3] * 3)


@pytest.fixture
def in_mujoco():
    mujoco = pytest.importorskip("mujoco")
    model = mujoco.MjModel.from_xml_string(mjcf(ROBOT, 0.02))
    return mujoco, model, mujoco.MjData(model)


def test_feet_are_where_mujoco_puts_them(in_mujoco):
    mujoco, model, data = in_mujoco
    rng = np.random.default_rng(0)
    quaternion, angles = rng.normal(size=4), rng.uniform(-1, 1, 12)
    quaternion /= np.linalg.norm(quaternion)
    data.qpos = np.r_[0, 0, 0, quaternion, angles]
    mujoco.mj_kinematics(model, data)
    feet = ROBOT.leg_points(angles.reshape(4, 3).T[..., None])[2][..., 0]
    assert_allclose((rotation(quaternion) @ feet).T, data.geom_xpos[1:], atol=1e-7)


def test_the_reduced_body_has_mujocos_composite_mass_and_inertia(in_mujoco):
    mujoco, model, data = in_mujoco
    mujoco.mj_forward(model, data)
    body = rigid_body(ROBOT)
    assert body.mass == pytest.approx(4.7)
    assert_allclose(body.centre, data.subtree_com[1] - (0, 0, 0.14), atol=1e-12)
    assert_allclose(body.inertia, data.crb[1, :3])
