"""Goals at the edge of what is known."""

from typing import ClassVar

import attrs
import numpy as np

from autotelic import Goals, View
from autotelic_plugins.fields import between, generator
from autotelic_plugins.steering import noise_in, residuals

_RECENT = 500


@attrs.frozen(kw_only=True)
class Frontier:
    """Goals just beyond the sparsest past outcomes, each with that rollout to start from.

    Sparse means a large mean distance to the nearest other outcomes, as in novelty search (Lehman
    & Stanley, 2011). Noise makes outcomes that look novel and teach nothing, so where rollouts do
    not repeat, an outcome counts at its predicted place, and for less the noisier it was.
    """

    explores: ClassVar = "goals"
    needs: ClassVar = {"forward": "network"}

    pool: int = between(24, 1, 10_000)
    """Past outcomes that are drawn for each goal, half of them recent. The sparsest are kept."""
    neighbours: int = between(8, 1, 1_000)
    """How many neighbours measure an outcome's spacing."""
    spread: float = between(3.0, 0, 1_000)
    """How far a goal is from its start, in multiples of that spacing."""
    outward: float = between(1.0, 0, 1_000)
    """How strongly a goal leans away from those neighbours."""
    denoise: bool = True
    """Whether to discount noisy outcomes."""
    rng: np.random.Generator = generator()

    def select(self, n: int, view: View) -> Goals:
        memory, space = view.memory, view.goal_space
        spans = np.resize([len(memory), min(len(memory), _RECENT)], self.pool * n)
        rows = len(memory) - 1 - (self.rng.random(len(spans)) * spans).astype(int)
        outcomes, noise = memory.outcomes[rows], np.zeros(len(rows))
        if self.denoise and memory.noise:
            offsets = noise_in(residuals(rows, view), view)
            outcomes, noise = outcomes - offsets, np.linalg.norm(offsets, axis=1)
        distances, near = memory.nearest(outcomes, self.neighbours + 1)
        spacing = distances.sum(axis=1) / max(distances.shape[1] - 1, 1)
        spacing *= distances[:, :4].any(axis=1)  # An outcome that keeps coming up is not novel.
        quiet = 2 * np.quantile(noise, 0.1) + 1e-30 if noise.any() else 1.0
        # Outcomes that no goal can ask for are not worth following.
        excess = space.distance(outcomes, view.limits.confine(outcomes))
        scores = (spacing - excess) / (1 + (noise / quiet) ** 2)

        best = scores.argsort(kind="stable")[-n:]
        starts = outcomes[best]
        away = space.difference(starts[:, None], memory.outcomes[near[best]]).mean(axis=1)
        scatter = spacing[best, None] * self.rng.standard_normal(starts.shape)
        return Goals(starts + self.spread * (scatter + self.outward * away), rows[best])
