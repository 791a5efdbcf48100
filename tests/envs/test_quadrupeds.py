"""What every simulator of the quadruped must do, on the real simulators."""

import contextlib
import pickle
from functools import cache

import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from autotelic import InputError, make
from autotelic_envs.quadruped import search
from autotelic_envs.quadruped.robot import ACTION_SPACE, GOAL_SPACE, Robot

SIMULATORS = ["fast", "mujoco", "brax", "pybullet"]
GAITS = ACTION_SPACE.sample(np.random.default_rng(0), 128)

each_simulator = pytest.mark.parametrize("simulator", SIMULATORS)


def quadruped(simulator, **options):
    if simulator != "fast":
        pytest.importorskip(simulator)
    return make("environment", f"quadruped-{simulator}", **options)


@cache
def walked(simulator):
    return quadruped(simulator).rollout(GAITS)


@each_simulator
def test_random_gaits_go_as_far_as_in_the_paper(simulator):
    assert_allclose(walked(simulator).std(axis=0), [1.67, 0.95, 0.53], rtol=0.3)


@pytest.mark.parametrize("simulator", SIMULATORS[:-1])
def test_simulators_agree_with_pybullet(simulator):
    assert (np.corrcoef(walked(simulator).T, walked("pybullet").T).diagonal(3) > 0.8).all()


@pytest.mark.parametrize("simulator", ["fast", "mujoco", "pybullet"])
def test_the_default_step_is_close_to_a_fine_one(simulator):
    fine = quadruped(simulator, step=0.005).rollout(GAITS[:32])
    errors = (walked(simulator)[:32] - fine) / walked(simulator).std(axis=0)
    assert 0 < np.median(np.sqrt((errors**2).mean(axis=1))) < 0.15


@each_simulator
def test_without_amplitude_it_stays_at_the_origin(simulator):
    robot = quadruped(simulator)
    assert_allclose(robot.rollout(GAITS[:1] * np.repeat([1, 0], 12))[0], robot.origin, atol=0.005)


@each_simulator
def test_a_rollout_leaves_no_trace_and_hardly_depends_on_its_batch(simulator):
    robot = quadruped(simulator)
    a, b, again = (robot.rollout(GAITS[[row]])[0] for row in (0, 1, 0))
    assert_array_equal(a, again)
    assert_allclose([a, b], walked(simulator)[:2], atol=robot.tolerance, rtol=0)


@each_simulator
def test_cores_change_no_bit(simulator):
    with contextlib.closing(quadruped(simulator, cores=2)) as robot:
        assert_array_equal(robot.rollout(GAITS[:53]), quadruped(simulator).rollout(GAITS[:53]))


@each_simulator
def test_a_row_that_is_not_finite_fails_alone(simulator):
    robot, actions = quadruped(simulator), GAITS[:12].copy()
    actions[3, 5], actions[5, 20] = np.nan, np.inf
    expected = walked(simulator)[:12].copy()
    expected[[3, 5]] = np.nan
    assert_allclose(robot.rollout(actions), expected, atol=robot.tolerance, rtol=0)
    assert robot.rollout(actions[:0]).shape == (0, 3)


def test_a_gait_that_blows_mujoco_up_fails_alone(tmp_path, monkeypatch):
    pytest.importorskip("mujoco")
    from autotelic_envs.quadruped.engines.mujoco_c import MujocoEngine

    monkeypatch.chdir(tmp_path)  # MuJoCo logs its warning there.
    robot, actions = attrs.evolve(Robot(), torque=1e30), GAITS[:3].copy()
    actions[1, 12:] = 1e9
    outcomes = robot.outcomes(MujocoEngine(robot, 0.02, 1).poses(actions))
    assert np.isnan(outcomes).sum(axis=1).tolist() == [0, 3, 0]


@each_simulator
def test_copies_do_not_disturb_each_other(simulator):
    first = quadruped(simulator)
    expected = first.rollout(GAITS[:2])
    second = pickle.loads(pickle.dumps(first))
    assert_array_equal(second.rollout(GAITS[:2]), expected)
    second.close()
    assert_array_equal(first.rollout(GAITS[:2]), expected)
    assert_array_equal(second.rollout(GAITS[:2]), expected)


@each_simulator
def test_goals_lie_far_beyond_random_gaits_on_every_side(simulator):
    goals = quadruped(simulator).test_goals
    assert goals.shape == (500, 3)
    assert_array_equal(GOAL_SPACE.clip(goals), goals)
    far = 4 * walked(simulator).std(axis=0)
    assert (goals[:100].max(axis=0) > far).all()
    assert (goals[:100].min(axis=0) < -far).all()


def test_the_search_reaches_farther_than_chance_and_keeps_true_outcomes():
    robot, rng = quadruped("fast"), np.random.default_rng(0)
    gaits, reached = search.search(robot, 8 * search.BATCH, rng)
    assert_allclose(robot.rollout(gaits[:32]), GOAL_SPACE.from_unit(reached[:32]), atol=1e-6)
    random = robot.rollout(ACTION_SPACE.sample(rng, 8 * search.BATCH))
    assert (np.ptp(GOAL_SPACE.from_unit(reached), axis=0) > np.ptp(random, axis=0)).all()


def test_flukes_do_not_become_goals():
    class Erratic:
        def rollout(self, actions):
            """Only gaits whose first amplitude is high repeat."""
            return actions[:, 12:15] + (actions[:, 12:13] < 0.5) * 1e4 * actions[:, :3]

    goals = search.repeatable_goals(Erratic(), GAITS, np.random.default_rng(0))
    assert len(goals) > 40
    assert (np.abs(goals - 0.5) <= 0.5).all()


@each_simulator
def test_frames_follow_the_walk_and_mark_the_goal(simulator):
    gait = GAITS[walked(simulator)[:, 0].argmax()]
    frames = quadruped(simulator).frames(gait, [12, 0, 0])

    def column_of(colour, frame):
        return np.nonzero((frame == colour).all(axis=2))[1].mean()

    head = [column_of((86, 180, 233), frame) for frame in (frames[0], frames[-1])]
    assert head[0] + 30 < head[1] < column_of((213, 94, 0), frames[-1])


def test_a_goal_with_a_free_heading_has_a_flag_and_no_arrow():
    def marked(goal):
        return (quadruped("fast").frames(GAITS[0], goal)[0] == (213, 94, 0)).all(axis=2).sum()

    assert marked([6, np.nan, np.nan]) > 0
    assert marked([6, 0, np.nan]) < marked([6, 0, 0])


def test_a_step_that_does_not_fit_is_refused_with_one_that_does():
    with pytest.raises(InputError, match=r"Try 0\.0266666"):
        quadruped("fast", step=0.03)


@pytest.mark.parametrize("lower", [False, True])
def test_the_factorisation_that_brax_is_given_matches_numpys(lower):
    pytest.importorskip("brax")
    from autotelic_envs.quadruped.engines.brax_mjx import cho_factor, jnp

    root = np.random.default_rng(0).normal(size=(18, 18))
    matrix = root @ root.T + np.eye(18)
    factor, said = cho_factor(jnp.asarray(matrix, np.float32), lower)
    assert said == lower
    assert_allclose(factor, np.linalg.cholesky(matrix, upper=not lower), atol=1e-5)
