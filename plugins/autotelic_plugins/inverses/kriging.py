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
        noise: (n, m): the squared noise that each value may hold.
        least_roughness: Each set measures its own roughness, but takes no less than this.

    Attributes:
        roughness: (n,): half the squared change of the values, for each distance ** POWER.
    """

    def __init__(
        self, points: Floats, values: Floats, noise: Floats, least_roughness: float
    ) -> None:
        (n, m), self._points = noise.shape, points
        apart = separations(points, points)
        others = np.where(apart > 0, apart, np.inf)
        nearest = np.arange(n)[:, None], others.argmin(axis=2)
        changes = (((values - values[nearest]) ** 2).sum(axis=2) - noise - noise[nearest]) / 2
        self.roughness = np.median(changes / others.min(axis=2), axis=1).clip(
            min(least_roughness, _ROUGHEST) + 1e-30, _ROUGHEST
        )
        nuggets = noise / self.roughness[:, None] + 1e-9 * apart.mean(axis=(1, 2))[:, None] + 1e-12
        system = np.ones((n, m + 1, m + 1))
        system[:, m, m] = 0
        system[:, :m, :m] = apart - nuggets.clip(max=1e9)[..., None] * np.eye(m)
        self._inverse = np.linalg.inv(system)
        self._weights = self._inverse[:, :, :m] @ values

    def __call__(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the values (n, s, k) at points (n, s, p), and their expected squared errors."""
        apart = np.concatenate(
            [separations(points, self._points), np.ones((*points.shape[:2], 1))], 2
        )
        variances = np.vecdot(apart @ self._inverse, apart).clip(0)
        return apart @ self._weights, self.roughness[:, None] * variances
