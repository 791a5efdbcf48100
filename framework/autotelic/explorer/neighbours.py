"""Exact nearest neighbours among points that keep arriving, at a cost that barely grows."""

from typing import Any

import numpy as np
import scipy  # Its subpackages load on first use, which keeps plugins quick to import.

from autotelic.arrays import Floats, Ints
from autotelic.spaces import Box

_TAIL = 256
_MOST_COPIES = 8


class Neighbours:
    """A large tree of old points, a small tree of newer ones, and a scan of the very latest.

    Where these divide depends only on the number of points, so that a resumed run breaks ties
    as an undisturbed one does.
    """

    def __init__(self, space: Box) -> None:
        self._space = space
        self._periodic = any(space.period)
        self._trees: dict[tuple[int, int], tuple[Any, Ints]] = {}

    def query(self, points: Floats, targets: Floats, count: int) -> tuple[Floats, Ints]:
        """Return distances and rows of each target's nearest points: (n, ≤ count), nearest first.

        `points` must be those of the last call, with any new ones after them.
        """
        total = len(points)
        if not len(targets):
            return np.empty((0, count)), np.empty((0, count), dtype=np.int64)
        settled = total - total % _TAIL
        old = total - total % max(4 * _TAIL, 1 << max(total.bit_length() - 3, 0))
        spans = [span for span in ((0, old), (old, settled)) if span[0] < span[1]]
        if len(targets) * (total - settled) > 64 * _TAIL * 16:  # Too many pairs to scan.
            spans.append((settled, total))
            settled = total
        self._trees = {span: self._trees.get(span) or self._build(points, *span) for span in spans}

        distances, rows = [], []
        wrapped = self._wrap(targets)
        for tree, members in self._trees.values():
            found, where = tree.query(wrapped, min(count, tree.n))
            distances.append(found.reshape(len(targets), -1))
            rows.append(members[where].reshape(len(targets), -1))
        if settled < total:
            found, where = _smallest(self._scan(targets, points[settled:]), count)
            distances.append(found)
            rows.append(where + settled)
        if len(rows) == 1:
            return distances[0], rows[0]
        found, where = _smallest(np.concatenate(distances, axis=1), count)
        return found, np.concatenate(rows, axis=1)[np.arange(len(where))[:, None], where]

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
            self._wrap(block), balanced_tree=False, boxsize=boxsize
        ), members

    def _wrap(self, points: Floats) -> Floats:
        if not self._periodic:
            return points
        cycle = self._space.cycle
        wrapped = np.mod(points, cycle, out=points.copy(), where=cycle > 0)
        return np.where(wrapped == cycle, 0.0, wrapped)  # −1e-20 mod 1 rounds to 1.


def _smallest(values: Floats, count: int) -> tuple[Floats, Ints]:
    if count == 1:
        where = values.argmin(axis=1, keepdims=True)
    else:
        where = values.argsort(axis=1)[:, :count]
    return values[np.arange(len(values))[:, None], where], where
