"""What the figures show, against shapes that are known."""

import numpy as np
import pytest
from matplotlib.path import Path

import autotelic
from autotelic import Box
from autotelic.report.curves import goals_within_reach
from autotelic.report.reachable import Reachable, estimate_reachable, histogram
from autotelic.report.regions import paint
from autotelic.report.series import Series
from autotelic.runs.snapshots import RegionMap


def test_the_reachable_outline_follows_a_ring_and_keeps_its_hole(tmp_path):
    rng = np.random.default_rng(0)
    radii, angles = rng.uniform(2, 3, 5_000), rng.uniform(0, 2 * np.pi, 5_000)
    outcomes = np.column_stack([1 + 2 * radii * np.cos(angles), radii * np.sin(angles)])
    explorer = autotelic.Explorer(Box([0], [1]), Box([-20, -10], [20, 10]), method="sagg-random")
    explorer.observe(rng.random((5_000, 1)), outcomes)
    explorer.save(tmp_path)
    reachable = Reachable([Series("", 0, [autotelic.load(tmp_path)])])

    lines = reachable.outline((0, 1))
    inner, outer = sorted((np.hypot((x - 1) / 2, y) for x, y in map(np.transpose, lines)), key=max)
    assert inner == pytest.approx(2, abs=0.2)
    assert outer == pytest.approx(3, abs=0.2)
    assert sum(Path(line).contains_point((6, 0)) for line in lines) == 1
    assert reachable.holds(np.array([[6, 0], [1, 0], [1, 4.0]])).tolist() == [True, False, False]


def test_uniform_goals_fall_within_reach_as_often_as_its_area_says(tmp_path):
    class Square:
        action_space, goal_space = Box([0, 0], [1, 1]), Box([0, 0], [2, 2])

        def rollout(self, actions):
            return actions

    config = {"environment": Square, "method": "sagg-random", "budget": 4_000}
    config |= {"warmup": 2_000, "variation": {"rollouts": 1}, "evaluation": {"count": 0}}
    series = [Series("", 0, [autotelic.run(config, tmp_path, report=False)])]
    rows = goals_within_reach(series, estimate_reachable(series)).table.rows
    assert [row[2] for row in rows] == list(range(2_200, 4_001, 200))
    assert np.mean([row[3] for row in rows]) == pytest.approx(1.035**2 / 4, abs=0.03)


def test_a_histogram_has_the_second_dimension_in_its_rows():
    points = np.array([[0.1, 9], [0.2, 10], [0.9, 1], [5, 5]])
    assert histogram(points, np.zeros(2), np.array([1, 10]), 2).tolist() == [[0, 1], [2, 0]]


def test_a_slice_shows_the_regions_that_it_passes_through():
    low = np.array([[0, 0, 0], [0, 0, 2], [1, 0, 2]], np.float32)
    high = np.array([[4, 4, 2], [1, 4, 4], [4, 4, 4]], np.float32)
    moment = RegionMap(
        rollouts=1, low=low, high=high, owners=np.arange(3), interest=np.ones(3), counts=np.ones(3)
    )
    view = (np.zeros(3), np.full(3, 4.0))
    assert (paint(moment, (0, 1), np.array([0, 0, 1.0]), view) == 0).all()
    for height in (2.0, 4.0):
        image = paint(moment, (0, 1), np.array([0, 0, height]), view)
        assert (image[:, : len(image) // 4] == 1).all()
        assert (image[:, len(image) // 4 :] == 2).all()
