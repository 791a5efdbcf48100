"""How far a forward model can be trusted, by its tests on rollouts that it had not seen."""

from typing import NamedTuple

import numpy as np

from autotelic import Floats
from autotelic_plugins.inverses.kriging import POWER
from autotelic_plugins.inverses.noise import Noise
from autotelic_plugins.inverses.pairs import Pairs

_CLOSEST_SHARE, _FEWEST = 0.1, 16
"""The closest pairs count, since the steps that `reach` takes are short too."""
_MEAN_OVER_MEDIAN = 5.0
"""Squared surprises have a long tail, so their median understates them about this much."""
_QUIET_SHARE, _QUIET_MARGIN = 0.25, 4.0
"""A pair is quiet within four times the variance of the quietest quarter. The rest show little."""
_CHAOTIC = 0.3
"""The chance that residuals which differ between the closest pairs differ over any step at all."""
_UNTESTED = (0.05, 0.2)
"""Their distance: from where they are themselves a test of short steps, to where they are none."""


class Trust(NamedTuple):
    """How good a model is, and three ways in which a step from a known action can go wrong."""

    unexplained: float
    """The usual residual over the outcomes' spread, from 0 to 1."""
    roughness: Floats
    """(k,): half the squared surprise, for each distance ** POWER that the action moves."""
    relative_error: float
    """The surprise, for each unit that the model expects the outcome to move."""
    toll: float
    """The surprise that any step risks, however short, as no pair was close enough to tell."""


def measure_trust(pairs: Pairs, noise: Noise) -> Trust:
    """Measure the surprises that noise does not explain, unmoved by a few glitches."""
    close = pairs.closest(_CLOSEST_SHARE, _FEWEST)
    variances = noise.within(close.residuals).sum(axis=1)
    loudness = variances @ noise.controlled
    quiet = loudness <= _QUIET_MARGIN * np.quantile(loudness, _QUIET_SHARE)
    close = close.take(quiet)
    squares = (close.surprises**2 - 2 * variances[quiet]).clip(0)
    roughness = _MEAN_OVER_MEDIAN * np.median(squares / close.distances[:, None] ** POWER, axis=0)
    # Where noise hides the surprises, the model is still wrong by its usual error one pair away.
    hidden = noise.model_error / np.median(pairs.distances) ** POWER

    def lengths(vectors: Floats) -> Floats:
        return np.sqrt(vectors**2 @ noise.controlled)

    surprises, expected = lengths(np.sqrt(squares)), lengths(close.changes - close.surprises)
    # Two signs of chaos: the model leaves most of the variance, or close pairs share no residual.
    left = np.median(lengths(pairs.residuals[:, 0])) / (noise.spread + 1e-30)
    white = np.average(
        close.whiteness, weights=np.median(squares, axis=0) * noise.controlled + 1e-60
    )
    chaos = max(
        min(left, 1) ** 4,
        _CHAOTIC * white * np.interp(np.median(close.distances), _UNTESTED, (0, 1)),
    )
    return Trust(
        unexplained=float(min(left, 1)),
        roughness=np.maximum(roughness, hidden) / 2,
        relative_error=float(np.median(surprises / (expected + 1e-30))),
        toll=float(chaos * np.quantile(surprises, 0.75)),
    )
