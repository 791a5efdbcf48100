"""Inputs that have broken learners of this kind, tried on every method."""

import json
import subprocess
import sys

import numpy as np
import pytest

import autotelic
from autotelic import Box
from autotelic.host.registry import installed

METHODS = [entry.name for entry in installed().of_kind("method")]
QUICK = {"frontier": {"forward": {"width": 8, "depth": 1, "steps": 0.1}}}
QUICK["hervouet"] = {"partitioner": {"chance": 1}}  # Or so short a run would split nothing.
ACTIONS, GOALS = Box([-1] * 7, [1] * 7), Box([-1, -1], [1, 1])

WITH_REGIONS = [name for name in METHODS if "partitioner" in autotelic.make("method", name).parts]

every_method = pytest.mark.parametrize("method", METHODS)
with_regions = pytest.mark.parametrize("method", WITH_REGIONS)


def arm(actions):
    angles = np.cumsum(actions, axis=1)
    return np.column_stack([np.cos(angles).mean(axis=1), np.sin(angles).mean(axis=1)])


def build(method, actions=ACTIONS, goals=GOALS):
    parts = dict(QUICK.get(method, {}))
    if autotelic.make("method", method).limits.get("actions"):
        parts["limits"] = {"centres": actions.low + actions.width / 2}
    return autotelic.Explorer(actions, goals, method=method, horizon=200, **parts)


def explore(explorer, batches, robot=arm, size=8):
    tried = []
    for _ in range(batches):
        trials = explorer.ask(size)
        explorer.tell(trials, robot(trials.actions))
        tried += trials.actions.tolist()
    return np.array(tried)


@every_method
def test_nan_and_infinite_rows_are_failed_trials_and_the_rest_are_learned(method, tmp_path):
    def faulty(actions):
        outcomes = arm(actions)
        outcomes[3, 0], outcomes[5] = np.nan, np.inf
        return outcomes

    explorer = build(method)
    actions = explore(explorer, 10, faulty)
    assert (explorer.rollouts, explorer.failures, len(explorer.view.memory)) == (80, 20, 60)
    assert np.isfinite([*actions, *explorer.reach([[0.5, 0.5]])]).all()
    assert np.isfinite(explorer.view.competences).all()
    explorer.save(tmp_path)
    saved = autotelic.load(tmp_path)
    assert (np.flatnonzero(saved.failed) % 8).tolist() == [3, 5] * 10
    assert np.isnan(saved.competences[saved.failed]).all()


@every_method
def test_whole_batches_may_fail_at_the_start_and_later(method):
    explorer = build(method)
    for robot in (lambda actions: arm(actions) * np.nan, arm) * 2:
        assert np.isfinite(explore(explorer, 4, robot)).all()
    assert explorer.failures == 64


@every_method
def test_integers_lists_and_float32_give_what_float64_gives(method):
    def tried(bound, convert):
        explorer = build(method, goals=Box([bound(0)] * 2, [bound(10)] * 2))
        return explore(explorer, 6, lambda actions: convert(np.rint(5 + 5 * arm(actions))))

    exact = tried(float, np.float64)
    for convert in (np.ndarray.tolist, np.int32, np.float32):
        np.testing.assert_array_equal(tried(int, convert), exact)
    assert (exact != np.rint(exact)).any()


@with_regions
def test_a_batch_that_splits_a_region_leaves_each_goal_in_the_region_that_holds_it(method):
    explorer = build(method)
    explore(explorer, 12, size=200)
    regions = explorer.view.regions
    assert len(regions) > 1
    assert regions.counts.sum() >= len(explorer.view.competences) > 0
    for region in range(len(regions)):
        points, boxes = regions.history(region).points[:, None], regions.boxes(region)
        inside = (regions.low[boxes] <= points) & (points <= regions.high[boxes])
        assert inside.all(axis=2).any(axis=1).all()


@every_method
def test_identical_outcomes_do_not_stall_it(method):
    explorer = build(method)
    actions = explore(explorer, 10, lambda actions: np.full((len(actions), 2), 0.25), size=50)
    assert explorer.rollouts == 500
    assert (np.abs([*actions, *explorer.reach([[0.25, 0.25], [1, 1]])]) <= 1).all()
    if method in WITH_REGIONS:
        assert len(explorer.view.regions) < 100


def test_a_repeat_is_not_novel():
    explorer = build("sagg-random")
    explorer.observe(np.zeros((500, 7)), np.full((500, 2), 0.25))
    support = explorer.support([[0.25, 0.25], [0.5, 0.25]])
    assert support.gaps.tolist() == [0, 0.25]
    assert support.outside.tolist() == [False, True]


@with_regions
@pytest.mark.parametrize("goals", [10, 1_000])
def test_constant_competence_is_no_progress(method, goals):
    regions = build(method).view.regions
    progress = regions.progress_of(np.full(goals, -0.3), np.arange(1.0, goals + 1))
    assert progress == pytest.approx(0, abs=1e-12)


@every_method
def test_three_thousand_dimensions_of_action_stay_within_bounds(method):
    explorer = build(method, actions=Box([-1] * 3_000, [1] * 3_000))
    actions = explore(explorer, 4, lambda actions: actions[:, :2])
    assert actions.shape == (32, 3_000)
    assert (np.abs(actions) <= 1).all()


def test_a_seed_gives_the_same_actions_in_another_process_whatever_the_global_seed():
    code = (
        "import json, runpy, sys, numpy; numpy.random.seed(7); t = runpy.run_path(sys.argv[1])\n"
        "print(json.dumps({m: t['explore'](t['build'](m), 6).tolist() for m in t['METHODS']}))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", code, __file__], capture_output=True, check=True
    )
    for method, actions in json.loads(printed.stdout).items():
        assert explore(build(method), 6).tolist() == actions, method


@every_method
def test_outcomes_outside_the_goal_space_are_kept_and_locked_dimensions_stay(method):
    actions = Box([-1] * 6 + [0.5], [1] * 6 + [0.5])
    explorer = build(method, actions, Box([0, 0], [0.1, 0]))
    tried = explore(explorer, 8)
    assert (tried[:, 6] == 0.5).all()
    np.testing.assert_allclose(explorer.support(arm(tried)).outcomes, arm(tried))
