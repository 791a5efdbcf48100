"""What the cells of a table mean: numbers, and the titles of columns with their units."""

import logging
import re
from collections.abc import Sequence

MAX_MAGNITUDE = 1e100
"""Beyond this, squared distances could overflow."""

SPREADSHEET_ERROR = re.compile(r"#(N/?[ADV]\b|[^\sa-z,;]+[!?])")  # #N/A, #DIV/0!, #WERT!

_NUMBER_OR_GAP = re.compile(r"\W*\d|(n/?a|none|null|nan|inf|[-–—?]+)$", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_BRACKETS = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]", re.DOTALL)
_SUFFIX = re.compile(r".+[\s_/]([mckµu]m|inch(?:es)?|ft|deg(?:rees)?|px|ms)", re.IGNORECASE)
_SI = re.compile(r"((m|s|kg|rad|n|nm|j|w|v|a|k|hz|pa)(\^?-?\d|[²³])?([/*·]|$))+")
_SPELLINGS = {
    "m": "met(re|er)s?",
    "cm": "centimet(re|er)s?",
    "mm": "millimet(re|er)s?",
    "rad": "radians?",
    "deg": "degrees?|°",
    "s": "sec(ond)?s?",
}

logger = logging.getLogger("autotelic")


def parse_number(text: str) -> float | None:
    """Read a number with a decimal point or a decimal comma, or return None."""
    try:
        return None if "_" in text else float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def is_value(text: str) -> bool:
    """Whether a cell is meant as a number, even if it is none: 0.5, 0.5m, (3), n/a or #REF!."""
    return bool(_NUMBER_OR_GAP.match(text) or SPREADSHEET_ERROR.match(text))


def refuse_doubtful_marks(numbers: Sequence[tuple[int, str]], separator: str) -> None:
    """Refuse numbers, each given with its line, unless it is sure which mark starts decimals."""
    commas, points = ([(line, text) for line, text in numbers if mark in text] for mark in ",.")
    # Where commas part the cells, or a program has aligned them, a point can only mark decimals.
    if not commas and (separator == "," or (separator == " " and len(points) == len(numbers))):
        return
    marked = commas + points
    grouped = [(line, text) for line, text in marked if _THOUSANDS.fullmatch(text)]
    if (commas and points) or 0 < len(grouped) == len(marked):
        line, text = (grouped or marked)[0]
        raise ValueError(
            f'line {line} has "{text}", where the mark could be for decimals or thousands. '
            "Write thousands with no mark, as 1250, and decimals with a point, as 1.25 or 1.1250."
        )


def split_title(title: str) -> tuple[str, str]:
    """Return the name and the unit in "x (mm)" or "x [mm]". The unit may be empty."""
    found = _BRACKETS.fullmatch(title)
    return (found[1], found[2].strip()) if found else (title, "")


def find_title(titles: Sequence[str], name: str) -> list[int]:
    """Return the columns with this name: as it is spelt, or else in any case and with any unit."""
    wanted = _folded(name)
    alike = [i for i, title in enumerate(titles) if wanted in map(_folded, _readings(title))]
    exact = [i for i in alike if name in _readings(titles[i])]
    return exact or alike


def titled(titles: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the places of the names that `find_title` would find."""
    readings = {_folded(reading) for title in titles for reading in _readings(title)}
    return [i for i, name in enumerate(names) if _folded(name) in readings]


def check_unit(title: str, name: str, unit: str | None) -> None:
    """Refuse the column for `name` if its title gives another unit than `unit`.

    Nothing is converted. If `unit` is unknown, only the SI units that robots mostly use can pass.
    """
    if _folded(title).endswith(_folded(name)):  # Any brackets are part of the name: pos[0].
        return
    suffix = _SUFFIX.fullmatch(title)
    given = split_title(title)[1] or (suffix[1] if suffix else "")
    if not given or (unit and _spelt(given) == _spelt(unit)):
        return
    if unit:
        raise ValueError(
            f'the column "{title}" is in {given}, but the robot\'s unit for it is "{unit}". '
            f'Convert its numbers, and call it "{name}".'
        )
    if not _SI.fullmatch(_spelt(given)):
        raise ValueError(
            f'the column "{title}" is in {given}, and the robot does not say which unit it uses. '
            f'Convert its numbers if they need it, and call it "{name}".'
        )
    logger.warning('The robot gives no unit for "%s", so it is taken to use %s.', name, given)


def _readings(title: str) -> tuple[str, str]:
    return title, split_title(title)[0]


def _folded(title: str) -> str:
    return "_".join(title.casefold().split())


def _spelt(unit: str) -> str:
    """Return a unit in one spelling: "metres" is "m", and "arm lengths" is "armlength"."""
    unit = "".join(unit.casefold().split())
    known = (symbol for symbol, words in _SPELLINGS.items() if re.fullmatch(words, unit))
    return next(known, re.sub(r"(?<=[^\W\d]{3})s$", "", unit))
