"""autotelic report and autotelic replay: pictures of what a run or a study did."""

import contextlib
import sys
from pathlib import Path
from typing import Any

import click

from autotelic.cli import consent, learned, options
from autotelic.errors import InputError


@click.command()
@options.folder
def report(folder: Path) -> None:
    """Draw report.html for a run or a study, finished or not."""
    from autotelic import api

    click.echo(api.write_report(folder))


@click.command()
@options.folder
@click.option("--goal", "typed", required=True, metavar="U,V,…", help="Where the robot should go.")
@click.option(
    "--out",
    required=True,
    metavar="FILE.gif",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The GIF to write.",
)
@learned.context_option
@consent.yes
@options.settings
@options.trust
def replay(
    folder: Path,
    typed: str,
    out: Path,
    context: str | None,
    yes: bool,
    settings: dict[str, Any],
    trust: tuple[str, ...],
) -> None:
    """Film the robot going for a goal, as a GIF. It needs no display."""
    from autotelic import Explorer
    from autotelic.report.animation import write_gif
    from autotelic.runs.reopening import reopen_environment
    from autotelic.runs.watchdog import watched

    if out.suffix.lower() != ".gif":
        raise InputError(f'--out names the GIF to write, as in walk.gif, not "{out}".')
    results = sys.stdout
    with watched(setting=None), contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        explorer = Explorer.load(folder, trust=trust)
        goals = learned.parse_point(typed, explorer.goal_space, "--goal")[None]
        if (robot := reopen_environment(folder, settings, trust)) is None:
            raise InputError(f"{folder} names no environment. Add: --set environment=NAME")
        stack.callback(robot.close)
        start = learned.starting_states(explorer, robot, 1, context, None)
        learned.warn_of_gaps(explorer, goals)
        if robot.is_real and robot.has("frames"):
            consent.confirm(f"The {robot.part} is real, and will make 1 move.", yes=yes)
        # One that cannot be filmed is refused below, and must not be put anywhere before that.
        start = robot.place(start if robot.has("frames") else None, 1)
        actions = explorer.reach(goals, start)
        write_gif(robot, actions[0], goals[0], out)
        if robot.is_real:  # Filming was its move, and measuring the outcome would be another.
            click.echo(f"Wrote {out}.", file=results)
            return
        outcomes = robot.rollout(actions)
    reached = ",".join(f"{value:.3g}" for value in outcomes[0])
    error = explorer.goal_space.distance(goals, outcomes)[0]
    click.echo(f"Wrote {out}. The robot reached {reached}, which is {error:.3g} from the goal.")
