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
    help="Compare these values, as in interest=progress,uct. Several give a grid.",
)
@click.option("--jobs", type=click.IntRange(1), help="Runs at once.  [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@no_report
@options.accept_changes
def compare(config: str, out: Path, no_report: bool, **keywords: Any) -> None:
    """Run variants on many seeds, and say which is better.

    CONFIG is a TOML file or the name of an example. The same command resumes a study that was
    stopped, and with more seeds or variants it runs only what is new.
    """
    from autotelic import api
    from autotelic.studies.record import StudyError

    try:
        with contextlib.redirect_stdout(sys.stderr):  # What components print is not a result.
            study = api.compare(config, out, progress=True, report=not no_report, **keywords)
    except StudyError as error:
        _show(error.study, reported=not no_report)
        raise
    _show(study, reported=not no_report)


def _show(study: "Study", *, reported: bool) -> None:
    from rich import box, console, table, text

    from autotelic.report.tables import ranking_text

    for caveat in study.caveats:
        click.echo(f"Note: {caveat}", err=True)
    if study.ranking:
        # Eighty columns have room for one interval, and for failures or one other measure.
        titles, rows = ranking_text(study)
        last = "Failed" if "Failed" in titles else "Nearest lookup"
        header = ("Variant", "Final error", "95% interval", last, "Against first")
        grid = table.Table(*header, box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
        grid.columns[0].overflow = "fold"
        for row in rows:
            name, _, error, *_, verdict = row
            cell = row[titles.index(last)]
            grid.add_row(text.Text(name), *error, cell if last == "Failed" else cell[0], verdict)
        console.Console(width=None if sys.stdout.isatty() else 1_000, highlight=False).print(grid)
        click.echo(f"\nErrors are means over seeds, in {study.scale.unit}.")
    click.echo(study.verdict)
    click.echo(f"See {study.folder / ('report.html' if reported else 'results.csv')}")
