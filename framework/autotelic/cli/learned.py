"""autotelic reach and autotelic export: using what a run learned."""

import contextlib
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from autotelic.cli import consent, options
from autotelic.errors import InputError

if TYPE_CHECKING:
    from autotelic import Box, Explorer, Floats
    from autotelic.runs.goal_sets import GoalSet
    from autotelic.runs.robot import Robot

context_option = click.option(
    "--context", metavar="A,B,…", help="The state to start from, for a robot that has contexts."
)
goal_option = click.option(
    "--goal",
    "typed",
    multiple=True,
    metavar="U,V,…",
    help="A goal in the robot's units, as in 3,1,0. May be repeated.",
)
on_option = click.option(
    "--on",
    metavar="GROUP|U,V",
    help="Aim only at this group or these dimensions, as in --on x,y. The others are left free.",
)


@click.command()
@options.folder
@click.argument("file", metavar="[GOALS.csv]", required=False, type=click.Path(path_type=Path))
@goal_option
@on_option
@context_option
@click.option("--no-rollout", is_flag=True, help="Give the actions without trying them.")
@consent.yes
@options.settings
@options.trust
def reach(
    folder: Path,
    file: Path | None,
    typed: tuple[str, ...],
    on: str | None,
    context: str | None,
    no_rollout: bool,
    yes: bool,
    settings: dict[str, Any],
    trust: tuple[str, ...],
) -> None:
    """Print the learned action for each goal, and where it leads, as CSV.

    To see where it leads, the robot makes one move for each goal. A file may have the
    columns of only some dimensions, which leaves the others free. The last column,
    miss_bound, is the distance within which the robot is expected to end, nine times in ten.
    """
    from autotelic import Explorer
    from autotelic.runs.goal_sets import GoalSet, widened
    from autotelic.runs.record import Run, titles
    from autotelic.runs.reopening import reopen_environment
    from autotelic.runs.watchdog import watched
    from autotelic.storage.goal_files import read_goals
    from autotelic.storage.tables import write_csv

    if bool(file) == bool(typed):
        raise InputError("Give either a file of goals or --goal, as in: --goal 3,1,0")
    results = sys.stdout
    with watched(setting=None), contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        explorer = Explorer.load(folder, trust=trust)
        space = explorer.goal_space
        given = _dimensions_of(file, space) if file and on is None else parse_on(on, space)
        if file:
            units = Run(folder).units
            goals, contexts = read_goals(file, space, explorer.context_space, units, given)
        else:
            goals, contexts = parse_goals(typed, space, given), None
        try:
            robot = None if no_rollout else reopen_environment(folder, settings, trust)
        except InputError as error:
            raise InputError(f"{error}\nFor the actions alone, add --no-rollout.") from error
        if robot:
            stack.callback(robot.close)
        contexts = starting_states(explorer, robot, len(goals), context, contexts)
        wanted = GoalSet(widened(goals, given, space.dim), contexts)
        header = titles("context", explorer.context_space)
        header += [titles("goal", space)[i] for i in given]
        header += titles("action", explorer.action_space)
        header += [*titles("outcome", space), "error", "gap"] if robot else []
        header += ["miss_bound"]
        gaps = warn_of_gaps(explorer, goals, given)
        if robot and robot.is_real:
            consent.confirm(
                f"The {robot.part} is real, and will make {len(goals):,} "
                f"move{'s' * (len(goals) > 1)}. For the actions alone, add --no-rollout.",
                yes=yes,
            )
        write_csv(results, header, _reached(explorer, robot, wanted, given, gaps, results))


def _reached(
    explorer: "Explorer",
    robot: "Robot | None",
    wanted: "GoalSet",
    on: list[int],
    gaps: "Floats",
    out: IO[str],
) -> Iterator[list[float]]:
    """Yield a row for each goal. A real robot's is written out before its next move."""
    import numpy as np

    from autotelic.runs.evaluation import try_goals

    def rows(*columns: "Floats | None") -> list[list[float]]:
        return np.column_stack([column for column in columns if column is not None]).tolist()

    goals, space, done = wanted.goals[:, on], explorer.goal_space.select(on), 0
    if robot is None:
        bounds = explorer.expected_miss(goals, wanted.contexts, on=on).bound
        yield from rows(
            wanted.contexts, goals, explorer.reach(goals, wanted.contexts, on=on), bounds
        )
        return
    for contexts, actions, outcomes in try_goals(explorer, robot, robot, wanted, on):
        now = slice(done, done := done + len(actions))
        errors = space.distance(goals[now], outcomes[:, on])
        bounds = explorer.expected_miss(goals[now], contexts, on=on).bound
        yield from rows(contexts, goals[now], actions, outcomes, errors, gaps[now], bounds)
        out.flush()
        robot.stop_if_dead()


@click.command()
@options.folder
def export(folder: Path) -> None:
    """Print every rollout of a run, in order, as CSV."""
    from autotelic.runs import export as exporting
    from autotelic.runs.record import Run

    exporting.export(Run(folder), sys.stdout)


def parse_on(text: str | None, space: "Box") -> list[int]:
    """Return the dimensions that --on names, or all of them without it."""
    if text is None:
        return list(range(space.dim))
    is_one = text in (*space.groups, *space.labels(""))  # A name may hold a comma.
    try:
        return list(space.dimensions(text if is_one else [*map(str.strip, text.split(","))]))
    except InputError as error:
        raise InputError(f"--on: {error}") from None


def parse_goals(typed: Sequence[str], space: "Box", on: list[int]) -> "Floats":
    """Return the goals of --goal, which give these dimensions."""
    import numpy as np

    labels = space.labels("x")
    try:
        return np.array([parse_point(text, [labels[i] for i in on], "--goal") for text in typed])
    except InputError as error:
        if len(on) < space.dim or space.dim == 1:
            raise
        example = shlex.quote(next(iter(space.groups), space.labels("")[0]))
        raise InputError(f"{error} To give only some, name them, as in: --on {example}") from None


def _dimensions_of(file: Path, space: "Box") -> list[int]:
    """Return the dimensions that a file gives, and say so if it leaves any free."""
    from autotelic.storage.goal_files import dimensions_in

    given, labels = dimensions_in(file, space), space.labels("goal_")
    if len(given) < space.dim:
        names = ", ".join(labels[i] for i in given)
        click.echo(f"{file} gives only {names:.300}, so the other dimensions are free.", err=True)
    return given


def parse_point(text: str, names: Sequence[str], option: str) -> "Floats":
    """Read numbers typed with commas, semicolons or spaces between them."""
    import numpy as np

    from autotelic.storage.goal_files import MAX_MAGNITUDE, parse_number

    cells = re.split(r"\s*;\s*" if ";" in text else r"\s*,\s*|\s+", text.strip("()[] "))
    point = np.array([parse_number(cell) for cell in cells], dtype=np.float64)  # None is NaN.
    if len(point) != len(names) or not (abs(point) < MAX_MAGNITUDE).all():
        wanted = f"{len(names)} number{'s' * (len(names) > 1)}, as {','.join(names):.300}"
        raise InputError(f'{option} needs {wanted}, not "{text}".')
    return point


def starting_states(
    explorer: "Explorer", robot: "Robot | None", n: int, typed: str | None, listed: "Floats | None"
) -> "Floats | None":
    """Return each goal's context, as typed or as listed. None means wherever the robot is."""
    space = explorer.context_space
    if space is None and typed:
        raise InputError("This run has no contexts. Remove --context.")
    if space and typed:
        listed = parse_point(typed, space.labels("x"), "--context")[None].repeat(n, axis=0)
    if space and robot is None and listed is None:
        raise InputError("This robot's starting state matters. Give it with --context.")
    if robot and listed is not None and not robot.has("set_contexts"):
        raise InputError(f"The {robot.part} has no set_contexts(). Add --no-rollout.")
    return listed


def warn_of_gaps(explorer: "Explorer", goals: "Floats", on: list[int]) -> "Floats":
    """Say which goals lie outside all that was reached, and return each one's distance from it."""
    support = explorer.support(goals, on=on)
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
