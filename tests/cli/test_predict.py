"""Cells that are passed through stay as typed, and a model reads files by the rules it was trained under."""

import json

import numpy as np
import pytest
import xlsxwriter
from python_calamine import load_workbook

from workbench.data.opening import Request, open_data, reopen, request_for
from workbench.evaluation.prediction import predict, raw_matrix
from workbench.storage.model_file import model_content, model_from
from workbench.tables.matching.new_rows import read_new_rows, typed_row
from workbench.tables.packing import pack, unpack
from workbench.tables.reading import delimited
from workbench.tables.reading.options import ReadOptions
from workbench.tables.reading.reader import Pasted

TRAINING = "x,y\n" + "".join(f"{n}.5,{3 * n}.25\n" for n in range(20))


@pytest.fixture
def passed(monkeypatch):
    """Columns of many different cells, with the odd ones at every depth of the file."""
    monkeypatch.setattr(delimited, "_EDGE", 8_000)
    rows = range(3000)
    return {
        "phone": [f"+4477000{n:05}" for n in rows],
        "spaced": [f"+44 7700 {n:06}" for n in rows],
        "price": [f"{n / 100:.2f}" for n in rows],
        "zip": [f"{11_500 - n:05}" for n in rows],
        "serial": [str(n if n % 700 else 10**19 + n) for n in rows],
        "lot": [("1e5", "NA", "inf", "")[n // 800] if n % 400 == 399 else str(n) for n in rows],
        "loss": [f"-{n}%" for n in rows],
        "count": [str(n) for n in rows],
    }


def as_text(columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join([",".join(["x", *columns]), *(",".join(["1.50", *row]) for row in rows)])


def test_in_csv(model_of, command, passed):
    rows = command(model_of(TRAINING), as_text(passed)).rows
    assert {name: [row[name] for row in rows] for name in passed} == passed
    assert rows[-1]["x"] == "1.50"


def test_in_json(model_of, command, passed):
    rows = json.loads(command(model_of(TRAINING), as_text(passed), "--json").out)["rows"]
    assert {name: [row[name] for row in rows] for name in passed} == passed


def test_in_a_workbook(model_of, command, passed, tmp_path):
    command(model_of(TRAINING), as_text(passed), "--out", str(tmp_path / "out.xlsx"))
    sheet = load_workbook(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False)
    columns = {name: cells for name, *cells in zip(*sheet.to_python(), strict=True)}
    assert {name: columns[name] for name in passed} == passed | {"count": list(range(3000))}
    assert columns["x"][0] == 1.5


def test_in_the_columns_that_are_shown(model_of, passed):
    model = model_of(TRAINING)
    columns = predict(model, read_new_rows([Pasted(as_text(passed))] * 2, model.schema)).columns
    assert {c.name: c.texts() for c in columns if c.name in passed} == {k: 2 * v for k, v in passed.items()}


def test_a_decimal_comma_stays(model_of, command):
    (row,) = command(model_of(TRAINING), "x;cost\n-1,50;1.234,5 €").rows
    assert (row["x"], row["cost"]) == ("-1,50", "1.234,5 €")


def inputs(schema, source):
    raw, flags = raw_matrix(read_new_rows([source], schema))
    return raw.tolist(), [flag.brief for flag in flags]


@pytest.fixture
def shares(tmp_path):
    """The same percentages as text and in a workbook."""
    (tmp_path / "a.csv").write_text("x,y\n7%,1.5\n68%,2.5\n100%,4.5\n")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 0.07, 0.68, 1], book.add_format({"num_format": "0%"}))
        sheet.write_column(0, 1, ["y", 1.5, 2.5, 4.5])
    return tmp_path / "a.csv", tmp_path / "a.xlsx"


@pytest.mark.parametrize("trained", [0, 1])
def test_a_percentage_has_one_value(random_model, shares, trained):
    schema = random_model(open_data(Request([shares[trained]]))).schema
    assert inputs(schema, shares[0]) == inputs(schema, shares[1]) == ([[0.07], [0.68], [1]], [])


def test_a_percentage_can_be_typed(random_model, shares):
    schema = random_model(open_data(Request([shares[0]]))).schema
    assert [typed_row([text], schema).table.columns[0].numbers[0] for text in ("68%", "0,68")] == [0.68] * 2


def test_a_model_of_bare_percentages_gets_them_so(model_of):
    assert inputs(model_of(TRAINING).schema, Pasted("x,n\n7.3%,a\n15%,b")) == ([[7.3], [15]], ["x in %"])


def test_a_detection_limit_in_a_single_row(model_of):
    matching = read_new_rows([Pasted("x,n\n<3,a")], model_of(TRAINING).schema)
    assert raw_matrix(matching)[0].tolist() == [[1.5]]
    assert "'<3' as 1.5" in matching.table.notes[0]


ROWS = "".join(f"{n}0%,{n},'{'ab'[n % 2]}',{n}.5\n" for n in range(1, 9))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("In,Out,,\nT,T,k,y", ["T", "T (2)", "k"]),
        ("a,b,c,d\nYour age,Hours slept,Your shift,Your mood", ["Your age", "Hours slept", "Your shift"]),
        ("# parts,parts,k,y", ["parts", "parts (2)", "k"]),
    ],
)
def test_a_model_of_the_first_release_reads_as_it_did(model_of, header, names):
    text = f"{header}\n{ROWS}"
    content = model_content(model_of(text, ReadOptions(rules="0.1")))
    del content["rules"]
    schema = model_from(content).schema
    assert [item.name for item in schema.inputs] == names
    assert schema.inputs[2].categories == ("'a'", "'b'")
    raw, flags = inputs(schema, Pasted(text))
    assert (raw[0], flags) == ([10, 1, 1], [])


def test_so_does_its_project(shares):
    values, arrays = pack(open_data(Request([shares[0]], ReadOptions(rules="0.1"))))
    del values["table"]["rules"], values["origin"]["request"]["options"]["rules"]
    data = unpack(values, arrays)
    assert reopen(data, request_for(data)).table.columns[0].numbers.tolist() == [7, 68, 100]
    assert data.schema(np.arange(3)).rules == "0.1"
    assert inputs(data.schema(np.arange(3)), shares[0]) == ([[7], [68], [100]], [])


def test_groups_that_changed_places_give_the_same_inputs(model_of):
    schema = model_of(
        "In,,Out,,\nT,p,T,p,y\n" + "".join(f"{n},1{n},2{n},3{n},{n}.5\n" for n in range(9))
    ).schema
    assert inputs(schema, Pasted("Out,,In,\nT,p,T,p\n21,31,1,11"))[0] == [[1, 11, 21, 31]]


def test_genotypes_stay_apart_as_an_input_and_as_the_target(model_of, command):
    text = "gene,x\n" + "".join(f"{('AA', 'Aa', 'aa')[n % 3]},{n % 3 * 10 + n / 100}\n" for n in range(30))
    rows = command(model_of(text, target="x"), "gene,n\nAA,1\nAa,2\naa,3").rows
    assert len({row["prediction"] for row in rows}) == 3
    assert {"p(AA)", "p(Aa)", "p(aa)"} <= set(command(model_of(text, target="gene"), "x\n5").rows[0])
