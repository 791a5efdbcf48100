"""The table that holds every trial, once."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from autotelic.arrays import Bools, Columns, Floats, Ints, read_only
from autotelic.spaces import Box
from autotelic.trials.repeats import Repeats

STATUSES = ("pending", "succeeded", "failed", "withdrawn")
PENDING, SUCCEEDED, FAILED, WITHDRAWN = range(4)

BLOWN_UP = 1e12
"""An outcome this many widths of the goal space away is a failure, like an infinite one."""
FIRST_OBSERVED = -2
"""Trials that were asked are numbered up from 0, and observed ones down from this. −1 is none."""


class Column(NamedTuple):
    """What a column holds. A row that was stored without it gets its default."""

    dtype: DTypeLike
    default: float
    space: str | None = None
    """The space that gives its width, if it is not one number."""


COLUMNS = {
    "id": Column(np.int64, -1),
    "status": Column(np.int8, PENDING),
    "time": Column(np.int64, 0),  # Its place in the order told, from 1.
    "group": Column(np.int16, -1),  # The group whose loop chose it, if it was not random.
    "clock": Column(np.float64, 1.0),
    "competence": Column(np.float64, np.nan),
    # In the user's units. A goal is NaN in the dimensions that it leaves free.
    "goal": Column(np.float64, np.nan, "goal"),
    "action": Column(np.float64, np.nan, "action"),
    "context": Column(np.float64, np.nan, "context"),
    "outcome": Column(np.float64, np.nan, "goal"),
    # In the unit box, as components see them. The outcome of a trial that failed is NaN.
    "unit_action": Column(np.float64, np.nan, "action"),
    "unit_context": Column(np.float64, np.nan, "context"),
    "unit_outcome": Column(np.float64, np.nan, "goal"),
}


class Told(NamedTuple):
    """What has come back for some pending trials."""

    ids: list[int]
    rows: slice | Ints
    results: Columns
    """The columns to fill in."""
    succeeded: Bools
    notes: Sequence[dict[str, Any]]


class Table:
    """A row for each trial.

    The trials that succeeded come first, oldest first. So those rows are the memory that
    components learn from, with the same numbers and no copy. The others follow in no order.

    Args:
        rows: Trials to start with. The dict is emptied, so that they are never held twice.

    Attributes:
        actions, contexts, outcomes: Those of the trials that succeeded, in the unit box.
        metadata: The user's notes, by a trial's time less 1.
    """

    def __init__(
        self,
        action_space: Box,
        goal_space: Box,
        context_space: Box | None,
        rows: Columns | None = None,
        metadata: Mapping[int, dict[str, Any]] | None = None,
    ) -> None:
        self.action_space, self.goal_space = action_space, goal_space
        self.context_space, self.metadata = context_space, dict(metadata or {})
        widths = {"action": action_space.dim, "goal": goal_space.dim}
        widths["context"] = context_space.dim if context_space else 0
        self._defaults = {
            name: np.full((1, widths[space]) if space else 1, default, dtype)
            for name, (dtype, default, space) in COLUMNS.items()
        }
        self._columns = self.blank(0)
        if rows is not None:
            order = np.lexsort([rows["time"], rows["status"] != SUCCEEDED])
            self._columns = {
                n: rows.pop(n)[order].astype(c.dtype, copy=False) for n, c in COLUMNS.items()
            }
        ids, status = self._columns["id"], self._columns["status"]
        self._length = len(ids)
        self.successes, self.failures = (int((status == s).sum()) for s in (SUCCEEDED, FAILED))
        self.asked, self.observed = int(ids.max(initial=-1)) + 1, int((ids < 0).sum())
        self.time = int(self._columns["time"].max(initial=0))
        self.pending = {int(ids[row]): int(row) for row in np.flatnonzero(status == PENDING)}
        """The row of each pending trial, by its id."""
        self.repeats = Repeats()
        self._expose()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Return a column, read-only."""
        return self._readable[name][: self._length]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._expose()  # Copied one by one, the views no longer share the columns.

    def blank(self, n: int, names: Any = COLUMNS) -> Columns:
        """Return n rows of defaults."""
        return {name: self._defaults[name].repeat(n, axis=0) for name in names}

    def take(self, rows: Any, names: Any = COLUMNS) -> Columns:
        """Return a copy of some rows."""
        columns = self._columns
        if isinstance(rows, slice):
            return {name: columns[name][rows].copy() for name in names}
        return {name: columns[name].take(rows, axis=0) for name in names}

    def rows_with(self, status: int, latest: int | None = None) -> Ints:
        """Return the rows that have a status, or the latest: in the order told, or else asked."""
        latest = self._length if latest is None else latest
        if status == SUCCEEDED:
            return np.arange(max(self.successes - latest, 0), self.successes)
        rows = self.successes + np.flatnonzero(self["status"][self.successes :] == status)
        times = self["time"][rows]
        keys = np.where(times > 0, times, self.time + 1 + self["id"][rows])
        return rows[keys.argsort(kind="stable")[max(len(rows) - latest, 0) :]]

    def encode_contexts(self, contexts: Floats) -> Floats:
        """Return contexts in the unit box."""
        return read_only(self.context_space.to_unit(contexts)) if self.context_space else contexts

    def tried(self, actions: Floats, contexts: Floats) -> Columns:
        """Return the columns that say what was tried."""
        columns = {"action": actions, "unit_action": self.action_space.to_unit(actions)}
        if self.context_space:
            columns.update(context=contexts, unit_context=self.context_space.to_unit(contexts))
        return columns

    def reached(self, outcomes: Floats) -> Columns:
        """Return the columns that say what came of it."""
        return {"outcome": outcomes, "unit_outcome": self.goal_space.to_unit(outcomes)}

    def amend(self, rows: slice | Ints, values: Mapping[str, Any]) -> None:
        """Write into pending trials."""
        for name, value in values.items():
            self._columns[name][rows] = value

    def add(self, ids: range, values: Mapping[str, Any]) -> slice:
        """Add pending trials, and return their rows."""
        start, end = self._length, self._length + len(ids)
        if end > len(self._columns["id"]):
            for name in COLUMNS:  # One at a time, so that the table is never held twice.
                room = self.blank(end - start + end // 4 + 64, [name])[name]
                self._columns[name] = np.concatenate([self._columns[name][:start], room])
            self._expose()
        self._columns["id"][start:end] = np.arange(ids.start, ids.stop, ids.step)
        self.amend(slice(start, end), values)
        self.pending.update(zip(ids, range(start, end), strict=True))
        if ids.step > 0:
            self.asked += end - start
        else:
            self.observed += end - start
        self._length = end
        return slice(start, end)

    def record(self, told: Told) -> Ints:
        """Fill in pending trials. Return the row that each now has, or −2 if it failed."""
        ids, rows, results, succeeded, notes = told
        columns, first, won = self._columns, self.successes, int(np.count_nonzero(succeeded))
        self.amend(rows, results)
        columns["time"][rows] = np.arange(self.time + 1, self.time + 1 + len(ids))
        columns["status"][rows] = SUCCEEDED
        before, now = list(map(self.pending.pop, ids)), np.arange(first, first + won)
        if won < len(ids):
            failed = np.array(before)[~succeeded]
            columns["status"][failed], columns["unit_outcome"][failed] = FAILED, np.nan
            before = list(itertools.compress(before, succeeded))
            now = np.where(succeeded, first + succeeded.cumsum() - 1, -2)
        if before != list(front := range(first, first + won)):
            self._move(before, front)
        if notes:
            self.metadata.update((self.time + i, note) for i, note in enumerate(notes) if note)
        self.time += len(ids)
        self.successes += won
        self.failures += len(ids) - won
        self._expose_successes()
        return now

    def without(self, rows: Ints) -> "Table":
        """Return a new table in which these rows are withdrawn."""
        columns = {name: self[name] for name in COLUMNS}
        columns["status"] = columns["status"].copy()
        columns["status"][rows] = WITHDRAWN
        spaces = self.action_space, self.goal_space, self.context_space
        return Table(*spaces, columns, self.metadata)

    def _move(self, rows: list[int], to: range) -> None:
        """Move rows, and put whatever was in their way into the places that they leave."""
        in_the_way, left = sorted(set(to).difference(rows)), [r for r in rows if r not in to]
        sources, targets = np.array([[*rows, *in_the_way], [*to, *left]], dtype=np.int64)
        for column in self._columns.values():
            column[targets] = column.take(sources, axis=0)
        moved = zip(self["id"][left].tolist(), left, strict=True)
        self.pending.update((trial, row) for trial, row in moved if trial in self.pending)

    def _expose(self) -> None:
        self._readable = {name: read_only(column) for name, column in self._columns.items()}
        self._expose_successes()

    def _expose_successes(self) -> None:
        readable, end = self._readable, self.successes
        self.actions, self.contexts = readable["unit_action"][:end], readable["unit_context"][:end]
        self.outcomes = readable["unit_outcome"][:end]


def is_sound(unit_outcomes: Floats) -> Bools:
    """Say which outcomes are results, and neither missing nor blown up."""
    return np.logical_and.reduce(np.abs(unit_outcomes) < BLOWN_UP, axis=-1)
