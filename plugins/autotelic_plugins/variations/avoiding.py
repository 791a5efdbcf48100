"""Replaces the actions that would probably fail, however they were proposed."""

import numpy as np

from autotelic import Attempts, Floats, View
from autotelic_plugins.steering import natural_scale
from autotelic_plugins.variations import operators

_FIRST_RISK, _LAST_RISK, _HALFWAY = 0.9, 0.1, 500
"""The chance of failure that is accepted. It starts high, or a way through would never be found."""
_USUAL = 32
"""The latest successes, whose chance of failure is accepted too: some robots fail at random."""
_NEARBY, _ANYWHERE = 40, 24
"""Alternatives on the way from the start to the action, and at random, to find other safe areas."""
_JITTERS = (0.01, 0.3)
"""The least and the most jitter of those on the way, in widths of the action."""
_SURVIVALS = 4
"""An alternative is judged by its chance of succeeding this many times, as novelty lures it on."""


def accepted_risk(rollouts: int) -> float:
    """Return the highest chance of failure that is worth a try after so many rollouts."""
    return _LAST_RISK + (_FIRST_RISK - _LAST_RISK) / (1 + (rollouts / _HALFWAY) ** 2)


def avoid_failures(
    actions: Floats, attempts: Attempts, view: View, rng: np.random.Generator
) -> Floats:
    """Return the actions, with the most novel safe alternative in place of each risky one."""
    memory, space, (_, contexts, starts, _) = view.memory, view.limits.actions, attempts
    if not memory.failures:
        return actions
    chances = view.forecast(
        np.concatenate([space.clip(actions), memory.actions[-_USUAL:]]),
        np.concatenate([contexts, memory.contexts[-_USUAL:]]),
    ).failure
    if chances is None:
        return actions
    chances, usual = np.split(chances, [len(actions)])
    accepted = accepted_risk(view.rollouts) + np.quantile(usual, 0.25)
    origins = memory.actions[starts]
    repeated = (actions == origins).all(axis=1) & (contexts == memory.contexts[starts]).all(axis=1)
    if not (risky := (chances > accepted) & ~repeated).any():
        return actions

    options = _alternatives(actions[risky], origins[risky], view, rng)
    n, each = options.shape[:2]
    outcomes, _, failure = view.forecast(
        options.reshape(n * each, -1), contexts[risky].repeat(each, axis=0)
    )
    assert failure is not None
    scores = operators.score(
        novelty=memory.nearest(outcomes)[0][:, 0],
        failure=1 - (1 - failure) ** _SURVIVALS,
        cost=view.goal_space.distance(outcomes, view.limits.confine(outcomes)),
    )
    scores = np.where(failure > accepted, scores.min() - failure, scores).reshape(n, each)
    actions = actions.copy()
    actions[risky] = options[np.arange(n), scores.argmax(axis=1)]
    return actions


def _alternatives(actions: Floats, origins: Floats, view: View, rng: np.random.Generator) -> Floats:
    """Return (n, alternatives, d) within the limits."""
    space, shape = view.action_space, (len(actions), _NEARBY, 1)
    on_the_way = origins[:, None] + rng.random(shape) * space.difference(actions, origins)[:, None]
    sizes = operators.log_uniform(*_JITTERS, rng.random(shape)) * natural_scale(space)
    nearby = view.limits.actions.clip(on_the_way + sizes * rng.standard_normal(on_the_way.shape))
    anywhere = view.limits.actions.sample(rng, len(actions) * _ANYWHERE)
    return np.concatenate([nearby, anywhere.reshape(len(actions), _ANYWHERE, -1)], axis=1)
