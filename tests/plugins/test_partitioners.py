import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import autotelic
from autotelic_plugins.partitioners.graph import contrast


def add(regions, points, competences, start=0):
    regions.add(np.array(points), np.array(competences), start + 1.0 + np.arange(len(points)))


def test_the_tree_cuts_between_a_learning_side_and_a_flat_one(plane):
    regions = plane(partitioner={"candidates": 500}, interest={"window": 30}).view.regions
    x = np.tile([0.1, 0.9, 0.3, 0.7, 0.2, 0.8], 5)
    points = np.column_stack([x, np.full(30, 0.5)])
    competences = np.where(x < 0.5, np.linspace(-1, 0, 30), -1.0)
    add(regions, points[:29], competences[:29])
    assert len(regions) == 1
    add(regions, points[29:], competences[29:], 29)
    assert regions.counts.tolist() == [15, 15]
    assert 0.3 < regions.high[0, 0] <= 0.7
    assert regions.progress[0] > 0 == regions.progress[1]


def test_one_large_batch_is_split_until_no_region_is_full(plane):
    regions, rng = plane().view.regions, np.random.default_rng(0)
    add(regions, rng.random((1000, 2)), -rng.random(1000))
    assert regions.counts.max() < 30
    assert regions.counts.sum() == 1000


@pytest.mark.parametrize("name", ["tree", "graph"])
def test_identical_goals_are_never_split(plane, name):
    regions = plane(partitioner=name).view.regions
    for i in range(500):
        add(regions, [[0.3, 0.3]], [-(i % 7) / 7], i)
    assert regions.counts.tolist() == [500]


def test_mu_matches_the_formula():
    assert contrast(0.5, 0.2, -0.1) == pytest.approx(3)
    assert contrast(0.0, 0.0, 0.0) == 0
    assert contrast(0.1, -0.1, 0.0) > 1e6


def test_the_graph_merges_distant_regions_with_like_progress(plane):
    regions = plane(partitioner="graph", interest="timestamped").view.regions
    regions.split(0, 0, 2 / 3)
    regions.split(0, 0, 1 / 3)
    x = np.tile([0.1, 0.5, 0.9], 12)
    add(regions, np.column_stack([x, x]), np.where(x == 0.5, -1, np.linspace(-1, 0, 36)))
    left, middle, right = regions.locate(np.array([[0.1, 0.1], [0.5, 0.5], [0.9, 0.9]]))
    assert left == right != middle
    assert regions.history(left).times.tolist() == [t for t in range(1, 37) if t % 3 != 2]


def test_the_graph_leaves_an_even_region_whole_where_the_tree_splits_it(plane):
    sizes = {}
    for name in ("graph", "tree"):
        regions = plane(partitioner=name, interest="timestamped").view.regions
        add(regions, np.random.default_rng(0).random((60, 2)), np.full(60, -0.5))
        sizes[name] = len(regions)
    assert sizes["graph"] == 1 < sizes["tree"]


def noisy_regions(plane, seed, learning, strips=1, **options):
    """Return regions after 600 goals, whose competence rises where x < `learning`."""
    graph = {"use": "graph", **options}
    regions = plane(partitioner=graph, interest="timestamped", seed=seed).view.regions
    for edge in range(strips - 1, 0, -1):
        regions.split(0, 0, edge / strips)
    rng = np.random.default_rng(seed)
    for time in range(0, 600, 8):
        points = rng.random((8, 2))
        learned = 0.5 * time / 600 * (points[:, 0] < learning)
        add(regions, points, rng.normal(-0.8, 0.1, 8) + learned, time)
    return regions


@pytest.mark.parametrize("learning", [0, 1])
def test_the_graph_declines_splits_that_chance_explains(plane, learning):
    assert sum(len(noisy_regions(plane, seed, learning)) - 1 for seed in range(10)) <= 1
    assert len(noisy_regions(plane, 0, learning, chance=1, merge_below=0)) > 3


@pytest.mark.parametrize("strips", [1, 8])
@pytest.mark.parametrize("seed", range(3))
def test_the_graph_parts_what_is_learned_from_noise_and_merges_the_rest(plane, seed, strips):
    regions = noisy_regions(plane, seed, 0.5, strips)
    left, right = regions.locate(np.array([[0.2, 0.5], [0.8, 0.5]]))
    assert 2 <= len(regions) <= 4
    assert regions.progress[left] > 3 * abs(regions.progress[right])


def test_the_grid_has_equal_cells(plane):
    regions = plane(partitioner={"use": "grid", "bins": 4}).view.regions
    assert regions.high - regions.low == pytest.approx(np.full((16, 2), 0.25))


def test_a_grid_too_fine_is_refused(plane):
    with pytest.raises(autotelic.InputError, match="fewer bins"):
        plane(24, method="actuator-riac", partitioner={"use": "grid", "bins": 3})


@settings(max_examples=40, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), steps=st.lists(st.sampled_from("asm"), max_size=40))
def test_regions_tile_the_space_and_hold_every_goal_once(seed, steps):
    """Goals arrive (a), which the graph may split and merge for, among forced splits and merges."""
    rng, box = np.random.default_rng(seed), autotelic.Box([0] * 3, [1] * 3)
    graph = {"size": 6, "rest": 2, "merge_below": 0.9, "chance": 1}
    regions = autotelic.Explorer(box, box, method="hervouet", partitioner=graph).view.regions
    added = 0
    for step in steps:
        region = int(rng.integers(len(regions)))
        if step == "a":
            add(regions, rng.integers(0, 9, (12, 3)) / 8, -rng.random(12), added)
            added += 12
        elif step == "s":
            each, dimension = regions.boxes(region)[0], rng.integers(3)
            regions.split(region, dimension, (regions.low + regions.high)[each, dimension] / 2)
        elif region:
            regions.merge(region, int(rng.integers(region)))

    assert (regions.high - regions.low).prod(axis=1).sum() == pytest.approx(1)
    probes = rng.random((200, 1, 3))
    holds = ((regions.low <= probes) & (probes < regions.high)).all(axis=2)
    assert (holds.sum(axis=1) == 1).all()
    assert regions.owners[holds.argmax(axis=1)].tolist() == regions.locate(probes[:, 0])
    histories = [regions.history(region) for region in range(len(regions))]
    assert sorted(np.concatenate([h.times for h in histories])) == list(range(1, added + 1))
    for region, history in enumerate(histories):
        assert set(regions.locate(history.points)) <= {region}
        assert regions.boxes(region) == np.flatnonzero(regions.owners == region).tolist()
        assert (np.diff(history.times) > 0).all()
        assert regions.counts[region] == len(history.times)
        assert regions.progress[region] == regions.progress_of(history.competences, history.times)
