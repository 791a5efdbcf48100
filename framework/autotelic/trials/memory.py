"""The table as components see it: in the unit box, for one goal space, with a search by outcome."""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from autotelic.arrays import Floats, Growing, Ints, as_index
from autotelic.errors import InputError, suggestion
from autotelic.spaces import Box
from autotelic.trials.neighbours import Neighbours
from autotelic.trials.table import STATUSES, Table

_SAME = 1e-6
"""Outcomes this near differ only by rounding, as a simulator's do in single precision."""
_STATUSES = (*STATUSES, "idle")


class Records(NamedTuple):
    """Trials in the unit box, oldest first. What a trial lacks is NaN."""

    ids: Ints
    times: Ints
    """Each one's place in the order told, from 1, or 0 if it never was."""
    actions: Floats
    contexts: Floats
    goals: Floats
    outcomes: Floats


class Memory:
    """The rollouts that succeeded, oldest first. Its arrays are read-only.

    A named group's memory holds only those that told it something. The others, such as all but the
    first in which a toy lay still, are idle.

    Attributes:
        action_space: The unit box of actions, with their periods.
        goal_space: The unit box of goals. Outcomes may lie outside it.
        context_space: The unit box of contexts, or None.
    """

    def __init__(
        self,
        table: Table,
        dimensions: Sequence[int],
        measure: Callable[[str, "Memory"], float],
        members: Growing | None = None,
    ) -> None:
        self._table, self._measure, self._members = table, measure, members
        self.action_space = table.action_space.unit
        self.goal_space = table.goal_space.unit.select(dimensions)
        self.context_space = table.context_space and table.context_space.unit
        self._columns = as_index(dimensions)
        self._is_whole = members is None and [*dimensions] == [*range(table.goal_space.dim)]
        self._approximate = False
        # The rest are indexes, which catch up with the table when they are used.
        self._gathered: dict[str, Growing] = {}
        self._by_outcome = Neighbours(self.goal_space)
        self._by_situation: dict[float, tuple[float, Neighbours, Growing]] = {}
        self._repeats, self._discrepancies = Growing(), Growing(len(dimensions))

    def approximate(self) -> "Memory":
        """Return the same memory, with a `nearest` that may trade a little accuracy for speed."""
        twin = copy.copy(self)
        twin._approximate = True
        return twin

    def earlier(self, length: int) -> "Memory":
        """Return a memory of its first rows, to train a model that the rest can then test."""
        members = Growing(dtype=np.int64)
        members.extend(np.arange(length) if self._members is None else self._members.rows[:length])
        dimensions = np.arange(self._table.goal_space.dim)[self._columns].tolist()
        return Memory(self._table, dimensions, self._measure, members)

    def __len__(self) -> int:
        return self._table.successes if self._members is None else len(self._members)

    @property
    def actions(self) -> Floats:
        """(n, d)"""
        return self._own("actions", self._table.actions)

    @property
    def outcomes(self) -> Floats:
        """(n, k)"""
        return self._own("outcomes", self._table.outcomes, self._columns)

    @property
    def contexts(self) -> Floats:
        """(n, c), where c is 0 without contexts."""
        return self._own("contexts", self._table.contexts)

    @property
    def rollouts(self) -> int:
        """How many rollouts were made: its own, and those that failed or were idle."""
        return self._table.successes + self._table.failures

    @property
    def failures(self) -> int:
        """How many trials failed."""
        return self._table.failures

    @property
    def idle(self) -> int:
        """How many succeeded, but told this group nothing."""
        return self._table.successes - len(self)

    def trials(self, status: str, latest: int | None = None) -> Records:
        """Return the trials, or the latest, that are pending, succeeded, idle, failed or withdrawn.

        Those that succeeded are the memory's own rows.
        """
        if status not in _STATUSES:
            raise InputError(f'No trial can be "{status}".{suggestion(status, _STATUSES)}')
        table, columns = self._table, self._columns
        ids, times, actions, contexts, goals, outcomes = table.take(
            self._rows_with(status, len(table) if latest is None else latest),
            ("id", "time", "unit_action", "unit_context", "goal", "unit_outcome"),
        ).values()
        goals = table.goal_space.to_unit(goals)
        return Records(ids, times, actions, contexts, goals[:, columns], outcomes[:, columns])

    @property
    def repeats(self) -> Floats:
        """For each action that was tried again in the same context, how far its outcome moved."""
        if len(new := self.discrepancies[len(self._repeats) :]):
            self._repeats.extend(np.linalg.norm(new, axis=1))
        return self._repeats.rows

    @property
    def discrepancies(self) -> Floats:
        """The same in each dimension, with its sign: (repeats, k)."""
        table = self._table
        new = table.repeats.among(table.actions, table.contexts)[len(self._discrepancies) :]
        if len(new):  # From the nearer of two earlier tries, so that one glitch shows once.
            outcomes = table.outcomes[new][..., self._columns]
            moves = self.goal_space.difference(outcomes[:, :1], outcomes[:, 1:])
            moves = moves[np.arange(len(new)), np.vecdot(moves, moves).argmin(axis=1)]
            self._discrepancies.extend(moves * (np.abs(moves) > _SAME))
        return self._discrepancies.rows

    @property
    def noise(self) -> float:
        """The mean squared noise in an outcome, as the `metric` part measures it."""
        return self._measure("noise", self)

    def embed(self, actions: Floats, contexts: Floats) -> Floats:
        """Return actions beside their contexts, as points to measure straight distances between."""
        starts = self.context_space.embed(contexts) if self.context_space else contexts
        return np.concatenate([self.action_space.embed(actions), starts], axis=-1)

    def nearest(
        self,
        goals: Floats,
        count: int = 1,
        contexts: Floats | None = None,
        context_weight: float = 1.0,
    ) -> tuple[Floats, Ints]:
        """Return the distances and rows of the outcomes nearest to each goal, nearest first.

        Both have shape (n, count), or fewer columns if the memory has too few distinct outcomes.
        With `contexts`, the distance also covers the starting state, which the `metric` part
        rescales and `context_weight` then multiplies. During `ask`, the search of over 16,384
        rollouts is approximate, as the paper's is.
        """
        if contexts is None or self.context_space is None or context_weight == 0:
            return self._by_outcome.query(self.outcomes, goals, count, self._approximate)
        weight = context_weight * self._measure("context_scale", self)
        if self._by_situation.get(context_weight, (None,))[0] != weight:
            cycle = np.concatenate([self.goal_space.cycle, weight * self.context_space.cycle])
            space = Box(0 * cycle, 0 * cycle + 1, period=[length or None for length in cycle])
            self._by_situation[context_weight] = weight, Neighbours(space), Growing(space.dim)
        _, index, points = self._by_situation[context_weight]
        new = slice(len(points), None)
        points.extend(np.hstack([self.outcomes[new], weight * self.contexts[new]]))
        targets = np.hstack([goals, weight * contexts])
        return index.query(points.rows, targets, count, self._approximate)

    def _own(self, name: str, whole: Floats, columns: slice | Ints = slice(None)) -> Floats:
        """Return its part of one of the table's arrays: a view if it can, or else a kept copy."""
        if self._is_whole:
            return whole
        members = None if self._members is None else self._members.rows
        unbroken = members is None or not len(members) or members[-1] < len(members)
        if unbroken and isinstance(columns, slice):
            return whole[: len(self), columns]
        if name not in self._gathered:
            self._gathered[name] = Growing(whole[:0, columns].shape[1])
        kept = self._gathered[name]
        if len(kept) < len(self):
            new = slice(len(kept), None)
            kept.extend(whole[new if members is None else members[new]][:, columns])
        return kept.rows

    def _rows_with(self, status: str, latest: int) -> Ints:
        table = self._table
        if self._members is None or status not in ("succeeded", "idle"):
            known = status in STATUSES
            return table.rows_with(STATUSES.index(status), latest) if known else np.arange(0)
        members = self._members.rows
        if status == "succeeded":
            return members[max(len(members) - latest, 0) :]
        # The idle row of rank r comes after each member that has at most r idle rows before it.
        ranks = np.arange(max(self.idle - latest, 0), self.idle)
        return ranks + (members - np.arange(len(members))).searchsorted(ranks, side="right")
