import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageSequence

import autotelic
from autotelic.cli import main

BLIND = """
import autotelic

class Blind:
    action_space, goal_space = autotelic.Box([-1] * 3, [1] * 3), autotelic.Box([-5, -5], [5, 5])

    def rollout(self, actions):
        return actions[:, :2]

class Smudged(Blind):
    def frames(self, action, goal):
        return [[1, 2], [3]]
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    config = {"environment": {"use": "arm", "joints": 3}, "method": "sagg-riac", "budget": 300}
    return autotelic.run(config, tmp_path_factory.mktemp("run"), report=False)


def replay(run, *arguments):
    return CliRunner().invoke(main, ["replay", str(run.folder), *map(str, arguments)])


@pytest.mark.parametrize("limit", [1.0, 0.2])
def test_the_gif_shows_the_learned_action_in_the_chosen_environment(run, tmp_path, limit):
    out, goal = tmp_path / "new" / "arm.gif", np.array([0.5, 0.6])
    result = replay(run, "--goal", "0.5,0.6", "--out", out, "--set", f"environment.limit={limit}")
    arm = autotelic.make("environment", "arm", joints=3, limit=limit)
    actions = autotelic.Explorer.load(run.folder).reach([goal])
    assert f"which is {np.linalg.norm(arm.rollout(actions) - goal):.3g} from" in result.stdout

    with Image.open(out) as gif:
        shown = [np.asarray(each.convert("RGB"), float) for each in ImageSequence.Iterator(gif)]
    first, *_, last = arm.frames(actions[0], goal)
    assert np.abs(shown[0] - first).max() < 40 < np.abs(shown[0] - last).max()
    assert np.abs(shown[-1] - last).max() < 40


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--goal 1,2,3 --out a.gif", 2, "needs 2 numbers"),
        ("--goal 1,0 --out a.mp4", 2, "as in walk.gif"),
        ("--goal 1,0 --out a.gif --set environment=blind.py:Blind", 2, "cannot draw itself"),
        ("--goal 1,0 --out a.gif --set environment=blind.py:Smudged", 1, "uint8 images"),
    ],
)
def test_what_cannot_be_filmed_is_explained(run, tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blind.py").write_text(BLIND)
    result = replay(run, *arguments.split())
    assert result.exit_code == status
    assert message in result.stderr
    assert not list(tmp_path.glob("a.*"))


@pytest.mark.parametrize("flags", [[], ["--no-report"]])
def test_a_run_suggests_commands_that_work(tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    arguments = ["run", "arm", "--out", "out", "--set", "budget=20", "--set", "evaluation.count=3"]
    printed = CliRunner().invoke(main, [*arguments, *flags]).stdout
    assert (tmp_path / "out" / "report.html").exists() == ("report.html" in printed) == (not flags)
    (line,) = [line for line in printed.splitlines() if "autotelic replay" in line]
    assert CliRunner().invoke(main, line.split()[1:]).exit_code == 0
    assert (tmp_path / "replay.gif").exists()
