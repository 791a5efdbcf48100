"""Small studies, and the command line as a real process."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def small():
    """A config whose runs take hundredths of a second."""
    return {
        "method": "sagg-riac",
        "environment": {"use": "arm", "joints": 3},
        "budget": 200,
        "batch": 10,
        "seeds": 2,
        "evaluation": {"count": 10, "every": 100},
    }


@pytest.fixture
def project(tmp_path):
    """A user's folder, with their own components in parts.py."""
    folder = tmp_path / "project"
    folder.mkdir()
    shutil.copy(Path(__file__).with_name("parts.py"), folder)
    return folder


@pytest.fixture
def start(tmp_path):
    """Start the command line, and end whatever is left of it afterwards."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "autotelic", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, cwd=tmp_path, encoding="utf-8", **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
