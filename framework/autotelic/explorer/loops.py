"""The two ways to explore: choosing goals, and choosing actions."""

from collections.abc import Mapping

import numpy as np

from autotelic.arrays import Floats, Ints, read_only
from autotelic.explorer.trials import Rows
from autotelic.explorer.view import View
from autotelic.host.building import Hosted
from autotelic.interfaces import Attempts, Goals


class GoalLoop:
    """Chooses goals, and gives each a few rollouts (Baranes & Oudeyer, Fig. 1).

    Attributes:
        unfinished: Attempts that are due another rollout. They come before new goals.
    """

    def __init__(self, view: View, parts: Mapping[str, Hosted], blank: Rows) -> None:
        self._view, self._parts = view, parts
        self._rollouts = getattr(parts["variation"].component, "rollouts", 1)
        self._hindsight = getattr(parts["competence"].component, "hindsight", False)
        self.unfinished = blank[:0]

    def propose(self, trials: Rows, contexts: Floats) -> Floats:
        """Give each blank trial a goal, and return the actions to try."""
        view, resumed = self._view, min(len(self.unfinished), len(trials))
        if resumed:
            trials[:resumed], self.unfinished = self.unfinished[:resumed], self.unfinished[resumed:]
        if resumed < len(trials):
            new = _select(self._parts["selector"], len(trials) - resumed, view)
            trials["point"][resumed:], trials["start"][resumed:] = new
        starts = trials["start"]
        if view.memory.context_space:  # The robot has moved since the last try.
            starts[:resumed] = -1
        (unset,) = (starts < 0).nonzero()
        if len(unset):
            starts[unset] = view.memory.nearest(trials["point"][unset], 1, contexts[unset])[1][:, 0]
        frozen = read_only(trials)
        attempts = Attempts(frozen["point"], contexts, frozen["start"], frozen["latest"])
        shape = (len(trials), view.action_space.dim)
        return self._parts["variation"].array("vary", shape, attempts, view)

    def score(self, trials: Rows, actions: Floats, outcomes: Floats, contexts: Floats) -> Floats:
        """Return the competence of chosen trials that succeeded, before they join the memory."""
        judge, goals = self._parts["competence"], read_only(trials["point"])
        competences = judge.array("competence", (len(trials),), goals, outcomes, self._view)
        if np.count_nonzero(competences > 0):
            raise judge.fault("returned a value above 0, which is the most for a goal reached")
        return competences

    def conclude(self, trials: Rows, times: Floats, outcomes: Floats) -> Floats:
        """Count a rollout for each chosen trial. Return the competences of the goals that end."""
        trials["tries"] += 1
        best = trials["best"] = np.fmax(trials["best"], trials["competence"])
        going_on = (trials["tries"] < self._rollouts) & (best < 0)
        remaining = np.count_nonzero(going_on)
        if remaining:
            rest = trials.compress(going_on)
            rest["failed"], rest["competence"] = False, np.nan  # These are a rollout's own.
            rows = np.array([rest["start"], rest["latest"]])
            gaps = self._view.goal_space.distance(self._view.memory.outcomes[rows], rest["point"])
            np.copyto(rest["start"], rows[1], where=(gaps[1] < gaps[0]) & (rows[1] >= 0))
            self.unfinished = (
                np.concatenate([self.unfinished, rest]) if len(self.unfinished) else rest
            )
        if self._hindsight and self._view._regions is not None:
            space = self._view.goal_space
            inside = space.distance(space.clip(outcomes), outcomes) < 1e-12  # Failures give NaN.
            reached = space.clip(outcomes[inside])
            self._view._regions._add(reached, np.zeros(len(reached)), times[inside])
        if remaining == len(trials):
            return best[:0]
        ended = ~going_on & (best > -np.inf)  # A goal whose rollouts all failed says nothing.
        return _report(self._view, self._parts, trials["point"][ended], best[ended], times[ended])


class ActionLoop:
    """Chooses actions, by how the forward model's errors fall (R-IAC; Baranes & Oudeyer, IV-F)."""

    def __init__(self, view: View, parts: Mapping[str, Hosted], blank: Rows) -> None:
        self._view, self._parts = view, parts
        self._predicts = view._regions is not None or parts["selector"].has("learn")
        self.unfinished = blank[:0]

    def propose(self, trials: Rows, contexts: Floats) -> Floats:
        """Return the actions to try."""
        trials["point"] = _select(self._parts["selector"], len(trials), self._view)[0]
        return trials["point"]

    def score(self, trials: Rows, actions: Floats, outcomes: Floats, contexts: Floats) -> Floats:
        """Return minus the squared error of a prediction made before learning from them."""
        if not self._predicts:
            return np.full(len(trials), np.nan)
        return -(
            self._view.goal_space.distance(self._view.predict(actions, contexts), outcomes) ** 2
        )

    def conclude(self, trials: Rows, times: Floats, outcomes: Floats) -> Floats:
        """Each action is its own attempt, so return the competences of all that have one."""
        scored = ~np.isnan(trials["competence"])
        points, competences = trials["point"][scored], trials["competence"][scored]
        return _report(self._view, self._parts, points, competences, times[scored])


def _select(selector: Hosted, n: int, view: View) -> tuple[Floats, Ints | int]:
    chosen = selector.call("select", n, view)
    starts: Ints | int = -1
    if isinstance(chosen, Goals):
        starts = selector.checked("select", (n,), chosen.starts).astype(int)
        chosen = chosen.points
        if np.count_nonzero((starts < -1) | (starts >= len(view.memory))):
            raise selector.fault("returned a start that is neither a row of the memory nor −1")
    return view.limits.confine(selector.checked("select", (n, view.space.dim), chosen)), starts


def _report(
    view: View, parts: Mapping[str, Hosted], points: Floats, competences: Floats, times: Floats
) -> Floats:
    """Tell the regions and the selector how finished attempts went."""
    if len(competences):
        view._competences.extend(competences)
        if view._regions is not None:
            view._regions._add(points, competences, times)
        if parts["selector"].has("learn"):
            parts["selector"].call("learn", points, competences.copy())
    return competences
