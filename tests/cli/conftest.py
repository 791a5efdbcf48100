import shutil
import sys

import pytest
from click.testing import CliRunner

import autotelic
from autotelic.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in tmp_path. An exception that a user would see as a traceback is raised."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def original_run(tmp_path_factory):
    config = {"environment": "arm", "method": "sagg-riac", "budget": 1_000, "batch": 20}
    config["evaluation"] = {"count": 10, "every": 500}
    return autotelic.run(config, tmp_path_factory.mktemp("run"), report=False).folder


@pytest.fixture
def arm_run(original_run, tmp_path):
    """The folder of a finished run, which the test may change."""
    return shutil.copytree(original_run, tmp_path / "run")
