"""autotelic report and autotelic replay: pictures of what a run or a study did."""

import contextlib
import sys
from pathlib import Path
from typing import Any

import click

from autotelic.cli import learned, options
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
@options.settings
@options.trust
def replay(
    folder: Path,
    typed: str,
    out: Path,
    context: str | None,
    settings: dict[str, Any],
    trust: tuple[str, ...],
) -> None:
    """Film the robot going for a goal, as a GIF. It needs no display."""
    from autotelic import Explorer
    from autotelic.report.animation import write_gif
    from autotelic.runs.reopening import reopen_environment

    if out.suffix.lower() != ".gif":
        raise InputError(f'--out names the GIF to write, as in walk.gif, not "{out}".')
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        explorer = Explorer.load(folder, trust=trust)
        goals = learned.parse_point(typed, explorer.goal_space, "--goal")[None]
        if (robot := reopen_environment(folder, settings, trust)) is None:
            raise InputError(f"{folder} names no environment. Add: --set environment=NAME")
        stack.callback(robot.close)
        actions = explorer.reach(goals, learned.starting_states(explorer, robot, 1, context, None))
        learned.warn_of_gaps(explorer, goals)
        write_gif(robot, actions[0], goals[0], out)
        outcomes = robot.rollout(actions)
    reached = ",".join(f"{value:.3g}" for value in outcomes[0])
    error = explorer.goal_space.distance(goals, outcomes)[0]
    click.echo(f"Wrote {out}. The robot reached {reached}, which is {error:.3g} from the goal.")
