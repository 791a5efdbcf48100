"""The arm as two environments: one that starts afresh, and one that goes on from where it is."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt, le

from autotelic import Box, Floats
from autotelic_envs.arm import goals
from autotelic_envs.arm.chain import Chain
from autotelic_envs.shapes import Picture, checked_goal, checked_point, checked_rows

_JOINTS = [ge(1), le(10_000)]


@attrs.define(kw_only=True, eq=False)
class _PlanarArm:
    joints: int = attrs.field(default=7, validator=_JOINTS)
    """How many joints it has."""
    limit: float = attrs.field(default=1.0, validator=[gt(0), le(100)])
    """How far each joint turns each way, in radians."""
    ratio: float = attrs.field(default=1.0, validator=[ge(0.01), le(100)])
    """The length of a link over that of the next. The lengths sum to 1."""
    noise: float = attrs.field(default=0.0, validator=[ge(0), le(100)])
    """The standard deviation of Gaussian noise on each coordinate of the outcome."""
    goal_range: float = attrs.field(default=5.0, validator=[gt(0), le(1e6)])
    """Goals lie in [−goal_range, goal_range]². By default most of them are out of reach."""
    rng: np.random.Generator = attrs.field(factory=np.random.default_rng, repr=False)

    simulated = True
    units = ("arm lengths", "arm lengths")

    @property
    def origin(self) -> Floats:
        """The tip with every joint at 0."""
        return np.array([1.0, 0.0])

    @cached_property
    def goal_space(self) -> Box:
        return Box([-self.goal_range] * 2, [self.goal_range] * 2, ["x", "y"])

    @cached_property
    def _chain(self) -> Chain:
        return Chain(joints=self.joints, limit=self.limit, ratio=self.ratio)

    def frames(self, action: Floats, goal: Floats) -> list[Picture]:
        """Draw the joints moving as the action tells them. It changes no state."""
        from autotelic_envs.arm.drawing import draw_reach

        starts, ends = self._move(checked_point(action, self.joints, "The action")[None])
        return draw_reach(self._chain, starts[0], ends[0], checked_goal(goal, 2))

    def _move(self, actions: Floats) -> tuple[Floats, Floats]:
        """Return the joint angles before and after each action."""
        raise NotImplementedError

    def _joint_box(self, bound: float, prefix: str) -> Box:
        names = [f"{prefix}{joint + 1}" for joint in range(self.joints)]
        return Box([-bound] * self.joints, [bound] * self.joints, names)

    def _observe(self, angles: Floats) -> Floats:
        tips = self._chain.tips(angles)
        if self.noise:
            tips += self.rng.normal(scale=self.noise, size=tips.shape)
        return tips


@attrs.define(kw_only=True, eq=False)
class Arm(_PlanarArm):
    """A planar arm: joint angles in, the position of its tip out.

    The tip is Σ Lᵢ (cos, sin)(q₁ + … + qᵢ). Angles beyond the limit stop at it.
    """

    @cached_property
    def action_space(self) -> Box:
        return self._joint_box(self.limit, "q")

    @property
    def test_goals(self) -> Floats:
        return goals.reachable_goals(self._chain, self.goal_range)

    def rollout(self, actions: Floats) -> Floats:
        return self._observe(self._move(actions)[1])

    def _move(self, actions: Floats) -> tuple[Floats, Floats]:
        angles = self.action_space.clip(checked_rows(actions, self.joints, "Actions"))
        return np.zeros_like(angles), angles


@attrs.define(kw_only=True, eq=False)
class ContinuingArm(_PlanarArm):
    """A planar arm that is never reset: an action moves each joint from where it now is.

    The context is the joint angles, so the same action has another outcome each time. Row i of a
    batch moves copy i of the arm; a new copy starts straight. Joints stop at their limits.
    """

    joints: int = attrs.field(default=3, validator=_JOINTS)
    """How many joints it has."""
    stride: float = attrs.field(default=0.5, validator=[gt(0), le(200)])
    """How far one action can turn each joint each way, in radians."""
    _copies: Floats = attrs.field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        self._copies = np.zeros((0, self.joints))

    @cached_property
    def action_space(self) -> Box:
        return self._joint_box(self.stride, "dq")

    @cached_property
    def context_space(self) -> Box:
        return self._joint_box(self.limit, "q")

    @property
    def test_goals(self) -> Floats:
        return goals.one_step_goals(self._chain, self.goal_range, self.stride)[0]

    @property
    def test_contexts(self) -> Floats:
        return goals.one_step_goals(self._chain, self.goal_range, self.stride)[1]

    def contexts(self, n: int) -> Floats:
        """Return the joint angles of the first n copies."""
        known = self._copies[:n]
        return np.concatenate([known, np.zeros((n - len(known), self.joints))])

    def set_contexts(self, contexts: Floats) -> None:
        """Put the first copies at these joint angles."""
        angles = self.context_space.clip(checked_rows(contexts, self.joints, "Contexts"))
        self._copies = np.concatenate([angles, self._copies[len(angles) :]])

    def rollout(self, actions: Floats) -> Floats:
        starts, ends = self._move(actions)
        # A failed trial leaves its copy where it was, or every later one would fail too.
        self.set_contexts(np.where(np.isnan(ends).any(axis=1, keepdims=True), starts, ends))
        return self._observe(ends)

    def get_state(self) -> dict[str, Any]:
        return {"angles": self._copies.copy()}

    def set_state(self, state: dict[str, Any]) -> None:
        self._copies = np.array(state["angles"], dtype=np.float64).reshape(-1, self.joints)

    def _move(self, actions: Floats) -> tuple[Floats, Floats]:
        steps = self.action_space.clip(checked_rows(actions, self.joints, "Actions"))
        starts = self.contexts(len(steps))
        return starts, self.context_space.clip(starts + steps)
