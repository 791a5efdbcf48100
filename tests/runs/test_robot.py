"""A user's own robot, and the ways in which it may go wrong."""

import numpy as np
import pytest

import autotelic
from autotelic import ComponentError, InputError
from autotelic.runs import driver

UNTESTED = {"count": 0}


def test_two_boxes_and_a_rollout_are_enough(run, parts):
    result = run(environment=parts.Plain, budget=400, evaluation={"search": 200})
    assert result.rollouts == 400
    assert result.error < result.summary["standing_still_error"] / 5


@pytest.mark.parametrize("how", ["raise", "nan", "inf", "huge"])
def test_an_action_that_blows_up_fails_alone(how, run, parts):
    class Fragile(parts.Plain):
        test_goals = parts.Worn.test_goals

        def rollout(self, actions):
            outcomes, bad = super().rollout(actions), actions[:, 0] > 0.5
            if how == "raise" and bad.any():
                raise FloatingPointError("it blew up")
            outcomes[bad] = {"inf": np.inf, "huge": 1e200}.get(how, np.nan)
            return outcomes

    result = run(environment=Fragile)
    assert result.failed.tolist() == (result.actions[:, 0] > 0.5).tolist()
    assert result.summary["failed"] == result.failed.sum() > 0
    assert np.isfinite([*result.actions.flat, result.error, result.summary["nearest_error"]]).all()


def test_an_exception_that_does_not_recur_costs_no_trial(run, parts):
    class Flaky(parts.Plain):
        calls = 0

        def rollout(self, actions):
            self.calls += 1
            if self.calls == 3:
                raise TimeoutError
            return super().rollout(actions)

    flaky = run(environment=Flaky, evaluation=UNTESTED)
    sound = run("sound", environment=parts.Plain, evaluation=UNTESTED)
    np.testing.assert_array_equal(flaky.outcomes, sound.outcomes)


def test_a_robot_that_falls_silent_does_not_use_up_the_budget(run, parts, monkeypatch):
    class Fading(parts.Plain):
        left = 40

        def rollout(self, actions):
            self.left -= len(actions)
            return super().rollout(actions) * (1 if self.left >= 0 else np.nan)

    monkeypatch.setattr(driver, "MOST_FAILURES_IN_A_ROW", 48)
    with pytest.raises(ComponentError, match=r"last 48 rollouts .* goes on"):
        run(environment=Fading, evaluation=UNTESTED)
    assert run(environment=Fading, evaluation=UNTESTED).summary["failed"] == 48


@pytest.mark.parametrize("result", [None, np.zeros((8, 3)), np.zeros(8), "far"])
def test_a_wrong_result_names_the_environment_and_keeps_the_rollouts(result, run, parts, tmp_path):
    class Confused(parts.Plain):
        calls = 0

        def rollout(self, actions):
            self.calls += 1
            return super().rollout(actions) if self.calls < 4 else result

    with pytest.raises(ComponentError, match=r"Confused.* rollout\(\)"):
        run(environment=Confused, evaluation=UNTESTED)
    assert autotelic.load(tmp_path / "run").rollouts == 24


def test_a_component_that_fails_on_a_batch_leaves_that_batch_stored(run, parts, tmp_path):
    class Harsh:
        def competence(self, goals, outcomes, view):
            return np.full(len(goals), np.nan if view.rollouts >= 48 else -1.0)

    with pytest.raises(ComponentError, match=r"Harsh.*NaN"):
        run(competence=Harsh)
    assert autotelic.load(tmp_path / "run").rollouts == 56


@pytest.mark.parametrize(
    ("attributes", "error", "message"),
    [
        ({"goal_space": [(-1, 1)]}, InputError, "goal_space = autotelic.Box"),
        ({"context_space": autotelic.Box([0], [1])}, InputError, r"contexts\(n\)"),
        ({"test_goals": [[0, 0, 0]]}, InputError, "test_goals"),
        ({"test_goals": property(lambda _: 1 / 0)}, ComponentError, "ZeroDivisionError"),
        ({"origin": [0, np.nan]}, InputError, "origin"),
        ({"rollout_metadata": {"port": object()}}, ComponentError, "rollout_metadata"),
        ({"get_state": lambda _: {1, 2}, "set_state": lambda *_: 0}, ComponentError, "get_state"),
    ],
)
def test_a_wrong_attribute_is_named(attributes, error, message, run, parts):
    with pytest.raises(error, match=message):
        run(environment=type("Mine", (parts.Plain,), attributes), evaluation={"search": 100})


def test_a_robot_that_changes_its_input_does_not_change_the_record(run, parts):
    class Careless(parts.Plain):
        def rollout(self, actions):
            outcomes = super().rollout(actions)
            actions[:] = 0
            return outcomes

    result = run(environment=Careless, evaluation=UNTESTED)
    np.testing.assert_array_equal(result.outcomes, parts.Plain().rollout(result.actions))


@pytest.mark.parametrize("method", ["sagg-riac", "mcsagg-in-out"])
def test_a_robot_with_a_state_is_built_once_and_closed(method, run, parts):
    events = []

    class Wired(parts.Worn):
        def __init__(self, rng):
            super().__init__(rng)
            events.append("open")

        def close(self):
            events.append("close")

    run(environment=Wired, method=method)
    assert events == ["open", "close"]
