"""Run the papers' studies, and rewrite the tables and figures of docs/results.md from them.

    python benchmarks/studies.py

Studies are kept in --out and resumed from there. After a change to an algorithm, delete it first.
"""

import argparse
import csv
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

import autotelic
from autotelic.report.tables import number
from autotelic.studies.ranking import BETTER, UNDECIDED
from pages import DOCS, fill, markdown

HERE = Path(__file__).parent
WORLDS = {"tools": 3_000, "dice": 1_000, "workshop": 1_000, "magnet": 2_000}
"""The worlds where interest matters, with their budgets on the scorecard."""
STUDIES = {
    "paper": ("paper", {}),
    "clocks": (HERE / "clocks.toml", {}),
    "gathering": (HERE / "gathering.toml", {}),
    "gathering-arm": (
        HERE / "gathering.toml",
        {"environment": "arm", "selector.environment": "arm"},
    ),
    "sagg-interest": ("sagg-interest", {}),
    "arm-continuing": ("hervouet", {}),
    "arm": ("hervouet", {"environment": "arm"}),
    **{
        world: ("hervouet", {"environment": world, "budget": budget, "evaluation.every": budget})
        for world, budget in WORLDS.items()
    },
}
CLAIMS = [
    ("sagg-random", "actuator-riac", ""),
    ("actuator-riac", "actuator-random", ", slightly"),
    ("sagg-riac", "sagg-random", ""),
    ("mcsagg-out", "sagg-riac", ""),
    ("mcsagg-in-out", "sagg-riac", " (p = 0.0055)"),
    ("mcsagg-in-out", "mcsagg-out", " (p = 0.05)"),
    ("mcsagg-out", "linear-out", " (our control)"),
    ("mcsagg-in-out", "linear-in-out", " (our control)"),
]
GATHERERS = [
    *("sagg-random", "sagg-riac", "improvement", "relative-improvement", "oracle"),
    *("sagg-random-fixed", "relative-improvement-fixed", "oracle-fixed"),
]
GIF_GOAL = "5,2,0.5"


def percent(ratio: float) -> str:
    return f"{ratio - 1:+.0%}".replace("-", "−")


def change(study: autotelic.Study, measure: str, a: str, b: str) -> tuple[str, str]:
    """Return "lower", "higher" or "" for a beside b, and the figures behind that."""
    found = next(
        c for c in study.comparisons if c.measure == measure and {c.variant, c.other} == {a, b}
    )
    ratio = study.scores[a][measure].mean() / study.scores[b][measure].mean()
    lower = (found.verdict == BETTER) == (found.variant == a)
    side = "" if found.verdict == UNDECIDED else "lower" if lower else "higher"
    return side, f"{percent(ratio)}, p = {found.p:.1g}"


def judged(study: autotelic.Study, measure: str, a: str, b: str, words: Sequence[str]) -> str:
    side, figures = change(study, measure, a, b)
    word = {"lower": f"**{words[0]}**", "higher": f"**{words[1]}**", "": "cannot tell"}[side]
    return f"{word} ({figures})"


def claims(study: autotelic.Study) -> str:
    rows = [
        [
            f"`{a}` beats `{b}`{note}",
            *(judged(study, m, a, b, ("holds", "reversed")) for m in ("error", "nearest")),
        ]
        for a, b, note in CLAIMS
    ]
    return markdown(["Claim", "Final error", "Under nearest lookup"], rows)


def clocks(study: autotelic.Study) -> str:
    def cell(variant: str) -> str:
        return f"{np.mean([run.clock[-1] for run in study.finished[variant]]):.2f}"

    rules = {"default": "Default", "literal": "The paper's, `evidence = 0`"}
    rows = [[label, cell(f"{rule}-arm"), cell(f"{rule}-noise")] for rule, label in rules.items()]
    return markdown(["Rule", "An arm that learns", "An arm that is pure noise"], rows)


def in_reach(study: autotelic.Study, variant: str) -> str:
    """Return the report's share of rollouts that aimed within reach, in the last fifth of a run."""
    with (study.folder / "figures" / "gathering.csv").open(encoding="utf-8") as file:
        shares = [float(row["mean"]) for row in csv.DictReader(file) if row["variant"] == variant]
    return f"{np.mean(shares[-len(shares) // 5 :]):.0%}"


def gaps_by_difficulty(study: autotelic.Study, variant: str) -> np.ndarray:
    """Return the mean gap to the nearest outcome, for the easy and the hard half of the test goals.

    The hard half lies farthest from the outcomes of a budget's worth of random actions.
    """
    runs = study.finished[variant]
    robot = autotelic.make("environment", study.configs[variant]["environment"])
    space, goals = robot.goal_space, runs[0].test_goals

    def gaps(outcomes: np.ndarray) -> np.ndarray:
        points, aims = (space.unit.embed(space.to_unit(each)) for each in (outcomes, goals))
        return cKDTree(points).query(aims)[0]

    actions = robot.action_space.sample(np.random.default_rng(0), runs[0].rollouts)
    order = gaps(robot.rollout(actions)).argsort()
    means = np.mean([gaps(run.outcomes[~run.failed]) for run in runs], axis=0)
    return means[order].reshape(2, -1).mean(axis=1)


def gathering(quadruped: autotelic.Study, arm: autotelic.Study) -> str:
    rows = []
    for name in GATHERERS:
        baseline = "sagg-random-fixed" if name.endswith("-fixed") else "sagg-random"
        errors = [against(quadruped, name, baseline, measure) for measure in ("error", "nearest")]
        halves = gaps_by_difficulty(quadruped, name) / gaps_by_difficulty(quadruped, baseline)
        gaps = "" if name == baseline else ", ".join(map(percent, halves))
        on_arm = in_reach(arm, name), against(arm, name, baseline)
        rows.append([f"`{name}`", in_reach(quadruped, name), *errors, gaps, *on_arm])
    header = ["Variant", "Quadruped: in reach", "Error", "Lookup", "Gap: easy, hard"]
    return markdown([*header, "Arm: in reach", "Error"], rows)


def against(study: autotelic.Study, name: str, baseline: str, measure: str = "error") -> str:
    """Return the baseline's mean, or another's change from it, which is bold if it is a verdict."""
    if name == baseline:
        return number(float(study.scores[name][measure].mean()))
    side, figures = change(study, measure, name, baseline)
    return ("**{}**" if side else "{}").format(figures.partition(",")[0])


def proposals(studies: Mapping[str, autotelic.Study]) -> str:
    rows = [
        [f"`{name}`", *(against(study, name, "sagg-riac") for study in studies.values())]
        for name in studies["arm"].configs
    ]
    return markdown(["Variant", *(f"`{place}`" for place in studies)], rows)


def film(out: Path) -> None:
    """Film the default method's robot, on the first seed."""
    run = autotelic.run({"environment": "quadruped-mujoco"}, out / "walk", report=False)
    arguments = ["replay", run.folder, "--goal", GIF_GOAL, "--out", DOCS / "figures" / "walk.gif"]
    subprocess.run([sys.executable, "-m", "autotelic", *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/studies"))
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--only", nargs="+", choices=STUDIES, help="Run these, and write no docs.")
    parser.add_argument("--no-run", action="store_true", help="Use the studies as they are.")
    parser.add_argument("--film", action="store_true", help="Make the README's animation too.")
    options = parser.parse_args()

    for name in () if options.no_run else options.only or STUDIES:
        config, settings = STUDIES[name]
        out = options.out / name
        autotelic.compare(config, out, settings=settings, jobs=options.jobs, progress=True)
    if options.film:
        film(options.out)
    if options.only:
        return

    studies = {name: autotelic.Study(options.out / name) for name in STUDIES}
    paper = studies["paper"]
    tables = {
        "claims": claims(paper),
        "clocks": clocks(studies["clocks"]),
        "gathering": gathering(studies["gathering"], studies["gathering-arm"]),
        "hervouet": proposals({name: studies[name] for name in ("arm-continuing", "arm", *WORLDS)}),
    }
    fill(DOCS / "results.md", tables)
    shutil.copyfile(paper.folder / "figures" / "curves.svg", DOCS / "figures" / "paper-curves.svg")


if __name__ == "__main__":
    main()
