"""Inverse and forward models, and the numerics under them."""

import numpy as np
import pytest

import autotelic
from autotelic import Box
from autotelic_plugins.inverses.kriging import POWER, Kriging
from autotelic_plugins.regression import slopes
from autotelic_plugins.steering import newton_step

RNG = np.random.default_rng


def test_nearest_returns_the_action_of_the_nearest_outcome(plane):
    explorer = plane(inverse="nearest")
    explorer.observe([[0.1, 0.2], [0.3, 0.4]], [[0, 0], [1, 1]])
    assert explorer.reach([[0.6, 0.6], [0.1, 0.7]]).tolist() == [[0.3, 0.4], [0.1, 0.2]]


def test_local_linear_inverts_a_linear_robot_exactly(plane):
    matrix, actions = np.array([[0.5, 0.2], [0.1, 0.6]]), RNG(0).random((300, 2))
    explorer = plane(inverse={"extrapolation": 100})
    explorer.observe(actions, actions @ matrix)
    assert explorer.reach([0.4, 0.55] @ matrix)[0] == pytest.approx([0.4, 0.55], abs=1e-6)


def test_local_linear_uses_the_tighter_of_two_families_of_actions(plane):
    offsets = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])
    explorer = plane(inverse={"anchors": 10})
    explorer.observe(0.2 + 0.1 * offsets, 0.5 + 0.01 * offsets)
    explorer.observe(0.8 + 0.01 * offsets, 0.5 + 0.02 * offsets)
    assert explorer.reach([0.51, 0.5])[0] == pytest.approx([0.805, 0.8])


def test_mean_action_averages_phases_round_the_circle():
    phases = Box([0], [360], period=[360])
    explorer = autotelic.Explorer(phases, Box([0], [9]), method="hervouet", inverse={"k": 2})
    explorer.observe([350, 30, 180], [1, 2, 9])
    assert explorer.reach([1.4])[0] == pytest.approx([10])


def test_mean_action_goes_by_the_starting_state_too():
    line = Box([0], [10])
    explorer = autotelic.Explorer(
        line, line, context_space=line, method="hervouet", inverse={"k": 2}
    )
    explorer.observe([1, 2, 7, 9], [5, 5, 5, 5], contexts=[0, 1, 9, 10])
    assert explorer.reach([5, 5], contexts=[0, 10])[:, 0] == pytest.approx([1.5, 8])


def test_using_the_context_beats_ignoring_it(learn):
    used, ignored = (
        learn(
            autotelic.make("environment", "arm-continuing"),
            4_000,
            method="hervouet",
            inverse={"context_weight": weight},
        )
        for weight in (1, 0)
    )
    assert used < 0.7 * ignored


@pytest.mark.parametrize("shape", [(3, 8, 2), (3, 2, 8)])
def test_slopes_are_the_pseudo_inverse(shape):
    inputs, outputs = RNG(0).normal(size=shape), RNG(1).normal(size=(*shape[:2], 4))
    assert slopes(inputs, outputs) == pytest.approx(np.linalg.pinv(inputs) @ outputs, abs=1e-6)


def test_the_local_model_recalls_only_its_capacity(plane):
    explorer = plane(method="actuator-riac", forward={"capacity": 100, "ridge": 0})
    query, none = np.array([[0.3, 0.6]]), np.empty((1, 0))
    for seed, gain in enumerate([0.2, 0.9, 0.9]):
        actions = RNG(seed).random((70, 2))
        explorer.observe(actions, gain * actions)
        if seed != 1:
            assert explorer.view.predict(query, none) == pytest.approx(gain * query, abs=1e-6)


def test_a_newton_step_is_the_shortest_that_closes_the_miss():
    space, jacobian, miss = Box([0, 0], [1, 1]), np.array([[[3.0, 4.0]]]), np.array([[0.5]])

    def step(start, damping=0.0, cap=1.0):
        return newton_step(np.array([start]), jacobian, miss, np.array([damping]), cap, space)[0]

    assert step([0.5, 0.5]) == pytest.approx([0.56, 0.58])
    assert step([0.5, 0.5], damping=25) == pytest.approx([0.53, 0.54])
    assert step([0.5, 0.5], cap=0.01) == pytest.approx([0.506, 0.508])
    assert step([0.5, 1.0]) == pytest.approx([0.5 + 0.5 / 3, 1])  # The other makes up for it.


def test_kriging_between_two_points():
    points, values = np.array([[[0.0], [1.0]]]), np.array([[[1.0], [3.0]]])
    model = Kriging(points, values, np.zeros((1, 2, 1)), np.zeros(1))
    values, variances = model(np.array([[[0.0], [0.5], [1.0]]]))
    assert model.roughness[0] == pytest.approx([2])
    assert values.ravel() == pytest.approx([1, 2, 3])
    assert variances.ravel() == pytest.approx([0, 2 * (2 * 0.5**POWER - 0.5), 0], abs=1e-6)


def test_the_network_learns_through_periods_and_knows_its_slopes():
    def robot(a):  # A heading that wraps round, between two plain outcomes.
        return np.column_stack(
            [a[:, 1] * np.cos(a[:, 0]), (a[:, 0] + a[:, 1]) % (2 * np.pi), a[:, 1]]
        )

    actions = Box([-2 * np.pi, 0], [2 * np.pi, 1], period=[2 * np.pi, None])
    goals = Box([-1, 0, 0], [1, 2 * np.pi, 1], period=[None, 2 * np.pi, None])
    explorer, tried = autotelic.Explorer(actions, goals), actions.sample(RNG(0), 1_000)
    explorer.observe(tried, robot(tried))
    points, none = 0.1 + 0.8 * RNG(1).random((50, 2)), np.empty((50, 0))
    outcomes, jacobians = explorer.view.linearise(points, none)
    truth = goals.to_unit(robot(actions.from_unit(points)))
    assert goals.unit.distance(outcomes, truth).mean() < 0.01
    assert outcomes == pytest.approx(explorer.view.predict(points, none), abs=1e-5)
    assert np.median(jacobians[:, 1], axis=0) == pytest.approx([2, 1 / (2 * np.pi)], rel=0.1)
