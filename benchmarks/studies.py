"""Run the bundled studies, and rewrite the tables of docs/results.md and its figures from them.

    python benchmarks/studies.py

Studies are kept in --out and resumed from there. After a change to an algorithm, delete it first.
"""

import argparse
import csv
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import autotelic
from autotelic.report.tables import number, ranking_text
from autotelic.studies.permutations import compare_all
from autotelic.studies.ranking import BETTER, UNDECIDED
from pages import DOCS, fill, markdown

STUDIES = {
    "paper": ("paper", {}),
    "interest-measures": ("sagg-interest", {}),
    "hervouet": ("hervouet", {}),
    "readings": (Path(__file__).with_name("readings.toml"), {}),
    "paper-mujoco": ("paper", {"environment": "quadruped-mujoco"}),
}
CLAIMS = [
    ("mcsagg-in-out", "sagg-riac", " (p = 0.0055)"),
    ("mcsagg-in-out", "mcsagg-out", " (p = 0.05)"),
    ("mcsagg-out", "sagg-riac", ""),
    ("sagg-riac", "sagg-random", ""),
    ("sagg-riac", "actuator-riac", ""),
    ("sagg-random", "actuator-riac", ""),
    ("sagg-random", "actuator-random", ""),
    ("actuator-riac", "actuator-random", ", slightly"),
]
EARLY_CLAIMS = [
    ("mcsagg-out", "sagg-riac"),
    ("sagg-riac", "sagg-random"),
    ("sagg-riac", "actuator-riac"),
]
NEAR_ORIGIN = 2.0
GIF_GOAL = "5,2,0.5"


def ranking(study: autotelic.Study) -> str:
    header, rows = ranking_text(study)
    cells = [
        [f"`{name}`", *(c if isinstance(c, str) else f"{c[0]} ({c[1]})" for c in rest)]
        for name, *rest in rows
    ]
    return markdown(header, cells)


def change(study: autotelic.Study, measure: str, a: str, b: str) -> tuple[str, str]:
    """Return "lower", "higher" or "" for a beside b, and the figures behind that."""
    found = next(
        c for c in study.comparisons if c.measure == measure and {c.variant, c.other} == {a, b}
    )
    ratio = study.scores[a][measure].mean() / study.scores[b][measure].mean()
    lower = (found.verdict == BETTER) == (found.variant == a)
    side = "" if found.verdict == UNDECIDED else "lower" if lower else "higher"
    return side, f"{ratio - 1:+.0%}, p = {found.p:.1g}".replace("-", "−")


def judged(study: autotelic.Study, measure: str, a: str, b: str, words: Sequence[str]) -> str:
    side, figures = change(study, measure, a, b)
    word = {"lower": f"**{words[0]}**", "higher": f"**{words[1]}**", "": "cannot tell"}[side]
    return f"{word} ({figures})"


def claims(papers: Sequence[autotelic.Study], measure: str) -> str:
    rows = [
        [
            f"`{a}` beats `{b}`{note}",
            *(judged(s, measure, a, b, ("holds", "reversed")) for s in papers),
        ]
        for a, b, note in CLAIMS
    ]
    return markdown(["The paper's claim", *map(simulator, papers)], rows)


def early_claims(papers: Sequence[autotelic.Study]) -> str:
    def cell(study: autotelic.Study, a: str, b: str) -> str:
        errors = np.array([[curve[0].scaled_error for curve in study.curves[n]] for n in (a, b)])
        first, second = errors.mean(axis=1)
        figures = f"{first / second - 1:+.0%}, p = {compare_all(errors).p[0, 1]:.1g}"
        return figures.replace("-", "−")

    rows = [[f"`{a}` leads `{b}`", *(cell(s, a, b) for s in papers)] for a, b in EARLY_CLAIMS]
    return markdown(["The paper's claim, at 1,000 rollouts", *map(simulator, papers)], rows)


def shares_in_reach(study: autotelic.Study) -> dict[tuple[str, int], float]:
    """Return the report's figures, by variant and the end of each 500 rollouts."""
    with (study.folder / "figures" / "gathering.csv").open(encoding="utf-8") as file:
        return {(r["variant"], int(r["rollouts"])): float(r["mean"]) for r in csv.DictReader(file)}


def exploration(study: autotelic.Study) -> str:
    shares = shares_in_reach(study)
    moments, rows = (1_000, 2_000, 5_000, 10_000), []
    for name, runs in study.finished.items():
        walks = [run.outcomes[~run.failed, :2] for run in runs]
        u, v = np.mean([np.abs(walk).max(axis=0) for walk in walks], axis=0)
        idle = np.mean([np.mean(np.hypot(*walk.T) < NEAR_ORIGIN) for walk in walks])
        lifted = max(np.count_nonzero(run.clock < 1) for run in runs)
        aimed = [f"{shares[name, n]:.1%}" if (name, n) in shares else "" for n in moments]
        rows.append(
            [f"`{name}`", *aimed, f"{u:.1f}, {v:.1f}", f"{idle:.0%}", f"{lifted:,}" * bool(lifted)]
        )
    header = ["Method", *(f"In reach at {n:,}" for n in moments)]
    return markdown([*header, "Farthest u, v", "Near the origin", "Limits lifted by"], rows)


def against(study: autotelic.Study, baseline: str) -> str:
    rows, shares = [], shares_in_reach(study)
    for name, _, estimates, *_ in study.ranking:
        mean, low, high = map(number, estimates["error"])
        verdicts = [
            "" if name == baseline else judged(study, measure, name, baseline, ("better", "worse"))
            for measure in ("error", "area", "nearest")
        ]
        aimed = np.mean([share for (variant, _), share in shares.items() if variant == name])
        rows.append([f"`{name}`", f"{mean} ({low} to {high})", *verdicts, f"{aimed:.1%}"])
    header = ["Variant", "Final error", f"Against `{baseline}`", "In area", "Under nearest lookup"]
    return markdown([*header, "In reach"], rows)


def simulator(study: autotelic.Study) -> str:
    seeds = min(standing.seeds for standing in study.ranking)
    return f"`{next(iter(study.configs.values()))['environment']['use']}`, {seeds} seeds"


def film(out: Path) -> None:
    """Film the default method's robot, on the first seed."""
    run = autotelic.run({"environment": "quadruped-mujoco"}, out / "walk", report=False)
    arguments = ["replay", run.folder, "--goal", GIF_GOAL, "--out", DOCS / "figures" / "walk.gif"]
    subprocess.run([sys.executable, "-m", "autotelic", *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/studies"))
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--no-run", action="store_true", help="Use the studies as they are.")
    options = parser.parse_args()

    studies = {}
    for name, (config, settings) in STUDIES.items():
        out = options.out / name
        if options.no_run:
            autotelic.write_report(out)
        else:
            autotelic.compare(config, out, settings=settings, jobs=options.jobs, progress=True)
        studies[name] = autotelic.Study(out)
    if not options.no_run:
        film(options.out)

    papers = studies["paper"], studies["paper-mujoco"]
    tables = {
        "paper": ranking(papers[0]),
        "paper-mujoco": ranking(papers[1]),
        "claims": claims(papers, "error"),
        "claims-nearest": claims(papers, "nearest"),
        "claims-early": early_claims(papers),
        "exploration": exploration(papers[0]),
        "exploration-mujoco": exploration(papers[1]),
        "interest-measures": against(studies["interest-measures"], "progress"),
        "readings": against(studies["readings"], "sagg-random"),
        "hervouet": against(studies["hervouet"], "sagg-riac"),
    }
    fill(DOCS / "results.md", tables)
    for name in ("curves", "outcomes"):
        drawn = papers[0].folder / "figures" / f"{name}.svg"
        shutil.copyfile(drawn, DOCS / "figures" / f"paper-{name}.svg")


if __name__ == "__main__":
    main()
