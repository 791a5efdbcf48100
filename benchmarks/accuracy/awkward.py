"""Robots and logs on which a model can do worse than looking up the nearest rollout."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

import autotelic
from accuracy import robots
from autotelic import Box, Floats

Rng = np.random.Generator


class Robot(NamedTuple):
    action_space: Box
    goal_space: Box
    rollout: Callable[[Floats, Rng], Floats]
    truth: Callable[[Floats, Rng], Floats] | None = None
    """Where it really went, if its sensor can misread."""
    context_space: Box | None = None


def _points(places: Any) -> Floats:
    return np.column_stack([places.real, places.imag])


def _arm(fails: Any = None, noise: Any = None, **more: Any) -> Robot:
    """Seven joints. `fails` and `noise` take the actions, and `fails` the joints' places too."""

    def rollout(actions: Floats, rng: Rng) -> Floats:
        joints = np.exp(1j * actions.cumsum(axis=1)).cumsum(axis=1) / 7
        tips = _points(joints[:, -1])
        if noise:
            tips += noise(actions) * rng.standard_normal(tips.shape)
        return np.where(fails(actions, joints)[:, None], np.nan, tips) if fails else tips

    return Robot(Box([-1] * 7, [1] * 7), Box([-1.2] * 2, [1.2] * 2), rollout, **more)


def _misreading(share: float, value: float) -> Robot:
    arm = _arm()

    def rollout(actions: Floats, rng: Rng) -> Floats:
        return np.where(rng.random((len(actions), 1)) < share, value, arm.rollout(actions, rng))

    return arm._replace(rollout=rollout, truth=arm.rollout)


def _touches_a_post(actions: Floats, joints: Any) -> Any:
    return (abs(joints[..., None] - [0.4 + 0.15j, 0.35 - 0.3j, 0.45j]) < 0.1).any(axis=(1, 2))


def _rugged() -> Robot:
    def rollout(actions: Floats, rng: Rng) -> Floats:
        return actions[:, :2] + 0.1 * np.sin(500 * actions[:, 2:4] + 700 * actions[:, :2])

    return _arm()._replace(rollout=rollout)


def _humanoid(limit: float) -> Robot:
    """The place of one hand, which 10 of 19 joints move: the trunk's, then the arm's."""
    links = np.zeros((10, 3))
    links[:, 2], links[2, 1] = [0.05, 0.1, 0.25, 0, 0, -0.28, -0.1, -0.15, 0, -0.1], 0.17

    def rollout(actions: Floats, rng: Rng) -> Floats:
        turned, hands = Rotation.identity(len(actions)), np.zeros((len(actions), 3))
        for angles, axis, link in zip(actions.T, "zyxyxzyzyx", links, strict=False):
            turned *= Rotation.from_euler(axis, angles[:, None])
            hands += turned.apply(link)
        return hands

    return Robot(Box([-limit] * 19, [limit] * 19), Box([-1] * 3, [1] * 3), rollout)


def _bundled(use: Any, **options: Any) -> Robot:
    made = autotelic.make("environment", use, **options)
    goals = Box(made.goal_space.low, made.goal_space.high, period=made.goal_space.period)
    return Robot(made.action_space, goals, lambda actions, _: made.rollout(actions))


def _walker(name: str) -> Robot:
    arguments = {"exclude_current_positions_from_observation": False}
    where = {"outcomes": (0, 1), "low": (-4, -4), "high": (4, 4), "arguments": arguments}
    return _bundled("gymnasium", id=name, steps=40, knots=4, **where)


class Case(NamedTuple):
    robot: Callable[[], Robot]
    log: str = "explored"
    """Who chose the actions: see measure_reaching.py."""
    rollouts: int = 2_000


_HALF_NOISY = partial(_arm, noise=lambda actions: 0.4 * (actions[:, :1] > 0))
_NOISY = partial(_arm, noise=lambda _: 0.02)
_MAZE = partial(_bundled, robots.Maze)
FAILING = {
    "posts": Case(partial(_arm, _touches_a_post)),
    "table": Case(partial(_arm, lambda _, at: ((at.imag < -0.25) | (at.real > 0.85)).any(axis=1))),
    "bands": Case(partial(_arm, lambda actions, _: np.sin(12 * actions.sum(axis=1)) > 0)),
}
CASES = {
    "arm-7": Case(_arm),
    "arm-50": Case(partial(_bundled, "arm", joints=50)),
    "quadruped-fast": Case(partial(_bundled, "quadruped-fast"), rollouts=3_000),
    "noisy arm": Case(_NOISY),
    "noisy arm, idle context": Case(partial(_NOISY, context_space=Box([0, 0], [1, 1]))),
    "noisy arm, random log": Case(_NOISY, "random"),
    "half-noisy arm, random log": Case(_HALF_NOISY, "random"),
    "10% misread as −9999": Case(partial(_misreading, 0.1, -9_999)),
    "20% misread as 0": Case(partial(_misreading, 0.2, 0)),
    **FAILING,
    "maze, CMA-ME's log": Case(_MAZE, "cma-me", 5_000),
    "maze, then fine-tuning": Case(_MAZE, "fine-tuned"),
    "humanoid, ±1.2 rad": Case(partial(_humanoid, 1.2), "wandering", 500),
    "humanoid, ±2.5 rad": Case(partial(_humanoid, 2.5), "random", 500),
    "HalfCheetah-v5": Case(partial(_walker, "HalfCheetah-v5"), rollouts=1_000),
    "HalfCheetah-v5, random log": Case(partial(_walker, "HalfCheetah-v5"), "random", 1_000),
    "Ant-v5": Case(partial(_walker, "Ant-v5"), rollouts=1_000),
    "rugged": Case(_rugged),
    "rugged, random log": Case(_rugged, "random"),
}
