"""Rows as an Excel workbook, and the one way in which text gets into a cell."""

import io
import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from workbench.atomic import PathLike, write_bytes
from workbench.errors import FileError

ROWS, COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767  # Excel's
CELLS = 10_000_000


def save_workbook(
    path: PathLike, names: Sequence[str], rows: Iterable[Sequence[str | float]], count: int
) -> None:
    """One sheet of `count` rows under a header. A text is never a formula, and "" and NaN are empty cells."""
    import xlsxwriter

    if count > ROWS or len(names) > COLUMNS or count * len(names) > CELLS:
        raise FileError(
            f"A workbook holds at most {ROWS:,} rows, {COLUMNS:,} columns and {CELLS:,} cells. Save as CSV."
        )
    # In memory, or the user's rows would pass through temporary files that outlive a kill or a full disk.
    book = xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True})
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, bold)
    for j, name in enumerate(names):
        sheet.set_column(j, j, min(40, max(10, len(name) + 2)))
    for i, row in enumerate(chain([names], rows)):
        for j, cell in enumerate(row):
            if isinstance(cell, str):
                write_text_cell(sheet, i, j, cell)
            elif math.isfinite(cell):
                sheet.write_number(i, j, cell)
    book.close()
    write_bytes(path, packed.getvalue())


def write_text_cell(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > _CELL_CHARACTERS:
        raise FileError(
            f"A workbook's cell holds at most {_CELL_CHARACTERS:,} characters. Use another format."
        )
    if text.startswith("<r>"):  # which `write_string` would pass on as markup
        sheet.write_rich_string(row, column, "<", "r", text[2:])
    elif text:
        sheet.write_string(row, column, text)
