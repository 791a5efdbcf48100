"""Actions that an Explorer has proposed, and what it must remember about each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.arrays import Floats, Ints

Rows = NDArray[np.void]

STORED = ("id", "action", "context", "goal", "outcome", "failed", "competence", "clock")
"""The fields that outlive a trial, all in the user's units."""


def blank_row(actions: int, outcomes: int, contexts: int, chosen: int) -> Rows:
    """Return one trial that knows nothing yet, given the dimensions of each space."""
    fields: list[tuple[str, type, tuple[int, ...], Any]] = [
        ("id", np.int64, (), -1),
        ("action", np.float64, (actions,), np.nan),
        ("context", np.float64, (contexts,), np.nan),
        ("goal", np.float64, (outcomes,), np.nan),
        ("outcome", np.float64, (outcomes,), np.nan),
        ("competence", np.float64, (), np.nan),
        ("clock", np.float64, (), 1.0),
        # A trial carries its attempt at a goal with it, so results may come back in any order.
        ("point", np.float64, (chosen,), np.nan),
        ("start", np.int64, (), -1),
        ("latest", np.int64, (), -1),
        ("tries", np.int64, (), 0),
        ("best", np.float64, (), -np.inf),
        ("failed", np.bool_, (), False),
    ]
    dtype = np.dtype([field[:3] for field in fields], align=True)
    return np.array([tuple(field[3] for field in fields)], dtype)


class Trials:
    """Actions to try. Index or slice it to hand back some results before others."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    @property
    def actions(self) -> Floats:
        """(n, d). If the robot had to do something else, write that here before `tell`."""
        return self._rows["action"]

    @property
    def goals(self) -> Floats:
        """(n, k): what each action aims at, or NaN if it has no goal."""
        return self._rows["goal"]

    @property
    def contexts(self) -> Floats:
        """(n, c): the starting state that each action is meant for."""
        return self._rows["context"]

    @property
    def ids(self) -> Ints:
        """(n,): each trial's number, in the order asked."""
        return self._rows["id"]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> "Trials":
        if isinstance(index, int | np.integer):
            index = slice(index, range(len(self))[index] + 1)
        return Trials(self._rows[index])

    def __iter__(self) -> Iterator["Trials"]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"Trials(ids={self.ids})"
