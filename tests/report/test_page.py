import csv
import json
import shutil
import tomllib
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import autotelic
from autotelic import Box
from autotelic.cli import main

SAVED = Path(__file__).with_name("saved") / "study"
HOSTILE = [
    "<script>throw 1</script>",
    '=1+1,"x"',
    "$\\frac{a$ & ]]> 数据",
    "_" + "long " * 40 + "x",
]


class Toy:
    """Outcomes are the first actions, or constant. It fails where the last action is too high."""

    simulated = True

    def __init__(self, dim=2, constant=False, fails_above=1.0, named=False):
        self.action_space = Box([-1] * (dim + 1), [1] * (dim + 1))
        self.goal_space = Box([-2] * dim, [2] * dim, HOSTILE[:dim] if named else None)
        self.units = HOSTILE[-dim:] if named else None
        self.test_goals = np.linspace(-0.5, 0.5, 5)[:, None].repeat(dim, axis=1)
        self.constant, self.fails_above = constant, fails_above

    def rollout(self, actions):
        outcomes = actions[:, :-1] * (not self.constant)
        return np.where(actions[:, -1:] > self.fails_above, np.nan, outcomes)


def config(environment=None, **keys):
    toy = {"use": Toy, **(environment or {})}
    return {"environment": toy, "method": "sagg-riac", "budget": 300, "batch": 10, **keys}


def figures(folder):
    """Return the names of the saved figures, each of which must be sound XML."""
    drawn = {path.stem: ET.parse(path).getroot() for path in folder.glob("figures/*.svg")}
    for root in drawn.values():
        texts = [text.lower() for text in root.itertext()]
        assert not {"nan", "inf", "nan%"} & set(texts)
    return set(drawn)


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


ALL = {"curves", "outcomes", "goals", "gathering", "regions", "competence"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (config({"dim": 1}), ALL),
        (config({"dim": 10, "fails_above": 0.5}, method="sagg-random"), ALL - {"regions"}),
        (config({"constant": True}, method="mcsagg-out"), ALL),
        (
            config(method="actuator-riac", evaluation={"count": 0}),
            {"outcomes", "regions", "competence"},
        ),
        (config(method="actuator-random", budget=1), {"curves", "outcomes"}),
    ],
    ids=["one dimension", "ten, with failures", "constant", "actions, untested", "one rollout"],
)
def test_any_run_ends_with_a_report(tmp_path, given, expected):
    run = autotelic.run(given, tmp_path)
    assert figures(tmp_path) == expected
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == len(expected)
    assert ("Failed trials" in page) == run.failed.any()
    assert len(rows(tmp_path / "results.csv")) == len(run.evaluations)


@pytest.mark.filterwarnings("error")
def test_a_bare_explorer_has_a_report_even_when_empty(tmp_path):
    explorer = autotelic.Explorer(Box([0], [1]), Box([0, 5], [1, 5]), method="sagg-riac")
    explorer.save(tmp_path)
    assert "your own robot" in autotelic.write_report(tmp_path).read_text(encoding="utf-8")
    assert figures(tmp_path) == set()
    explorer.observe([[0.1], [0.2], [0.3]], [[0.5, 5], [1e9, 5], [np.nan, 5]])
    explorer.save(tmp_path)
    autotelic.write_report(tmp_path)
    assert figures(tmp_path) == {"outcomes"}


def test_an_unfinished_run_says_so(tmp_path):
    def stop(progress):
        if progress.rollouts == 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        autotelic.run(config(method="actuator-random"), tmp_path, callback=stop)
    assert "spent 50 of its 300" in autotelic.write_report(tmp_path).read_text(encoding="utf-8")


def test_a_study_in_a_browser(tmp_path, visit):
    methods = ("sagg-riac", "mcsagg-out", "actuator-riac", "sagg-random")
    variants = {name: {"method": method} for name, method in zip(HOSTILE, methods, strict=True)}
    out = tmp_path / "out"
    study = autotelic.compare(config({"named": True}, seeds=2, variants=variants), out, jobs=1)
    assert figures(out) == {*ALL, "ranking"}
    page = visit(out / "report.html")

    assert page.inner_text("#verdict") == study.verdict
    names = page.locator(".ranking td:first-child").all_text_contents()
    assert names == [standing.variant for standing in study.ranking]
    assert sorted(names) == sorted(HOSTILE)
    legend = page.locator("#curves svg text").all_text_contents()
    assert set(HOSTILE[:3]) < set(legend)
    assert any(text.startswith("_long") for text in legend)
    assert page.locator("script").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert (
        tomllib.loads(page.locator("#config pre").first.text_content()) == study.configs[HOSTILE[0]]
    )
    for table in ("results.csv", "figures/ranking.csv", "figures/curves.csv"):
        assert {row["variant"] for row in rows(out / table)} == {*HOSTILE, "'" + HOSTILE[1]} - {
            HOSTILE[1]
        }

    picture = page.locator("#regions svg")
    last = picture.screenshot()
    assert page.inner_text("#regions output") == "after 300 rollouts"
    page.locator("#regions input").fill("0")
    assert page.inner_text("#regions output") == "after 30 rollouts"
    assert page.locator("#regions [id^=frame-]:visible").count() == 3
    assert picture.screenshot() != last


def test_a_saved_study_opens_without_the_code_that_made_it(tmp_path, monkeypatch):
    """It was written in format 1, and every later release must read it."""
    folder = shutil.copytree(SAVED, tmp_path / "study")
    for place in (tmp_path, folder):
        (place / "parts.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.chdir(tmp_path)
    (folder / "results.csv").unlink()
    result = CliRunner().invoke(main, ["report", "study"])
    assert (result.exit_code, result.stdout.strip()) == (0, str(Path("study", "report.html")))
    assert not (tmp_path / "ran").exists()
    saved = rows(SAVED / "results.csv")
    assert rows(folder / "results.csv") == saved

    for row in rows(folder / "figures" / "ranking.csv"):
        own = [r for r in saved if r["variant"] == row["variant"]]
        final = [float(r["error"]) for r in own if r["rollouts"] == "40"]
        assert (row["seeds"], float(row["error"])) == ("2", pytest.approx(sum(final) / 2))
    first = (folder / "report.html").read_bytes()
    assert autotelic.write_report(folder).read_bytes() == first


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "Upgrade autotelic"),
        ({"seeds": ["../.."]}, "damaged"),
        ({"variants": 3}, "damaged"),
    ],
)
def test_a_newer_or_damaged_study_is_named_and_left_alone(tmp_path, change, message):
    manifest = shutil.copytree(SAVED, tmp_path / "study") / "study.json"
    manifest.write_text(text := json.dumps(json.loads(manifest.read_text()) | change))
    for command in (["report"], ["compare", "arm", "--out"]):
        result = CliRunner().invoke(main, [*command, str(manifest.parent)])
        assert result.exit_code == 2
        assert "study.json" in result.stderr
        assert message in result.stderr
    assert manifest.read_text() == text
