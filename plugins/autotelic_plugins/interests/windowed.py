"""Competence progress over a sliding window."""

import attrs
import numpy as np

from autotelic import Floats, Ints
from autotelic_plugins.fields import between


def competence_progress(competences: Floats) -> float:
    """Return (Σ newer half − Σ older half) / length. An odd one in the middle is in neither."""
    values = competences.tolist()  # A short list sums several times faster than an array.
    half = len(values) // 2
    return (sum(values[-half:]) - sum(values[:half])) / len(values) if half else 0.0


@attrs.frozen(kw_only=True)
class WindowedProgress:
    """How fast competence changes over a region's latest goals, up or down.

    Baranes & Oudeyer, section II-D-2, signed so that improving is positive.
    """

    window: int = between(20, 2, 100_000)
    """How many of the latest goals count (the paper's ζ)."""

    def progress(self, competences: Floats, times: Floats) -> float:
        return competence_progress(competences[-self.window :])

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return np.abs(progress)


@attrs.frozen(kw_only=True)
class PositiveProgress(WindowedProgress):
    """How fast competence rises over a region's latest goals. A fall is of no interest.

    The first McSAGG-RIAC, as Baranes & Oudeyer describe it in section III-C.
    """

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return np.maximum(progress, 0.0)
