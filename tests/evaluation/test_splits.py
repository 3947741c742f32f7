import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.errors import DataError
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.scores import score
from workbench.evaluation.splits import Holdout, Splitter, hold_out
from workbench.model.prediction import Prediction
from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table

SIZES = st.lists(st.integers(1, 30), min_size=2, max_size=5)


def labelled(sizes, unlabelled=0, test=None):
    y = np.append(np.repeat(np.arange(len(sizes)), sizes), [np.nan] * unlabelled)
    columns = Column.from_numbers("x", np.sin(np.arange(len(y)))), Column.from_numbers("y", y)
    return Dataset(Table("t", columns), ("input", "target"), ("numeric", "categorical"), test=test)


@settings(derandomize=True, deadline=None)
@given(SIZES, st.floats(0, 0.9), st.integers(0, 99))
def test_each_class_gives_its_share_and_keeps_a_training_row(sizes, share, seed):
    data = labelled(sizes, unlabelled=2)
    split = Splitter.of(data).hold_out(share, seed)
    assert sorted([*split.train, *split.test]) == list(range(sum(sizes)))
    held = np.bincount(data.outcomes[split.test].astype(int), minlength=len(sizes))
    assert (held < sizes).all()
    assert np.abs(held - share * np.array(sizes)).max() <= 1 + 1e-9


@settings(derandomize=True, deadline=None)
@given(SIZES, st.integers(2, 10), st.integers(0, 99))
def test_folds_hold_every_row_out_once_and_spread_each_class(sizes, count, seed):
    data = labelled(sizes)
    if count > len(data):
        with pytest.raises(DataError, match="cannot be cut"):
            Design(folds=count).splits(data, seed)
        return
    splits = Splitter.of(data).folds(count, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(data)))
    held = [np.bincount(data.outcomes[split.test].astype(int), minlength=len(sizes)) for split in splits]
    assert np.ptp(held, axis=0).max() <= 1


def test_fixed_test_rows_are_the_held_out_ones_unless_all_are_to_train():
    data = labelled([5, 5], test=np.arange(10) % 5 == 0)
    assert hold_out(data, Holdout()).test.tolist() == [0, 5]
    assert len(hold_out(data, Holdout(holdout=0)).train) == 10


def test_hard_samples_that_nearly_repeat_are_held_out_together_and_soft_ones_never():
    x = np.append(np.linspace(0, 10, 30), [1, 4, 4.001, 7, 9])
    table = Table("t", (Column.from_numbers("x", x), Column.from_numbers("y", np.sin(x))))
    data = Dataset(table, ("input", "target"), ("numeric", "numeric"), np.arange(35) >= 30)
    held = sorted(split.test.tolist() for split in Design().splits(data, 0))
    assert held == [[30], [31, 32], [33], [34]]


def test_scores_agree_with_scikit_learn():
    from sklearn import metrics

    rng = np.random.default_rng(0)
    scores, y = rng.dirichlet([1, 1, 1], 50), rng.integers(3, size=50)
    guesses = scores.argmax(axis=1)
    expected = [1 - metrics.accuracy_score(y, guesses), metrics.balanced_accuracy_score(y, guesses)]
    assert list(score(Prediction(guesses, scores), y).values()) == pytest.approx(
        [*expected, metrics.log_loss(y, scores)]
    )
    measures = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert list(score(Prediction(scores[:, 0]), y * 1.0).values()) == pytest.approx(
        [f(y, scores[:, 0]) for f in measures]
    )
