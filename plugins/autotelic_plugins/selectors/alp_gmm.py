"""ALP-GMM."""

import warnings
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from autotelic import Floats, View
from autotelic_plugins.fields import between, generator

_REMEMBERED = 2_000


@attrs.define(kw_only=True)
class AlpGmm:
    """Goals from a Gaussian mixture, each Gaussian drawn by its mean absolute learning progress.

    A goal's progress is |its competence − that of the nearest earlier goal|. The mixture is fitted
    to the latest goals with their progress, and its size chosen by AIC. Portelas, Colas, Hofmann &
    Oudeyer, "Teacher algorithms for curriculum learning of Deep RL in continuously parameterized
    environments", CoRL 2019.
    """

    every: int = between(250, 10, _REMEMBERED)
    """The mixture is fitted after this many goals, to those goals."""
    gaussians: int = between(10, 2, 100)
    """The most Gaussians that are tried."""
    anywhere: float = between(0.2, 0, 1)
    """The share of goals drawn from the whole space."""
    rng: np.random.Generator = generator()
    _state: dict[str, Any] = attrs.field(init=False, factory=lambda: {"new": 0})

    def select(self, n: int, view: View) -> Floats:
        points = view.limits.draw(self.rng, n)
        if "means" not in self._state:
            return points
        means, roots = self._state["means"], self._state["roots"]
        weights = np.maximum(means[:, -1], 0) + 1e-300
        which = self.rng.choice(len(means), n, p=weights / weights.sum())
        noise = self.rng.standard_normal((n, view.space.dim, 1))
        drawn = means[which, :-1] + (roots[which] @ noise)[..., 0]
        return np.where(self.rng.random((n, 1)) < self.anywhere, points, drawn)

    def learn(self, points: Floats, competences: Floats) -> None:
        from scipy.spatial.distance import cdist

        state, progress = self._state, np.zeros(len(points))
        if "points" in state:
            nearest = cdist(points, state["points"], "sqeuclidean").argmin(axis=1)
            progress = np.abs(competences - state["competences"][nearest])
        for key, new in {
            "points": points,
            "competences": competences,
            "progress": progress,
        }.items():
            state[key] = np.concatenate([state.get(key, new[:0]), new])[-_REMEMBERED:]
        state["new"] += len(points)
        if state["new"] >= self.every:
            self._fit(state["points"][-self.every :], state["progress"][-self.every :])

    def _fit(self, points: Floats, progress: Floats) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        data = np.column_stack([points, progress / (progress.max() or 1.0)])
        seed = int(self.rng.integers(2**32))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixtures = [
                GaussianMixture(size, init_params="k-means++", random_state=seed).fit(data)
                for size in range(2, min(self.gaussians, len(data) // 2) + 1)
            ]
        best = min(mixtures, key=lambda mixture: mixture.aic(data))
        roots = np.linalg.cholesky(best.covariances_[:, :-1, :-1])
        self._state.update(means=best.means_, roots=roots, new=0)

    def get_state(self) -> dict[str, Any]:
        return dict(self._state)

    def set_state(self, state: Mapping[str, Any]) -> None:
        self._state = dict(state)
