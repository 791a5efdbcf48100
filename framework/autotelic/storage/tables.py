"""Writes CSV in which users' text stays text."""

import csv
import json
from collections.abc import Iterable, Sequence
from typing import IO, Any

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a table. None and NaN are empty cells, and numbers keep all their digits."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return value if value == value else ""
    if isinstance(value, str):
        # A spreadsheet would run these as formulas, unless an apostrophe comes first.
        risky = value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
        return f"'{value}" if risky else value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
