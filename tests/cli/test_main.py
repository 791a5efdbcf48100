"""Exit statuses, and what goes to which stream."""

import subprocess
import sys
from pathlib import Path

import pytest

import autotelic

COMMAND = [sys.executable, "-m", "autotelic"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run amr --out out", 'Did you mean "arm"'),
        ("run arm --out out --set budget", "KEY=VALUE"),
        ("run arm --out out --set budget=lots", "whole number"),
        ("run arm --out out --set interest.windw=5", 'Did you mean "window"'),
        ("run arm --out out --set environment.joints=0", "joints"),
        ("run arm --out out --set environment=robot.py:Robot", "no file"),
        ("run arm --out out --set evaluation.goals=goals.csv", "goals.csv"),
        ("export out", "not a run"),
        ("reach out --goal 1,0", "not a run"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(words, message, cli):
    result = cli(*words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.count("Error") == 1
    assert message in result.stderr
    assert not list(Path().iterdir())


def test_a_missing_extra_names_the_pip_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pybullet", None)
    result = cli("run", "arm", "--out", "out", "--set", "environment=quadruped-pybullet")
    assert result.exit_code == 2
    assert 'pip install "pybullet' in result.stderr


def test_a_failed_run_exits_1_and_debug_shows_why(cli):
    Path("broken_robot.py").write_text(
        "import autotelic\n"
        "class Robot:\n"
        "    action_space = goal_space = autotelic.Box([0], [1])\n"
        "    def rollout(self, actions): raise OSError('unplugged')\n"
    )
    words = ["run", "arm", "--out", "out", "--set", "environment=broken_robot:Robot"]
    result = cli(*words)
    assert result.exit_code == 1
    assert "unplugged (broken_robot.py, line 4)" in result.stderr
    with pytest.raises(autotelic.ComponentError):
        cli("--debug", *words)


def test_help_imports_nothing_heavy():
    code = "import sys, autotelic.cli; print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "click" in printed.split()
    assert not {"numpy", "jax", "pybullet", "matplotlib"} & set(printed.split())


@pytest.mark.skipif(sys.platform == "win32", reason="closed pipes are reported otherwise there")
@pytest.mark.parametrize("words", ["export", "reach --goal 0.5,0.5"])
def test_a_reader_that_stops_early_causes_no_message(words, arm_run):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *words.split(), arm_run], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_fails_with_one_line(arm_run):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*COMMAND, "export", arm_run], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
