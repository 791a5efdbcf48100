"""What the figures need of one variant's runs, read one run at a time and kept small."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from autotelic.arrays import Floats, Ints
from autotelic.report.canvas import pen
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.record import Run

_MOST_POINTS = 100_000
_PERIODS = 40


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


class Series:
    """A variant's runs, or one run alone. It has at least one.

    Attributes:
        curves: Each run's tests. A study gives them with its failures scored.
        label: Its name in a figure, with what failed.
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

    @cached_property
    def digests(self) -> list[Digest]:
        """One for each run that has rollouts."""
        room = max(_MOST_POINTS // len(self.runs), 100)
        # A Run keeps what it reads, so each is opened afresh, and let go before the next.
        fresh = (Run(run.folder) for run in self.runs)
        return [_digest(run, room) for run in fresh if run.rollouts]

    def pooled(self, what: str) -> Points:
        """Return the "outcomes" or "goals" of all runs together."""
        none = Points(np.empty((0, self.first.goal_space.dim)), np.empty(0, dtype=np.int64))
        samples = [none, *(getattr(digest, what) for digest in self.digests)]
        return Points(*map(np.concatenate, zip(*samples, strict=True)))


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
    mature = run.clock >= 1
    return Digest(
        rollouts=run.rollouts,
        failed=int(run.failed.sum()),
        outcomes=sample(run.outcomes, ~run.failed),
        goals=sample(run.goals, ~np.isnan(run.goals[:, 0])),
        competence=by_period(run.competences, rows, run.rollouts),
        clock=(moments + 1.0, run.clock[moments]),
        mature_at=int(mature.argmax()) + 1 if mature.any() else None,
    )
