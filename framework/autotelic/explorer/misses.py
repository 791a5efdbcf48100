"""Says how far the actions of `reach` will miss their goals."""

from typing import NamedTuple

import numpy as np
import scipy

from autotelic.arrays import Floats
from autotelic.explorer.groups import Group
from autotelic.explorer.view import Window, checked_prediction
from autotelic.interfaces.views import Prediction
from autotelic.spaces import Box

_CONFIDENCE = 0.9
_KIN = 32
"""The rollouts, nearest to a goal in outcome, by which an action is judged."""
_SAME = 1e-9


class Miss(NamedTuple):
    """How far from some goals the actions of `reach` will end, in your units, if they succeed."""

    typical: Floats
    """(n,): half of the misses are within this."""
    bound: Floats
    """(n,): nine in ten are within this."""
    failure: Floats
    """(n,): the chance that the trial fails instead, or NaN if the inverse model cannot say."""


def expectation(group: Group, goals: Floats, contexts: Floats) -> Prediction:
    """Return what the group's inverse model expects of its actions, or else a plain estimate."""
    inverse, view = group.parts["inverse"], group.view
    if (own := inverse.call("expect", goals, contexts, view)) is not None:
        return checked_prediction(inverse, "expect", (len(goals), view.goal_space.dim), own)
    return _by_kin(view.action_space.clip(view.reach(goals, contexts)), goals, contexts, view)


def miss_of(expected: Prediction, goals: Floats, space: Box) -> Miss:
    """Return the misses of outcomes that are normal about their expected places in the unit box.

    With offsets m and variances v, a squared miss has mean Σ m² + v and variance Σ 4m²v + 2v². Its
    quantiles are taken from the gamma distribution with those two (Satterthwaite's approximation).
    """
    scale = np.where(space.width > 0, space.width, 1.0) / (space.widest or 1.0)
    squares = (space.unit.difference(expected.outcomes, goals) * scale) ** 2
    variance = 0 * squares if expected.variance is None else expected.variance.clip(0) * scale**2
    mean = (squares + variance).sum(axis=1)
    spread = (4 * squares * variance + 2 * variance**2).sum(axis=1)
    certain = spread <= (_SAME * mean) ** 2
    shape = np.divide(mean**2, spread, out=np.ones(len(mean)), where=~certain)
    shares = scipy.special.gammaincinv(shape, [[0.5], [_CONFIDENCE]]) / shape
    typical, bound = (space.widest or 1.0) * np.sqrt(mean * np.where(certain, 1.0, shares))
    failure = np.full(len(goals), np.nan) if expected.failure is None else expected.failure
    return Miss(typical, bound, failure)


def _by_kin(actions: Floats, goals: Floats, contexts: Floats, view: Window) -> Prediction:
    """Expect the outcome of the most similar rollout, give or take the way from its action.

    A way counts by how fast outcomes change between similar rollouts, and noise counts twice: in
    the outcome that is known, and in the one to come.
    """
    memory, space, each = view.memory, view.goal_space, np.arange(len(goals))
    rows = memory.nearest(goals, _KIN, contexts)[1]
    points = memory.embed(memory.actions[rows], memory.contexts[rows])
    ways = np.linalg.norm(points - memory.embed(actions, contexts)[:, None], axis=2)
    nearest = rows[each, ways.argmin(axis=1)]
    variance = ways.min(axis=1, keepdims=True) ** 2 * _squared_slopes(view)
    return Prediction(memory.outcomes[nearest], variance + 2 * memory.noise / space.dim)


def _squared_slopes(view: Window) -> Floats:
    """Return (k,): the squared change of outcomes for each squared step between near actions."""
    memory = view.memory
    rows = np.arange(0, len(memory), 1 + len(memory) // _KIN**2)
    points = memory.embed(memory.actions[rows], memory.contexts[rows])
    squares = scipy.spatial.distance.cdist(points, points, "sqeuclidean")
    squares[squares < _SAME**2] = np.inf
    others, steps = rows[squares.argmin(axis=1)], squares.min(axis=1, keepdims=True)
    if np.isinf(steps).all():  # One action says nothing of others, which may lead anywhere.
        return np.ones(view.goal_space.dim)
    changes = view.goal_space.difference(memory.outcomes[rows], memory.outcomes[others])
    return np.mean((changes**2).clip(max=1) / steps, axis=0)
