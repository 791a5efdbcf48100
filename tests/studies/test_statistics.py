import math

import numpy as np
import pytest
import scipy.stats

from autotelic.runs.evaluation import Evaluation
from autotelic.studies import ranking
from autotelic.studies.statistics import Sample, contrast, estimate


def scores_of(**errors):
    return {name: {"error": np.array(values, dtype=float)} for name, values in errors.items()}


def verdict_of(**errors):
    scores = scores_of(**errors)
    return ranking.conclude(ranking.rank(scores), ranking.compare_pairs(scores))


def test_the_interval_is_students():
    # s = √2.5, and tables give t = 2.776 for four degrees of freedom.
    half = 2.776 * math.sqrt(2.5 / 5)
    assert estimate([1, 2, 3, 4, 5]) == pytest.approx((3, 3 - half, 3 + half), abs=1e-3)


@pytest.mark.parametrize("sizes", [(2, 2), (3, 10), (10, 10)])
def test_a_contrast_is_welchs(sizes):
    rng = np.random.default_rng(0)
    a, b = rng.normal(1, 1, sizes[0]), rng.normal(0, 3, sizes[1])
    theirs = scipy.stats.ttest_ind(a, b, equal_var=False)
    ours = contrast(Sample.of(a), Sample.of(b))
    assert ours.difference[1:] == pytest.approx(tuple(theirs.confidence_interval()))


def test_the_effect_is_hedges_g():
    # The means are 2 apart, both deviations are 1, and the correction is 1 − 3 / 15.
    assert contrast(Sample.of([1, 2, 3]), Sample.of([3, 4, 5])).effect == pytest.approx(-1.6)


def test_one_seed_gives_no_interval_and_no_verdict():
    assert math.isnan(estimate([1.0]).low)
    assert verdict_of(a=[1], b=[100]).startswith("Cannot tell")


@pytest.mark.parametrize(("variants", "needed"), [(2, 4), (6, 5), (20, 8)])
def test_too_few_seeds_are_told_how_many_would_do(variants, needed):
    def verdict(seeds):
        errors = np.arange(variants * seeds).reshape(variants, seeds) + 1.0
        scores = {str(i): dict.fromkeys(ranking.TESTED, row) for i, row in enumerate(errors)}
        return ranking.conclude(ranking.rank(scores), ranking.compare_pairs(scores))

    assert f"needs at least {needed} seeds" in verdict(needed - 1)
    assert verdict(needed).startswith('"0" is better than')


def test_constant_results_differ_unless_only_by_rounding():
    assert estimate([0.1] * 7) == (0.1, 0.1, 0.1)
    assert verdict_of(a=[0.3] * 7, b=[0.1 + 0.2] * 7).startswith("Cannot tell")
    assert verdict_of(a=[0.7] * 4, b=[0.1] * 4) == '"b" is better than "a" in final error.'


def test_the_first_is_named_best_only_if_it_beats_all():
    low, close, high = [1.0, 1.1, 1.2, 1.3], [1.1, 1.2, 1.3, 1.25], [5.0, 5.1, 5.2, 5.3]
    assert "better than every other" in verdict_of(a=high, b=low, c=np.add(high, 1))
    verdict = verdict_of(a=high, b=low, c=close)
    assert '"b" is better than 1 of the 2' in verdict
    assert 'Against "c" one cannot tell' in verdict


def test_a_variant_can_be_better_at_the_end_and_worse_on_the_way():
    low, high = np.linspace(1, 2, 5), np.linspace(5, 6, 5)
    scores = {"early": {"error": high, "area": low}, "late": {"error": low, "area": high}}
    found = [(c.measure, c.variant, c.verdict) for c in ranking.compare_pairs(scores)]
    assert found == [("error", "late", "better"), ("area", "late", "worse")]


def test_a_wild_variant_masks_no_other():
    low, high = np.linspace(1, 2, 6), np.linspace(3, 4, 6)
    assert "every other" in verdict_of(a=low, b=high, wild=10.0 ** np.arange(1, 7))


def test_means_and_ranks_must_agree():
    usually_low = [*np.linspace(1, 2, 14), 100]
    assert verdict_of(a=usually_low, b=np.linspace(3, 4, 15)).startswith("Cannot tell")


def simulated(shape, variants, seeds, *, lead=0.0, alike=0.0, studies=100):
    """Yield each study's verdicts. The first variant's luck is better by the lead."""
    rng = np.random.default_rng(0)
    for _ in range(studies):
        luck = rng.normal(size=(variants, 3, seeds)) + alike * rng.normal(size=seeds)
        luck[0] -= lead
        errors = {
            "normal": 100 + luck,
            "skewed": np.exp(luck),
            "two peaks": 1 + (luck > -lead / 2) + 0.001 * rng.normal(size=luck.shape),
        }[shape]
        scores = {
            str(i): dict(zip(ranking.TESTED, own, strict=True)) for i, own in enumerate(errors)
        }
        yield [c for c in ranking.compare_pairs(scores) if c.verdict != ranking.UNDECIDED]


@pytest.mark.parametrize("shape", ["skewed", "two peaks"])
@pytest.mark.parametrize(
    ("variants", "seeds", "keywords"),
    [
        (2, 6, {"studies": 600}),
        (6, 3, {}),
        (4, 6, {"lead": 3.0}),
        (3, 6, {"alike": 1.0}),
        (11, 12, {}),
    ],
)
def test_identical_variants_seldom_get_any_verdict(shape, variants, seeds, keywords):
    false = [
        any("lead" not in keywords or "0" not in (c.variant, c.other) for c in found)
        for found in simulated(shape, variants, seeds, **keywords)
    ]
    assert scipy.stats.binomtest(sum(false), len(false), 0.05, alternative="greater").pvalue > 0.01


@pytest.mark.parametrize("shape", ["normal", "skewed", "two peaks"])
def test_a_real_lead_is_usually_found(shape):
    found = [
        any(c[:3] == ("error", "0", "1") for c in verdicts)
        for verdicts in simulated(shape, 3, 10, lead=2.2)
    ]
    assert np.mean(found) > 0.75


def test_the_area_is_taken_over_the_rollouts_that_all_runs_span():
    def curve(*points):
        same = dict.fromkeys(
            ("scaled_error", "nearest_error", "nearest_scaled_error", "coverage"), 0
        )
        return [
            Evaluation(rollouts=n, error=error, failed_tests=0, outcomes=np.empty(0), **same)
            for n, error in points
        ]

    tests = {"a": [curve((100, 9), (300, 5), (400, 5))], "b": [curve((200, 4), (400, 2))]}
    scores = ranking.score(tests, ranking.OWN_UNITS)
    assert scores["a"]["area"] == pytest.approx([((7 + 5) / 2 + 5) / 2])
    assert scores["b"]["area"] == pytest.approx([3])
    assert "area" not in ranking.score({"a": [curve((100, 1))]}, ranking.OWN_UNITS)["a"]
