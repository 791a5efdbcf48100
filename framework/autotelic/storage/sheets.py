"""Reads a table as people, spreadsheets, numpy and pandas save it.

What could be a row of the table is read or refused, and never skipped. Each refusal is a ValueError
that names the line, for the caller to put the file's name before it.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from autotelic.arrays import Floats
from autotelic.storage.cells import (
    MAX_MAGNITUDE,
    SPREADSHEET_ERROR,
    find_title,
    is_value,
    parse_number,
    refuse_doubtful_marks,
    split_title,
)

_SEPARATORS = "\t;,| "
_LINES_TO_JUDGE = 200
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|average|mean):?", re.IGNORECASE)
_LOOSE_TITLE = re.compile(r"[^\s;,|(\[]+(?:\s*[(\[][^)\]]*[)\]])*")

IsHeader = Callable[[list[str]], bool]
"""Says whether these titles name the columns that are wanted."""


class Row(NamedTuple):
    """A line that is not blank, or several if a cell in quotes spans them."""

    line: int
    cells: list[str]
    text: str

    @property
    def filled(self) -> int:
        """How many cells are not empty."""
        return sum(map(bool, self.cells))

    @property
    def is_marked(self) -> bool:
        """Whether it starts as a comment does."""
        return self.text.startswith("#") and not SPREADSHEET_ERROR.match(self.text)

    def cell(self, column: int) -> str:
        """Return a cell, which is empty beyond the row's end."""
        return self.cells[column] if column < len(self.cells) else ""


class Sheet(NamedTuple):
    """A table, of which it is not yet known which columns matter."""

    separator: str
    above: list[Row]
    header: Row
    """It has no cells if there is none."""
    below: list[Row]
    """Comments too, since the columns decide whether "#2 shelf" is one."""

    def column(self, name: str) -> int | None:
        """Return the column with this title, if there is one."""
        found = find_title(self.header.cells, name)
        if len(found) > 1:
            raise ValueError(f'line {self.header.line} has two columns "{name}". Remove one.')
        return found[0] if found else None

    def rows(self, columns: Sequence[int]) -> list[Row]:
        """Return the rows of data, given the columns that should hold numbers."""
        width = max(len(self.header.cells), max(columns) + 1)
        for row in self.above if self.header.cells else ():
            if not row.is_marked and all(parse_number(row.cell(i)) is not None for i in columns):
                raise ValueError(
                    f"line {row.line} has numbers, but the header is on line {self.header.line}. "
                    "Move it below the header, or delete it."
                )
        numbered = any(row.cells[0][:1].isdigit() for row in self.below)
        rows = [row for row in self.below if not _is_comment(row, columns, width, numbered)]
        for row in (*self.above, self.header):
            self._refuse_swallowed(row, columns, own=0)
        for row in rows:
            self._refuse_swallowed(row, columns, own=1)
            if _TOTAL.fullmatch(label := next(filter(None, row.cells))):
                raise ValueError(
                    f'line {row.line} is called "{label}", and may only sum up the other rows. '
                    "Delete it, or give it another label."
                )
        if wide := next((row for row in rows if any(row.cells[width:])), None):
            raise ValueError(
                f"line {wide.line} has {len(wide.cells)} values, not {width}. Name the columns in "
                "a header, and use semicolons between values that have decimal commas."
            )
        return rows

    def numbers(self, rows: Sequence[Row], columns: Sequence[int]) -> Floats:
        """Return these cells, each of which must be a finite number."""
        values = np.empty((len(rows), len(columns)))
        for i, row in enumerate(rows):
            for j, column in enumerate(columns):
                cell = row.cell(column)
                if (value := parse_number(cell)) is None or not abs(value) < MAX_MAGNITUDE:
                    found = f'"{cell:.40}"' if cell else "no value"
                    raise ValueError(
                        f"line {row.line} has {found} in column {column + 1}. "
                        "Write a finite number, and nothing else."
                    )
                values[i, j] = value
        cells = [(row.line, row.cells[column]) for row in rows for column in columns]
        refuse_doubtful_marks(cells, self.separator)
        return values

    def _refuse_swallowed(self, row: Row, columns: Sequence[int], own: int) -> None:
        """Two stray quotes make one cell of the rows between them."""
        if "\n" in row.text:
            lines = [
                _split(line, self.separator) for line in row.text.replace('"', " ").split("\n")
            ]
            wide = [cells for cells in lines if len(cells) > max(columns)]
            if sum(all(is_value(cells[i]) for i in columns) for cells in wide) > own:
                raise _unclosed(row.line)


def parse_sheet(text: str, is_header: IsHeader, width: int) -> Sheet:
    """Find the separator and the header of a table whose rows have `width` numbers or more."""
    lines = [line.strip(" ") for line in text.split("\n")]

    def fit(separator: str) -> int:
        full, total = max(width, 2), 0
        for line in lines[:_LINES_TO_JUDGE]:
            cells = _split(line, separator)
            numbers = sum(parse_number(cell) is not None for cell in cells)
            if not line.startswith("# "):
                total += full if is_header(cells) else min(numbers, full)
        return total

    separator = max(_SEPARATORS, key=fit)
    rows = list(_rows(lines, separator))
    start = _first_of_data(rows)
    filled = rows[start].filled if start < len(rows) else 0
    headers = [_as_header(row, separator, filled) for row in rows[:_LINES_TO_JUDGE]]
    named = [i for i, row in enumerate(headers) if is_header(row.cells)]
    # Of two that name the columns, a comment is only about the other.
    at = min(named, key=lambda i: rows[i].is_marked, default=None)
    if at is None:
        at = _unnamed_header(rows[:start], headers[:start], width)
    if at is None:
        comments = [row for row in rows[:start] if row.is_marked]
        return Sheet(separator, rows[:start], Row(0, [], ""), comments + rows[start:])
    return Sheet(separator, rows[:at], headers[at], rows[at + 1 :])


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    ended = [f"{line}\n" for line in [*lines, ""]]  # So that an unclosed quote always spans lines.
    start = 0
    while start < len(lines):
        stop = start + 1 if lines[start].startswith("#") else len(ended)
        reader = _reader(map(ended.__getitem__, range(start, stop)), separator)
        try:
            cells = [cell.strip() for cell in next(reader)]
            taken = ended[start : start + reader.line_num]
            if len(taken) > 1:
                next(_reader(taken, separator, strict=True))
        except csv.Error:
            if reader.line_num > 1:
                raise _unclosed(start + 1) from None
            raise ValueError(f"line {start + 1} is too long for a row of a table.") from None
        if any(cells):
            yield Row(start + 1, cells, "".join(taken).strip())
        start += len(taken)


def _split(line: str, separator: str) -> list[str]:
    """Return the cells of a line taken alone."""
    return [cell.strip() for cell in next(_reader([line[: csv.field_size_limit()]], separator))]


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _unclosed(line: int) -> ValueError:
    return ValueError(f'line {line} opens a quote (") that it does not close. Close or remove it.')


def _first_of_data(rows: list[Row]) -> int:
    """Return where the data begin. A faulty row counts, so that it cannot pass for a title."""
    start = len(rows)
    for i, row in enumerate(rows):
        if not row.is_marked and 2 * sum(map(is_value, row.cells)) >= row.filled:
            start = i
            break
    while 0 < start < len(rows) and not (last := rows[start - 1]).is_marked:
        if last.filled != rows[start].filled or not any(map(is_value, last.cells)):
            break
        start -= 1
    return start


def _as_header(row: Row, separator: str, filled: int) -> Row:
    """Return a row with the titles that it would have as the header of rows this wide."""
    if not row.is_marked:
        if separator == " " and '"' not in row.text:  # The space in "x (m)" parts no cells.
            return row._replace(cells=_LOOSE_TITLE.findall(row.text))
        return row
    # numpy.savetxt writes its header as a comment, with whatever separator it is given.
    loose = _LOOSE_TITLE.findall(row.text.lstrip("#").rpartition(":")[2])
    own = [row.cells[0].lstrip("# "), *row.cells[1:]]
    if separator != " " and len(own) > 1 and not own[0]:  # "#" is the title of a column of numbers.
        return row._replace(cells=own)
    fitting = [cells for cells in (loose, own) if len(cells) == filled or not filled]
    return row._replace(cells=fitting[0] if fitting else own if separator != " " else [])


def _unnamed_header(top: list[Row], headers: list[Row], width: int) -> int | None:
    """Return which of the rows above the data is a header, though not the one that is wanted."""
    if not headers or headers[-1].filled < width:
        return None
    at, cells = len(headers) - 1, headers[-1].cells
    if top[at].is_marked:  # Most comments are not headers.
        has_units = all(split_title(cell)[1] for cell in cells)
        return at if has_units or (not cells[0] and not any(map(is_value, cells))) else None
    # Of two rows of titles the second may hold units, which must not go unseen.
    while at and not top[at - 1].is_marked and top[at - 1].line == top[at].line - 1:
        if headers[at - 1].filled != headers[at].filled or width == 1:
            break
        at -= 1
    return at


def _is_comment(row: Row, columns: Sequence[int], width: int, numbered: bool) -> bool:
    """Tell a comment from a row whose first cell starts with "#", or refuse one that may be both.

    `numbered` says that other rows start with a digit, so that "#2" may be row 2, commented out.
    """
    if not row.is_marked:
        return False
    first, others = row.cells[0], [row.cell(column) for column in columns if column]
    if 0 in columns:  # It is a row only if the "#" is a spreadsheet's, as in "####,0.25".
        is_plain = re.match(r"##?(\s|$)", first) or parse_number(first.lstrip("#")) is not None
        return bool(is_plain) or not any(cell[:1] == "#" or is_value(cell) for cell in others)
    if not any(map(is_value, others)) and not (first[1:2].isdigit() and len(row.cells) >= width):
        return True
    if first[1:2].isdigit() and not numbered:
        return False
    raise ValueError(
        f'line {row.line} starts with "{first:.40}", and could be a row or a comment. '
        'Remove the "#" to keep it, or else delete the line.'
    )
