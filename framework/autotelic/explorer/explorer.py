"""The ask/tell Explorer, in the user's units. It never calls an environment."""

import hashlib
import logging
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autotelic.arrays import Bools, Columns, Floats, read_only
from autotelic.errors import InputError
from autotelic.explorer.groups import Group
from autotelic.explorer.interrupts import Turn
from autotelic.explorer.learner import Learner, Setup
from autotelic.explorer.misses import Miss, expectation, miss_of
from autotelic.explorer.recipe import KEYS, Recipe, resolve_recipe
from autotelic.explorer.support import Support, refuse_loose_bounds, usual_spacing
from autotelic.explorer.view import Window
from autotelic.host.options import respell, whole_number
from autotelic.rows import as_rows
from autotelic.spaces import Box, Naming
from autotelic.trials.batches import Trials, as_carried_out, copy_of, identify
from autotelic.trials.metadata import notes_for
from autotelic.trials.table import BLOWN_UP, FIRST_OBSERVED, PENDING, Table, Told, is_sound

MAX_ROLLOUTS = 100_000_000
MAX_BATCH = 1_000_000

_OVERSTEP = 1e-3
"""An action may pass a bound by this share of its range, as rounded logs do."""
_FIXED = ("action_space", "goal_space", "context_space", "origin")

Which = Trials | Sequence[Trials] | ArrayLike
"""Trials, a list of them, or their ids."""

logger = logging.getLogger("autotelic")


class UnsavedExplorer:
    """All of `autotelic.Explorer` but `save` and `load`, which the storage layer adds."""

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
        given = as_rows(
            middle if origin is None else origin, "origin", len(middle), 1, names=goal_space.names
        )
        self.origin: Floats = read_only(given[0])
        if not isinstance(seed, np.random.SeedSequence):
            seed = np.random.SeedSequence(whole_number(seed, "seed", 0))
        horizon = whole_number(horizon, "horizon", 1, MAX_ROLLOUTS)
        config = {**respell(parts, KEYS, "Explorer"), "method": method}
        recipe = method if isinstance(method, Recipe) else resolve_recipe(config, horizon)
        if not (context_space or recipe.needs("metric") or recipe.is_fallback("metric")):
            raise InputError(
                f'The {recipe.source} would ignore "metric": there are no contexts, and no part '
                "needs to know the noise. Remove it."
            )
        setup = Setup(recipe=recipe, seed=seed, origin=self.origin, horizon=horizon)
        self.learner = Learner(setup, Table(action_space, goal_space, context_space))
        self.learner.advance_clock(np.empty(0))
        self.turn = Turn()
        self._mark = secrets.token_hex(8)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _FIXED and name in vars(self):
            raise InputError(
                f"An Explorer's {name} cannot change, since all that it learned is relative to it. "
                "Make a new Explorer, and give it the prior rollouts with observe."
            )
        super().__setattr__(name, value)

    @property
    def view(self) -> Window:
        """What its components see, in the unit box. `withdraw` replaces it."""
        return self.learner.whole.view

    @property
    def rollouts(self) -> int:
        """How many it has been told of or has observed: failed ones too, but not withdrawn ones."""
        return self.view.rollouts

    @property
    def failures(self) -> int:
        """How many of those failed."""
        return self.learner.table.failures

    @property
    def pending(self) -> Trials:
        """The trials that were asked and are not yet told, oldest first."""
        with self.turn:
            return copy_of(self.learner.table, self.learner.table.rows_with(PENDING), self._mark)

    @property
    def trials(self) -> Trials:
        """Every trial, whatever its status: in the order told, and then those that were not."""
        with self.turn:
            table = self.learner.table
            rows = np.lexsort([table["id"], table["time"], table["time"] == 0])
            return copy_of(table, rows, self._mark)

    def ask(self, n: int = 1, contexts: ArrayLike | None = None) -> Trials:
        """Propose n actions. With a context space, say where each of n robots now is."""
        n = whole_number(n, "The number of trials", 0, MAX_BATCH)
        starts = self._contexts(contexts, n)
        with self.turn:
            refuse_loose_bounds(self.learner.table)
            return copy_of(self.learner.table, self.learner.propose(n, starts), self._mark)

    def tell(self, trials: Which, outcomes: ArrayLike, metadata: Any = None) -> None:
        """Learn from the outcomes of trials, or of their ids, in any order.

        A row with NaN, or any other missing value, is a failed trial. `metadata` is a dict for
        each trial, or a dict of columns. It is kept for `export`.
        """
        with self.turn:
            table = self.learner.table
            ids, rows, instead = as_carried_out(trials, table, self._mark)
            results, notes = self._reached(outcomes, len(ids)), _notes(metadata, len(ids))
            succeeded = is_sound(results["unit_outcome"])
            if instead:
                tried = table.tried(instead.actions, instead.contexts)
                succeeded &= self._within_bounds(tried["unit_action"])
                table.amend(rows, tried)
            self.learner.learn(Told(ids, rows, results, succeeded, notes))

    def observe(
        self,
        actions: ArrayLike,
        outcomes: ArrayLike,
        contexts: ArrayLike | None = None,
        metadata: Any = None,
    ) -> Trials:
        """Learn from rollouts that it did not ask for, such as demonstrations and old logs.

        It returns them as trials, in case any must be withdrawn.
        """
        done = self.action_space.read(actions, "action")
        tried = self.learner.table.tried(done, self._contexts(contexts, len(done)))
        results, notes = self._reached(outcomes, len(done)), _notes(metadata, len(done))
        succeeded = is_sound(results["unit_outcome"]) & self._within_bounds(tried["unit_action"])
        with self.turn:
            table, first = self.learner.table, FIRST_OBSERVED - self.learner.table.observed
            ids = range(first, first - len(done), -1)
            if ids:
                self.learner.stir(int.from_bytes(hashlib.md5(done.tobytes()).digest()))
            known, added = table.successes, table.add(ids, {**tried, "clock": self.view.clock})
            self.learner.learn(Told(list(ids), added, results, succeeded, notes))
            rows = known + np.flatnonzero(table["time"][known:] > table.time - len(ids))
            return copy_of(table, rows[table["time"][rows].argsort()], self._mark)

    def withdraw(self, trials: Which) -> None:
        """Take back trials, or their ids: pending ones, or records that turned out to be wrong.

        They stay in the table, marked as withdrawn. The models are trained again without them,
        which takes as long as observing the whole log, so withdraw several at once.
        """
        with self.turn:
            ids, known = identify(trials, self._mark)[0], self.learner.table["id"]
            if len(unknown := np.setdiff1d(ids, known)):
                raise InputError(f"There is no trial {unknown[0]}. See: explorer.trials.ids")
            self.learner = self.learner.without(np.flatnonzero(np.isin(known, ids)))

    def reach(
        self, goals: ArrayLike, contexts: ArrayLike | None = None, *, on: Naming | None = None
    ) -> Floats:
        """Return the best known action for each goal: (n, k) → (n, d). It changes nothing.

        With `on`, a group or a list of dimensions, goals give only those, and the rest are free.
        """
        with self.turn:
            group, points, _ = self._goals(goals, on)
            starts = self.learner.table.encode_contexts(self._contexts(contexts, len(points)))
            if not len(points):
                return np.empty((0, self.action_space.dim))
            with group.parts["inverse"].undisturbed():  # Even if it draws random numbers.
                return self.action_space.snap(group.view.reach(points, starts))

    def expected_miss(
        self, goals: ArrayLike, contexts: ArrayLike | None = None, *, on: Naming | None = None
    ) -> Miss:
        """Say how far from each goal the action of `reach` will end. It changes nothing."""
        with self.turn:
            group, points, _ = self._goals(goals, on)
            starts = self.learner.table.encode_contexts(self._contexts(contexts, len(points)))
            if not len(points):
                return Miss(*np.empty((3, 0)))
            with group.parts["inverse"].undisturbed():
                return miss_of(expectation(group, points, starts), points, group.space)

    def support(self, goals: ArrayLike, *, on: Naming | None = None) -> Support:
        """Say how far each goal is from anything that was ever reached."""
        with self.turn:
            group, points, given = self._goals(goals, on, learned=False)
            dimensions = self._dimensions(on)
            found = group.view.memory.nearest(points)
            gaps, rows = found[0][:, 0], found[1][:, 0]
            outcomes = self.learner.table["outcome"][group.table_rows(rows)][:, dimensions]
            distances = self.goal_space.select(dimensions).distance(outcomes, given)
            return Support(outcomes, distances, gaps > 2 * usual_spacing(group.view.memory, rows))

    def get_state(self) -> dict[str, Any]:
        """Return all that it knows beside its table, as JSON values and arrays."""
        return {"mark": self._mark, **self.learner.get_state()}

    def set_state(self, state: Mapping[str, Any], table: Table) -> None:
        """Go back to what `get_state` returned when it had this table."""
        self.learner, self._mark = Learner(self.learner.setup, table), state["mark"]
        self.learner.set_state(state)

    def _reached(self, outcomes: ArrayLike, n: int) -> Columns:
        return self.learner.table.reached(
            self.goal_space.read(outcomes, "outcome", n, finite=False)
        )

    def _within_bounds(self, actions: Floats) -> Bools:
        """Say which actions could be proposed again. The outcomes of others would mislead."""
        if not np.isfinite(actions).all():
            raise InputError("Write the action that the robot carried out into trials.actions.")
        space = self.view.action_space
        outside = np.abs(space.difference(actions, space.clip(actions))).max(axis=1) > _OVERSTEP
        if outside.any():
            logger.warning(
                "%d of these actions lie outside the action space, the first in row %d. They are "
                "stored as failed trials. To learn from them, widen the action space.",
                outside.sum(),
                outside.argmax(),
            )
        return ~outside

    def _dimensions(self, on: Naming | None) -> list[int]:
        return list(range(self.goal_space.dim) if on is None else self.goal_space.dimensions(on))

    def _goals(
        self, goals: ArrayLike, on: Naming | None, *, learned: bool = True
    ) -> tuple[Group, Floats, Floats]:
        """Return the goals' group, the goals as it sees them, and the goals as they were given."""
        dimensions = self._dimensions(on)
        space = self.goal_space if on is None else self.goal_space.select(dimensions)
        given = space.read(goals, "goal")
        if not self.learner.table.successes:
            raise InputError("No rollout has succeeded yet. Use ask and tell, or observe, first.")
        refuse_loose_bounds(self.learner.table)
        group = self.learner.group_of(dimensions, learned=learned)
        places = dict(zip(dimensions, range(len(dimensions)), strict=True))
        points = space.to_unit(given)[:, [places[i] for i in group.dimensions]]
        return group, read_only(points.clip(-BLOWN_UP, BLOWN_UP)), given

    def _contexts(self, contexts: ArrayLike | None, n: int) -> Floats:
        if self.context_space is None:
            if contexts is not None:
                raise InputError("This Explorer takes no contexts. Give it a context_space.")
            return np.empty((n, 0))
        if contexts is None:
            raise InputError(
                "This Explorer has a context_space, so pass contexts=, a row for each."
            )
        return self.context_space.read(contexts, "context", n)


def _notes(metadata: Any, count: int) -> list[dict[str, Any]]:
    return [] if metadata is None else notes_for(metadata, count)


def _check_spaces(**spaces: Any) -> None:
    for role, space in spaces.items():
        if not isinstance(space, Box) and (space is not None or role != "context_space"):
            raise InputError(f"{role} must be an autotelic.Box(low, high), not {space!r:.80}.")
        if space and space.groups and role != "goal_space":
            raise InputError(f"Only the goal space can have groups. Remove those of {role}.")
