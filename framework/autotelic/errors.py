"""The errors that autotelic raises on purpose. Each message names the cause and the fix."""

import difflib
import traceback
from collections.abc import Collection
from pathlib import Path


class AutotelicError(Exception):
    """A run, a study or a check failed. The command line exits with status 1."""


class InputError(AutotelicError, ValueError):
    """A config, file or argument was refused. The command line exits with status 2."""


class ComponentError(AutotelicError):
    """A component raised, or broke its contract."""


def spelling(word: object, known: Collection[str]) -> str | None:
    """Return the known word that this is, whatever its case and whether it has - or _."""
    if isinstance(word, str) and word in known:
        return word
    same = [name for name in known if _fold(name) == _fold(word)]
    return same[0] if len(same) == 1 else None


def suggestion(word: object, known: Collection[str]) -> str:
    """Return ' Did you mean "x"?' for the known word that is nearest, or nothing."""
    by_folded = {_fold(name): name for name in known}
    close = difflib.get_close_matches(_fold(word), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""


def describe(error: BaseException) -> str:
    """Return someone else's exception as one phrase, with the line that raised it."""
    text = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    frames = [f for f in traceback.extract_tb(error.__traceback__)[1:] if f.filename[0] != "<"]
    return (
        f"{text} ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else text
    )


def _fold(word: object) -> str:
    return str(word).strip().casefold().replace("_", "-")
