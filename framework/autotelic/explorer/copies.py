"""Follows each copy of a robot that has contexts from one trial to its next."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from autotelic.arrays import Floats


class Copy(NamedTuple):
    """One copy of the robot, as its latest trial left it."""

    row: int
    """Its row in the latest batch that moved it."""
    trial: int
    """The id of its latest trial that was told, or −1."""
    outcome: Floats
    """Where it is: its latest outcome in the unit box, or the origin before it has one."""

    def seen(self, columns: Any) -> "Copy":
        """Return it as a group with these dimensions sees it."""
        return Copy(self.row, self.trial, self.outcome[columns])


class Copies:
    """The copies that are out with a trial, and those at rest.

    Row i of a batch moves copy i. If that copy is still out, as when robots report one by one, the
    row is taken to be for the resting copy that was told first.
    """

    def __init__(self, origin: Floats) -> None:
        self._origin = origin
        self._out: dict[int, Copy] = {}
        self._resting: dict[int, Copy] = {}

    def match(self, n: int) -> list[Copy]:
        """Return the copy that each row of a new batch would move."""
        own = {copy.row: copy for copy in reversed(self._resting.values()) if copy.row < n}
        spare = (copy for copy in self._resting.values() if own.get(copy.row) is not copy)
        new = Copy(-1, -1, self._origin)
        return [own.get(row) or next(spare, new) for row in range(n)]

    def send(self, ids: Sequence[int], copies: Sequence[Copy]) -> None:
        """Note that these trials move the copies that `match` returned."""
        for row, (trial, copy) in enumerate(zip(ids, copies, strict=True)):
            self._resting.pop(copy.trial, None)
            self._out[trial] = Copy(row, copy.trial, copy.outcome)

    def receive(self, ids: Sequence[int], outcomes: Floats, moved: Sequence[bool]) -> None:
        """Bring these trials' copies to rest. One whose trial failed stays where it was."""
        for trial, outcome, arrived in zip(ids, outcomes.copy(), moved, strict=True):
            if copy := self._out.pop(trial, None):
                self._resting[trial] = Copy(copy.row, trial, outcome if arrived else copy.outcome)

    def get_state(self) -> dict[str, Any]:
        """Return every copy, those that are out first."""
        copies = [*self._out.values(), *self._resting.values()]
        columns = {name: np.array([getattr(c, name) for c in copies]) for name in Copy._fields}
        return {"out": list(self._out), **columns}

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Go back to what `get_state` returned."""
        copies = list(map(Copy, state["row"].tolist(), state["trial"].tolist(), state["outcome"]))
        self._out = dict(zip(state["out"], copies, strict=False))
        self._resting = {copy.trial: copy for copy in copies[len(self._out) :]}
