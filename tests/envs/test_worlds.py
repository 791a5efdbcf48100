import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from autotelic import InputError, make
from autotelic_envs.canvas import GOAL

WORLDS = ["tools", "dice", "workshop", "magnet"]


def world(name, **options):
    return make("environment", name, **options)


def of(group, robot, outcomes):
    return outcomes[..., list(robot.goal_space.groups[group])]


def random_actions(robot, n):
    return robot.action_space.sample(np.random.default_rng(0), n)


@pytest.mark.parametrize("name", WORLDS)
def test_wanderers_ignore_the_action_and_ornaments_never_move(name):
    robot = world(name, wanderers=1, ornaments=2)
    outcomes = robot.rollout(random_actions(robot, 1).repeat(2000, axis=0))
    assert list(robot.goal_space.groups)[-3:] == ["wanderer1", "ornament1", "ornament2"]
    assert_allclose(outcomes[:, -6:-4].std(axis=0), 0.5, rtol=0.06)
    assert (outcomes[:, -4:] == 1).all()


@pytest.mark.parametrize("name", WORLDS)
def test_outcomes_stay_in_the_goal_space_and_do_not_depend_on_batching(name):
    together, single = world(name, wanderers=1), world(name, wanderers=1)
    actions = 1.2 * random_actions(together, 2000)
    outcomes = together.rollout(actions)
    assert np.abs(outcomes).max() <= 1.5
    assert_allclose(outcomes[:20], [single.rollout([action])[0] for action in actions[:20]])
    assert single.rollout(actions[:0]).shape == (0, outcomes.shape[1])


@pytest.mark.parametrize("name", WORLDS)
def test_an_action_with_nan_fails_alone(name):
    robot = world(name)
    actions = random_actions(robot, 2)
    actions[0, 0] = np.nan
    assert_array_equal(np.isnan(robot.rollout(actions)).mean(axis=1), [1, 0])


@pytest.mark.parametrize(
    ("name", "group", "options"),
    [
        ("tools", "hand", {}),
        ("tools", "stick2", {"grip": 0.5}),
        ("tools", "toy1", {"grip": 0.5}),
        ("dice", "ball", {}),
        ("workshop", "lever3", {}),
        ("magnet", "iron", {}),
    ],
)
def test_the_goals_and_what_random_actions_reach_cover_each_other(name, group, options):
    robot = world(name, **options)
    goals = world(name).test_goals[group]
    actions = random_actions(robot, 5_000 if name == "tools" else 50_000)
    reached = np.unique(of(group, robot, robot.rollout(actions)), axis=0)
    extent = np.ptp(goals, axis=0).max()
    assert KDTree(reached).query(goals)[0].max() < 0.08 * extent
    assert KDTree(goals).query(reached)[0].max() < 0.2 * extent


@pytest.mark.parametrize("name", WORLDS)
def test_the_goals_depend_on_no_seed_and_use_none_of_its_numbers(name):
    robot, other = world(name), world(name)
    other.rng = np.random.default_rng(1)
    before = robot.rng.bit_generator.state
    for group, goals in robot.test_goals.items():
        assert_array_equal(goals, other.test_goals[group])
    assert robot.rng.bit_generator.state == before


@pytest.mark.parametrize("name", WORLDS)
def test_a_film_moves_and_marks_only_the_goal_that_is_set(name):
    robot = world(name)
    goal = np.full(robot.goal_space.dim, np.nan)
    goal[:2] = -1, 1
    first, *_, last = robot.frames(random_actions(robot, 1)[0], goal)
    rows, columns = np.nonzero((last == GOAL).all(axis=2))
    assert len(rows)
    assert max(rows.max(), columns.max()) < len(last) / 3
    assert (first != last).any()


def test_a_goal_with_one_free_coordinate_is_drawn_as_a_line():
    goal = np.full(24, np.nan)
    goal[0] = -1
    last = world("workshop").frames(np.zeros(25), goal)[-1]
    assert (last == GOAL).all(axis=2).sum(axis=0).max() > 0.8 * len(last)


@pytest.mark.parametrize("goal", [[0, 0], [np.inf] * 26])
def test_a_film_refuses_a_goal_that_does_not_fit(goal):
    with pytest.raises(InputError, match="26 numbers"):
        world("tools").frames(np.zeros(16), goal)


def test_a_square_shot_rolls_the_ball_straight_and_back_off_the_cushion():
    # The ball is at (−0.14, −0.5), and rolls 3.5 at full power. The cushion is 1.9 away.
    outcomes = world("dice").rollout([[-0.1, 0, -0.5], [-0.1, 0, 1]])
    assert_allclose(outcomes[:, :2], [[-0.14, 0.375], [-0.14, -0.2]])


def test_a_half_ball_shot_sends_the_ball_off_at_thirty_degrees():
    outcome = world("dice").rollout([[(-0.14 - 0.065) / 1.4, 0, 0]])[0]
    rolled = 1.75 * np.cos(np.pi / 6)
    assert_allclose(outcome[:2], [-0.14 + rolled / 2, -0.5 + rolled * np.cos(np.pi / 6)])


def test_only_the_die_that_is_hit_is_noisy():
    spreads = world("dice").rollout([[0.1, 0, 0]] * 2000).std(axis=0)
    assert_allclose(spreads, [0, 0, 0.5, 0.5] + [0] * 16, atol=0.03)


def test_the_switch_runs_one_machine_at_a_time():
    robot, motors = world("workshop"), [1] + [0] * 23
    snake, lever = robot.rollout([[-1, *motors], [1, *motors]])
    assert_allclose(snake[:2], [-1.2 * np.sin(1), 0.25 + 1.2 * np.cos(1)])
    assert_allclose(lever[-2:], [1.3 - 0.16 * np.sin(0.4), -1.35 + 0.16 * np.cos(0.4)])
    assert_array_equal(snake[2:], robot.origin[2:])
    assert_array_equal(lever[:-2], robot.origin[:-2])


def test_the_change_frees_the_iron_and_alters_nothing_else():
    robot = world("magnet", change_at=50, wanderers=0)
    actions = random_actions(robot, 1000)
    actions[:, 3:] = 0  # Put down with the arm straight up.
    unset = robot.rollout(actions)
    robot.set_time(49)
    before = robot.rollout(actions)
    robot.set_time(50)
    after = robot.rollout(actions)
    assert_allclose(np.unique(before[:, :4], axis=0), [[-0.8, 0.3, 0.8, 0.3], [0, 1.4, 0.8, 0.3]])
    assert_allclose(np.unique(after[:, 2:4], axis=0), [[0, 1.4], [0.8, 0.3]])
    assert_array_equal(before[:, :2], after[:, :2])
    assert_array_equal(unset, after)
