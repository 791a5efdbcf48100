"""Tests are fair, are what they claim to be, and leave learning alone."""

import numpy as np
import pytest

import autotelic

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


def test_a_failed_test_is_scored_as_standing_still(run, parts):
    class Shy(parts.Plain):
        test_goals, origin = parts.Worn.test_goals, (1, 0)

        def rollout(self, actions):
            return super().rollout(actions) * (np.nan if len(actions) == 5 else 1)

    summary = run(environment=Shy).summary
    assert summary["failed_tests"] == 5
    assert summary["error"] == pytest.approx(summary["standing_still_error"])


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
