"""What the trials that failed say about other actions."""

from collections.abc import Callable

import attrs
import numpy as np
import scipy

from autotelic import Bools, Floats, Memory, View
from autotelic_plugins.forest import Forest

_SEARCHED = 1024
"""The latest trials that are searched. No index helps among actions, so this bounds the cost."""
_SAME = 1e-9
_DIGITS, _STALEST = 4, 1024
"""The forest knows a round number of trials, with four binary digits, so it is seldom regrown."""
_MOST = 4096
"""Successes and failures are each thinned to this many, so that the cost does not grow."""
_LEAF = 2
"""Few enough to follow a narrow gap, and one odd trial does not decide."""
_FAILS = {"succeeded": 0.0, "idle": 0.0, "failed": 1.0}
"""What each kind of trial teaches the forest."""
_PROBE = 0.1
"""How far along a short step its chance of failure is read, in widths of the action space."""
_REST_RADIUS, _ROUNDING = 3.0, 1e-6
"""An outcome within three times the noise of the usual one is at rest."""
_MOSTLY = 0.5
"""Below this share of rest, the actions that move an object are no narrow gap."""

Predict = Callable[[Floats, Floats, Memory], Floats]


def has_failed(actions: Floats, contexts: Floats, memory: Memory) -> Bools:
    """Say which of these very actions have lately failed, in the same context."""
    failed = memory.trials("failed", _SEARCHED)
    apart = scipy.spatial.distance.cdist(
        memory.embed(actions, contexts), memory.embed(failed.actions, failed.contexts)
    )
    return (apart < _SAME).any(axis=1)


@attrs.define(eq=False)
class Classifier:
    """Gives the chance that an action fails, by a forest over the trials so far.

    It has no state to save: the forest follows from the trials, and is grown when it is needed.
    """

    _forest: tuple[int, Forest] | None = None

    def chance(
        self, actions: Floats, contexts: Floats, memory: Memory, predict: Predict | None = None
    ) -> Floats:
        """Return the chance of failure (n,), which is 0 until a trial has failed.

        With `predict`, the forest also sees where an action would lead, which is where obstacles
        are. Make a new classifier whenever those predictions change.
        """
        if not memory.failures or not len(actions):
            return np.zeros(len(actions))

        def describe(actions: Floats, contexts: Floats) -> Floats:
            ends = [memory.goal_space.embed(predict(actions, contexts, memory))] if predict else []
            return np.hstack([memory.embed(actions, contexts), *ends])

        total = memory.rollouts
        left_out = total % min(1 << max(total.bit_length() - _DIGITS, 0), _STALEST)
        if self._forest is None or self._forest[0] != total - left_out:
            self._forest = total - left_out, _grow(left_out, describe, memory)
        return self._forest[1](describe(actions, contexts))[:, 0]


def _grow(left_out: int, describe: Callable[[Floats, Floats], Floats], memory: Memory) -> Forest:
    """Fit a forest to all but the latest trials."""
    kinds = {status: memory.trials(status) for status in _FAILS}
    end = np.sort(np.concatenate([trials.times for trials in kinds.values()]))[-1 - left_out]
    points, labels, weights = [], [], []
    for status, trials in kinds.items():
        rows = np.flatnonzero(trials.times <= end)
        rows = rows[:: (stride := 1 + len(rows) // _MOST)]
        points.append(describe(trials.actions[rows], trials.contexts[rows]))
        labels += [_FAILS[status]] * len(rows)
        weights += [stride] * len(rows)
    return Forest(np.concatenate(points), np.array(labels)[:, None], _LEAF, weights)


def chance_on_the_way(paths: Floats, contexts: Floats, origins: Floats, view: View) -> Floats:
    """Return the chance of failure (steps, n, s) along paths that start from past successes.

    A classifier cannot resolve a step much shorter than the spacing of its trials. So the chance
    is also read further along the same line, and falls in proportion on the way back, to that of
    a replay.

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
    shares = np.minimum(np.linalg.norm(apart, axis=-1) / _PROBE, 1)
    anyway = _share_of_failed_replays(view.memory)
    failing = anyway + (np.maximum(there, further) - anyway).clip(0) * shares
    return np.maximum(failing, _chance_of_rest(view.memory) * (lengths[..., 0] > 0))


def _chance_of_rest(memory: Memory) -> float:
    """Return how often an object lay still while the robot aimed elsewhere, if it mostly did.

    Such an object is moved through a narrow gap, such as a grasp, that its model never sees missed.
    Nothing says how short a step is safe, so every step runs this risk.
    """
    if not memory.idle:
        return 0.0
    idle, moved = memory.trials("idle", _MOST), memory.trials("succeeded", _MOST)
    since = max((kind.times[0] for kind in (idle, moved) if len(kind.times) == _MOST), default=0)
    others = np.concatenate(
        [k.outcomes[np.isnan(k.goals[:, 0]) & (k.times >= since)] for k in (idle, moved)]
    )
    gaps = memory.goal_space.distance(others, np.median(idle.outcomes, axis=0))
    # If that much noise is all that it ever does, then it is not at rest but noisy.
    reach = _REST_RADIUS * np.sqrt(memory.noise) + _ROUNDING
    spread = memory.goal_space.distance(moved.outcomes, np.median(idle.outcomes, axis=0)).max()
    share = float(np.mean(gaps <= reach)) if len(gaps) and spread > _REST_RADIUS * reach else 0.0
    return share if share > _MOSTLY else 0.0


def _share_of_failed_replays(memory: Memory) -> float:
    """Return how often an action that succeeded also failed, as on a robot that fails at random."""
    failed = memory.trials("failed", _MOST)
    if not len(failed.ids):
        return 0.0

    def keys(actions: Floats, contexts: Floats) -> Floats:
        # Rounded, as an action that went to the robot and back may be off in its last digit.
        tried = np.hstack([actions, contexts], dtype=np.float32)
        return np.vecdot(tried, np.sqrt(np.pi * np.arange(2, 2 + tried.shape[1])))

    both = np.isin(keys(failed.actions, failed.contexts), keys(memory.actions, memory.contexts))
    return float(both.sum() / (both.sum() + len(memory.repeats) + 1))
