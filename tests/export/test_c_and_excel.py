"""The C export is really compiled, and the workbook really recalculated."""

import datetime
import re
import shutil
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import workbench
from tests.fixtures import running
from workbench.errors import FileError
from workbench.export.excel.primitives import _stretches
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.multi_target import MultiTargetModel
from workbench.model.schema import Target
from workbench.model.threshold import Threshold
from workbench.saving import FORMATS, estimated_size, export_model

# All that the formulas may call: Excel 2016 and LibreOffice both have these.
FUNCTIONS = """
    ABS COUNT COUNTBLANK EXACT EXP IF IFERROR INDEX INT ISERROR ISLOGICAL ISNA ISNUMBER ISTEXT LN LOWER
    MATCH MAX MID MIN MMULT MOD NA ROW SIN SQRT SUBSTITUTE SUM SUMIF TANH TIMEVALUE TRIM VALUE"""
AWKWARD = ("*/ int x; /*", "=1+1", 'a"??/\n\\', "<r>é\u202e@~", "b*", "01", "TRUE")


def needs(program, package):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}, from Debian's {package}")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A value and a class from numbers, a marker, a category and a date; and new rows for it."""
    rng, n = np.random.default_rng(0), 160
    size, mass, colour = rng.normal(size=n).round(3), rng.lognormal(0, 2, n), rng.choice(["red", "Rosé"], n)
    days = np.datetime64("2024-01-01") + rng.permutation(n)
    level = size + (colour == "red") + 3 * (days.astype(int) % 7 < 2) + mass / 9 + rng.normal(size=n) / 5
    size[::9] = -200
    path = tmp_path_factory.mktemp("table") / "t.csv"
    cells = np.c_[size, mass, colour, days.astype(str), level, np.where(level > 2, "yes", "no")]
    np.savetxt(
        path, cells, "%s", ",", header="size,mass,colour,day,level,pass", comments="", encoding="utf-8"
    )
    data = workbench.read(path, target=["level", "pass"], time="none", missing="-200")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("workbench.methods.auto.method._SKEWNESS", -np.inf)
        run = workbench.train(data, "auto", settings={"generations": 1, "steps": 4}, refit=False)
    value, label = run.model.parts
    kinds = {(type(e.recipe), bool(e.networks.span)): e.networks for e in run.parts[0].detail.individuals}
    assert len(kinds) == 4  # gradient, with a logarithmic link and without; random-feature; rule
    value = replace(value, ensemble=Ensemble.equal(*kinds.values()))
    rows = {
        "size": [0.5, -200, None, 40, "?", "1.50", -1, 0],
        "mass": [1, 2, 1e5, None, 0.1, -3, 1, 8],
        "colour": ["red", "ROSÉ", None, "blue", " red ", "Rosé", "?", "r*"],
        "day": [datetime.datetime(2024, 3, day, 3 * day) for day in range(1, 7)] + [None, "2025-02-03"],
    }
    assert [item.kind for item in value.schema.inputs] == ["numeric", "numeric", "categorical", "date"]
    assert value.interval
    return MultiTargetModel((value, replace(label, threshold=Threshold(1, 0.2)))), rows


@pytest.fixture
def cases(trained, make_model):
    rng = np.random.default_rng(1)
    columns = [
        1e9 + rng.integers(-9, 9, 9) / 4,
        [*rng.normal(size=7), None, 1e300],
        [*AWKWARD[:-1], "bb", 1, True],
    ]
    rows = dict(zip(AWKWARD, columns, strict=False))
    voting = make_model(AWKWARD[:3], AWKWARD[:3], AWKWARD, rule="vote", link="sigmoid", activation="relu")
    plain = make_model((), AWKWARD[:3], AWKWARD, activation="sigmoid")
    return {"kiln": trained, "voting": (voting, rows), "plain": (replace(plain, output_steps=()), rows)}


@pytest.mark.parametrize("compiler", [pytest.param(c, marks=needs(c, c)) for c in running.COMPILERS])
def test_c_compiles_without_a_warning_and_agrees(cases, tmp_path, compiler):
    for name, (model, rows) in cases.items():
        export_model(model, path := tmp_path / f"{name}.c")
        running.check_c(model, rows, path, compiler)
        assert re.findall("#include.*", path.read_text("utf-8")) == ["#include <math.h>"]


@needs("gcc", "gcc")
def test_c_takes_any_other_index_for_an_unseen_category(make_model, tmp_path):
    note = export_model(make_model(()), path := tmp_path / "2nd Ofen-ü.c")
    assert note == "It defines model_2nd_Ofen_u_predict."
    raw = np.array([[0, 0, code] for code in (-1, 2, 0.5, -9, 1)])
    found = running.run_c(path, raw, 2, function="model_2nd_Ofen_u_predict")
    assert found[:, 1].tolist() == [1, 1, 1, 1, 0]
    assert len(set(found[:, 0])) == 2


@needs("soffice", "libreoffice-calc-nogui")
def test_a_recalculated_workbook_agrees(cases, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.export.excel.model._MOST_ROWS", 12)
    paths = [tmp_path / f"{name}.xlsx" for name in cases]
    unreadable = {
        "size": ["1/2", 1, 1],
        "mass": [1] * 3,
        "colour": ["red"] * 3,
        "day": [None, "1/2/24", 2024],
    }
    for path, (model, rows) in zip(paths, cases.values(), strict=True):
        export_model(model, path)
        running.type_rows(path, {name: [*cells, *unreadable.get(name, [])] for name, cells in rows.items()})
    sheets = running.recalculated(paths)
    for sheet, (model, rows) in zip(sheets, cases.values(), strict=True):
        running.check_sheet(model, rows, sheet)
        assert list(sheet)[: len(rows)] == list(rows)
    assert sheets[0]["note"][8:12] == ["Cannot read size.", "Cannot read day.", "Cannot read day.", ""]
    assert set(sheets[0]["prediction(level)"][8:]) == {""}
    assert sheets[0]["note"][2].endswith("Missing inputs: 2.")


def test_a_workbook_keeps_to_excel_2016(trained, tmp_path):
    export_model(trained[0], tmp_path / "m.xlsx")
    book = openpyxl.load_workbook(tmp_path / "m.xlsx")
    first = book.worksheets[0]
    assert first.title == "Predict"
    assert [cell.value for cell in first[1]][4:] == [
        *("prediction(level)", "low(level)", "high(level)"),
        *("prediction(pass)", "p(pass=no)", "p(pass=yes)", "note"),
    ]
    assert first["E51"].data_type == "f"
    (choice,) = (rule for rule in first.data_validations.dataValidation if rule.type == "list")
    assert "C51" in choice.sqref
    assert {cell.value for (cell,) in book["Lists"][choice.formula1.split("!")[1]]} == {"red", "Rosé"}
    cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
    formulas = [getattr(cell.value, "text", cell.value) for cell in cells]
    assert max(map(len, formulas)) < 8192
    assert set(re.findall(r"([\w.]+)\(", " ".join(formulas))) <= set(FUNCTIONS.split())


def test_stretches_spell_out_any_indices():
    rng = np.random.default_rng(0)
    for _ in range(200):
        indices = 30 + rng.choice([0, 0, 1, 1, 1, -2, 3], rng.integers(1, 15)).cumsum()
        spelt = [np.broadcast_to(np.arange(start, stop), count) for count, start, stop in _stretches(indices)]
        assert np.concatenate(spelt).tolist() == indices.tolist()


def test_a_model_too_large_for_a_sheet_is_refused(make_model, tmp_path):
    layers = np.ones((1, 17_000, 6), np.float32), np.ones((1, 1, 17_000), np.float32)
    wide = Stack(layers, tuple(layer[:, :, 0] for layer in layers), "relu", "identity")
    with pytest.raises(FileError, match=r"too large for a workbook.*17,000 columns"):
        export_model(replace(make_model(()), ensemble=Ensemble.equal(wide)), tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["m.c", "m.xlsx"])
def test_a_picture_model_is_refused(make_model, tmp_path, name):
    model = make_model()
    schema = replace(model.schema, inputs=(), picture=(2, 2), targets=(Target("person", ("a", "b")),))
    with pytest.raises(FileError, match="Only a model of a table"):
        export_model(replace(model, schema=schema), tmp_path / name)


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_size_is_foreseen(trained, tmp_path, suffix):
    export_model(model := trained[0].parts[0], path := tmp_path / f"m{suffix}")
    assert estimated_size(model, suffix) == pytest.approx(path.stat().st_size, rel=0.25)
