"""Names for the kinds of array, and the check that users' arrays pass on their way in."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def as_rows(
    values: ArrayLike, what: str, width: int, count: int | None = None, *, finite: bool = True
) -> Floats:
    """Return a float64 copy of shape (count, width). One row, or one column, may come flat."""
    try:
        rows = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be rows of {width} numbers: {error}") from None
    given = rows.shape
    if rows.ndim < 2 and (width == 1 or rows.size in (0, width)):
        rows = rows.reshape(-1, width)
    if rows.ndim != 2 or rows.shape[1] != width or count not in (None, len(rows)):
        wanted = "n" if count is None else count
        raise InputError(f"{what} must have shape ({wanted}, {width}), not {given}.")
    if finite and not np.isfinite(rows).all():
        row = np.isfinite(rows).all(axis=1).argmin()
        raise InputError(f"{what} must be finite, but row {row} is {rows[row].tolist()}.")
    return rows


def read_only(array: NDArray[np.generic]) -> NDArray:  # type: ignore[type-arg]
    """Return a view of the array that cannot be written to."""
    view = array.view()
    view.setflags(write=False)
    return view
