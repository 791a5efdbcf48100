"""The arm's geometry."""

from functools import cached_property

import attrs
import numpy as np

from autotelic import Floats


@attrs.frozen(kw_only=True)
class Chain:
    """Links in a plane, of total length 1, that lie along x when every joint is at 0."""

    joints: int
    limit: float
    ratio: float

    @cached_property
    def lengths(self) -> Floats:
        """Each link is `ratio` times as long as the next."""
        # Logarithms keep a long, steeply tapered arm from overflowing.
        logarithms = -np.log(self.ratio) * np.arange(self.joints)
        lengths = np.exp(logarithms - logarithms.max())
        return lengths / lengths.sum()

    def links(self, angles: Floats) -> Floats:
        """Return each link as a vector, Lᵢ (cos, sin)(q₁ + … + qᵢ): (n, d) → (n, 2, d)."""
        headings = np.cumsum(angles, axis=-1)
        return np.stack([np.cos(headings), np.sin(headings)], axis=-2) * self.lengths

    def tips(self, angles: Floats) -> Floats:
        """Return where the last link ends: (n, d) → (n, 2)."""
        return self.links(angles).sum(axis=-1)
