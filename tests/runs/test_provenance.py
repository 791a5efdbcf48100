"""A run knows the code that it ran, and does not go on under other code unasked."""

import json
import subprocess
import sys

import pytest

import autotelic
from autotelic import InputError

ROBOT = """
import autotelic
from gears import GAIN

class Robot:
    simulated = True
    action_space, goal_space = autotelic.Box([0], [1]), autotelic.Box([0], [9])
    test_goals = [[0.2], [0.7]]

    def rollout(self, actions):
        return GAIN * actions + 0.0
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "robot.py").write_text(ROBOT)
    (tmp_path / "gears.py").write_text("GAIN = 1\n")
    (tmp_path / "run.toml").write_text('environment = "robot.py:Robot"\nmethod = "sagg-riac"\n')
    return tmp_path


def go(project, budget, **keywords):
    return autotelic.run(
        project / "run.toml", project / "out", settings={"budget": budget}, **keywords
    )


def study(project, variants, **keywords):
    settings = {"budget": 20, "seeds": 2, "variants": {name: {} for name in variants}}
    return autotelic.compare(
        project / "run.toml", project / "out", settings=settings, jobs=1, **keywords
    )


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new"), [("robot.py", "0.0", "2.0"), ("gears.py", "1", "30")]
)
def test_an_edit_is_refused_by_name_until_it_is_accepted(name, old, new, project, contents):
    before = contents(go(project, 20, report=False).folder)
    edit(project / name, old, new)
    for budget in (20, 30):
        with pytest.raises(InputError, match=rf"^{name} changed.*--accept-changes"):
            go(project, budget)
    assert contents(project / "out") == before
    go(project, 30, accept_changes=True, report=False)
    assert go(project, 40).code_changes == [{"rollouts": 20, "names": [name]}]
    assert f"{name} changed after 20 rollouts" in (project / "out/report.html").read_text("utf-8")


def test_a_comment_is_no_change(project):
    go(project, 20, report=False)
    edit(project / "gears.py", "\n", "  # Measured.\n")
    assert go(project, 30, report=False).code_changes == []


def test_a_folder_that_recorded_less_resumes_and_is_held_to_what_it_recorded(project):
    file = go(project, 20, report=False).folder / "run.json"
    old = {key: value for key, value in json.loads(file.read_text()).items() if key != "code"}
    file.write_text(json.dumps(old))
    edit(project / "robot.py", "0.0", "2.0")
    with pytest.raises(InputError, match=r"robot\.py changed"):
        go(project, 30)
    edit(project / "robot.py", "2.0", "0.0")
    go(project, 30, report=False)
    edit(project / "gears.py", "1", "30")
    with pytest.raises(InputError, match=r"gears\.py changed"):
        go(project, 40)


def test_a_notebooks_class_may_be_defined_again_but_not_otherwise(project):
    script = f"""
import autotelic
def cell(gain, budget):
    exec({ROBOT!r}.replace("from gears import GAIN", "").replace("GAIN", gain), globals())
    config = {{"environment": Robot, "method": "sagg-riac", "budget": budget}}
    print(autotelic.run(config, "out", report=False).rollouts)
cell("1", 20), cell("1", 30), cell("2", 40)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=project, capture_output=True, text=True
    )
    assert done.stdout.split() == ["20", "30"]
    assert "__main__:Robot changed" in done.stderr


def test_a_study_refuses_a_copy_of_a_variant_under_other_code(project):
    study(project, ["a"], report=False)
    edit(project / "gears.py", "1", "30")
    with pytest.raises(InputError, match=r"gears\.py changed"):
        study(project, ["a", "copy"])
    assert list(autotelic.load(project / "out").configs) == ["a"]
    study(project, ["a", "copy"], accept_changes=True, report=False)
    caveats = study(project, ["a", "copy"], report=False).caveats
    assert caveats == ['"a", seeds 0, 1: gears.py changed after these runs had ended.']


def test_an_edit_while_a_study_runs_never_passes_for_the_old_code(project):
    saboteur = f"""
    def close(self):
        if hasattr(self, "moved"):
            open({str(project / "gears.py")!r}, "w").write("GAIN = 30")
"""
    edit(project / "robot.py", "        return", "        self.moved = True\n        return")
    (project / "robot.py").write_text((project / "robot.py").read_text() + saboteur)
    with pytest.raises(autotelic.StudyError, match=r"seed 1: gears\.py is not as it was"):
        study(project, ["a"], report=False)
