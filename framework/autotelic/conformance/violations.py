"""How a check says that it has failed."""

import contextlib
from collections.abc import Iterator

from autotelic.errors import AutotelicError, describe


class Violation(AutotelicError):
    """What a check saw. The check's docstring gives the rule and the fix."""


def require(condition: object, seen: str) -> None:
    """Fail the check unless the condition holds. Unlike assert, it survives python -O."""
    if not condition:
        raise Violation(seen)


@contextlib.contextmanager
def during(circumstance: str = "") -> Iterator[None]:
    """Turn whatever goes wrong into a violation that says in what circumstance."""
    try:
        yield
    except (Exception, SystemExit) as error:
        seen = str(error) if isinstance(error, AutotelicError) else f"{describe(error)}."
        raise Violation(f"With {circumstance}: {seen}" if circumstance else seen) from error
