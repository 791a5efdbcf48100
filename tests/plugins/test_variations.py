import numpy as np
import pytest

import autotelic


def attempts(n, goal, start, latest):
    return autotelic.Attempts(
        np.tile(goal, (n, 1)), np.empty((n, 0)), np.full(n, start), np.full(n, latest)
    )


@pytest.fixture
def view(plane):
    explorer = plane(inverse={"use": "mean-action", "k": 2})
    explorer.observe([[0.5, 0.5], [0.1, 0.1]], [[0.3, 0.4], [0.0, 0.0]])
    return explorer.view


def test_noise_is_lambda_times_the_distance(view):
    variation = autotelic.make("variation", "distance-noise", scale=0.2)
    noise = variation.vary(attempts(5_000, [0.6, 0.8], start=0, latest=1), view) - 0.5
    assert np.abs(noise).max() == pytest.approx(0.2 * 0.5, rel=0.01)
    assert noise.std() == pytest.approx(0.1 / np.sqrt(3), rel=0.03)


@pytest.mark.parametrize("latest", [-1, 0])
def test_reaching_comes_first_and_goes_on_while_it_comes_nearer(view, latest):
    variation = autotelic.make("variation", "distance-noise")
    assert variation.vary(attempts(1, [0.6, 0.8], 0, latest), view)[0] == pytest.approx([0.3, 0.3])


@pytest.mark.parametrize("gain", [0.01, 1.0])
def test_measured_lambda_moves_an_outcome_about_as_far_as_the_goal(plane, gain):
    explorer, actions = plane(), np.random.default_rng(0).random((300, 2))
    explorer.observe(actions, gain * actions)
    goal = gain * (actions[0] + [0.005, 0])
    tried = autotelic.make("variation", "distance-noise").vary(
        attempts(2_000, goal, 0, 1), explorer.view
    )
    assert np.sqrt(((tried - actions[0]) ** 2).sum(axis=1).mean()) == pytest.approx(0.01, rel=0.05)


def test_a_goal_gets_four_rollouts_unless_it_is_reached(plane, explore):
    for robot, rollouts in [(lambda actions: actions - 5, 4), (lambda actions: actions, 1)]:
        explorer = plane(inverse={"extrapolation": 100})
        explore(explorer, robot, 200, batch=1)
        goals = explore(explorer, robot, 600, batch=1)
        assert np.median(np.unique(goals, axis=0, return_counts=True)[1]) == rollouts
