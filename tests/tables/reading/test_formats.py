"""Workbooks, ARFF and Orange files, each told by its content."""

import datetime
import io
import zipfile

import pytest
import xlsxwriter

from workbench.errors import DataError

ROWS = [["x", "code", "k"], [1.5, "01", "NA"], [2, "1", "EU"], [3.25, "01", "NA"]]
CLEAN = {"x": [1.5, 2, 3.25], "code": ["01", "1", "01"], "k": ["NA", "EU", "NA"]}


def workbook(**sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, cells in enumerate(rows):
                sheet.write_row(line, 0, cells)
    return out.getvalue()


def test_a_workbook_keeps_its_texts(read, values):
    assert values(read(workbook(Data=ROWS))) == CLEAN


def test_a_cover_sheet_is_passed_over_and_another_can_be_chosen(read, values):
    content = workbook(Empty=[], About=[["Our data"]], Data=ROWS, More=[["a", "b"], [1, 2], [3, 5]])
    data = read(content)
    assert values(data) == CLEAN
    assert "'About', 'More'" in data.table.notes[0]
    assert data.origin.found.sheets == ("Empty", "About", "Data", "More")
    assert read(content, sheet="more").table.names == read(content, sheet="4").table.names == ("a", "b")
    for sheet, cause in (("Other", "The sheets are Empty, About"), ("Empty", "is empty")):
        with pytest.raises(DataError, match=cause):
            read(content, sheet=sheet)


def test_a_workbook_has_dates_and_remarks_that_are_no_inputs(read):
    rows = [[datetime.date(2024, 1, day), day * 0.5, day % 2 == 0] for day in range(1, 9)]
    rows[2] += ["", "check this"]
    data = read(workbook(Data=[["day", "x", "ok"], *rows]))
    assert data.roles == ("time", "input", "target", "ignored")
    assert data.target.classes == ("FALSE", "TRUE")


def test_merged_and_merely_formatted_cells(read, values):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.write_column("C3", ["x", 1.5, 2, 3, 4])
        sheet.write("D3", "k")
        sheet.merge_range("D4:D5", "a")
        sheet.merge_range("D6:D7", "b")
        sheet.write_blank("XFD1000000", None, bold)
    data = read(out.getvalue())
    assert values(data) == {"x": [1.5, 2, 3, 4], "k": list("aabb")}
    assert data.origin.found.used["skip"] == 2


def test_opendocument(read, values):
    def cell(value):
        kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
        return f'<table:table-cell office:value-type="{kind}"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    spaces = (
        f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text")
    )
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert values(read(out.getvalue())) == CLEAN


ARFF = """% A comment, with a comma
@RELATION\tdemo
@attribute size integer [0, 9]
@attribute 'the code' {1, 2, 'N/A'}
@attribute day date "yyyy-MM-dd"
@attribute k{p, 'q r'}
@data
1.5, 2, 2020-01-01, p
?, 'N/A', 2020-01-02, 'q r'
"""


def test_arff_keeps_its_declared_kinds(read, values):
    data = read(ARFF)
    assert values(data)["size"] == [1.5, None]
    assert values(data)["the code"] == ["2", "N/A"]
    assert data.roles == ("input", "input", "input", "target")
    assert data.kinds[2] == "date"
    assert data.target.classes == ("p", "q r")


@pytest.mark.parametrize(
    ("row", "cause"),
    [("1, 2%", "one value for each"), ("x, 2, ?, p", "a word where"), ("1, 2, ?, 5%", "does not declare")],
)
def test_a_bad_arff_row_is_named(read, row, cause):
    with pytest.raises(DataError, match=f"Line 10 .*{cause}"):
        read(ARFF + row)


@pytest.mark.parametrize(
    "header", ["name\tk\tcode\tx\nstring\ta b\td\tc\nmeta\tclass\t\t\n", "mS#name\tcD#k\tD#code\tC#x\n"]
)
def test_orange_headers_give_roles_and_kinds(read, header):
    data = read(header + "Ann\ta\t1\t0.5\nBo\tb\t2\t1.5\nCy\ta\t1\t2.5\n")
    assert (len(data), data.table.names) == (3, ("name", "k", "code", "x"))
    assert data.roles == ("ignored", "target", "input", "input")
    assert data.kinds[1:] == ("categorical", "categorical", "numeric")
