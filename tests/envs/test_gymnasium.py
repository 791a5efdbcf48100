import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from autotelic import InputError, load, make

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces


class Slider(gymnasium.Env):
    """Adds up its two controls, counts its steps, and ends when the first sum reaches `wall`."""

    action_space = spaces.Box(-1, 3, (2,), np.float64)
    observation_space = spaces.Dict(
        place=spaces.Box(-np.inf, np.inf, (2,), np.float64),
        time=spaces.Box(0, 10, (1,), np.float64),
    )

    def __init__(self, wall=np.inf):
        self.wall = wall

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = {"place": np.zeros(2), "time": np.zeros(1)}
        return self.state, {}

    def step(self, control):
        assert self.action_space.contains(control)
        self.state["place"] += control
        self.state["time"] += 1
        return self.state, 0, self.state["place"][0] >= self.wall, False, {}


@pytest.fixture(autouse=True)
def _registered():
    gymnasium.register("Slider-v0", Slider)
    yield
    del gymnasium.registry["Slider-v0"]


def wrap(**options):
    return make("environment", "gymnasium", **options)


def slider(**options):
    return wrap(**{"id": "Slider-v0", "steps": 5, "low": [-9] * 3, "high": [9] * 3} | options)


def test_knots_are_joined_by_straight_lines():
    # The controls are 0, 1, 2, 1.5, 1 and -1, -1, -1, 1, 3.
    assert_allclose(slider(knots=3).rollout([[0, -1, 2, -1, 1, 3]]), [[5.5, 1, 5]])


def test_linear_feedback_sees_rescaled_observations():
    # The first control follows time, which is -1 and then -0.8; the second follows the first sum.
    first = 1 + 2 * np.tanh(-1 + 0.5), 1 + 2 * np.tanh(-0.8 + 0.5)
    second = 1, 1 + 2 * np.tanh(2 * first[0])
    outcomes = slider(policy="linear", steps=2).rollout([[0, 0, 1, 0.5, 2, 0, 0, 0]])
    assert_allclose(outcomes, [[sum(first), sum(second), 2]])


def test_an_early_end_gives_the_last_state_before_any_reset():
    outcomes = slider(knots=1, arguments={"wall": 4}).rollout([[2, 1], [0.5, 1], [np.nan, 0]])
    assert_allclose(outcomes, [[4, 2, 2], [2.5, 5, 5], [np.nan] * 3])


def test_a_real_environment_matches_a_plain_loop():
    robot = wrap(id="Pendulum-v1", steps=20, knots=1, outcomes=[2, 0], start=3)
    plain = gymnasium.make("Pendulum-v1")
    for torque, outcome in ((1.5, robot.rollout([[1.5]])[0]), (0, robot.origin)):
        plain.reset(seed=3)
        for _ in range(20):
            observation, *_ = plain.step(np.float32([torque]))
        assert_array_equal(outcome, observation[[2, 0]])
    assert robot.goal_space.high.tolist() == [8, 1]


def test_starts_are_alike_unless_random_and_then_follow_the_generator():
    actions = np.zeros((3, 10))
    assert np.ptp(wrap(steps=20).rollout(actions), axis=0).max() == 0
    together, single = (wrap(steps=20, random_starts=True) for _ in range(2))
    outcomes = together.rollout(actions)
    assert len(np.unique(outcomes[:, 0])) == 3
    assert_array_equal(outcomes, [single.rollout(actions[:1])[0] for _ in range(3)])


def test_it_works_after_pickling_and_after_closing():
    robot, actions = wrap(steps=20), np.ones((1, 10))
    expected = robot.rollout(actions)
    assert_array_equal(pickle.loads(pickle.dumps(robot)).rollout(actions), expected)
    robot.close()
    assert_array_equal(robot.rollout(actions), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": "CartPole-v1"}, "not continuous"),
        ({"id": "Pendulun-v1"}, "Did you mean.*Pendulum"),
        ({"id": "no_such_package:Robot-v0"}, "pip install no_such_package"),
        ({"arguments": {"colour": 1}}, "colour"),
        ({"id": "Slider-v0"}, '"steps"'),
        ({"id": "Slider-v0", "steps": 5, "outcomes": [2, 1]}, 'Entry 1.*"low" and "high"'),
        ({"outcomes": [2]}, "from 0 to 1"),
        ({"outcomes": []}, "from 0 to 1"),
        ({"low": [0]}, "each of the 2 outcomes"),
    ],
)
def test_what_cannot_work_is_refused_with_the_fix(options, message):
    with pytest.raises(InputError, match=message):
        wrap(**options)


def run_reacher(folder, *, without=()):
    (folder / "run.toml").write_text(
        'method = "sagg-riac"\nbudget = 40\nevaluation.count = 0\n[environment]\n'
        'use = "gymnasium"\nid = "Reacher-v5"\noutcomes = [8, 9]\nlow = [-1, -1]\nhigh = [1, 1]\n'
    )
    code = f"import sys; sys.modules.update(dict.fromkeys({without})); import autotelic.cli as c"
    words = ["run", "run.toml", "--out", "out", "--no-report"]
    command = [sys.executable, "-c", f"{code}; c.main()", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_gymnasiums_mujoco_robots_run_with_what_the_extra_installs(tmp_path):
    done = run_reacher(tmp_path)
    assert done.returncode == 0, done.stderr
    outcomes = load(tmp_path / "out").outcomes
    assert outcomes.shape == (40, 2)
    # The fingertip stays within the arm's 0.21 m of its base, so any two lie within twice that.
    assert 0.05 < np.ptp(outcomes, axis=0).max() <= 0.42


@pytest.mark.parametrize("module", ["imageio", "mujoco", "gymnasium"])
def test_a_missing_package_gets_its_pip_command_in_plain_text(tmp_path, module):
    done = run_reacher(tmp_path, without=(module,))
    assert done.returncode == 2
    assert 'pip install "gymnasium[mujoco]' in done.stderr
    assert "\\" not in done.stderr
    assert "Traceback" not in done.stderr
