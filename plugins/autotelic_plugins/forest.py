"""Learns where in the action space something happens, such as failure or noise."""

import numpy as np
from numpy.typing import ArrayLike

from autotelic import Floats

_TREES = 32
"""Enough to tell a chance of a few percent from none. Each costs as much as the first."""
_FAR = 1e6
"""Inputs are clipped to this, as trees work in single precision."""


class Forest:
    """Extremely randomised trees (Geurts, Ernst & Wehenkel, 2006), which always give one answer.

    Unlike a vote among neighbours, trees find the few dimensions that matter.

    Args:
        points: (n, p)
        values: (n, k)
        leaf: The fewest points that are averaged.
        weights: (n,): how many points each one stands for.
    """

    def __init__(
        self, points: Floats, values: Floats, leaf: int, weights: ArrayLike | None = None
    ) -> None:
        from sklearn.ensemble import ExtraTreesRegressor  # A second, which most robots are spared.

        forest = ExtraTreesRegressor(_TREES, min_samples_leaf=leaf, random_state=0)
        forest.fit(_single(points), values if values.shape[1] > 1 else values[:, 0], weights)
        # Asked directly, since the forest's checks would cost ten times a small batch's work.
        self._trees = [estimator.tree_ for estimator in forest.estimators_]

    def __call__(self, points: Floats) -> Floats:
        """Return the values that are expected at points (..., p): (..., k)."""
        flat = _single(points.reshape(-1, points.shape[-1]))
        total = np.sum([tree.predict(flat) for tree in self._trees], axis=0)
        return total.reshape(*points.shape[:-1], -1) / _TREES


def _single(points: Floats) -> Floats:
    return np.ascontiguousarray(points.clip(-_FAR, _FAR), np.float32)
