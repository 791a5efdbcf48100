"""One goal space of an Explorer, with its own parts, index, regions and noise."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats, Growing, Ints, as_index, read_only
from autotelic.explorer.loops import ActionLoop, GoalLoop
from autotelic.explorer.regions import Tiling
from autotelic.explorer.view import Knowledge, Window
from autotelic.host.building import Hosted
from autotelic.interfaces.views import Limits
from autotelic.trials.memory import Memory
from autotelic.trials.table import Table

_SHORTEST_LOG = 40
"""A fifth of fewer rollouts would test nothing."""


class Group:
    """Some dimensions of the outcome, and all that is known of them.

    Attributes:
        space: Its box, in the user's units.
        view: What its components see, except while they choose.
        exploring: What they see then.

    Args:
        choosy: Whether its memory takes only the rollouts that its metric finds informative.
    """

    def __init__(
        self,
        name: str,
        dimensions: Sequence[int],
        table: Table,
        parts: Mapping[str, Hosted],
        *,
        explores: str,
        origin: Floats,
        horizon: int,
        choosy: bool,
    ) -> None:
        self.name, self.dimensions, self.parts = name, list(dimensions), parts
        self.columns = as_index(dimensions)
        self.space, self._table = table.goal_space.select(dimensions), table
        self._members = Growing(dtype=np.int64) if choosy else None
        self._offered = self._learned = 0
        memory = Memory(table, dimensions, parts["metric"].number, self._members)
        chosen = memory.goal_space if explores == "goals" else memory.action_space
        regions = None
        if "partitioner" in parts:
            regions = Tiling(chosen, parts["partitioner"], parts["interest"])
        self._unlimited = Limits(chosen, memory.action_space)
        scoring = "interest" in parts and parts["interest"].has("score")
        self.knowledge = Knowledge(
            parts=parts,
            clock=1.0,
            limits=self._unlimited,
            regions=regions,
            finished=Growing(2),
            scores=Growing(2) if scoring else None,
        )
        self.has_hindsight = choosy and scoring and parts["interest"].declared("hindsight")
        self.view = Window(
            knowledge=self.knowledge,
            memory=memory,
            action_space=memory.action_space,
            goal_space=memory.goal_space,
            space=chosen,
            origin=read_only(self.space.to_unit(origin[self.dimensions])),
            horizon=horizon,
            exploring=False,
        )
        self.exploring = attrs.evolve(self.view, memory=memory.approximate(), exploring=True)
        self.loop = (
            GoalLoop(self.knowledge, self.view, table)
            if "variation" in parts
            else ActionLoop(self.knowledge, self.view, table)
        )
        self._listeners = [part for part in parts.values() if part.has("update")]
        self.set_clock(0.0)

    @property
    def history(self) -> Floats:
        """What its interest measure goes by: a competence or a score, and a time, in each row."""
        knowledge = self.knowledge
        return (knowledge.finished if knowledge.scores is None else knowledge.scores).rows

    def admit(self) -> bool:
        """Offer its memory the table's new rollouts, and say whether it took any."""
        first, self._offered = self._offered, self._table.successes
        if self._members is None or first == self._offered:
            return first < self._offered
        outcomes, metric = self._table.outcomes[first:, self.columns], self.parts["metric"]
        taken = metric.array("informative", (len(outcomes),), outcomes, self.view.memory) != 0
        taken[0] |= not first  # Components may count on one rollout.
        self._members.extend(first + np.flatnonzero(taken))
        return bool(taken.any())

    def own_rows(self, rows: Ints) -> Ints:
        """Return the memory's rows for these of the table, or −2 for those that it lacks."""
        if self._members is None or not len(members := self._members.rows):
            return rows
        places = members.searchsorted(rows)
        return np.where(members.take(places, mode="clip") == rows, places, -2)

    def table_rows(self, rows: Ints) -> Ints:
        """Return the table's rows for these of the memory."""
        return rows if self._members is None else self._members.rows[rows]

    def in_hindsight(self, outcomes: Floats, times: Floats) -> Floats:
        """Return the score and time of each outcome that scores above 0 as a goal that was met."""
        measure, shape = self.parts["interest"], times.shape
        scores = measure.array("score", shape, outcomes, outcomes, self.exploring)
        return np.column_stack([scores, times])[scores > 0]

    def add_scores(self, rows: Floats) -> None:
        """Put rows of a score and a time, oldest first, in their places in the history."""
        if (scores := self.knowledge.scores) is not None and len(rows):
            earlier = scores.rows[:, 1].searchsorted(rows[0, 1])
            later = np.concatenate([scores.rows[earlier:], rows])
            scores.truncate(earlier)
            scores.extend(later[later[:, 1].argsort()])

    def learn(self) -> None:
        """Show its parts the rollouts that have joined the memory.

        Of a log that more than doubles the memory, the forward model first learns four fifths, so
        that the last fifth tests a model much like the one that will be used.
        """
        memory, known = self.view.memory, self._learned
        self._learned = len(memory)
        if "forward" in self.parts and len(memory) > max(2 * known, _SHORTEST_LOG):
            self.parts["forward"].call("fit", memory.earlier(len(memory) * 4 // 5))
        for part in self._listeners:
            part.call("update", self.view)
        if "forward" in self.parts:
            self.parts["forward"].call("fit", self.view.memory)

    def set_clock(self, clock: float) -> None:
        """Lift the limits, if there are any, to this time."""
        if "limits" in self.parts and clock != self.knowledge.clock:
            limits, shape, space = self._unlimited, self.parts["limits"], self.view.space
            if clock < 1:
                origin = space.clip(self.view.origin)
                limits = shape.call("allow", clock, origin, space, self._table.action_space)
            if not isinstance(limits, Limits):
                raise shape.fault("must return an autotelic.Limits from allow()")
            self.knowledge.clock, self.knowledge.limits = clock, limits

    def forget(self, times: Ints) -> None:
        """Drop the goals that ended at these times, and show the selector the rest again."""
        finished, table = self.knowledge.finished, self._table
        for history in filter(None, (finished, self.knowledge.scores)):
            kept = history.rows[~np.isin(history.rows[:, 1], times)]
            history.truncate(0)
            history.extend(kept)
        kept = finished.rows
        self._learned = 0
        self.loop.start_over()
        if self.knowledge.regions is not None:
            self.knowledge.regions.forget(times)
        if "selector" in self.parts and len(dated := kept[kept[:, 1] > 0]):
            order = table["time"].argsort()
            rows = order[table["time"][order].searchsorted(dated[:, 1])]
            goals = self.space.to_unit(table["goal"][rows][:, self.dimensions])
            points = goals if isinstance(self.loop, GoalLoop) else table["unit_action"][rows]
            self.parts["selector"].call("learn", points, dated[:, 0])

    def get_state(self) -> dict[str, Any]:
        """Return all that it knows, but for the table."""
        regions, scores = self.knowledge.regions, self.knowledge.scores
        return {
            "members": None if self._members is None else self._members.rows,
            "scores": None if scores is None else scores.rows,
            "clock": self.knowledge.clock,
            "finished": self.knowledge.finished.rows,
            "attempts": self.loop.get_state(),
            "regions": None if regions is None else regions.get_state(),
            "parts": {kind: part.get_state() for kind, part in self.parts.items()},
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Bring a new group to what `get_state` returned. A part that was not there stays new."""
        self.set_clock(state["clock"])
        self.knowledge.finished.extend(state["finished"])
        if self.knowledge.scores is not None and state.get("scores") is not None:
            self.knowledge.scores.extend(state["scores"])
        if self._members is not None and state.get("members") is not None:
            self._members.extend(state["members"])
            self._offered = self._table.successes
        self.admit()
        self._learned = len(self.view.memory) if "forward" in state["parts"] else 0
        self.loop.set_state(state["attempts"])
        if self.knowledge.regions is not None and state["regions"]:
            self.knowledge.regions.set_state(state["regions"])
        for kind in self.parts.keys() & state["parts"].keys():
            self.parts[kind].set_state(state["parts"][kind])
