"""Goals at the edge of what is known."""

from typing import ClassVar

import attrs
import numpy as np

from autotelic import Goals, View
from autotelic_plugins.fields import between, generator


@attrs.define(kw_only=True)
class Frontier:
    """Goals near the sparsest past outcomes."""

    explores: ClassVar = "goals"

    spread: float = between(1.5, 0, 1_000)
    """How far a goal is from its start, in multiples of the local spacing of outcomes."""
    rng: np.random.Generator = generator()

    def select(self, n: int, view: View) -> Goals:
        rows = self.rng.integers(len(view.memory), size=24 * n)
        spacing = view.memory.nearest(view.memory.outcomes[rows], 7)[0].mean(axis=1)
        best = spacing.argsort()[-n:]
        noise = self.rng.standard_normal((n, view.space.dim))
        return Goals(
            view.memory.outcomes[rows[best]] + self.spread * spacing[best, None] * noise, rows[best]
        )
