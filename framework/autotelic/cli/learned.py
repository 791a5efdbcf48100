"""autotelic reach and autotelic export: using what a run learned."""

import contextlib
import re
import sys
from collections.abc import Iterator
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


@click.command()
@options.folder
@click.argument("file", metavar="[GOALS.csv]", required=False, type=click.Path(path_type=Path))
@click.option("--goal", "typed", multiple=True, metavar="U,V,…", help="A goal. May be repeated.")
@context_option
@click.option("--no-rollout", is_flag=True, help="Give the actions without trying them.")
@consent.yes
@options.settings
@options.trust
def reach(
    folder: Path,
    file: Path | None,
    typed: tuple[str, ...],
    context: str | None,
    no_rollout: bool,
    yes: bool,
    settings: dict[str, Any],
    trust: tuple[str, ...],
) -> None:
    """Print the learned action for each goal, and where it leads, as CSV.

    To see where it leads, the robot makes one move for each goal.
    """
    import numpy as np

    from autotelic import Explorer
    from autotelic.runs.goal_sets import GoalSet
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
        if file:
            goals, contexts = read_goals(file, space, explorer.context_space, Run(folder).units)
        else:
            goals, contexts = np.array([parse_point(text, space, "--goal") for text in typed]), None
        try:
            robot = None if no_rollout else reopen_environment(folder, settings, trust)
        except InputError as error:
            raise InputError(f"{error}\nFor the actions alone, add --no-rollout.") from error
        if robot:
            stack.callback(robot.close)
        wanted = GoalSet(goals, starting_states(explorer, robot, len(goals), context, contexts))
        header = [*titles("context", explorer.context_space), *titles("goal", space)]
        header += titles("action", explorer.action_space)
        header += [*titles("outcome", space), "error", "gap"] if robot else []
        gaps = warn_of_gaps(explorer, goals)
        if robot and robot.is_real:
            consent.confirm(
                f"The {robot.part} is real, and will make {len(goals):,} "
                f"move{'s' * (len(goals) > 1)}. For the actions alone, add --no-rollout.",
                yes=yes,
            )
        write_csv(results, header, _reached(explorer, robot, wanted, gaps, results))


def _reached(
    explorer: "Explorer", robot: "Robot | None", wanted: "GoalSet", gaps: "Floats", out: IO[str]
) -> Iterator[list[float]]:
    """Yield a row for each goal. A real robot's is written out before its next move."""
    import numpy as np

    from autotelic.runs.evaluation import try_goals

    def rows(*columns: "Floats | None") -> list[list[float]]:
        return np.column_stack([column for column in columns if column is not None]).tolist()

    if robot is None:
        yield from rows(
            wanted.contexts, wanted.goals, explorer.reach(wanted.goals, wanted.contexts)
        )
        return
    done, on = 0, list(range(explorer.goal_space.dim))
    for contexts, actions, outcomes in try_goals(explorer, robot, robot, wanted, on):
        now = slice(done, done := done + len(actions))
        errors = explorer.goal_space.distance(wanted.goals[now], outcomes)
        yield from rows(contexts, wanted.goals[now], actions, outcomes, errors, gaps[now])
        out.flush()
        robot.stop_if_dead()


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
    """Return each goal's context, as typed or as listed. None means wherever the robot is."""
    space = explorer.context_space
    if space is None and typed:
        raise InputError("This run has no contexts. Remove --context.")
    if space and typed:
        listed = parse_point(typed, space, "--context")[None].repeat(n, axis=0)
    if space and robot is None and listed is None:
        raise InputError("This robot's starting state matters. Give it with --context.")
    if robot and listed is not None and not robot.has("set_contexts"):
        raise InputError(f"The {robot.part} has no set_contexts(). Add --no-rollout.")
    return listed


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
