"""A schedule that waits for exploration to saturate."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from autotelic import Floats, View
from autotelic_plugins.fields import between
from autotelic_plugins.maturation.fixed import stepped


@attrs.define(kw_only=True)
class Saturation:
    """The clock takes a step whenever outcomes stop landing in new cells of the allowed space.

    Lift-Constraint, Act, Saturate, as Baranes & Oudeyer describe it in section III-B.
    """

    cell: float = between(0.025, 1e-6, 1)
    """The width of a cell, in the unit box."""
    patience: int | None = between(None, 1, 100_000_000)
    """Rollouts in a row without a new cell that mean saturation. By default 1% of the horizon."""
    step: float = between(0.05, 0, 1)
    """What the clock then gains."""
    deadline: float = between(0.9, 0.001, 1e6)
    """The share of the horizon by which the clock has caught up to 1. Far above 1 means never."""
    _cells: set[tuple[int, ...]] = attrs.field(init=False, factory=set)
    _seen: int = attrs.field(init=False, default=0)
    _quiet: int = attrs.field(init=False, default=0)

    def advance(self, competences: Floats, view: View) -> float:
        offsets = view.goal_space.difference(view.memory.outcomes[self._seen :], view.origin)
        allowed = np.linalg.norm(offsets, axis=1) <= view.limits.radius
        cells = map(tuple, np.floor(offsets / self.cell).astype(int).tolist())
        self._seen, steps = len(view.memory), 0
        for cell, counts in zip(cells, allowed.tolist(), strict=True):
            self._quiet += 1
            if counts and cell not in self._cells:
                self._cells.add(cell)
                self._quiet = 0
            elif self._quiet >= (self.patience or view.horizon / 100):
                self._quiet, steps = 0, steps + 1
        return stepped(view, steps * self.step, self.deadline)

    def get_state(self) -> dict[str, Any]:
        return {"cells": np.array(sorted(self._cells)), "seen": self._seen, "quiet": self._quiet}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._cells = set(map(tuple, state["cells"].tolist()))
        self._seen, self._quiet = state["seen"], state["quiet"]
