"""Every check catches a component with its fault, and lets unusual but sound ones through."""

import itertools
import random
from typing import ClassVar

import numpy as np
import pytest

import autotelic
from autotelic import Box
from autotelic.conformance.checks import CHECKS
from autotelic.conformance.subjects import PLUGIN, find_subjects
from autotelic.conformance.verdicts import cases_for, rule_and_fix

FAULTY = []
SOUND = []
TICKS = itertools.count()


def caught_by(check, seen):
    def register(component):
        FAULTY.append(pytest.param(component, check, seen, id=component.__name__))
        return component

    return register


def sound(component):
    SOUND.append(component)
    return component


def verdicts(component, only=None):
    cases = cases_for(find_subjects(component, {}))
    return {c.check.__name__: c.verdict for c in cases if only in (None, c.check.__name__)}


@sound
class Measure:
    def progress(self, competences, times):
        return float(np.ptp(competences[-10:])) if len(competences) else 0.0

    def interest(self, progress, counts):
        return np.abs(progress)


@sound
class ThompsonMeasure(Measure):
    def __init__(self, rng):
        self.rng = rng

    def interest(self, progress, counts):
        return self.rng.normal(progress, 1 / np.sqrt(1 + counts))


@caught_by("check_builds", "lacks interest()")
class HalfAMeasure:
    progress = Measure.progress


@caught_by("check_builds", 'needs the option "window"')
class NoExample(Measure):
    def __init__(self, window: int): ...


@caught_by("check_builds", 'There is no forward "nowhere"')
class NeedsTheUnknown:
    needs: ClassVar = {"forward": "nowhere"}

    def select(self, n, view):
        return view.memory.outcomes[[0] * n]


@caught_by("check_shapes", "returned shape ()")
class OneScore(Measure):
    def interest(self, progress, counts):
        return progress.max()


@caught_by("check_shapes", "NaN or infinity from progress()")
class MeanOfNothing(Measure):
    def progress(self, competences, times):
        return competences.sum() / np.float64(len(competences))


@caught_by("check_any_history", "competences, all 0")
class DividesByTheSpread(Measure):
    def progress(self, competences, times):
        return competences[-1] / competences.std() if len(competences) > 500 else 0.0


@caught_by("check_inputs_unchanged", "progress()")
class Sorts(Measure):
    def progress(self, competences, times):
        if len(competences):
            competences.sort()
        return super().progress(competences, times)


@caught_by("check_global_random_state", "numpy.random")
class DrawsFromNumpy(Measure):
    def interest(self, progress, counts):
        return np.random.random(len(progress))  # noqa: NPY002


@caught_by("check_global_random_state", "of random")
class SeedsPython(Measure):
    def __init__(self):
        random.seed(0)


@caught_by("check_same_seed", "different ways")
class Unseeded(Measure):
    def interest(self, progress, counts):
        return np.random.default_rng().random(len(progress))


@caught_by("check_resume", "another way")
class Forgetful(Measure):
    calls = 0

    def interest(self, progress, counts):
        self.calls += 1
        return progress + self.calls / (1 + counts) / 10


@sound
class Mindful(Forgetful):
    def get_state(self):
        return self.calls

    def set_state(self, state):
        self.calls = state


@caught_by("check_resume", "cannot be saved")
class SavesASet(Mindful):
    def get_state(self):
        return {self.calls}


@caught_by("check_order_of_regions", "Reversing")
class Accumulates(Measure):
    def interest(self, progress, counts):
        return progress.cumsum()


@caught_by("check_short_run", "only the toy worlds")
class FailsOnTheArm(Measure):
    def update(self, view):
        if view.goal_space.names:
            raise RuntimeError("only the toy worlds")


@caught_by("check_regions_tile", "no box")
class ShrinksABox:
    def revise(self, region, regions):
        regions._high[0, 0] = 0.5


@caught_by("check_identical_goals", "new regions")
class ShavesForever:
    def revise(self, region, regions):
        if regions.counts[region] > 8:
            (box,) = regions.boxes(region)
            dimension = regions.space.width.argmax()
            low, high = regions.low[box, dimension], regions.high[box, dimension]
            for share in (0.99, 0.98):
                regions.split(region, dimension, low + share * (high - low))


@caught_by("check_clock", "no further than 1")
class Overshoots:
    def advance(self, competences, view):
        return view.rollouts / view.horizon / 1.99


@caught_by("check_shapes", "may only go forwards")
class RunsBackwards:
    def advance(self, competences, view):
        return 0.5 / (1 + view.rollouts)


@caught_by("check_clock", "starts at 0.5")
class NotInstant:
    instant = True

    def advance(self, competences, view):
        return 0.5


@sound
class Lookup:
    def reach(self, goals, contexts, view):
        return view.memory.actions[view.memory.nearest(goals)[1][:, 0]]


@caught_by("check_shapes", "shape (1, 3) is needed")
class Squeezes(Lookup):
    def reach(self, goals, contexts, view):
        return super().reach(goals, contexts, view).squeeze()


@caught_by("check_shapes", "locked")
class DividesByTheWidth(Lookup):
    def reach(self, goals, contexts, view):
        return super().reach(goals, contexts, view) / view.action_space.width


@caught_by("check_degenerate_data", "single rollout")
class WantsTwoRollouts(Lookup):
    def reach(self, goals, contexts, view):
        return super().reach(goals, contexts, view) + 0 * view.memory.actions[1]


@caught_by("check_degenerate_data", "all the origin")
class Standardises(Lookup):
    def reach(self, goals, contexts, view):
        spread = view.memory.outcomes.std() if view.rollouts > 60 else 1
        return super().reach(goals, contexts, view) * spread / spread


@caught_by("check_queries_change_nothing", "two answers")
class ReachesAtRandom(Lookup):
    def __init__(self, rng):
        self.rng = rng

    def reach(self, goals, contexts, view):
        return self.rng.normal(super().reach(goals, contexts, view), 0.01)


@caught_by("check_queries_change_nothing", "questioned")
class LearnsFromQuestions(Lookup):
    asked = bias = 0

    def update(self, view):
        self.bias = self.asked / 1000

    def reach(self, goals, contexts, view):
        self.asked += 1
        return super().reach(goals, contexts, view) + self.bias


@caught_by("check_rows_independent", "one by one")
class MixesRows(Lookup):
    def reach(self, goals, contexts, view):
        return super().reach(goals, contexts, view) + 0.1 * goals.mean()


@caught_by("check_learns", "that of the mean")
class Idle:
    def reach(self, goals, contexts, view):
        return np.full((len(goals), view.action_space.dim), 0.5)


@sound
class Linear:
    def fit(self, memory):
        self.weights = np.linalg.lstsq(self.inputs(memory.actions), memory.outcomes)[0]

    def predict(self, actions, contexts, memory):
        return self.inputs(actions) @ self.weights

    def linearise(self, actions, contexts):
        slopes = self.weights[:-1].T[None].repeat(len(actions), axis=0)
        return self.predict(actions, contexts, None), slopes

    def inputs(self, actions):
        return np.column_stack([actions, np.ones(len(actions))])

    def get_state(self):
        return dict(vars(self))

    def set_state(self, state):
        vars(self).update(state)


@caught_by("check_jacobians", "slopes miss")
class WrongScale(Linear):
    def linearise(self, actions, contexts):
        outcomes, slopes = super().linearise(actions, contexts)
        return outcomes, 2 * slopes


@caught_by("check_learns", "that of the mean")
class PredictsZero(Linear):
    def predict(self, actions, contexts, memory):
        return 0 * super().predict(actions, contexts, memory)


@caught_by("check_unit_box", "select()")
class Symmetric:
    def __init__(self, rng):
        self.rng = rng

    def select(self, n, view):
        return self.rng.uniform(-1, 1, (n, view.space.dim))


@caught_by("check_shapes", "explores actions")
class AssumesGoals:
    def select(self, n, view):
        return np.full((n, view.goal_space.dim), 0.3)


@caught_by("check_rollouts_per_goal", "It is 0")
class NoRollouts:
    rollouts = 0

    def vary(self, attempts, view):
        return view.reach(attempts.goals, attempts.contexts)


@caught_by("check_inputs_unchanged", "vary()")
class MovesItsGoals:
    def vary(self, attempts, view):
        attempts.goals[:] /= 2
        return view.reach(attempts.goals, attempts.contexts)


@caught_by("check_nearer_is_better", "hit exactly")
class NeverSatisfied:
    def competence(self, goals, outcomes, view):
        return -1 - view.goal_space.distance(goals, outcomes)


@caught_by("check_nearer_is_better", "further away")
class LikesToMiss:
    def competence(self, goals, outcomes, view):
        distance = view.goal_space.distance(goals, outcomes)
        return np.where(distance > 0, -np.exp(-distance), 0)


@caught_by("check_periods", "whole turn")
class Flat:
    def competence(self, goals, outcomes, view):
        return -np.linalg.norm(goals - outcomes, axis=1)


@sound
class Robot:
    simulated = True
    action_space = goal_space = Box([-1, -1], [1, 1])

    def rollout(self, actions):
        return np.sin(actions)


@sound
class Noisy(Robot):
    """Its draws for a batch are not those for the rows one by one."""

    def __init__(self, rng):
        self.rng = rng

    def rollout(self, actions):
        return np.sin(actions) + self.rng.normal(scale=0.1, size=(2, len(actions))).T


@sound
class Unreliable(Noisy):
    def rollout(self, actions):
        return np.where(self.rng.random((len(actions), 2)) < 0.2, np.nan, super().rollout(actions))


@sound
class Physical(Robot):
    tolerance = 0.01

    def rollout(self, actions):
        return actions + np.random.default_rng().uniform(0, 0.005, actions.shape)


@caught_by("check_state", "The old and the new")
class WearsUnseen(Robot):
    wear = 0.0

    def rollout(self, actions):
        self.wear += 0.01
        return actions + self.wear


@sound
class Wears(WearsUnseen):
    def get_state(self):
        return self.wear

    def set_state(self, state):
        self.wear = state


@sound
class Walker(Robot):
    context_space = Box([-1, -1], [1, 1])

    def __init__(self):
        self.places = np.zeros((64, 2))

    def contexts(self, n):
        return self.places[:n]

    def rollout(self, actions):
        self.places[: len(actions)] = np.tanh(self.places[: len(actions)] + actions)
        return self.places[: len(actions)]

    def get_state(self):
        return self.places

    def set_state(self, state):
        self.places = state


@caught_by("check_contexts", "moved the other copies")
class Drifters(Walker):
    def rollout(self, actions):
        self.places *= 0.9
        return super().rollout(actions)


@caught_by("check_contexts", "somewhere else")
class Unplaceable(Walker):
    def set_contexts(self, contexts): ...


@caught_by("check_contexts", "outside context_space")
class Strays(Walker):
    context_space = Box([0, 0], [0.01, 0.01])


@caught_by("check_builds", "goal_space = autotelic.Box")
class NoGoals(Robot):
    goal_space = ((-1, -1), (1, 1))


@caught_by("check_rollout", "a batch of 1")
class SqueezedRobot(Robot):
    def rollout(self, actions):
        return actions.squeeze()


@caught_by("check_rollout", "Every outcome was NaN")
class Broken(Robot):
    def rollout(self, actions):
        return actions * np.nan


@caught_by("check_attributes", "outside goal_space")
class FarGoals(Robot):
    test_goals = np.array([[5.0, 0.0]])


class Grouped(Robot):
    goal_space = Box([-1, -1], [1, 1], groups={"hand": [0], "toy": [1]})


@sound
class Changing(Grouped):
    test_goals: ClassVar = {"toy": [[0.5]]}

    def set_time(self, rollouts):
        self.gain = 1 if rollouts < 500 else 0.5

    def rollout(self, actions):
        return self.gain * actions


@caught_by("check_time", "took from 100,000,000 to 0")
class NeverHeals(Changing):
    gain = 1

    def set_time(self, rollouts):
        if rollouts >= 500:
            self.gain = 0.5


@caught_by("check_attributes", 'for "toy" lie outside')
class FarToy(Grouped):
    test_goals: ClassVar = {"hand": [[0.5]], "toy": [[5.0]]}


@caught_by("check_attributes", 'Did you mean "toy"')
class MisspeltToy(Grouped):
    test_goals: ClassVar = {"tyo": [[0.5]]}


@caught_by("check_frames", "NaN")
class MarksEveryGroup(Grouped):
    def frames(self, action, goal):
        return [np.full((4, 4, 3), abs(int(goal[1])), np.uint8)]


@caught_by("check_attributes", "origin must have shape")
class LongOrigin(Robot):
    origin = (0, 0, 0)


@caught_by("check_attributes", "units")
class OneUnit(Robot):
    units = "cm"


@caught_by("check_actions_unchanged", "were changed")
class ScalesInPlace(Robot):
    def rollout(self, actions):
        actions /= 2
        return actions


@caught_by("check_global_random_state", "numpy.random")
class GloballyNoisy(Robot):
    def rollout(self, actions):
        return np.random.normal(actions)  # noqa: NPY002


@caught_by("check_repeatable", "one seed")
class SharesACounter(Robot):
    def rollout(self, actions):
        return actions + next(TICKS) / 100


@caught_by("check_repeatable", "one seed")
class DependsOnCores(Robot):
    def __init__(self, cores):
        self.cores = cores

    def rollout(self, actions):
        return actions / self.cores


@caught_by("check_batch_equals_singles", "further apart")
class Centres(Robot):
    def rollout(self, actions):
        return actions - actions.mean(axis=0)


@caught_by("check_batch_equals_singles", "further apart")
class CentresNoisily(Noisy):
    def rollout(self, actions):
        return self.rng.normal(actions - actions.mean(axis=0), 0.01)


@caught_by("check_frames", "float64")
class DrawsFloats(Robot):
    def frames(self, action, goal):
        return [np.zeros((4, 4, 3))]


@caught_by("check_short_run", "metadata")
class MiscountsNotes(Robot):
    rollout_metadata: ClassVar = [{"note": 1}] * 7


@caught_by("check_limits_agree", "confine() moved")
class DrawsAnywhere:
    class Lower(autotelic.Limits):
        def confine(self, points):
            return points.clip(0, 0.5)

    def allow(self, clock, origin, space, action_space):
        return self.Lower(space, action_space.unit)


@caught_by("check_sizes", "noise was -1")
class Negative:
    def noise(self, memory):
        return 0.0 if len(memory) < 80 or not memory.context_space else -1.0

    def context_scale(self, memory):
        return 1.0


@caught_by("check_forecast", "chance")
class InPercent:
    def fit(self, memory):
        pass

    def predict(self, actions, contexts, memory):
        return memory.outcomes[[0] * len(actions)]

    def forecast(self, actions, contexts, memory):
        outcomes = self.predict(actions, contexts, memory)
        return autotelic.Prediction(outcomes, failure=np.full(len(actions), 50))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("component", "check", "seen"), FAULTY)
def test_a_fault_is_caught_and_explained(component, check, seen):
    verdict = verdicts(component, check)[check]
    assert verdict.status == "failed", verdict
    assert seen in verdict.message.split("Seen:")[1].split("Fix:")[0]


@pytest.mark.parametrize("component", SOUND)
def test_a_sound_component_passes(component):
    assert not [verdict for verdict in verdicts(component).values() if verdict.status != "passed"]


def test_every_check_is_proved_and_names_a_fix():
    checks = {check for kind in CHECKS if kind != PLUGIN for check in CHECKS[kind]}
    assert {check.__name__ for check in checks} == {case.values[1] for case in FAULTY}
    assert all(all(rule_and_fix(check)) for check in checks)


def test_a_wrong_shape_fails_one_check_and_holds_back_the_rest():
    passed, failed, *rest = (verdict.status for verdict in verdicts(OneScore).values())
    assert (passed, failed, set(rest)) == ("passed", "failed", {"skipped"})


def test_a_method_answers_for_its_parts():
    parts = {**autotelic.make("method", "sagg-riac").parts, "interest": Sorts}
    verdict = verdicts(autotelic.Method(summary="", parts=parts), "check_inputs_unchanged")
    assert "Sorts" in verdict["check_inputs_unchanged"].message
