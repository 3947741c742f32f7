"""What holds for a run of any method."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.data.examples import EXAMPLES
from workbench.errors import SettingError, TrainingError
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.registry import METHODS, find_method
from workbench.progress import silent
from workbench.project import replay
from workbench.project.control import Control
from workbench.project.run import Run, train
from workbench.tables.table import Column

CLASSIFIERS = [
    key for key, method in METHODS.items() if "classification" in method.tasks and not method.needs_marks
]


def trained(data, key, **run):
    method = find_method(key)
    brief = {"generations": 6} if "generations" in method.settings.params() else {}
    run = Run(data, Recipe(method, method.settings(**brief)), Holdout(refit=False), **run)
    train(run, Control())
    return run


@pytest.fixture(scope="module")
def iris():
    return EXAMPLES["iris"].load(silent)


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_scrambling_the_held_out_rows_leaves_the_model_unchanged(iris, key):
    held = np.arange(150) % 4 == 0
    order = np.arange(150)
    order[held] = np.random.default_rng(0).permutation(order[held])
    inputs = [Column.from_numbers(c.name, np.where(held, 99.0, c.numbers)) for c in iris.table.columns[:4]]
    scrambled = replace(iris.table, columns=(*inputs, iris.table.columns[4].take(order)))
    first, second = (trained(replace(iris, table=table, test=held), key) for table in (iris.table, scrambled))
    rows = np.random.default_rng(1).uniform(0, 8, (20, 4))
    assert np.array_equal(first.model.predict_proba(rows), second.model.predict_proba(rows))
    assert first.error < 0.3 < second.error


def test_shuffled_labels_score_at_chance():
    data = EXAMPLES["vehicle"].load(silent)
    *inputs, target = data.table.columns
    shuffled = target.take(np.random.default_rng(0).permutation(len(data)))
    assert (
        trained(replace(data, table=replace(data.table, columns=(*inputs, shuffled))), "gasen").error > 0.65
    )


def test_a_stopped_run_keeps_its_best_generation_and_is_scored(iris):
    whole, stopped = trained(iris, "ncl"), trained(iris, "ncl", stop_after=3)
    losses = [whole.replay.at(number)[1].loss for number in (1, 2, 3)]
    assert (stopped.status, len(stopped.records)) == ("stopped", 3)
    assert losses[stopped.kept - 1] == min(losses)
    assert stopped.error == stopped.records[stopped.kept - 1]["holdout_error"]


def test_a_quantity_that_a_method_lacks_is_absent(iris):
    assert {"diversity", "concentration"} <= trained(iris, "ncl").records[-1].keys()
    assert "diversity" not in trained(iris, "bel").records[-1]


def test_divergence_is_explained_and_leaves_no_model(iris):
    def diverge(problem, settings, rng):
        generations = METHODS["ncl"].train(problem, settings, rng)
        yield next(generations)
        yield replace(next(generations), loss=np.nan)

    run = Run(iris, Recipe(replace(METHODS["ncl"], train=diverge), METHODS["ncl"].settings()))
    with pytest.raises(TrainingError, match="diverged in generation 2"):
        train(run, Control())
    assert (run.status, run.model) == ("failed", None)


def test_replay_thins_to_its_budget_and_keeps_the_best_and_the_last(iris, monkeypatch):
    generation = trained(iris, "ncl", stop_after=1).best
    monkeypatch.setattr(replay, "BUDGET_BYTES", 12 * generation.ensemble.nbytes)
    frames = replay.Replay()
    for number in range(1, 101):
        frames.add(number, generation, best=number == 42)
    kept = {frames.at(number)[0] for number in range(1, 101)}
    assert {1, 42, 100} <= kept
    assert len(kept) <= 14


@pytest.mark.parametrize("text", ["0", "2.5", "many", "nan", "1e99"])
def test_a_bad_setting_is_refused_with_what_is_allowed(text):
    with pytest.raises(SettingError, match="generations must be a whole number from 1"):
        METHODS["ncl"].settings().parsed({"generations": text})


def test_a_model_that_has_learnt_nothing_says_so(iris):
    constant = [Column.from_numbers(column.name, np.ones(150)) for column in iris.table.columns[:4]]
    blind = replace(iris, table=replace(iris.table, columns=(*constant, iris.table.columns[4])))
    every = np.arange(150) % 5 == 0
    assert "no better than always guessing" in trained(replace(blind, test=every), "gasen").summary
    assert "no better" not in trained(iris, "gasen").summary
