import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from autotelic import make
from autotelic_envs.worlds.tools.mechanics import fetching, move

HAND, STICKS, TOYS = [0, 1], [[-1.10355, 0.60355], [1.10355, 0.60355]], [[-0.55, 1.1], [0.9, 1]]


def places(action, **options):
    return make("environment", "tools", **options).rollout(action.reshape(1, 16))[0, :10]


def test_at_rest_the_hand_points_up_and_nothing_is_moved():
    assert_allclose(places(np.zeros(16)), np.ravel([HAND, *STICKS, *TOYS]), atol=1e-5)


@pytest.mark.parametrize("side", [0, 1])
def test_a_fetched_toy_ends_at_the_tip_of_its_stick(side):
    action = fetching(side)
    action[:3, -1] = -0.5, 0, -0.5  # Two links point right, and the last one down.
    expected = np.array([[0.8, -0.2], *STICKS, *TOYS])
    expected[[1 + side, 3 + side]] = 0.8, -0.7
    assert_allclose(places(action, grip=1e-6), expected.ravel(), atol=1e-5)


def test_an_open_gripper_takes_nothing_and_opening_it_later_drops_nothing():
    never, early = fetching(0), fetching(0)
    never[3], early[3, 1:] = -1, -1
    assert_allclose(places(never)[2:], np.ravel([*STICKS, *TOYS]), atol=1e-5)
    assert_allclose(places(early)[[2, 3, 6, 7]], [0, 1.5, 0, 1.5], atol=1e-9)


def test_the_hand_keeps_its_first_stick_which_cannot_move_the_other_toy():
    action = fetching(0)
    action[:, 1:3] = fetching(1)[:, :2]
    movement = move(action.reshape(1, 16), grip=0.15)
    assert np.abs(movement.joints[0, :, -1] - (0.75 + 0.25j)).min() < 0.15
    assert np.abs(movement.tips[0, :, 0] - (0.9 + 1j)).min() < 0.15
    assert_array_equal(movement.held[0, -1], [True, False])
    assert not movement.stuck[..., 1].any()


def test_a_film_shows_the_same_contacts_as_a_rollout():
    actions = np.random.default_rng(0).uniform(-1, 1, (300, 16))
    rollout, film = move(actions, 0.2), move(actions, 0.2, substeps=2)
    assert rollout.stuck.any()
    assert_allclose(film.toys[:, ::2], rollout.toys)
