"""Every split obeys groups and time."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from workbench.errors import DataError
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Outcome
from workbench.evaluation.comparison.running import plan
from workbench.evaluation.comparison.standings import standings
from workbench.evaluation.splits import Holdout, Splitter, hold_out
from workbench.project.multi_target import again
from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table


def dataset(x, y, classes=False, **related):
    columns = [Column.from_numbers(f"c{j}", each) for j, each in enumerate([*x.T, y, *related.values()])]
    roles = ("input",) * x.shape[1] + ("target", *related)
    kinds = tuple("categorical" if classes and role == "target" else "numeric" for role in roles)
    return Dataset(Table("t", tuple(columns)), roles, kinds)


def all_splits(data, seed):
    splitter = Splitter.of(data)
    outer = [hold_out(data, Holdout(split_seed=seed)), *Design(folds=4, seed=seed).splits(data, 0)]
    inner = splitter.inner_folds(4, 1000, np.random.default_rng(seed))
    assert all(len(split.test) for split in outer)
    return [(s.train, s.test) for s in outer] + list(zip(inner.training, inner.validation, strict=True))


def patients(rng, count=40):
    who = rng.permutation(np.repeat(np.arange(count), 8))
    return who, rng.normal(size=(count, 6))[who] + rng.normal(0, 0.05, (len(who), 6)), who % 2


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from([1, 2, 5, 200]), min_size=4, max_size=20), st.integers(0, 99))
def test_groups_of_any_sizes_are_never_parted(sizes, seed):
    rng = np.random.default_rng(seed)
    group = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    splits = all_splits(dataset(rng.random((len(group), 1)), rng.random(len(group)), group=group), seed)
    assert all(len(train) and not set(group[train]) & set(group[test]) for train, test in splits)
    assert len(splits[0][1]) <= len(group) / 2


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_class_within_mixed_groups_is_on_both_sides(seed):
    group, y = np.repeat(np.arange(20), 5), np.zeros(100)
    y[[3, 14, 22, 31]] = 1
    split = hold_out(dataset(np.arange(100.0)[:, None], y, True, group=group), Holdout(split_seed=seed))
    assert (y[split.train].sum(), y[split.test].sum()) == (3, 1)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("times", [8, 1000])
def test_what_is_held_out_is_later_and_the_latest_rows_train_some_copy(times, grouped):
    rng = np.random.default_rng(0)
    who, x, _ = patients(rng)
    time = rng.integers(times, size=len(who)).astype(float)
    time[:5] = np.nan
    splits = all_splits(dataset(x, rng.random(len(who)), time=time, **{"group": who} if grouped else {}), 0)
    for train, test in splits:
        assert np.all(time[test] > np.nanmax(time[train]))
        assert not (grouped and set(who[train]) & set(who[test]))
    assert len(splits[-1][0]) == len(who)


@pytest.mark.parametrize("role", ["group", "time"])
def test_one_group_or_one_time_is_refused(role):
    with pytest.raises(DataError, match=f"another {role} column"):
        hold_out(dataset(np.arange(9.0)[:, None], np.arange(9.0), **{role: np.ones(9)}), Holdout())


def test_recognising_a_patient_or_a_copy_earns_nothing():
    who, x, y = patients(np.random.default_rng(0), 80)
    copied = x[np.unique(who, return_index=True)[1]][who]
    loose, *honest = (
        workbench.train(data, "network", refit=False).error
        for data in (dataset(x, y, True), dataset(x, y, True, group=who), dataset(copied, y, True))
    )
    assert loose < 0.1
    assert min(honest) > 0.3


def test_a_run_of_release_0_1_is_repeated_with_its_copies_parted():
    data = workbench.read("iris")
    old = workbench.train(replace(data, parts_copies=True), "network", refit=False)
    old.data, old.scored_model = data, replace(old.scored_model, card={})
    assert hold_out(again(old, 2).data, Holdout()).test.tolist() == old.split.test.tolist()
    assert hold_out(data, Holdout()).test.tolist() != old.split.test.tolist()


def test_an_estimators_intervals_are_sized_on_new_groups():
    rng = np.random.default_rng(0)
    who, x, _ = patients(rng)
    y = rng.normal(size=40)[who]
    regressor = workbench.GASENRegressor(random_state=0, generations=2)
    widths = [np.diff(regressor.fit(x, y, groups=g).predict_interval(x)).mean() for g in (None, who)]
    assert widths[1] > max(2.5, 2 * widths[0])
    with pytest.raises(DataError, match="3 labels for 320 rows"):
        regressor.fit(x, y, groups=["a", "b", None])


def test_repeats_of_the_same_folds_in_time_add_no_evidence():
    data = dataset(np.sin(np.arange(80.0))[:, None], np.cos(np.arange(80.0)), time=np.arange(80.0))
    intervals = []
    for repeats in (1, 5):
        comparison = plan({"t": data}, [Contender("network", "network")], Design(folds=4, repeats=repeats))
        (trial,) = comparison.trials
        trial.outcomes[0][:] = [Outcome({"rmse": e}, 10, [[0], [1]]) for e in (1, 1.3, 0.9, 1.1)] * repeats
        intervals.append(standings(comparison, trial)[0].interval)
    assert comparison.scheme == "4 forward-rolling folds, 5 times"
    assert intervals[0] == pytest.approx(intervals[1])
