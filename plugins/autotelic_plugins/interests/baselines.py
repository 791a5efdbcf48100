"""Interest measures that ignore progress, to compare it with."""

import attrs
import numpy as np

from autotelic import Floats, Ints
from autotelic_plugins.fields import between


@attrs.frozen(kw_only=True)
class Novelty:
    """Regions that have had few goals: 1 / √(1 + count)."""

    def progress(self, competences: Floats, times: Floats) -> float:
        return 0.0

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return 1 / np.sqrt(1 + counts)


@attrs.frozen(kw_only=True)
class Error:
    """Regions whose latest goals were reached worst. Noise and unreachable goals trap it."""

    window: int = between(20, 1, 100_000)
    """How many of the latest goals count."""

    def progress(self, competences: Floats, times: Floats) -> float:
        recent = competences[-self.window :].tolist()
        return -sum(recent) / len(recent) if recent else 0.0

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return np.abs(progress)


@attrs.frozen(kw_only=True)
class Uniform:
    """All regions alike, whatever their size."""

    def progress(self, competences: Floats, times: Floats) -> float:
        return 0.0

    def interest(self, progress: Floats, counts: Ints) -> Floats:
        return np.ones(len(progress))
