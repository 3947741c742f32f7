"""SPSS, Stata, SAS, MATLAB and Parquet files, and archives, each told by its content."""

import bz2
import csv
import datetime
import decimal
import gzip
import io
import pickle
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import xlsxwriter
from pyarrow import parquet
from scipy import sparse
from scipy.io import savemat

from workbench.cli.main import run_command
from workbench.errors import DataError
from workbench.tables import limits
from workbench.tables.reading import archives, statistical

CLEAN = {"X": [0.1, None, 3.25], "CODE": ["01", "1", "01"], "K": ["NA", "EU", None]}
CSV = b"X,CODE,K\n0.1,01,NA\n,1,EU\n3.25,01,\n"
FORMATS = ("sav", "por", "dta", "xport", "parquet", "mat", "gz", "zip")


def mat(format="5", **variables):
    savemat(out := io.BytesIO(), variables, format=format, do_compression=True)
    return out.getvalue()


def arrow(columns):
    parquet.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


def zipped(files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.fixture
def saved(tmp_path):
    """The bytes of some columns in a format."""

    def saved(form, columns, **choices):
        frame = pd.DataFrame(columns)
        if form == "parquet":
            return arrow(columns)
        if form == "mat":
            return mat(
                **{
                    k: v.to_numpy() if v.dtype == float else v.fillna("").to_numpy(object)
                    for k, v in frame.items()
                }
            )
        if form in ("gz", "zip"):
            text = frame.to_csv(index=False).encode()
            return gzip.compress(text) if form == "gz" else zipped({"a.csv": text})
        getattr(pyreadstat, f"write_{form}")(frame, tmp_path / "saved", **choices)
        return (tmp_path / "saved").read_bytes()

    return saved


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_reads_like_its_csv(read, values, saved, form):
    assert values(read(saved(form, CLEAN))) == values(read(CSV)) == CLEAN


@pytest.mark.parametrize("form", FORMATS)
def test_a_cut_off_file_is_refused(read, saved, form):
    content = saved(form, {"X": np.random.default_rng(0).normal(size=500)})
    with pytest.raises(DataError, match=r"damaged|cut off"):
        read(content[: len(content) // 2 + 3])


@pytest.mark.parametrize("form", FORMATS)
def test_the_limit_on_rows_holds(read, saved, form, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    monkeypatch.setattr(statistical, "MAX_ROWS", 10)
    monkeypatch.setattr(statistical, "_blocks", None)
    with pytest.raises(DataError, match="limit of 10 rows"):
        read(saved(form, {"X": np.arange(11.0)}))


@pytest.mark.parametrize("form", FORMATS[:4])
@pytest.mark.parametrize("rows", [20, 23])
def test_blocks_of_rows_are_joined(read, values, saved, form, rows, monkeypatch):
    monkeypatch.setattr(statistical, "_BLOCK_CELLS", 10)
    columns = {"X": [row + 0.5 for row in range(rows)], "K": ["a"] * 7 + ["b"] * (rows - 7)}
    assert values(read(saved(form, columns))) == columns


@pytest.mark.parametrize("form", ["dta", "parquet", "mat"])
def test_numbers_kept_as_text_are_read_as_in_a_csv(read, values, saved, form):
    columns = {
        "A": ["1,5", "8.666", "n/a", "2,5"],
        "B": ["68%", "5%", "", "7%"],
        "K": ["2B", "3B", "2B", "4"],
    }
    assert values(read(saved(form, columns))) == values(
        read(pd.DataFrame(columns).to_csv(sep=";", index=False))
    )


def test_no_format_needs_pandas(saved, write):
    paths = [write(saved(form, CLEAN), form) for form in FORMATS]
    paths.append(write(arrow({"t": [datetime.datetime(2024, 1, 1), None], "n": [1, None]}), "dates"))
    script = """
import sys, pathlib
class Absent:
    def find_spec(self, name, *rest):
        if name == "pandas":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
from workbench.tables.reading.reader import read_table
print(*(len(read_table(pathlib.Path(path))) for path in sys.argv[1:]))
"""
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert done.stdout.split() == ["3"] * len(FORMATS) + ["2"], done.stderr


SURVEY = {"sex": [1, 2, 2, 1, 1, 2], "agree": [1, 2, 3, 4, 5, 9], "age": [20, 35, 99, 41, 98, 90]}
LABELS = {
    "sex": {1: "male", 2: "female"},
    "agree": {1: "not at all", 5: "fully", 9: "Don't know"},
    "age": {90: "90 or over", 98: "weiß nicht", 99: "refused"},
}


@pytest.mark.parametrize("form", ["sav", "dta"])
def test_value_labels_name_categories_and_leave_scales_as_numbers(read, values, saved, form):
    content = saved(form, SURVEY, variable_value_labels=LABELS)
    data = read(content)
    assert values(data) == {
        "sex": ["male", "female", "female", "male", "male", "female"],
        "agree": [1, 2, 3, 4, 5, None],
        "age": [20, 35, None, 41, None, 90],
    }
    assert "99 (refused) in 'age'" in data.table.notes[0]
    assert values(read(content, usual_missing=False))["age"] == SURVEY["age"]
    assert values(read(content, missing="2"))["sex"][:2] == ["male", None]


def test_codes_that_share_a_label_stay_apart_and_numeric_labels_are_numbers(read, values, saved):
    labels = {"k": {1: "a", 2: "other", 3: "other"}, "dose": {1: "5", 2: "10", 3: "20"}}
    data = read(saved("sav", {"k": [1, 2, 3], "dose": [1, 2, 3]}, variable_value_labels=labels))
    assert values(data)["k"] == ["a", "other (2)", "other (3)"]
    assert data.table.columns[1].numbers.tolist() == [5, 10, 20]


def test_text_in_another_encoding_than_stated_asks_for_it(read, values, saved):
    content = saved("dta", {"k": ["gr_n", "rot"]}).replace(b"gr_n", "grün".encode("cp1252"))
    with pytest.raises(DataError, match="Choose its encoding"):
        read(content)
    assert values(read(content, encoding="cp1252"))["k"] == ["grün", "rot"]


def test_user_missing_values_are_missing(read, values, saved):
    data = read(saved("sav", {"x": [1.5, -1, 950, 2]}, missing_ranges={"x": [-1, {"lo": 900, "hi": 999}]}))
    assert values(data)["x"] == [1.5, None, None, 2]
    assert "user-missing" in data.table.notes[0]
    assert (
        values(read(saved("dta", {"x": [1.5, "a", 2.0]}, missing_user_values={"x": ["a"]})))["x"][1] is None
    )


def test_labelled_rows_are_predicted_alike_whichever_codes_occur_beside_them(saved, write, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"sex": rng.integers(1, 3, 60), "agree": rng.integers(1, 6, 60)})
    rows["y"] = rows.sex * 3 + rows.agree + rng.normal(size=60)
    labels, model = {name: LABELS[name] for name in ("sex", "agree")}, tmp_path / "m.ewm"
    train = write(saved("sav", rows, variable_value_labels=labels), "train.sav")
    assert run_command(["train", str(train), "--target", "y", "--no-refit", "--out", str(model)]) == 0

    def predicted(form, sex, agree):
        out = tmp_path / f"{form}.csv"
        new = write(saved(form, {"sex": sex, "agree": agree}, variable_value_labels=labels), "new")
        assert run_command(["predict", str(model), str(new), "--out", str(out)]) == 0
        return [float(row["prediction"]) for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())]

    ends = predicted("sav", [1, 2], [1, 5])
    assert ends == pytest.approx(predicted("dta", [1, 2, 3, 4], [1, 5, 2, 3])[:2])
    assert ends == pytest.approx([4, 11], abs=1.5)


@pytest.mark.parametrize(
    ("form", "shown", "number", "date"),
    [
        ("sav", "EDATE10", 13_926_038_400, "2024-01-31"),
        ("sav", "DATETIME20", 13_926_038_461, "2024-01-31 00:01:01"),
        ("dta", "%tdnn/dd/CCYY", 23_406, "2024-01-31"),
        ("dta", "%tc", -1000, "1959-12-31 23:59:59"),
        ("dta", "%tm", 769, "2024-02-01"),
        ("dta", "%tq", 257, "2024-04-01"),
        ("xport", "MONYY7.", 23_406, "2024-01-31"),
        ("xport", "DATETIME20.", 86_461, "1960-01-02 00:01:01"),
    ],
)
def test_dates_are_dates(read, values, saved, form, shown, number, date):
    data = read(saved(form, {"T": [float(number), None], "Y": [1.0, 2]}, variable_format={"T": shown}))
    assert values(data)["T"] == [date, None]


def test_sas_value_labels_come_from_the_catalogue_beside_the_file(read, values, saved, write, monkeypatch):
    """No library writes these two formats, so a transport file stands in for the data."""
    data = write(saved("xport", {"SEX": [1.0, 2, 1]}), "transport")
    read_xport, labels = pyreadstat.read_xport, {"SEXF.": {1.0: "male", 2.0: "female"}}

    def read_data(file, **choices):
        cells, about = read_xport(data, **choices)
        about.variable_to_label = {"SEX": "SEXF8."}
        return cells, about

    monkeypatch.setattr(pyreadstat, "read_sas7bdat", read_data)
    monkeypatch.setattr(
        pyreadstat, "read_sas7bcat", lambda *_, **__: ({}, SimpleNamespace(value_labels=labels))
    )
    content = bytes(12) + b"\xc2\xea\x81\x60"
    assert values(read(content))["SEX"] == ["1", "2", "1"]
    write(b"", "formats.sas7bcat")
    assert values(read(content))["SEX"] == ["male", "female", "male"]


def test_the_types_of_parquet(read, values):
    noon = datetime.datetime(2024, 1, 31, 11, tzinfo=datetime.UTC)
    columns = {
        "single": pa.array([0.1, float("inf")], pa.float32()),
        "price": [decimal.Decimal("19.99"), None],
        "key": [2**60 + 1, None],
        "ok": [True, None],
        "grade": pa.array(["3", None]).dictionary_encode(),
        "at": pa.array([noon, None], pa.timestamp("ns", "+01:00")),
        "took": [datetime.timedelta(minutes=1), None],
        "place": [{"x": 1.5}, None],
        "tags": [[1, 2], []],
        "nothing": [None, None],
        "__index_level_0__": [4, 9],
    }
    data = read(arrow(columns))
    assert {column.name: column.texts() for column in data.table.columns[:9]} == {
        "single": ["0.1", ""],
        "price": ["19.99", ""],
        "key": [str(2**60 + 1), ""],
        "ok": ["TRUE", ""],
        "grade": ["3", ""],
        "at": ["2024-01-31 12:00:00", ""],
        "took": ["60", ""],
        "place.x": ["1.5", ""],
        "nothing": ["", ""],
    }
    assert (data.kinds[4], data.roles[-1]) == ("categorical", "ignored")
    assert "left out: 'tags'" in data.table.notes[0]


X, Y = np.arange(12.0).reshape(6, 2) ** 2, np.arange(6) / 2


@pytest.mark.parametrize(
    "variables",
    [
        {"y": Y[:, None], "X": X},
        {"X": X, "y": Y, "mean": X.mean(axis=0), "about": "some text", "n": 6, "cube": np.ones((6, 2, 2))},
        {"X": X.T, "y": Y},
        {"X": sparse.csc_array(X), "y": Y},
        {"data": {"X": X, "y": Y}},
        {"X_test": -X, "y_test": -Y, "X_train": X, "y_train": Y},
        {"Xtest": -X, "ytest": -Y, "Xtrain": X, "ytrain": Y},
        {"trainX": X, "trainy": Y, "testX": -X[:3], "testy": -Y[:3]},
        {"m": np.c_[X, Y], "names": np.array(["X1", "X2", "y"], object)},
    ],
)
def test_matlab_variables_stand_side_by_side(read, values, variables):
    data = read(mat(**variables))
    assert list(values(data).items()) == [("X1", [*X[:, 0]]), ("X2", [*X[:, 1]]), ("y", [*Y])]
    assert data.target.name == "y"


def test_matlab_variables_can_be_chosen(read, values):
    content = mat(Xtrain=X, ytrain=Y, Xtest=X[:3], ytest=Y[:3], interval=Y, latest=Y)
    assert read(content).origin.found.sheets == ("Xtrain, ytrain", "interval, latest", "Xtest, ytest")
    assert "also holds Xtest" in read(content).table.notes[0]
    assert values(read(content, sheet="Xtest, ytest"))["y"] == [0, 0.5, 1]
    assert not read(content, sheet="Xtest").table.named
    for sheet, cause in (("Xtest,ytrain", "Xtest has 3, ytrain has 6"), ("Z", "no matrix or vector 'Z'")):
        with pytest.raises(DataError, match=cause):
            read(content, sheet=sheet)


def test_a_zip_is_read_past_its_litter_and_paperwork(read, values):
    litter = dict.fromkeys(("__MACOSX/set/._a.csv", "set/", "set/.DS_Store"), b"")
    data = read(zipped(litter | {"set/README.txt": b"About", "set/a.names": b"X", "set/a.csv": CSV}))
    assert values(data) == CLEAN
    assert (
        data.table.notes[0] == "This is 'set/a.csv'. The archive also holds 'set/README.txt', 'set/a.names'."
    )


def test_an_archive_may_hold_any_format(read, values, saved):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["x", 1.5, 2])
    assert values(read(zipped({"a.xlsx": out.getvalue()}))) == {"x": [1.5, 2]}
    assert values(read(gzip.compress(saved("sav", CLEAN)))) == CLEAN


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a": content})])
def test_an_archive_is_not_unpacked_past_the_limit(read, pack, monkeypatch):
    monkeypatch.setattr(archives, "MAX_LOADED_BYTES", 1_000_000)
    with pytest.raises(DataError, match="limit of 1 MB for an archive"):
        read(pack(b"1,2\n" * 300_000))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.csv": CSV, "b.csv": CSV}), "several files: a.csv, b.csv"),
        (zipped({}), "archive is empty"),
        (zipped({"workbench-model.json": b"{}"}), "a model, not a table"),
        (zipped({"word/document.xml": b""}), "a Word document"),
        (zipped({"a.npy": b""}), "NumPy arrays"),
        (zipped({"a.zip": zipped({"a.csv": CSV})}), "archive inside an archive"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "an R data file"),
        (bz2.compress(CSV), "a bzip2 archive"),
        (pickle.dumps([1]), "a Python pickle"),
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "MATLAB 7.3 .*-v7"),
        (b"\x89HDF\r\n\x1a\n", "an HDF5 file"),
        (mat(format="4", X=X), "a MATLAB 4 file"),
        (mat(about="some text"), "no matrix or vector"),
    ],
    ids=range(13),
)
def test_what_cannot_be_read_is_named(read, content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


@pytest.mark.parametrize("first", ["PAR1", "PK", "BZh1", "CDF", "MATLAB", "X"])
def test_a_text_that_begins_like_a_binary_file_is_text(read, first):
    assert read(f"{first},y\n1,2\n3,4\n").table.names == (first, "y")


def test_a_long_matrix_in_a_structure_is_refused_before_it_is_loaded(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    monkeypatch.setattr("scipy.io.matlab.loadmat", None)
    with pytest.raises(DataError, match="limit of 50 rows"):
        read(mat(data={"small": np.ones((9, 2)), "inner": {"X": np.ones((60, 2))}}))


@pytest.mark.parametrize(("place", "byte"), [(176, 0), (176, 14), (177, 7), (145, 8), (144, 5)])
def test_a_matlab_file_with_a_wrong_tag_never_reaches_scipy(read, monkeypatch, place, byte):
    savemat(out := io.BytesIO(), {"X": np.ones((9, 2)), "y": np.ones(9)})
    content = bytearray(out.getvalue())
    content[place] = byte
    monkeypatch.setattr("scipy.io.matlab.loadmat", None)
    with pytest.raises(DataError, match="damaged"):
        read(bytes(content))


def test_a_sparse_matrix_with_a_wrong_index_is_damaged(read):
    matrix = sparse.csc_array(np.eye(4))
    matrix.indices[-1] = 1 << 28
    with pytest.raises(DataError, match="damaged"):
        read(mat(X=matrix))
