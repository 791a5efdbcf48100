import numpy as np
import pytest

import autotelic
from autotelic import Box
from autotelic.explorer.limits import most_used


def limits(dim, **options):
    box = Box([0] * dim, [1] * dim)
    return autotelic.Explorer(box, box, method="mcsagg-out", **options).view.limits


def test_the_sphere_grows_from_a_tenth_to_the_farthest_corner():
    found = limits(2, origin=[0.2, 0.4])
    assert found.radius == 0.1
    found.set_clock(0.5)
    assert found.radius == pytest.approx(0.1 + 0.5 * (1.0 - 0.1))
    found.set_clock(1)
    assert found.radius == np.inf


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
    assert most_used(actions, Box([0, -1], [10, 1])) == pytest.approx([1.5, 0.9])


def test_a_bare_explorer_asks_for_centres():
    box = Box([0], [1])
    with pytest.raises(autotelic.InputError, match="centres"):
        autotelic.Explorer(box, box, method="mcsagg-in-out")
