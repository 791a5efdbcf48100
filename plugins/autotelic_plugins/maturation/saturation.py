"""A schedule that waits for exploration to saturate."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from autotelic import Floats, View
from autotelic_plugins.fields import between
from autotelic_plugins.maturation.fixed import stepped

_FINEST = 1e-6
"""No cell is narrower, or its number could overflow."""


@attrs.define(kw_only=True)
class Saturation:
    """The clock takes a step whenever outcomes stop landing in new cells of the allowed space.

    All the cells that can be reached then count as visited, and they shrink, so that the next stage
    is explored more finely. Lift-Constraint, Act, Saturate, as Baranes & Oudeyer describe it in
    section III-B.
    """

    cell: float = between(0.025, _FINEST, 1)
    """The first width of a cell, in the unit box."""
    shrink: float = between(0.95, 0.1, 1)
    """What each saturation multiplies that width by. At 1 the cells keep their size."""
    patience: int | None = between(None, 1, 100_000_000)
    """Rollouts in a row without a new cell that mean saturation. By default 1% of the horizon."""
    step: float = between(0.05, 0, 1)
    """What the clock then gains."""
    deadline: float = between(0.9, 0.001, 1e6)
    """The share of the horizon by which the clock has caught up to 1. Far above 1 means never."""
    _cells: set[tuple[int, ...]] = attrs.field(init=False, factory=set)
    _seen: int = attrs.field(init=False, default=0)
    _quiet: int = attrs.field(init=False, default=0)
    _stage: int = attrs.field(init=False, default=0)

    def advance(self, competences: Floats, view: View) -> float:
        first, patience = self._stage, self.patience or view.horizon / 100
        while self._seen < len(view.memory) and view.clock + (self._stage - first) * self.step < 1:
            for cell in self._cells_of(view.memory.outcomes[self._seen :], view):
                self._seen, self._quiet = self._seen + 1, self._quiet + 1
                if cell and cell not in self._cells:
                    self._cells.add(cell)
                    self._quiet = 0
                elif self._quiet >= patience:
                    self._quiet, self._stage = 0, self._stage + 1
                    visited = self._cells_of(view.memory.outcomes[: self._seen], view)
                    self._cells = {cell for cell in visited if cell}
                    break
        return stepped(view, (self._stage - first) * self.step, self.deadline)

    def _cells_of(self, outcomes: Floats, view: View) -> list[tuple[int, ...] | None]:
        """Return each outcome's cell, or None if it lies beyond the limits."""
        offsets = view.goal_space.difference(outcomes, view.origin)
        allowed = (np.linalg.norm(offsets, axis=1) <= view.limits.radius).tolist()
        width = max(self.cell * self.shrink**self._stage, _FINEST)
        cells = np.floor(offsets / width).astype(int).tolist()
        return [tuple(cell) if ok else None for cell, ok in zip(cells, allowed, strict=True)]

    def get_state(self) -> dict[str, Any]:
        state = {"cells": np.array(sorted(self._cells)), "seen": self._seen, "quiet": self._quiet}
        return {**state, "stage": self._stage} if self._stage else state

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._cells = set(map(tuple, state["cells"].tolist()))
        self._seen, self._quiet, self._stage = state["seen"], state["quiet"], state.get("stage", 0)
