"""Driving an Explorer by hand: results that come late, out of order, twice or never."""

import tempfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import autotelic
from autotelic import Box, Explorer, InputError
from autotelic.host.registry import installed

ARM = autotelic.make("environment", "arm", goal_range=1)
NEEDS = {
    "frontier": {"forward": {"width": 8, "depth": 1, "steps": 0.1}},  # To be quick.
    "mcsagg-in-out": {"limits": {"centres": [0] * 7}},
}
STEP = st.tuples(
    st.sampled_from(["ask", "ask", "tell", "tell", "fail", "lose", "observe", "reload"]),
    st.integers(0, 9),
)


def build(method="sagg-riac", **options):
    options |= NEEDS.get(method, {})
    return Explorer(ARM.action_space, ARM.goal_space, method=method, horizon=200, **options)


def play(method, steps, *, disturbed):
    """Follow the steps, and return the actions. If disturbed, also reach, save and load."""
    explorer, rng = build(method, warmup=3), np.random.default_rng(0)
    waiting, asked, told = [], [], 0
    with tempfile.TemporaryDirectory() as folder:
        for step, n in [*steps, ("ask", 4)]:
            if step == "ask":
                trials = explorer.ask(n)
                asked += trials.actions.tolist()
                waiting += [trials[: n // 2], trials[n // 2 :][::-1]]
            elif step == "observe":
                actions = ARM.action_space.sample(rng, n)
                explorer.observe(actions, ARM.rollout(actions))
                told += n
            elif step == "reload":
                if disturbed:
                    explorer.save(folder)
                    explorer = Explorer.load(folder)
            elif waiting and (trials := waiting.pop(n % len(waiting))) and step != "lose":
                outcomes = ARM.rollout(trials.actions)
                explorer.tell(trials, outcomes if step == "tell" else outcomes * np.nan)
                told += len(trials)
            if disturbed and explorer.rollouts > explorer.failures:
                explorer.reach([[0.5, 0.5]])
            assert explorer.rollouts == told
    return asked


@pytest.mark.parametrize("method", [entry.name for entry in installed().of_kind("method")])
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(steps=st.lists(STEP, min_size=12, max_size=30))
def test_any_order_gives_valid_actions_that_reaching_and_reloading_do_not_change(method, steps):
    actions = play(method, steps, disturbed=False)
    assert (np.abs(actions) <= 1).all()
    assert play(method, steps, disturbed=True) == actions


def test_it_learns_when_results_come_late_shuffled_and_sometimes_never():
    explorer, rng, waiting = build(), np.random.default_rng(0), []
    for _ in range(120):
        waiting += explorer.ask(8)
        rng.shuffle(waiting)
        while len(waiting) > 30:
            trial = waiting.pop()
            if rng.random() > 0.2:
                explorer.tell(trial, ARM.rollout(trial.actions))
    goals = ARM.test_goals[:50]
    assert np.linalg.norm(ARM.rollout(explorer.reach(goals)) - goals, axis=1).mean() < 0.15


def test_a_refused_tell_changes_nothing_and_can_be_made_again():
    explorer = build()
    trials = explorer.ask(4)
    outcomes = ARM.rollout(trials.actions)
    for arguments, message in [
        ((trials, outcomes[:3]), r"shape \(4, 2\)"),
        ((trials, outcomes.T), r"shape \(4, 2\)"),
        ((trials, "far"), "numbers"),
        ((trials.actions, outcomes), "observe"),
        ((trials[[0, 0]], outcomes[:2]), "once"),
        ((trials, outcomes, [{}] * 3), "4 dicts"),
        ((trials, outcomes, {"force": [1, 2, 3]}), "3 entries for 4"),
        ((trials, outcomes, {"port": object()}), "metadata must hold"),
    ]:
        with pytest.raises(InputError, match=message):
            explorer.tell(*arguments)
    explorer.tell(trials, outcomes)
    with pytest.raises(InputError, match="told before"):
        explorer.tell(trials[1], outcomes[1])
    assert explorer.rollouts == 4


@pytest.mark.parametrize(
    "metadata",
    [
        [{"day": "Monday", "force": 1}, {"day": "Monday", "force": 2}],
        {"day": "Monday", "force": np.array([1, 2])},
        {"day": ("Monday", "Monday"), "force": range(1, 3)},
        pd.DataFrame({"day": "Monday", "force": [1, 2]}),
    ],
)
def test_metadata_comes_as_rows_or_as_columns(metadata, tmp_path):
    explorer = build()
    explorer.observe(np.zeros((2, 7)), np.zeros((2, 2)), metadata=metadata)
    explorer.save(tmp_path)
    notes = {0: {"day": "Monday", "force": 1}, 1: {"day": "Monday", "force": 2}}
    assert autotelic.load(tmp_path).metadata == notes


def test_what_the_robot_did_instead_is_what_is_learned():
    explorer = build(inverse="nearest")
    trials = explorer.ask(1)
    trials.actions[:] = 0.25
    explorer.tell(trials, [0.5, 0.5])
    assert explorer.reach([0.5, 0.5]).tolist() == [[0.25] * 7]


def test_demonstrations_alone_are_enough_to_reach():
    explorer = build()
    with pytest.raises(InputError, match="observe"):
        explorer.reach([0, 0])
    actions = ARM.action_space.sample(np.random.default_rng(0), 1_000)
    explorer.observe(actions, ARM.rollout(actions))
    goals = ARM.rollout(actions[:20])
    assert np.linalg.norm(ARM.rollout(explorer.reach(goals)) - goals, axis=1).mean() < 0.05


def test_a_goal_beyond_all_outcomes_gets_the_best_action_and_is_marked():
    explorer = build()
    actions = ARM.action_space.sample(np.random.default_rng(0), 1_000)
    explorer.observe(actions, ARM.rollout(actions))
    goals = [[0.7, 0.2], [3, 0], [1e300, 0]]
    support = explorer.support(goals[:2])
    assert support.outside.tolist() == [False, True]
    assert support.gaps[1] == pytest.approx(2, abs=0.1)
    assert ARM.rollout(explorer.reach(goals))[1, 0] > 0.8


def test_contexts_are_required_with_a_context_space_and_refused_without():
    with pytest.raises(InputError, match="context_space"):
        build().ask(1, contexts=[[0]])
    explorer = build(context_space=Box([0], [10]), inverse="nearest")
    with pytest.raises(InputError, match="contexts="):
        explorer.ask(1)
    explorer.observe([[0.5] * 7, [-0.5] * 7], np.zeros((2, 2)), contexts=[1, 9])
    assert explorer.reach(np.zeros((2, 2)), contexts=[9, 1])[:, 0].tolist() == [-0.5, 0.5]


def test_a_demonstration_outside_the_bounds_is_kept_but_never_an_answer(caplog):
    space = autotelic.Box([0, 0], [1, 360], period=[None, 360])
    explorer = autotelic.Explorer(
        space, autotelic.Box([0], [9]), method="sagg-riac", inverse="nearest"
    )
    explorer.observe([[1.0001, 370], [2, 0]], [4, 5])
    assert (explorer.rollouts, explorer.failures) == (2, 1)
    assert "outside the action space, the first in row 1" in caplog.text
    assert explorer.reach([5])[0] == pytest.approx([1, 10])


def test_late_trials_may_be_told_as_a_list():
    line = autotelic.Box([0], [1])
    explorer = autotelic.Explorer(line, line, method="sagg-riac", inverse="nearest")
    trials = explorer.ask(3)
    explorer.tell([trials[2], trials[0]], [0.2, 0.9])
    assert (explorer.reach([0.9, 0.2]) == trials.actions[[0, 2]]).all()
