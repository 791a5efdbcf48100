"""Finds test goals by moving the robot, where neither a file nor the environment gives any."""

import itertools
from typing import Any

import numpy as np
import scipy

from autotelic.arrays import Bools, Floats, Ints
from autotelic.config.run_config import DEFAULT_SEARCH, RunConfig
from autotelic.errors import ComponentError
from autotelic.repeating import REPEATS, misses_on_repeating
from autotelic.runs.goal_sets import SEED, GoalSet, count_for_each, goal_spaces
from autotelic.runs.lending import Lender, Mover
from autotelic.runs.robot import Robot, succeeded
from autotelic.spaces import Box

_BATCH = 50
_JITTER = 1e-3
_ATTEMPTS = 10
STILL = 1e-6
"""In the unit box, outcomes this near differ only by rounding in single precision."""
_MOSTLY_NOISE = 0.5
"""A group is noise if an action's repeat misses by this share of what another action does, in mean
squares. For pure noise the share is 1, give or take 0.15 over a batch, and without noise 0."""

_NEVER_MOVED = "it never moved in the search for test goals"
_NOISE = "it is noise: the same action does not give the same outcome again"
_OUTSIDE = "the search for test goals found no outcome inside its bounds"


def most_goals(config: RunConfig, space: Box) -> int:
    """Return the most test goals that `search_goals` finds."""
    groups = len(goal_spaces(space))
    return groups * count_for_each(config, groups)


def search_cost(config: RunConfig, space: Box, *, real: bool, has_contexts: bool) -> int:
    """Return the most rollouts that `search_goals` takes."""
    groups, search = len(goal_spaces(space)), config.evaluation.search
    count = count_for_each(config, groups)
    repeats = min(count, _BATCH) if space.groups else 0
    if has_contexts:
        return count + repeats if real else _ATTEMPTS * count + 2 * repeats
    if real:
        return search or count + repeats
    return (search or DEFAULT_SEARCH) + groups * REPEATS * (count + count // 4)


def search_goals(config: RunConfig, lender: Lender) -> GoalSet:
    """Find reachable, spread-out goals, in a way that no run's seed or method affects."""
    robot, rollouts = lender.robot, config.evaluation.search
    count = count_for_each(config, len(robot.goal_space.groups))
    for attempt in itertools.count():
        search, moves = _Search(robot, count, np.random.default_rng(SEED + attempt)), lender.moves
        if robot.context_space and not robot.is_real:
            found = search.from_fresh_contexts(lender)
        else:
            with lender.lent(f"search {attempt + 1}", 0) as mover:
                if robot.is_real and (rollouts is None or robot.context_space):
                    found = search.from_random_moves(mover)
                else:
                    found = search.by_novelty(mover, rollouts or DEFAULT_SEARCH)
        if found:
            return GoalSet.joined(robot.goal_space, found, search.untested)
        # The journal may hold only a search that failed before the robot was mended.
        if not robot.is_real or lender.moves > moves:
            break
    if {*search.untested.values()} != {_OUTSIDE}:
        reasons = "".join(f'\n  "{name}": {why}' for name, why in search.untested.items())
        raise ComponentError(
            f"No group of the {robot.part} has a goal that it can reach twice:{reasons:.1000}\n"
            "Give it test_goals, raise evaluation.search, or set evaluation.count = 0."
        )
    raise ComponentError(
        f"The {robot.part} gave no finite outcome inside its goal space, so there is nothing "
        "to test on. Check its rollout() and its goal_space."
    )


class _Search:
    """One attempt. Each of its three ways returns the goals of each group that has any.

    Attributes:
        untested: The reason for each group that has none.
    """

    def __init__(self, robot: Robot, count: int, rng: np.random.Generator) -> None:
        self._robot, self._count, self._rng = robot, count, rng
        self._space, self._groups = robot.goal_space, goal_spaces(robot.goal_space)
        self._boxes = {name: self._space.select(each) for name, each in self._groups.items()}
        self._can_repeat = bool(self._space.groups) and (
            not robot.context_space or robot.has("set_contexts")
        )
        """Whether there are groups to judge, and an action can be tried twice from one start."""
        self.untested: dict[str, str] = {}

    def by_novelty(self, mover: Mover, rollouts: int) -> dict[str, GoalSet]:
        """Vary the actions whose outcomes lie farthest from others, in each group in turn."""
        space, unit, rng = self._robot.action_space, self._robot.action_space.unit, self._rng
        actions, outcomes = np.empty((0, space.dim)), np.empty((0, self._space.dim))
        rounds = rollouts // _BATCH
        for done in range(rounds):
            tried = unit.sample(rng, _BATCH)
            if done == 1 and self._can_repeat:
                self._rule_out_noise(outcomes, mover.rollout(space.from_unit(actions)))
                continue
            if done >= rounds // 5 and len(parents := actions[self._sparsest(outcomes)]):
                sizes = 10 ** rng.uniform(-2, -0.7, (_BATCH, 1))
                tried = unit.clip(parents + sizes * rng.standard_normal(parents.shape))
            actions = np.vstack([actions, tried])
            outcomes = np.vstack([outcomes, mover.rollout(space.from_unit(tried))])
        found = {}
        for name, rows in self._usable(outcomes).items():
            ends = self._space.clip(outcomes[rows])
            points = self._space.to_unit(ends)[:, self._groups[name]]
            if self._robot.is_real:
                kept = farthest_first(points, self._count)
            else:
                kept = farthest_first(points, self._count + self._count // 4)
                kept = kept[self._repeatable(mover, name, actions[rows][kept], ends[kept])]
            found[name] = GoalSet(ends[kept], None).projected(self._groups[name])
        return found

    def from_random_moves(self, mover: Mover) -> dict[str, GoalSet]:
        """Return where a real robot goes on random actions, and from where if it can be placed."""
        robot = self._robot
        actions = robot.action_space.sample(self._rng, self._count)

        def moves(actions: Floats, contexts: Floats | None) -> GoalSet:
            starts: list[Any] = []
            ends = []
            for i, action in enumerate(actions):
                starts.append(mover.place(None if contexts is None else contexts[[i]], 1))
                ends.append(mover.rollout(action[None]))
            placeable = robot.context_space and robot.has("set_contexts")
            return GoalSet(np.vstack(ends), np.vstack(starts) if placeable else None)

        found = moves(actions, None)
        if self._can_repeat:
            again = moves(actions[:_BATCH], found.contexts)
            self._rule_out_noise(found.goals[:_BATCH], again.goals)
        usable = self._usable(found.goals).items()
        return {name: found.rows(rows).projected(self._groups[name]) for name, rows in usable}

    def from_fresh_contexts(self, lender: Lender) -> dict[str, GoalSet]:
        """Copy i starts each test where it starts here, so what it reaches here is a fair goal."""
        robot, count = self._robot, self._count
        if self._can_repeat:
            with lender.lent("search", 0) as mover:
                actions = robot.action_space.sample(self._rng, min(count, _BATCH))
                starts, first = mover.contexts(len(actions)), mover.rollout(actions)
                mover.place(starts, len(actions))
                self._rule_out_noise(first, mover.rollout(actions))
        names = [name for name in self._groups if name not in self.untested]
        goals = {name: np.full((count, self._space.dim), np.nan) for name in names}
        for _ in range(_ATTEMPTS):
            with lender.lent("search", 0) as mover:
                contexts = mover.contexts(count)
                outcomes = mover.rollout(robot.action_space.sample(self._rng, count))
            for name, own in goals.items():
                new = np.isnan(own[:, 0]) & self._inside(name, outcomes)
                own[new] = outcomes[new]
            if not any(np.isnan(own).any() for own in goals.values()):
                break
        placeable, found = robot.has("set_contexts"), {}
        for name, own in goals.items():
            if not placeable:  # Goal i is for copy i, so the goals end at the first gap.
                own[np.logical_or.accumulate(np.isnan(own[:, 0]))] = np.nan
            if len(rows := self._rows(name, own)):
                part = GoalSet(own, contexts if placeable else None)
                found[name] = part.rows(rows).projected(self._groups[name])
        return found

    def _inside(self, name: str, outcomes: Floats) -> Bools:
        box, points = self._boxes[name], outcomes[:, self._groups[name]]
        with np.errstate(invalid="ignore", over="ignore"):
            within = box.distance(box.clip(points), points) <= 1e-9 * box.widest
        return within & succeeded(self._space, outcomes)

    def _rows(self, name: str, outcomes: Floats) -> Ints:
        """Return the outcomes that may be a group's goals. If there are none, note why."""
        rows = np.flatnonzero(self._inside(name, outcomes))
        points = self._boxes[name].to_unit(outcomes[:, self._groups[name]][rows])
        if self.untested.get(name) != _NOISE:
            self.untested.pop(name, None)
            if not len(rows):
                self.untested[name] = _OUTSIDE
            elif name and self._count > 1 and np.ptp(points, axis=0).max() <= STILL:
                self.untested[name] = _NEVER_MOVED
        return rows[:0] if name in self.untested else rows

    def _usable(self, outcomes: Floats) -> dict[str, Ints]:
        return {name: rows for name in self._groups if len(rows := self._rows(name, outcomes))}

    def _rule_out_noise(self, first: Floats, again: Floats) -> None:
        """Note the groups that two tries of the same actions show to be noise."""
        both = succeeded(self._space, first) & succeeded(self._space, again)
        first, again = self._space.to_unit(first[both]), self._space.to_unit(again[both])
        for name, each in self._groups.items() if len(first) > 1 else ():
            squares = self._boxes[name].unit.distance(first[:, None, each], again[:, each]) ** 2
            same, other = squares.diagonal().mean(), squares[~np.eye(len(first), dtype=bool)].mean()
            if same > max(_MOSTLY_NOISE * other, STILL**2):
                self.untested[name] = _NOISE

    def _sparsest(self, outcomes: Floats) -> Ints:
        """Return a batch of rows with few others near them, shared among the groups that move."""
        usable = [each for each in self._usable(outcomes).items() if len(each[1]) > 1]
        if len(usable) > _BATCH:
            usable = [usable[i] for i in self._rng.permutation(len(usable))[:_BATCH]]
        chosen = [np.empty(0, np.int64)]
        for i, (name, rows) in enumerate(usable):
            box, share = self._boxes[name], len(range(i, _BATCH, len(usable)))
            points = box.to_unit(box.clip(outcomes[:, self._groups[name]][rows]))
            if name:  # An object is mostly at rest, and a sample would miss the few that moved it.
                points, distinct = np.unique(points, axis=0, return_index=True)
                rows = rows[distinct]
            sample = self._rng.integers(len(points), size=20 * share)
            gaps, _ = scipy.spatial.cKDTree(points).query(points[sample], min(6, len(points)))
            gaps = gaps.reshape(len(sample), -1).mean(axis=1)
            chosen.append(rows[sample[gaps.argsort()[-share:]]])
        return np.concatenate(chosen)

    def _repeatable(self, mover: Mover, name: str, actions: Floats, outcomes: Floats) -> Ints:
        """Return the rows that repeat best: flukes and lucky noise are unfair goals."""
        space, each = self._robot.action_space, self._groups[name]
        misses = misses_on_repeating(
            lambda tried: mover.rollout(tried)[:, each],
            (space, self._boxes[name]),
            space.from_unit(actions),
            outcomes[:, each],
            _JITTER,
            self._rng,
        )
        return np.sort(misses.argsort()[: self._count])  # A failure gives NaN, which sorts last.


def farthest_first(points: Floats, count: int) -> Ints:
    """Return the first row, and then each time the one farthest from those so far."""
    chosen, gaps = [0], np.linalg.norm(points - points[0], axis=1)
    while len(chosen) < count and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return np.array(chosen)
