"""autotelic reach and autotelic export: using what a run learned."""

import contextlib
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autotelic.cli import options
from autotelic.errors import InputError

if TYPE_CHECKING:
    from autotelic import Box, Explorer, Floats
    from autotelic.runs.robot import Robot

context_option = click.option(
    "--context", metavar="A,B,…", help="The state to start from, for a robot that has contexts."
)


@click.command()
@options.folder
@click.argument("file", metavar="[GOALS.csv]", required=False, type=click.Path(path_type=Path))
@click.option("--goal", "typed", multiple=True, metavar="U,V,…", help="A goal. May be repeated.")
@context_option
@click.option("--no-rollout", is_flag=True, help="Give the actions without trying them.")
@options.settings
@options.trust
def reach(
    folder: Path,
    file: Path | None,
    typed: tuple[str, ...],
    context: str | None,
    no_rollout: bool,
    settings: dict[str, Any],
    trust: tuple[str, ...],
) -> None:
    """Print the learned action for each goal, and where it leads, as CSV."""
    import numpy as np

    from autotelic import Explorer
    from autotelic.runs.export import titles
    from autotelic.runs.reopening import reopen_environment
    from autotelic.storage.goal_files import read_goals
    from autotelic.storage.tables import write_csv

    if bool(file) == bool(typed):
        raise InputError("Give either a file of goals or --goal, as in: --goal 3,1,0")
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        explorer = Explorer.load(folder, trust=trust)
        space = explorer.goal_space
        if file:
            goals, contexts = read_goals(file, space, explorer.context_space)
        else:
            goals, contexts = np.array([parse_point(text, space, "--goal") for text in typed]), None
        try:
            robot = None if no_rollout else reopen_environment(folder, settings, trust)
        except InputError as error:
            raise InputError(f"{error}\nFor the actions alone, add --no-rollout.") from error
        if robot:
            stack.callback(robot.close)
        contexts = starting_states(explorer, robot, len(goals), context, contexts)
        actions = explorer.reach(goals, contexts)
        header = [*titles("context", explorer.context_space), *titles("goal", space)]
        header += titles("action", explorer.action_space)
        columns = [goals, actions] if contexts is None else [contexts, goals, actions]
        gaps = warn_of_gaps(explorer, goals)
        if robot:
            outcomes = robot.rollout(actions)
            header += [*titles("outcome", space), "error", "gap"]
            columns += [outcomes, space.distance(goals, outcomes), gaps]
    write_csv(sys.stdout, header, (row.tolist() for row in np.column_stack(columns)))


@click.command()
@options.folder
def export(folder: Path) -> None:
    """Print every rollout of a run, in order, as CSV."""
    from autotelic.runs import export as exporting
    from autotelic.runs.record import Run

    exporting.export(Run(folder), sys.stdout)


def parse_point(text: str, space: "Box", option: str) -> "Floats":
    """Read numbers typed with commas, semicolons or spaces between them."""
    import numpy as np

    from autotelic.storage.goal_files import MAX_MAGNITUDE, parse_number

    cells = re.split(r"\s*;\s*" if ";" in text else r"\s*,\s*|\s+", text.strip("()[] "))
    point = np.array([parse_number(cell) for cell in cells], dtype=np.float64)  # None is NaN.
    if len(point) != space.dim or not (abs(point) < MAX_MAGNITUDE).all():
        names = ",".join(space.labels("x"))
        raise InputError(f'{option} needs {space.dim} numbers, as {names}, not "{text}".')
    return point


def starting_states(
    explorer: "Explorer", robot: "Robot | None", n: int, typed: str | None, listed: "Floats | None"
) -> "Floats | None":
    """Return each goal's context, and put the robot there: as typed, as listed, or where it is."""
    space = explorer.context_space
    if space is None and typed:
        raise InputError("This run has no contexts. Remove --context.")
    if space and typed:
        listed = parse_point(typed, space, "--context")[None].repeat(n, axis=0)
    if space and robot is None and listed is None:
        raise InputError("This robot's starting state matters. Give it with --context.")
    if robot and listed is not None and not robot.has("set_contexts"):
        raise InputError(f"The {robot.part} has no set_contexts(). Add --no-rollout.")
    return robot.place(listed, n) if robot else listed


def warn_of_gaps(explorer: "Explorer", goals: "Floats") -> "Floats":
    """Say which goals lie outside all that was reached, and return each one's distance from it."""
    support = explorer.support(goals)
    if support.outside.any():
        first = support.outside.argmax()
        click.echo(
            f"Warning: {support.outside.sum()} of {len(goals)} goals lie outside what was ever "
            f"reached, and get the best action known. For goal {first + 1} the nearest outcome is "
            f"{','.join(f'{value:.3g}' for value in support.outcomes[first])}, "
            f"{support.gaps[first]:.3g} away.",
            err=True,
        )
    return support.gaps
