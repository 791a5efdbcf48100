"""Arrays: names for their kinds, the check that users' arrays pass, and one that grows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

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


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a view of the array that cannot be written to."""
    view = array.view()
    view.setflags(write=False)
    return view


class Growing:
    """An array that rows are appended to in constant time. `rows` is a read-only view of them."""

    def __init__(self, *shape: int, dtype: DTypeLike = np.float64) -> None:
        self._buffer = np.empty((0, *shape), dtype)
        self.rows = self._readable = read_only(self._buffer)

    def __len__(self) -> int:
        return len(self.rows)

    def extend(self, rows: Any) -> None:
        """Append a sequence of rows."""
        start = len(self.rows)
        end = start + len(rows)
        if end > len(self._buffer):
            self._buffer = np.empty((2 * end + 8, *self._buffer.shape[1:]), self._buffer.dtype)
            self._buffer[:start] = self.rows
            self._readable = read_only(self._buffer)
        self._buffer[start:end] = rows
        self.rows = self._readable[:end]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._buffer[index] = value

    def __getstate__(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Copied one by one, the views would no longer share the buffer.
        self._buffer = np.array(state["rows"])
        self.rows = self._readable = read_only(self._buffer)

    def truncate(self, length: int) -> None:
        """Forget all but the first rows."""
        self.rows = self._readable[:length]
