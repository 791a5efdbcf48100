"""Points of the plane as complex numbers, x + iy, and the geometry of arms in it."""

import numpy as np
from numpy.typing import NDArray

from autotelic import Floats

Points = NDArray[np.complex128]


def coordinates(points: Points) -> Floats:
    """Return each point as (x, y): (...,) → (..., 2)."""
    return np.stack([points.real, points.imag], axis=-1)


def joints_of(angles: Floats, lengths: Floats) -> Points:
    """Return where each link of an arm ends: (..., d) → (..., d). At rest it points up from 0."""
    return np.cumsum(1j * lengths * np.exp(1j * np.cumsum(angles, axis=-1)), axis=-1)


def two_link_angles(target: complex, upper: float, lower: float) -> tuple[float, float]:
    """Return the shoulder and elbow angles that put a two-link arm's end on a target."""
    elbow = np.arccos((abs(target) ** 2 - upper**2 - lower**2) / (2 * upper * lower))
    shoulder = np.angle(target / (1j * (upper + lower * np.exp(1j * elbow))))
    return float(shoulder), float(elbow)
