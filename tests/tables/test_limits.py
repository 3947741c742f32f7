"""Long files: the limits, faults far from the top, and cancelling."""

import io

import pytest
import xlsxwriter

from workbench.data.opening import Request, open_data
from workbench.errors import DataError
from workbench.progress import Cancelled
from workbench.tables import limits
from workbench.tables.reading import delimited


@pytest.fixture
def lines(monkeypatch):
    """A table whose middle is read in fast blocks."""
    monkeypatch.setattr(delimited, "_EDGE", 8_000)
    return ["x,n,name,k", *(f"{row}.25,{row % 7},item {row},{'ab'[row % 2]}" for row in range(9000))]


def test_a_ragged_row_far_down_is_named(read, lines):
    lines[5000] += ",9"
    with pytest.raises(DataError, match="Line 5001 has 5 cells"):
        read("\n".join(lines))


def test_late_surprises_are_read_as_they_would_be_at_the_top(read, values, lines):
    lines[3000], lines[4000], lines[6000] = "NA,1.5,x,a", lines[0], 'inf,2,"two\nlines",B'
    lines[8000] = "nan,1,N/A,a"
    data = read("\n".join(lines))
    columns = values(data)
    assert (len(data), columns["x"].count(None), columns["n"][2999]) == (8999, 3, 1.5)
    assert (columns["name"][5998], columns["name"][7998], columns["k"][5998]) == ("two\nlines", None, "b")
    assert all(any(text in note for note in data.table.notes) for text in ("4001", "'NA'", "Infinity", "'B'"))


def test_a_late_word_among_numbers_is_named(read, lines):
    lines[5000] = "oops,1,x,a"
    assert "row 5000: 'oops' is not a number" in read("\n".join(lines)).obstacle


def test_reading_reports_progress_and_can_be_cancelled(write, lines):
    fractions = []

    def progress(text="", fraction=None):
        fractions.append(fraction or 0)
        if fractions[-1] > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        open_data(Request([write("\n".join(lines))]), progress)
    assert 0.3 < max(fractions) < 0.9


def test_too_many_rows_are_refused_before_they_are_parsed(read, monkeypatch):
    monkeypatch.setattr(delimited.Assembly, "add", None)
    monkeypatch.setattr(delimited, "_EDGE", 8_000)
    with pytest.raises(DataError, match="limit of 5,000,000 rows"):
        read(b"1,2\n" * (limits.MAX_ROWS + 10_000))


def test_too_many_columns(read):
    with pytest.raises(DataError, match="limit of 10,000 columns"):
        read((",".join(["1"] * (limits.MAX_COLUMNS + 1)) + "\n") * 3)


def test_a_line_without_end(read):
    with pytest.raises(DataError, match="limit of 2,000,000 characters"):
        read("1.5," * 700_000)


def test_too_many_categories(read):
    data = read("name,x,class\n" + "".join(f"n{row},{row}.5,c{row % 1200}\n" for row in range(2400)))
    assert "1,200 different values, and the limit is 1,000" in data.obstacle
    assert "'name' has 2,400" in data.with_roles({"x": "target", "name": "input"}).obstacle


def test_one_far_cell_in_a_workbook_does_not_take_all_memory(read):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "x")
        sheet.write(1_000_000, 9_000, "far")
    with pytest.raises(DataError, match="limit of 100,000,000 cells"):
        read(out.getvalue())
