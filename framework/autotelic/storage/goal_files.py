"""Reads a table of goals, and of the contexts that they start from."""

from collections.abc import Sequence
from pathlib import Path

from autotelic.arrays import Floats
from autotelic.errors import InputError, suggestion
from autotelic.spaces import Box
from autotelic.storage.cells import MAX_MAGNITUDE, check_unit, find_title, parse_number, titled
from autotelic.storage.sheets import Sheet, parse_sheet
from autotelic.storage.text import read_text

__all__ = ["MAX_MAGNITUDE", "dimensions_in", "parse_number", "read_goals"]

MAX_MEGABYTES = 20


def read_goals(
    path: Path,
    space: Box,
    contexts: Box | None = None,
    units: Sequence[str] | None = None,
    on: Sequence[int] | None = None,
) -> tuple[Floats, Floats | None]:
    """Return a file's goals, and its contexts if it has a column for each of those too.

    `units` are the environment's, if it gives any. A column in another unit is refused.
    With `on`, the goals have only those dimensions, in that order.
    """
    if on is not None and list(on) != list(range(space.dim)):
        part, labels = space.select(on), space.labels("goal_")
        space = Box(part.low, part.high, [labels[i] for i in on])
        units = units and [dict(enumerate(units)).get(i, "") for i in on]
    text = read_text(path, MAX_MEGABYTES)
    try:
        sheet = parse_sheet(text, lambda titles: bool(_names(titles, space, "goal")), space.dim)
        columns = _named(sheet, space, "goal", units)
        if not columns:
            sheet, columns = _by_position(sheet, space, units)
        extra = _contexts(sheet, contexts, columns) if contexts else []
        if not (rows := sheet.rows(columns + extra)):
            raise ValueError(f"it holds no goals. Write a row of {space.dim} numbers for each.")
        values = sheet.numbers(rows, columns + extra)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return values[:, : space.dim], values[:, space.dim :] if extra else None


def dimensions_in(path: Path, space: Box) -> list[int]:
    """Return the dimensions that a file's header names, or all of them if it names none."""
    text, labels = read_text(path, MAX_MEGABYTES), space.labels("")

    def named(titles: list[str]) -> tuple[str, list[int]]:
        for prefix in ("goal_", "") if space.names else ("goal_",):
            if found := titled(titles, [prefix + label for label in labels]):
                return prefix, found
        return "", []

    try:
        whole = parse_sheet(text, lambda titles: bool(_names(titles, space, "goal")), space.dim)
        _, _, header, below = parse_sheet(text, lambda titles: bool(named(titles)[1]), 1)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    prefix, found = named(header.cells)
    if not found or _names(whole.header.cells, space, "goal"):
        return list(range(space.dim))
    # A misspelt title must not pass for a dimension that was left free.
    free = [label for i, label in enumerate(labels) if i not in found]
    for column, title in enumerate(header.cells):
        if not title or not title.casefold().startswith(prefix) or named([title])[1]:
            continue
        hint = suggestion(title[len(prefix) :], free)
        has_numbers = any(parse_number(row.cell(column)) is not None for row in below)
        if has_numbers and (hint or header.filled == space.dim):
            hint = hint or f" There is no column for {', '.join(free):.300}."
            raise InputError(
                f'{path}: line {header.line} has "{title}", which is no dimension of the goal.'
                f"{hint} Correct it, or remove the column."
            )
    return found


def _names(titles: list[str], space: Box, role: str) -> list[str]:
    """Return what the titles call the dimensions, "goal_x" or "x", or none if any is lacking."""
    for prefix in (f"{role}_", "") if space.names else (f"{role}_",):
        names = [prefix + name for name in space.labels("")]
        if all(find_title(titles, name) for name in names):
            return names
    return []


def _named(sheet: Sheet, space: Box, role: str, units: Sequence[str] | None) -> list[int]:
    names = _names(sheet.header.cells, space, role)
    columns = [column for name in names if (column := sheet.column(name)) is not None]
    if len(set(columns)) < len(columns):  # Two names differ only in case.
        raise ValueError(f"line {sheet.header.line} must name each of {', '.join(names)}.")
    _check_units(sheet, columns, names, units)
    return columns


def _contexts(sheet: Sheet, space: Box, goals: list[int]) -> list[int]:
    """Return the column of each dimension of the context, unless the table has none of them."""
    titles = ["" if i in goals else title for i, title in enumerate(sheet.header.cells)]
    sheet = sheet._replace(header=sheet.header._replace(cells=titles))
    if columns := _named(sheet, space, "context", None):
        return columns
    names = [f"context_{name}" for name in space.labels("")]
    if any(find_title(titles, name) for name in (*names, *(space.names or ()))):
        raise ValueError(
            f"line {sheet.header.line} names only a part of the context. "
            f"Give a column for each of {', '.join(names)}, or for none."
        )
    return []


def _by_position(sheet: Sheet, space: Box, units: Sequence[str] | None) -> tuple[Sheet, list[int]]:
    """Return the columns of a table that does not name them, and the table less any numbering."""
    header = sheet.header
    rows = [row for row in sheet.below if not row.is_marked]
    if not rows:
        return sheet, list(range(space.dim))
    if not header.cells:
        counting, first = [str(i) for i in range(space.dim)], rows[0]
        if first.cells == ["", *counting] and len(rows) > 1 and rows[1].cells[0]:
            # pandas numbers unnamed columns, and leaves its index without a title.
            below = [row for row in sheet.below if row.line > first.line]
            return sheet._replace(below=below), list(range(1, space.dim + 1))
        if first.cells == counting and len(rows) > 1 and all("." in c for c in rows[1].cells):
            raise ValueError(
                f"line {first.line} could be a goal or the columns' numbers. "
                f"Put a header on the first line: {','.join(space.labels('x'))}"
            )
        if all(len(row.cells) < space.dim for row in rows):
            raise ValueError(
                f"line {first.line} has {len(first.cells)} of the {space.dim} values that a goal "
                f"needs: {', '.join(space.labels('x')):.300}."
            )
        margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in rows)
        margin = min(margin, max(len(first.cells) - space.dim, 0))
        return sheet, list(range(margin, margin + space.dim))
    if space.names:
        missing = next(name for name in space.names if not find_title(header.cells, name))
        raise ValueError(
            f'line {header.line} has no column "{missing}". '
            f"The header must name {', '.join(space.names)}."
        )
    columns = [i for i, title in enumerate(header.cells) if title]
    if len(columns) != space.dim:
        raise ValueError(
            f"line {header.line} names {len(columns)} columns, but a goal has {space.dim}."
        )
    if any(parse_number(title) is not None for title in header.cells):
        raise ValueError(
            f"line {header.line} has both words and numbers. Make it a header or a goal."
        )
    _check_units(sheet, columns, space.labels("goal_"), units)
    return sheet, columns


def _check_units(
    sheet: Sheet, columns: list[int], names: Sequence[str], units: Sequence[str] | None
) -> None:
    known = dict(enumerate(() if units is None else map(str, units)))
    for i, (column, name) in enumerate(zip(columns, names, strict=True)):
        try:
            check_unit(sheet.header.cells[column], name, known.get(i))
        except ValueError as error:
            raise ValueError(f"line {sheet.header.line}: {error}") from None
