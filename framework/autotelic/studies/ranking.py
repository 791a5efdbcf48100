"""Ranks variants, and says which of the differences between them the seeds can vouch for."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from autotelic.arrays import Floats
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.record import Run
from autotelic.studies.statistics import LEVEL, Estimate, Sample, contrast, estimate, holm

BETTER, WORSE, UNDECIDED = "better", "worse", "cannot tell with this many seeds"

MEASURES = {
    "error": "Final error",
    "area": "Area under the curve",
    "nearest": "Nearest lookup",
    "coverage": "Coverage",
}
TESTED = ("error", "area", "nearest")

Scores = Mapping[str, Mapping[str, Floats]]
"""For each variant and measure, a value for each seed."""


class Scale(NamedTuple):
    """Which of a test's errors to go by."""

    error: str
    nearest: str
    unit: str


OWN_UNITS = Scale("error", "nearest_error", "outcome units")
UNIT_BOX = Scale("scaled_error", "nearest_scaled_error", "goal-space widths")


class Standing(NamedTuple):
    """One variant's results."""

    variant: str
    seeds: int
    estimates: dict[str, Estimate]
    """By measure: "error", "area", "nearest" and "coverage"."""


class Comparison(NamedTuple):
    """One variant against another, on one measure."""

    measure: str
    variant: str
    other: str
    difference: Estimate
    """The variant's mean less the other's. Its interval is not corrected."""
    effect: float
    """Hedges' g."""
    p: float
    corrected_p: float
    verdict: str
    """What the variant is beside the other: "better", "worse", or that one cannot tell."""


def scale_of(runs: Iterable[Run]) -> Scale:
    """Go by the environment's own units only if all dimensions share one."""
    units, alike = set[str | None](), True
    for run in runs:
        units.update(run.units or [None])
        alike &= bool(run.units) or np.ptp(run.goal_space.width) == 0
    if len(units) > 1 or not alike:
        return UNIT_BOX
    return OWN_UNITS._replace(unit=next(iter(units), None) or OWN_UNITS.unit)


def score(tests: Mapping[str, Sequence[Sequence[Evaluation]]], scale: Scale) -> Scores:
    """Reduce each run's tests to one number for each measure.

    The area is the mean height of the error's curve over the rollouts that all runs' tests span.
    """
    curves = [curve for runs in tests.values() for curve in runs]
    start = max((curve[0].rollouts for curve in curves), default=0)
    end = min((curve[-1].rollouts for curve in curves), default=0)

    def measure(curve: Sequence[Evaluation]) -> dict[str, float]:
        values = {"error": getattr(curve[-1], scale.error)}
        if start < end:
            times = [test.rollouts for test in curve]
            knots = np.unique(np.clip(times, start, end))
            heights = np.interp(knots, times, [getattr(test, scale.error) for test in curve])
            values["area"] = np.trapezoid(heights, knots) / (end - start)
        return values | {
            "nearest": getattr(curve[-1], scale.nearest),
            "coverage": curve[-1].coverage,
        }

    measured = {name: list(map(measure, runs)) for name, runs in tests.items() if runs}
    return {
        name: {key: np.array([run[key] for run in runs]) for key in runs[0]}
        for name, runs in measured.items()
    }


def rank(scores: Scores) -> list[Standing]:
    """Return the variants in order of mean final error, lowest first."""

    def bounded(measure: str, values: Floats) -> Estimate:
        return Estimate(
            *np.clip(estimate(values), 0, 1 if measure == "coverage" else None).tolist()
        )

    standings = [
        Standing(name, len(own["error"]), {key: bounded(key, own[key]) for key in own})
        for name, own in scores.items()
    ]
    return sorted(standings, key=lambda standing: standing.estimates["error"].mean)


def compare_pairs(scores: Scores) -> list[Comparison]:
    """Test each variant against each that ranks below it.

    All pairs on all measures are corrected as one family, so that the chance of any false verdict
    in a whole report is at most `LEVEL`.
    """
    names = [standing.variant for standing in rank(scores)]
    tested = []
    for measure in TESTED:
        samples = {
            name: Sample.of(scores[name][measure]) for name in names if measure in scores[name]
        }
        for a, b in itertools.combinations(samples, 2):
            tested.append((measure, a, b, contrast(samples[a], samples[b])))
    corrected = holm([found.p for *_, found in tested]).tolist()
    return [
        Comparison(measure, a, b, *found, p, _verdict(found.difference.mean, p))
        for (measure, a, b, found), p in zip(tested, corrected, strict=True)
    ]


def against_first(ranking: list[Standing], comparisons: list[Comparison]) -> dict[str, str]:
    """Return the verdict on each other variant's final error, beside that of the first."""
    return {
        each.other: WORSE if each.verdict == BETTER else UNDECIDED
        for each in comparisons
        if each.measure == "error" and each.variant == ranking[0].variant
    }


def conclude(ranking: list[Standing], comparisons: list[Comparison]) -> str:
    """Say in a sentence what the final errors show."""
    if len(ranking) < 2:
        return "There is nothing to compare: fewer than two variants have finished a test."
    first, verdicts = ranking[0].variant, against_first(ranking, comparisons)
    close = [f'"{name}"' for name, verdict in verdicts.items() if verdict == UNDECIDED]
    if not close:
        others = f'"{ranking[1].variant}"' if len(ranking) == 2 else "every other variant"
        return f'"{first}" is better than {others} in final error.'
    if len(close) == len(verdicts):
        return "Cannot tell with this many seeds which variant has the lowest final error."
    rivals = ", ".join(close) if len(close) <= 3 else f"{len(close)} others"
    return (
        f'"{first}" is better than {len(verdicts) - len(close)} of the {len(verdicts)} other '
        f"variants in final error. Against {rivals} one cannot tell with this many seeds."
    )


def _verdict(difference: float, p: float) -> str:
    return (BETTER if difference < 0 else WORSE) if p < LEVEL else UNDECIDED
