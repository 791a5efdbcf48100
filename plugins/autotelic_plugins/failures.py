"""What the trials that failed say about other actions."""

import numpy as np
import scipy

from autotelic import Bools, Floats, Memory, View

_SEARCHED = 1024
"""The latest trials that are searched. No index helps among actions, so this bounds the cost."""
_VOTERS = 5
"""Enough that one odd neighbour does not decide, and few enough to follow a narrow gap."""
_SAME = 1e-9


def has_failed(actions: Floats, contexts: Floats, memory: Memory) -> Bools:
    """Say which of these very actions have lately failed, in the same context."""
    failed = memory.trials("failed", _SEARCHED)
    apart = scipy.spatial.distance.cdist(
        memory.embed(actions, contexts), memory.embed(failed.actions, failed.contexts)
    )
    return (apart < _SAME).any(axis=1)


def chance_of_failure(actions: Floats, contexts: Floats, memory: Memory) -> Floats:
    """Return Σ wᵢ·failedᵢ / Σ wᵢ over the nearest recent trials, with wᵢ = 1 / distanceᵢ²."""
    if not memory.failures:
        return np.zeros(len(actions))
    failed, succeeded = (memory.trials(status, _SEARCHED) for status in ("failed", "succeeded"))
    # Both from the same span of time, or the rarer sort would seem as common as the other.
    latest = np.concatenate([failed.times, succeeded.times]).argsort()[-_SEARCHED:]
    tried = np.concatenate([memory.embed(t.actions, t.contexts) for t in (failed, succeeded)])
    squares = scipy.spatial.distance.cdist(
        memory.embed(actions, contexts), tried[latest], "sqeuclidean"
    )
    voters = squares.argpartition(min(_VOTERS, len(latest)) - 1)[:, :_VOTERS]
    weights = 1 / (np.take_along_axis(squares, voters, axis=1) + _SAME**2)
    return np.vecdot(weights, latest[voters] < len(failed.times)) / weights.sum(axis=1)


_PROBE = 0.1
"""How far along a short step its chance of failure is read, in widths of the action space."""


def chance_on_the_way(paths: Floats, contexts: Floats, origins: Floats, view: View) -> Floats:
    """Return the chance of failure (steps, n, s) along paths that start from past successes.

    A classifier cannot resolve a step much shorter than the spacing of its trials. So the chance
    is also read further along the same line, and falls to 0 in proportion on the way back.

    Args:
        paths: (steps, n, s, d), whose first actions succeeded.
        contexts: (n, c), in which they are to be tried.
        origins: (n, s, c): the contexts in which they succeeded.
    """
    space, shape = view.action_space, paths.shape[:-1]
    situations = np.broadcast_to(contexts[:, None], (*shape, contexts.shape[1]))

    def chance(actions: Floats) -> Floats:
        flat = (array.reshape(np.prod(shape), -1) for array in (actions, situations))
        failure = view.forecast(*flat).failure
        return np.zeros(shape) if failure is None else failure.reshape(shape)

    there = chance(paths)
    if not (there.any() or view.memory.failures or view.memory.idle):
        return there
    steps = space.difference(paths, paths[0])
    lengths = np.linalg.norm(steps, axis=-1, keepdims=True)
    further = chance(space.clip(paths[0] + steps * np.maximum(_PROBE / (lengths + 1e-30), 1)))
    apart = view.memory.embed(paths, situations) - view.memory.embed(paths[0], origins)
    return np.maximum(there, further) * np.minimum(np.linalg.norm(apart, axis=-1) / _PROBE, 1)
