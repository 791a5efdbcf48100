"""Writes CSV in which users' text stays text, and each text one cell."""

import itertools
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import IO, Any

_FORMULA_STARTS = ("=", "+", "-", "@", "−")
# The csv module would leave all but commas, quotes and line feeds bare, and readers split at them.
_NEEDS_QUOTES = re.compile(r'[,";|\x00-\x1f\x7f-\x9f\u2028\u2029]|^\s|\s$')


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a table. None and NaN are empty cells, and numbers keep all their digits."""
    for row in itertools.chain([header], rows):
        file.write((",".join(map(_cell, row)) or '""') + "\n")


def _cell(value: Any) -> str:
    if isinstance(value, float | int):
        return str(value) if value == value else ""
    if value is None:
        return ""
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
    if isinstance(value, str) and _is_formula(text):
        text = f"'{text}"
    text = text.replace("\0", r"\x00")  # pandas would end the cell there, even between quotes.
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _is_formula(text: str) -> bool:
    """Whether a spreadsheet might run it. Some skip what does not show, or read "＝" as "="."""
    shown = next((char for char in text if unicodedata.category(char)[0] not in "CZ"), "")
    return unicodedata.normalize("NFKC", shown).startswith(_FORMULA_STARTS) or text.startswith(
        ("\t", "\r")
    )
