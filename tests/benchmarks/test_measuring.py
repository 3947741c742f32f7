"""The benchmarks' arithmetic, on figures small enough to work by hand."""

import numpy as np
import pytest

from benchmarks import ablation, peers
from benchmarks.accuracy import coverage, targets_of
from benchmarks.scoring import Scores, cross_validate, learner, losses, peer_scores, recipe, split
from benchmarks.suite import Table


def scores(errors):
    errors = np.array(errors, float)
    return Scores(errors, errors, errors)


def noise(seed):
    rng = np.random.default_rng(seed)
    return Table("noise", rng.random((200, 3)), rng.permutation(200) % 2, np.zeros(3, bool), 2)


def test_losses():
    y = np.array([0, 1])
    assert losses(np.array([[0.8, 0.2], [0.6, 0.4]]), y) == pytest.approx((0.5, -np.log(0.32) / 2))
    assert losses(np.array([[3.0], [5.0]]), y)[0] == pytest.approx(12.5**0.5)
    assert losses(np.array([0, 0]), y) == pytest.approx((0.5, np.nan), nan_ok=True)


def test_a_learner_never_sees_its_test_rows_and_each_row_is_tested_once():
    table, tested = noise(0), []

    def learn(samples, x):
        assert not set(samples.x[:, 0]) & set(x[:, 0])
        tested.extend(x[:, 0])
        return np.tile([0.6, 0.4], (len(x), 1))

    assert cross_validate(learn, [table], [0]).error.mean() == 0.5
    assert sorted(tested) == sorted(table.x[:, 0])


def test_a_category_of_the_test_rows_alone_is_unknown_to_the_model():
    x = np.array([[0], [2], [np.nan], [1], [2]])
    table = Table("codes", x, np.array([0, 1, 0, 1, 0]), np.ones(1, bool), 2)
    samples, test = split(table, np.arange(3), np.arange(3, 5))
    np.testing.assert_array_equal(samples.x[:, 0], [0, 1, np.nan])
    assert test[:, 0].tolist() == [-1, 1]


def test_both_sides_score_at_chance_on_noise(tmp_path, monkeypatch):
    monkeypatch.setattr(peers, "CACHE", tmp_path)
    table = noise(1)
    peers.run("svm", table, 0)
    for result in (
        peer_scores("svm", [table], [0]),
        cross_validate(learner(recipe("network")), [table], [0]),
    ):
        assert 0.38 < result.error.mean() < 0.62


def test_a_cached_fold_counts_only_when_every_table_has_it(tmp_path, monkeypatch):
    monkeypatch.setattr(peers, "CACHE", tmp_path)
    tables = [noise(1), noise(2)]
    peers.run("logistic", tables[0], 1, folds=3)
    peers.run("logistic", tables[1], 1, folds=2)
    result = peer_scores("logistic", tables, [0, 1])
    assert coverage(result, [0, 1]) == "2 folds of seed 1"
    assert np.isfinite(result.error).sum() == 4


def test_a_peer_is_compared_on_the_folds_that_it_has():
    theirs = {"whole": scores([[0.4, 0.4]]), "part": scores([[0.125, np.nan]])}
    measure, _, ratio, verdict = targets_of("uci", "gasen", scores([[0.1, 0.5]]), theirs)[0]
    assert ("(part)" in measure, ratio, verdict) == (True, "0.8", "met")


def test_regression_is_held_to_the_better_peer_of_each_table():
    theirs = {"forest": scores([[1], [9]]), "boosting": scores([[9], [1]])}
    (row,) = targets_of("kept-regression", "gasen", scores([[0.5], [8]]), theirs)
    assert row[2:] == ("2", "**missed**")


@pytest.mark.parametrize(
    ("rises", "verdict"), [([1, 1.2, 0.8], "helps"), ([-1, -1.2, -0.8], "harms"), ([3, -1, 0], "nothing")]
)
def test_an_ablation_verdict_needs_two_standard_errors(rises, verdict):
    assert verdict in ablation.change(np.array(rises))[1]


def test_every_ablation_changes_a_default():
    for key, mechanisms in ablation.ABLATIONS.items():
        for changes in mechanisms.values():
            assert recipe(f"{key}:{changes}").settings != recipe(key).settings
