"""Estimators read a data frame column by column, whatever its types."""

import datetime
from decimal import Decimal

import numpy as np
import onnxruntime
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from workbench import NCLClassifier, NCLRegressor, load
from workbench.errors import DataError

WHOLE = [2, 10, None, 7] * 6
HALVES = [2.0, 10.5, None, 7.0] * 6
DIGITS = ["2", "10", None, "7"] * 6
TRUTHS = [True, False, None, True] * 6
DAYS = [datetime.date(2024, 1, 1 + day) for day in range(24)]
Y = np.array([0.0, 5, 1, 3] * 6)
CODES, FLAGS = ("2", "7", "10"), ("False", "True")


def arrow(cells, kind=None):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(cells, kind)))


def beside_others(column):
    if isinstance(column, pl.Series):
        return pl.DataFrame({"it": column, "kind": pl.Series(["a"] * 24, dtype=pl.Categorical), "flag": True})
    if isinstance(column, pa.Array):
        return pa.table({"it": column, "kind": ["a"] * 24, "flag": [True] * 24})
    others = {"kind": pd.Categorical(["a"] * 24), "flag": True, "count": pd.array([1] * 24, "Int64")}
    return pd.DataFrame({"it": column, **others})


def fitted(X, y=Y, kind=NCLRegressor):
    return kind(generations=1, steps=5, random_state=0).fit(X, y)


def named(value):
    return str(getattr(value, "dtype", ""))


@pytest.mark.parametrize(
    ("column", "categories"),
    [
        *((pd.Series(WHOLE, dtype=kind), ()) for kind in ("Int64", "UInt8", "float32", "Float64", object)),
        (pd.Series(HALVES, dtype="Sparse[float]"), ()),
        (pd.Series([cell and Decimal(cell) for cell in DIGITS]), ()),
        (arrow(WHOLE), ()),
        (arrow(WHOLE, pa.decimal128(4)), ()),
        (pl.Series(WHOLE), ()),
        (pl.Series(HALVES), ()),
        (pl.Series(WHOLE, dtype=pl.Decimal(4, 1)), ()),
        (pa.array(WHOLE), ()),
        (pd.Series(pd.Categorical(WHOLE)), CODES),
        (pd.Series(WHOLE, dtype="Int64").astype("category"), CODES),
        (pd.Series(HALVES, dtype="category"), ("2", "7", "10.5")),
        (arrow(WHOLE, pa.dictionary(pa.int8(), pa.int64())), CODES),
        *((pd.Series(DIGITS, dtype=kind), CODES) for kind in (object, "string[python]", "string[pyarrow]")),
        (pd.Series(["1.1", "1.10", None, "01"] * 6), ("01", "1.1", "1.10")),
        (arrow(DIGITS), CODES),
        *((pl.Series(DIGITS, dtype=kind), CODES) for kind in (pl.String, pl.Categorical, pl.Enum(CODES))),
        (pa.array(DIGITS), CODES),
        *((pd.Series(TRUTHS, dtype=kind), FLAGS) for kind in ("boolean", object)),
        (arrow(TRUTHS), FLAGS),
        (pl.Series(TRUTHS), FLAGS),
    ],
    ids=named,
)
def test_a_column_means_the_same_in_fit_predict_and_the_onnx_export(column, categories, tmp_path):
    frame = beside_others(column)
    estimator = fitted(frame)
    item = estimator.model_.schema.inputs[0]
    assert item.categories == categories

    cells = column.to_pylist() if isinstance(column, pa.Array) else column.to_list()
    if categories:
        plain = np.array(["" if pd.isna(cell) else str(cell) for cell in cells], object)
    else:
        plain = np.array([np.nan if pd.isna(cell) else float(cell) for cell in cells])
        assert (item.low, item.high) == (np.nanmin(plain), np.nanmax(plain))
    feed = {"it": plain, "kind": ["a"] * 24, "flag": ["True"] * 24, "count": [1.0] * 24}
    estimator.save(tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    (exported,) = session.run(
        ["prediction"], {i.name: np.array(feed[i.name])[:, None] for i in session.get_inputs()}
    )
    predicted = estimator.predict(frame)
    assert len(set(predicted.round(9))) == len(set(map(str, plain)))
    np.testing.assert_allclose(exported, predicted, atol=1e-6)
    if isinstance(frame, pd.DataFrame):
        estimator.save(tmp_path / "model.ewm")
        np.testing.assert_allclose(load(tmp_path / "model.ewm").predict(frame), predicted)


def test_integer_categories_beside_floats_keep_their_labels():
    frame = pd.DataFrame({"code": pd.Categorical([2, 7] * 12), "size": Y})
    estimator = fitted(frame)
    assert estimator.model_.schema.inputs[0].categories == ("2", "7")
    for kind in (int, float, str):
        np.testing.assert_array_equal(
            estimator.predict(frame.astype({"code": kind})), estimator.predict(frame)
        )
    with pytest.raises(ValueError, match="feature names should match"):
        estimator.predict(frame.iloc[:, ::-1])


def test_intervals_have_the_same_labels_with_and_without_missing_values():
    frame = beside_others(pd.cut(pd.Series(HALVES), [0, 5, 20]))
    estimator = fitted(frame)
    assert estimator.model_.schema.inputs[0].categories == ("(0, 5]", "(5, 20]")
    np.testing.assert_allclose(estimator.predict(frame[:2]), estimator.predict(frame)[:2])


def test_a_list_of_rows_keeps_numbers_and_text_apart():
    inputs = fitted([[size, f"{size:.0f}"] for size in Y]).model_.schema.inputs
    assert [item.categories for item in inputs] == [(), ("0", "1", "3", "5")]


def test_many_codes_of_digits_are_categories():
    estimator = fitted(beside_others(pd.Series([str(10115 + 7 * n) for n in range(24)])))
    assert len(estimator.model_.schema.inputs[0].categories) == 24


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pd.Series(pd.to_timedelta(range(24), "h")), "durations"),
        (pd.Series(Y * 1j), "complex"),
        *((pd.Series([*Y[1:], np.inf], dtype=kind), "row 24: infinity") for kind in (float, object)),
        (pd.Series([f"{n}.5" for n in range(24)]), "looks like measurements"),
        (pd.Series([*map(str, range(23)), "?"]), "looks like measurements"),
        (pl.Series([*map(str, range(23)), "broken"]), "looks like measurements"),
    ],
    ids=named,
)
def test_a_column_that_cannot_be_used_is_named(column, message):
    with pytest.raises(DataError, match=f"Column 'it'.*{message}"):
        fitted(beside_others(column))


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(pd.to_datetime(DAYS)),
        pd.Series(pd.to_datetime(DAYS, utc=True)),
        pd.Series(pd.to_datetime(DAYS), dtype="category"),
        pd.Series(pd.period_range("2024-01", periods=24, freq="M")),
        pd.Series(DAYS),
        arrow(DAYS),
        pl.Series(DAYS),
        pd.Series(list(map(str, DAYS))),
    ],
    ids=named,
)
def test_dates_of_any_type_are_dates(column):
    estimator = fitted(beside_others(column))
    item = estimator.model_.schema.inputs[0]
    assert (item.kind, item.low) == ("date", 19723)
    assert np.isfinite(estimator.predict(beside_others(column))).all()


def test_free_text_is_refused():
    with pytest.raises(DataError, match="'x1' has 1,001 categories"):
        fitted([[f"name {n}"] for n in range(1001)], np.arange(1001))


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (pd.Series([2, 7] * 12, dtype="Int64"), [2, 7]),
        (pd.Series([2, 7] * 12, dtype="category"), [2, 7]),
        (pd.Series([False, True] * 12, dtype="boolean"), [False, True]),
        (pd.Series(["01", "1"] * 12, dtype="string"), ["01", "1"]),
        (arrow([2, 7] * 12), [2, 7]),
        (pl.Series(["a", "b"] * 12, dtype=pl.Categorical), ["a", "b"]),
    ],
    ids=named,
)
def test_the_classes_keep_their_type(y, classes):
    estimator = fitted(Y[:, None], y, NCLClassifier)
    assert repr(estimator.classes_.tolist()) == repr(estimator.model_.classes_.tolist()) == repr(classes)


@pytest.mark.parametrize("y", [pd.Series(DIGITS), pd.Series(WHOLE, dtype="Int64"), pl.Series(TRUTHS)])
def test_a_missing_target_is_named(y):
    with pytest.raises(DataError, match="row 3"):
        fitted(Y[:, None], y, NCLClassifier)


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_a_loaded_model_matches_any_frame_by_name(make_model, make):
    model, rows = make_model(), {"c": ["red", "blue"], "b": [0.5, -3.0], "a": [1e9, 1e9 + 2]}
    np.testing.assert_array_equal(model.predict_proba(make(rows)), model.predict_proba(rows))
