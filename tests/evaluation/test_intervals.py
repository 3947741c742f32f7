"""Prediction intervals and the flags for rows to distrust: how often they hold, and that they travel."""

import csv
import io
import runpy
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.errors import DataError, SettingError


def fitted(x, y, estimator=None):
    return (estimator or workbench.GASENRegressor(random_state=0, steps=40)).fit(x.reshape(len(y), -1), y)


def covered(bounds, y):
    return (bounds[:, 0] <= y) & (y <= bounds[:, 1])


def noisy(rng, rows):
    """The noise grows tenfold along the first input, which has no effect on the mean."""
    x = rng.random((rows, 3))
    return x, np.sin(4 * x[:, 1]) + (0.05 + 0.45 * x[:, 0]) * rng.standard_normal(rows)


@pytest.fixture(scope="module")
def model():
    return fitted(*noisy(np.random.default_rng(0), 900)).model_


@pytest.mark.parametrize("level", [0.5, 0.8, 0.9, 0.99])
def test_an_interval_holds_its_share_of_new_rows(model, rng, level):
    x, y = noisy(np.random.default_rng(1), 5000)
    assert covered(model.predict_interval(x, level), y).mean() == pytest.approx(level, abs=0.035)


def test_it_allows_for_selection_on_a_small_table(rng):
    x = rng.uniform(0, 10, (800, 2))
    y = 2 * x[:, 0] + rng.normal(0, 2, 800)
    models = (fitted(x[part], y[part]) for part in np.arange(300).reshape(12, 25))
    assert np.mean([covered(each.predict_interval(x[300:]), y[300:]) for each in models]) > 0.86


def test_it_follows_the_noise(model):
    x, y = noisy(np.random.default_rng(1), 6000)
    inside = covered(model.predict_interval(x), y)
    assert all(0.84 < inside[(3 * x[:, 0]).astype(int) == third].mean() < 0.96 for third in range(3))


def test_it_is_wider_where_there_are_no_rows(rng):
    x = np.append(rng.uniform(0, 1, 150), rng.uniform(3, 4, 150))
    bounds = fitted(x, np.sin(3 * x) + rng.normal(0, 0.05, 300)).predict_interval([[0.5], [2], [8]])
    among, between, beyond = np.diff(bounds).ravel()
    assert min(between, beyond) > 3 * among


@pytest.mark.parametrize(("column", "cell"), [("size", None), ("kind", None), ("kind", "new")])
def test_it_allows_for_an_input_that_was_never_unknown_in_training(rng, tmp_path, column, cell):
    size, kind, idle = rng.random(500), rng.integers(8, size=500), rng.random(500)
    y = 3 * size + kind / 2 + rng.normal(0, 0.05, 500)
    rows = pd.DataFrame({"size": size, "kind": np.array(list("abcdefgh"))[kind], "idle": idle})
    workbench.GASENRegressor(random_state=0, steps=40).fit(rows[:200], y[:200]).save(tmp_path / "m.ewm")
    bounds = workbench.load(tmp_path / "m.ewm").predict_interval
    assert covered(bounds(rows[200:].assign(**{column: cell})), y[200:]).mean() > 0.8
    assert np.diff(bounds(rows.assign(idle=None))).mean() < 1.2 * np.diff(bounds(rows)).mean()


def test_a_method_without_folds_gets_its_interval_from_further_fits(rng):
    x, y = noisy(rng, 2200)
    estimator = fitted(
        x[:200], y[:200], workbench.GASENRegressor.paper(random_state=0, steps=40, generations=2)
    )
    before = estimator.predict(x[:5])
    assert 0.85 < covered(estimator.predict_interval(x[200:]), y[200:]).mean() < 0.96
    assert estimator.predict(x[:5]).tolist() == before.tolist()


def test_hard_samples_give_the_interval_of_a_hard_soft_run():
    run = workbench.train(workbench.read("four-hard-points"), settings={"generations": 5, "members": 1})
    assert np.diff(run.model.predict_interval([[2.0]]))[0, 0] > 2 * run.error


def test_an_unseen_combination_is_flagged_and_ordinary_rows_hardly_are(rng):
    x = rng.dirichlet(np.full(5, 3.0), 3400)
    model = fitted(x[:400], x[:400, 0] + rng.normal(0, 0.1, 400)).model_
    assert model.prediction(x[400:]).unfamiliar.mean() <= 0.02
    found = model.prediction(x[:400].max(axis=0, keepdims=True))
    assert (found.unfamiliar[0], found.outside[0]) == (True, False)


def test_the_commands_and_the_exports_give_the_same_at_any_level(rng, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a = rng.uniform(0, 10, 200)
    b = a + rng.normal(0, 0.3, 200)
    model = fitted(np.column_stack([a, b]), np.abs(a + rng.normal(0, 1, 200))).model_
    workbench.save(model, "m.ewm")
    rows = {"x1": np.array([0.2, 5, 9, 30, np.nan]), "x2": np.array([0.2, 5, 1, 30, 5])}
    expected = model.predict_interval(rows, 0.975)
    assert expected[0, 0] == 0

    Path("new.csv").write_text("x1,x2\n0.2,0.2\n5,5\n9,1\n30,30\n,5\n")
    assert run_command(["predict", "m.ewm", "new.csv", "--level", "0.975"]) == 0
    printed = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    np.testing.assert_allclose([[float(row["low"]), float(row["high"])] for row in printed], expected)
    assert [row["note"] for row in printed[1:3]] == ["", "unfamiliar combination"]

    for name in ("m.py", "m.onnx"):
        assert run_command(["export", "m.ewm", name, "--level", "0.975"]) == 0
    module, feed = runpy.run_path("m.py"), {name: values[:, None] for name, values in rows.items()}
    low, high, *flags = onnxruntime.InferenceSession("m.onnx").run(
        ["low", "high", "outside", "unfamiliar"], feed
    )
    np.testing.assert_allclose(np.column_stack([low, high]), expected)
    np.testing.assert_allclose(module["predict_interval"](rows, 0.975), expected)
    for outside, unfamiliar in (flags, module["flags"](rows).values()):
        assert (outside.tolist(), unfamiliar[:3].tolist()) == ([0, 0, 0, 1, 0], [0, 0, 1])


def test_a_model_without_an_interval_says_so(model, make_model):
    with pytest.raises(DataError, match=r"release 0\.1\.0"):
        make_model(()).at_level(0.9)
    with pytest.raises(DataError, match="classification"):
        make_model().at_level(0.9)
    with pytest.raises(SettingError, match=r"from 0\.5 to 0\.99"):
        model.at_level(90)
