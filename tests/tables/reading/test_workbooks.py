"""What only a workbook has: numbers beside texts, formulas, and cells far away."""

import io
import zipfile

import pytest
import xlsxwriter

from workbench.errors import DataError


def workbook(fill):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["x", "z", "y"])
        for row in range(1, 9):
            sheet.write_row(row, 0, [row + 0.5, row % 3, 2 * row])
        fill(book, sheet)
    return out.getvalue()


@pytest.mark.parametrize("options", [{}, {"decimal": "comma"}])
def test_a_number_has_no_thousands_but_a_text_beside_it_may(read, values, options):
    def fill(_, sheet):
        sheet.write_column(1, 1, ["8.666", 1.234, "2,5", 0.5, "1.200,75", 7, "3", "4"])

    assert values(read(workbook(fill), **options))["z"] == [8666, 1.234, 2.5, 0.5, 1200.75, 7, 3, 4]


def formulas(results):
    def fill(_, sheet):
        for row in range(1, 9):
            sheet.write_formula(row, 2, f"=A{row + 1}*B{row + 1}", None, results(row))

    return workbook(fill)


@pytest.mark.parametrize("result", ["", 0])
def test_formulas_without_values_are_named(read, result):
    with pytest.raises(DataError, match=r"formulas in C2, C3, C4 and 5 more \(column 'y'\) have not been"):
        read(formulas(lambda _: result))


def test_formulas_with_values_are_read(read, values):
    assert values(read(formulas(lambda row: row % 2 * row / 2)))["y"] == [0.5, 0, 1.5, 0, 2.5, 0, 3.5, 0]


def test_a_formula_outside_the_data_is_only_noted(read):
    data = read(workbook(lambda _, sheet: sheet.write_row(9, 0, ["Total", "=SUM(B2:B9)"])))
    assert len(data) == 8
    assert "B10" in data.table.notes[0]


@pytest.mark.parametrize("cell", ["AHQ100000", "A1000000", "XFD200"])
def test_a_far_cell_is_named(read, cell):
    with pytest.raises(DataError, match=f"The cell {cell} lies so far"):
        read(workbook(lambda _, sheet: sheet.write(cell, "stray")))


def test_a_far_cell_in_another_sheet_does_no_harm(read):
    assert len(read(workbook(lambda book, _: book.add_worksheet().write_column("AHQ100000", ["a"])))) == 8


def test_a_far_cell_in_opendocument_is_named(read):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = (
        f"<table:table-row>{cell * 2}</table:table-row>"
        '<table:table-row table:number-rows-repeated="90000"><table:table-cell/></table:table-row>'
        f'<table:table-row><table:table-cell table:number-columns-repeated="26"/>{cell}</table:table-row>'
    )
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    with pytest.raises(DataError, match="The cell AA90002 lies so far"):
        read(out.getvalue())
