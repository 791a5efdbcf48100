"""What happens between a result and the next proposal, in the unit box and with checked input."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from autotelic.arrays import Floats, Ints
from autotelic.explorer.choosing import draw_groups, interest_of_groups
from autotelic.explorer.copies import Copies, Copy
from autotelic.explorer.groups import Group
from autotelic.explorer.loops import GoalLoop, Results
from autotelic.explorer.recipe import Recipe
from autotelic.host.building import Hosted, stream
from autotelic.host.parts import Part
from autotelic.trials.table import SUCCEEDED, Table, Told

_SHARED = ("interest", "maturation", "limits", "metric")
"""With groups, the parts that stand above them."""
_HORIZON_PER_REPEAT = 20
"""So that trying actions twice, like the warm-up, takes at most a tenth of the horizon."""
_IMPROVISED = "\n"
"""The name of a group that is made for an occasion."""


@attrs.frozen(kw_only=True)
class Setup:
    """All that a learner is built from, beside its table."""

    recipe: Recipe
    seed: np.random.SeedSequence
    origin: Floats
    horizon: int
    _unlearned: dict[str, Any] = attrs.field(init=False, factory=dict)
    """The state in which each part that was passed as an object arrived."""

    def group(
        self, name: str, dimensions: Sequence[int], table: Table, wanted: Mapping[str, Part]
    ) -> Group:
        """Build a group whose parts have learned nothing. The one with no name is the whole."""
        # The seed is not saved, and what is made for an occasion must be the same after loading.
        parts, seed = {}, np.random.SeedSequence(0) if name == _IMPROVISED else self.seed
        for kind, given in wanted.items():
            part = given
            if part.is_object and name:
                part = attrs.evolve(part, target=copy.deepcopy(part.target))
            parts[kind] = Hosted(part, stream(seed, f"{kind} {name}".strip()))
            if part.is_object and kind in self._unlearned:
                own = copy.deepcopy(self._unlearned[kind])
                parts[kind].set_state({"rng": None, "own": own})
            elif part.is_object:
                self._unlearned[kind] = parts[kind].copy_state()["own"]
        explores = self.recipe.method.explores
        shared: Any = {"explores": explores, "origin": self.origin, "horizon": self.horizon}
        return Group(
            name,
            dimensions,
            table,
            parts,
            choosy=bool(name) and bool(table.goal_space.groups),
            **shared,
        )


class Learner:
    """A table, and the groups that learn from it.

    Attributes:
        whole: All dimensions of the outcome. It keeps the clock.
        groups: Those that goals are chosen in: the goal space's, or else just the whole.
    """

    def __init__(self, setup: Setup, table: Table) -> None:
        self.setup, self.table = setup, table
        self.rng = stream(setup.seed, "warmup")
        space = table.goal_space
        named = space.groups if setup.recipe.method.explores == "goals" else {}
        parts = setup.recipe.parts_for(grouped=bool(named))
        self._own_parts = {kind: part for kind, part in parts.items() if kind != "maturation"}
        above = {kind: part for kind, part in parts.items() if kind in _SHARED or not named}
        self.whole = setup.group("", range(space.dim), table, above)
        self.groups = [setup.group(name, named[name], table, self._own_parts) for name in named]
        twice = min(setup.recipe.method.twice, setup.horizon // _HORIZON_PER_REPEAT)
        self._twice = twice if named and not table.context_space else 0
        self._all = [self.whole, *self.groups]
        self.groups = self.groups or [self.whole]
        self._improvised: tuple[Group, int] | None = None
        follows = table.context_space and setup.recipe.method.explores == "goals"
        self._copies = Copies(self.whole.view.origin) if follows else None

    def propose(self, n: int, contexts: Floats) -> slice:
        """Add n pending trials to the table, and return their rows."""
        table, knowledge = self.table, self.whole.knowledge
        ids, starts = range(table.asked, table.asked + n), table.encode_contexts(contexts)
        spent = table.successes + table.failures + len(table.pending)
        owed = max(self.setup.recipe.warmup - spent, 2 * self._twice - table.asked, 0)
        random = min(owed, n) if table.successes else n
        allowed, actions = knowledge.limits.actions, np.empty((n, table.action_space.dim))
        if random:
            actions[:random] = allowed.sample(self.rng, random)
            self._repeat_first(actions[:random], ids.start)
        chosen = table.blank(n, ("group", "goal"))
        copies = self._copies.match(n) if self._copies else []
        for number, share, own in self._share_out(ids, random, copies):
            group, chosen["group"][share] = self.groups[number], number
            moved = (
                [copies[trial - ids.start].seen(group.columns) for trial in own] if copies else []
            )
            proposed, goals = group.loop.propose(own, starts[share], group.exploring, moved)
            actions[share] = allowed.clip(proposed)
            if goals is not None:
                chosen["goal"][_cells(share, group)] = group.space.from_unit(goals)
        if self._copies:
            self._copies.send(ids, copies)
        actions = table.action_space.from_unit(actions)
        return table.add(
            ids, {**table.tried(actions, contexts), **chosen, "clock": knowledge.clock}
        )

    def learn(self, told: Told) -> None:
        """Score the results of pending trials, record them, and let every part learn from them."""
        if not told.ids:
            return
        table, time, known = self.table, self.table.time, self.table.successes
        shares = self._by_chooser(told)
        competences = told.results["competence"] = table["competence"][told.rows].copy()
        times, seen = np.arange(time + 1.0, time + 1 + len(told.ids)), []
        try:
            for group, places, own in shares:
                competences[places] = group.loop.score(own)
            if known:
                seen = [
                    (g, self._hindsight(g, told, times)) for g in self.groups if g.has_hindsight
                ]
        finally:  # Whatever a component does, the robot's work is kept.
            rows = table.record(told)
        if self._copies:
            self._copies.receive(told.ids, told.results["unit_outcome"], told.succeeded.tolist())
        grown = [group for group in self._all if group.admit()]
        ended = [
            group.loop.conclude(
                own, competences[places], group.own_rows(rows[places]), times[places]
            )
            for group, places, own in shares
        ]
        for group, scores in seen:
            group.add_scores(scores)
        finished = ended[0] if len(ended) == 1 else np.concatenate([np.empty((0, 2)), *ended])
        if self.whole is not self.groups[0]:
            self.whole.knowledge.finished.extend(finished := finished[finished[:, 1].argsort()])
        for group in grown:
            group.learn()
        self.advance_clock(finished[:, 0])

    def advance_clock(self, competences: Floats) -> None:
        """Ask the schedule for the time, given the competences of the goals that just ended."""
        view = self.whole.view
        if view.clock < 1:
            schedule = self.whole.parts["maturation"]
            clock = schedule.number("advance", competences.copy(), view)
            if not view.clock <= clock <= 1:
                raise schedule.fault(
                    f"moved the clock from {view.clock} to {clock}, "
                    "but it may only go forwards, and no further than 1"
                )
            for group in self._all:
                group.set_clock(clock)

    def group_of(self, dimensions: Collection[int], *, learned: bool = True) -> Group:
        """Return a group with just these dimensions, in some order.

        One that is not explored is made for the occasion, and kept until another is needed. Its
        models are trained only if `learned` asks for that.
        """
        for group in self.groups:
            if {*group.dimensions} == {*dimensions}:
                return group
        if self._improvised and self._improvised[0].dimensions == sorted(dimensions):
            group, seen = self._improvised
        else:
            group = self.setup.group(_IMPROVISED, sorted(dimensions), self.table, self._own_parts)
            seen = 0
        group.admit()
        if learned and seen < self.table.successes:
            group.learn()
            seen = self.table.successes
        self._improvised = group, seen
        return group

    def stir(self, digest: int) -> None:
        """Move all random numbers on, by an amount that depends on what was observed.

        Otherwise a program that starts afresh and observes its log would repeat its proposals.
        """
        for rng in [self.rng, *(part.rng for group in self._all for part in group.parts.values())]:
            if rng and isinstance(rng.bit_generator, np.random.PCG64):
                rng.bit_generator.advance(digest)

    def without(self, rows: Ints) -> "Learner":
        """Return a learner that has never seen the outcomes of these rows, which it withdraws."""
        table, state = self.table, copy.deepcopy(self.get_state())
        ids, learned = table["id"][rows].tolist(), rows[table["status"][rows] == SUCCEEDED]
        new = Learner(self.setup, table.without(rows))
        if len(learned):
            for old, group in zip(state["groups"], new._all, strict=True):
                old["members"] = (
                    None  # The rows have changed, and an idle one may now be the first.
                )
                for kind, part in old["parts"].items():
                    if kind != "maturation":  # The clock cannot go back.
                        part["own"] = group.parts[kind].get_state()["own"]
        new.set_state(state)
        if new._copies:
            new._copies.receive(ids, table["unit_outcome"][rows], [False] * len(ids))
        # A goal's competence is the best of all its rollouts, so one bad rollout spoils it.
        goals = {goal.tobytes() for goal in table["goal"][learned] if not np.isnan(goal).all()}
        spoiled = [goal.tobytes() in goals for goal in table["goal"]]
        times = np.union1d(table["time"][learned], table["time"][spoiled])
        for group in new._all:
            group.loop.collect(ids, rows)
            if len(learned):
                group.forget(times[times > 0])
                if new.table.successes:
                    group.learn()
        return new

    def get_state(self) -> dict[str, Any]:
        """Return all that it knows, but for the table."""
        state = {"rng": self.rng.bit_generator.state, "groups": [g.get_state() for g in self._all]}
        return {**state, "copies": self._copies.get_state()} if self._copies else state

    def set_state(self, state: Mapping[str, Any]) -> None:
        """Bring a new learner to what `get_state` returned."""
        self.rng.bit_generator.state = state["rng"]
        if self._copies and "copies" in state:
            self._copies.set_state(state["copies"])
        for group, own in zip(self._all, state["groups"], strict=True):
            group.set_state(own)

    def interest(self) -> Floats:
        """Return the interest of each group."""
        return interest_of_groups(self.groups, self.whole.parts.get("interest"))

    def _repeat_first(self, actions: Floats, first: int) -> None:
        """Make each odd one of the very first trials repeat the one before it."""
        for trial in range(first | 1, min(first + len(actions), 2 * self._twice), 2):
            if trial > first:
                actions[trial - first] = actions[trial - first - 1]
            elif np.isfinite(
                last := self.table["unit_action"][self.table["id"] == trial - 1]
            ).all():
                actions[:1] = last

    def _hindsight(self, group: Group, told: Told, times: Floats) -> Floats:
        """Return what a group's measure makes of the rollouts that other groups chose."""
        others = told.succeeded & (self.table["group"][told.rows] != self.groups.index(group))
        if not others.any():
            return np.empty((0, 2))
        outcomes = told.results["unit_outcome"][others][:, group.columns]
        return group.in_hindsight(outcomes, times[others])

    def _share_out(
        self, ids: range, first: int, copies: Sequence[Copy]
    ) -> list[tuple[int, Any, Sequence[int]]]:
        """Give the new trials from `first` on to groups: each one's number, places and ids."""
        if first == len(ids):
            return []
        if len(self.groups) == 1:
            return [(0, slice(first, None), ids[first:])]
        by_lot = self.setup.recipe.method.any_group
        drawn = draw_groups(self.interest(), by_lot, len(ids) - first, self.rng)
        for number, group in enumerate(self.groups if copies else ()):
            if isinstance(group.loop, GoalLoop):  # A copy keeps its goal, and so its group.
                drawn[group.loop.awaits(copies[first:]) >= 0] = number
        return list(_split(ids, np.concatenate([np.full(first, -1), drawn])))

    def _by_chooser(self, told: Told) -> list[tuple[Group, Any, Results]]:
        """Give each group the results of the trials that it chose, with their places in `told`."""
        outcomes, shares = told.results["unit_outcome"], []
        for number, share, ids in _split(told.ids, self.table["group"][told.rows]):
            group = self.groups[number]
            rows = told.rows if isinstance(share, slice) else np.r_[told.rows][share]
            attempts = group.loop.collect(ids, rows)
            own = Results(
                attempts, outcomes[_cells(share, group)], told.succeeded[share], told, share
            )
            shares.append((group, share, own))
        return shares


def _split(ids: Sequence[int], groups: Ints) -> Iterator[tuple[int, Any, Sequence[int]]]:
    """Yield each group's number, with the places and ids of its trials. −1 is no group."""
    numbers = {*groups.tolist()}
    for number in sorted(numbers - {-1}):
        if len(numbers) == 1:
            yield number, slice(None), ids
        else:
            places = np.flatnonzero(groups == number)
            yield number, places, [ids[place] for place in places.tolist()]


def _cells(rows: Any, group: Group) -> tuple[Any, Any]:
    """Return the index of a group's dimensions in some rows of whole outcomes."""
    sliced = isinstance(rows, slice) or isinstance(group.columns, slice)
    return rows if sliced else rows[:, None], group.columns
