"""Changing only what a stepping stone can spare."""

import numpy as np
import pytest

from autotelic import Box, Explorer
from autotelic_plugins.variations import stepping_stones as stones


def test_kin_share_a_value_that_is_not_at_a_bound():
    parent = np.array([[0.2, 0.4, 1.0]])
    others = np.array([[0.9, 0.9, 1.0], [0.2, 0.5, 0.5], parent[0], [0.2 + 1e-16, 0.4, 0.1]])
    rows, related = stones.kin_of(parent, others)
    assert rows[related].tolist() == [3, 1]


def test_a_dimension_changes_as_often_as_the_square_of_its_spread():
    offsets = np.array([[[0.3, 0, -0.2, 0], [-0.1, 0, 0, 0]], np.zeros((2, 4))])
    assert stones.chances(offsets) == pytest.approx(
        np.array([[1.05, 0.25, 0.45, 0.25], [0.25] * 4])
    )


def test_at_least_one_dimension_changes_but_never_a_locked_one():
    chances, draws = np.array([[0.5, 0.1, 0.0]] * 2), np.array([[0.4, 0.05, 0.1], [0.9, 0.15, 0.1]])
    assert stones.subset(chances, draws).tolist() == [[True, True, False], [False, True, False]]


def test_a_step_like_the_kin_has_their_covariance():
    offsets, related = np.array([[[1.0, 2], [3, 0], [0, 0]]]), np.array([[True, True, False]])
    step = stones.like_kin(offsets, related, np.array([[2.0, -1, 5]]))
    assert step[0] == pytest.approx([-1 / 2**0.5, 4 / 2**0.5])


@pytest.mark.parametrize("jitter", [0, 0.002])
@pytest.mark.parametrize("seed", [0, 1])
def test_it_finds_what_may_change_in_any_order_of_actions(seed, jitter):
    """Four of ten actions are a key. With the key, two others place a toy."""
    rng = np.random.default_rng(seed)
    order, key = rng.permutation(10), rng.uniform(0.2, 0.8, 4)

    def robot(actions):
        held = (np.abs(actions[:, order[:4]] - key) < 0.02).all(axis=1, keepdims=True)
        return np.where(held, actions[:, order[4:6]], 0) + rng.normal(0, jitter, (len(held), 2))

    goals = rng.random((200, 2))
    gaps = []
    for share in (0.85, 0):
        explorer = Explorer(
            Box([0] * 10, [1] * 10),
            Box([0, 0], [1, 1], groups={"toy": [0, 1]}),
            seed=seed,
            warmup=64,
            inverse="nearest",
            variation={"stones": share},
            forward={"width": 8, "depth": 1, "steps": 0.1},
        )
        for batch in range(27):
            if batch == 2:
                shown = np.full((1, 10), 0.5)
                shown[0, order[:4]] = key
                explorer.observe(shown, robot(shown))
            trials = explorer.ask(32)
            explorer.tell(trials, robot(trials.actions))
        gaps.append(explorer.support(goals, on="toy").gaps.mean())
    assert gaps[0] < min(0.06, gaps[1] / 2)


def test_reach_does_not_steer_a_toy_out_of_its_grasp():
    rng = np.random.default_rng(0)

    def robot(actions):
        held = (np.abs(actions[:, :2] - 0.5) < 0.01).all(axis=1, keepdims=True)
        return np.where(held, actions[:, 2:] + 20 * (actions[:, :2] - 0.5), 0)

    grasps = np.hstack([rng.uniform(0.49, 0.51, (300, 2)), rng.random((300, 2))])
    actions = rng.permutation(np.vstack([grasps, rng.random((900, 4))]))
    explorer = Explorer(Box([0] * 4, [1] * 4), Box([-1, -1], [2, 2], groups={"toy": [0, 1]}))
    explorer.observe(actions, robot(actions))
    goals = rng.uniform(-0.2, 1.2, (200, 2))
    reached = robot(explorer.reach(goals, on="toy"))
    assert reached.all()
    misses = np.linalg.norm(reached - goals, axis=1)
    assert misses.mean() < 1.1 * explorer.support(goals, on="toy").gaps.mean()
