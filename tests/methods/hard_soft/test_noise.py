"""Noisy hard samples, the fit's error bars, and where to measure next."""

import csv
import io
import json
import runpy
import shutil
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import workbench
from tests.fixtures import running
from workbench import HardSoftRegressor
from workbench.cli.main import run_command
from workbench.data.opening import open_data, request_for
from workbench.errors import DataError
from workbench.evaluation.splits import Splitter
from workbench.methods.hard_soft.marquardt import Goal, Networks
from workbench.methods.hard_soft.prior import Frame, Prior
from workbench.methods.hard_soft.residuals import Residuals
from workbench.methods.hard_soft.smoothing import Smoother
from workbench.methods.hard_soft.suggestions import Doubt, chosen
from workbench.methods.registry import data_warnings
from workbench.progress import silent
from workbench.saving import export_model
from workbench.tables.packing import pack, unpack

SOFT, GRID = np.linspace(0, 1, 41), np.linspace(0, 1, 200)[:, None]
TWICE = np.repeat(np.linspace(0.05, 0.94, 6), 2) + np.tile([0, 0.01], 6)


def true(x):
    return np.sin(9 * x) + np.sin(4 * x) / 2


def fitted(x, y, noise=None):
    rows, values = np.append(SOFT, x)[:, None], np.append(np.sin(9 * SOFT), y)
    model = HardSoftRegressor(members=1, hidden=10, generations=20, random_state=0)
    return model.fit(rows, values, hard=np.arange(len(rows)) >= len(SOFT), noise=noise)


def table(path, x=TWICE, y=None, heading="sd", cell=0.1):
    soft = [f"{at:.4f},{np.sin(9 * at):.4f},0," for at in SOFT]
    hard = [
        f"{at:.4f},{value:.4f},1,{cell}" for at, value in zip(x, true(x) if y is None else y, strict=True)
    ]
    path.write_text("\n".join([f"x,y,hard,{heading}", *soft, *hard]))
    return str(path)


@pytest.fixture(scope="module")
def exact():
    x = np.array([0.0, 0.1, 0.2, 0.3, 0.9])
    return x, fitted(x, true(x), noise=0)


@pytest.mark.parametrize("seed", range(3))
def test_noisy_repeats_are_smoothed_and_new_measurements_are_covered(seed):
    rng = np.random.default_rng(seed)
    model = fitted(TWICE, true(TWICE) + rng.normal(0, 0.1, 12))
    assert np.sqrt(np.mean(np.square(model.predict(GRID) - true(GRID[:, 0])))) < 0.12
    (low, high), new = model.predict_interval(GRID).T, true(GRID[:, 0]) + rng.normal(0, 0.1, len(GRID))
    assert np.mean((low < new) & (new < high)) > 0.7
    assert np.mean(high - low) < 0.8


def test_each_sample_counts_as_its_stated_noise_says():
    x = np.linspace(0.05, 0.95, 7)
    y, noise = true(x) + 0.8 * (x == 0.5), np.zeros(48)
    assert fitted(x, y, noise).predict([[0.5]])[0] == pytest.approx(y[3], abs=0.02)
    noise[44] = 2
    assert fitted(x, y, noise).predict([[0.5]])[0] == pytest.approx(true(0.5), abs=0.1)
    with pytest.raises(DataError, match="one for each of the 48 rows"):
        fitted(x, y, noise[:7])


def test_repeats_are_pooled_by_their_precision_and_copies_show_no_noise():
    prior = Prior(Frame(np.zeros(1), np.ones(1), 0, 1, 1, 0), Networks(np.zeros((1, 4)), 1), np.zeros(0))
    hard = Goal.exact(np.repeat([0.0, 1, 2], 2)[:, None], np.array([1.0, 3, 5, 5, 0, 10]))
    found = Residuals.of(prior, hard, np.array([np.nan] * 4 + [1, 2]))
    assert found.errors.tolist() == [2, 5, 2]
    assert (found.inferred.tolist(), found.stated.tolist()) == ([0.5, 1, 0], [0, 0, 0.8])
    assert found.scatter == pytest.approx(np.sqrt(2))


def test_the_bars_are_narrow_at_exact_samples_and_wide_between(exact):
    x, model = exact
    widths = np.ptp(model.predict_interval(np.append(x, 0.6)[:, None]), axis=1)
    assert widths[:-1].max() < 0.25 * widths[-1]


def test_every_export_gives_the_same_bounds_and_says_what_it_holds(exact, tmp_path):
    model, rows = exact[1].model_, np.array([[0.1], [0.6], [1.7], [np.nan]])
    for suffix in (".ewm", ".py", ".onnx", ".c"):
        assert "positions of the hard samples" in export_model(model, tmp_path / f"m{suffix}")
    expected = model.predict_interval(rows)
    assert np.array_equal(workbench.load(tmp_path / "m.ewm").predict_interval(rows), expected)
    assert np.allclose(
        runpy.run_path(str(tmp_path / "m.py"))["predict_interval"]({"x1": rows[:, 0]}), expected
    )
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    (given,) = session.get_inputs()
    found = session.run(["low", "high"], {given.name: rows.reshape([-1, *given.shape[1:]])})
    assert np.allclose(np.column_stack(found), expected)
    if shutil.which("gcc"):
        running.check_c(model, rows, tmp_path / "m.c")


@pytest.mark.parametrize(
    ("heading", "option", "role", "noise"),
    [
        ("sd", "sd", "noise", 0.1),
        ("sd", "4", "noise", 0.1),
        ("noise", "", "noise", 0.1),
        ("sd", "1", "input", 1),
    ],
)
def test_noise_is_a_column_or_one_number_and_survives_reopening(tmp_path, heading, option, role, noise):
    data = workbench.read(table(tmp_path / "t.csv", heading=heading), target="y", noise=option)
    for each in (data, open_data(request_for(data)), unpack(*pack(data))):
        assert (each.roles[3], each.noise[-1]) == (role, noise)


def test_the_noise_may_come_with_the_hard_file(tmp_path, capsys):
    (soft := tmp_path / "soft.csv").write_text("x,y\n" + "".join(f"{n / 8},{n * n / 7}\n" for n in range(30)))
    (hard := tmp_path / "hard.csv").write_text("x,y,sd\n1.1,9,0.5\n2.1,40,\n")
    arguments = ["inspect", str(soft), "--hard-file", str(hard), "--noise", "sd", "--json"]
    assert run_command(arguments) == 0
    assert json.loads(capsys.readouterr().out)["columns"][2]["role"] == "noise"
    hard.write_text("x,y,sd\n1.1,9,-0.5\n")
    assert run_command(arguments) == 2
    assert "cannot state the noise" in capsys.readouterr().err


def test_repeats_leave_together_where_two_of_them_read_the_same(tmp_path):
    x, y = [0.1, 0.4, 0.4, 0.4, 0.6, 0.6, 0.9], [0.31, 0.52, 0.47, 0.55, 0.2137, 0.2137, 0.8]
    data = workbench.read(table(tmp_path / "t.csv", x, y), target="y")
    assert data.relations.groups is not None
    assert Splitter.of(data, hard_only=True).groups[41:].tolist() == [0, 1, 1, 1, 2, 2, 3]


def test_near_repeats_leave_together_and_only_unexplained_ones_are_warned_of(tmp_path):
    path = table(tmp_path / "t.csv", y=true(TWICE) + np.tile([0, 0.4], 6), cell=0.3)
    data = workbench.read(path, target="y", noise="sd")
    assert Splitter.of(data, hard_only=True).groups[41:].tolist() == np.repeat(range(6), 2).tolist()
    assert not [text for text in data_warnings(data) if "contradict" in text]
    without = data.with_roles({"sd": "ignored"})
    assert "takes that for noise" in " ".join(data_warnings(without))
    assert "cannot explain" in " ".join(data_warnings(replace(without, noise_level=0.0)))


def test_a_second_suggestion_avoids_what_the_first_will_teach():
    shapes = np.array([[2, 0], [1.9, 0], [0, 1.0]])
    assert chosen([Doubt(np.tile(shapes @ shapes.T, 2), np.full(3, 0.1))], 5) == [0, 2, 1]


def test_suggest_prints_the_unmeasured_region_first(tmp_path, capsys):
    path, candidates = table(tmp_path / "t.csv", np.linspace(0, 0.4, 5), cell=0), tmp_path / "c.csv"
    candidates.write_text("specimen,x\nA,0.11\nB,0.85\nC,0.85\nD,\n")

    def printed(*more):
        assert run_command(["suggest", path, "--target", "y", "--noise", "sd", *more]) == 0
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    first, second = printed("--count", "2")
    assert list(first)[:4] == ["x", "prediction", "low", "high"]
    assert 0.6 < float(first["x"]) <= 1
    assert abs(float(first["x"]) - float(second["x"])) > 0.05
    assert [row["specimen"] for row in printed("--candidates", str(candidates))] == ["B", "A"]


def test_the_smoother_finds_the_input_that_matters_and_its_own_error():
    rng = np.random.default_rng(0)
    x, new = rng.uniform(-1.7, 1.7, (2, 60, 3))
    smoother = Smoother.of(x, np.sin(2 * x[:, 0]) + rng.normal(0, 0.05, 60), silent)
    assert smoother.rates[0] > 10 * smoother.rates[1:].max()
    assert np.abs(smoother.at(new) - np.sin(2 * new[:, 0])).max() < 0.1
    assert 0.03 < smoother.misses.std() < 0.08
