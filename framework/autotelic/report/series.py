"""What the figures need of one variant's runs, read one run at a time and kept small."""

import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from autotelic.arrays import Floats, Ints
from autotelic.report.canvas import pen
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.record import Run
from autotelic.runs.showcase import moved_shares
from autotelic.runs.snapshots import RegionMap

_MOST_POINTS = 100_000
_USUAL_WIDTH = 8
"""Wider outcomes in groups get fewer points, so that they take no more memory."""
_PERIODS = 40
_SHARE_PERIODS = 20


class Points(NamedTuple):
    """A fair sample of one run's outcomes or goals."""

    values: Floats
    rows: Ints


class Digest(NamedTuple):
    """One run's rollouts, thinned."""

    rollouts: int
    failed: int
    outcomes: Points
    goals: Points
    competence: tuple[Floats, Floats]
    """Rollouts, and the mean in the period that ends there."""
    clock: tuple[Floats, Floats]
    mature_at: int | None
    """The first rollout with no limits, if there was one."""
    shares: dict[str, tuple[Floats, Floats]]
    """Each group's share of the goals, by period, if the method chooses groups."""
    interest: dict[str, tuple[list[int], list[float]]]
    moved: set[str]
    """The groups whose outcome ever changed."""


class Series:
    """A variant's runs, or one run alone. It has at least one.

    Attributes:
        curves: Each run's tests. A study gives them with its failures scored.
        label: Its name in a figure, with what failed.
        group: The one group that it shows, if it does not show whole outcomes.
        dimensions: Those that it shows. `space`, `origin` and `labels` are theirs.
    """

    def __init__(
        self,
        name: str,
        index: int,
        runs: list[Run],
        curves: list[list[Evaluation]] | None = None,
        failures: str = "",
    ) -> None:
        self.name, self.runs, self.first = name, runs, runs[0]
        self.curves = curves or [run.evaluations for run in runs]
        self.label = f"{name} ({failures} failed)" if failures else name
        self.pen: dict[str, Any] = pen(index)
        self.group: str | None = None
        self.space, self.origin = self.first.goal_space, self.first.origin
        names, units = self.space.labels("outcome "), dict(enumerate(self.first.units or ()))
        self.labels = [f"{n} ({units[i]})" if units.get(i) else n for i, n in enumerate(names)]
        self.dimensions = list(range(self.space.dim))

    def on(self, group: str, label: str) -> "Series":
        """Return the same runs, seen in the dimensions of one group."""
        self.digests  # noqa: B018  # So that all groups share one reading of the rollouts.
        part, on = copy.copy(self), list(self.space.groups[group])
        part.group, part.label, part.dimensions = group, label, on
        part.space, part.origin = self.space.select(on), self.origin[on]
        part.labels = [self.labels[i] for i in on]
        return part

    @property
    def test_goals(self) -> Floats:
        """The first run's, for what it shows."""
        goals = self.first.test_goals[:, self.dimensions]
        return goals[~np.isnan(goals).any(axis=1)]

    def regions(self) -> list[RegionMap]:
        """Read the first run's regions at each test."""
        if self.group is None:
            return Run(self.first.folder).regions
        return [state.regions for state in self.first.groups[self.group] if state.regions]

    @cached_property
    def digests(self) -> list[Digest]:
        """One for each run that has rollouts."""
        wide = max(self.space.dim // _USUAL_WIDTH, 1) if self.space.groups else 1
        room = max(_MOST_POINTS // len(self.runs) // wide, 100)
        # A Run keeps what it reads, so each is opened afresh, and let go before the next.
        fresh = (Run(run.folder) for run in self.runs)
        return [_digest(run, room) for run in fresh if run.rollouts]

    def pooled(self, what: str) -> Points:
        """Return the "outcomes" or "goals" of all runs together."""
        none = Points(np.empty((0, self.first.goal_space.dim)), np.empty(0, dtype=np.int64))
        samples = [none, *(getattr(digest, what) for digest in self.digests)]
        values = np.concatenate([each.values[:, self.dimensions] for each in samples])
        given = ~np.isnan(values).any(axis=1)  # Another group's goal leaves these free.
        return Points(values[given], np.concatenate([each.rows for each in samples])[given])


def by_period(
    values: Floats, rows: Ints, rollouts: int, periods: int = _PERIODS
) -> tuple[Floats, Floats]:
    """Cut a run into equal periods. Return the end and the mean of each that has any values."""
    periods = min(periods, rollouts)
    known = np.isfinite(values)
    bins = rows[known] * periods // rollouts
    counts = np.bincount(bins, minlength=periods)
    totals = np.bincount(bins, values[known], minlength=periods)
    ends = np.ceil(np.arange(1, periods + 1) * rollouts / periods)
    return ends[counts > 0], totals[counts > 0] / counts[counts > 0]


def _digest(run: Run, room: int) -> Digest:
    rows = np.arange(run.rollouts)

    def sample(values: Floats, kept: Any) -> Points:
        chosen = rows[kept]
        if len(chosen) > room:  # Every nth row would fall in step with the rollouts of a goal.
            chosen = np.sort(np.random.default_rng(0).choice(chosen, room, replace=False))
        return Points(values[chosen], chosen)

    moments = np.unique(np.linspace(0, run.rollouts - 1, 4 * _PERIODS).astype(int))
    mature, aimed = run.clock >= 1, ~np.isnan(run.goals).all(axis=1)
    groups = run.goal_space.groups
    chosen = np.array(run.goal_groups if groups else [], dtype=object)
    interest = {
        name: {state.rollouts: state.interest for state in states if state.interest is not None}
        for name, states in (run.groups.items() if groups else ())
    }
    moved = moved_shares(run.goal_space, run.outcomes[~run.failed]) if groups else {}
    return Digest(
        rollouts=run.rollouts,
        failed=int(run.failed.sum()),
        outcomes=sample(run.outcomes, ~run.failed),
        goals=sample(run.goals, aimed),
        competence=by_period(run.competences, rows, run.rollouts),
        clock=(moments + 1.0, run.clock[moments]),
        mature_at=int(mature.argmax()) + 1 if mature.any() else None,
        shares={
            name: by_period(1.0 * (chosen[aimed] == name), rows[aimed], len(rows), _SHARE_PERIODS)
            for name in groups
            if aimed.any()
        },
        interest={name: ([*each], [*each.values()]) for name, each in interest.items()},
        moved={name for name, share in moved.items() if share},
    )
