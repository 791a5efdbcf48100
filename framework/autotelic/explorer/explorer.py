"""The ask/tell Explorer. It never calls an environment."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from autotelic.arrays import Bools, Floats, Growing, as_rows, read_only
from autotelic.errors import InputError
from autotelic.explorer import saving
from autotelic.explorer.limits import Limits
from autotelic.explorer.loops import ActionLoop, GoalLoop
from autotelic.explorer.memory import Memory
from autotelic.explorer.metadata import notes_for
from autotelic.explorer.recipe import KEYS, Recipe, resolve_recipe
from autotelic.explorer.trials import Rows, Trials, blank_row
from autotelic.explorer.view import View
from autotelic.host.building import Hosted, stream
from autotelic.host.options import respell, whole_number
from autotelic.spaces import Box

MAX_ROLLOUTS = 100_000_000
MAX_BATCH = 1_000_000

BLOWN_UP = 1e12
"""An outcome this many widths of the goal space away is a failure, like an infinite one."""
_OVERSTEP = 1e-3
"""An action may pass a bound by this share of its range, as rounded logs do."""
_NEIGHBOURS = 7

logger = logging.getLogger("autotelic")


class Support(NamedTuple):
    """How well past rollouts support some goals."""

    outcomes: Floats
    """(n, k): the nearest outcome that was ever reached."""
    gaps: Floats
    """(n,): its distance from the goal, in your units."""
    outside: Bools
    """(n,): whether that is over twice the spacing of the outcomes around it."""


class Explorer:
    """Chooses what a robot should try, and learns from what happened.

    Args:
        action_space: What the robot can do.
        goal_space: Where goals are chosen. It may be far larger than what can be reached.
        method: A named choice of parts. The default is "frontier".
        seed: An integer or a SeedSequence.
        origin: The outcome of doing nothing. The default is the middle of the goal space.
        horizon: The number of rollouts that schedules plan for.
        context_space: The robot's starting states, if they matter.
        **parts: Changes to the method, under the keys of a config: each part as a name, a dict,
            a class or an object; also `limits` and `warmup`.
    """

    def __init__(
        self,
        action_space: Box,
        goal_space: Box,
        *,
        method: Any = None,
        seed: int | np.random.SeedSequence = 0,
        origin: ArrayLike | None = None,
        horizon: int = 10_000,
        context_space: Box | None = None,
        **parts: Any,
    ) -> None:
        _check_spaces(action_space=action_space, goal_space=goal_space, context_space=context_space)
        self.action_space, self.goal_space = action_space, goal_space
        self.context_space = context_space
        middle = goal_space.low + goal_space.width / 2
        self.origin = as_rows(middle if origin is None else origin, "origin", goal_space.dim, 1)[0]
        if not isinstance(seed, np.random.SeedSequence):
            seed = np.random.SeedSequence(whole_number(seed, "seed", 0))
        horizon = whole_number(horizon, "horizon", 1, MAX_ROLLOUTS)
        config = {**respell(parts, KEYS, "Explorer"), "method": method}
        self._recipe = method if isinstance(method, Recipe) else resolve_recipe(config, horizon)
        self._rng = stream(seed, "warmup")
        self._parts = {
            kind: Hosted(part, stream(seed, kind)) for kind, part in self._recipe.parts.items()
        }
        self._updated = [part for part in self._parts.values() if part.has("update")]

        self._has_goals = self._recipe.method.explores == "goals"
        space = (goal_space if self._has_goals else action_space).unit
        unit_origin = read_only(goal_space.to_unit(self.origin))
        self._memory = Memory(
            action_space.unit, goal_space.unit, context_space and context_space.unit
        )
        self.view = View(
            memory=self._memory,
            space=space,
            origin=unit_origin,
            limits=Limits(
                self._recipe.limits, action_space, space, goal_space.unit.clip(unit_origin)
            ),
            horizon=horizon,
            parts=self._parts,
        )
        """What its components see, in the unit box."""
        width = context_space.dim if context_space else 0
        self._blank = blank_row(action_space.dim, goal_space.dim, width, space.dim)
        self._loop = (GoalLoop if self._has_goals else ActionLoop)(
            self.view, self._parts, self._blank
        )
        self._log = Growing(dtype=self._blank.dtype)
        self._metadata: dict[int, dict[str, Any]] = {}
        self._asked = 0
        self._pending: set[int] = set()
        self._advance_clock(np.empty(0))

    @property
    def rollouts(self) -> int:
        """How many rollouts it has been told of or has observed, failed ones included."""
        return len(self._log)

    @property
    def failures(self) -> int:
        """How many of those failed."""
        return len(self._log) - len(self._memory)

    def ask(self, n: int = 1, contexts: ArrayLike | None = None) -> Trials:
        """Propose n actions. With a context space, say where each of n robots now is."""
        n = whole_number(n, "The number of trials", 0, MAX_BATCH)
        given, starts = self._contexts(contexts, n)
        rows, allowed = self._blank.repeat(n), self.view.limits.actions
        warming_up = self._recipe.warmup - len(self._log) - len(self._pending)
        random = min(max(warming_up, 0), n) if len(self._memory) else n
        if random:
            rows["action"][:random] = self.action_space.from_unit(allowed.sample(self._rng, random))
        if random < n:
            chosen = rows[random:]
            self._memory._hurried = True
            try:
                actions = self._loop.propose(chosen, starts[random:])
            finally:
                self._memory._hurried = False
            chosen["action"] = self.action_space.from_unit(allowed.clip(actions))
            if self._has_goals:
                chosen["goal"] = self.goal_space.from_unit(chosen["point"])
        ids = range(self._asked, self._asked + n)
        rows["id"], rows["context"], rows["clock"] = (
            np.arange(ids.start, ids.stop),
            given,
            self.view.clock,
        )
        self._asked += n
        self._pending.update(ids)
        return Trials(rows)

    def tell(
        self, trials: Trials | Sequence[Trials], outcomes: ArrayLike, metadata: Any = None
    ) -> None:
        """Learn from the outcomes of trials, in any order. A row with NaN is a failed trial.

        `metadata` is a dict for each trial, or a dict of columns. It is kept for `export`.
        """
        pieces: Any = trials if isinstance(trials, list | tuple) and trials else [trials]
        if not all(isinstance(p, Trials) and p._rows.dtype == self._blank.dtype for p in pieces):
            raise InputError(
                "tell takes trials from this Explorer's ask. For other actions, use observe."
            )
        rows = np.concatenate([p._rows for p in pieces]) if pieces[1:] else pieces[0]._rows.copy()
        rows["outcome"] = as_rows(
            outcomes, "outcomes", self.goal_space.dim, len(rows), finite=False
        )
        as_rows(rows["action"], "trials.actions", self.action_space.dim)
        notes = None if metadata is None else notes_for(metadata, len(rows))
        ids = set(rows["id"].tolist())
        if len(ids) < len(rows) or not ids <= self._pending:
            raise InputError(
                "Some of these trials were told before, or were not asked of this Explorer. "
                "Tell each once; to add a repeat, use observe."
            )
        self._pending -= ids
        self._learn(rows, notes)

    def observe(
        self,
        actions: ArrayLike,
        outcomes: ArrayLike,
        contexts: ArrayLike | None = None,
        metadata: Any = None,
    ) -> None:
        """Learn from rollouts that it did not ask for, such as demonstrations and old logs."""
        actions = as_rows(actions, "actions", self.action_space.dim)
        rows = self._blank.repeat(len(actions))
        rows["outcome"] = as_rows(
            outcomes, "outcomes", self.goal_space.dim, len(rows), finite=False
        )
        rows["action"], rows["clock"] = actions, self.view.clock
        rows["context"] = self._contexts(contexts, len(rows))[0]
        self._learn(rows, None if metadata is None else notes_for(metadata, len(rows)))

    def reach(self, goals: ArrayLike, contexts: ArrayLike | None = None) -> Floats:
        """Return the best known action for each goal: (n, k) → (n, d). It changes nothing."""
        points = self._goals(goals)
        starts = self._contexts(contexts, len(points))[1]
        if not len(points):
            return np.empty((0, self.action_space.dim))
        with self._parts["inverse"].undisturbed():  # Even if it draws random numbers.
            actions = self.view.reach(points, starts)
        return self.action_space.from_unit(self.view.action_space.clip(actions))

    def support(self, goals: ArrayLike) -> Support:
        """Say how far each goal is from anything that was ever reached."""
        points, memory = self._goals(goals), self._memory
        gaps, rows = memory.nearest(points)
        spacing = memory.nearest(memory.outcomes[rows[:, 0]], _NEIGHBOURS)[0][:, -1]
        log = self._log.rows
        outcomes = log["outcome"][np.flatnonzero(~log["failed"])[rows[:, 0]]]
        distances = self.goal_space.distance(outcomes, as_rows(goals, "goals", self.goal_space.dim))
        return Support(outcomes, distances, gaps[:, 0] > 2 * spacing)

    def save(self, folder: str | Path) -> None:
        """Store everything as plain data. Another run's folder is never overwritten."""
        saving.save(self, Path(folder))

    @classmethod
    def load(cls, folder: str | Path, *, trust: Iterable[str | Path] = (), **parts: Any) -> Self:
        """Open a saved Explorer or a run, to go on exactly where it was.

        Only installed plugins are built from the folder's word. Name any other code in `trust`
        (a file's path, or "module:attribute"), or pass the part again: `interest=Surprise()`.
        """
        return saving.load(cls, Path(folder), trust, parts)

    def _learn(self, rows: Rows, notes: list[dict[str, Any]] | None) -> None:
        if not len(rows):
            return
        before, known = len(self._log), len(self._memory)
        outcomes = self.goal_space.to_unit(rows["outcome"])
        actions, contexts = self.action_space.to_unit(rows["action"]), self._unit(rows["context"])
        sound = np.abs(outcomes) < BLOWN_UP
        if np.count_nonzero((actions < 0) | (actions > self.view.action_space.high)):
            sound[self._out_of_bounds(actions)] = False
        succeeded: Any = slice(None)
        if np.count_nonzero(sound) < sound.size:
            succeeded = sound.all(axis=1)
            rows["failed"], outcomes[~succeeded] = ~succeeded, np.nan
        chosen: Any = ~np.isnan(rows["point"][:, 0])
        scored = chosen if isinstance(succeeded, slice) else chosen & succeeded
        scoring = np.count_nonzero(scored)
        if scoring == len(rows):  # The usual case, in which nothing need be copied.
            chosen = scored = slice(None)
        try:
            if scoring:
                rows["competence"][scored] = self._loop.score(
                    rows[scored], actions[scored], read_only(outcomes[scored]), contexts[scored]
                )
        finally:  # Whatever a component does, the robot's work is kept.
            self._log.extend(rows)
            self._memory._add(actions[succeeded], outcomes[succeeded], contexts[succeeded])
            self._metadata.update((before + i, note) for i, note in enumerate(notes or ()) if note)
            self.view.rollouts = len(self._log)
        rows["latest"][succeeded] = np.arange(known, len(self._memory))
        times = np.arange(before + 1.0, len(self._log) + 1)
        finished = self._loop.conclude(rows[chosen], times[chosen], outcomes[chosen])
        if len(self._memory) > known:
            for part in self._updated:
                part.call("update", self.view)
            if "forward" in self._parts:
                self._parts["forward"].call("fit", self._memory)
        self._advance_clock(finished)

    def _out_of_bounds(self, actions: Floats) -> Bools:
        """Find actions that could not be proposed again, so that their outcomes would mislead."""
        space = self.view.action_space
        outside = np.abs(space.difference(actions, space.clip(actions))).max(axis=1) > _OVERSTEP
        if outside.any():
            logger.warning(
                "%d of these actions lie outside the action space, the first in row %d. They are "
                "stored as failed trials. To learn from them, widen the action space.",
                outside.sum(),
                outside.argmax(),
            )
        return outside

    def _advance_clock(self, competences: Floats) -> None:
        if self.view.clock < 1:
            schedule = self._parts["maturation"]
            clock = float(schedule.array("advance", (), competences, self.view))
            if not self.view.clock <= clock <= 1:
                raise schedule.fault(
                    f"moved the clock from {self.view.clock} to {clock}, "
                    "but it may only go forwards, and no further than 1"
                )
            self.view.limits.set_clock(clock)

    def _goals(self, goals: ArrayLike) -> Floats:
        points = self.goal_space.to_unit(as_rows(goals, "goals", self.goal_space.dim))
        if not len(self._memory):
            raise InputError("No rollout has succeeded yet. Use ask and tell, or observe, first.")
        return read_only(points.clip(-BLOWN_UP, BLOWN_UP))

    def _contexts(self, contexts: ArrayLike | None, n: int) -> tuple[Floats, Floats]:
        """Return the contexts in the user's units, and in the unit box."""
        if self.context_space is None and contexts is not None:
            raise InputError("This Explorer takes no contexts. Give it a context_space.")
        if self.context_space is not None and contexts is None:
            raise InputError(
                "This Explorer has a context_space, so pass contexts=, a row for each."
            )
        width = self.context_space.dim if self.context_space else 0
        given = np.empty((n, 0)) if contexts is None else as_rows(contexts, "contexts", width, n)
        return given, self._unit(given)

    def _unit(self, contexts: Floats) -> Floats:
        return read_only(self.context_space.to_unit(contexts)) if self.context_space else contexts

    def _get_state(self) -> dict[str, Any]:
        unfinished, regions = self._loop.unfinished, self.view._regions
        return {
            "asked": self._asked,
            "pending": np.array(sorted(self._pending), dtype=np.int64),
            "unfinished": {field: unfinished[field] for field in unfinished.dtype.names or ()},
            "rng": self._rng.bit_generator.state,
            "clock": self.view.clock,
            "competences": self.view.competences,
            "regions": None if regions is None else regions._get_state(),
            "parts": {kind: saving.state_of(part) for kind, part in self._parts.items()},
        }

    def _restore_rollouts(self, columns: Mapping[str, Any], metadata: Mapping[int, Any]) -> None:
        rows = self._rows_from(columns)
        self._log.extend(rows)
        self._metadata.update(metadata)
        self.view.rollouts = len(self._log)
        rows = rows[~rows["failed"]]
        actions = self.action_space.to_unit(rows["action"])
        self._memory._add(
            actions, self.goal_space.to_unit(rows["outcome"]), self._unit(rows["context"])
        )

    def _set_state(self, state: Mapping[str, Any]) -> None:
        self._asked, self._pending = state["asked"], set(state["pending"].tolist())
        self._loop.unfinished = self._rows_from(state["unfinished"])
        self.view.limits.set_clock(state["clock"])
        self.view._competences.extend(state["competences"])
        if self.view._regions is not None:
            self.view._regions._set_state(state["regions"])
        self._rng.bit_generator.state = state["rng"]
        for kind, part in self._parts.items():
            part.set_state(state["parts"][kind])

    def _rows_from(self, columns: Mapping[str, Any]) -> Rows:
        rows = self._blank.repeat(len(columns["id"]))
        for field, column in columns.items():
            rows[field] = column
        return rows


def _check_spaces(**spaces: Any) -> None:
    for role, space in spaces.items():
        if not isinstance(space, Box) and (space is not None or role != "context_space"):
            raise InputError(f"{role} must be an autotelic.Box(low, high), not {space!r:.80}.")
