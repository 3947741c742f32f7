"""A table model as a workbook without macros, for Excel 2016 and LibreOffice.

Each live row of the sheet Predict has a column of the sheet Working, so that an edit recalculates only its
own row, and an empty row nothing. The two find each other by the row's number, which survives sorting,
inserting and deleting rows.
"""

import io
import math
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from workbench.atomic import PathLike, write_bytes
from workbench.errors import FileError
from workbench.export.excel.inputs import Lists, cell_format, reading, validation
from workbench.export.excel.primitives import Column, Formula, letters, span
from workbench.export.lowering import lower
from workbench.export.results import FLAGS, MAKER, Result, description, results
from workbench.export.workbook import CELLS, COLUMNS, ROWS, write_text_cell
from workbench.model.multi_target import AnyModel
from workbench.progress import Progress, silent
from workbench.version import __version__

_FEWEST_ROWS, _MOST_ROWS = 50, 200
_EASY_CELLS = 30_000  # up to which a model gets more than the fewest rows
_MOST_FORMULAS = 1_000_000
# The first rows of Working: the row on Predict, whether it has any input, the first input that cannot be
# read, and whether there is a prediction to make.
_ROW, _TYPED, _UNREAD, _READY, _INPUTS = 1, 2, 3, 4, 5
_USAGE = (
    "On the sheet Predict, type or paste one case in each row, under the inputs' names. Its prediction "
    "appears to the right, with a note if there is a reason to distrust it.",
    "An empty cell is a missing value, which is filled in as in training.",
    "The other sheets hold the model. Changing them changes the predictions.",
)


class Plan:
    """All that goes into a workbook. Raises `FileError` if it would not fit."""

    def __init__(self, model: AnyModel) -> None:
        self.model, program = model, lower(model)
        self.column, self.results = Column(program, _INPUTS), list(results(model, program))
        column, inputs = self.column, model.schema.width
        formulas = len(column.formulas) + inputs + len(self.results)
        self.live = min(max(_EASY_CELLS // (column.end + formulas), _FEWEST_ROWS), _MOST_ROWS)
        self.formulas = formulas * self.live
        self.numbers = sum(map(len, column.weights)) + len(column.constants)
        widest = max(*map(len, column.weights), 3 * inputs + len(self.results) + 4)
        for count, limit, unit in (
            (widest, COLUMNS, "columns"),
            (max(column.end, len(column.weights), len(column.constants)), ROWS, "rows"),
            (self.numbers + self.live * column.end, CELLS, "cells"),
            (self.formulas, _MOST_FORMULAS, "formulas"),
        ):
            if count > limit:
                raise FileError(
                    f"This model is too large for a workbook: it would take {count:,} {unit}, and the limit "
                    f"is {limit:,}. Train with fewer inputs or networks, or export it as C, ONNX or Python."
                )

    @property
    def size(self) -> int:
        """About how many bytes."""
        zeros = sum(int(np.sum(row == 0)) for row in self.column.weights)  # most of a rule network's weights
        numbers = 12 * self.numbers - 9 * zeros
        return 10_000 + numbers + round(2.7 * self.live * self.column.end) + 20 * self.formulas


def is_excel_export(path: Path) -> bool:
    with (
        suppress(zipfile.BadZipFile, KeyError),
        zipfile.ZipFile(path) as book,
        book.open("docProps/core.xml") as properties,
    ):
        return MAKER.encode() in properties.read(10_000)
    return False


def export_excel(model: AnyModel, path: PathLike, progress: Progress = silent) -> None:
    import xlsxwriter

    plan, lists = Plan(model), Lists()
    book = xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True})
    made = f"A neural-network ensemble, {MAKER} {__version__}."
    book.set_properties({"comments": made})
    names = ("Predict", "About", "Working", "Weights", "Constants", "Lists")
    predict, about, working, weights, constants, listed = map(book.add_worksheet, names)
    _predict(book, predict, plan, lists)
    about.set_column(0, 0, 110, book.add_format({"text_wrap": True, "valign": "top"}))
    _write(about, [[text] for text in (made, *(t for p in model.parts for t in description(p)), "", *_USAGE)])
    _working(working, plan, lists, progress)
    _write(weights, (row.tolist() for row in plan.column.weights), progress)
    _write(constants, ([number] for number in plan.column.constants))
    for j, cells in enumerate(lists.columns):
        _write(listed, ([cell] for cell in cells), first=j)
    progress("Packing the workbook")
    book.close()
    progress()
    write_bytes(path, packed.getvalue())


def _predict(book: Any, sheet: Any, plan: Plan, lists: Lists) -> None:
    inputs, shown = plan.model.schema.inputs, [r for r in plan.results if r.field not in FLAGS]
    names = [*(item.name for item in inputs), *(result.name for result in shown), "note"]
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
    _write(sheet, [names])
    for j, name in enumerate(names):
        sheet.set_column(j, j, 50 if j == len(names) - 1 else min(40, max(11, len(name) + 3)))
    for j, item in enumerate(inputs):
        look = {
            "num_format": cell_format(item),
            "bg_color": "#FFFBE6",
            "border": 1,
            "border_color": "#D9D9D9",
        }
        sheet.write_column(1, j, [None] * plan.live, book.add_format(look))
        sheet.data_validation(1, j, plan.live, j, validation(item, lists))
        if item.kind == "date":
            sheet.set_column(j, j, min(40, max(17, len(item.name) + 3)))

    def own(row: int, height: int = 1) -> str:
        last = letters(plan.live + 1)
        place = f"MATCH(ROW(),Working!$B${_ROW}:${last}${_ROW},0)"
        return f"INDEX(Working!$B${row}:${last}${row + height - 1},{int(height == 1)},{place})"

    def number(result: Result) -> str:
        return own(plan.column.rows[result.value] + result.element)

    formulas = []
    for result in shown:
        formula, target = number(result), result.part.schema.target
        look = {"bold": result.field == "value", "num_format": _number_format(result)}
        if result.field == "value" and target.classes:
            formula = f"INDEX({lists.add(target.name, list(target.classes))},{formula}+1)"
        formulas.append((f'IF({own(_READY)}=1,{formula},"")', book.add_format(look)))
    outside, unfamiliar = (own(plan.column.end + at) for at in range(len(FLAGS)))
    missing = f"({len(inputs)}-COUNT({own(_INPUTS, len(inputs))}))"
    note = (
        f'IF({outside}>0,"An input is outside its training range, or unseen. ",'
        f'IF({unfamiliar}>0,"The combination is unlike any in training. ",""))'
        f'&IF({missing}>0,"Missing inputs: "&{missing}&".","")'
    )
    unread = f'"Cannot read "&INDEX($A$1:${letters(len(inputs))}$1,1,{own(_UNREAD)})&"."'
    formulas.append((f'IF({own(_READY)}=1,TRIM({note}),IF({own(_UNREAD)}>0,{unread},""))', None))
    for j, (formula, look) in enumerate(formulas, len(inputs)):
        for i in range(1, plan.live + 1):
            sheet.write_formula(i, j, formula, look, "")


def _number_format(result: Result) -> str:
    """Decimals down to a hundredth of the model's error. The cells hold every digit."""
    if result.field == "probabilities":
        return "0.000"
    error = result.part.card.get("error")
    if result.part.schema.target.classes or not isinstance(error, float) or not 1e-9 < error < 1e12:
        return "General"
    return f"#,##0.{'0' * (2 - math.floor(math.log10(error)))}".removesuffix(".")


def _working(sheet: Any, plan: Plan, lists: Lists, progress: Progress) -> None:
    schema, column = plan.model.schema, plan.column
    titles = {
        _ROW: "row on Predict",
        _TYPED: "has inputs",
        _UNREAD: "first unreadable input",
        _READY: "ready",
    }
    titles |= {row: value.source for value, row in column.rows.items()}
    titles |= {row: item.name for row, item in enumerate(schema.inputs, _INPUTS)}
    formulas = list(column.formulas)
    for row, flag in enumerate(FLAGS, column.end):
        terms = [f"@{column.rows[result.value]}" for result in plan.results if result.field == flag]
        formulas.append(Formula(row, 1, "+".join(terms) or "0"))
        titles[row] = flag
    sheet.set_column(0, 0, 24)
    for row, title in titles.items():
        write_text_cell(sheet, row - 1, 0, title)
    readings = [reading(item, schema.marker_list, lists) for item in schema.inputs]
    for j in range(1, plan.live + 1):
        progress("Writing the formulas", j / plan.live)
        own, typed = letters(j + 1), f"Predict!$A${j + 1}:${letters(schema.width)}${j + 1}"
        sheet.write_formula(_ROW - 1, j, f"MIN(ROW({typed}))", None, j + 1)
        sheet.write_formula(_TYPED - 1, j, f"1*(COUNTBLANK({typed})<{schema.width})")
        sheet.write_formula(_READY - 1, j, f"{own}{_TYPED}*({own}{_UNREAD}=0)")
        arrays = [(_UNREAD, 1, f"IFERROR(MATCH(1,1*ISTEXT({span('@', _INPUTS, schema.width)}),0),0)")]
        for at, text in enumerate(readings):
            text = text.replace("~", f"INDEX({typed},1,{at + 1})")
            arrays.append((_INPUTS + at, 1, f"IF(@{_TYPED}=1,{text},0)"))
        arrays += [(row, height, f"IF(@{_READY}=1,{text},0)") for row, height, text in formulas]
        for row, height, text in arrays:
            sheet.write_array_formula(row - 1, j, row + height - 2, j, text.replace("@", own))


def _write(sheet: Any, rows: Iterable[list[Any]], progress: Progress = silent, first: int = 0) -> None:
    for i, row in enumerate(rows):
        progress("Writing the weights")
        for j, cell in enumerate(row, first):
            if isinstance(cell, str):
                write_text_cell(sheet, i, j, cell)
            elif isinstance(cell, bool | np.bool_):
                sheet.write_boolean(i, j, cell)
            elif math.isfinite(cell):
                sheet.write_number(i, j, cell)
            else:
                sheet.write_formula(i, j, "NA()", None, "#N/A")
