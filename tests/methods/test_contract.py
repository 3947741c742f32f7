"""What every registered method promises, in both presets. A new method is tested here without a new line."""

import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox, QComboBox
from sklearn.base import is_classifier
from sklearn.utils.estimator_checks import check_estimator

import workbench
from workbench.evaluation.fitting import Recipe
from workbench.gui.forms import NumberBox, SettingsForm
from workbench.methods.auto.method import AutoSettings
from workbench.methods.registry import BASELINES, METHODS
from workbench.params import PRESETS
from workbench.project.control import Control
from workbench.project.project import Project
from workbench.project.run import Run, train
from workbench.storage.model_file import model_content
from workbench.storage.project_file import load_project, save_project
from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table

ESTIMATORS = {
    (kind._method.key, "classification" if is_classifier(kind()) else "regression"): kind
    for kind in (getattr(workbench, name) for name in workbench.__all__ if name[0].isupper())
}
CAPS = {"generations": 4, "steps": 20, "fillers": 10, "members": 3}
AUTO_CAPS = {"generations": 2, "children": 1, "steps": 5}


def small(settings):
    values = settings.values()
    caps = AUTO_CAPS if isinstance(settings, AutoSettings) else CAPS
    return settings.changed({name: min(values[name], cap) for name, cap in caps.items() if name in values})


@pytest.fixture(
    params=[
        (key, task, preset)
        for key, method in METHODS.items()
        for task in method.tasks
        for preset in PRESETS
        if preset == "default" or method.settings.preset(preset) != method.settings()
    ],
    ids="-".join,
)
def case(request):
    key, task, preset = request.param
    return Recipe(METHODS[key], small(METHODS[key].settings.preset(preset)), seed=7), task


def make_columns(task, seed=0, n=80):
    """A column near 1e9 with a spread of 1, gaps, categories, a constant, and a target that follows them."""
    rng = np.random.default_rng(seed)
    far, gappy, colour = rng.normal(size=n), rng.normal(size=n), rng.choice(["red", "green", ""], n)
    signal = far + gappy / 2 + (colour == "red")
    gappy[rng.random(n) < 0.1] = np.nan
    labels = np.array(["c10", "c9", "NA1"])[np.digitize(signal, [-0.3, 0.9])]
    target = labels if task == "classification" else 1e9 + signal
    return {"far": 1e9 + far, "gappy": gappy, "colour": colour, "flat": np.ones(n), "y": target}


def trained(recipe, columns, hold_out_from=None):
    rows = np.arange(len(columns["y"]))
    table = tuple(
        Column.from_texts(name, cells.tolist())
        if cells.dtype.kind == "U"
        else Column.from_numbers(name, cells)
        for name, cells in columns.items()
    )
    kinds = tuple("categorical" if cells.dtype.kind == "U" else "numeric" for cells in columns.values())
    marks = rows < 2 if recipe.method.needs_marks else None
    test = rows >= (hold_out_from or len(rows))
    run = Run(Dataset(Table("table", table), ("input",) * 4 + ("target",), kinds, marks, test), recipe)
    train(run, Control())
    return run


def test_every_method_has_its_estimators():
    assert set(ESTIMATORS) == {(key, task) for key, method in METHODS.items() for task in method.tasks}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_estimator_checks(case, monkeypatch):
    recipe, task = case
    kind = ESTIMATORS[recipe.method.key, task]
    estimator = kind(**recipe.settings.values())
    if recipe.settings.departures()[0] == "paper" or recipe.method.key == "bel":
        # Evolution alone needs hundreds of generations to reach the checks' scores, and here it gets four.
        tags = estimator.__sklearn_tags__()
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        monkeypatch.setattr(kind, "__sklearn_tags__", lambda self: tags)
    results = check_estimator(estimator)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_the_seed_decides_the_model_and_the_estimator_gives_the_same(case):
    pandas = pytest.importorskip("pandas")
    recipe, task = case
    columns = make_columns(task)
    run, frame = trained(recipe, columns), pandas.DataFrame(columns)
    marks = {"hard": run.data.hard} if recipe.method.needs_marks else {}
    estimator = ESTIMATORS[recipe.method.key, task](**recipe.settings.values(), random_state=recipe.seed)
    x, y = frame.drop(columns="y"), frame["y"]

    estimator.fit(x, y, **marks)
    np.testing.assert_equal(model_content(estimator.model_)["ensemble"], model_content(run.model)["ensemble"])
    np.testing.assert_array_equal(estimator.predict(x), run.model.predict(columns))
    assert estimator.history_ == run.records

    other = estimator.set_params(random_state=8).fit(x, y, **marks).model_
    raw = run.model.schema.matrix(columns)
    field = "probabilities" if other.schema.target.classes else "value"
    assert not np.array_equal(*(getattr(model.prediction(raw), field) for model in (other, run.model)))


def test_files_and_exports_keep_the_run(case, check_exports, tmp_path):
    recipe, task = case
    run = trained(recipe, make_columns(task), hold_out_from=60)
    fresh = make_columns(task, seed=1)
    fresh["colour"][:3], fresh["far"][3], fresh["flat"][4] = "blue", np.nan, 5
    check_exports(run.model, fresh)

    save_project(Project(run.data, recipe, runs=[run]), tmp_path / "work.ewp")
    (opened,) = load_project(tmp_path / "work.ewp").runs
    assert (opened.recipe, opened.records, opened.summary) == (recipe, run.records, run.summary)
    np.testing.assert_array_equal(opened.model.predict(fresh), run.model.predict(fresh))


@pytest.mark.parametrize("key", BASELINES)
def test_a_baseline_is_exported_too(key, check_exports):
    method = BASELINES[key]
    for task in method.tasks:
        run = trained(Recipe(method, small(method.settings())), make_columns(task), hold_out_from=60)
        check_exports(run.model, make_columns(task, seed=1))


@pytest.mark.parametrize("key", METHODS | BASELINES)
def test_settings_pass_through_the_form_and_through_text(key, qtbot):
    kind = (METHODS | BASELINES)[key].settings
    paper, form = kind.preset("paper"), SettingsForm(kind())
    qtbot.addWidget(form)
    for name, value in paper.values().items():
        editor = form.editors[name]
        if isinstance(editor, QCheckBox):
            editor.setChecked(value)
        elif isinstance(editor, QComboBox):
            editor.setCurrentText(value)
        else:
            editor.setValue(value)
    assert form.settings.values() == pytest.approx(paper.values())

    form.show_settings(paper)
    for box in form.findChildren(NumberBox):
        box.interpretText()  # as when the focus passes through it
    assert form.settings == paper
    assert kind().parsed({name: str(value) for name, value in paper.values().items()}) == paper


def test_held_out_rows_have_no_effect_on_the_model(case):
    recipe, task = case
    if recipe.method.needs_marks:
        pytest.skip("It holds no rows out.")
    columns, other = make_columns(task), make_columns(task, seed=1)
    other["gappy"] *= 100
    other["colour"][::2] = "blue"
    scrambled = {name: np.concatenate([cells[:60], other[name][60:]]) for name, cells in columns.items()}
    first, second = trained(recipe, columns, 60), trained(recipe, scrambled, 60)
    assert first.scores != second.scores
    # Only the card, which states the score, may differ.
    np.testing.assert_equal(*(model_content(run.model) | {"card": None} for run in (first, second)))


def test_shuffled_targets_score_at_chance(case):
    recipe, task = case
    columns = make_columns(task, n=1080)
    y = columns["y"] = np.random.default_rng(2).permutation(columns["y"])
    if recipe.method.needs_marks:
        model = trained(recipe, {name: cells[:80] for name, cells in columns.items()}).model
        found = model.predict(columns)[80:]
        error = (
            np.mean(found != y[80:]) if task == "classification" else np.mean((found - y[80:]) ** 2) ** 0.5
        )
    else:
        error = trained(recipe, columns, hold_out_from=80).error
    chance = 1 - np.unique(y, return_counts=True)[1].max() / len(y) if task == "classification" else y.std()
    assert error > 0.92 * chance
