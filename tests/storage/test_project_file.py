import copy
import dataclasses
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import workbench
from workbench.errors import FileError
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Outcome
from workbench.evaluation.comparison.running import plan
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.registry import METHODS
from workbench.pictures.folder import load_images
from workbench.pictures.image_set import SYNTHETIC_EARS
from workbench.progress import Cancelled
from workbench.project.control import Control
from workbench.project.project import Project
from workbench.project.run import Run, train
from workbench.storage import container
from workbench.storage.model_file import model_content
from workbench.storage.project_file import load_project, project_content, save_project
from workbench.storage.recovery import Recovery
from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table


def add_run(project, key, preset="default", **watching):
    settings = METHODS[key].settings.preset(preset).changed({"generations": 3})
    project.recipe = Recipe(METHODS[key], settings, seed=5)
    run = project.new_run(project.data, project.recipe, project.holdout)
    train(run, Control(), **watching)
    return run


@pytest.fixture
def project():
    """Two runs on two versions of one table, and a comparison that was stopped."""
    x = np.random.default_rng(0).normal(size=40)
    texts = Column.from_texts("<b>kind", ["NA", "01", "", "猫"] * 10)
    table = Table("samples", (Column.from_numbers("x", x), texts, Column.from_numbers("y", np.sin(x))))
    project = Project(Dataset.of(table), holdout=Holdout(holdout=0.2, split_seed=3))
    project.selected = first = add_run(project, "neil", "paper")
    comparison = plan(
        {"samples": project.data}, [Contender.parse("ncl"), Contender.parse("forest")], Design()
    )
    comparison.trials[0].outcomes[1][2] = Outcome({"rmse": 0.5}, 4, [[0.1, 0.2]], 0.01)
    project.comparisons.append(comparison)
    project.edit(project.data.with_hard_flags(np.arange(40) < 3).with_roles({1: "ignored"}))
    add_run(project, "hard-soft", "paper")
    project.selected = first
    return project


@pytest.fixture
def path(tmp_path):
    return tmp_path / "work.ewp"


def test_everything_comes_back(project, path):
    project.opened_model = project.runs[0].model
    save_project(project, path)
    opened = load_project(path)
    np.testing.assert_equal(project_content(opened), project_content(project))
    assert (opened.path, opened.modified, opened.selected) == (path, False, opened.runs[0])
    assert np.flatnonzero(opened.data.hard).tolist() == [0, 1, 2]
    assert [opened.changes_since(run) for run in opened.runs] == ["data changed since", ""]
    assert list(opened.comparisons[0].slots()) == list(project.comparisons[0].slots())
    assert opened.runs[1].own_score.error == project.runs[1].own_score.error > 0
    np.testing.assert_equal(opened.runs[1].detail.pack(), project.runs[1].detail.pack())
    for field in dataclasses.fields(Run):  # so that a new field cannot be forgotten
        if field.name not in (
            "data",
            "split",
            "scored_model",
            "refitted_model",
            "refit_began",
            "detail",
            "replay",
        ):
            assert [getattr(r, field.name) for r in opened.runs] == [
                getattr(r, field.name) for r in project.runs
            ]


def test_a_moved_project_needs_no_data_file_and_scores_as_its_curves_say(tmp_path, path):
    table = tmp_path / "rows.csv"
    rows = np.random.default_rng(0).integers(-200, -190, size=(60, 2))
    table.write_text("a;b;y\n" + "".join(f"{a};{b},5;{'won' if a > b else 'lost'}\n" for a, b in rows))
    project = Project(workbench.read(table, missing="-200"))
    run = add_run(project, "ncl")
    save_project(project, path)
    table.unlink()
    (tmp_path / "far").mkdir()
    opened = load_project(path.rename(tmp_path / "far" / "renamed"))

    assert opened.data.origin == project.data.origin
    assert (opened.data.origin.found.used["decimal"], opened.data.table.markers) == ("comma", "-200")
    assert (opened.selected.status, opened.selected.records) == ("finished", run.records)
    held = opened.data.samples(opened.selected.scored_model.schema, opened.selected.split.test)
    wrong = opened.selected.scored_model.prediction(held.x).value != held.y
    assert wrong.mean() == run.records[run.kept - 1]["holdout_error"]


def test_an_empty_project(path):
    save_project(project := Project(path=path), path)
    assert vars(load_project(path)) == vars(project)


def test_a_table_is_stored_once_however_often_it_is_edited_and_saved(project, path):
    def sizes():
        with zipfile.ZipFile(path) as archive:
            return [info.file_size for info in archive.infolist()]

    save_project(project, path)
    first = sizes()
    assert first.count(40 * 4) == 1  # the codes of the text column
    save_project(load_project(path), path)
    assert sizes() == first


def test_a_run_in_progress_opens_as_stopped(project, path):
    add_run(project, "ncl", watch=lambda run: len(run.records) == 2 and save_project(project, path))
    opened = load_project(path)
    assert (opened.selected.status, len(opened.selected.records)) == ("stopped", 2)
    assert opened.model is not None


def test_settings_that_a_file_lacks_come_from_its_preset_and_unknown_ones_are_refused(project, path):
    content = project_content(project)
    values = content["runs"][0]["recipe"]["settings"]["values"]
    del values["population"]
    container.write(path, container.PROJECT, content)
    assert load_project(path).runs[0].recipe == project.runs[0].recipe
    values["novelty"] = 1
    container.write(path, container.PROJECT, content)
    with pytest.raises(FileError, match=r"newer release.*novelty"):
        load_project(path)


def test_opening_can_be_cancelled(project, path):
    def cancel(*_):
        raise Cancelled

    save_project(project, path)
    with pytest.raises(Cancelled):
        load_project(path, cancel)


def test_altered_content_is_refused_or_usable(project, path):
    def places(part):
        for key in range(len(part)) if isinstance(part, list) else part:
            yield part, key
            if isinstance(part[key], list | dict):
                yield from places(part[key])

    rng, refused = np.random.default_rng(0), 0
    nonsense = [None, -1, 10**9, "text", [], {}, np.zeros(3)]
    save_project(project, path)
    whole = container.read(path, container.PROJECT, dict)
    for _ in range(200):
        content = copy.deepcopy(whole)
        choices = list(places(content))
        part, key = choices[rng.integers(len(choices))]
        part[key] = nonsense[rng.integers(len(nonsense))]
        container.write(path, container.PROJECT, content)
        try:
            opened = load_project(path)
        except FileError:
            refused += 1
            continue
        for run in opened.runs:
            assert run.label
            assert run.summary
            assert all(len(column.texts()) == len(run.data) for column in run.data.table.columns)
    assert refused > 100


def test_an_image_project_outlives_its_pictures(tmp_path):
    (tmp_path / "here" / "ears").mkdir(parents=True)
    for picture in SYNTHETIC_EARS.glob("synthetic-0[12]_*"):
        shutil.copy(picture, tmp_path / "here" / "ears")
    images = load_images(tmp_path / "here" / "ears").mirrored([1])
    project = Project(images.with_features(images.features.preset("paper")))
    run = add_run(project, "bel")
    save_project(project, tmp_path / "here" / "work.ewp")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    np.testing.assert_array_equal(
        load_project(moved / "work.ewp").data.pictures[1].pixels, images.pictures[1].pixels
    )

    shutil.rmtree(moved / "ears")
    opened = load_project(moved / "work.ewp").selected
    assert (opened.records, opened.error, opened.summary) == (run.records, run.error, run.summary)
    np.testing.assert_equal(model_content(opened.model), model_content(run.model))


def test_recovery_offers_only_the_work_of_a_window_that_died(project, path):
    save_project(project, path)
    script = (
        "import sys; from workbench.storage.project_file import load_project\n"
        "from workbench.storage.recovery import Recovery\n"
        "own = Recovery(); own.keep(load_project(sys.argv[1])); print(flush=True); input()"
    )
    alive = Recovery()
    alive.keep(Project())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as window:
        window.stdout.readline()
        assert Recovery.abandoned() is None
        window.kill()

    left = Recovery.abandoned()
    assert Recovery.abandoned() is None  # a second new window is not offered it too
    restored = left.restore()
    assert (restored.path, restored.modified, len(restored.runs)) == (path, True, 2)
    left.release()
    Recovery.abandoned().discard()
    alive.discard()
    assert not list(alive.path.parent.iterdir())
