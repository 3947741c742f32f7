"""What a workbook's XML shows and its library does not: how far a sheet reaches, and formulas without values.

The library holds a sheet as a full rectangle, so one far cell could take all memory.
"""

import posixpath
import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

from workbench.errors import DataError
from workbench.progress import Progress
from workbench.tables.limits import MAX_CELLS, MAX_EMPTY_CELLS, check_size

_PLACE = rb'<(?:\w+:)?c (?:[^>]*? )??r="([A-Z]+)(\d+)"'
_FILLED = re.compile(_PLACE + rb"[^>/]*>\s*<[^/]")
_FORMULA = re.compile(
    _PLACE + rb"([^>/]*)>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)\s*(?:<(?:\w+:)?v\b[^>]*>([^<]*))?"
)
_OPEN_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)((?: [^>]*)?)>")
_BLOCK = 4_000_000


@dataclass(frozen=True)
class Cell:
    line: int  # from 1
    place: int  # from 0

    def __str__(self) -> str:
        letters, number = "", self.place + 1
        while number:
            number, letter = divmod(number - 1, 26)
            letters = chr(65 + letter) + letters
        return f"{letters}{self.line}"


def survey_sheet(archive: zipfile.ZipFile, sheet: str, progress: Progress) -> list[Cell]:
    """Refuses an xlsx sheet that reaches too far. Gives the cells whose formulas were never calculated."""
    if not (part := _part(archive, sheet)):
        return []
    lowest: dict[bytes, bytes] = {}  # by column, the last line with a value
    lines: set[bytes] = set()
    empty, zeros, results = list[Cell](), list[Cell](), False
    for xml in _blocks(archive, part):
        progress(f"Opening the sheet {sheet}")
        cells = _FILLED.findall(xml)
        lowest.update(cells)
        lines.update(line for _, line in cells)
        check_size(len(lines), len(lowest))
        for letters, line, kind, value in _FORMULA.findall(xml) if re.search(rb"[<:]f[ >]", xml) else ():
            if not value and b'"str"' not in kind:
                empty.append(Cell(int(line), _place(letters)))
            elif value == b"0" and not results:
                zeros.append(Cell(int(line), _place(letters)))
            else:
                results = True
    _check_reach(sheet, len(lines), [Cell(int(line), _place(letters)) for letters, line in lowest.items()])
    # Some programs write 0 for every result, and ask the spreadsheet to calculate when it opens the file.
    put_off = not results and re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
    return empty + zeros if put_off else empty


def survey_open_document(archive: zipfile.ZipFile) -> None:
    """Refuses a far cell in any sheet, since the library loads them all at once."""
    sheet, line, place, height = "", 0, 0, 0
    lines: dict[int, int] = {}  # how many filled rows end at a line
    lowest: dict[int, int] = {}

    def check() -> None:
        check_size(sum(lines.values()), len(lowest))
        _check_reach(sheet, sum(lines.values()), [Cell(line, place) for place, line in lowest.items()])

    for tag, attributes in (tag for xml in _blocks(archive, "content.xml") for tag in _OPEN_TAG.findall(xml)):
        repeated = re.search(rb'-repeated="(\d{1,9})"', attributes)
        count = int(repeated[1]) if repeated else 1
        if tag == b"table":
            check()
            name = re.search(rb'table:name="([^"]*)"', attributes)
            sheet, line, lines, lowest = name[1].decode(errors="replace") if name else "", 0, {}, {}
        elif tag == b"table-row":
            line, place, height = line + count, 0, count
        else:
            place += count
            if b"value-type" in attributes:
                check_size(0, count)
                lines[line] = height
                lowest |= dict.fromkeys(range(place - count, place), line)
    check()


def _check_reach(sheet: str, lines: int, lowest: Collection[Cell]) -> None:
    """`lines` have values, and `lowest` is the last filled cell of each column."""
    if not lowest:
        return
    low = max(lowest, key=lambda cell: (cell.line, cell.place))
    right = max(lowest, key=lambda cell: cell.place)
    width = right.place + 1 - min(cell.place for cell in lowest)
    used = lines * len(lowest)
    if low.line * width > max(3 * used, used + MAX_EMPTY_CELLS):
        far = low if low.line / lines > width / len(lowest) else right
        limit = f"{MAX_CELLS:,}" if low.line * width > MAX_CELLS else f"{MAX_EMPTY_CELLS:,} empty"
        raise DataError(
            f"The cell {far} lies so far from the rest that the sheet {sheet!r} passes the limit of "
            f"{limit} cells. Delete that cell, or copy the table to a new sheet."
        )
    check_size(low.line, width)


def _part(archive: zipfile.ZipFile, sheet: str) -> str:
    """The name of a sheet's XML, or nothing."""
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return ""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = [v for item in sheets if item.get("name") == sheet for k, v in item.items() if k.endswith("}id")]
    for link in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        if link.get("Id") in keys:
            path = posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:].lower()
            return next((name for name in archive.namelist() if name.lower() == path), "")
    return ""


def _blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Each ends with a row."""
    with archive.open(part) as file:
        rest = b""
        while block := file.read(_BLOCK):
            whole, end, rest = (rest + block).rpartition(b"row>")
            yield whole + end
        yield rest


def _place(letters: bytes) -> int:
    return sum((letter - 64) * int(26**power) for power, letter in enumerate(letters[::-1])) - 1
