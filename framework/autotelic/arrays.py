"""Arrays: names for their kinds, and one that grows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Columns = dict[str, NDArray[Any]]
"""Arrays of one length, by name."""


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Return a view of the array that cannot be written to."""
    view = array.view()
    view.setflags(write=False)
    return view


def as_index(numbers: Sequence[int]) -> slice | Ints:
    """Return an index for these numbers: a slice, which copies nothing, if they count upwards."""
    if numbers and list(numbers) == list(range(numbers[0], numbers[0] + len(numbers))):
        return slice(numbers[0], numbers[0] + len(numbers))
    return np.array(numbers, dtype=np.int64)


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
