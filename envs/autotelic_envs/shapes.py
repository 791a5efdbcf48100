"""The shapes of the arrays that go into and out of an environment."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic import Floats, InputError

Picture = NDArray[np.uint8]
"""An RGB image: (height, width, 3)."""


def checked_rows(values: ArrayLike, width: int, what: str) -> Floats:
    """Return the values as float64, refusing any shape but (n, width)."""
    rows = np.asarray(values, dtype=np.float64)
    if rows.ndim != 2 or rows.shape[1] != width:
        raise InputError(f"{what} must have shape (n, {width}), not {rows.shape}.")
    return rows


def checked_point(values: ArrayLike, width: int, what: str) -> Floats:
    """Return one action as float64, refusing anything but `width` finite numbers."""
    point = np.asarray(values, dtype=np.float64).ravel()
    if len(point) != width or not np.isfinite(point).all():
        raise InputError(f"{what} must be {width} finite numbers, not {point.tolist()}.")
    return point


def checked_goal(values: ArrayLike, width: int) -> Floats:
    """Return a goal to draw as float64. It is NaN in the dimensions that it leaves free."""
    goal = np.asarray(values, dtype=np.float64).ravel()
    if len(goal) != width or np.isinf(goal).any():
        raise InputError(
            f"The goal must be {width} numbers, each finite or NaN, not {goal.tolist()}."
        )
    return goal
