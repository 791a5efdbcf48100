"""Reads a table of goals, as people, spreadsheets, numpy and pandas save it."""

import csv
import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import InputError
from autotelic.spaces import Box
from autotelic.storage.text import read_text

MAX_MEGABYTES = 100

_SEPARATORS = "\t;,| "
_LINES_TO_JUDGE = 200
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def read_goals(path: Path, space: Box, contexts: Box | None = None) -> tuple[Floats, Floats | None]:
    """Return a file's goals, and its contexts if it has a column for each of those too."""
    lines = read_text(path, MAX_MEGABYTES).splitlines()
    try:
        separator, header_line, header = _layout(lines, space)
        columns = _find(header, space, "goal") or _by_position(header, header_line, space)
        extra = contexts and _find(header, contexts, "context") or []  # noqa: RUF021
        rows = [row for row in _rows(lines, separator) if row[0] > header_line and not row[2]]
        if not rows:
            raise ValueError(f"it holds no goals. Write a row of {space.dim} numbers for each.")
        values = _numbers(rows, columns + extra, len(header) or space.dim, separator)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    return values[:, : space.dim], values[:, space.dim :] if extra else None


def _layout(lines: list[str], space: Box) -> tuple[str, int, list[str]]:
    """Pick the separator, the last line before the data, and the header (empty if none)."""
    start = lines[:_LINES_TO_JUDGE]
    tables = {separator: list(_rows(start, separator)) for separator in _SEPARATORS}
    for separator, rows in tables.items():
        for line, cells, _ in rows:
            if _find(cells, space, "goal"):
                return separator, line, cells

    def numeric_rows(separator: str) -> tuple[int, int]:
        counts = [sum(_number(cell) is not None for cell in row[1]) for row in tables[separator]]
        return counts.count(space.dim), sum(counts)

    separator = max(_SEPARATORS, key=numeric_rows)
    last, header = 0, []
    for line, cells, comment in tables[separator]:
        numeric = [_number(cell) is not None for cell in cells]
        data = not comment and (numeric[0] or (any(numeric) and len(cells) == space.dim))
        if data:
            break
        is_header = len([cell for cell in cells if cell]) >= space.dim and not (
            comment and space.names
        )
        last, header = line, cells if is_header and not any(numeric[:1]) else []
    return separator, last, header


def _rows(lines: list[str], separator: str) -> Iterator[tuple[int, list[str], bool]]:
    """Yield the number and cells of each line that is not blank, and whether it is a comment."""
    bare = (line.lstrip("# ").rstrip(" ") for line in lines)
    reader = csv.reader(bare, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield reader.line_num, cells, lines[reader.line_num - 1].lstrip().startswith("#")


def _find(header: list[str], space: Box, role: str) -> list[int]:
    """Return the column of each dimension, called "goal_x" or "x" and perhaps with a unit."""
    titles = [re.sub(r"\s*[(\[].*[)\]]$", "", cell).casefold().replace(" ", "_") for cell in header]
    names = [name.casefold().replace(" ", "_") for name in space.labels("")]
    for prefix in (f"{role}_", "") if space.names else (f"{role}_",):
        if all(prefix + name in titles for name in names):
            if twice := [name for name in names if titles.count(prefix + name) > 1]:
                raise ValueError(f'it has two columns called "{twice[0]}". Remove one.')
            return [titles.index(prefix + name) for name in names]
    return []


def _by_position(header: list[str], line: int, space: Box) -> list[int]:
    columns = [i for i, title in enumerate(header) if title] if header else list(range(space.dim))
    numbered = [header[i] for i in columns if header] == [str(i) for i in range(space.dim)]
    if header and space.names and not numbered:
        titles = {title.casefold() for title in header}
        missing = next(name for name in space.names if name.casefold() not in titles)
        raise ValueError(
            f'line {line} has no column "{missing}". The header must name {", ".join(space.names)}.'
        )
    if len(columns) != space.dim:
        raise ValueError(f"line {line} names {len(columns)} columns, but a goal has {space.dim}.")
    return columns


def _numbers(
    rows: list[tuple[int, list[str], bool]], columns: list[int], width: int, separator: str
) -> Floats:
    values, commas, points = np.empty((len(rows), len(columns))), [], False
    for i, (line, cells, _) in enumerate(rows):
        if any(cells[width:]):
            raise ValueError(
                f"line {line} has {len(cells)} values, not {width}. Name the columns in a header, "
                "and use semicolons between values that have decimal commas."
            )
        for j, column in enumerate(columns):
            cell = cells[column] if column < len(cells) else ""
            if (value := _number(cell)) is None or not math.isfinite(value):
                found = f'"{cell:.40}"' if cell else "no value"
                raise ValueError(f"line {line} has {found} in column {column + 1}. Write a number.")
            values[i, j] = value
            points |= "." in cell
            if "," in cell:
                commas.append((line, cell))
    if commas and (
        points or (separator != ";" and all(_THOUSANDS.fullmatch(c) for _, c in commas))
    ):
        raise ValueError(
            f'line {commas[0][0]} has "{commas[0][1]}", where the comma could mark decimals or '
            "thousands. Write every number with a decimal point alone."
        )
    counting = [str(i) for i in range(len(columns))]
    if rows[0][1] == counting and columns[0] == 0 and rows[0][0] == 1 and points:
        raise ValueError(
            f'line 1 is "{separator.join(islice(counting, 4))}", which could be a goal or the '
            "columns' numbers. Put the columns' names on the first line."
        )
    return values


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("−", "-").replace("_", "?"))
    except ValueError:
        return None
