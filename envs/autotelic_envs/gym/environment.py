"""A Gymnasium environment as one of ours: a policy's parameters in, its last observation out."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, in_, le, optional

from autotelic import Box, Floats, InputError
from autotelic_envs.gym.policies import Knots, Linear
from autotelic_envs.shapes import checked_rows

if TYPE_CHECKING:
    from autotelic_envs.gym.episodes import Episodes


@attrs.define(kw_only=True, eq=False, slots=False)
class Gymnasium:
    """Any continuous-control Gymnasium environment, with a whole episode as one rollout.

    The action is the parameters of a policy. The outcome is chosen entries of the episode's last
    observation, before any reset. Rewards are ignored.
    """

    id: str = "MountainCarContinuous-v0"
    """Its Gymnasium id. "module:Name-v0" first imports the module that registers it."""
    arguments: Mapping[str, Any] = attrs.field(factory=dict)
    """Keywords for its constructor."""
    steps: int | None = attrs.field(default=None, validator=optional([ge(1), le(1_000_000)]))
    """The most steps in an episode. The default is its own time limit."""
    policy: Literal["knots", "linear"] = attrs.field(
        default="knots", validator=in_(("knots", "linear"))
    )
    """Open-loop controls joined by straight lines, or linear feedback on the observation."""
    knots: int = attrs.field(default=10, validator=[ge(1), le(10_000)])
    """How many times, evenly spaced over the episode, the "knots" policy sets each control."""
    gain: float = attrs.field(default=2.0, validator=[gt(0), le(1e6)])
    """The largest weight of the "linear" policy, on observations rescaled to [−1, 1]."""
    outcomes: tuple[int, ...] | None = None
    """Which entries of the flattened observation are the outcome, from 0. The default is all."""
    names: tuple[str, ...] | None = None
    """A name for each outcome."""
    low: tuple[float, ...] | None = None
    """The lowest goal for each outcome. The default is the observation's bound, if it has one."""
    high: tuple[float, ...] | None = None
    """The highest goal for each outcome, likewise."""
    start: int = attrs.field(default=0, validator=[ge(0), le(2**32 - 1)])
    """The seed with which every episode is reset, so that all start alike."""
    random_starts: bool = False
    """Reset each episode with a new seed instead, which makes outcomes noisy."""
    rng: np.random.Generator = attrs.field(factory=np.random.default_rng, repr=False)
    goal_space: Box = attrs.field(init=False, repr=False)
    action_space: Box = attrs.field(init=False, repr=False)

    simulated = True

    def __attrs_post_init__(self) -> None:
        try:
            self.goal_space, self.action_space = self._goal_box(), self._policy.space
        except InputError:
            self.close()
            raise

    @cached_property
    def origin(self) -> Floats:
        """The outcome with every control as near 0 as it may be."""
        controls = self._episodes.controls
        idle = controls.clip(np.zeros(controls.dim)).astype(self._episodes.control_type)
        return self._episodes.run(lambda *_: idle.copy(), self.start)[self._entries]

    def rollout(self, actions: Floats) -> Floats:
        actions = checked_rows(actions, self.action_space.dim, "Actions")
        outcomes = np.full((len(actions), self.goal_space.dim), np.nan)
        for row, action in enumerate(actions):
            seed = int(self.rng.integers(2**32)) if self.random_starts else self.start
            if np.isfinite(action).all():
                action = self.action_space.clip(action)
                controller = self._policy.controller(action, self._episodes.control_type)
                outcomes[row] = self._episodes.run(controller, seed)[self._entries]
        outcomes[~np.isfinite(outcomes).all(axis=1)] = np.nan
        return outcomes

    def close(self) -> None:
        """Close the environment. The next rollout would open it again."""
        if episodes := self.__dict__.pop("_episodes", None):
            episodes.close()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_episodes"}

    @cached_property
    def _episodes(self) -> "Episodes":
        from autotelic_envs.gym.episodes import Episodes

        return Episodes(self.id, self.steps, self.arguments)

    @cached_property
    def _policy(self) -> Knots | Linear:
        episodes = self._episodes
        if self.policy == "knots":
            return Knots(episodes.controls, self.knots, episodes.steps)
        return Linear(episodes.controls, episodes.low, episodes.high, self.gain)

    @cached_property
    def _entries(self) -> list[int]:
        size = len(self._episodes.low)
        entries = list(range(size) if self.outcomes is None else self.outcomes)
        if not entries or len(set(entries)) < len(entries) or not set(entries) <= set(range(size)):
            raise InputError(
                f'"outcomes" must list different entries of the observation of "{self.id}", '
                f"from 0 to {size - 1}, not {entries}."
            )
        return entries

    def _goal_box(self) -> Box:
        entries = self._entries
        for option in ("names", "low", "high"):
            if (given := getattr(self, option)) is not None and len(given) != len(entries):
                raise InputError(
                    f'"{option}" must have one entry for each of the {len(entries)} outcomes, '
                    f"not {len(given)}."
                )
        low = self._episodes.low[entries] if self.low is None else self.low
        high = self._episodes.high[entries] if self.high is None else self.high
        if not (bounded := np.isfinite(low) & np.isfinite(high)).all():
            raise InputError(
                f'Entry {entries[bounded.argmin()]} of the observation of "{self.id}" has no '
                'bounds. Choose entries with "outcomes", and bound them with "low" and "high".'
            )
        return Box(low, high, self.names or [f"obs{entry}" for entry in entries])
