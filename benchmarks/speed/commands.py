"""Wall-clock time of each feature, through the command line and through Python."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import autotelic
from pages import markdown


def seconds(work: Callable[[], object], rounds: int = 1) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def command(*arguments: object, rounds: int = 1) -> float:
    line = [sys.executable, "-m", "autotelic", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return seconds(lambda: subprocess.run(line, check=True, **quiet), rounds)


def _rows(scratch: Path, method: str, budget: int, goals: int) -> list[list[object]]:
    config = {"environment": {"use": "arm", "joints": 12}, "method": method, "budget": budget}
    settings = [f"--set=method={method}", f"--set=budget={budget}", "--set=environment.joints=12"]
    ours, theirs, file = scratch / "python", scratch / "cli", scratch / "goals.csv"
    scratch.mkdir()
    points = np.random.default_rng(0).uniform(-0.7, 0.7, (goals, 2))
    np.savetxt(file, points)
    size = f"{budget:,} rollouts"
    rows: list[list[object]] = [
        [
            f"`run`, `{method}`, {size}",
            command(
                "run",
                "quickstart",
                "--set=environment=arm",
                *settings,
                "--no-report",
                "--out",
                theirs,
            ),
            seconds(lambda: autotelic.run(config, ours, report=False)),
        ],
        [
            f"`report`, {size}",
            command("report", theirs),
            seconds(lambda: autotelic.write_report(ours)),
        ],
        [
            f"`export` or `load`, {size}",
            command("export", theirs),
            seconds(lambda: autotelic.load(ours).actions),
        ],
    ]
    explorer = autotelic.Explorer.load(ours)
    reaching = command("reach", theirs, file), seconds(lambda: explorer.reach(points), 3)
    return [*rows, [f"`reach`, `{method}`, {goals:,} goals", *reaching]]


def every_command() -> str:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        rows = [
            ["`--help`", command("--help", rounds=5), None],
            ["`plugins`", command("plugins", rounds=5), None],
            ["`new`", command("new", scratch / "mine", "--kind", "interest"), None],
            ["`check`, one component", command("check", "uct"), None],
            *_rows(scratch / "small", "frontier", 1_000, 1_000),
            *_rows(scratch / "usual", "frontier", 10_000, 10_000),
            *_rows(scratch / "large", "sagg-riac", 100_000, 10_000),
            [
                "`replay`",
                command(
                    "replay", scratch / "small/cli", "--goal=0.5,0.5", "--out", scratch / "a.gif"
                ),
                None,
            ],
        ]
    cells = (
        [label, *("" if value is None else f"{value:.2f}" for value in values)]
        for label, *values in rows
    )
    return markdown(["Feature", "Command line (s)", "Python (s)"], cells)
