import numpy as np
import pytest

import autotelic


class Fixed:
    """Gives each region the interest that its first goal was labelled with."""

    def progress(self, competences, times):
        return float(-competences[0]) if len(competences) else 0.0

    def interest(self, progress, counts):
        return progress


def quadrants(plane, interests, **options):
    view = plane(partitioner={"use": "grid", "bins": 2}, interest=Fixed, **options).view
    centres = (view.regions.low + view.regions.high) / 2
    view.regions.add(centres, -np.array(interests, dtype=float), np.arange(4.0))
    return view


def shares(view, name, **options):
    goals = autotelic.make("selector", name, **options).select(20_000, view)
    return np.bincount(view.regions.locate(goals), minlength=len(view.regions)) / len(goals)


@pytest.mark.parametrize(
    ("name", "interests", "expected"),
    [
        ("modes", [1, 2, 4, 1], [0.05, 0.05 + 0.8 / 4, 0.05 + 0.8 * 3 / 4, 0.05]),
        ("modes", [3, 3, 3, 3], [0.25] * 4),
        ("proportional", [1, 2, 4, 1], [1 / 8, 2 / 8, 4 / 8, 1 / 8]),
        ("proportional", [0, 0, 0, 0], [0.25] * 4),
        ("greedy", [1, 4, 4, 1], [0.05, 0.45, 0.45, 0.05]),
        ("uniform", [1, 2, 4, 1], [0.25] * 4),
    ],
)
def test_regions_are_drawn_with_the_stated_probabilities(plane, name, interests, expected):
    assert shares(quadrants(plane, interests), name) == pytest.approx(expected, abs=0.012)


def test_the_third_mode_stays_near_the_worst_goal(plane):
    view = plane().view
    view.regions.add(np.array([[0.2, 0.2], [0.7, 0.6]]), np.array([-0.1, -0.9]), np.arange(2.0))
    goals = autotelic.make("selector", "modes", anywhere=0, near_worst=1).select(100, view)
    assert np.abs(goals - [0.7, 0.6]).max() < 0.08


def test_a_merged_region_is_sampled_by_volume(plane):
    view = plane().view
    right = view.regions.split(0, 0, 0.7)
    view.regions.split(0, 0, 0.1)
    view.regions.merge(0, right)
    x = autotelic.make("selector", "proportional").select(20_000, view)[:, 0]
    assert [np.mean(x < 0.1), np.mean(x > 0.7)] == pytest.approx([1 / 8, 3 / 8], abs=0.012)


def test_regions_beyond_the_sphere_get_no_goals(plane):
    view = quadrants(plane, [1, 9, 9, 9], maturation="linear")
    assert shares(view, "modes").tolist() == [1, 0, 0, 0]


def test_frontier_starts_from_the_sparse_outcomes(plane):
    explorer, rng = plane(method="frontier"), np.random.default_rng(0)
    outcomes = np.concatenate([0.2 + 0.01 * rng.random((90, 2)), rng.random((10, 2))])
    explorer.observe(outcomes, outcomes)
    assert (autotelic.make("selector", "frontier").select(20, explorer.view).starts >= 90).all()


def test_a_repeat_is_not_novel(plane):
    explorer, rng = plane(method="frontier"), np.random.default_rng(0)
    outcomes = np.concatenate([np.full((500, 2), 0.9), 0.1 + 0.001 * rng.random((100, 2))])
    explorer.observe(rng.random((600, 2)), outcomes)
    assert (autotelic.make("selector", "frontier").select(20, explorer.view).starts >= 500).all()
