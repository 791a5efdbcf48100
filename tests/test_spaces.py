import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autotelic import Box, Explorer, InputError

TURN = 2 * np.pi
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@st.composite
def boxes(draw):
    """Boxes with ordinary, locked, and wholly or partly periodic dimensions."""
    low = np.array(draw(st.lists(st.floats(-100, 100), min_size=1, max_size=4)))
    width = np.array([draw(st.just(0) | st.floats(0.01, 100)) for _ in low])
    turns = [draw(st.sampled_from([0, 0, 1, 2.5])) for _ in low]
    return Box(low, low + width, period=[length or None for length in width * turns])


def points_about(box, n=20):
    return box.low + np.random.default_rng(0).uniform(-3, 3, (n, box.dim)) * (box.width + 1)


def holds(box, points):
    return ((box.low <= points) & (points <= box.high)).all()


@quick
@given(boxes())
def test_samples_lie_inside_and_survive_the_unit_box(box):
    points = box.sample(np.random.default_rng(0), 20)
    assert holds(box, points)
    assert holds(box, box.from_unit(np.ones(box.dim)))
    np.testing.assert_allclose(box.from_unit(box.to_unit(points)), points, atol=1e-9)


@quick
@given(boxes())
def test_clipping_gives_the_nearest_point_inside(box):
    points = points_about(box)
    clipped, others = box.clip(points), box.sample(np.random.default_rng(1), len(points))
    assert holds(box, clipped)
    np.testing.assert_array_equal(box.clip(clipped), clipped)
    assert (box.distance(points, clipped) <= box.distance(points, others) + 1e-9).all()


@quick
@given(boxes())
def test_distance_is_a_metric_that_ignores_whole_periods(box):
    a, b, c = points_about(box, 30).reshape(3, 10, box.dim)
    np.testing.assert_allclose(box.distance(a, b), box.distance(b, a), atol=1e-9)
    np.testing.assert_allclose(box.distance(a + 3 * box.cycle, b), box.distance(a, b), atol=1e-9)
    assert (box.distance(a, c) <= box.distance(a, b) + box.distance(b, c) + 1e-9).all()


@quick
@given(boxes())
def test_a_box_survives_json(box):
    assert Box(**json.loads(json.dumps(box.to_dict()))) == box


@quick
@given(boxes(), boxes(), st.sampled_from(["sagg-riac", "actuator-riac", "mcsagg-out", "hervouet"]))
def test_actions_and_goals_stay_inside_any_spaces(actions, goals, method):
    explorer = Explorer(actions, goals, method=method, horizon=100)
    mixing = np.random.default_rng(0).normal(size=(actions.dim, goals.dim))
    for _ in range(5):
        trials = explorer.ask(12)
        assert holds(actions, trials.actions)
        assert holds(goals, trials.goals[~np.isnan(trials.goals[:, 0])])
        explorer.tell(trials, goals.low + actions.to_unit(trials.actions) @ mixing * goals.width)
    assert holds(actions, explorer.reach(points_about(goals)))


def test_phases_meet_at_the_seam():
    box = Box([0, 0], [TURN, TURN], period=[TURN, None])
    near = np.array([[0.1, 0.1], [TURN - 0.1, TURN - 0.1]])
    np.testing.assert_allclose(box.difference(near[0], near[1]), [0.2, 0.2 - TURN])
    assert box.distance(box.mean(near), np.array([0, np.pi])) == pytest.approx(0, abs=1e-9)
    np.testing.assert_allclose(box.clip(np.array([-0.1, -0.1])), [TURN - 0.1, 0])


def test_integer_bounds_truncate_nothing():
    assert Box([0, 0], [10, 10]).from_unit(np.array([0.25, 0.55])).tolist() == [2.5, 5.5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 0], [1]), "same length"),
        (([], []), "1 to 100,000"),
        (([0] * 100_001, [1] * 100_001), "1 to 100,000"),
        (([0], [np.inf]), "finite"),
        (([np.nan], [1]), "finite"),
        (([-1.7e308], [1.7e308]), "finite"),
        (([0, 2], [1, 1]), "Dimension 1"),
        ((["low"], [1]), "numbers"),
        (([0, 0], [1, 1], "xy"), "names"),
        (([0, 0], [1, 1], ["x", "x"]), "names"),
        (([0], [1], 5), "names"),
        (([0, 0], [1, 1], None, TURN), "period"),
        (([0, 0], [1, 1], None, [0, None]), "period"),
    ],
)
def test_a_wrong_box_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Box(*arguments)
