"""autotelic report and autotelic replay: pictures of what a run or a study did."""

import contextlib
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from autotelic.cli import consent, learned, options
from autotelic.errors import InputError

_SHOWN = 3
"""Goals in a replay that is given none: enough to show that the robot aims."""


@click.command()
@options.folder
def report(folder: Path) -> None:
    """Draw report.html for a run or a study, finished or not."""
    from autotelic import api

    click.echo(api.write_report(folder))


@click.command()
@options.folder
@learned.goal_option
@learned.on_option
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
    typed: tuple[str, ...],
    on: str | None,
    out: Path,
    context: str | None,
    yes: bool,
    settings: dict[str, Any],
    trust: tuple[str, ...],
) -> None:
    """Film the robot going for each goal in turn, as a GIF. It needs no display.

    Without --goal it picks three goals that lie far apart, or one for a real robot. If the run has
    groups and --on is missing too, they are goals for the group that was hardest to move.
    """
    from autotelic import Explorer
    from autotelic.report.animation import film, write_gif
    from autotelic.runs.goal_sets import widened
    from autotelic.runs.record import Run
    from autotelic.runs.reopening import reopen_environment
    from autotelic.runs.showcase import goals_to_show, hardest_group
    from autotelic.runs.watchdog import watched

    if out.suffix.lower() != ".gif":
        raise InputError(f'--out names the GIF to write, as in walk.gif, not "{out}".')
    with watched(setting=None), contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        explorer = Explorer.load(folder, trust=trust)
        space, run = explorer.goal_space, Run(folder)
        if on is None and not typed:
            on = hardest_group(run)
        given = learned.parse_on(on, space)
        goals = learned.parse_goals(typed, space, given)
        if (robot := reopen_environment(folder, settings, trust)) is None:
            raise InputError(f"{folder} names no environment. Add: --set environment=NAME")
        stack.callback(robot.close)
        start = learned.starting_states(explorer, robot, 1, context, None)
        if not typed:
            goals = goals_to_show(run, explorer, given, 1 if robot.is_real else _SHOWN)
        learned.warn_of_gaps(explorer, goals, given)
        if robot.is_real and robot.has("frames"):
            moves = f"{len(goals):,} move{'s' * (len(goals) > 1)}"
            consent.confirm(f"The {robot.part} is real, and will make {moves}.", yes=yes)
        scenes, lines = [], []
        for goal in goals:
            # One that cannot be filmed is refused below, and must not be put anywhere before that.
            here = robot.place(start if robot.has("frames") else None, 1)
            actions = explorer.reach([goal], here, on=given)
            scenes.append(film(robot, actions[0], widened(goal[None], given, space.dim)[0]))
            line = (
                ""
                if typed and len(goals) == 1
                else f"Goal {_typed(goal)}{f' for {on}' * bool(on)}. "
            )
            if not robot.is_real:  # Filming was a real one's move, and measuring would be another.
                reached = robot.rollout(actions)[0, given]
                error = space.select(given).distance(goal, reached)
                line += f"The robot reached {_typed(reached)}, which is {error:.3g} from the goal."
            lines.append(line.strip())
        write_gif(robot, scenes, out)
    click.echo((" " if len(lines) == 1 else "\n").join([f"Wrote {out}.", *lines]).strip())


def _typed(point: Iterable[float]) -> str:
    return ",".join(f"{value:.3g}" for value in point)
