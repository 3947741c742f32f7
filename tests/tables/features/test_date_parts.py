import datetime
import runpy
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import workbench
from workbench.data.opening import Request, open_data
from workbench.errors import DataError
from workbench.evaluation.fitting import Fit, Recipe, fit
from workbench.evaluation.prediction import predict
from workbench.methods.registry import METHODS
from workbench.model.steps import apply_steps
from workbench.tables.features.date_parts import choose_parts
from workbench.tables.features.outliers import describe_outliers, find_outliers
from workbench.tables.matching.new_rows import read_new_rows, typed_row
from workbench.tables.reading.options import ReadOptions
from workbench.tables.reading.reader import Pasted

START = datetime.datetime(2020, 1, 6)  # a Monday
T = np.arange(900.0)
NOISE = np.random.default_rng(0).normal(size=len(T))


def written(days, form="%Y-%m-%d %H:%M"):
    return [(START + datetime.timedelta(round(day, 9))).strftime(form) for day in map(float, days)]


def samples_of(options=None, **columns):
    lines = [",".join(map(str, row)) for row in (columns, *zip(*columns.values(), strict=True))]
    data = open_data(Request(pasted="\n".join(lines), options=options or ReadOptions(), target="y"))
    rows = np.arange(len(data))
    return data.samples(data.schema(rows), rows)


def trained(samples):
    method = METHODS["gasen"]
    return fit(samples, Recipe(method, method.settings(networks=5, generations=2)))


@pytest.mark.parametrize(
    ("days", "y", "used"),
    [
        (T, NOISE, set()),
        (T, NOISE + 2 * (T % 7 > 4), {"weekday"}),
        (T, NOISE + 2 * np.sin(T / 58.1), {"yearly"}),
        (T, NOISE + T / 100, {"slope"}),
        (T, NOISE + 4 * (T > 400), {"level"}),
        (T / 24, NOISE + 2 * (T % 24 > 17), {"daily"}),
        (T[:280], (NOISE + 8 * (T % 7 > 4) - 2 * np.cos(T / 58.1))[:280], {"weekday"}),
    ],
)
def test_a_part_is_used_where_the_rows_support_it(days, y, used):
    parts = choose_parts(samples_of(date=written(days), y=y), 0, ongoing=True)
    assert {name for name, value in vars(parts).items() if value} == used


@pytest.mark.parametrize("effect", [0, 2])
def test_the_curvature_of_another_input_hides_no_weekday(effect):
    heat = np.random.default_rng(1).uniform(-1, 1, 300)
    y = NOISE[:300] + effect * (T[:300] % 7 > 4) - 40 * heat**2
    assert choose_parts(samples_of(date=written(T[:300]), heat=heat, y=y), 0, True).weekday == bool(effect)


def test_a_random_walk_hardly_ever_gets_a_trend():
    samples = samples_of(date=written(T[:300]), y=NOISE[:300])
    walks = np.random.default_rng(1).normal(size=(40, 300)).cumsum(axis=1)
    assert sum(choose_parts(replace(samples, y=walk), 0, True).slope != 0 for walk in walks) <= 1


def test_classes_follow_the_weekday():
    samples = samples_of(date=written(T[:100]), y=np.where(T[:100] % 7 > 4, "shut", "open"))
    assert trained(samples).predict({"date": written([704, 705])}).tolist() == ["open", "shut"]


def test_a_date_of_birth_gives_the_age_at_a_visit():
    born = np.random.default_rng(0).integers(-25_000, -7_000, 80)
    samples = samples_of(visit=written(T[:80] * 50), born=written(born), y=(T[:80] * 50 - born) / 365)
    assert trained(samples).predict({"visit": ["2025-01-01"], "born": ["1985-01-01"]}) == pytest.approx(
        40, abs=2
    )


def test_a_missing_date_leaves_the_features_finite():
    samples = samples_of(date=["", *written(T[1:] / 3)], y=NOISE + T / 100 + 3 * (T // 3 % 7 > 4) + T % 3)
    encoded = samples.encode(np.random.default_rng(0), lambda *_: None)
    assert np.isfinite(apply_steps(encoded.steps, samples.x[:1])).all()


def test_a_yearly_peak_is_no_outlier_but_a_mistyped_year_is():
    months, peaks = np.arange("2015-01", "2020-01", dtype="datetime64[M]"), np.arange(60) % 12 == 11
    y = 100 + T[:60] / 3 + 200 * peaks + 3 * NOISE[:60]
    assert not any(find_outliers(samples_of(date=months[:n], y=y[:n])) for n in range(30, 61, 5))
    months[20] = "1916-09"
    samples = samples_of(date=months, y=y)
    assert "row 21 ('date' is 1916-09-01)" in describe_outliers(find_outliers(samples), samples.schema)


def test_intervals_allow_for_growth_that_speeds_up():
    days, method = T[:160] * 30, METHODS["gasen"]
    y = 100 * np.exp(days / 3000) + 2 * NOISE[:160]
    samples = samples_of(date=written(days[:120]), y=y[:120])
    training = Fit(samples, Recipe(method, method.settings(networks=5, generations=2)))
    list(training)
    low, high = training.finished(training.out_of_fold()).predict_interval({"date": written(days[120:])}).T
    assert np.mean((low < y[120:]) & (y[120:] < high)) > 0.8


@pytest.fixture(scope="module")
def model():
    days = T[:400] / 2
    y = 50 + days / 10 + 8 * (days % 7 >= 5) + 4 * (days % 1) + NOISE[:400] / 3
    return trained(samples_of(date=written(days, "%d/%m/%Y %H:%M"), y=y))


def test_trend_weekday_and_time_of_day_go_on(model):
    found = model.predict({"date": written([280, 280.5, 285])})
    assert found == pytest.approx([78, 80.05, 86.5], abs=1)


def test_every_way_to_predict_agrees(model, tmp_path):
    texts, moments = ["01/09/2020 12:00", "?"], [datetime.datetime(2020, 9, 1, 12), None]
    expected = model.predict({"date": ["2020-09-01T12:00", ""]})
    for name in ("m.py", "m.onnx", "m.ewm"):
        workbench.save(model, tmp_path / name)
    exported, loaded = runpy.run_path(tmp_path / "m.py")["predict"], workbench.load(tmp_path / "m.ewm")
    for cells in (texts, moments, np.array(moments, "datetime64[ns]")):
        assert exported({"date": cells}) == pytest.approx(expected)
        assert loaded.predict({"date": cells}) == pytest.approx(expected)
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    assert session.run(["prediction"], {"date": np.array([[18506.5], [np.nan]])})[0] == pytest.approx(
        expected
    )
    file = read_new_rows([Pasted("\n".join(["date", *texts]))], model.schema)
    assert predict(model, file).prediction.value == pytest.approx(expected)
    assert predict(model, typed_row(texts[:1], model.schema)).prediction.value == pytest.approx(expected[0])


def test_a_file_in_another_order_is_refused_until_that_is_said(model):
    file = [Pasted("date\n09/01/2020\n09/13/2020")]
    with pytest.raises(DataError, match="row 2: '09/13/2020' is not a date with the day first"):
        predict(model, read_new_rows(file, model.schema))
    found = predict(model, read_new_rows(file, model.schema, ReadOptions(date_order="mdy")))
    assert found.prediction.value == pytest.approx(model.predict({"date": ["2020-09-01", "2020-09-13"]}))


def test_an_order_that_the_model_does_not_know_is_never_guessed(model):
    schema = replace(model.schema, inputs=(replace(model.schema.inputs[0], form=""),))
    with pytest.raises(DataError, match="could have its day or its month first"):
        schema.matrix({"date": ["01/09/2020"]})
    with pytest.raises(DataError, match="Type it as 2020-09-01 or 2020-01-09"):
        typed_row(["01/09/2020"], schema)


@pytest.mark.parametrize("text", ["soon", "13/13/2020"])
def test_a_typed_row_is_told_how_to_write_a_date(model, text):
    with pytest.raises(DataError, match=r"is not a date.* Type it like \d{4}-\d\d-\d\d"):
        typed_row([text], model.schema)
    assert np.isfinite(predict(model, typed_row(["?"], model.schema)).prediction.value).all()


def test_only_a_trend_that_is_carried_far_is_flagged(model):
    found = predict(model, read_new_rows([Pasted("date\n2020-09-01\n2023-09-01")], model.schema))
    assert found.results[-1].texts() == ["", "trend in date carried far"]
