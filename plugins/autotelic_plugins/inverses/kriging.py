"""Interpolates a model's residuals between nearby rollouts, and says how far to trust that."""

import numpy as np

from autotelic import Floats

POWER = 1.7
"""Residuals drift apart as distance to this power: near 2 is smooth, and 1 is a random walk."""
_ROUGHEST = 100.0
"""Nothing is trusted long before this, and beyond it rounding would count as uncertainty."""


def separations(first: Floats, second: Floats) -> Floats:
    """Return distance ** POWER between (n, a, p) and (n, b, p): (n, a, b)."""
    first, second = first - second[:, :1], second - second[:, :1]
    squares = np.vecdot(first, first)[:, :, None] + np.vecdot(second, second)[:, None]
    squares -= 2 * first @ second.mT
    return np.where(squares > 1e-14, squares, 0.0) ** (POWER / 2)


class Kriging:
    """Ordinary kriging with a power variogram, which has no length scale to tune, for n sets.

    Args:
        points: (n, m, p)
        values: (n, m, k), at those points.
        noise: (n, m, k): the variance of the noise in each value.
        least_roughness: (k,). Each set measures its own roughness, but takes no less than this.

    Attributes:
        roughness: (n, k): half the squared change of the values, for each distance ** POWER.
    """

    def __init__(
        self, points: Floats, values: Floats, noise: Floats, least_roughness: Floats
    ) -> None:
        (n, m, _), self._points = noise.shape, points
        apart = separations(points, points)
        others = np.where(apart > 0, apart, np.inf)
        nearest = np.arange(n)[:, None], others.argmin(axis=2)
        changes = ((values - values[nearest]) ** 2 - noise - noise[nearest]) / 2
        own = np.median(changes / others.min(axis=2)[..., None], axis=1)
        self.roughness = np.maximum(own, least_roughness).clip(1e-30, _ROUGHEST)
        # Without noise the weights do not depend on the roughness, so one system serves all k.
        nuggets = noise / self.roughness[:, None] if noise.any() else noise[..., :1]
        nuggets = (nuggets + 1e-9 * apart.mean(axis=(1, 2), keepdims=True) + 1e-12).mT
        system = np.ones((*nuggets.shape[:2], m + 1, m + 1))
        system[..., m, m] = 0
        system[..., :m, :m] = apart[:, None] - nuggets.clip(max=1e9)[..., None] * np.eye(m)
        self._inverse = np.linalg.inv(system)
        self._weights = np.vecdot(self._inverse[..., :m], values.mT[:, :, None]).mT

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the values at points (n, s, p), and their expected squared errors: (n, s, k)."""
        apart = np.concatenate(
            [separations(points, self._points), np.ones((*points.shape[:2], 1))], 2
        )
        variances = np.vecdot(apart[:, None] @ self._inverse, apart[:, None]).clip(0).mT
        return apart @ self._weights, self.roughness[:, None] * variances
