"""Trials as users hold them: a copy of some rows of the table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.arrays import Columns, Floats, Ints, as_index
from autotelic.errors import InputError
from autotelic.trials.table import STATUSES, Table

_COPIED = ("id", "status", "action", "context", "goal", "outcome", "unit_action")


class Trials:
    """Actions to try, or that were tried. Index or slice it to tell some results before others."""

    def __init__(self, columns: Columns, source: str) -> None:
        self._columns, self._source = columns, source

    @property
    def actions(self) -> Floats:
        """(n, d). If the robot had to do something else, write that here before `tell`."""
        return self._columns["action"]

    @property
    def goals(self) -> Floats:
        """(n, k): what each action aims at, with NaN in each dimension that it leaves free."""
        return self._columns["goal"]

    @property
    def contexts(self) -> Floats:
        """(n, c): the starting state that each action is meant for."""
        return self._columns["context"]

    @property
    def outcomes(self) -> Floats:
        """(n, k), as they were told, or NaN."""
        return self._columns["outcome"]

    @property
    def ids(self) -> Ints:
        """(n,): each one's number. Those asked count up from 0, and observed ones are negative."""
        return self._columns["id"]

    @property
    def status(self) -> NDArray[np.str_]:
        """(n,): "pending", "succeeded", "failed" or "withdrawn", when this copy was made."""
        return np.array(STATUSES)[self._columns["status"]]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: Any) -> "Trials":
        if isinstance(index, int | np.integer):
            index = slice(index, range(len(self))[index] + 1)
        return Trials({name: each[index] for name, each in self._columns.items()}, self._source)

    def __iter__(self) -> Iterator["Trials"]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"Trials(ids={self.ids})"


def copy_of(table: Table, rows: slice | Ints, source: str) -> Trials:
    """Return some rows, marked with the Explorer that they come from."""
    return Trials(table.take(rows, _COPIED), source)


def identify(given: Any, source: str) -> tuple[list[int], Trials | None]:
    """Return the ids that a user means, and the trials themselves if those were given."""
    if isinstance(given, Trials) and given._source == source:
        return given.ids.tolist(), given
    pieces = given if isinstance(given, list | tuple) and given else [given]
    if not all(isinstance(piece, Trials) for piece in pieces):
        try:
            ids = np.atleast_1d(given)
            whole = ids.ndim == 1 and ids.dtype.kind in "iuf" and (ids == ids.round()).all()
        except ValueError:
            whole = False
        if not whole or not np.isfinite(ids).all():
            raise InputError("Give trials from ask, or their ids. For other actions, use observe.")
        return list(map(int, ids)), None
    if any(piece._source != source for piece in pieces):
        raise _foreign()
    joined = {name: np.concatenate([p._columns[name] for p in pieces]) for name in _COPIED}
    return joined["id"].tolist(), Trials(joined, source)


def as_carried_out(given: Any, table: Table, source: str) -> tuple[list[int], Any, Trials | None]:
    """Return the ids and rows of the pending trials that a user means.

    The trials themselves come third if the robot did something else than the table says.
    """
    ids, trials = identify(given, source)
    if len(set(ids)) < len(ids):
        raise InputError("A trial is listed twice. Tell each once; to add a repeat, use observe.")
    try:
        rows = as_index([table.pending[trial] for trial in ids])
    except KeyError as missing:
        known = table["status"][table["id"] == missing.args[0]]
        fate = "was told before, or withdrawn" if len(known) else "was never asked"
        raise InputError(
            f"Trial {missing} {fate}. Tell each once: explorer.pending has those still out. "
            "To add a repeat or a corrected result, use observe."
        ) from None
    if trials is None:
        trials = copy_of(table, rows, source)
    # Two Explorers that were loaded from one folder have one mark, and may since have parted ways.
    if trials._columns["unit_action"].tobytes() != table["unit_action"][rows].tobytes():
        raise _foreign()
    same = trials.contexts.tobytes() == table["context"][rows].tobytes()
    same = same and not np.count_nonzero(trials.actions != table["action"][rows])
    return ids, rows, None if same else trials


def _foreign() -> InputError:
    return InputError(
        "These trials were asked of another Explorer. To learn from them here, use observe."
    )
