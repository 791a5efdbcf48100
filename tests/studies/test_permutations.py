import numpy as np
import pytest
import scipy.stats

from autotelic.studies.permutations import compare_all, holm


def test_holm_steps_down():
    corrected = holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9]))
    np.testing.assert_allclose(corrected, [0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize(("seeds", "error"), [(6, 1e-9), (9, 0.02)])
def test_a_small_study_counts_the_shuffles_that_differ_as_much(seeds, error):
    def statistic(a, b, axis):
        both = np.concatenate([a, b], axis=-1)
        scores = scipy.stats.zscore([both, scipy.stats.rankdata(both, axis=-1)], axis=-1)
        return np.abs(scores[..., :seeds].sum(axis=-1)).max(axis=0)

    errors = np.random.default_rng(0).lognormal([[0], [0.7]], size=(2, seeds)).round(1)
    exact = scipy.stats.permutation_test(
        errors, statistic, n_resamples=np.inf, alternative="greater", vectorized=True
    )
    assert compare_all(errors).p[0, 1] == pytest.approx(exact.pvalue, abs=error)


def test_a_pair_among_six_gets_a_third_of_the_level():
    # Two of the 252 ways to deal ten runs put five clean above the others.
    found = compare_all(np.arange(30).reshape(6, 5))
    assert (found.p[0, 5], found.corrected[0, 5]) == pytest.approx((2 / 252, 3 * 2 / 252))


@pytest.mark.parametrize(("seeds", "method"), [(1, "exact"), (30, "exact"), (90, "asymptotic")])
def test_a_large_study_uses_wilcoxons_test(seeds, method):
    errors = np.random.default_rng(0).normal(np.linspace(0, 2, 11)[:, None], size=(11, seeds))
    theirs = scipy.stats.mannwhitneyu(errors[0], errors[1:], axis=-1, method=method)
    np.testing.assert_allclose(compare_all(errors).p[0, 1:], theirs.pvalue)
