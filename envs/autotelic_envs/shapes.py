"""The check that arrays pass on their way into an environment."""

import numpy as np
from numpy.typing import ArrayLike

from autotelic import Floats, InputError


def checked_rows(values: ArrayLike, width: int, what: str) -> Floats:
    """Return the values as float64, refusing any shape but (n, width)."""
    rows = np.asarray(values, dtype=np.float64)
    if rows.ndim != 2 or rows.shape[1] != width:
        raise InputError(f"{what} must have shape (n, {width}), not {rows.shape}.")
    return rows
