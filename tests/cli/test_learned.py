"""reach and export, on our own folders and on a stranger's."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import autotelic

MARKER = "import pathlib\npathlib.Path('ran').touch()\n"


def table(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout))


def edit_config(folder, **changes):
    manifest = json.loads((folder / "run.json").read_text())
    manifest["config"] |= changes
    (folder / "run.json").write_text(json.dumps(manifest))


def test_reach_gives_the_action_its_outcome_and_the_error(cli, arm_run):
    result = cli("reach", arm_run, "--goal", "0.5,0.5", "--goal", "0.6,-0.3")
    rows = table(result)
    outcomes = autotelic.make("environment", "arm").rollout(rows.filter(like="action_").to_numpy())
    np.testing.assert_allclose(rows[["outcome_x", "outcome_y"]], outcomes)
    np.testing.assert_allclose(rows["error"], np.hypot(*(outcomes - [[0.5, 0.5], [0.6, -0.3]]).T))
    assert result.stderr == ""


def test_a_goal_means_the_same_typed_in_any_way_or_in_a_file(cli, arm_run):
    Path("goals.csv").write_text("y;x\n0,25;-0,5\n")
    expected = cli("reach", arm_run, "goals.csv").stdout
    assert expected.splitlines()[1].startswith("-0.5,0.25,")
    for typed in ["-0.5,0.25", "(-0.5, 0.25)", "−0.5 0.25", "-0,5;0,25"]:
        assert cli("reach", arm_run, "--goal", typed).stdout == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "either a file of goals or --goal"),
        ("--goal 1,2,3", "2 numbers, as x,y"),
        ("--goal nan,0", "2 numbers"),
        ("--goal 1,0 --context 1", "no contexts"),
        ("--goal 1,0 --set budget=5", "Only the environment"),
        ("--goal 1,0 --set environment.joints=3", "3 dimensions"),
    ],
)
def test_a_wrong_request_is_refused(words, message, cli, arm_run):
    result = cli("reach", arm_run, *words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_goals_in_another_unit_than_the_robots_are_refused(cli):
    Path("metric.py").write_text(
        "import autotelic\n"
        "class Robot:\n"
        "    simulated, units = True, ['m']\n"
        "    action_space = goal_space = autotelic.Box([0], [1], names=['x'])\n"
        "    def rollout(self, actions): return actions\n"
    )
    Path("goals.csv").write_text("x (mm)\n500\n")
    words = ["run", "arm", "--out", "run", "--no-report", "--set", "budget=20"]
    words += ["--set", "environment=metric.py:Robot"]
    refused = cli(*words, "--set", "evaluation.goals=goals.csv")
    assert cli(*words).exit_code == 0
    for result in (refused, cli("reach", "run", "goals.csv", "--no-rollout")):
        assert (result.exit_code, "mm" in result.stderr) == (2, True)


def test_a_goal_out_of_reach_gets_an_action_and_a_warning(cli, arm_run):
    result = cli("reach", arm_run, "--goal", "4,0")
    assert table(result)["gap"][0] == pytest.approx(3, abs=0.1)
    assert "outside what was ever reached" in result.stderr


def test_without_a_rollout_or_an_environment_there_is_the_action_alone(cli, arm_run):
    autotelic.Explorer.load(arm_run).save("explorer")
    rows = table(cli("reach", "explorer", "--goal", "0.5,0.5"))
    assert len(rows.columns) == 2 + 7 + 1
    expected = autotelic.Explorer.load(arm_run).expected_miss([0.5, 0.5])
    assert rows["miss_bound"][0] == pytest.approx(expected.bound[0])
    assert rows.equals(table(cli("reach", arm_run, "--goal", "0.5,0.5", "--no-rollout")))


def test_reach_starts_from_the_given_context(cli):
    config = {"environment": "arm-continuing", "method": "sagg-riac", "budget": 100}
    autotelic.run(config, "run", report=False)
    rows = table(cli("reach", "run", "--goal", "0.5,0.8", "--context", "1,0,0"))
    assert rows["context_q1"][0] == 1
    assert "--context" in cli("reach", "run", "--goal", "0.5,0.8", "--no-rollout").stderr


def test_a_folder_is_exported_without_the_plugins_that_made_it(cli, arm_run):
    edit_config(arm_run, environment={"use": "gone"})
    assert "--no-rollout" in cli("reach", arm_run, "--goal", "0.5,0.5").stderr
    edit_config(arm_run, interest={"use": "gone"}, method="gone")
    assert len(table(cli("export", arm_run))) == 1_000


@pytest.mark.parametrize(
    "change",
    [
        {"environment": {"use": "theirs.py:Robot"}},
        {"environment": {"use": "theirs:Robot"}},
        {"environment": {"use": "gymnasium", "id": "theirs:Robot-v0"}},
        {"environment": {"use": "gymnasium", "id": "theirs:0"}},
        {"environment": {"use": "gymnasium", "arguments": {"wrappers": ["theirs:Wrapper"]}}},
        {"environment": {"use": "arm", "USE": "theirs:Robot"}, "inverse": "theirs:Inverse"},
        {"environment": {"use": {"use": "theirs:Robot"}}},
        {"interest": {"use": "theirs.py:Measure"}},
        {"method": "theirs:METHOD"},
    ],
)
def test_code_that_a_folder_names_does_not_run(change, cli, arm_run, monkeypatch):
    Path("theirs.py").write_text(MARKER)
    monkeypatch.syspath_prepend(Path.cwd())
    edit_config(arm_run, **change)
    assert cli("export", arm_run).exit_code == 0
    refused = cli("reach", arm_run, "--goal", "0.5,0.5")
    assert refused.exit_code == 2
    assert "run.json" in refused.stderr
    assert not Path("ran").exists()


def test_opening_a_folder_does_not_make_the_working_folder_importable(cli, arm_run):
    cli("export", arm_run)
    cli("reach", arm_run, "--goal", "0.5,0.5")
    assert str(Path.cwd()) not in sys.path


@pytest.mark.parametrize(
    ("use", "words"),
    [
        ("vouched.py:Arm", "--trust vouched.py"),
        ("C:\\Users\\them\\vouched.py:Arm", "--trust vouched.py"),
        ("vouched.py:Arm", "--set environment=vouched.py:Arm"),
        ("vouched:Arm", "--trust vouched"),
    ],
)
def test_code_that_the_user_names_runs(use, words, cli, arm_run):
    Path("vouched.py").write_text("from autotelic_envs.arm.environments import Arm\n")
    edit_config(arm_run, environment={"use": use})
    assert "error" in table(cli("reach", arm_run, "--goal", "0.5,0.5", *words.split()))


def test_trust_in_a_file_does_not_extend_to_what_it_imports(cli, arm_run):
    Path("vouched.py").write_text("import os\n")
    edit_config(arm_run, environment={"use": "vouched.py:os.makedirs", "name": "ran"})
    assert cli("reach", arm_run, "--goal", "0.5,0.5", "--trust", "vouched.py").exit_code == 2
    assert not Path("ran").exists()
