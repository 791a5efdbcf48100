"""Tests are fair, are what they claim to be, and leave learning alone."""

import json
import re

import numpy as np
import pytest

import autotelic
from autotelic.storage.files import read_tree, write_tree

SETTINGS = [{"count": 0, "every": 1000}, {"count": 7, "every": 24, "search": 100}]


def assert_same_rollouts(run, **config):
    untested, tested = (run(str(i), evaluation=each, **config) for i, each in enumerate(SETTINGS))
    assert untested.error is None
    assert len(tested.evaluations) == 5
    np.testing.assert_array_equal(untested.actions, tested.actions)
    np.testing.assert_array_equal(untested.outcomes, tested.outcomes)


def test_testing_never_changes_the_rollouts_of_any_method(method, run):
    assert_same_rollouts(run, method=method)


@pytest.mark.parametrize("name", ["arm", "arm-continuing"])
def test_testing_never_changes_a_noisy_environment(name, run, parts):
    environment = {"use": name, "noise": 0.02}
    assert_same_rollouts(run, environment=environment, interest=f"{parts.file}:Moody")


def test_testing_never_changes_an_environment_with_a_hidden_state(run, parts):
    class Secretive(parts.Plain):
        def __init__(self):
            self._noise = np.random.default_rng(0)

        def rollout(self, actions):
            return super().rollout(actions) + self._noise.normal(0, 0.01, (len(actions), 2))

    assert_same_rollouts(run, environment=Secretive)


def test_testing_never_changes_an_inverse_model_that_draws_random_numbers(run):
    class Sampling:
        def __init__(self, rng):
            self.rng = rng

        def reach(self, goals, contexts, view):
            return view.action_space.sample(self.rng, len(goals))

    assert_same_rollouts(run, inverse=Sampling)


def test_the_error_is_the_mean_distance_for_the_proposed_actions(run):
    result = run(environment="arm")
    arm, goals = autotelic.make("environment", "arm"), result.test_goals
    outcomes = arm.rollout(autotelic.Explorer.load(result.folder).reach(goals))
    np.testing.assert_array_equal(goals, arm.test_goals[:5])
    assert result.error == pytest.approx(np.linalg.norm(outcomes - goals, axis=1).mean())
    assert result.summary["scaled_error"] == pytest.approx(result.error / 10)


def test_tests_come_after_whole_batches_and_at_the_end(run):
    result = run(budget=100, evaluation={"count": 3, "every": 30})
    assert [test.rollouts for test in result.evaluations] == [32, 64, 96, 100]
    assert [regions.rollouts for regions in result.regions] == [32, 64, 96, 100]


@pytest.mark.parametrize("far", [False, True])
def test_a_failed_test_misses_by_the_diagonal_or_by_the_worst_success(far, run, parts):
    class Fussy(parts.Plain):
        test_goals = np.array([[0.01, 0], [0, 0.01]])

        def rollout(self, actions):
            if len(actions) == 2:
                return np.array([[np.nan] * 2, [0, 7.01 if far else 0.51]])
            return super().rollout(actions)

    summary = run(environment=Fussy).summary
    expected = 7 if far else (8**0.5 + 0.5) / 2
    assert summary["failed_tests"] == 1
    assert [summary["error"], summary["nearest_error"]] == pytest.approx([expected] * 2)
    assert summary["scaled_error"] == pytest.approx(expected / 2)


class Reckless:
    """An inverse model whose every action makes Worn fail."""

    def reach(self, goals, contexts, view):
        return np.ones((len(goals), view.action_space.dim))


def test_failures_that_an_earlier_release_scored_kindly_are_scored_again(run):
    folder = run(method="actuator-random", inverse=Reckless).folder
    for path in folder.glob("snapshots/*.npz"):
        tree = read_tree(path)
        tree["evaluation"] |= {"error": 0.01, "scaled_error": 0.005}
        write_tree(path, tree)
    summary = json.loads((folder / "summary.json").read_text())
    (folder / "summary.json").write_text(json.dumps(summary | {"error": 0.01}))
    result = autotelic.load(folder)
    assert [result.error, *(test.error for test in result.evaluations)] == pytest.approx(
        [8**0.5] * 4
    )
    assert result.summary["scaled_error"] == pytest.approx(2**0.5)


def test_a_simulator_that_dies_gives_no_error_until_it_is_mended(run, parts, tmp_path):
    class Mortal(parts.Plain):
        test_goals, alive = parts.Worn.test_goals, True

        def rollout(self, actions):
            return super().rollout(actions) * (1 if Mortal.alive else np.nan)

    def kill(progress):
        Mortal.alive = progress.rollouts < 60

    for _ in range(2):
        with pytest.raises(autotelic.ComponentError, match="Every rollout of the last test failed"):
            run(environment=Mortal, callback=kill, accept_changes=True)
        dead = autotelic.load(tmp_path / "run")
        assert (dead.error, dead.rollouts, dead.summary["failed_tests"]) == (None, 120, 5)
    Mortal.alive = True
    assert run(environment=Mortal, accept_changes=True).error < 0.5


def test_a_grid_of_goals_is_sampled_fairly_in_any_order(run, parts):
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 20)] * 2), axis=2).reshape(-1, 2)
    orders = [grid, grid[::-1], np.random.default_rng(0).permutation(grid)]
    first, *others = (
        run(str(i), environment=type("Grid", (parts.Plain,), {"test_goals": goals}), evaluation={})
        for i, goals in enumerate(orders)
    )
    for other in others:
        np.testing.assert_array_equal(other.test_goals, first.test_goals)
    assert len(np.unique(first.test_goals, axis=0)) == 100
    outcomes = parts.Plain().rollout(autotelic.Explorer.load(first.folder).reach(grid))
    assert first.error == pytest.approx(np.linalg.norm(outcomes - grid, axis=1).mean(), rel=0.05)


def test_a_run_that_took_the_first_goals_of_a_file_keeps_them(run, tmp_path):
    goals = np.linspace([0, -0.5], [0.9, 0.5], 12)
    np.savetxt(tmp_path / "goals.csv", goals)
    evaluation = {"goals": tmp_path / "goals.csv", "count": 3}
    write_tree(
        run(evaluation=evaluation).folder / "tests.npz", {"goals": goals[:3], "contexts": None}
    )
    np.testing.assert_array_equal(run(evaluation=evaluation, budget=128).test_goals, goals[:3])


@pytest.mark.parametrize("method", ["sagg-riac", "mcsagg-in-out"])
def test_a_simulator_spends_no_more_rollouts_than_the_run_said(method, run, parts, caplog):
    spent = []

    class Counted(parts.Plain):
        def rollout(self, actions):
            spent.append(len(actions))
            return super().rollout(actions) + 1e-6 * len(spent)

    caplog.set_level("INFO")
    run(environment=Counted, method=method, evaluation={"count": 8, "every": 50, "search": 100})
    (said,) = caplog.messages
    assert sum(spent) == 120 + sum(map(int, re.findall(r"\d+", said)))


def test_tests_use_the_body_that_the_run_drew(run, parts):
    bodies = []

    class Drawn(parts.Plain):
        test_goals = parts.Worn.test_goals

        def __init__(self, rng):
            bodies.append(rng.random())

    run(environment=Drawn, seed=3)
    assert bodies == [bodies[0]] * 2


def test_searched_goals_are_reachable_and_the_same_for_all_seeds_and_methods(run, parts):
    config = {"environment": parts.Plain, "evaluation": {"count": 20, "search": 300}}
    goals = run(**config).test_goals
    other = run("other", seed=5, method="actuator-random", **config).test_goals
    np.testing.assert_array_equal(goals, other)
    robot = parts.Plain()
    reachable = robot.rollout(robot.action_space.sample(np.random.default_rng(0), 20_000))
    assert np.linalg.norm(goals[:, None] - reachable, axis=2).min(axis=1).max() < 0.1
    assert len(goals) == 20
    assert np.ptp(goals, axis=0).min() > 0.8


def test_each_searched_goal_belongs_to_its_own_copy_of_a_robot_with_contexts(run):
    class Sliders:
        """Copy i starts at i, and a quarter of all actions fail."""

        simulated = True
        action_space = autotelic.Box([-0.4], [0.4])
        goal_space = context_space = autotelic.Box([-1], [30])

        def contexts(self, n):
            return np.arange(n)[:, None]

        def rollout(self, actions):
            return np.where(actions > 0.2, np.nan, self.contexts(len(actions)) + actions)

    goals = run(environment=Sliders, evaluation={"count": 10}).test_goals
    assert np.rint(goals[:, 0]).tolist() == list(range(10))


def test_a_goal_space_that_nothing_reaches_is_reported(run, parts):
    class Astray(parts.Plain):
        goal_space = autotelic.Box([5, 5], [6, 6])

    with pytest.raises(autotelic.ComponentError, match="goal_space"):
        run(environment=Astray, evaluation={"search": 100})


def test_a_file_gives_goals_and_their_contexts(run, tmp_path):
    file = tmp_path / "goals.csv"
    file.write_text("q1,q2,q3,x,y\n1,0,0,0.54,0.84\n-1,0,0,0.54,-0.84\n")
    result = run(environment="arm-continuing", evaluation={"goals": file})
    assert np.sign(result.evaluations[-1].outcomes[:, 1]).tolist() == [1, -1]


def test_the_coverage_counts_goals_within_a_fortieth_of_their_diagonal(run):
    class Stuck:
        simulated, action_space, goal_space = (
            True,
            autotelic.Box([0], [1]),
            autotelic.Box([-9], [9]),
        )
        test_goals = ([-2], [0.09], [0.11], [0.19], [2])

        def rollout(self, actions):
            return 0 * actions

    assert run(environment=Stuck).summary["coverage"] == 0.2
