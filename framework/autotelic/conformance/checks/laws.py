"""Checks of what is particular to one kind of part, or to a few."""

from collections.abc import Callable
from typing import ClassVar

import attrs
import numpy as np

from autotelic.arrays import Floats
from autotelic.conformance.rig import Rig, worlds_for
from autotelic.conformance.subjects import Subject
from autotelic.conformance.violations import during, require
from autotelic.conformance.worlds import AWKWARD, FAILING, LONG, ORDINARY, PLAIN
from autotelic.explorer.view import Window
from autotelic.interfaces.kinds import Goals
from autotelic.interfaces.views import View

_MARGIN = 0.1
_LESSONS = 600


def check_any_history(subject: Subject) -> None:
    """progress() and interest() are finite for any history and any number of regions.

    Return 0 where a history is too short or too flat to judge, and add 1 to counts that divide.
    """
    regions, rng = Rig(subject.part, PLAIN).explorer.view.regions, np.random.default_rng(0)
    progress = []
    for n in (0, 1, 2, 3, 10, 1_000):
        times = np.arange(1.0, n + 1)
        histories = {
            "all 0": (0 * times, times),
            "all −0.5": (0 * times - 0.5, times),
            "rising": (-1 / times, times),
            "falling": (-times, times),
            "random": (-rng.random(n), times**2),
            "in pairs that share a time": (-rng.random(n), np.ceil(times / 2)),
        }
        for name, history in histories.items():
            with during(f"{n:,} competences, {name}"):
                progress.append(regions.progress_of(*history))
    counts = np.repeat([0, 1, 2, 3, 10, 1_000], len(histories))
    for name, chosen in {
        "one empty region": slice(1),
        "regions that are all empty": counts == 0,
        "regions that all have the same progress": [-len(histories)] * 4,
        "regions of all sorts, some of them empty": slice(None),
    }.items():
        with during(name):
            regions.interest_of(np.array(progress)[chosen], counts[chosen])


def check_order_of_regions(subject: Subject) -> None:
    """A region's interest does not depend on its place in the list.

    Score each from its progress and count. Regions are renumbered, and some are only imagined.
    """
    rig = Rig(subject.part, PLAIN)
    regions, rng = rig.explorer.view.regions, np.random.default_rng(0)
    counts = np.arange(20, 32)
    progress = np.array(
        [regions.progress_of(-rng.random(n), np.arange(1.0, n + 1)) for n in counts]
    )
    drawn = rig.hosted.get_state()["rng"]
    with rig.hosted.undisturbed():
        forwards = regions.interest_of(progress, counts)
        if rig.hosted.get_state()["rng"] != drawn:  # Its draws go by place, as they should.
            return
    backwards = regions.interest_of(progress[::-1], counts[::-1])[::-1]
    require(np.allclose(forwards, backwards), "Reversing the regions changed their scores.")


def check_regions_tile(subject: Subject) -> None:
    """The regions cover the space once, and each holds just the goals that lie in it.

    Change regions only through regions.split() and regions.merge().
    """
    for world in (*ORDINARY, LONG):
        with during(world.name):
            view = Rig(subject.part, world).play().explorer.view
            regions, space = view.regions, view.space
            points = space.sample(np.random.default_rng(0), 200)[:, None]
            holders = ((regions.low <= points) & (points <= regions.high)).all(axis=2).sum(axis=1)
            require((holders == 1).all(), "Some points are in no box, or in several.")
            for region in range(len(regions)):
                homes = set(regions.locate(regions.history(region).points))
                require(homes <= {region}, f"Region {region} holds goals that lie outside it.")
            require(regions.counts.sum() == len(view.competences), "Goals were lost or repeated.")


class _OneGoal:
    needs: ClassVar = {"partitioner": "tree"}

    def select(self, n: int, view: View) -> Floats:
        return np.full((n, view.space.dim), 0.3)


def check_identical_goals(subject: Subject) -> None:
    """Hundreds of identical goals make only a few regions.

    Leave a region whole when no cut would separate its goals.
    """
    rig = Rig(subject.part, LONG, selector=_OneGoal())
    regions = rig.explorer.view.regions
    before = len(regions)
    with during("one goal, over and over"):
        rig.play()
    require(len(regions) <= before + 32, f"They made {len(regions) - before} new regions.")


def check_clock(subject: Subject) -> None:
    """The clock never runs backwards or past 1, however learning goes and however long.

    Return `min(max(wanted, view.clock), 1.0)`. With `instant = True`, always return 1.
    """
    rng = np.random.default_rng(0)
    for world in (LONG, attrs.evolve(LONG, distort=lambda y: rng.random(y.shape))):
        rig = Rig(subject.part, world)
        if subject.part.declared("instant"):
            clock = rig.hosted.array("advance", (), np.empty(0), rig.explorer.view)
            require(clock == 1, f"It says that it is instant, but it starts at {clock}.")
            return
        with during("a run three times as long as its horizon"):
            rig.play(3)


def check_limits_agree(subject: Subject) -> None:
    """What draw() gives is admitted, and confine() leaves it where it is, at any time.

    Make the three methods of its `Limits` describe one shape, inside the unit box.
    """
    for world in worlds_for(subject.part, [PLAIN, AWKWARD]):
        group, rng = Rig(subject.part, world).explorer.learner.whole, np.random.default_rng(0)
        for clock in (0.0, 0.3, 0.9):
            with during(f"{world.name}, and the clock at {clock}"):
                group.set_clock(clock)
                limits, space = group.view.limits, group.view.space
                points = limits.draw(rng, 200)
                moved = space.distance(space.clip(limits.confine(points)), points).max()
                require(moved < 1e-9, f"confine() moved a point from draw() by {moved:.2g}.")
                admitted = limits.admits(points - 1e-6, points + 1e-6).all()
                require(admitted, "admits() refused a box round a point from draw().")


def check_sizes(subject: Subject) -> None:
    """The noise is at least 0, and the scale of contexts above 0.

    Return 0 for the noise and 1 for the scale where the memory says too little.
    """
    memory = (rig := Rig(subject.part, AWKWARD).play()).explorer.view.memory
    noise, scale = (rig.hosted.number(name, memory) for name in ("noise", "context_scale"))
    require(noise >= 0 and scale > 0, f"The noise was {noise:.2g}, and the scale {scale:.2g}.")


def check_forecast(subject: Subject) -> None:
    """forecast(), if it has one, agrees with predict(), and its variance and chances are possible.

    Return the same outcomes, a variance of at least 0, and a chance of failure from 0 to 1.
    """
    view = Rig(subject.part, *worlds_for(subject.part, [FAILING])).play().explorer.view
    actions, contexts = view.action_space.sample(np.random.default_rng(1), 16), np.empty((16, 0))
    outcomes, variance, failure = view.forecast(actions, contexts)
    gap = np.abs(outcomes - view.predict(actions, contexts)).max()
    require(gap < 1e-3, f"Their outcomes differ by {gap:.2g}.")
    require(variance is None or (variance >= 0).all(), "A variance was below 0.")
    require(failure is None or (np.abs(failure - 0.5) < 0.5 + 1e-9).all(), "A chance lay outside.")


def check_unit_box(subject: Subject) -> None:
    """Most of what it returns lies in or near the unit box.

    Components see every space rescaled to [0, 1], not in the robot's units and not in [−1, 1].
    """
    method = {"selector": "select", "inverse": "reach", "variation": "vary"}[subject.kind]
    returned = Rig(subject.part, LONG).play().returned[method]
    points = np.vstack([each.points if isinstance(each, Goals) else each for each in returned])
    share = (np.abs(points - 0.5) > 0.5 + _MARGIN).any(axis=1).mean()
    require(share <= 0.5, f"{share:.0%} of the rows from {method}() lie well outside it.")


def check_rollouts_per_goal(subject: Subject) -> None:
    """`rollouts`, if it has that attribute, is a whole number of at least 1.

    Set it to the most rollouts that one goal may get, or rename the attribute.
    """
    rollouts = Rig(subject.part, PLAIN).hosted.declared("rollouts")
    require(isinstance(rollouts, int | np.integer) and rollouts >= 1, f"It is {rollouts!r}.")


def check_rows_independent(subject: Subject) -> None:
    """The answer for one row does not depend on the others in its batch.

    Give each mean, sum, norm and argmin an axis.
    """
    view = Rig(subject.part, *worlds_for(subject.part, [AWKWARD])).play().explorer.view
    inverse, rng = subject.kind == "inverse", np.random.default_rng(0)
    ask, space = (view.reach, view.goal_space) if inverse else (view.predict, view.action_space)
    rows, contexts = space.sample(rng, AWKWARD.batch), view.memory.contexts[: AWKWARD.batch]
    alone = np.vstack([ask(rows[[i]], contexts[[i]]) for i in range(len(rows))])
    # The median, because rounding may tip a search into another basin for the odd row.
    change = np.median(np.abs(ask(rows, contexts) - alone).max(axis=1))
    require(change < 1e-3, f"Asked one by one, the answers moved by about {change:.2g}.")


def check_learns(subject: Subject) -> None:
    """After 600 rollouts of a smooth robot, it does better than always giving the mean.

    Use the memory's rollouts, and see that actions and outcomes are not mixed up.
    """
    rig, rng = _taught(subject), np.random.default_rng(1)
    actions = PLAIN.action_space.sample(rng, 64)
    outcomes = PLAIN.goal_space.to_unit(PLAIN.rollout(actions))
    if subject.kind == "inverse":
        answers = PLAIN.goal_space.to_unit(
            PLAIN.rollout(rig.explorer.reach(PLAIN.rollout(actions)))
        )
    else:
        answers = rig.explorer.view.predict(PLAIN.action_space.to_unit(actions), actions[:, :0])
    error, idle = (np.linalg.norm(outcomes - y, axis=1).mean() for y in (answers, outcomes.mean(0)))
    require(
        error < 0.8 * idle,
        f"Its error is {error:.2g}, and that of the mean outcome, as a constant guess, {idle:.2g}.",
    )


def check_jacobians(subject: Subject) -> None:
    """linearise(), if it has one, agrees with predict().

    Return the outcomes (n, k) and their slopes (n, k, d), both in the unit box.
    """
    rig = _taught(subject)
    if not rig.hosted.has("linearise"):
        return
    view, rng = rig.explorer.view, np.random.default_rng(1)
    actions, contexts = 0.2 + 0.6 * view.action_space.sample(rng, 16), np.empty((16, 0))
    outcomes, jacobians = view.linearise(actions, contexts)
    gap = np.abs(outcomes - view.predict(actions, contexts)).max()
    require(gap < 1e-3, f"The outcomes of linearise() and predict() differ by {gap:.2g}.")
    # A long step, because the predictions of a local model jump as its neighbours change.
    step = 0.05 * rng.choice([-1.0, 1.0], actions.shape)
    moved = (view.predict(actions + step, contexts) - view.predict(actions - step, contexts)) / 2
    miss = np.median(np.linalg.norm(moved - np.einsum("nkd,nd->nk", jacobians, step), axis=1))
    size = np.median(np.linalg.norm(moved, axis=1))
    require(miss <= 0.4 * size, f"The slopes miss a move of {size:.2g} by {miss:.2g}.")


def check_nearer_is_better(subject: Subject) -> None:
    """Competence is 0 at the goal, even one at the origin, and no higher further away.

    Return minus something that grows with view.goal_space.distance(goals, outcomes).
    """
    judge, view = _judge(subject)
    goals = np.vstack([view.origin, view.goal_space.sample(np.random.default_rng(0), 7)])
    offsets = view.goal_space.high * (0.5 - goals[::-1] / 2 + 0.01) / 2
    with during("a goal at the origin, and outcomes that hit their goals"):
        values = np.array([judge(goals, goals + share * offsets) for share in (0, 0.2, 0.5, 1)])
    require(not values[0].any(), f"A goal that was hit exactly got {values[0].min():.3g}.")
    require((np.diff(values, axis=0) <= 1e-12).all(), "An outcome further away scored higher.")


def check_periods(subject: Subject) -> None:
    """An outcome a whole turn away in a periodic dimension is the same outcome.

    Measure with view.goal_space.distance() or .difference(), which go the short way round.
    """
    judge, view = _judge(subject)
    goals = view.goal_space.sample(np.random.default_rng(0), 8)
    outcomes = goals + 0.05 * view.goal_space.high
    same = np.allclose(judge(goals, outcomes), judge(goals, outcomes + view.goal_space.cycle))
    require(same, "Adding a whole turn changed the competence.")


def _taught(subject: Subject) -> Rig:
    rig = Rig(subject.part, *worlds_for(subject.part, [LONG]))
    for actions in np.split(LONG.action_space.sample(np.random.default_rng(0), _LESSONS), 12):
        rig.observe(actions)
    return rig


def _judge(subject: Subject) -> tuple[Callable[[Floats, Floats], Floats], Window]:
    rig = Rig(subject.part, AWKWARD).play()

    def judge(goals: Floats, outcomes: Floats) -> Floats:
        with rig.hosted.undisturbed():
            return rig.hosted.array("competence", (len(goals),), goals, outcomes, rig.explorer.view)

    return judge, rig.explorer.view
