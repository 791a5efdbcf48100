"""What a component may define beside its kind's protocol, with the default of each."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from autotelic.arrays import Bools, Floats
from autotelic.interfaces.kinds import Approaches
from autotelic.interfaces.views import Prediction, View
from autotelic.spaces import Box
from autotelic.trials.memory import Memory


class Extras:
    """What any component may define."""

    needs: Mapping[str, str] = MappingProxyType({})
    """On the class: the other kinds that it relies on, each with the name to use when the method
    has none, such as `{"forward": "network"}`."""

    def get_state(self) -> Any:
        """Return all that it remembers, beside `rng`, as JSON values and arrays."""

    def set_state(self, state: Any) -> None:
        """Go back to what `get_state` returned. Define both or neither."""

    def update(self, view: View) -> None:
        """Take note of a batch that has joined the memory, before the forward model learns it.

        It is not called on environments.
        """


class InterestExtras(Extras):
    """What an interest measure may define, if competences are not enough for it."""

    hindsight: bool = False
    """Whether a group's history also takes the rollouts that were aimed elsewhere, each as a goal
    that was reached, if `score` gives them more than 0."""

    def score(self, goals: Floats, outcomes: Floats, view: View) -> Floats | None:
        """Return (n,) values that `progress` will get in place of these rollouts' competences.

        The outcomes have not yet joined `view.memory`. A goal keeps the highest of its rollouts.
        """
        return None


class MetricExtras(Extras):
    """What a metric may define."""

    def informative(self, outcomes: Floats, memory: Memory) -> Bools:
        """Say which new outcomes (n, k) a named group's memory takes. The rest count as idle."""
        return np.ones(len(outcomes), dtype=bool)


class SelectorExtras(Extras):
    """What a selector may define."""

    explores: Literal["goals", "actions"] = "actions"
    """On the class: "goals" if it can choose nothing else."""

    def learn(self, points: Floats, competences: Floats) -> None:
        """Take note of how its choices turned out: (n, dim), (n,)."""


class InverseExtras(Extras):
    """What an inverse model may define."""

    def expect(self, goals: Floats, contexts: Floats, view: View) -> Prediction | None:
        """Return what will come of the actions that `reach` gives for these goals, with a variance.

        None leaves it to the host, which judges each action by the past rollouts nearest to it.
        """
        return None


class ForwardExtras(Extras):
    """What a forward model may define."""

    def forecast(self: Any, actions: Floats, contexts: Floats, memory: Memory) -> Prediction:
        """Return the outcomes of `predict`, with their variance, the chance of failure, or both."""
        return Prediction(self.predict(actions, contexts, memory))

    def linearise(self, actions: Floats, contexts: Floats) -> tuple[Floats, Floats] | None:
        """Return outcomes (n, k) and Jacobians (n, k, d). None asks for finite differences."""
        return None


class VariationExtras(Extras):
    """What a variation may define."""

    rollouts: int = 1
    """The most rollouts that one goal gets."""


class CompetenceExtras(Extras):
    """What a competence may define."""

    hindsight: bool = False
    """Whether each outcome also counts in its region as a goal that was reached."""
    reads: tuple[str, ...] = ()
    """The names of the dimensions of the outcome or the action that `assess` wants to see."""

    def assess(self: Any, approaches: Approaches, view: View) -> Floats:
        """Return what `competence` would, knowing more. An Explorer calls it in its place."""
        return np.asarray(self.competence(approaches.goals, approaches.outcomes, view))


class ScheduleExtras(Extras):
    """What a maturation schedule may define."""

    instant: bool = False
    """On the class: whether the clock is at 1 from the start."""


class LimitShapeExtras(Extras):
    """What a shape of limits may define, if a pilot run must find some of its options."""

    def pilot(self) -> Mapping[str, Any] | None:
        """Return the options that it has during the pilot run, or None if it needs none."""
        return None

    def after_pilot(self, actions: Floats, action_space: Box) -> Mapping[str, Any]:
        """Return the options that follow from the pilot's actions, which are in your units."""
        return {}
