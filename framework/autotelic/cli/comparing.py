"""autotelic compare"""

import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autotelic.cli import options
from autotelic.cli.running import no_report
from autotelic.errors import InputError

if TYPE_CHECKING:
    from autotelic.studies.record import Study
    from autotelic.studies.scorecard import Scorecard


def split_values(text: str) -> list[str]:
    """Split on the commas that are outside brackets and quotes."""
    values, depth, quote = [""], 0, ""
    for letter in text:
        if quote:
            quote = "" if letter == quote else quote
        elif letter in "\"'" and values[-1].rstrip()[-1:] in ("", *"=[{,"):
            quote = letter
        else:
            depth += (letter in "[{") - (letter in "]}")
        if letter == "," and not (depth or quote):
            values.append("")
        else:
            values[-1] += letter
    if depth or quote or not all(value.strip() for value in values):
        raise InputError(
            f"--vary needs values with commas between them, as in progress,uct or [1,2],[3,4]. In "
            f'"{text}" one is empty, or a bracket or a quote is not closed.'
        )
    return [value.strip() for value in values]


def _parse_vary(context: click.Context, parameter: click.Parameter, given: Any) -> dict[str, Any]:
    from autotelic.config.documents import parse_setting, parse_value

    vary: dict[str, list[Any]] = {}
    for key, text in map(parse_setting, given):
        vary.setdefault(key, []).extend(map(parse_value, split_values(text)))
    return vary


@click.command()
@click.argument("config")
@options.out
@options.settings
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=A,B,C",
    callback=_parse_vary,
    help="Compare these values, as in interest=progress,uct, or 'interest=*' for all that are "
    "installed. Several give a grid.",
)
@click.option("--jobs", type=click.IntRange(1), help="Runs at once.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@no_report
@options.accept_changes
def compare(config: str, out: Path, no_report: bool, **keywords: Any) -> None:
    """Run variants on many seeds, and say which is better.

    CONFIG is a TOML file or the name of an example. The same command resumes a study that was
    stopped, and with more seeds or variants it runs only what is new. If CONFIG lists
    environments, every variant runs on each, and the result is a scorecard.
    """
    from autotelic import api
    from autotelic.studies.errors import StudyError

    try:
        with contextlib.redirect_stdout(sys.stderr):  # What components print is not a result.
            study = api.compare(config, out, progress=True, report=not no_report, **keywords)
    except StudyError as error:
        _show(error.study, reported=not no_report)
        raise
    _show(study, reported=not no_report)


def _show(study: "Study | Scorecard", *, reported: bool) -> None:
    from autotelic.report import terminal
    from autotelic.studies.scorecard import Scorecard

    for caveat in study.caveats:
        click.echo(f"Note: {caveat}", err=True)
    if study.ranking:
        if isinstance(study, Scorecard):
            terminal.print_card(study)
        else:
            terminal.print_ranking(study)
    click.echo(study.verdict)
    click.echo(f"See {study.folder / ('report.html' if reported else 'results.csv')}")
