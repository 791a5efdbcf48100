"""An environment as a run uses it: checked, and with its exceptions turned into failed trials."""

import contextlib
import copy
import logging
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from autotelic.arrays import Bools, Floats
from autotelic.errors import AutotelicError, ComponentError, InputError, describe
from autotelic.host.building import Hosted, stream
from autotelic.host.parts import Part
from autotelic.spaces import Box, Naming
from autotelic.trials.metadata import notes_for
from autotelic.trials.table import is_sound

_PROBES = 16
_BY_CHANCE = 1e-9
"""A real robot counts as dead once its streak of failures is this unlikely, within these bounds."""
_SHORTEST_STREAK, _LONGEST_STREAK = 20, 100

logger = logging.getLogger("autotelic")


class _Raised(Exception):
    """The environment raised, rather than returning something wrong."""


def succeeded(space: Box, outcomes: Floats) -> Bools:
    """Say which outcomes are those of rollouts that succeeded."""
    return is_sound(space.to_unit(outcomes))


class Robot(Hosted):
    """A built environment. Close it when done.

    A real one is a single body. It gets one action at a time, and nothing that it did is undone.
    """

    def __init__(self, part: Part, rng: np.random.Generator, cores: int = 1) -> None:
        self._first_rng = copy.deepcopy(rng)
        super().__init__(part, rng, cores)
        self.cores = cores
        self.is_real = self.optional("simulated") is not True
        self.action_space, self.goal_space = self._space("action_space"), self._space("goal_space")
        has_context = self.optional("context_space") is not None
        self.context_space = self._space("context_space") if has_context else None
        if has_context and not self.has("contexts"):
            raise InputError(f"The {part} has a context_space, so it must define contexts(n).")
        self.metadata: list[dict[str, Any]] | None = None
        """What the environment had to say about the latest batch."""
        self.known_good: Floats | None = None
        """An action that it has carried out before."""
        self.failed_in_a_row = 0
        """How many of a real robot's latest moves failed."""
        self._moves = self._successes = 0
        self._is_current = self._warned = False
        self._raised: _Raised | None = None

    @classmethod
    def seeded(cls, part: Part, seed: int, cores: int = 1) -> "Robot":
        """Build the environment of the run that has this seed."""
        return cls(part, stream(np.random.SeedSequence(seed), "environment"), cores)

    def twin(self) -> "Robot":
        """Build it again, with whatever its constructor drew at random drawn the same."""
        return Robot(self.part, copy.deepcopy(self._first_rng), self.cores)

    def add_groups(self, groups: Mapping[str, Naming]) -> None:
        """Give the goal space a config's groups beside the environment's own, and no others."""
        own = self.goal_space = self._space("goal_space")
        if groups:
            try:
                self.goal_space = Box(
                    own.low, own.high, own.names, own.period, {**own.groups, **groups}
                )
            except InputError as error:
                raise InputError(f"[groups]: {error}") from None

    @property
    def units(self) -> list[str] | None:
        """A text for each dimension of outcome, if the environment gives any."""
        units = self.optional("units")
        return None if units is None else [str(unit) for unit in units]

    def optional(self, name: str) -> Any:
        """Return an optional attribute of the environment, or None."""
        try:
            return getattr(self.component, name, None)
        except AutotelicError:
            raise
        except Exception as error:
            raise self.fault(f"failed in {name}: {describe(error)}") from error

    def set_time(self, rollouts: int) -> None:
        """Tell an environment that changes how many exploring rollouts have been made."""
        if self.has("set_time"):
            self.call("set_time", rollouts)

    def at_once(self, n: int) -> int:
        """Return how many of n actions can be chosen before any of them is carried out."""
        return min(n, 1) if self.is_real and self.context_space else n

    def contexts(self, n: int) -> Floats | None:
        """Return where n copies of the robot now are, if it has contexts."""
        if self.context_space is None:
            return None
        return self.array("contexts", (n, self.context_space.dim), n).copy()

    def place(self, contexts: Floats | None, n: int) -> Floats | None:
        """Put n copies at these contexts, if there are any and it can. Return where they are."""
        if contexts is not None and self.has("set_contexts"):
            self.call("set_contexts", contexts.copy())
        return self.contexts(n)

    def rollout(self, actions: Floats) -> Floats:
        """Return the outcomes, with NaN for each action that makes a working environment raise."""
        if self.is_real:
            outcomes = np.full((len(actions), self.goal_space.dim), np.nan)
            for i, action in enumerate(actions):
                if (outcome := self.move(action)) is not None:
                    outcomes[i] = outcome
            return outcomes
        before = self.copy_state()
        try:
            outcomes, self.metadata = self._attempt(actions), self._notes(len(actions))
        except _Raised as raised:
            if self.context_space and len(actions) > 1:  # Row i must move copy i.
                raise ComponentError(
                    f"{raised} For a failed trial, return a row of NaN."
                ) from raised
            self.set_state(before)
            outcomes = self._one_by_one(actions)
        if np.isfinite(outcomes[-1]).all():
            self.known_good = actions[-1]
        return outcomes

    def move(self, action: Floats) -> Floats | None:
        """Send a real robot one action, once. Return its outcome, or None if it raised."""
        self._is_current, self._raised = True, None
        self._moves += 1
        self.failed_in_a_row += 1
        try:
            (outcome,) = self._attempt(action[None])
        except _Raised as raised:
            self._raised = raised
            self._warn(raised)
            return None
        if succeeded(self.goal_space, outcome):
            self._successes, self.failed_in_a_row = self._successes + 1, 0
        return outcome

    def note(self) -> dict[str, Any] | None:
        """Return what a real robot had to say about its latest move."""
        return notes[0] if (notes := self._notes(1)) else None

    def stop_if_dead(self) -> None:
        """Raise if a real robot has failed more times in a row than its record can explain."""
        before = self._moves - self.failed_in_a_row
        rate = (before - self._successes + 1) / (before + 2)
        unlikely = min(max(math.log(_BY_CHANCE, rate), _SHORTEST_STREAK), _LONGEST_STREAK)
        if self.failed_in_a_row >= unlikely:
            raise ComponentError(
                f"The last {self.failed_in_a_row} moves of the {self.part} all failed, so it gets "
                "no more. Every move is kept. Once the robot works, give the same command again."
                + (f"\n{self._raised}" if self._raised else "")
            ) from (self._raised and self._raised.__cause__)

    def recall(self, state: Mapping[str, Any] | None) -> None:
        """Give a real robot its state after its last move, unless it has moved since then."""
        if state and not self._is_current:
            self.set_state(state)
            self._is_current = True

    @contextlib.contextmanager
    def undisturbed(self) -> Iterator[None]:
        """Put a simulator's state back afterwards."""
        with contextlib.nullcontext() if self.is_real else super().undisturbed():
            yield

    def close(self) -> None:
        """Let the environment release what it holds, unless it is the caller's own object."""
        if self.has("close") and not self.part.is_object:
            self.call("close")

    def _attempt(self, actions: Floats) -> Floats:
        try:
            outcomes = self.call("rollout", actions.copy())
        except ComponentError as error:
            raise _Raised(error) from error.__cause__
        shape = (len(actions), self.goal_space.dim)
        if shape[1] == 1 and getattr(outcomes, "shape", None) == shape[:1]:
            outcomes = outcomes[:, None]
        return self.checked("rollout", shape, outcomes, finite=False).copy()

    def _one_by_one(self, actions: Floats) -> Floats:
        outcomes = np.full((len(actions), self.goal_space.dim), np.nan)
        self.metadata = [{} for _ in actions]
        for i, action in enumerate(actions):
            try:
                outcomes[i], self.known_good = self._attempt(action[None])[0], action
            except _Raised as raised:
                if not self._works():
                    raise ComponentError(
                        f"{raised} It fails whatever the action."
                    ) from raised.__cause__
                self._warn(raised)
            else:
                self.metadata[i : i + 1] = self._notes(1) or [{}]
        return outcomes

    def _warn(self, raised: _Raised) -> None:
        if not self._warned:
            logger.warning("%s Rollouts that raise count as failed trials.", raised)
        self._warned = True

    def _notes(self, count: int) -> list[dict[str, Any]] | None:
        given = self.optional("rollout_metadata")
        try:
            return None if given is None else notes_for(given, count)
        except InputError as error:
            raise self.fault(f"has unusable rollout_metadata: {str(error).rstrip('.')}") from None

    def _works(self) -> bool:
        """Tell an action that fails from a simulator that has crashed, by trying another."""
        probes = self.action_space.sample(np.random.default_rng(0), _PROBES)
        with self.undisturbed():
            for probe in probes if self.known_good is None else [self.known_good] * 3:
                with contextlib.suppress(_Raised):
                    self._attempt(probe[None])
                    self.known_good = probe
                    return True
        return False

    def _space(self, role: str) -> Box:
        space = self.optional(role)
        if not isinstance(space, Box):
            raise InputError(
                f"The {self.part} must have {role} = autotelic.Box(low, high), not {space!r:.80}."
            )
        return space
