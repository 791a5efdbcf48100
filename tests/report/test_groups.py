"""The report of runs and studies whose goal space has groups."""

import csv
import xml.etree.ElementTree as ET

import numpy as np
import pytest

import autotelic
from autotelic import Box

HOSTILE = "<script>throw 1</script>"


class Shelf:
    """A hand, a toy that it pushes from the far right, and things that wander or stand still."""

    simulated = True
    action_space = Box([0] * 3, [1] * 3)

    def __init__(self, rng, others=2):
        groups = {"hand": [0, 1], HOSTILE: [2], **{f"thing{i}": [3 + i] for i in range(others)}}
        self.goal_space = Box([0] * (3 + others), [1] * (3 + others), groups=groups)
        self.test_goals = {"hand": [[0.2, 0.3], [0.8, 0.6]], HOSTILE: [[0.3], [0.7]]}
        self.rng, self.wanders = rng, np.arange(others) % 2

    def rollout(self, actions):
        things = self.rng.random((len(actions), len(self.wanders))) * self.wanders
        return np.column_stack([actions[:, :2], actions[:, 2] * (actions[:, 0] > 0.7), things])


def config(others=2, **keys):
    keys = {"method": "sagg-riac", "budget": 200, "batch": 10, "evaluation": {"every": 100}} | keys
    return {"environment": {"use": Shelf, "others": others}, **keys}


def figures(folder):
    drawn = {path.stem: ET.parse(path).getroot() for path in folder.glob("figures/*.svg")}
    assert not [text for root in drawn.values() for text in root.itertext() if text == "nan"]
    return set(drawn)


def plotted(folder, **wanted):
    with (folder / "figures" / "groups.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if wanted.items() <= row.items()]
    return [float(row["mean"]) for row in rows]


def overlapping(page, section):
    """Return the texts of a figure that overlap another, or leave the figure."""
    return page.eval_on_selector(
        f"#{section} svg",
        """svg => {
            const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll("text")];
            const boxes = texts.map(text => text.getBoundingClientRect());
            const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
            return texts.filter((_, i) => boxes[i].left < frame.left || boxes[i].right > frame.right
                || boxes.some((box, j) => j < i && meet(box, boxes[i]))).map(t => t.textContent);
        }""",
    )


@pytest.mark.filterwarnings("error")
def test_a_run_with_fifty_groups_in_a_browser(tmp_path, visit):
    run = autotelic.run(config(others=48), out := tmp_path / "out")
    assert figures(out) == {
        *("groups", "shares", "curves", "outcomes", "goals", "regions", "competence")
    }
    states, chosen = run.groups["hand"], run.goal_groups
    assert plotted(out, quantity="error", group="hand") == [state.error for state in states]
    assert plotted(out, quantity="interest", group="hand") == [state.interest for state in states]
    assert (
        plotted(out, quantity="share", group=chosen[-1])[-1] == chosen[-10:].count(chosen[-1]) / 10
    )

    page = visit(out / "report.html")
    legend = {"hand", HOSTILE, "24 more that moved", "24 that never moved"}
    assert legend < set(page.locator("#groups svg text").all_text_contents())
    assert set(run.groups) - {HOSTILE} < set(page.locator("#shares svg text").all_text_contents())
    assert {"hand", HOSTILE} < set(page.locator("#outcomes svg text").all_text_contents())
    rows = page.locator(".groups td:first-child").all_text_contents()
    assert rows == ["hand", HOSTILE, "48 untested"]
    assert page.locator("script").count() == 1
    assert overlapping(page, "groups") == overlapping(page, "shares") == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.filterwarnings("error")
def test_a_study_with_groups_in_a_browser(tmp_path, visit):
    vary, out = {"method": ["sagg-random", "actuator-riac"]}, tmp_path / "out"
    study = autotelic.compare(config(seeds=2), out, vary=vary, jobs=1)
    assert {"groups", "group-errors", "shares", "outcomes", "regions"} < figures(out)
    for name, runs in study.finished.items():
        errors = plotted(out, quantity="error", variant=name, group="hand")
        assert errors[-1] == pytest.approx(np.mean([run.errors["hand"] for run in runs]))
    page = visit(out / "report.html")
    texts = page.locator("#groups svg text").all_text_contents()
    assert set(study.finished) < set(texts)
    assert texts.count("chooses no groups") == 2
    for section in ("groups", "group-errors", "shares"):
        assert overlapping(page, section) == []


@pytest.mark.filterwarnings("error")
def test_a_bare_explorer_with_groups_has_a_report_even_when_empty(tmp_path):
    shelf = Shelf(np.random.default_rng(0))
    explorer = autotelic.Explorer(shelf.action_space, shelf.goal_space, method="sagg-random")
    explorer.save(tmp_path)
    autotelic.write_report(tmp_path)
    assert figures(tmp_path) == set()
    for _ in range(2):
        trials = explorer.ask(30)
        explorer.tell(trials, shelf.rollout(trials.actions))
    explorer.save(tmp_path)
    autotelic.write_report(tmp_path)
    assert {"groups", "outcomes"} < figures(tmp_path)
