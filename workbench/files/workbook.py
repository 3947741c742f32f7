"""The one way in which an Excel workbook is written.

The rows go straight into the archive. XlsxWriter either holds every cell in memory or spools them through
named temporary files, which would leave the user's rows behind after a kill or on a full disk.
"""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import chain, islice, product
from string import ascii_uppercase

from workbench.errors import FileError
from workbench.files.atomic import PathLike, replacing

_ROWS, _COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_BYTES = 2_000_000_000  # of the sheet, unpacked; more would need Zip64
# What XML cannot hold is written as _x0000_, so text that looks like that is escaped too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _RELATION = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_FONT = '<sz val="11"/><name val="Calibri"/>'
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATION}/worksheet" Target="worksheets/sheet1.xml"/>'
    f'<Relationship Id="rId2" Type="{_RELATION}/styles" Target="styles.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}">'
    "<bookViews><workbookView/></bookViews>"
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/styles.xml": f'<styleSheet xmlns="{_MAIN}">'
    f'<fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills><borders count="1"><border/></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}


def save_workbook(
    path: PathLike, names: Sequence[str], rows: Iterable[Sequence[str | float]], count: int
) -> None:
    """One sheet of `count` rows under a header. A text is never a formula, and "" and NaN are empty cells."""
    if count > _ROWS or len(names) > _COLUMNS:
        raise FileError(f"A workbook holds at most {_ROWS:,} rows and {_COLUMNS:,} columns. Save as CSV.")
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in _PARTS.items():
            archive.writestr(name, _HEAD + text)
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            size = 0
            for text in _sheet(names, rows, count):
                size += sheet.write(text.encode(errors="backslashreplace"))
                if size > _BYTES:
                    raise FileError("The table is too large for a workbook. Save as CSV.")


def _sheet(names: Sequence[str], rows: Iterable[Sequence[str | float]], count: int) -> Iterator[str]:
    spellings = chain.from_iterable(product(ascii_uppercase, repeat=length) for length in (1, 2, 3))
    letters = ["".join(spelling) for spelling in islice(spellings, len(names))]
    yield (
        f'{_HEAD}<worksheet xmlns="{_MAIN}"><dimension ref="A1:{letters[-1]}{count + 1}"/>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        "</sheetView></sheetViews><cols>"
    )
    for j, name in enumerate(names, 1):
        yield f'<col min="{j}" max="{j}" width="{min(40, max(11, len(name) + 3))}" customWidth="1"/>'
    yield "</cols><sheetData>"
    for i, row in enumerate(chain([names], rows), 1):
        bold = ' s="1"' * (i == 1)
        cells = (_cell(f'r="{letter}{i}"{bold}', value) for letter, value in zip(letters, row, strict=True))
        yield f'<row r="{i}">{"".join(cells)}</row>'
    yield "</sheetData></worksheet>"


def _cell(attributes: str, value: str | float) -> str:
    if not isinstance(value, str):
        return f"<c {attributes}><v>{value}</v></c>" if math.isfinite(value) else ""
    if len(value) > _CELL_CHARACTERS:
        raise FileError(f"A workbook's cell holds at most {_CELL_CHARACTERS:,} characters. Save as CSV.")
    text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(value, quote=False))
    return text and f'<c {attributes} t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
