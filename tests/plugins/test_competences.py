import numpy as np
import pytest

import autotelic


@pytest.mark.parametrize(
    ("goal", "outcome", "expected"),
    [
        ([0.6, 0.8], [0.6, 0.5], -0.3),
        ([0.06, 0.08], [0.06, 0.05], -0.3),  # The paper's 100 m and 1 km: the same share is left.
        ([0.6, 0.8], [0.6, 0.76], 0.0),  # Within the tolerance.
        ([0.03, 0.04], [1.0, 1.0], -1.0),
        ([0.0, 0.0], [0.5, 0.5], 0.0),  # The goal is the origin.
    ],
)
def test_relative_competence_is_the_share_of_the_way_left(plane, goal, outcome, expected):
    judge = autotelic.make("competence", "relative")
    value = judge.competence(np.array([goal]), np.array([outcome]), plane().view)
    assert value == pytest.approx([expected])


def test_squared_competence(plane):
    judge = autotelic.make("competence", "squared")
    value = judge.competence(np.array([[0.5, 0.5]]), np.array([[0.2, 0.1]]), plane().view)
    assert value == pytest.approx([-0.25])


def test_hindsight_files_each_outcome_as_a_goal_reached(plane, explore):
    explorer = plane(competence={"hindsight": True}, warmup=16)
    explore(explorer, lambda actions: actions / 10, 176)
    assert explorer.view.regions.counts.sum() == len(explorer.view.competences) + 160


def named(**competence):
    actions = autotelic.Box([-10, -10], [10, 10], ["speed", "lean"])
    outcomes = autotelic.Box([0, 0], [1, 90], ["x", "tilt"], groups={"place": ["x"]})
    parts = {"competence": competence, "variation": {"rollouts": 1}, "warmup": 0}
    return autotelic.Explorer(actions, outcomes, method="sagg-riac", **parts)


@pytest.mark.parametrize("use", ["relative", "squared"])
def test_a_goal_is_reached_only_within_the_requirements(use):
    explorer = named(use=use, requirements={"lean": [-2, 2], "tilt": [0, 10]})
    explorer.observe([0, 0], [0, 0])
    trials = explorer.ask(5)
    trials.actions[:, 1] = [2, 3, 0, -4, 0]
    explorer.tell(trials, np.column_stack([trials.goals[:, 0], [5, np.nan, 15, 11, 90]]))
    assert explorer.view.competences == pytest.approx([0, -0.5, -0.5 - 0.1, -1])


@pytest.mark.parametrize(
    ("requirements", "message"),
    [
        ({"tlit": [0, 1]}, 'Did you mean "tilt"'),
        ({"tilt": [1, 0]}, "finite range"),
        ({"tilt": 1}, "each value is a list of 2"),
    ],
)
def test_a_faulty_requirement_is_refused_before_any_rollout(requirements, message):
    with pytest.raises(autotelic.InputError, match=message):
        named(requirements=requirements)
