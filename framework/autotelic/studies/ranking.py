"""Ranks variants, and says which of the differences between them the seeds can vouch for."""

import itertools
import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from autotelic.arrays import Floats
from autotelic.runs.evaluation import Evaluation
from autotelic.runs.record import Run
from autotelic.studies.permutations import compare_all
from autotelic.studies.statistics import LEVEL, Estimate, Sample, contrast, estimate

BETTER, WORSE, UNDECIDED = "better", "worse", "cannot tell with this many seeds"
OTHER_GOALS = "tested on different goals"

MEASURES = {
    "error": "Final error",
    "area": "Area under the curve",
    "nearest": "Nearest lookup",
    "coverage": "Coverage",
}
TESTED = {"error": 3, "area": 1, "nearest": 1}
"""Each tested measure's parts of `LEVEL`. Final error has most, because it names the winner."""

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
    """How many count, those of failed runs too."""
    estimates: dict[str, Estimate]
    """By measure: "error", "area", "nearest" and "coverage"."""
    failed_runs: int = 0
    failed_tests: int = 0
    """The test rollouts that failed, over all the tests of its other runs."""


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
    """Of the permutation test on this pair alone. It is NaN for a pair that is not tested."""
    corrected_p: float
    verdict: str
    """What the variant is beside the other: "better", "worse", or why one cannot tell."""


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


def compare_pairs(
    scores: Scores,
    goals: Mapping[str, Hashable] | None = None,
    *,
    finished: bool = True,
    observed: Scores | None = None,
) -> list[Comparison]:
    """Test each variant against each that ranks below it.

    Only variants with equal `goals` are tested against each other, and only in a finished study.
    The measures and the groups of such variants share `LEVEL`, so it bounds the chance of any false
    verdict in a whole report. The test shuffles what was `observed`, by default the scores.
    """
    observed = observed or scores
    names = [standing.variant for standing in rank(scores)]
    goals = goals or dict.fromkeys(names)
    groups: dict[Hashable, list[str]] = {}
    for name in names:
        groups.setdefault(goals[name], []).append(name)
    tested = [group for group in groups.values() if finished and len(group) > 1]
    comparisons = []
    for measure, share in _shares(scores[names[0]] if names else ()).items():
        found = {}
        for group in tested:
            lead, p, corrected = compare_all([observed[name][measure] for name in group])
            corrected = np.minimum(corrected / share * sum(map(len, tested)) / len(group), 1)
            table = np.dstack([lead, p, corrected]).tolist()
            for (i, a), (j, b) in itertools.combinations(enumerate(group), 2):
                found[a, b] = table[i][j]
        samples = {name: Sample.of(scores[name][measure]) for name in names}
        for a, b in itertools.combinations(names, 2):
            difference, effect = contrast(samples[a], samples[b])
            ahead, *ps = found.get((a, b), [math.nan] * 3)
            verdict = (
                _verdict(difference.mean, ahead, ps[1]) if goals[a] == goals[b] else OTHER_GOALS
            )
            comparisons.append(Comparison(measure, a, b, difference, effect, ps[0], ps[1], verdict))
    return comparisons


def seeds_needed(variants: int, measures: Collection[str] = tuple(TESTED)) -> int:
    """Return the fewest seeds with which the clearest difference in final error is a verdict."""
    level = LEVEL * _shares(measures)["error"]
    for seeds in itertools.count(2):
        apart = np.arange(variants * seeds).reshape(variants, seeds)
        if compare_all(apart).corrected[0, -1] < level:
            break
    return seeds


def against_first(ranking: list[Standing], comparisons: list[Comparison]) -> dict[str, str]:
    """Return the verdict on each other variant's final error, beside that of the first."""
    return {
        each.other: WORSE if each.verdict == BETTER else each.verdict
        for each in comparisons
        if each.measure == "error" and each.variant == ranking[0].variant
    }


def conclude(
    ranking: list[Standing], comparisons: list[Comparison], error: str = "final error"
) -> str:
    """Say what the errors of a finished study show."""
    if len(ranking) < 2:
        return "There is nothing to compare: fewer than two variants have finished a test."
    first, verdicts = ranking[0], against_first(ranking, comparisons)
    beaten, close, apart = (
        [name for name in verdicts if verdicts[name] == verdict]
        for verdict in (WORSE, UNDECIDED, OTHER_GOALS)
    )
    if len(beaten) == len(verdicts):
        others = _listed(beaten) if len(beaten) == 1 else "every other variant"
        return f'"{first.variant}" is better than {others} in {error}.'
    sentences = []
    if beaten:
        sentences.append(
            f'"{first.variant}" is better than {len(beaten)} of the {len(verdicts)} other variants '
            f"in {error}."
        )
        if close:
            sentences.append(f"Against {_listed(close)} one cannot tell with this many seeds.")
    elif close:
        sentences.append(f"Cannot tell with this many seeds which variant has the lowest {error}.")
        compared = {
            name for each in comparisons if each.verdict != OTHER_GOALS for name in each[1:3]
        }
        if first.seeds < (needed := seeds_needed(len(compared), first.estimates)):
            sentences.append(
                f"A verdict on {len(compared)} variants needs at least {needed} seeds, and this "
                f"study has {first.seeds}."
            )
    if apart:
        sentences.append(
            f'"{first.variant}" cannot be compared with {_listed(apart)}, because they were '
            f"{OTHER_GOALS}. Give all variants one goal space, and one file as evaluation.goals."
        )
    return " ".join(sentences)


def _shares(measures: Collection[str]) -> dict[str, float]:
    """Divide the level among the tested measures that a study has."""
    parts = {measure: TESTED[measure] for measure in TESTED if measure in measures}
    return {measure: part / sum(parts.values()) for measure, part in parts.items()}


def _verdict(difference: float, lead: float, p: float) -> str:
    """Means and ranks must agree, which they need not where a variant has a few very bad runs."""
    if p < LEVEL and difference * lead < 0:
        return BETTER if difference < 0 else WORSE
    return UNDECIDED


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names) if len(names) <= 3 else f"{len(names)} others"
