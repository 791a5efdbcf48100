"""Reads a table of goals, as people, spreadsheets, numpy and pandas save it."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import InputError
from autotelic.spaces import Box
from autotelic.storage.text import read_text

MAX_MEGABYTES = 20
MAX_MAGNITUDE = 1e100
"""Beyond this, squared distances could overflow."""

_SEPARATORS = "\t;,| "
_LINES_TO_JUDGE = 200
_SPREADSHEET_ERROR = re.compile(r"#(N/?[ADV]\b|[^\sa-z,;]+[!?])")  # #N/A, #DIV/0!, #WERT!
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class _Row(NamedTuple):
    line: int
    cells: list[str]
    is_comment: bool

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_goals(path: Path, space: Box, contexts: Box | None = None) -> tuple[Floats, Floats | None]:
    """Return a file's goals, and its contexts if it has a column for each of those too."""
    lines = read_text(path, MAX_MEGABYTES).split("\n")
    try:
        separator, header, rows = _layout(lines, space)
        if not rows:
            raise ValueError(f"it holds no goals. Write a row of {space.dim} numbers for each.")
        columns = _named(header, space, "goal") or _by_position(header, rows, space)
        extra = _named(header, contexts, "context") if contexts else []
        values = _numbers(rows, columns + extra, max(len(header.cells), max(columns) + 1))
        _refuse_ambiguous_commas(rows, columns + extra, separator)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    return values[:, : space.dim], values[:, space.dim :] if extra else None


def parse_number(text: str) -> float | None:
    """Read a number with a decimal point or a decimal comma, or return None."""
    try:
        return None if "_" in text else float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _layout(lines: list[str], space: Box) -> tuple[str, _Row, list[_Row]]:
    """Return the separator, the header (without cells if there is none) and the rows of data."""

    def numbers(row: _Row) -> int:
        return 0 if row.is_comment else sum(parse_number(cell) is not None for cell in row.cells)

    def fit(separator: str) -> int:
        rows, full = _rows(lines[:_LINES_TO_JUDGE], separator), max(space.dim, 2)
        return sum(full if _named(row, space, "goal") else min(numbers(row), full) for row in rows)

    separator = max(_SEPARATORS, key=fit)
    rows = _rows(lines, separator)
    # The header is the row that names the columns, or else the last before the numbers.
    top = []
    for row in rows:
        if 2 * numbers(row) >= row.filled and not _named(row, space, "goal"):
            break
        top.append(row)
    width = rows[len(top)].filled if len(top) < len(rows) else 0
    candidates = [row for row in top if not row.is_comment or row.filled == width]
    named = [row for row in candidates if _named(row, space, "goal")]
    wide = [row for row in top[-1:] if not row.is_comment and row.filled >= space.dim]
    header = (named or wide or [_Row(0, [], False)])[-1]
    below = rows[top.index(header) + 1 if header.cells else len(top) :]
    return separator, header, [row for row in below if not row.is_comment]


def _rows(lines: list[str], separator: str) -> list[_Row]:
    """Return the lines that are not blank."""
    rows = []
    reader = csv.reader(
        (line.strip(" ") for line in lines), delimiter=separator, skipinitialspace=True
    )
    for cells in reader:
        line = lines[reader.line_num - 1].lstrip()
        if is_comment := line.startswith("#") and not _SPREADSHEET_ERROR.match(line):
            # numpy.savetxt writes its header as a comment, with whatever separator it is given.
            cells = re.split(r"\s*[\t;,| ]\s*", _without_unit(line.strip("# ")))
        if any(cells := [cell.strip() for cell in cells]):
            rows.append(_Row(reader.line_num, cells, is_comment))
    return rows


def _named(header: _Row, space: Box, role: str) -> list[int]:
    """Return the column of each dimension, called "goal_x" or "x", or none if any is lacking."""
    titles, names = list(map(_folded, header.cells)), list(map(_folded, space.labels("")))
    for prefix in (f"{role}_", "") if space.names else (f"{role}_",):
        if {prefix + name for name in names} <= set(titles):
            if twice := [name for name in names if titles.count(prefix + name) > 1]:
                raise ValueError(f'line {header.line} has two columns "{twice[0]}". Remove one.')
            return [titles.index(prefix + name) for name in names]
    return []


def _by_position(header: _Row, rows: list[_Row], space: Box) -> list[int]:
    """Return the columns of a table that does not name them. It may drop a header from `rows`."""
    counting, first = [str(i) for i in range(space.dim)], rows[0]
    if not header.cells:
        if first.cells == ["", *counting] and len(rows) > 1 and rows[1].cells[0]:
            del rows[0]  # pandas numbers unnamed columns, and leaves its index without a title.
            return list(range(1, space.dim + 1))
        if first.cells == counting and len(rows) > 1 and all("." in c for c in rows[1].cells):
            raise ValueError(
                f"line {first.line} could be a goal or the columns' numbers. "
                f"Put a header on the first line: {','.join(space.labels('x'))}"
            )
        margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
        margin = min(margin, max(len(first.cells) - space.dim, 0))
        return list(range(margin, margin + space.dim))
    if space.names:
        titles = set(map(_folded, header.cells))
        missing = next(name for name in space.names if _folded(name) not in titles)
        raise ValueError(
            f'line {header.line} has no column "{missing}". '
            f"The header must name {', '.join(space.names)}."
        )
    columns = [i for i, title in enumerate(header.cells) if title]
    if len(columns) != space.dim:
        raise ValueError(
            f"line {header.line} names {len(columns)} columns, but a goal has {space.dim}."
        )
    return columns


def _numbers(rows: list[_Row], columns: list[int], width: int) -> Floats:
    values = np.empty((len(rows), len(columns)))
    for i, (line, cells, _) in enumerate(rows):
        if any(cells[width:]):
            raise ValueError(
                f"line {line} has {len(cells)} values, not {width}. Name the columns in a header, "
                "and use semicolons between values that have decimal commas."
            )
        for j, column in enumerate(columns):
            cell = cells[column] if column < len(cells) else ""
            if (value := parse_number(cell)) is None or not abs(value) < MAX_MAGNITUDE:
                found = f'"{cell:.40}"' if cell else "no value"
                raise ValueError(
                    f"line {line} has {found} in column {column + 1}. Write a finite number."
                )
            values[i, j] = value
    return values


def _refuse_ambiguous_commas(rows: list[_Row], columns: list[int], separator: str) -> None:
    cells = [(row.line, row.cells[column]) for row in rows for column in columns]
    commas = [(line, cell) for line, cell in cells if "," in cell]
    grouped = separator != ";" and all(_THOUSANDS.fullmatch(cell) for _, cell in commas)
    if commas and (grouped or any("." in cell for _, cell in cells)):
        raise ValueError(
            f'line {commas[0][0]} has "{commas[0][1]}", where the comma could mark decimals or '
            "thousands. Write every number with a decimal point alone."
        )


def _folded(title: str) -> str:
    return "_".join(_without_unit(title).casefold().split())


def _without_unit(text: str) -> str:
    return re.sub(r"\s?(\([^()]*\)|\[[^\[\]]*\])", "", text)
