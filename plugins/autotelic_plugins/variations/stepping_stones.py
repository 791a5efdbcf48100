"""Varies an action that moved an object, while keeping whatever made it move.

Nothing says which dimensions fetch a tool and which then wield it. So each child changes only a
few, and the children that moved the object somewhere new show which may change. Those that share
some exact values with a start are its kin. Arrays hold n starts, m kin and d dimensions.
"""

import numpy as np

from autotelic import Bools, Floats, Ints, View
from autotelic_plugins.steering import natural_scale
from autotelic_plugins.variations.operators import log_uniform

_SEARCHED, _KIN = 512, 32
"""Among so many of the latest rollouts, these many of the closest kin count."""
_STARTS_AT_ONCE = 256
_SIZES = (0.03, 0.5)
"""The least and the most change, in widths of the action: from a nudge to a new value."""
_FREEST = 0.8
"""The chance of changing the dimension in which kin differ most. Below 1, so that subsets vary."""
_ALONG_KIN, _FEWEST_KIN = 0.3, 3
"""The share of children that follow their kin's covariance, for freedom that lies along no axis."""
_STRETCHES = (0.5, 2.0)
"""Such a step is this many times the kin's own spread, so that the spread can shrink or grow."""


def children(starts: Ints, view: View, rng: np.random.Generator) -> Floats:
    """Return one new action for each start, within the limits."""
    blocks = np.array_split(starts, 1 + len(starts) // _STARTS_AT_ONCE)
    return np.concatenate([_children(block, view, rng) for block in blocks])


def _children(starts: Ints, view: View, rng: np.random.Generator) -> Floats:
    space, parents = view.action_space, view.memory.actions[starts]
    (n, d), scale = parents.shape, natural_scale(space)
    others = view.memory.actions[-_SEARCHED:]
    rows, related = kin_of(parents, others)
    offsets = space.difference(others[rows], parents[:, None]) * related[..., None]
    changed = subset(chances(offsets) * (scale > 0), rng.random((n, d)))
    sizes = log_uniform(*_SIZES, rng.random((n, 1)))
    steps = changed * sizes * scale * rng.standard_normal((n, d))
    along = (rng.random(n) < _ALONG_KIN) & (related.sum(axis=1) >= _FEWEST_KIN)
    stretches = log_uniform(*_STRETCHES, rng.random((n, 1)))
    steps[along] = (stretches * like_kin(offsets, related, rng.standard_normal(rows.shape)))[along]
    # Reflected, since actions that pile up on a bound would explore only that face of the box.
    allowed = view.limits.actions
    overshoot = space.difference(parents + steps, allowed.clip(parents + steps))
    return allowed.clip(parents + steps - 2 * overshoot)


def kin_of(parents: Floats, others: Floats) -> tuple[Ints, Bools]:
    """Return the others (n, m) that share most values with each parent, and which share any.

    A value at a bound does not count, as unrelated actions share those too. Nor is a parent its own
    kin. Values are compared in single precision, as a trip to the user's units changes last digits.
    """
    ours, theirs = parents.astype(np.float32)[:, None], others.astype(np.float32)
    same = ours == theirs
    shared = (same & (ours > 0) & (ours < 1)).sum(axis=2) * ~same.all(axis=2)
    rows = np.argsort(-shared, axis=1, kind="stable")[:, :_KIN]
    return rows, np.take_along_axis(shared, rows, axis=1) > 0


def chances(offsets: Floats) -> Floats:
    """Return each dimension's chance of changing: 0.8 (sᵢ / max s)² + 1/d, for s = Σ |offset|."""
    spread = np.abs(offsets).sum(axis=1)
    most = spread.max(axis=1, keepdims=True)
    return _FREEST * (spread / np.where(most > 0, most, 1)) ** 2 + 1 / offsets.shape[2]


def subset(chances: Floats, draws: Floats) -> Bools:
    """Return the dimensions whose draw is below their chance, or else the one that came nearest."""
    ratios = draws / (chances + 1e-30)
    return ratios <= np.maximum(ratios.min(axis=1, keepdims=True), 1)


def like_kin(offsets: Floats, related: Bools, normals: Floats) -> Floats:
    """Return the steps Σ εⱼ · offsetⱼ / √(number of kin), whose covariance is that of the kin."""
    counts = np.maximum(related.sum(axis=1, keepdims=True), 1)
    return (normals[:, None] @ offsets)[:, 0] / np.sqrt(counts)
