"""Memory and time of long runs, each in a process of its own, on one core.

    python benchmarks/long_run.py [--only long|pybullet]

The long run is killed half way, resumed, reported and exported. Peak memory is the operating
system's figure for the process, so this needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(title: str, *arguments: object, kill_when: Callable[[], bool] = lambda: False) -> None:
    """Run one command, and print its row of the table."""
    command = [sys.executable, "-m", "autotelic", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as messages:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if kill_when():
                os.kill(process.pid, 9)
            time.sleep(0.2)
        _, status, usage = ended
        if status and not kill_when():
            messages.seek(0)
            sys.exit(messages.read())
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _BYTES_PER_UNIT / 1e6
    print(f"| {title} | {seconds:,.0f} | {megabytes:,.0f} |", flush=True)


def summary_of(folder: Path) -> dict:
    """Return a run's summary.json, which is absent until its first test."""
    file = folder / "summary.json"
    return json.loads(file.read_text()) if file.exists() else {"rollouts": 0}


def run_command(folder: Path, environment: str, budget: int) -> list[object]:
    """Return the arguments of a sagg-riac run."""
    config = folder.with_suffix(".toml")
    config.write_text(f'environment = "{environment}"\nmethod = "sagg-riac"\nbudget = {budget}\n')
    return ["run", config, "--out", folder, "--cores", 1]


def long_run(folder: Path, budget: int) -> None:
    """Kill, resume, report and export a run on quadruped-fast."""
    command = run_command(folder, "quadruped-fast", budget)
    measure(
        f"`run`, {budget:,} rollouts on `quadruped-fast`, killed half way",
        *command,
        kill_when=lambda: summary_of(folder)["rollouts"] >= budget / 2,
    )
    measure("the same command, to the end", *command)
    measure("`report`", "report", folder)
    measure("`export`", "export", folder)


def pybullet_run(folder: Path, budget: int) -> None:
    """Make one undisturbed run on PyBullet."""
    command = run_command(folder, "quadruped-pybullet", budget)
    measure(f"`run`, {budget:,} rollouts on `quadruped-pybullet`", *command)


def print_shares(folders: list[Path]) -> None:
    """Print where each run's time went."""
    activities = ("environment", "testing", "learning", "saving")
    print("\n| Run | Rollouts | Physics | Testing | Learning | Saving | On disk (MB) |")
    print("|---|" + "---:|" * 6)
    for folder in folders:
        summary = summary_of(folder)
        seconds = summary["seconds"]
        shares = " | ".join(f"{seconds[key] / sum(seconds.values()):.1%}" for key in activities)
        size = sum(file.stat().st_size for file in folder.rglob("*.*")) / 1e6
        print(f"| {folder.name} | {summary['rollouts']:,} | {shares} | {size:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["long", "pybullet"])
    parser.add_argument("--long", type=int, default=1_000_000, metavar="ROLLOUTS")
    parser.add_argument("--pybullet", type=int, default=10_000, metavar="ROLLOUTS")
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # JAX would otherwise use every core.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    runs = {"long": long_run, "pybullet": pybullet_run}
    names = [options.only] if options.only else list(runs)
    print("| Command | CPU seconds | Peak memory (MB) |\n|---|---:|---:|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            runs[name](Path(scratch, name), getattr(options, name))
        print_shares([Path(scratch, name) for name in names])


if __name__ == "__main__":
    main()
