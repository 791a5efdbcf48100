import numpy as np
import pytest

import autotelic
from autotelic import Box


def limits(dim, clock=0.0, origin=0.5):
    box = Box([0] * dim, [1] * dim)
    return autotelic.make("limits", "sphere").allow(clock, np.zeros(dim) + origin, box, box)


def test_the_sphere_grows_from_a_tenth_to_the_farthest_corner():
    assert limits(2, origin=[0.2, 0.4]).radius == 0.1
    assert limits(2, 0.5, origin=[0.2, 0.4]).radius == pytest.approx(0.1 + 0.5 * (1.0 - 0.1))
    assert limits(2).confine(np.array([[0.8, 0.9]]))[0] == pytest.approx([0.56, 0.58])


def test_the_window_grows_about_its_centre():
    shape, box = autotelic.make("limits", "sphere", actions=True, centres=[2]), Box([0], [10])
    window = shape.allow(0.1, np.zeros(1), box.unit, box).actions
    assert [*window.low, *window.high] == pytest.approx([0, 0.2 + 0.1 + 0.3])


@pytest.mark.parametrize("dim", [2, 40])
def test_draws_lie_in_both_the_box_and_the_sphere_however_little_they_share(dim):
    low = np.full((500, dim), 0.5 + 0.099 / np.sqrt(dim))
    found, high = limits(dim), np.ones_like(low)
    assert found.admits(low, high).all()
    assert not found.admits(low + 0.01, high).any()
    points = found.draw(np.random.default_rng(0), 500, (low, high))
    assert (points >= low).all()
    assert np.linalg.norm(points - 0.5, axis=1).max() <= 0.1 + 1e-12
    assert len(np.unique(points, axis=0)) == 500


def test_centres_are_the_fullest_of_ten_bins():
    actions = np.array([[1.2, -1.0], [1.9, 1.0], [7.0, 0.9]])
    found = autotelic.make("limits", "sphere").after_pilot(actions, Box([0, -1], [10, 1]))
    assert found["centres"] == pytest.approx([1.5, 0.9])


def test_a_bare_explorer_asks_for_centres():
    box = Box([0], [1])
    with pytest.raises(autotelic.InputError, match="centres"):
        autotelic.Explorer(box, box, method="mcsagg-in-out")
