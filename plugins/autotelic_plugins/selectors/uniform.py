"""Choosing at random."""

import attrs
import numpy as np

from autotelic import Floats, View
from autotelic_plugins.fields import generator


@attrs.frozen(kw_only=True)
class Uniform:
    """Anywhere that is allowed, uniformly."""

    rng: np.random.Generator = generator()

    def select(self, n: int, view: View) -> Floats:
        return view.limits.draw(self.rng, n)
