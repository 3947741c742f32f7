import numpy as np
import pytest
from scipy import stats

from workbench.evaluation.comparison import statistics


@pytest.mark.parametrize("seed", range(5))
def test_without_overlap_the_corrected_test_is_the_paired_t_test(seed):
    differences = np.random.default_rng(seed).normal(0.3, 1, 12)
    assert statistics.paired_p(differences, 0) == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)


def test_the_correction_follows_nadeau_and_bengio():
    differences = np.array([0.02, 0.04, 0.01, 0.05, 0.03])
    t = 0.03 / np.sqrt(0.00025 * (1 / 5 + 1 / 4))
    assert statistics.paired_p(differences, 1 / 4) == pytest.approx(2 * stats.t.sf(t, 4))


def test_repeating_the_folds_does_not_manufacture_a_finding():
    differences = np.tile(np.random.default_rng(0).normal(0.01, 0.05, 10), 100)
    assert stats.ttest_1samp(differences, 0).pvalue < 0.001
    assert statistics.paired_p(differences, 1 / 9) > 0.1


def test_equal_folds_are_no_finding():
    assert statistics.paired_p(np.zeros(5), 0.25) == 1


def test_holm_by_hand():
    assert statistics.holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize("seed", range(5))
def test_ranks_and_friedman_agree_with_scipy_despite_ties(seed):
    errors = np.random.default_rng(seed).integers(1, 5, (8, 4)) / 10
    places = statistics.ranks(errors)
    assert np.array_equal(places, stats.rankdata(errors, axis=1))
    assert statistics.friedman(places) == pytest.approx(stats.friedmanchisquare(*errors.T).pvalue)


def test_two_methods_get_the_sign_test():
    places = np.array([[1, 2]] * 7 + [[2, 1], [1.5, 1.5]])
    assert statistics.friedman(places) == pytest.approx(stats.binomtest(7, 8).pvalue)


def test_wilson_agrees_with_scipy():
    expected = stats.binomtest(3, 40).proportion_ci(method="wilson")
    assert statistics.wilson(3 / 40, 40) == pytest.approx(expected, abs=1e-4)
