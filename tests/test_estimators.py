import inspect
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from workbench import HardSoftRegressor, NCLClassifier, NEILRegressor, load
from workbench.errors import DataError, SettingError
from workbench.methods.registry import METHODS

X, Y = load_iris(return_X_y=True)


def test_heavy_libraries_wait_until_they_are_needed():
    script = (
        "import sys, workbench; loaded = lambda: sorted({'sklearn', 'PySide6', 'onnx'} & set(sys.modules));"
        "print(loaded()); workbench.NCLClassifier; print(loaded())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["[]", "['sklearn']"]


def test_the_constructor_comes_from_the_settings():
    settings = METHODS["neil"].settings
    assert NEILRegressor().get_params() == settings().values() | {"random_state": None}
    paper = settings.preset("paper").values() | {"random_state": 0, "hidden": 5}
    assert clone(NEILRegressor.paper(random_state=0, hidden=5)).get_params() == paper
    assert "hidden" in inspect.signature(NEILRegressor).parameters
    assert settings.params()["hidden"].help in NEILRegressor.__doc__
    with pytest.raises(TypeError, match=r"NEILRegressor.*'hiden'"):
        NEILRegressor(hiden=5)
    with pytest.raises(SettingError, match="hidden must be a whole number"):
        NEILRegressor(hidden=0).fit(X, Y)


def test_each_probability_column_carries_its_own_class():
    labels = np.array(["b10", "b9", "C"])[Y]  # a table sorts these otherwise than scikit-learn does
    model = NCLClassifier(random_state=0).fit(X, labels)
    assert model.classes_.tolist() == ["C", "b10", "b9"]
    assert model.score(X, labels) > 0.9
    np.testing.assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], model.predict(X))


def test_a_data_frame_with_text_and_missing_values_is_saved_and_exported(tmp_path):
    frame = pd.DataFrame(
        {
            "kind": pd.Series(np.array(["NA", None, "high"])[Y]),
            "code": pd.Categorical(Y % 2 * 7),
            "flag": Y == 2,
            "count": pd.array([None, *Y[1:]], dtype="Int64"),
            "length": X[:, 0],
        }
    )
    model = NCLClassifier(generations=3, random_state=0).fit(frame, pd.Series(Y, name="species"))
    schema = model.model_.schema
    assert [item.categories for item in schema.inputs] == [
        ("high", "NA"),
        ("0", "7"),
        ("False", "True"),
        (),
        (),
    ]
    assert (schema.target.name, model.feature_names_in_.tolist()) == ("species", list(frame))
    assert model.score(frame, Y) == 1
    model.save(tmp_path / "model.ewm")
    model.save(tmp_path / "model.py")
    for predict in (load(tmp_path / "model.ewm").predict, runpy.run_path(tmp_path / "model.py")["predict"]):
        np.testing.assert_array_equal(predict(frame.iloc[:, ::-1]), Y)


def test_a_slip_among_numbers_does_not_make_them_categories(tmp_path):
    cells = X.astype(object)
    cells[4, 1] = "3,6"
    model = NCLClassifier(generations=1).fit(X, Y)
    with pytest.raises(DataError, match="'x2', row 5: '3,6' is not a number"):
        model.fit(cells, Y)
    with pytest.raises(NotFittedError):
        model.save(tmp_path / "model.ewm")


def test_marks_reach_the_method_through_cross_validation():
    x = np.linspace(0, 1, 60)[np.random.default_rng(0).permutation(60), None]
    hard = np.arange(60) % 6 == 0
    y = np.sin(4 * x[:, 0]) + 2 * ~hard  # soft samples read 2 too high

    def bias(model, rows, _):
        return np.abs(model.predict(rows) - np.sin(4 * rows[:, 0])).mean()

    model = HardSoftRegressor(members=1, generations=5, random_state=0)
    assert cross_val_score(model, x, y, cv=2, scoring=bias, params={"hard": hard}).max() < 0.2
    with pytest.raises(DataError, match="each of the 60 rows"):
        model.fit(x, y, hard=np.flatnonzero(hard))


def test_a_grid_search_may_use_numpy_values():
    grid = {"generations": np.array([1, 5])}
    assert GridSearchCV(NCLClassifier(random_state=0), grid, cv=2).fit(X, Y).best_score_ > 0.9
