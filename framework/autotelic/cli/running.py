"""autotelic run"""

import contextlib
import shlex
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autotelic.cli import options

if TYPE_CHECKING:
    from autotelic.runs.record import Run

no_report = click.option("--no-report", is_flag=True, help="Do not write report.html.")


@click.command()
@click.argument("config")
@options.out
@options.settings
@click.option("--cores", type=click.IntRange(1), help="Cores for the simulator.  [default: all]")
@no_report
@options.accept_changes
def run(config: str, out: Path, no_report: bool, **keywords: Any) -> None:
    """Let one robot explore and learn.

    CONFIG is a TOML file or the name of an example. The same command resumes a run that was
    stopped, and a larger budget extends it.
    """
    from autotelic import api

    with contextlib.redirect_stdout(sys.stderr):  # What components print is not a result.
        result = api.run(config, out, progress=True, report=not no_report, **keywords)
    click.echo(_summary(result, reported=not no_report))


def _summary(run: "Run", *, reported: bool) -> str:
    summary, folder = run.summary, shlex.quote(str(run.folder))
    counts = [f"{summary['rollouts']:,} rollouts"]
    counts += [f"{summary['failed']:,} failed"] * bool(summary["failed"])
    counts += [f"after a pilot of {summary['pilot_rollouts']:,}"] * bool(summary["pilot_rollouts"])
    lines = [f"{run.config['method']} on {run.config['environment']['use']}: {', '.join(counts)}."]
    lines += _test_lines(run) if summary["error"] is not None else _exploration_lines(run)
    lines += _group_lines(run)
    aim = _example_goal(run)
    parts = [
        part["use"] for part in run.config.values() if isinstance(part, dict) and "use" in part
    ]
    files = dict.fromkeys(name.rpartition(":")[0] for name in parts if ".py:" in name)
    trust = "".join(f" --trust {shlex.quote(file)}" for file in files)
    return "\n".join(
        [
            *lines,
            "\nTry next:",
            f"  open {run.folder / 'report.html'}" if reported else f"  autotelic report {folder}",
            *[f"  autotelic replay {folder} {aim} --out replay.gif{trust}"] * _can_draw(run),
            f"  autotelic reach {folder} {aim}{trust}",
            f"  autotelic export {folder} > rollouts.csv",
            f"  the same command with --set budget={2 * summary['rollouts']}, to learn more",
        ]
    )


def _example_goal(run: "Run") -> str:
    """Return the options for a goal: of the group with the least error, if there are groups."""
    import numpy as np

    space = run.goal_space
    group = min(space.groups, key=lambda name: run.errors.get(name, np.inf), default=None)
    on = list(range(space.dim) if group is None else space.groups[group])
    tested = [goal for goal in run.test_goals[:, on] if not np.isnan(goal).any()]
    example = tested[0] if tested else np.vstack([run.origin, run.outcomes[~run.failed]])[-1, on]
    goal = f"--goal {','.join(f'{value:.2g}' for value in example)}"
    return goal if group is None else f"--on {shlex.quote(group)} {goal}"


def _test_lines(run: "Run") -> list[str]:
    summary = run.summary
    nearest = "nearest recorded outcome" if run.is_real else "nearest lookup"
    mean = f", as the mean of {len(run.errors):,} groups" * (len(run.errors) > 1)
    lines = [
        f"Error on {summary['test_goals']:,} test goals{mean}: {summary['error']:.4g} "
        f"({nearest} {summary['nearest_error']:.4g}, "
        f"staying at the origin {summary['standing_still_error']:.4g})."
    ]
    if len(set(run.goal_space.width.tolist())) > 1:
        lines.append(f"With each dimension divided by its range: {summary['scaled_error']:.4g}.")
    if failed := summary["failed_tests"]:
        lines.append(
            f"{failed:,} of those {summary['test_goals']:,} tests failed, and each counts as "
            "missing by at least the diagonal of the goal space."
        )
    return lines


def _group_lines(run: "Run") -> list[str]:
    """Return a line for each tested group, and one for each reason why others are not."""
    names = {
        name: shlex.quote(name) if name.isprintable() else ascii(name)
        for name in run.goal_space.groups
    }
    width, lines = max((len(names[name]) for name in run.errors), default=0), []
    for name, error in run.errors.items():
        own = run.summary["groups"][name]
        share = "" if own["share"] is None else f", {own['share']:.0%} of the latest goals"
        still = f"staying at the origin {own['standing_still_error']:.4g}"
        lines.append(f"  {names[name]:{width}}  {error:.4g} ({still}){share}")
    for reason, group in run.untested_by_reason.items():
        untested = ", ".join(names[name] for name in group)
        lines.append(f"  Untested, as {reason}: {textwrap.shorten(untested, 200)}")
    return lines


def _exploration_lines(run: "Run") -> list[str]:
    summary, lines = run.summary, []
    if "recent_gap" in summary:
        lines.append(
            f"The latest outcomes lie {summary['recent_gap']:.3g} from the nearest earlier ones "
            f"(recent gap). All outcomes lie about {summary['spread']:.3g} from their mean "
            "(spread)."
        )
    if run.is_real:
        lines.append(
            "It was not tested. To measure its error, which takes more moves, add to the same "
            f"command: --set evaluation.count={len(run.test_goals) or 20}"
        )
    return lines


def _can_draw(run: "Run") -> bool:
    """Whether the run's environment is an installed one that has frames to show."""
    from autotelic.host.parts import load_entry
    from autotelic.host.registry import installed

    entries = installed().matches("environment", run.config["environment"]["use"])
    return any(hasattr(load_entry(entry), "frames") for entry in entries)
