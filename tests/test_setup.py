"""What a fresh clone installs, and the conditions under which its tests run."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

import autotelic_envs

ROOT = Path(autotelic_envs.__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = PROJECT["project"]["optional-dependencies"]


def test_pip_commands_name_the_packages_of_the_extra_and_never_this_project():
    needs = {c.name: c.requires for c in autotelic_envs.autotelic_environments() if c.requires}
    assert len(needs) == 4
    for name, requires in needs.items():
        assert list(requires.values()) == EXTRAS[name.removeprefix("quadruped-")]


def test_brax_is_held_below_a_release_that_may_drop_its_physics():
    assert "0.15" not in Requirement(EXTRAS["brax"][0]).specifier


def test_the_pinned_numba_has_wheels_for_every_python_that_we_support():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [line.split()[0].partition("==")[2] for line in lines if line.startswith("numba==")]
    assert min(map(Version, pins)) >= Version("0.61")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no inherited signals")
def test_tests_have_a_time_limit_and_can_interrupt_a_process_in_a_background_job(tmp_path):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "tests").mkdir()
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path / "tests")
    (tmp_path / "tests" / "test_it.py").write_text(
        "import signal, subprocess, sys\n"
        "def test_it():\n"
        "    assert signal.getitimer(signal.ITIMER_REAL)[0] > 0\n"
        "    code = 'import signal; signal.raise_signal(signal.SIGINT)'\n"
        "    assert subprocess.run([sys.executable, '-c', code]).returncode == -signal.SIGINT\n"
    )
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", sys.executable, "-m", "pytest", "-n1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "1 passed" in done.stdout, done.stdout + done.stderr
