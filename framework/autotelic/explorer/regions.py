"""A tiling of a space into regions, each a set of boxes with the history of its goals."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from autotelic.arrays import Floats, Growing, Ints
from autotelic.errors import ComponentError
from autotelic.host.building import Hosted
from autotelic.interfaces.views import History
from autotelic.spaces import Box


class Tiling:
    """The `Regions` that components see, with what only the Explorer does to them."""

    def __init__(self, space: Box, partitioner: Hosted, measure: Hosted) -> None:
        self.space = space
        self._partitioner, self._measure = partitioner, measure
        self._clear()
        self._refresh(0)
        partitioner.call("revise", 0, self)

    def _clear(self) -> None:
        self._low, self._high = Growing(self.space.dim), Growing(self.space.dim)
        self._owners = Growing(dtype=np.int64)
        self._low.extend([self.space.low])
        self._high.extend([self.space.high])
        self._owners.extend([0])
        # A cut leaves the lower half under the box's number, and numbers the upper half anew.
        self._cuts = Growing(3)
        self._cuts_of_box: list[list[tuple[int, float, int]]] = [[]]
        self._boxes: list[list[int]] = []
        self._histories: list[Growing] = []
        self._progress, self._counts = Growing(), Growing(dtype=np.int64)
        self._ages = Growing(dtype=np.int64)
        self._waiting: set[int] = set()
        self._set_region(0, [0], np.empty((0, 2 + self.space.dim)))

    def __len__(self) -> int:
        return len(self._histories)

    @property
    def low(self) -> Floats:
        return self._low.rows

    @property
    def high(self) -> Floats:
        return self._high.rows

    @property
    def owners(self) -> Ints:
        return self._owners.rows

    @property
    def progress(self) -> Floats:
        return self._progress.rows

    @property
    def counts(self) -> Ints:
        return self._counts.rows

    @property
    def ages(self) -> Ints:
        return self._ages.rows

    def boxes(self, region: int) -> list[int]:
        return self._boxes[region].copy()

    def history(self, region: int) -> History:
        rows = self._histories[region].rows
        return History(rows[:, 2:], rows[:, 0], rows[:, 1])

    def progress_of(self, competences: Floats, times: Floats) -> float:
        try:
            return self._measure.number("progress", competences, times)
        except ComponentError as error:
            error.args = (f"{error} The region's history had {len(times)} goals.",)
            raise

    def interest_of(self, progress: Floats, counts: Ints) -> Floats:
        return self._measure.array("interest", progress.shape, progress, counts)

    def interest(self) -> Floats:
        return self.interest_of(self.progress, self.counts)

    def locate(self, points: Floats) -> list[int]:
        return self.owners[[self._box_at(point) for point in points.tolist()]].tolist()

    def split(self, region: int, dimension: int, threshold: float) -> int:
        boxes = self._boxes[region]
        spans = [(self.low[box, dimension], self.high[box, dimension]) for box in boxes]
        if not min(spans)[0] < threshold < max(high for _, high in spans):
            raise self._partitioner.fault(
                f"split region {region} at {threshold} in dimension {dimension}, "
                "which is not strictly inside it"
            )
        lower: list[int] = []
        upper: list[int] = []
        for box, (low, high) in zip(boxes, spans, strict=True):
            (upper if low >= threshold else lower).append(box)
            if low < threshold < high:
                upper.append(self._cut(box, int(dimension), float(threshold)))
        rows = self._histories[region].rows
        above = rows[:, 2 + dimension] >= threshold
        self._set_region(region, lower, rows[~above])
        self._set_region(len(self), upper, rows[above])
        self._refresh(region, len(self) - 1)
        return len(self) - 1

    def merge(self, first: int, second: int) -> int:
        if first == second or not 0 <= min(first, second) < max(first, second) < len(self):
            raise self._partitioner.fault(f"merged {first} and {second}, which are not two regions")
        kept, freed = sorted((int(first), int(second)))
        rows = np.concatenate([self._histories[kept].rows, self._histories[freed].rows])
        boxes = self._boxes[kept] + self._boxes[freed]
        self._set_region(kept, boxes, rows[rows[:, 1].argsort(kind="stable")])

        last = len(self) - 1
        self._waiting = {freed if r == last else r for r in self._waiting - {freed}}
        for listed in (self._boxes, self._histories):
            listed[freed] = listed[last]  # type: ignore[assignment]
            listed.pop()
        for column in (self._progress, self._counts, self._ages):
            column[freed] = column.rows[last]
            column.truncate(last)
        if freed != last:
            self._owners[self._boxes[freed]] = freed
        self._refresh(kept)
        return kept

    def add(self, points: Floats, competences: Floats, times: Floats) -> None:
        """File finished goals, then let the partitioner revise each region that changed."""
        rows = np.concatenate([competences[:, None], times[:, None], points], axis=1)
        for i, region in enumerate(self.locate(points)):
            self._histories[region].extend(rows[i : i + 1])
            self._ages[region] = self._ages.rows[region] + 1
            self._counts[region] = len(self._histories[region].rows)
            self._waiting.add(region)
        self._refresh(*sorted(self._waiting))
        while self._waiting:
            region = min(self._waiting)
            self._waiting.remove(region)
            self._partitioner.call("revise", region, self)

    def forget(self, times: Ints) -> None:
        """Drop the goals that ended at these times. The regions keep their shapes."""
        for region, history in enumerate(self._histories):
            if (dropped := np.isin(history.rows[:, 1], times)).any():
                self._set_region(region, self._boxes[region], history.rows[~dropped])
                self._refresh(region)

    def _box_at(self, point: list[float]) -> int:
        box = 0
        while True:
            for dimension, threshold, upper in self._cuts_of_box[box]:
                if point[dimension] >= threshold:
                    box = upper
                    break
            else:
                return box

    def _cut(self, box: int, dimension: int, threshold: float) -> int:
        upper = len(self._cuts_of_box)
        for column in (self._low, self._high, self._owners):
            column.extend(column.rows[box : box + 1])
        self._high[box, dimension] = self._low[upper, dimension] = threshold
        self._cuts.extend([(box, dimension, threshold)])
        self._cuts_of_box[box].append((dimension, threshold, upper))
        self._cuts_of_box.append([])
        return upper

    def _set_region(self, region: int, boxes: list[int], rows: Floats) -> None:
        history = Growing(rows.shape[1])
        history.extend(rows)
        if region == len(self):
            for column in (self._progress, self._counts, self._ages):
                column.extend([0])
        self._boxes[region : region + 1] = [sorted(boxes)]
        self._histories[region : region + 1] = [history]
        self._owners[boxes] = region
        self._ages[region], self._counts[region] = 0, len(rows)

    def _refresh(self, *regions: int) -> None:
        """Ask the measure last, so that the regions are whole even if it raises."""
        for region in regions:
            rows = self._histories[region].rows
            self._progress[region] = self.progress_of(rows[:, 0], rows[:, 1])

    def get_state(self) -> dict[str, Any]:
        return {
            "cuts": self._cuts.rows,
            "owners": self.owners,
            "counts": self.counts,
            "progress": self.progress,
            "ages": self.ages,
            "goals": np.concatenate([history.rows for history in self._histories]),
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._clear()
        for box, dimension, threshold in state["cuts"].tolist():
            self._cut(int(box), int(dimension), threshold)
        boxes: list[list[int]] = [[] for _ in state["counts"]]
        for box, owner in enumerate(state["owners"].tolist()):
            boxes[owner].append(box)
        for region, rows in enumerate(np.split(state["goals"], state["counts"].cumsum()[:-1])):
            self._set_region(region, boxes[region], rows)
        self._progress[: len(self)] = state["progress"]
        self._ages[: len(self)] = state["ages"]
