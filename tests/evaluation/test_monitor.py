"""The figures of each generation, and their agreement with an inspection."""

from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.evaluation import monitor
from workbench.evaluation.diversity import by_member
from workbench.evaluation.fitting import Fit, Recipe, fit
from workbench.evaluation.inspection import members
from workbench.evaluation.niches import niches
from workbench.methods.contract import Population
from workbench.methods.registry import find_method
from workbench.project.inspecting import inspect_run
from workbench.project.project import Project
from workbench.project.result import position
from workbench.storage.project_file import load_project, save_project

BRIEF = {
    "neil": {"generations": 2, "members": 3},
    "ncl": {"generations": 2},
    "gasen": {"generations": 3, "steps": 25},
}


def trained(example, key, preset="default", **changes):
    settings = BRIEF[key] | changes
    return workbench.train(workbench.read(example), key, preset=preset, settings=settings, refit=False)


@pytest.fixture(scope="module", params=BRIEF)
def hat(request):
    return trained("mexican-hat", request.param)


def test_every_generation_has_every_figure(hat):
    figures = {"train_error", "holdout_error", "out_of_fold_error", "diversity", "concentration"}
    assert all(figures <= record.keys() for record in hat.records)


def test_the_out_of_fold_error_is_selections_loss_in_the_targets_units(hat):
    spread = hat.split.samples(hat.data)[0].y.std()
    found = hat.records[hat.kept - 1]["out_of_fold_error"]
    assert found == pytest.approx(hat.best.loss**0.5 * spread, rel=0.01)


def test_the_out_of_fold_error_of_classes_is_a_rate():
    run = trained("iris", "ncl", steps=1)
    predicted, y = run.best.out_of_fold, run.split.samples(run.data)[0].y
    wrong = predicted.outputs.argmax(axis=1) != y[predicted.rows]
    assert run.records[run.kept - 1]["out_of_fold_error"] == wrong.mean() > 0


def test_early_records_show_the_fall_and_leave_the_model_alone(hat):
    places = [record["generation"] for record in hat.early_records]
    assert 0 == places[0] < places[3] <= places[-1] < 1
    assert hat.early_records[0]["train_error"] > 2 * hat.records[-1]["train_error"]
    training, held = hat.split.samples(hat.data)
    unwatched = fit(training, hat.recipe)
    assert np.array_equal(unwatched.outputs(held.x), hat.model.outputs(held.x))


def test_a_project_keeps_the_early_records_and_the_members(hat, tmp_path):
    project = Project()
    project.open(hat.data)
    project.runs.append(hat)
    save_project(project, tmp_path / "hat.ewb")
    (opened,) = load_project(tmp_path / "hat.ewb").runs
    assert opened.early_records == hat.early_records
    assert opened.model.ensemble.members == len(hat.model.ensemble) // 4


@pytest.mark.parametrize(
    ("example", "key", "changes"),
    [("mexican-hat", "neil", {}), ("wine", "gasen", {"rule": "vote", "generations": 0})],
)
@pytest.mark.parametrize("sampled", [False, True])
def test_an_inspection_has_the_curves_diversity(example, key, changes, sampled, monkeypatch):
    if sampled:
        monkeypatch.setattr(members, "_MOST_NUMBERS", 1)
    run = trained(example, key, **changes)
    found = inspect_run(run).members
    assert len(found.errors) == {"neil": 3, "gasen": 10}[key]
    assert run.records[run.kept - 1]["diversity"] == pytest.approx(found.diversity, rel=1e-3)
    assert found.mean_squared - found.diversity == pytest.approx(found.squared)


def test_a_member_is_the_mean_of_its_copies(hat):
    ensemble = hat.model.ensemble
    outputs, shares = by_member(ensemble, np.arange(len(ensemble), dtype=float)[:, None, None])
    assert outputs.ravel().tolist() == list(np.arange(1.5, len(ensemble), 4))
    assert shares == pytest.approx(4 / len(ensemble))


def test_each_phase_counts_its_own_generations():
    run = trained("iris", "gasen")
    assert "Kept generation 3 of 3 in selection, after 5 in bagging." in run.summary
    assert position(run, 2) == "generation 2 of 5 in bagging"


def test_a_collapse_shows_in_the_concentration_and_the_niches():
    free, held_back = (trained("mexican-hat", "neil", "paper", generations=100, radius=r) for r in (0, 0.25))
    assert free.records[0]["concentration"] < 0.1
    assert held_back.records[-1]["concentration"] < 0.5 < 0.9 < free.records[-1]["concentration"]
    assert niches(free.replay.at(100)[1].population).max() == 0


def test_any_methods_radius_is_fixed_by_its_first_population_that_has_a_spread(hat):
    def train(problem, settings, rng):
        for gap in (0, 8, 4, 1):
            yield replace(hat.best, population=Population(gap * (1 - np.eye(2)), gap, np.zeros(2)))

    method = replace(find_method("ncl"), train=train)
    training = Fit(hat.split.samples(hat.data)[0], Recipe(method, method.settings()))
    records = map(monitor.Monitor(training).record, training)
    assert [record["concentration"] for record in records] == [1, 0.5, 0.5, 1]
