"""What the trials that failed say about other actions."""

import numpy as np
import scipy

from autotelic import Bools, Floats, Memory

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
