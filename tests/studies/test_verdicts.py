"""Whole studies in which failures, missing runs or other goals could tip a verdict."""

import csv
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

import autotelic
from autotelic import Box
from autotelic.cli import main

GOALS = np.array([[0.01, 0.02], [-0.02, 0.01], [0.0, -0.03]])


class Plane:
    """Outcomes are actions, shifted. The one action that `Cornered` gives may fail, or fly off."""

    simulated = True
    action_space = Box([-1, -1], [1, 1])

    def __init__(self, corner: str = "", shift: float = 0.0, spread: float = 1.0):
        self.corner, self.shift, self.test_goals = corner, shift, GOALS * spread
        self.goal_space = Box([-2, -2], [2, 2])

    def rollout(self, actions):
        cornered = (actions == [1, -1]).all(axis=1, keepdims=True)
        return np.where(cornered, float(self.corner or "nan"), actions + self.shift)


class Cornered:
    """It gives a corner's action for every goal but the last."""

    def reach(self, goals, contexts, view):
        return np.array([[1.0, 0.0], [1.0, 0.0], [0.5, 0.5]])


class Fragile(Plane):
    """It crashes in the runs that begin with one of these actions."""

    def __init__(self, fatal: list[float]):
        super().__init__()
        self.fatal = fatal

    def rollout(self, actions):
        return "it fell over" if actions[0, 0] in self.fatal else super().rollout(actions)


def compare(out, variants, seeds=6, **keywords):
    config = {"environment": Plane, "method": "actuator-random", "inverse": "nearest"}
    config |= {"budget": 20, "batch": 10, "evaluation": {"every": 10}}
    config |= {"seeds": seeds, "variants": variants}
    return autotelic.compare(config, out, **{"jobs": 1, "report": False, **keywords})


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def winners(study):
    return {
        (each.measure, each.variant if each.verdict == "better" else each.other)
        for each in study.comparisons
        if each.verdict in ("better", "worse")
    }


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """A finished study of two identical variants."""
    return compare(tmp_path_factory.mktemp("twins"), {"a": {}, "b": {}}, seeds=10)


def worst_runs(study, count):
    return sorted(study.runs["a"].values(), key=lambda run: run.error)[-count:]


def test_a_failed_test_never_beats_a_success_however_far(tmp_path):
    variants = {
        "fails": {"inverse": Cornered},
        "flies off": {"inverse": Cornered, "environment": {"corner": "30"}},
        "sound": {},
    }
    study = compare(tmp_path, variants, report=True)
    assert [standing.variant for standing in study.ranking] == ["sound", "flies off", "fails"]
    assert not any(winner == "fails" for _, winner in winners(study))
    expected = (2 * np.hypot(*(30 - GOALS[:2]).T).max() + 0.03) / 3
    assert study.ranking[-1].estimates["error"].mean == pytest.approx(expected)
    assert [standing.failed_tests for standing in study.ranking] == [0, 0, 24]
    for table, column in [("results.csv", "error"), ("figures/curves.csv", "mean")]:
        row = next(row for row in rows(tmp_path / table) if row["variant"] == "fails")
        assert float(row[column]) == pytest.approx(expected)

    assert rows(tmp_path / "figures" / "ranking.csv")[-1]["failed_tests"] == "24"
    assert "<td>24 tests</td>" in (tmp_path / "report.html").read_text("utf-8")
    for figure in ("ranking", "curves"):
        assert "24 tests failed" in (tmp_path / "figures" / f"{figure}.svg").read_text("utf-8")
    alone = autotelic.write_report(study.runs["fails"][0].folder).read_text("utf-8")
    assert "<dt>Failed tests</dt><dd>2 of 3, and 2 earlier</dd>" in alone


def test_crashing_on_its_worst_seeds_does_not_help_a_variant(tmp_path, twins):
    fatal = [float(run.actions[0, 0]) for run in worst_runs(twins, 6)]
    variants = {"crashes": {"environment": {"use": Fragile, "fatal": fatal}}, "sound": {}}
    with pytest.raises(autotelic.StudyError) as raised:
        compare(tmp_path, variants, seeds=10, report=True)
    study = raised.value.study
    assert [standing.variant for standing in study.ranking] == ["sound", "crashes"]
    assert not any(winner == "crashes" for _, winner in winners(study))
    survivors = sorted(run.error for run in twins.runs["a"].values())[:4]
    expected = np.mean([*survivors, *[np.hypot(4, 4)] * 6])
    crashes = study.ranking[1]
    assert (crashes.seeds, crashes.failed_runs) == (10, 6)
    assert crashes.estimates["error"].mean == pytest.approx(expected)
    curve = [row for row in rows(tmp_path / "figures" / "curves.csv") if row["quantity"] == "error"]
    assert (curve[1]["variant"], float(curve[1]["mean"])) == ("crashes", pytest.approx(expected))
    assert "6 runs failed" in (tmp_path / "figures" / "ranking.svg").read_text("utf-8")


def test_a_study_that_is_stopped_favours_no_variant(tmp_path, twins):
    folder = shutil.copytree(twins.folder, tmp_path / "study")
    for run in worst_runs(twins, 6):
        if run.config["seed"]:
            shutil.rmtree(folder / "runs" / "b" / run.folder.name)
    study = autotelic.load(folder)
    first, second = study.ranking
    assert (first.seeds, first.estimates["error"][0]) == (
        second.seeds,
        second.estimates["error"][0],
    )
    assert study.verdict.startswith("There is no verdict until every run has ended")
    assert study.verdict in autotelic.write_report(folder).read_text("utf-8")


def test_easier_goals_win_no_verdict(tmp_path):
    variants = {
        "easy": {},
        "hard": {"environment": {"spread": 60.0}},
        "poor": {"environment": {"shift": 1.9}},
    }
    study = compare(tmp_path, variants)
    verdicts = {c.other: c.verdict for c in study.comparisons if c[:2] == ("error", "easy")}
    assert verdicts == {"hard": "tested on different goals", "poor": "better"}
    assert "evaluation.goals" in study.verdict


def test_the_terminal_shows_failures_and_the_seeds_needed(tmp_path):
    config = tmp_path / "study.toml"
    config.write_text(
        f"environment = '{__file__}:Plane'\nmethod = 'actuator-random'\nbudget = 20\nseeds = 2\n"
        f"[variants]\nsound.inverse = 'nearest'\nfails.inverse = '{__file__}:Cornered'\n"
        "[evaluation]\nevery = 20\n"
    )
    arguments = ["compare", str(config), "--out", str(tmp_path / "out"), "--no-report", "--jobs=1"]
    printed = CliRunner().invoke(main, arguments).stdout
    assert "4 tests" in printed
    assert "needs at least 4 seeds, and this study has 2" in printed


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_tables_load_in_one_call_and_match_the_files(twins, library):
    library = pytest.importorskip(library)
    autotelic.write_report(twins.folder)
    for name, file in [("results", ""), ("ranking", "figures"), ("comparisons", "figures")]:
        frame, saved = (
            library.DataFrame(twins.table(name)),
            rows(twins.folder / file / f"{name}.csv"),
        )
        assert list(frame.columns) == list(saved[0])
        assert list(frame["variant"]) == [row["variant"] for row in saved]
        number = "p" if name == "comparisons" else "error"
        assert list(frame[number]) == [float(row[number]) for row in saved]
    with pytest.raises(autotelic.InputError, match='"ranking"'):
        twins.table("rankings")
