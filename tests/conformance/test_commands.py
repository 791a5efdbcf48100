"""`autotelic check` and the two ways in through pytest, on a plugin that pip installed."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from autotelic.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
ROBOT = f"{EXAMPLES / 'own-robot' / 'robot.py'}:Pointer"


@pytest.fixture(scope="module")
def sandbox(new_sandbox):
    sandbox = new_sandbox()
    shutil.copytree(EXAMPLES / "autotelic-surprise", sandbox.work / "surprise")
    sandbox.install("./surprise")
    return sandbox


def test_check_covers_each_component_and_example_of_a_distribution(sandbox):
    *lines, _, total = sandbox.autotelic("check", "Autotelic_Surprise").stdout.splitlines()
    assert lines == [
        "passed  interest autotelic-surprise:surprise",
        "passed  interest autotelic-surprise:surprise (window=1, memory=0)",
        "passed  method autotelic-surprise:sagg-surprise",
    ]
    assert "failed" not in total


def test_the_example_passes_its_own_tests(sandbox):
    assert "30 passed" in sandbox.module("pytest", "-q", "surprise").stdout


def test_pytest_finds_the_suite_in_the_package(sandbox):
    done = sandbox.module("pytest", "--pyargs", "autotelic.conformance", "-k", "sagg-surprise")
    assert "9 passed" in done.stdout


def test_the_example_is_compared_by_name_on_workers(sandbox):
    options = ["--set", "budget=100", "--set", "seeds=2", "--jobs", "2", "--no-report"]
    vary = ["--vary", "interest=progress,surprise", "--set", "method=sagg-riac"]
    sandbox.autotelic("compare", "surprise/study.toml", "--out", "study", *options, *vary)
    rows = (sandbox.work / "study" / "results.csv").read_text().splitlines()
    assert {"surprise" in row for row in rows[1:]} == {True, False}


def test_a_failure_reaches_pytest_with_its_fix(sandbox):
    (sandbox.work / "test_mine.py").write_text(
        "from autotelic.conformance import conformance_tests\n"
        "class Half:\n"
        "    def progress(self, competences, times): return 0.0\n"
        "test_conformance = conformance_tests(Half)\n"
    )
    output = sandbox.module("pytest", "-q", "test_mine.py", status=1).stdout
    assert "lacks interest()" in output
    assert "Fix: " in output


def test_unpackaged_code_is_checked_with_options():
    assert CliRunner().invoke(main, ["check", ROBOT, "--set", "wobble=0.1"]).exit_code == 0
    refused = CliRunner().invoke(main, ["check", ROBOT, "--set", "wobbel=0.1"])
    assert refused.exit_code == 1
    assert 'Did you mean "wobble"' in refused.stdout


def test_a_distribution_without_a_plugin_does_not_pass():
    result = CliRunner().invoke(main, ["check", "numpy"])
    assert result.exit_code == 1
    assert "[project.entry-points.autotelic]" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (["progres"], 'Did you mean "progress"'),
        (["not-installed"], "pip install"),
        ([""], "pip install"),
        (["robot.py"], "robot.py:Name"),
        (["absent.py:Robot"], "There is no file"),
        (["pathlib:Path"], "rollout() for environment"),
        (["interest", "--set", "window=3"], "Name the one"),
    ],
)
def test_bad_input_names_the_fix(arguments, fix):
    result = CliRunner().invoke(main, ["check", *arguments])
    assert (result.exit_code, result.stdout) == (2, "")
    assert fix in result.stderr
