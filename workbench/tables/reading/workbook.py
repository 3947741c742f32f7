"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias
from xml.etree.ElementTree import ParseError

from workbench.errors import DataError, Message, Option
from workbench.progress import Progress
from workbench.tables.column import spell
from workbench.tables.limits import MAX_LOADED_BYTES, check_bytes, check_size
from workbench.tables.reading.assembly import Assembly
from workbench.tables.reading.cells import Stored
from workbench.tables.reading.dialect import Row
from workbench.tables.reading.options import SHOWN_LINES, Findings, ReadOptions
from workbench.tables.reading.survey import Cell, survey_open_document, survey_sheet
from workbench.tables.table import Table
from workbench.text import listed

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip, and Excel's older container

_Loaded: TypeAlias = tuple["CalamineSheet", list[Cell]]  # with its formulas that have no value


def read_workbook(
    name: str, file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress
) -> Table:
    from python_calamine import CalamineError

    try:
        sheet, uncalculated, merged, others = _open(file, options, found, progress)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ParseError) as error:
        raise DataError(
            f"It is not a workbook, or is damaged or locked with a password ({error})."
        ) from error
    found.used["sheet"] = sheet.name
    if not sheet.start or not sheet.end:
        raise DataError(f"The sheet {sheet.name!r} is empty.")
    check_size(sheet.height, sheet.width)
    left, length, (first, last) = sheet.start[1], sheet.end[0] + 1, options.row_lines
    down = [(a, b) for a, b in merged if a[1] == b[1]]
    across = defaultdict(list)
    for (top, start), (_, end) in merged:
        if left <= start < min(end, sheet.end[1] + 1):
            across[top + 1].append(range(start - left, end - left + 1))

    rows = _rows(sheet, down, {(cell.line, cell.place - left) for cell in uncalculated if options.current})
    size = max(max(options.lines_above, first) + SHOWN_LINES, 100_000 // sheet.width)
    block = list(islice(rows, size))
    found.lines = tuple("\t".join(cells)[:300] for _, cells in block[:SHOWN_LINES])
    found.note_end(["\t".join(cells) for _, cells in block[-SHOWN_LINES:]], len(block))
    assembly = Assembly(block[: last or None], options, found, merged=across)
    while block:
        progress(f"Reading {name}", block[0][0] / length)
        following = list(islice(rows, size))
        if len(following) < size:  # so that a footer is never cut in two
            block, following = block + following, []
            found.note_end(["\t".join(cells) for _, cells in block[-SHOWN_LINES:]], length)
        assembly.add([row for row in block if not 0 < last < row[0]], not following, progress)
        block = following
    assembly.leave_out(last + 1, length if last else 0)
    also = Message(
        f"This is the sheet {sheet.name!r}. Also filled: {listed([*map(repr, others)])}.", Option("sheet")
    )
    notes = [also] * bool(others) + ["A cell that is merged over rows holds for each of them."] * bool(down)
    notes += _formula_notes(uncalculated, left, assembly, options)
    table = assembly.finish(name, progress)
    return replace(table, notes=(*notes, *table.notes))


def _open(
    file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress
) -> tuple["CalamineSheet", list[Cell], list[Any], list[str]]:
    """The sheet, its formulas without a value, its merged cells, and the names of the other filled sheets."""
    from python_calamine import CalamineWorkbook

    archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
    check_bytes(sum(item.file_size for item in archive.infolist()) if archive else 0, MAX_LOADED_BYTES)
    merging = archive is None or "content.xml" not in archive.namelist()
    if archive and not merging:  # OpenDocument, in which the library knows no merged cells
        survey_open_document(archive)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    found.sheets = tuple(book.sheet_names)

    def load(name: str) -> _Loaded:
        progress(f"Opening the sheet {name}")
        uncalculated = survey_sheet(archive, name, progress) if archive else []
        return book.get_sheet_by_name(name, load_merged_cells=merging), uncalculated

    (sheet, uncalculated), others = _choose_sheet(book, options.sheet, load)
    return sheet, uncalculated, sheet.merged_cell_ranges if merging else [], others


def _formula_notes(cells: list[Cell], left: int, assembly: Assembly, options: ReadOptions) -> list[str]:
    """A column that formulas should fill is refused for training: without it, another would be the target."""
    if not cells:
        return []
    layout = assembly.layout
    inside = [cell for cell in cells if layout.first <= cell.line <= assembly.last_line]
    header = dict(enumerate(layout.header or (), left))
    names = [repr(name) for name in dict.fromkeys(header.get(cell.place) for cell in inside) if name]
    text = (
        f"The formulas in {listed(inside or cells, 3)}{f' (column {listed(names)})' * bool(names)} have not "
        "been calculated, so they have no values. Open the workbook in a spreadsheet program, and save it."
    )
    if (names or (len(inside) > 1 and not header)) and options.current and not options.keeps_typed:
        raise DataError(text)
    return [text]


def _rows(sheet: "CalamineSheet", merged: list[Any], void: set[tuple[int, int]]) -> Iterator[Row]:
    """A cell that is merged over several rows holds for each of them. Those at `void` are empty."""
    left = sheet.start[1] if sheet.start else 0
    spans = defaultdict(list)
    for (top, place), (bottom, _) in merged:
        spans[top].append((place - left, bottom))
    running: dict[int, tuple[str, int]] = {}
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for index, row in enumerate(rows):
        if not running and index not in spans and row.count("") == len(row):
            yield index + 1, []  # there may be very many
            continue
        cells = list(map(_text, row))
        if void:
            cells = ["" if (index + 1, place) in void else text for place, text in enumerate(cells)]
        for place, (text, bottom) in running.items():
            if index <= bottom:
                cells[place] = text
        running |= {
            place: (cells[place], bottom) for place, bottom in spans.get(index, ()) if 0 <= place < len(cells)
        }
        yield index + 1, cells


def _choose_sheet(
    book: "CalamineWorkbook", wanted: str, load: Callable[[str], _Loaded]
) -> tuple[_Loaded, list[str]]:
    """The sheet asked for, or the first that is more than a cover page; and the others with content."""
    from python_calamine import SheetVisibleEnum

    names = book.sheet_names
    if wanted:
        keys = {str(number): name for number, name in enumerate(names, 1)}
        keys |= {name.casefold(): name for name in names}
        if wanted.casefold() not in keys:
            raise DataError(f"There is no sheet {wanted!r}. The sheets are {listed(names, 20)}.")
        return load(keys[wanted.casefold()]), []
    sheets: dict[str, _Loaded] = {}
    filled = []
    for name in (item.name for item in book.sheets_metadata if item.visible == SheetVisibleEnum.Visible):
        try:
            loaded = load(name)
        except DataError:  # which need not keep a table in an earlier sheet from being read
            if not any(sheet.width > 1 and sheet.height > 5 for sheet, _ in sheets.values()):
                raise
            filled.append(name)
            continue
        if loaded[0].width:
            sheets[name] = loaded
            filled.append(name)
    if not sheets:
        raise DataError("The workbook is empty.")
    sizes = {name: (sheet.height - 1) * (sheet.width - 0.9) for name, (sheet, _) in sheets.items()}
    chosen = next(name for name, size in sizes.items() if 5 * size >= max(sizes.values()))
    return sheets[chosen], [name for name in filled if name != chosen]


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return Stored(spell(cell))
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return str(getattr(cell, "value", ""))  # an error, such as #DIV/0!
