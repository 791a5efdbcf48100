"""Choosing among groups, and what each group keeps."""

import numpy as np
import pytest

import autotelic
from autotelic import Box, Explorer

ACTIONS = Box([0] * 3, [1] * 3)
GROUPS = {"hand": [0, 1], "noise": [2, 3], "still": [4]}
OUTCOMES = Box([0] * 5, [1] * 5, groups=GROUPS)
QUICK = {"forward": {"width": 8, "depth": 1, "steps": 0.1}, "inverse": "nearest", "warmup": 32}


def explore(explorer, batches, size=32):
    rng = np.random.default_rng(0)
    for _ in range(batches):
        trials = explorer.ask(size)
        others = rng.normal(0.5, 0.15, (size, 2)), np.full((size, 1), 0.5)
        outcomes = np.hstack([trials.actions[:, :2], *others])
        explorer.tell(trials, outcomes[:, : explorer.goal_space.dim])
    return explorer


def shares(explorer):
    return (~np.isnan(explorer.trials.goals[200:, [0, 2, 4]])).mean(axis=0)


def toy(outcomes, **parts):
    explorer = Explorer(
        Box([0], [1]), Box([0], [1], groups={"toy": [0]}), method="modular-active", **parts
    )
    explorer.observe(np.linspace(0, 1, len(outcomes))[:, None], np.array(outcomes)[:, None])
    return explorer


def test_the_default_leaves_noise_and_what_never_moves():
    explorer = explore(Explorer(ACTIONS, OUTCOMES, **QUICK), 20)
    assert shares(explorer)[0] > 0.8
    hand, noise, still = (len(group.view.memory) for group in explorer.learner.groups)
    assert (hand > 500, noise < 200, still) == (True, True, 1)


def test_a_strangers_measure_changes_what_the_default_does():
    class Last:
        def progress(self, competences, times):
            return 0.0

        def interest(self, progress, counts):
            return 1.0 * (np.arange(len(counts)) == len(counts) - 1)

    explorer = explore(Explorer(ACTIONS, OUTCOMES, interest=Last, **QUICK), 20)
    assert shares(explorer) == pytest.approx([0.1 / 3, 0.1 / 3, 0.9 + 0.1 / 3], abs=0.04)


def test_without_groups_a_measure_draws_the_default_to_its_regions():
    class Leftward:
        def progress(self, competences, times):
            return float(np.mean(competences)) if len(competences) else 0.0

        def interest(self, progress, counts):
            return progress

        def score(self, goals, outcomes, view):
            return 1.0 * (goals[:, 0] < 0.5)

    plane = Box([0, 0], [1, 1])
    plain, drawn = (
        (explore(Explorer(ACTIONS, plane, **QUICK, **more), 30).trials.goals[300:, 0] < 0.5).mean()
        for more in ({}, {"interest": Leftward})
    )
    assert plain < 0.6 < 0.75 < drawn


@pytest.mark.parametrize("size", [1, 3, 16])
def test_the_first_random_actions_are_tried_twice(size):
    actions = explore(Explorer(ACTIONS, OUTCOMES, **QUICK), 16 // size, size).trials.actions
    repeats = np.isclose(actions[1:], actions[:-1]).all(axis=1)
    assert (1 + np.flatnonzero(repeats)).tolist() == [1, 3, 5, 7, 9]


def test_noise_is_found_at_once_after_a_log_without_repeats():
    log = explore(Explorer(ACTIONS, OUTCOMES, method="modular-random"), 4).trials
    explorer = Explorer(ACTIONS, OUTCOMES, **QUICK)
    explorer.observe(log.actions, log.outcomes)
    explore(explorer, 1)
    assert [group.view.memory.noise > 0 for group in explorer.learner.groups] == [0, 1, 0]


def test_an_outcome_counts_once_and_the_rest_are_idle():
    explorer = toy([0.5, 0.5, 0.9, 0.5, 0.9, 0.1, 0.5])
    memory = explorer.learner.groups[0].view.memory
    assert memory.outcomes[:, 0].tolist() == [0.5, 0.9, 0.1]
    assert memory.actions[:, 0] == pytest.approx([0, 2 / 6, 5 / 6])
    assert memory.trials("succeeded", 2).times.tolist() == [3, 6]
    assert memory.trials("idle").times.tolist() == [2, 4, 5, 7]
    assert memory.trials("idle", 3).times.tolist() == [4, 5, 7]
    assert (memory.idle, explorer.learner.groups[0].view.rollouts) == (4, 7)
    assert explorer.support([[0.0]], on="toy").outcomes.tolist() == [[0.1]]


def test_an_idle_rollout_takes_the_place_of_one_that_is_withdrawn():
    explorer = toy([0.5, 0.9, 0.5, 0.9, 0.1])
    explorer.withdraw(explorer.trials[1])
    assert explorer.reach([[0.9]], on="toy").tolist() == [[0.75]]


def test_improvement_is_how_much_nearer_a_goal_came():
    view, measure = (
        toy([0.2, 0.5]).learner.groups[0].view,
        autotelic.make("interest", "improvement"),
    )
    scores = measure.score(np.array([[1.0], [0.0]]), np.array([[0.8], [0.4]]), view)
    assert scores == pytest.approx([0.3, 0])
    windowed = autotelic.make("interest", "improvement", window=2)
    assert windowed.progress(np.array([9, 0.3, 0.1]), np.arange(3.0)) == pytest.approx(0.2)


def test_discovery_is_the_gap_to_earlier_outcomes_less_the_noise():
    explorer, measure = toy([0.1, 0.5]), autotelic.make("interest", "discovery")
    view, outcomes = explorer.learner.groups[0].view, np.array([[0.9], [0.52]])
    assert measure.score(outcomes, outcomes, view) == pytest.approx([0.4, 0.02])
    for action in (0.3, 0.4, 0.6, 0.7):
        explorer.observe([[action]] * 2, [[0.2], [0.3]])
    assert measure.score(outcomes, outcomes, view) == pytest.approx([0.3, 0])


def test_a_toy_that_moves_by_chance_is_interesting_at_once():
    explorer = toy([0.5, 0.5], interest="discovery")
    assert explorer.learner.interest().tolist() == [0]
    explorer.observe([[0.3], [0.4]], [[0.5], [0.8]])
    assert explorer.learner.interest() == pytest.approx([0.3])
    assert explorer.learner.groups[0].history[:, 1].tolist() == [4]


def test_modular_babbling_adds_noise_of_one_size_to_the_nearest_action():
    explorer = Explorer(
        Box([0], [10]), Box([0], [1]), method="modular-random", warmup=0, variation={"fresh": 0}
    )
    explorer.observe([[5.0]], [[0.5]])
    actions = explorer.ask(2000).actions
    assert (actions.mean(), actions.std()) == pytest.approx((5, 0.25), abs=0.02)
