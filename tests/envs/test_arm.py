import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares
from scipy.spatial import KDTree

from autotelic import InputError, make


def arm(name="arm", **options):
    return make("environment", name, **options)


def test_tip_is_the_sum_of_links_along_cumulative_angles():
    # Links of 4/7, 2/7 and 1/7 that point up, then right, then down.
    tips = arm(joints=3, ratio=2, limit=2).rollout([[np.pi / 2, -np.pi / 2, -np.pi / 2], [0, 0, 0]])
    assert_allclose(tips, [[2 / 7, 3 / 7], [1, 0]], atol=1e-12)


def test_a_long_steeply_tapered_arm_still_has_length_one():
    assert_allclose(arm(joints=3000, ratio=0.01).rollout(np.zeros((1, 3000))), [[1, 0]])


def test_noise_has_its_spread_and_does_not_depend_on_batching():
    actions = np.zeros((2000, 7))
    together = arm(noise=0.1).rollout(actions)
    single = arm(noise=0.1)
    assert_array_equal(together[:9], [single.rollout(actions[:1])[0] for _ in range(9)])
    assert_allclose(together.std(axis=0), 0.1, rtol=0.06)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"joints": 1},
        {"joints": 2, "limit": 3.0},
        {"joints": 5, "limit": 0.3, "ratio": 1.5},
        {"joints": 20, "limit": 0.1, "goal_range": 0.9},
    ],
    ids=str,
)
def test_an_optimiser_reaches_the_test_goals(options):
    robot = arm(**options)
    space, rng = robot.action_space, np.random.default_rng(0)
    assert np.abs(robot.test_goals).max() <= robot.goal_range

    def misses(goal):
        for start in space.sample(rng, 20):
            fit = least_squares(
                lambda q: robot.rollout(q[None])[0] - goal, start, bounds=(space.low, space.high)
            )
            yield np.linalg.norm(fit.fun)

    for goal in robot.test_goals[:12]:
        assert any(miss < 1e-3 for miss in misses(goal))


@pytest.mark.parametrize("joints", [2, 50, 100])
def test_goals_of_a_supple_arm_fill_the_disc_evenly(joints):
    goals = arm(joints=joints, limit=np.pi).test_goals
    areas = (goals**2).sum(axis=1)  # Uniform in [0, 1] for points that are uniform in the disc.
    # Cells that the rim cuts through hold a goal too, which tilts the spread a little outward.
    assert_allclose(np.quantile(areas, [0.25, 0.5, 0.75]), [0.25, 0.5, 0.75], atol=0.12)
    assert areas.max() > 0.99
    assert abs(areas[:100].mean() - areas.mean()) < 0.08


def test_goals_cover_wherever_random_actions_go_and_ignore_the_seed():
    robot = arm(rng=np.random.default_rng(1))
    tips = robot.rollout(robot.action_space.sample(np.random.default_rng(0), 5000))
    assert KDTree(robot.test_goals).query(tips)[0].max() < 0.12
    assert_array_equal(robot.test_goals, arm(rng=np.random.default_rng(2), noise=1).test_goals)


def test_each_copy_goes_on_from_where_it_is_and_stops_at_its_limit():
    robot = arm("arm-continuing", joints=1, stride=0.6)
    robot.rollout([[0.6], [-0.2]])
    tips = robot.rollout([[0.6]])
    assert_allclose(tips, [[np.cos(1), np.sin(1)]])
    assert_allclose(robot.contexts(3), [[1], [-0.2], [0]])


def test_a_failed_trial_leaves_its_copy_in_place():
    robot = arm("arm-continuing", joints=2)
    robot.set_contexts([[0.1, 0.2], [0.3, 0.4]])
    tips = robot.rollout([[np.nan, 0.5], [0.1, 0.1]])
    assert np.isnan(tips).all(axis=1).tolist() == [True, False]
    assert_allclose(robot.contexts(2), [[0.1, 0.2], [0.4, 0.5]])


def test_state_and_pickling_keep_the_copies():
    robot, twin = arm("arm-continuing"), arm("arm-continuing")
    actions = robot.action_space.sample(np.random.default_rng(0), 4)
    robot.rollout(actions)
    twin.set_state(robot.get_state())
    pickled = pickle.loads(pickle.dumps(robot))
    expected = robot.rollout(actions)
    assert_array_equal(twin.rollout(actions), expected)
    assert_array_equal(pickled.rollout(actions), expected)


def test_each_test_goal_is_one_action_from_its_context():
    robot = arm("arm-continuing", stride=0.2)
    actions = np.stack(np.meshgrid(*[np.linspace(-0.2, 0.2, 17)] * 3), axis=-1).reshape(-1, 3)
    for goal, context in zip(robot.test_goals[:30], robot.test_contexts, strict=False):
        robot.set_contexts(np.tile(context, (len(actions), 1)))
        assert np.linalg.norm(robot.rollout(actions) - goal, axis=1).min() < 0.015


@pytest.mark.parametrize("name", ["arm", "arm-continuing"])
def test_frames_show_the_goal_where_it_is_and_the_arm_moving(name):
    robot = arm(name, joints=3)
    frames = robot.frames([0.5, 0.5, 0.5], [-0.5, 0.5])
    rows, columns = np.nonzero((frames[0] == (213, 94, 0)).all(axis=2))
    assert rows.max() < frames[0].shape[0] / 2
    assert columns.max() < frames[0].shape[1] / 2
    assert (frames[0] != frames[-1]).any()
    line = (robot.frames([0.5, 0.5, 0.5], [np.nan, 0.5])[0] == (213, 94, 0)).all(axis=2)
    assert line.sum(axis=1).max() > line.shape[1] / 2


@pytest.mark.parametrize(
    "options",
    [{"joints": 0}, {"joints": 10**6}, {"limit": 0}, {"noise": -1}, {"ratio": 0}],
    ids=str,
)
def test_senseless_options_are_refused_by_name(options):
    with pytest.raises(InputError, match=next(iter(options))):
        arm(**options)


def test_actions_of_the_wrong_shape_are_refused():
    with pytest.raises(InputError, match=r"\(n, 7\)"):
        arm().rollout(np.zeros((2, 1)))
