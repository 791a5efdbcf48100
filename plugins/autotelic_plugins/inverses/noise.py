"""How much of each residual is noise: in each dimension, and for each rollout."""

import numpy as np

from autotelic import Bools, Floats, Memory, View
from autotelic_plugins.forest import Forest
from autotelic_plugins.inverses.pairs import Pairs
from autotelic_plugins.steering import residuals

_LEVELS = 4.0 ** np.arange(-22, 14)
"""The variances that noise may have, from rounding (which counts as none) to a wild glitch."""
_ROUNDS = 20
"""Of expectation–maximisation. More would fit each of a few samples with a level of its own."""
_FEWEST_REPEATS, _MOST_REPEATS = 3, 256
_SAMPLE = 1024
"""Rollouts that measure a spread, so that this cost does not grow."""
_QUARTILE = 0.319
"""The lower quartile of |N(0, 1)|. A quartile is unmoved by noise in half of the space."""
_MEDIAN = 0.674
"""Its median."""
_LEAST_MODEL_ERROR = 0.1
"""The share of the squared residuals that is put down to the model, however noisy they are."""
_CLOSEST_SHARE, _FEWEST_CLOSE = 0.25, 32
_UNPROVEN = 0.4
"""The most that noise is believed without repeats, since a rugged robot leaves the same log."""
_UNEXPLAINED = (0.5, 0.3)
"""Residuals over the outcomes' spread: from where they may be noise to where they are."""
_APART = (0.45, 0.3)
"""The same for the close pairs' distance, over that of any two. Far pairs differ on any robot."""
_FAINT = 0.2
"""Without repeats, noise under this share of its mean variance may be the model's own jitter."""
_UNEVEN = 6.0
"""Logarithms of squared normal draws have a variance of 4.9. With more, zones are looked for."""
_OVER_GEOMETRIC = 3.56
"""The mean of a squared normal draw, over its geometric mean."""
_LEAF = 12
"""So many squared residuals give a variance to within a factor of two."""
_ENDS, _LOUDER = (0.1, 0.9), 8.0
"""There is a zone if the loudest tenth of places has eight times the variance of the quietest."""
_ALL_NOISE = 0.8
"""A noisy dimension is beyond control if the model leaves this share of its spread."""


class Noise:
    """The noise in each dimension, as a mixture of normal distributions of several sizes.

    A noisy zone or a glitching sensor gives a mixture of none and much, and a rollout's residual
    then says which it had. The mixture is fitted to repeated actions. Without any, it is fitted
    to the closest pairs, in those dimensions where their residuals look like noise.

    Attributes:
        belief: The chance that this is noise at all, rather than detail that would repeat.
        model_error: (k,): the usual squared residual, without noise.
        usual: (k,): the variance that most rollouts have, or 0 where that depends on the place.
        controlled: (k,): the dimensions that are more than noise.
        spread: The outcomes' median distance from their median, in those.
    """

    def __init__(self, pairs: Pairs, view: View) -> None:
        memory = view.memory
        outcomes = memory.outcomes[:: 1 + len(memory) // _SAMPLE]
        offsets = np.abs(memory.goal_space.difference(outcomes, np.median(outcomes, axis=0)))
        errors, spreads = np.abs(pairs.residuals[:, 0]), np.median(offsets, axis=0)
        usual = np.quantile(errors, 0.25, axis=0)
        gaps, self.belief, faintest = memory.discrepancies[-_MOST_REPEATS:], 1.0, _LEVELS[0]
        if len(gaps) < _FEWEST_REPEATS:
            close = pairs.closest(_CLOSEST_SHARE, _FEWEST_CLOSE)
            unexplained = usual / (np.quantile(offsets, 0.25, axis=0) + 1e-30)
            signs = _signs_of_noise(close, memory) * _ramp(unexplained, *_UNEXPLAINED)
            gaps = close.surprises * (signs > signs.max() / 4)
            # With contexts no rollout can be replayed, so unforeseen detail is as bad as noise.
            if signs.any() and not memory.context_space:
                self.belief = _UNPROVEN * float(signs.max())
            faintest = np.maximum(_FAINT * _mean_variance(gaps), faintest)

        quiet = np.quantile(np.abs(gaps), 0.25, axis=0) / np.sqrt(2)
        squares = np.maximum(usual**2 - quiet**2, _LEAST_MODEL_ERROR * usual**2)
        self.model_error: Floats = squares / _QUARTILE**2
        futile = np.median(errors, axis=0) > _ALL_NOISE * spreads
        loud = np.median(np.abs(gaps), axis=0) > _ALL_NOISE / 2 * spreads
        self.controlled: Bools = ~(futile & loud & (quiet > 0))
        self.spread = float(np.median(np.sqrt(offsets**2 @ self.controlled)))
        self._faintest = faintest
        self._shares = _mixture(gaps**2 / 2) if gaps.any() else None
        logs = np.log((errors**2).clip(_LEVELS[0], 1))
        uneven = gaps.any(axis=0) & (logs.var(axis=0) > _UNEVEN)
        self._zones = None
        if uneven.any():
            self._zones = _Zones(np.where(uneven, _FAINT * _mean_variance(gaps), np.inf), view)
        zoned = self._zones.found if self._zones else False
        self.usual: Floats = np.median(gaps**2, axis=0) / (2 * _MEDIAN**2) * np.logical_not(zoned)

    def __bool__(self) -> bool:
        return self._shares is not None

    def within(self, errors: Floats) -> Floats:
        """Return the variance of the noise in each residual (..., k): its median given that."""
        if self._shares is None:
            return np.zeros_like(errors)
        totals = _LEVELS + self.model_error[:, None]
        # Student's t with 4 degrees of freedom, as a model's errors have a long tail.
        tails = 1 + errors[..., None] ** 2 / (4 * totals)
        sums = (self._shares / (tails**2 * np.sqrt(tails * totals))).cumsum(axis=-1)
        levels = _LEVELS[(sums < sums[..., -1:] / 2).sum(axis=-1)]
        return levels * (levels > self._faintest)

    def at(self, points: Floats) -> Floats:
        """Return the variance (..., k) in any noisy zone, at points (..., p) of `Memory.embed`."""
        if self._zones is None:
            return np.zeros((*points.shape[:-1], len(self.controlled)))
        return self._zones(points)


class _Zones:
    """Where residuals are usually far larger than in the quiet places, and over `faintest`."""

    def __init__(self, faintest: Floats, view: View) -> None:
        memory = view.memory
        rows = np.arange(0, len(memory), 1 + len(memory) // (2 * _SAMPLE))
        points = memory.embed(memory.actions[rows], memory.contexts[rows])
        squares = (residuals(rows, view) ** 2).clip(_LEVELS[0], 1)
        # Logarithms shape the trees, so that a glitch here and there does not make a zone.
        self._forest = Forest(points, np.hstack([np.log(squares), squares]), _LEAF)
        logs, means = np.hsplit(self._forest(points), 2)
        quiet, loud = _OVER_GEOMETRIC * np.exp(np.quantile(logs, _ENDS, axis=0))
        self.found = loud > np.maximum(faintest, _LOUDER * quiet)
        self._floor = np.where(
            self.found, _LOUDER / 2 * np.quantile(means, _ENDS[0], axis=0), np.inf
        )

    def __call__(self, points: Floats) -> Floats:
        means = self._forest(points)[..., len(self._floor) :]
        return means * (means > self._floor)


def _mean_variance(gaps: Floats) -> Floats:
    return (gaps**2).clip(max=1).mean(axis=0) / 2


def _mixture(squares: Floats) -> Floats:
    """Return the share (k, levels) of each level that best explains these squared draws (n, k)."""
    likelihoods = np.exp(-squares.clip(max=_LEVELS[-1])[..., None] / (2 * _LEVELS)) / _LEVELS**0.5
    shares = np.ones(likelihoods.shape[1:])
    for _ in range(_ROUNDS):
        weights = shares * likelihoods
        shares = (weights / weights.sum(axis=2, keepdims=True)).mean(axis=0)
    return shares


def _signs_of_noise(close: Pairs, memory: Memory) -> Floats:
    """Say from 0 to 1, for each dimension, whether residuals differ though actions barely do."""
    some = slice(None, None, 1 + len(memory) // _SAMPLE)
    any_two = np.sqrt(2 * memory.embed(memory.actions[some], memory.contexts[some]).var(0).sum())
    return close.whiteness * _ramp(np.median(close.distances) / (any_two + 1e-30), *_APART)


def _ramp(values: Floats, start: float, end: float) -> Floats:
    return np.clip((values - start) / (end - start), 0, 1)
