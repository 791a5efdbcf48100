"""Inverse models that reuse past actions."""

import attrs

from autotelic import Floats, View
from autotelic_plugins.fields import between


@attrs.frozen(kw_only=True)
class Nearest:
    """The action of the rollout that is nearest in outcome, and in context if there is one."""

    context_weight: float = between(1.0, 0, 1e6)
    """How much the context counts beside the outcome, once both vary alike. 0 ignores it."""

    def reach(self, goals: Floats, contexts: Floats, view: View) -> Floats:
        rows = view.memory.nearest(goals, 1, contexts, self.context_weight)[1]
        return view.memory.actions[rows[:, 0]]


@attrs.frozen(kw_only=True)
class MeanAction:
    """The mean action of the rollouts that are nearest in both starting state and outcome.

    Without a context it goes by outcomes alone. On a redundant robot, near outcomes can come from
    distant actions, whose mean leads elsewhere. Hervouet & Bourreau, section III-B.
    """

    k: int = between(3, 1, 10_000)
    """How many rollouts are averaged."""
    context_weight: float = between(1.0, 0, 1e6)
    """How much the context counts beside the outcome, once both vary alike. 0 ignores it."""

    def reach(self, goals: Floats, contexts: Floats, view: View) -> Floats:
        rows = view.memory.nearest(goals, self.k, contexts, self.context_weight)[1]
        return view.action_space.mean(view.memory.actions[rows])
