"""Columns of results as CSV or as a workbook, one row for each row. A user's text stays text."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from workbench.atomic import check_writable, replacing
from workbench.errors import FileError
from workbench.export.workbook import save_workbook
from workbench.progress import Progress, silent
from workbench.tables.column import Column, plain_number, spell
from workbench.tables.reading.cells import readings

KINDS = {".csv": "CSV table", ".xlsx": "Excel workbook"}
_TELEPHONE = re.compile(r"\+[\d ()./-]+|-+")  # or a dash; neither can call anything
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,19}[1-9])?", re.ASCII)  # which a number keeps as it is
_BLOCK_CELLS = 100_000


def columns_of(table: Mapping[str, Sequence[Any]]) -> list[Column]:
    return [
        Column.from_texts(name, cells) if isinstance(cells[0], str) else Column.from_numbers(name, cells)
        for name, cells in table.items()
    ]


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in KINDS:
        raise FileError(f"Tables are saved as {' or '.join(KINDS)}, and {path.name} is neither.")
    check_writable(path)


def save_columns(columns: Sequence[Column], path: Path, progress: Progress = silent) -> None:
    check_destination(path)
    if path.suffix.lower() == ".xlsx":
        rows = _rows(columns, _sheet_cell, _typed_sheet_cell, float, progress)
        save_workbook(path, [column.name for column in columns], rows, len(columns[0]))
        return
    with replacing(path) as stream:
        # Excel needs the byte-order mark to read the file as UTF-8.
        text = io.TextIOWrapper(stream, "utf-8-sig", "backslashreplace", newline="")
        write_csv(columns, text, progress)
        text.detach()


def write_csv(
    columns: Sequence[Column],
    stream: TextIO,
    progress: Progress = silent,
    separator: str = ",",
    headed: bool = True,
) -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    if headed:
        writer.writerow(inert(column.name) for column in columns)
    writer.writerows(_rows(columns, _csv_cell, lambda _: _typed_csv_cell, spell, progress))


def inert(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet will not run as a formula. A number such as -1 is kept."""
    risky = (
        len(text) > 1 and text.lstrip().startswith(("=", "+", "-", "@")) and math.isnan(plain_number(text))
    )
    return f"'{text}" if risky else text


def _csv_cell(label: str, number: float) -> str:
    """A number that only its own file's conventions explain, such as 1.234,5, is written plainly."""
    return inert(label) if math.isnan(number) or plain_number(label) == number else spell(number)


def _sheet_cell(label: str, number: float) -> str | float:
    """Digits that a number would lose, as in 007 or a long serial number, stay text."""
    coded = label.isdigit() and (label != spell(number) or len(label) > 15)
    return label if math.isnan(number) or coded else number


def _typed_csv_cell(text: str) -> str:
    """Only what could run as a formula is changed, and -1,5 or +44 20 7946 cannot."""
    safe = (
        text[:1] not in "=+-@" or _DECIMAL.fullmatch(text) or _TELEPHONE.fullmatch(text) or readings(text)[0]
    )
    return text if safe else inert(text)


def _typed_sheet_cell(column: Column) -> Callable[[str], str | float]:
    """A column is text if a number would alter any of its cells, such as 0.10, 007 or +44.

    The model's own numeric columns stay numbers, where they are written plainly.
    """
    if column.declared_kind != "numeric" and not all(map(_survives, set(column.texts()))):
        return str

    def cell(text: str) -> str | float:
        number = plain_number(text)
        grouped = column.mark == "," and "." in text and len(readings(text)[0]) > 1  # 1.234 may be thousands
        return text if math.isnan(number) or grouped else number

    return cell


def _survives(text: str) -> bool:
    number = plain_number(text)
    if math.isnan(number):
        return True
    short_decimal = len(text) <= 15 and bool(_DECIMAL.fullmatch(text))
    return short_decimal or (spell(number) == text and abs(number) < 1e15)


def _rows(
    columns: Sequence[Column],
    from_label: Callable[[str, float], Any],
    from_typed: Callable[[Column], Callable[[str], Any]],
    from_number: Callable[[float], Any],
    progress: Progress,
) -> Iterator[tuple[Any, ...]]:
    def reader(column: Column) -> Callable[[Any], Any]:
        if column.typed is not None:
            return from_typed(column)
        if column.values is None:
            return from_number
        numbers = [math.nan] * len(column.labels) if len(column.words) else column.values.tolist()
        return list(map(from_label, column.labels, numbers)).__getitem__

    readers, count = list(map(reader, columns)), len(columns[0])
    sources = [column.cells if column.typed is None else column.typed for column in columns]
    size = max(1, _BLOCK_CELLS // len(columns))
    for start in range(0, count, size):
        progress("Writing the rows", start / count)
        blocks = (cells[start : start + size].tolist() for cells in sources)
        yield from zip(*map(map, readers, blocks), strict=True)
