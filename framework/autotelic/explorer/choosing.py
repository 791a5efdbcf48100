"""Chooses among groups by their interest, as selectors choose among regions."""

from collections.abc import Sequence

import numpy as np

from autotelic.arrays import Floats, Ints
from autotelic.explorer.groups import Group
from autotelic.host.building import Hosted

_JUDGED = 1_000
"""A measure sees this many of a group's latest goals, so that its cost does not grow."""


def interest_of_groups(groups: Sequence[Group], measure: Hosted | None) -> Floats:
    """Return each group's interest. Without a measure, all are alike."""
    if measure is None:
        return np.ones(len(groups))
    histories = [group.history for group in groups]
    progress = np.array(
        [
            group.parts["interest"].number("progress", *rows[-_JUDGED:].T)
            for group, rows in zip(groups, histories, strict=True)
        ]
    )
    return measure.array("interest", progress.shape, progress, np.array([*map(len, histories)]))


def draw_groups(interest: Floats, by_lot: float, n: int, rng: np.random.Generator) -> Ints:
    """Draw n groups in proportion to their interest, but for a share that is drawn by lot."""
    weights = interest - min(interest.min(), 0)
    shares = weights / weights.sum() if weights.any() else np.full(len(weights), 1 / len(weights))
    return rng.choice(len(shares), n, p=(1 - by_lot) * shares + by_lot / len(shares))
