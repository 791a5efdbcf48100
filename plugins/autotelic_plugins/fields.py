"""The kinds of option that components share."""

from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, le, optional


def between(default: Any, least: float, most: float) -> Any:
    """Return a field for a number within these limits."""
    limits = [ge(least), le(most)]
    return attrs.field(default=default, validator=optional(limits) if default is None else limits)


def generator() -> Any:
    """Return the `rng` field, which the host fills in."""
    return attrs.field(factory=lambda: np.random.default_rng(0), repr=False, eq=False)
