import math

import numpy as np
import pytest
import scipy.stats

from autotelic.runs.evaluation import Evaluation
from autotelic.studies import ranking
from autotelic.studies.statistics import Sample, contrast, estimate, holm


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
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.difference[1:] == pytest.approx(tuple(theirs.confidence_interval()))


def test_the_effect_is_hedges_g():
    # The means are 2 apart, both deviations are 1, and the correction is 1 − 3 / 15.
    assert contrast(Sample.of([1, 2, 3]), Sample.of([3, 4, 5])).effect == pytest.approx(-1.6)


def test_holm_steps_down_and_skips_what_was_not_tested():
    corrected = holm([0.01, 0.04, math.nan, 0.03, 0.005, 0.9])
    np.testing.assert_allclose(corrected, [0.04, 0.09, math.nan, 0.09, 0.025, 0.9])


def test_one_seed_gives_no_interval_and_no_verdict():
    assert math.isnan(estimate([1.0]).low)
    assert verdict_of(a=[1], b=[100, 101, 102]).startswith("Cannot tell")


def test_constant_results_need_enough_seeds():
    assert estimate([0.1] * 7) == (0.1, 0.1, 0.1)
    assert verdict_of(a=[0.1] * 7, b=[0.1] * 3).startswith("Cannot tell")
    assert verdict_of(a=[0.1] * 3, b=[0.7] * 3).startswith("Cannot tell")  # p = 2 / 20
    assert verdict_of(a=[0.7] * 4, b=[0.1] * 4) == '"b" is better than "a" in final error.'


def test_the_first_is_named_best_only_if_it_beats_all():
    low, close, high = [1.0, 1.1, 1.2, 1.3], [1.1, 1.2, 1.3, 1.25], [5.0, 5.1, 5.2, 5.3]
    assert "better than every other" in verdict_of(a=high, b=low, c=np.add(high, 1))
    verdict = verdict_of(a=high, b=low, c=close)
    assert '"b" is better than 1 of the 2' in verdict
    assert 'Against "c" one cannot tell' in verdict


def test_a_variant_can_be_better_at_the_end_and_worse_on_the_way():
    low, high = np.array([1.0, 1.1, 1.2]), np.array([5.0, 5.1, 5.2])
    scores = {"early": {"error": high, "area": low}, "late": {"error": low, "area": high}}
    found = [(c.measure, c.variant, c.verdict) for c in ranking.compare_pairs(scores)]
    assert found == [("error", "late", "better"), ("area", "late", "worse")]


@pytest.mark.parametrize(("variants", "seeds"), [(2, 3), (2, 10), (6, 5)])
@pytest.mark.parametrize("shape", ["normal", "lognormal"])
def test_identical_variants_seldom_get_any_verdict(variants, seeds, shape):
    draw, studies = getattr(np.random.default_rng(0), shape), 600
    false = 0
    for _ in range(studies):
        scores = {
            str(i): {measure: 10 + draw(size=seeds) for measure in ranking.TESTED}
            for i in range(variants)
        }
        false += any(c.verdict != ranking.UNDECIDED for c in ranking.compare_pairs(scores))
    assert scipy.stats.binomtest(false, studies, 0.05, alternative="greater").pvalue > 0.01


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
