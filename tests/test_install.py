"""Installed by pip outside the checkout, the package runs the same job."""

import importlib.util
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from autotelic.cli import main

ROOT = Path(__file__).parents[1]
SOURCES = ("framework", "plugins", "envs")
SIMULATOR = "pybullet" if importlib.util.find_spec("pybullet") else "fast"
SETTINGS = (
    f"environment=quadruped-{SIMULATOR}",
    "method=sagg-riac",
    "budget=40",
    "evaluation.count=2",
)
JOB = [
    "run",
    "quickstart",
    "--cores",
    "1",
    "--no-report",
    *(f"--set={setting}" for setting in SETTINGS),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the working tree, so that what is not yet committed is tested too."""
    project = tmp_path_factory.mktemp("project")
    for name in SOURCES:
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, project)
    return project


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("run"))
    assert CliRunner().invoke(main, [*JOB, "--out", folder]).exit_code == 0
    return CliRunner().invoke(main, ["export", folder]).stdout


def wheel(project, sandbox):
    sandbox.module("pip", "wheel", "--no-deps", project)
    return next(sandbox.work.glob("*.whl"))


def git_url(project, sandbox):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        subprocess.run(["git", *command], cwd=project, check=True, capture_output=True)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_is_whole_and_runs_the_same_job(new_sandbox, project, expected, source):
    sandbox = new_sandbox(editable=False)
    sandbox.install("--ignore-installed", "--no-compile", source(project, sandbox))
    for name in SOURCES:
        files = [path.relative_to(project / name) for path in (project / name).rglob("*")]
        assert [file for file in files if not (sandbox.packages / file).exists()] == []
    where = sandbox.run(sandbox.executable, "-c", "import autotelic; print(autotelic.__file__)")
    assert Path(where.stdout.strip()).is_relative_to(sandbox.packages)

    sandbox.run(
        shutil.which("autotelic", path=Path(sandbox.executable).parent), *JOB, "--out", "run"
    )
    assert sandbox.autotelic("export", "run").stdout == expected
    assert len(expected.splitlines()) == 41
    assert (
        " passed"
        in sandbox.module("pytest", "--pyargs", "autotelic.conformance", "-k", "uct").stdout
    )
