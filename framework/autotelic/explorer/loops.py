"""The two ways to explore: choosing goals, and choosing actions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autotelic.arrays import Bools, Columns, Floats, Ints, read_only
from autotelic.errors import InputError, suggestion
from autotelic.explorer.copies import Copy
from autotelic.explorer.view import Knowledge, Window
from autotelic.host.building import Hosted
from autotelic.interfaces.kinds import Approaches, Attempts, Goals
from autotelic.trials.table import Table, Told

_NONE = -1


class Results(NamedTuple):
    """Trials that a loop proposed, now told, in the unit box."""

    attempts: Any
    """What the loop's `collect` returned for them."""
    outcomes: Floats
    succeeded: Bools
    told: Told
    """The whole batch, in which these have the `places`."""
    places: slice | Ints

    def scored(self, score: Callable[[Any], Floats]) -> Floats:
        """Return NaN for each failure, and what a function gives for the rows of the others."""
        if np.count_nonzero(self.succeeded) == len(self.succeeded):
            return score(slice(None))
        scores = np.full(len(self.succeeded), np.nan)
        if self.succeeded.any():
            scores[self.succeeded] = score(self.succeeded)
        return scores


class GoalLoop:
    """Chooses goals, and gives each a few rollouts (Baranes & Oudeyer, Fig. 1).

    An attempt is a goal with its rollouts so far. It is out with a pending trial, or waiting for
    its next one. Waiting attempts come before new goals. With contexts, an attempt waits for the
    copy of the robot that began it, and goes on from where that now is (section II-B).
    """

    def __init__(self, knowledge: Knowledge, view: Window, table: Table) -> None:
        self._knowledge, self._view, self._parts = knowledge, view, knowledge.parts
        self._table, self._reads = table, _columns_read(self._parts["competence"], table)
        self._assesses = self._parts["competence"].has("assess")
        self._most_tries = self._parts["variation"].declared("rollouts")
        self._hindsight = self._parts["competence"].declared("hindsight")
        fields: list[Any] = [("goal", float, (view.space.dim,)), ("best", float), ("score", float)]
        fields += [(name, np.int64) for name in ("start", "latest", "tries")]
        new: list[Any] = [np.nan, -np.inf, -np.inf, _NONE, _NONE, 0]
        self._moves_on = view.memory.context_space is not None
        if self._moves_on:  # Its latest trial's id, and how far from the goal that trial began.
            fields += [("trial", np.int64), ("gap", float), ("began", float, (view.space.dim,))]
            new += [_NONE, np.inf, view.origin]
        self._new = np.array([tuple(new)], fields)
        self._waiting = self._new[:0]
        self._out: dict[int, bytes] = {}  # As bytes, which are joined far faster than records.

    def awaits(self, copies: Sequence[Copy]) -> Ints:
        """Return the waiting attempt of each of these copies of the robot, or −1."""
        places = {trial: place for place, trial in enumerate(self._waiting["trial"].tolist())}
        return np.array([places.get(copy.trial, _NONE) for copy in copies], dtype=np.int64)

    def propose(
        self, ids: Sequence[int], contexts: Floats, view: Window, copies: Sequence[Copy]
    ) -> tuple[Floats, Floats]:
        """Return an action and a goal for each new trial. With contexts, each moves a copy."""
        attempts, fresh, waiting = self._resume_copies(copies) if copies else self._resume(len(ids))
        goals, starts = attempts["goal"], attempts["start"]
        if count := len(starts[fresh]):
            goals[fresh], starts[fresh] = _select(self._knowledge, count, view)
        if copies:
            positions = np.array([copy.outcome for copy in copies])
            attempts["trial"], attempts["began"][fresh] = ids, positions[fresh]
            attempts["gap"] = view.goal_space.distance(positions, goals)
        (unset,) = (starts < 0).nonzero()
        if len(unset):
            rows = view.memory.nearest(goals[unset], 2 if copies else 1, contexts[unset])[1]
            starts[unset] = rows[:, 0]
            if copies:  # The latest rollout is the start only if it came nearer.
                again = rows[:, 0] == attempts["latest"][unset]
                starts[unset[again]] = rows[again, -1]
        frozen = read_only(attempts)
        shown = Attempts(frozen["goal"], contexts, frozen["start"], frozen["latest"])
        shape = (len(ids), view.action_space.dim)
        actions = self._parts["variation"].array("vary", shape, shown, view)
        self._waiting = waiting
        self._send(ids, attempts)
        return actions, goals

    def _resume(self, n: int) -> tuple[NDArray[np.void], Any, NDArray[np.void]]:
        """Return n attempts, the places of those that need a goal, and the rest that wait."""
        attempts, resumed = self._new.repeat(n), min(len(self._waiting), n)
        if resumed:
            attempts[:resumed] = self._waiting[:resumed]
        return attempts, slice(resumed, None), self._waiting[resumed:]

    def _resume_copies(
        self, copies: Sequence[Copy]
    ) -> tuple[NDArray[np.void], Any, NDArray[np.void]]:
        """The same, where each attempt belongs to a copy."""
        places = self.awaits(copies)
        attempts = np.concatenate([self._waiting, self._new])[places]
        return attempts, places < 0, np.delete(self._waiting, places[places >= 0])

    def score(self, results: Results) -> Floats:
        """Return each one's competence, before they join the memory."""
        judge, goals = self._parts["competence"], results.attempts["goal"]

        def score(rows: Any) -> Floats:
            aims, outcomes = read_only(goals[rows]), read_only(results.outcomes[rows])
            return self._parts["interest"].array("score", (len(aims),), aims, outcomes, self._view)

        competences = results.scored(partial(self._competences, results))
        if np.count_nonzero(competences > 0):
            raise judge.fault(
                "returned a value above 0, but 0 is the best competence: the goal was reached"
            )
        if self._knowledge.scores is not None:
            best = results.attempts["score"]
            np.fmax(best, results.scored(score), out=best)
        return competences

    def _competences(self, results: Results, rows: Any) -> Floats:
        judge, view, attempts = self._parts["competence"], self._view, results.attempts
        goals, outcomes = read_only(attempts["goal"][rows]), read_only(results.outcomes[rows])
        if tolerance := view.limits.tolerance:  # Immature senses take a near miss for a hit.
            unseen = view.goal_space.distance(goals, outcomes) <= tolerance
            outcomes = np.where(unseen[:, None], goals, outcomes)
        if not self._assesses:
            return judge.array("competence", (len(goals),), goals, outcomes, view)
        began = (
            attempts["began"][rows] if self._moves_on else view.origin[None].repeat(len(goals), 0)
        )
        readings = goals[:, :0]
        if self._reads:
            told = results.told
            whole = np.hstack([told.results["outcome"], self._table["action"][told.rows]])
            readings = whole[results.places][rows][:, self._reads]
        return judge.array(
            "assess", (len(goals),), Approaches(goals, outcomes, began, readings), view
        )

    def collect(self, ids: Sequence[int], rows: slice | Ints) -> NDArray[np.void]:
        """Take back the attempts that were out with any of these trials."""
        return np.frombuffer(
            bytearray().join([self._out.pop(trial, b"") for trial in ids]), self._new.dtype
        )

    def conclude(self, results: Results, competences: Floats, rows: Ints, times: Floats) -> Floats:
        """Count a rollout for each attempt. Return the competence and time of each that ends."""
        view, regions, attempts = self._view, self._knowledge.regions, results.attempts
        best, tries = np.fmax(attempts["best"], competences), attempts["tries"] + 1
        going_on = (tries < self._most_tries) & (best < 0)
        if remaining := np.count_nonzero(going_on):
            rest = attempts.copy()
            rest["best"], rest["tries"], rest["latest"] = best, tries, rows
            both = view.memory.outcomes.take(np.array([rest["start"], rows]), axis=0, mode="clip")
            before, now = view.goal_space.distance(both, rest["goal"])
            if self._moves_on:  # The robot has moved, so the old start no longer suits it.
                before, rest["start"] = rest["gap"], _NONE
            np.copyto(rest["start"], rows, where=(now < before) & (rows >= 0))
            rest = rest if remaining == len(rest) else rest.compress(going_on)
            self._waiting = np.concatenate([self._waiting, rest]) if len(self._waiting) else rest
        if self._hindsight and regions is not None and self._knowledge.scores is None:
            space, outcomes = view.goal_space, results.outcomes[results.succeeded]
            inside = space.distance(space.clip(outcomes), outcomes) < 1e-12
            when = times[results.succeeded][inside]
            regions.add(space.clip(outcomes[inside]), np.zeros(len(when)), when)
        if remaining == len(best):
            return np.empty((0, 2))
        ended = ~going_on & (best > -np.inf)  # A goal whose rollouts all failed says nothing.
        goals, scores = attempts["goal"][ended], attempts["score"][ended]
        return _report(self._knowledge, goals, best[ended], times[ended], scores)

    def start_over(self) -> None:
        """Keep each attempt's goal, but forget its rollouts, whose rows have changed."""
        ids, self._waiting = list(self._out), self._new[:0]
        attempts = self._attempts(ids).copy()
        for name in ("best", "score", "start", "latest"):
            attempts[name] = self._new[name]
        attempts["tries"] = self._most_tries
        self._send(ids, attempts)

    def get_state(self) -> dict[str, Any]:
        """Return the attempts that have not ended."""
        ids = sorted(self._out)
        attempts = np.concatenate([self._attempts(ids), self._waiting])
        columns = {name: attempts[name] for name in self._new.dtype.fields or ()}
        return {"out": np.array(ids, dtype=np.int64), "columns": columns}

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Go back to what `get_state` returned."""
        columns: Columns = state["columns"]
        attempts, ids = self._new.repeat(len(columns["goal"])), state["out"].tolist()
        for name, column in columns.items():
            attempts[name] = column
        self._out, self._waiting = {}, attempts[len(ids) :]
        if self._moves_on:  # Format 1 did not say which copy an attempt waits for.
            self._waiting = self._waiting[self._waiting["trial"] != _NONE]
        self._send(ids, attempts[: len(ids)])

    def _send(self, ids: Sequence[int], attempts: NDArray[np.void]) -> None:
        self._out.update(zip(ids, attempts.view(f"V{attempts.itemsize}").tolist(), strict=True))

    def _attempts(self, ids: Sequence[int]) -> NDArray[np.void]:
        return np.frombuffer(b"".join([self._out[trial] for trial in ids]), self._new.dtype)


class ActionLoop:
    """Chooses actions, by how the forward model's errors fall (R-IAC; Baranes & Oudeyer, IV-F).

    Each action is its own attempt.
    """

    def __init__(self, knowledge: Knowledge, view: Window, table: Table) -> None:
        self._knowledge, self._view, self._table = knowledge, view, table

    def propose(
        self, ids: Sequence[int], contexts: Floats, view: Window, copies: Sequence[Copy]
    ) -> tuple[Floats, None]:
        """Return an action for each new trial, and no goal."""
        return _select(self._knowledge, len(ids), view)[0], None

    def score(self, results: Results) -> Floats:
        """Return minus the squared error of a prediction made before learning from them."""
        view, (actions, contexts, scores), outcomes = self._view, results.attempts, results.outcomes
        if self._knowledge.regions is None and not self._knowledge.parts["selector"].has("learn"):
            return np.full(len(actions), np.nan)  # Nothing would act on it.

        def score(rows: Any) -> Floats:
            predicted = view.predict(actions[rows], contexts[rows])
            if self._knowledge.scores is not None:  # The prediction stands in for a goal.
                measure, shape = self._knowledge.parts["interest"], (len(predicted),)
                scores[rows] = measure.array("score", shape, predicted, outcomes[rows], view)
            return -(view.goal_space.distance(predicted, outcomes[rows]) ** 2)

        return results.scored(score)

    def conclude(self, results: Results, competences: Floats, rows: Ints, times: Floats) -> Floats:
        """Return the competence and time of each that has one."""
        scored = ~np.isnan(competences)
        points = self._view.space.clip(results.attempts[0][scored])
        scores = results.attempts[2][scored]
        return _report(self._knowledge, points, competences[scored], times[scored], scores)

    def collect(self, ids: Sequence[int], rows: slice | Ints) -> list[Floats]:
        """Return the actions and contexts of these pending trials, and room for their scores."""
        tried = self._table.take(rows, ("unit_action", "unit_context"))
        return [*tried.values(), np.zeros(len(ids))]

    def start_over(self) -> None:
        """Nothing outlasts a trial."""

    def get_state(self) -> None:
        """Nothing outlasts a trial."""

    def set_state(self, state: Any) -> None:
        """Nothing outlasts a trial."""


def _columns_read(judge: Hosted, table: Table) -> list[int]:
    """Return where the dimensions that a competence reads are, in an outcome beside its action."""
    names = [*table.goal_space.labels("outcome"), *table.action_space.labels("action")]
    wanted = judge.declared("reads") if judge.has("assess") else ()
    for name in wanted:
        if name not in names:
            raise InputError(
                f'The {judge.part} asks for "{name}", which is no dimension of the outcome or the '
                f"action.{suggestion(name, names)} They are: {', '.join(names):.200}."
            )
    return [names.index(name) for name in wanted]


def _select(knowledge: Knowledge, n: int, view: Window) -> tuple[Floats, Ints | int]:
    selector = knowledge.parts["selector"]
    chosen = selector.call("select", n, view)
    starts: Ints | int = _NONE
    if isinstance(chosen, Goals):
        starts = selector.checked("select", (n,), chosen.starts).astype(int)
        chosen = chosen.points
        if np.count_nonzero((starts < _NONE) | (starts >= len(view.memory))):
            raise selector.fault("returned a start that is neither a row of the memory nor −1")
    return view.limits.confine(selector.checked("select", (n, view.space.dim), chosen)), starts


def _report(
    knowledge: Knowledge,
    points: Floats,
    competences: Floats,
    times: Floats,
    scores: Floats,
) -> Floats:
    """Tell the regions and the selector how finished attempts went."""
    finished = np.array([competences, times]).T
    if len(finished):
        knowledge.finished.extend(finished)
        judged = competences
        if knowledge.scores is not None:
            judged = np.where(scores > -np.inf, scores, 0.0)  # Begun under another measure.
            knowledge.scores.extend(np.array([judged, times]).T)
        if knowledge.regions is not None:
            knowledge.regions.add(points, judged, times)
        knowledge.parts["selector"].call("learn", points, competences.copy())
    return finished
