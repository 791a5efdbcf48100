"""Checks for environments. They spend few rollouts, and never have two robots open at once."""

import contextlib
import copy
import json
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from autotelic.arrays import Floats
from autotelic.conformance.subjects import Subject
from autotelic.conformance.violations import during, require
from autotelic.errors import ComponentError
from autotelic.rows import as_rows
from autotelic.runs.goal_sets import goal_spaces, own_goals, widened
from autotelic.runs.robot import Robot
from autotelic.spaces import Box
from autotelic.storage.files import pack, unpack
from autotelic.storage.saving import state_of

_ROWS = 3
_REPEATS = 8
_TIMED_ROWS = 50
"""A change may show only in some rollouts."""
_ROUNDING = 1e-6
_FAILURE = 1e30
"""How far a failed trial is from any outcome."""


@contextlib.contextmanager
def built(subject: Subject, cores: int = 1, *, at_start: bool = True) -> Iterator[Robot]:
    """Build the environment, always with the same seed, and close it afterwards."""
    with contextlib.closing(Robot(subject.part, np.random.default_rng(0), cores)) as robot:
        if at_start:
            robot.set_time(0)
        yield robot


def some_actions(robot: Robot, seed: int = 0) -> Floats:
    """Return a small batch, or one action for a real robot."""
    return robot.action_space.sample(np.random.default_rng(seed), 1 if robot.is_real else _ROWS)


def check_rollout(subject: Subject) -> None:
    """rollout() turns any (n, d) actions within their bounds into (n, k) outcomes.

    Return a row for each action, even when there is only one. For a trial that fails, return a row
    of NaN. Only a real robot, which gets one action at a time, may raise instead.
    """
    with built(subject) as robot:
        space = robot.action_space
        actions = space.sample(np.random.default_rng(0), _ROWS)
        extremes = np.unique(space.clip(np.array([space.low, space.high, 0 * space.low])), axis=0)
        batches = {"random actions": actions, "actions at the bounds and at zero": extremes}
        if not robot.is_real:
            batches |= {"a batch of 1": actions[:1], "duplicate actions": actions[[0, 0]]}
        finite = False
        for name, batch in batches.items():
            with during(name):
                finite |= bool(np.isfinite(outcomes_of(robot, batch)).all(axis=1).any())
        require(finite, "Every outcome was NaN or infinite.")


def check_attributes(subject: Subject) -> None:
    """Whichever of origin, test_goals, test_contexts, units and tolerance it has fit its spaces.

    Correct the attribute or remove it. See `help(autotelic.Environment)`.
    """
    with built(subject) as robot:
        space, starts = robot.goal_space, robot.context_space
        if (origin := robot.optional("origin")) is not None:
            as_rows(origin, "origin", space.dim, 1)
        tested = own_goals(robot)
        for name, tests in tested.items():
            on, whose = goal_spaces(space)[name], f' for "{name}"' * bool(name)
            inside = _inside(tests.goals[:, on], space.select(on))
            require(inside, f"Some test goals{whose} lie outside goal_space.")
            if starts and tests.contexts is not None:
                inside = _inside(tests.contexts, starts)
                require(inside, f"Some test contexts{whose} lie outside context_space.")
        paired = bool(tested) or not starts or robot.optional("test_contexts") is None
        require(paired, "test_contexts does not have one row for each test goal.")
        if (units := robot.optional("units")) is not None:
            texts = not isinstance(units, str) and all(isinstance(unit, str) for unit in units)
            require(texts and len(units) == space.dim, f"units is not {space.dim} texts: {units!r}")
        if (tolerance := robot.optional("tolerance")) is not None:
            sound = isinstance(tolerance, numbers.Real) and float(tolerance) >= 0
            require(sound, f"tolerance is not one number of at least 0: {tolerance!r}")


def check_actions_unchanged(subject: Subject) -> None:
    """rollout() leaves the actions that it is given as they were.

    Work on a copy: write `actions = actions * 2` for `actions *= 2`.
    """
    with built(subject) as robot:
        actions = some_actions(robot, 2)
        robot.contexts(len(actions))
        with contextlib.suppress(*[ComponentError] * robot.is_real):  # That is a failed trial.
            robot.call("rollout", actions)
        require(np.array_equal(actions, some_actions(robot, 2)), "The actions were changed.")


def check_repeatable(subject: Subject) -> None:
    """The same seed gives the same outcomes, on any number of cores.

    Draw noise from the constructor keyword `rng`. If it cannot repeat itself exactly, set
    `tolerance` to how far its outcomes vary.
    """
    outcomes = []
    for cores in (1, 2):
        with built(subject, cores) as robot:
            outcomes.append(outcomes_of(robot, some_actions(robot)))
    _require_alike(robot, outcomes[0], outcomes[1], "Two environments with one seed")


def check_state(subject: Subject) -> None:
    """A new environment that is given an old one's state goes on as the old one does.

    Reset the simulator before each rollout, or define get_state() and set_state(state) for all that
    carries over, as JSON values and arrays.
    """
    with built(subject) as robot:
        outcomes_of(robot, some_actions(robot, 1))
        arrays: dict[str, Any] = {}
        text = json.dumps(pack(copy.deepcopy(state_of(robot)), arrays))
        expected = outcomes_of(robot, some_actions(robot))
    with built(subject) as robot:
        robot.set_state(unpack(json.loads(text), arrays))
        outcomes = outcomes_of(robot, some_actions(robot))
    _require_alike(robot, expected, outcomes, "The old and the new environment")


def check_time(subject: Subject) -> None:
    """After set_time(n), if it has that, it is the same world whatever times came before.

    Work out the world from that number alone. A resumed run jumps to its time, and so do tests.
    """
    with built(subject) as robot:
        if not robot.has("set_time"):
            return
    rising = [0, *(10**power for power in range(9))]
    for times in (rising, rising[::-1]):
        outcomes = []
        for told in (times, times[-1:]):
            with built(subject, at_start=False) as robot:
                for time in told:
                    robot.set_time(time)
                actions = robot.action_space.sample(np.random.default_rng(0), _TIMED_ROWS)
                outcomes.append(outcomes_of(robot, actions))
        who = (
            f"An environment that set_time() took from {times[0]:,} to {times[-1]:,}, "
            "and one that was given only the last time,"
        )
        _require_alike(robot, outcomes[0], outcomes[1], who)


def check_batch_equals_singles(subject: Subject) -> None:
    """A batch gives the outcomes of its rollouts one by one, within its tolerance and its noise.

    Keep rows apart: give each mean, sum and norm an axis. If rounding varies with the batch, set
    `tolerance` to how far that moves an outcome.
    """
    with built(subject) as robot:
        actions, start = some_actions(robot), robot.copy_state()
        contexts = robot.contexts(_ROWS)
        together = outcomes_of(robot, actions)
    with built(subject) as robot:
        # A batch of 1 moves the first copy, which stands for the others only if it can be placed.
        rows = range(_ROWS if contexts is None or robot.has("set_contexts") else 1)

        def one_by_one(afresh: bool) -> Floats:
            outcomes = []
            for i in rows:
                if afresh:
                    robot.set_state(copy.deepcopy(start))
                robot.place(None if contexts is None else contexts[[i]], 1)
                outcomes.append(outcomes_of(robot, actions[[i]])[0])
            return _misses(robot, together[rows], np.array(outcomes))

        # One that changes as it works may take a batch's rows in turn or all at once.
        misses = one_by_one(afresh=False)
        if misses.any() and robot.has("get_state"):
            misses = min(misses, one_by_one(afresh=True), key=np.max)
        if misses.any() and (noise := _noise(robot, contexts)):
            # The middle row, because a rare slip may strike one row and none of the repeats.
            misses = np.maximum(np.sort(misses)[[len(misses) // 2]] - 3 * noise, 0)
    require(
        not misses.any(),
        f"The outcomes were {misses.max():.3g} further apart than tolerance and noise allow.",
    )


def check_contexts(subject: Subject) -> None:
    """contexts(n), if it has contexts, says where each copy is, and row i moves only copy i.

    Keep a row of state for each copy, within context_space. Reading it must not change it.
    """
    with built(subject) as robot:
        if not (space := robot.context_space):
            return

        copies = robot.at_once(_ROWS)

        def now() -> Floats:
            contexts = robot.array("contexts", (copies, space.dim), copies).copy()
            require(_inside(contexts, space), f"{contexts.tolist()} lie outside context_space.")
            return contexts

        start = now()
        if robot.is_real:  # It has one body, whose sensors never read the same twice.
            outcomes_of(robot, some_actions(robot, 4))
            now()
            robot.place(start, 1)
            return
        require(np.array_equal(start, now()), "Two calls of contexts(n) gave two answers.")
        outcomes_of(robot, some_actions(robot))
        moved = now()
        outcomes_of(robot, some_actions(robot, 1)[:1])
        require(np.array_equal(moved[1:], now()[1:]), "A batch of 1 moved the other copies.")
        if robot.has("set_contexts"):
            robot.place(moved[::-1], _ROWS)
            placed = np.allclose(now(), moved[::-1], atol=_ROUNDING)
            require(placed, "After set_contexts(contexts), the copies are somewhere else.")


def check_frames(subject: Subject) -> None:
    """frames(), if it has that, gives RGB images of one size.

    Return at least one array of uint8, each of shape (height, width, 3). A goal for one group is
    NaN in the other dimensions: leave those unmarked.
    """
    with built(subject) as robot:
        if robot.has("frames"):
            space, on = robot.goal_space, next(iter(goal_spaces(robot.goal_space).values()))
            (goal,) = widened(space.sample(np.random.default_rng(0), 1)[:, on], on, space.dim)
            frames = map(np.asarray, robot.call("frames", some_actions(robot, 5)[0], goal))
            sorts = sorted({(frame.shape, frame.dtype.name) for frame in frames})
            sound = len(sorts) == 1 and sorts[0][0][2:] == (3,) and sorts[0][1] == "uint8"
            require(sound, f"Their shapes and types: {sorts or 'there were none'}.")


def outcomes_of(robot: Robot, actions: Floats) -> Floats:
    """Roll out as a run does, but without forgiving a simulator an exception."""
    robot.contexts(robot.at_once(len(actions)))
    if robot.is_real:
        return robot.rollout(actions)
    outcomes = robot.call("rollout", actions.copy())
    shape = (len(actions), robot.goal_space.dim)
    return robot.checked("rollout", shape, outcomes, finite=False).copy()


def _misses(robot: Robot, first: Floats, second: Floats) -> Floats:
    """Return how far beyond the tolerance each pair of outcomes is. Two failures are alike."""
    ours, theirs = (np.isfinite(outcomes).all(axis=1) for outcomes in (first, second))
    gaps = np.where(ours == theirs, 0.0, _FAILURE)
    both = ours & theirs
    gaps[both] = robot.goal_space.distance(first[both], second[both])
    allowed = (robot.optional("tolerance") or 0) + _ROUNDING * robot.goal_space.width.max()
    return np.maximum(gaps - allowed, 0)


def _require_alike(robot: Robot, first: Floats, second: Floats, who: str) -> None:
    row = (misses := _misses(robot, first, second)).argmax()
    require(not misses.any(), f"{who} gave {first[row]} and {second[row]} for one action.")


def _noise(robot: Robot, contexts: Floats | None) -> float:
    """Return how far the outcomes of one batch move when it is repeated."""
    repeats = []
    for _ in range(_REPEATS):
        robot.place(contexts, _ROWS)
        repeats.append(outcomes_of(robot, some_actions(robot)))
    return float(max(_misses(robot, repeats[0], other).max() for other in repeats))


def _inside(points: Floats, space: Box) -> bool:
    return bool(np.allclose(space.distance(space.clip(points), points), 0, atol=_ROUNDING))
