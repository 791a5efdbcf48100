"""Real projects in real processes, since what matters is what Python imports and keeps."""

import json
import os
import shutil
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import json, sys
from pathlib import Path
from autotelic.host.fingerprints import edited_since_import, fingerprints, local_files
from autotelic.host.parts import find_part

def parts(spec):
    return [find_part("environment", spec)]

def prints(spec):
    return fingerprints(parts(spec))

def show(*values):
    print(json.dumps(values))

def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))

def cell(text):
    cell.count = getattr(cell, "count", 0) + 1
    exec(compile("\\n" * cell.count + text, f"<cell {cell.count}>", "exec"), globals())
"""

PROJECT = {
    "robot.py": """
        import json
        import numpy as np
        import autotelic
        from helper import GAIN

        class Robot:
            simulated = True

            def rollout(self, actions):
                from lab import kinematics
                return GAIN * kinematics.forward(actions)

        if __name__ == "__main__":
            import unused
            budget = 100
    """,
    "helper.py": "GAIN = 1\n",
    "lab/__init__.py": "",
    "lab/kinematics.py": """
        from .parts.links import length

        def forward(x):
            return length() * x
    """,
    "lab/parts/links.py": "def length():\n    return 1\n",
    "lab/unused.py": "",
    "unused.py": "",
}
USED = ["helper.py", "lab/__init__.py", "lab/kinematics.py", "lab/parts/links.py", "robot.py"]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def python(folder, script, **variables):
    """Run a script that has no file, as a notebook has none, and return what it shows."""
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def changed(before, after):
    return sorted(name for name in before | after if before.get(name) != after.get(name))


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "project", PROJECT)


def test_every_way_to_name_a_robot_finds_its_modules_wherever_they_lie(project, tmp_path):
    script = """
        import unused, lab.unused, robot
        specs = ["robot.py:Robot", "robot:Robot", robot.Robot, robot.Robot()]
        show(*map(prints, specs), prints("arm"))
    """
    first, *others, bundled = python(project, script)
    assert (list(first), others, bundled) == (USED, [first] * 3, {})

    moved = shutil.move(project, tmp_path / "moved")
    spec = repr(f"{moved / 'robot.py'}:Robot")
    script = f"show(prints({spec}), list(map(str, local_files(parts({spec})))))"
    assert python(tmp_path, script) == [first, [str(moved.resolve() / name) for name in USED]]


def test_an_edit_is_run_and_named_in_the_same_process_unless_it_changes_nothing(project, tmp_path):
    script = r"""
        def state():
            (part,) = parts("project/robot.py:Robot")
            return fingerprints([part]), part.target().rollout(1)

        sys.path.append("project/../project")
        import helper
        states = [state()]
        edit("project/helper.py", "1", "2")
        states.append(state())
        edit("project/lab/parts/links.py", "1", "3")
        states.append(state())
        edit("project/robot.py", "budget = 100", "budget = 200")
        Path("project/helper.py").write_bytes(b"'Notes.'\r\n# The gain.\r\nGAIN = (2)\r\n")
        show(*states, state())
    """
    prints, results = zip(*python(tmp_path, script), strict=True)
    assert results == (1, 2, 6, 6)
    assert list(map(changed, prints, prints[1:])) == [["helper.py"], ["lab/parts/links.py"], []]
    assert python(project, "show(prints('robot.py:Robot'))") == [prints[-1]]


def test_two_projects_each_run_their_own_helper(project, tmp_path):
    other = {"helper.py": "GAIN = 5\n", "lab/parts/links.py": "def length():\n    return 7\n"}
    write(tmp_path / "other", PROJECT | other)
    script = """
        def state(spec):
            (part,) = parts(spec)
            return fingerprints([part]), part.target().rollout(1)

        show(*map(state, ["robot.py:Robot", "../other/robot.py:Robot", "robot.py:Robot"]))
    """
    (first, second, third), results = zip(*python(project, script), strict=True)
    assert results == (1, 35, 1)
    assert (changed(first, second), third) == (sorted(other), first)


def test_a_class_that_python_holds_keeps_its_old_fingerprint_until_it_is_reloaded(project):
    script = """
        import importlib, helper, robot
        before = prints(robot.Robot)
        edit("helper.py", "1", "20")
        held, edited = prints(robot.Robot), edited_since_import(parts(robot.Robot))
        old = robot.Robot
        importlib.reload(helper), importlib.reload(robot)
        show(before, held, edited, prints(robot.Robot), prints(old))
    """
    before, held, edited, reloaded, old = python(project, script)
    assert (held, edited, changed(before, reloaded)) == (before, ["helper.py"], ["helper.py"])
    assert old != reloaded


@pytest.mark.parametrize("file", ["helper.py", "lab/parts/links.py"])
def test_an_edit_between_the_import_and_the_first_look_is_not_taken_for_what_runs(project, file):
    script = f"import robot, lab.kinematics; edit({file!r}, '1', '20'); show(prints(robot.Robot))"
    (held,) = python(project, script)
    (fresh,) = python(project, "import robot; show(prints(robot.Robot))")
    assert changed(held, fresh) == [file]


@pytest.mark.parametrize(("place", "expected"), [("src", USED), ("site-packages", [])])
def test_a_plugin_counts_only_if_it_is_editable(tmp_path, place, expected):
    hook = """
        import autotelic

        @autotelic.hookimpl
        def autotelic_environments():
            yield autotelic.Component("mine", "robot:Robot")
    """
    info = {
        "mine-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: mine\nVersion: 1\n",
        "mine-1.dist-info/entry_points.txt": "[autotelic]\nmine = hooks\n",
    }
    folder = write(tmp_path / place, PROJECT | info | {"hooks.py": hook})
    assert list(*python(tmp_path, "show(prints('mine'))", PYTHONPATH=str(folder))) == expected


NOTEBOOK = """
import dataclasses, enum, functools
import attrs
import numpy as np
import autotelic
import helper

SCALE, LENGTHS, NAMES, budget = 1.5, np.array([1.0, 2.0]), {"a", "b", "c"}, 100
LOG, TRACE, TALLY, moves, rng = [], [], {"calls": 0}, 0, np.random.default_rng()

class Side(enum.Enum):
    LEFT = 11

@dataclasses.dataclass
class Settings:
    damping: float = 0.1
    used: int = 0

@attrs.frozen
class Link:
    mass: float = 0.3

settings = Settings()

@functools.cache
def bend(x, power=2):
    return x**power if x not in {"p", "q", "r"} else bend(0)

def stiffen(by):
    return lambda x: x * by

class Base:
    action_space = autotelic.Box([-4], [4])

    @property
    def offset(self):
        return 0.25

class Robot(Base):
    simulated, gain, count, seen = True, 3.0, 0, []
    spring = staticmethod(stiffen(7))

    def __init__(self, filter=None):
        super().__init__()
        self.filter, self.position, self.trace = filter, 0, TRACE

    def rollout(self, x):
        global moves
        from lab.kinematics import forward
        moves += 1  # A comment.
        type(self).count += 1
        TALLY["calls"] += 1
        settings.used += 1
        self.position += rng.random()
        self.seen.append(x)
        self.trace.append(x)
        LOG.append(LENGTHS.sum() * Link().mass * settings.damping * len(NAMES) * Side.LEFT.value)
        return SCALE * helper.GAIN * self.gain * bend(x) + self.offset + forward(x)

def smooth(x):
    return x / 9
"""
EDITS = {
    ("1.5", "1.6"): "SCALE",
    ("2.0]", "2.5]"): "LENGTHS",
    ('"c"', '"d"'): "NAMES",
    ("= 11", "= 12"): "Side",
    ("Settings()", "Settings(0.2)"): "settings",
    ("0.3", "0.4"): "Link",
    ("power=2", "power=3"): "bend",
    ("stiffen(7)", "stiffen(8)"): "Robot",
    ("[4]", "[5]"): "Base",
    ("0.25", "0.35"): "Base",
    ("3.0", "4.0"): "Robot",
    ("+ forward", "- forward"): "Robot",
    ("x / 9", "x / 8"): "smooth",
    ("100", "200"): None,
    ("# A comment.", "\n        # Another."): None,
}


def test_a_notebooks_edits_are_named(project):
    script = f"""
        def after(text):
            cell(text)
            return prints(Robot(smooth))

        show(after({NOTEBOOK!r}), *(after({NOTEBOOK!r}.replace(*edit)) for edit in {list(EDITS)!r}))
    """
    first, *edited = python(project, script)
    assert set(USED) - set(first) == {"robot.py"}
    expected = [[f"__main__:{name}"] if name else [] for name in EDITS.values()]
    assert [changed(first, each) for each in edited] == expected


def test_a_notebooks_robot_is_the_same_after_moving_and_in_another_process(project):
    script = f"""
        import cloudpickle
        cell({NOTEBOOK!r})
        robot = Robot(smooth)
        before = prints(robot)
        robot.rollout(1.0)
        Path("robot.pickle").write_bytes(cloudpickle.dumps(robot))
        show(before, prints(robot))
    """
    before, after = python(project, script, PYTHONHASHSEED="1")
    assert changed(before, after) == []
    assert python(project, script, PYTHONHASHSEED="2")[0] == before


def test_a_notebooks_robot_is_the_same_on_a_worker(project):
    notebook = NOTEBOOK.replace("@functools.cache", "")  # cloudpickle cannot send that.
    script = f"""
        import cloudpickle
        cell({notebook!r})
        Robot().rollout(1.0)
        Path("robot.pickle").write_bytes(cloudpickle.dumps(Robot))
        show(prints(Robot))
    """
    (sent,) = python(project, script)
    script = "import pickle; show(prints(pickle.loads(Path('robot.pickle').read_bytes())))"
    assert changed(sent, *python(project, script)) == []
