"""The model that leaves has seen all the rows, and carries the score of the one that had not."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

import workbench
from workbench.errors import TrainingError
from workbench.project.control import Control
from workbench.project.multi_target import again
from workbench.project.project import Project
from workbench.project.run import Run, train
from workbench.storage.model_file import model_content
from workbench.storage.project_file import load_project, save_project
from workbench.storage.repeat import repeat_texts, stored_run

BRIEF = {"generations": 2}


def same(first, second):
    np.testing.assert_equal(*(model_content(replace(model, card={})) for model in (first, second)))


@pytest.fixture(scope="module")
def run():
    return workbench.train(workbench.read("iris"), "ncl", settings=BRIEF)


def test_it_is_the_model_of_all_rows_and_the_score_is_not_its_own(run):
    plain = workbench.train(run.data, "ncl", settings=BRIEF, refit=False)
    same(run.model, workbench.train(run.data, "ncl", settings=BRIEF, holdout=0).model)
    same(run.scored_model, plain.model)
    assert (run.assessment, run.records) == (plain.assessment, plain.records)
    cards = [(m.card["refitted"], m.card["training_rows"], m.card["error"]) for m in (run.model, plain.model)]
    assert cards == [(True, 150, plain.error), (False, 112, plain.error)]


def test_pictures_are_refitted_unless_their_split_is_fixed():
    ears = workbench.read_pictures("synthetic-ears", preset="paper", zernike_order=2, basis_images=2)
    ears = ears.excluding(range(18, 102))
    runs = [workbench.train(ears.with_first(first), "bel", settings=BRIEF) for first in (0, 3)]
    assert [run.model.card["training_rows"] for run in runs] == [18, 9]


def test_test_rows_and_stopped_runs_are_not_refitted(run):
    tested = workbench.train(replace(run.data, test=np.arange(150) % 3 == 0), "ncl", settings=BRIEF)
    stopped = workbench.train(run.data, "ncl", settings=BRIEF, stop_after=1)
    assert tested.refitted_model is stopped.refitted_model is None
    assert "Test rows are never trained on" in tested.summary


def test_the_score_travels_in_the_model_file_and_the_exports(run, tmp_path):
    for name in ("m.ewm", "m.onnx", "m.py"):
        workbench.save(run.model, tmp_path / name)
    metadata = {entry.key: entry.value for entry in onnx.load(tmp_path / "m.onnx").metadata_props}
    card = json.loads(metadata["card"])
    assert card == workbench.load(tmp_path / "m.ewm").card == runpy.run_path(tmp_path / "m.py")["CARD"]
    assert "refitted on all 150 rows" in card["summary"]


def test_stopping_the_refit_keeps_the_scored_model_and_repeats_without_one(run, tmp_path):
    cut, control = Run(run.data, run.recipe), Control()
    project = Project(run.data, runs=[cut], selected=cut)

    def watch(_):
        if cut.refitting:
            assert project.model is None
            save_project(project, tmp_path / "midway.ewp")
            control.stop()

    train(cut, control, watch)
    assert cut.outcome.endswith("not refitted")
    assert "--no-refit" in repeat_texts(cut).command
    assert "refit=False" in repeat_texts(cut).script
    for model in (project.model, workbench.repeat(tmp_path / "midway.ewp", 1).model):
        same(model, run.scored_model)


def test_a_refit_that_fails_loses_nothing_and_says_so(run):
    def fragile(problem, settings, rng):
        if len(problem.y) == 150:
            raise TrainingError("It diverged.")
        return run.recipe.method.train(problem, settings, rng)

    failed = Run(run.data, replace(run.recipe, method=replace(run.recipe.method, train=fragile)))
    train(failed, Control())
    same(failed.model, run.scored_model)
    assert "The refit failed: It diverged." in failed.summary


def test_a_project_holds_both_models(run, tmp_path):
    save_project(Project(run.data, runs=[run]), tmp_path / "p.ewp")
    (opened,) = load_project(tmp_path / "p.ewp").runs
    same(opened.model, run.refitted_model)
    same(opened.scored_model, run.scored_model)
    assert opened.summary == run.summary


def test_a_run_of_the_first_release_repeats_without_a_refit():
    stored = stored_run(Path(__file__).parents[1] / "storage/fixtures/project-1.ewp", 1)
    assert not again(stored, 1).holdout.refit
