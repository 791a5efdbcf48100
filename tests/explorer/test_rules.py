"""Small rules of the learning loop, against values worked out by hand."""

import numpy as np
import pytest

from autotelic import Box, Explorer, InputError

SQUARE = Box([0, 0], [1, 1])


def build(method="sagg-random", **options):
    return Explorer(SQUARE, SQUARE, method=method, **options)


def test_observed_failed_and_pending_trials_all_count_towards_the_warm_up():
    explorer = build(warmup=10)
    explorer.observe([[0.1, 0.1], [0.2, 0.2]], [[0.5, 0.5], None])
    assert np.isnan(explorer.ask(5).goals).all()
    assert np.isnan(explorer.ask(5).goals[:, 0]).tolist() == [True] * 3 + [False] * 2


def test_the_competence_of_an_action_is_minus_the_squared_error_of_its_prediction():
    class Zero:
        def fit(self, memory):
            pass

        def predict(self, actions, contexts, memory):
            return np.zeros((len(actions), 2))

    explorer = build("actuator-riac", forward=Zero, warmup=0)
    explorer.observe([0.5, 0.5], [0.5, 0.5])
    explorer.tell(explorer.ask(1), [0.3, 0.4])
    assert explorer.view.competences == pytest.approx([-0.25])


def test_an_outcome_that_blew_up_in_either_direction_is_a_failure():
    trials = build().observe(np.zeros((4, 2)), [[2e12, 0], [0, -2e12], [-np.inf, 0], [-1e11, 1e11]])
    assert trials.status.tolist() == ["failed"] * 3 + ["succeeded"]


def test_the_latest_successes_are_the_last_that_were_told():
    explorer = build()
    explorer.observe(np.zeros((4, 2)), [[0.1, 0], [0.2, 0], None, [0.4, 0]])
    assert explorer.view.memory.trials("succeeded", 2).outcomes[:, 0].tolist() == [0.2, 0.4]


def test_a_trial_that_is_listed_twice_is_refused():
    explorer = build()
    explorer.ask(2)
    with pytest.raises(InputError, match="listed twice"):
        explorer.tell([0, 0], np.zeros((2, 2)))
    assert explorer.pending.ids.tolist() == [0, 1]


def test_the_context_that_the_robot_started_from_instead_is_what_is_learned():
    explorer = build(context_space=Box([0], [10]))
    trials = explorer.ask(1, contexts=[2])
    trials.contexts[0] = 7
    explorer.tell(trials, [0.5, 0.5])
    assert explorer.view.memory.contexts.tolist() == [[0.7]]


def test_the_same_search_finds_an_outcome_that_has_come_since():
    explorer, goal = build(), np.array([[0.9, 0.9]])
    for row, outcome in enumerate([[0.1, 0.1], [0.8, 0.8]]):
        explorer.observe([0, 0], outcome)
        assert explorer.view.memory.nearest(goal)[1].tolist() == [[row]]
