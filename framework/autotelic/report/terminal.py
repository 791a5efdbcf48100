"""Prints a study's ranking, or a scorecard, on standard output."""

import sys

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autotelic.report.scorecard_tables import Entry, columns, variant_names
from autotelic.report.tables import ranking_text
from autotelic.studies.ranking import WORSE
from autotelic.studies.record import Study
from autotelic.studies.scorecard import Scorecard

_GAP = 2
"""The spaces between two columns of a table."""


def print_ranking(study: Study) -> None:
    """Print a row for each variant."""
    # Eighty columns have room for one interval, and for failures or one other measure.
    titles, rows = ranking_text(study)
    last = "Failed" if "Failed" in titles else "Nearest lookup"
    grid = _grid(["Variant", "Final error", "95% interval", last, "Against first"])
    for row in rows:
        name, _, error, *_, verdict = row
        cell = row[titles.index(last)]
        grid.add_row(Text(name), *error, cell if last == "Failed" else cell[0], verdict)
    console = _console()
    console.print(grid)
    console.out(f"\nErrors are means over seeds, in {study.scale.unit}.")


def print_card(card: Scorecard) -> None:
    """Print a row for each variant and a column for each environment, in as many parts as fit."""
    console, (key, names), found = _console(), variant_names(card), columns(card)
    texts = [[column.title, *map(_cell, column.entries)] for column in found]
    for part in _parts([key, *names], texts, console.width):
        header, *rows = zip(*part, strict=True)
        grid = _grid(list(header))
        for row in rows:
            grid.add_row(*map(Text, row))
        console.print(grid)
        console.out()
    console.out("Each cell is the mean final error, and its rank in that environment.")
    console.out("Overall is the error as a multiple of the median variant's, and the rank,")
    console.out("each averaged over the environments (the multiple by its geometric mean).")
    console.out("* marks a verdict of worse than the best in its column (at 5% for each column).")
    if any(entry.failed for column in found for entry in column.entries):
        console.out("! marks failed runs or tests, which score the worst error.")
    console.out()


def _cell(entry: Entry) -> str:
    marks = "*" * (entry.against_first == WORSE) + "!" * bool(entry.failed)
    return f"{entry.error} ({entry.rank}){marks}"


def _parts(names: list[str], texts: list[list[str]], room: int) -> list[list[list[str]]]:
    """Deal columns into tables no wider than the room. Each table begins with the names."""
    parts = [[names]]
    for column in texts:
        width = sum(max(map(cell_len, each)) + _GAP for each in [*parts[-1], column])
        if width > room + 1 and len(parts[-1]) > 1:  # The last column has half a gap.
            parts.append([names])
        parts[-1].append(column)
    return parts


def _grid(header: list[str]) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, _GAP - 1, 0, 0))
    for title in header:
        grid.add_column(Text(title), overflow="fold")
    return grid


def _console() -> Console:
    return Console(width=None if sys.stdout.isatty() else 1_000, highlight=False)
