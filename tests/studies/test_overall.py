"""The ranking over environments, on errors that are made up."""

import numpy as np
import pytest

from autotelic.studies import overall, ranking

NAMES = ["a", "b", "c"]


def means(errors):
    return [float(own["error"].mean()) for own in overall.scores(NAMES, errors).values()]


def verdicts(errors):
    return {each[1:3]: each.verdict for each in overall.compare(NAMES, errors)}


def test_the_overall_error_is_the_geometric_mean_of_ratios_to_the_median_variant():
    # The means are 1, 2, 8 in one environment, and 900, 100, 50 in the other.
    errors = np.array([[[0.5, 1.5], [2, 2], [7, 9]], [[800, 1000], [50, 150], [50, 50]]])
    assert means(errors) == pytest.approx([(0.5 * 9) ** 0.5, 1, (4 * 0.5) ** 0.5])
    assert overall.ranks(errors).tolist() == [[1, 2, 3], [3, 2, 1]]
    assert overall.ranks(np.array([[[2.0], [1], [2]]])).tolist() == [[2.5, 1, 2.5]]


def test_the_units_of_an_environment_change_nothing():
    errors = np.random.default_rng(0).lognormal(sigma=0.2, size=(2, 3, 8))
    errors[0, 0] /= 5  # The first variant wins in the environment whose errors will be tiny.
    rescaled = errors * np.array([1e-4, 1e4])[:, None, None]
    assert means(rescaled) == pytest.approx(means(errors))
    assert verdicts(rescaled) == verdicts(errors)
    assert verdicts(errors)["a", "b"] == ranking.BETTER


def test_a_worse_run_never_gains_on_another_variant():
    rng = np.random.default_rng(0)
    for errors in rng.lognormal(size=(50, 3, 3, 4)):
        before = means(errors)
        errors[rng.integers(3), 0, rng.integers(4)] = 100
        after = means(errors)
        assert after[0] / after[1] > before[0] / before[1]
        assert after[2] / after[1] == pytest.approx(before[2] / before[1])


@pytest.mark.parametrize("copies", [False, True])
def test_identical_variants_rarely_get_a_verdict_even_if_environments_are_copies(copies):
    drawn = np.random.default_rng(0).lognormal(size=(400, 1 if copies else 4, 3, 6))
    wrong = [
        set(verdicts(np.broadcast_to(errors, (4, 3, 6))).values()) != {ranking.UNDECIDED}
        for errors in drawn
    ]
    assert sum(wrong) <= 30  # At 5%, more than 30 of 400 has a chance of 1%.
