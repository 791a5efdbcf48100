"""The errors that autotelic raises on purpose. Each message names the cause and the fix."""

import difflib
from collections.abc import Iterable


class AutotelicError(Exception):
    """A run, a study or a check failed. The command line exits with status 1."""


class InputError(AutotelicError, ValueError):
    """A config, file or argument was refused. The command line exits with status 2."""


class ComponentError(AutotelicError):
    """A component raised, or broke its contract."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """Return ' Did you mean "x"?' for the known word that is nearest, or nothing."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(str(word).casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""


def describe(error: BaseException) -> str:
    """Return someone else's exception as one phrase."""
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
