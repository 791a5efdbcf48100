"""Lends a run's robot for each purpose: a simulator undisturbed, a real robot with a journal."""

import contextlib
import copy
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from autotelic.arrays import Floats
from autotelic.errors import AutotelicError
from autotelic.runs.journal import Journal
from autotelic.runs.robot import Robot
from autotelic.storage.saving import state_of

_SEED = 0xE7A1


class JournalledRobot:
    """A real robot, for one purpose. Moves that the journal holds already are not made again."""

    def __init__(self, robot: Robot, journal: Journal, purpose: str, number: int = 0) -> None:
        self._robot, self._journal, self._purpose = robot, journal, purpose
        self._earlier, self._number = journal.earlier[purpose], number
        self._context = np.empty(0)
        self.metadata: list[dict[str, Any]] = []

    def contexts(self, n: int) -> Floats | None:
        """Return where the next move starts, or started."""
        return self.place(None, n)

    def place(self, contexts: Floats | None, n: int) -> Floats | None:
        """Put the robot at a context for the next move, unless that was made. Return its start."""
        if self._robot.context_space is None:
            return None
        move = self._earlier.get(self._number)
        starts = np.array([move.context]) if move else self._robot.place(contexts, n)
        assert starts is not None
        (self._context,) = starts
        return starts

    def rollout(self, actions: Floats) -> Floats:
        """Return the outcomes. For a move that was made before, write its action into `actions`."""
        outcomes = np.full((len(actions), self._robot.goal_space.dim), np.nan)
        self.metadata = []
        for i, action in enumerate(actions):
            if move := self._earlier.get(self._number):
                actions[i], outcome, note = move.action, move.outcome, move.metadata
                outcomes[i] = np.nan if outcome is None else outcome
            else:
                outcomes[i], note = self._move(action)
            self.metadata.append(note or {})
            self._number += 1
        return outcomes

    def _move(self, action: Floats) -> tuple[Floats | float, dict[str, Any] | None]:
        robot, outcome, note, state = self._robot, None, None, None
        self._journal.begin(self._purpose, self._number, action, self._context)
        try:
            outcome = robot.move(action)
            note = None if outcome is None else robot.note()
        finally:
            try:
                with contextlib.suppress(AutotelicError):  # A fault shows when the run is saved.
                    state = state_of(robot)
            finally:
                self._journal.end(outcome, note, state)
        robot.stop_if_dead()
        return np.nan if outcome is None else outcome, note


Mover = Robot | JournalledRobot


class Lender:
    """The run's robot, for learning and for the tests and searches that must not disturb it.

    A simulator is lent as it was when built, with random numbers that are the same in every test.
    It is the run's own if its state can be put back or if it is an object, and else a second one.
    A real robot is lent as it is, and every move goes into the journal at `path`.
    """

    def __init__(self, robot: Robot, path: Path) -> None:
        self.robot = robot
        self.journal = Journal(path) if robot.is_real else None
        self._twin: Robot | None = None
        if self.journal:
            robot.recall(self.journal.state)
            return
        self._start = robot.copy_state()
        if robot.is_seeded:
            self._start["rng"] = np.random.default_rng(_SEED).bit_generator.state

    @property
    def moves(self) -> int:
        """How many the journal holds."""
        return self.journal.count if self.journal else 0

    def learner(self, purpose: str, done: int) -> Mover:
        """Return the robot that makes a run's own rollouts, of which `done` are learned already."""
        robot = self.robot
        return JournalledRobot(robot, self.journal, purpose, done) if self.journal else robot

    @contextlib.contextmanager
    def lent(self, purpose: str, rollouts: int) -> Iterator[Mover]:
        """Lend the robot, at the time of so many rollouts. What a simulator does is undone."""
        robot = self.robot
        if self.journal:
            robot.set_time(rollouts)
            yield JournalledRobot(robot, self.journal, purpose)
            return
        if not (robot.part.is_object or robot.has("get_state")):
            if robot.context_space:
                self.close()  # Without a state, only building it anew puts its copies back.
            robot = self._twin = self._twin or robot.twin()
        with robot.undisturbed():
            robot.set_state(copy.deepcopy(self._start))
            robot.set_time(rollouts)
            yield robot

    def close(self) -> None:
        """Close the second simulator, if there is one."""
        twin, self._twin = self._twin, None
        if twin:
            twin.close()
