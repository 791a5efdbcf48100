"""Nearest neighbours among points that keep arriving, at a cost that barely grows."""

from itertools import pairwise
from typing import Any

import numpy as np
import scipy  # Its subpackages load on first use, which keeps plugins quick to import.

from autotelic.arrays import Floats, Ints
from autotelic.spaces import Box

_TAIL = 256
_PAIRS = 8192
"""Scanning this many pairs of points costs about as much as calling on a tree."""
_MANY, _SLACK = 16_384, 0.5
"""Proving a point nearest to a distant target takes ever longer as points gather, and finding it
does not. An approximate search of more than so many stops when nothing can be this much nearer."""
_MOST_COPIES = 8


class Neighbours:
    """A large tree of old points, smaller trees of newer ones, and a scan of the very latest.

    Where these divide depends only on the sizes involved, so that a resumed run breaks ties
    as an undisturbed one does.
    """

    def __init__(self, space: Box) -> None:
        self._space = space
        self._periodic = any(space.period)
        self._trees: dict[int, tuple[tuple[int, int], Any, Ints]] = {}
        self._latest: tuple[Any, Any] = None, None

    def query(
        self, points: Floats, targets: Floats, count: int, approximate: bool = False
    ) -> tuple[Floats, Ints]:
        """Return distances and rows of each target's nearest points: (n, ≤ count), nearest first.

        `points` must be those of the last call, with any new ones after them. An approximate search
        may miss an old point that is a little nearer, once there are many.
        """
        total, n = len(points), len(targets)
        if not n:
            return np.empty((0, count)), np.empty((0, count), dtype=np.int64)
        # A new goal's nearest outcome is wanted by the loop, and again by the inverse model.
        question = total, count, approximate, targets.tobytes()
        if question != self._latest[0]:
            self._latest = question, self._search(points, targets, count, approximate)
        distances, rows = self._latest[1]
        return distances.copy(), rows.copy()

    def _search(
        self, points: Floats, targets: Floats, count: int, approximate: bool
    ) -> tuple[Floats, Ints]:
        total, n = len(points), len(targets)
        pairs = _PAIRS // (4 if count > 1 else 1) // (4 if self._periodic else 1)
        edges = [0]
        for step in (1 << max(total.bit_length() - 2, 11), 8 * _TAIL, _TAIL):
            if n * (total - edges[-1]) > pairs:
                edges.append(total - total % step)
        if n * (total - edges[-1]) > 4 * pairs:
            edges.append(total)

        distances, rows, wrapped = [], [], self._wrap(targets)
        for level, span in enumerate(pairwise(edges)):
            if span[0] < span[1]:
                if self._trees.get(level, (None,))[0] != span:
                    self._trees[level] = span, *self._build(points, *span)
                _, tree, members = self._trees[level]
                slack = _SLACK if approximate and total > _MANY and tree.n > 8 * _TAIL else 0.0
                found, where = tree.query(wrapped, min(count, tree.n), slack)
                distances.append(found.reshape(n, -1))
                rows.append(members[where].reshape(n, -1))
        if edges[-1] < total:
            found, where = _smallest(self._scan(targets, points[edges[-1] :]), count)
            distances.append(found)
            rows.append(where + edges[-1])
        if len(rows) == 1:
            return distances[0], rows[0]
        found, where = _smallest(np.concatenate(distances, axis=1), count)
        return found, np.concatenate(rows, axis=1)[np.arange(n)[:, None], where]

    def _scan(self, targets: Floats, points: Floats) -> Floats:
        if self._periodic:
            return self._space.distance(targets[:, None], points)
        return scipy.spatial.distance.cdist(targets, points)

    def _build(self, points: Floats, start: int, end: int) -> tuple[Any, Ints]:
        # Equal points share a leaf that is searched in full, so keep only a few of each.
        block = points[start:end]
        keys = np.vecdot(block, np.sqrt(np.arange(2, 2 + self._space.dim) * np.pi))
        members = np.arange(start, end)
        ranked = np.sort(keys)
        if (ranked[_MOST_COPIES:] == ranked[:-_MOST_COPIES]).any():
            order = keys.argsort(kind="stable")
            ranked = block[order]
            surplus = (ranked[_MOST_COPIES:] == ranked[:-_MOST_COPIES]).all(axis=1)
            members = np.delete(members, order[_MOST_COPIES:][surplus])
            block = points[members]
        boxsize = self._space.cycle if self._periodic else None
        return scipy.spatial.cKDTree(
            self._wrap(block), 32, balanced_tree=start == 0, boxsize=boxsize
        ), members

    def _wrap(self, points: Floats) -> Floats:
        if not self._periodic:
            return points
        cycle = self._space.cycle
        wrapped = np.mod(points, cycle, out=points.copy(), where=cycle > 0)
        return np.where(wrapped == cycle, 0.0, wrapped)  # −1e-20 mod 1 rounds to 1.


def _smallest(values: Floats, count: int) -> tuple[Floats, Ints]:
    each = np.arange(len(values))[:, None]
    if count == 1:
        where = values.argmin(axis=1, keepdims=True)
    elif values.shape[1] <= max(_TAIL, count):
        where = values.argsort(axis=1)[:, :count]
    else:
        where = values.argpartition(count, axis=1)[:, :count]
        where = where[each, values[each, where].argsort(axis=1)]
    return values[each, where], where
