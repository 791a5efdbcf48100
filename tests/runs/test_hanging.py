"""A call that does not return is named, and ended at the time limit."""

import concurrent.futures
import subprocess
import sys
import time

import pytest
import tomli_w
from click.testing import CliRunner

import autotelic
from autotelic.cli import main

STUBBORN = """
import time
import autotelic

class Robot:
    simulated = True
    action_space = goal_space = autotelic.Box([0], [1])

    def __init__(self, deaf: bool = False):
        self.deaf = deaf

    def rollout(self, actions):
        while True:
            try:
                time.sleep(0.01)
            except BaseException if self.deaf else Exception:
                pass
"""


def test_a_slow_call_is_named_while_the_run_waits(run, caplog):
    class Pondering:
        def reach(self, goals, contexts, view):
            for _ in range(3_000):
                if "Waiting for reach() of the inverse" in caplog.text:
                    return view.memory.actions[[0] * len(goals)]
                time.sleep(0.01)
            raise TimeoutError

    assert run(inverse=Pondering).rollouts == 120
    assert "Pondering" in caplog.text


def test_a_time_limit_stops_a_run_that_then_resumes_without_one(run, results, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MISHAP", "hang:50")
        with pytest.raises(autotelic.ComponentError, match=r"rollout\(\) of the environment.*Worn"):
            run(timeout=0.5)
    assert results(run()) == results(run("whole"))


def test_a_real_move_that_hangs_counts_and_is_not_sent_again(run, rig, monkeypatch):
    monkeypatch.setenv("RIG_MISHAP", "hang:5")
    with pytest.raises(autotelic.ComponentError, match=r"after 0\.5 s"):
        run(environment=rig.use, evaluation={}, timeout=0.5)
    assert run(environment=rig.use, evaluation={}).actions.tolist() == rig.moves()


def test_a_constructor_that_hangs_is_named_on_any_thread(run, parts):
    class Connecting(parts.Plain):
        def __init__(self):
            for _ in range(3_000):
                time.sleep(0.01)

    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        error = thread.submit(run, environment=Connecting, timeout=0.3).exception()
    assert "to be built" in str(error)


def test_a_time_limit_holds_in_a_studys_workers(tmp_path):
    (tmp_path / "robot.py").write_text(STUBBORN)
    config = {"environment": f"{tmp_path / 'robot.py'}:Robot", "method": "sagg-riac", "seeds": 1}
    config |= {"timeout": 0.5, "evaluation": {"count": 0}}
    with pytest.raises(autotelic.StudyError, match=r"Gave up waiting for rollout\(\)"):
        autotelic.compare(config, tmp_path / "study", report=False)


def test_a_command_ends_even_if_the_call_ignores_the_interruption(tmp_path):
    (tmp_path / "robot.py").write_text(STUBBORN)
    config = {"environment": {"use": "robot.py:Robot", "deaf": True}, "method": "sagg-riac"}
    (tmp_path / "run.toml").write_text(tomli_w.dumps(config | {"timeout": 0.3}))
    command = [sys.executable, "-m", "autotelic", "run", "run.toml", "--out", "run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert done.returncode == 1
    assert "Gave up waiting for rollout()" in done.stderr


def test_check_fails_a_component_that_hangs_and_waits_for_it_once(tmp_path):
    (tmp_path / "robot.py").write_text(STUBBORN)
    done = CliRunner().invoke(main, ["check", f"{tmp_path / 'robot.py'}:Robot", "--timeout", "0.3"])
    assert (done.exit_code, done.stdout.count("Gave up waiting for rollout()")) == (1, 1)


@pytest.mark.parametrize("timeout", [0, -1, "soon", True])
def test_a_time_limit_is_a_number_of_seconds(timeout, run):
    with pytest.raises(autotelic.InputError, match="timeout must be"):
        run(timeout=timeout)
