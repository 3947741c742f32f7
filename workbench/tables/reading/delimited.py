"""Delimited text, cut into cells for an `Assembly`.

Lines are cut one by one, with their numbers, wherever they might be anything but ordinary rows: at either
end, and in a block with an odd line. Arrow cuts the plain blocks, many times faster.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, TextIO

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.progress import Progress
from workbench.tables.limits import MAX_CELLS, MAX_COLUMNS, MAX_LINE_CHARACTERS, MAX_ROWS, check_size
from workbench.tables.reading.assembly import Assembly
from workbench.tables.reading.dialect import DELIMITERS, Quirks, delimit, guess_separator, split_rows
from workbench.tables.reading.options import SHOWN_LINES, Findings, ReadOptions
from workbench.tables.table import Table

_EDGE = 250_000  # characters at either end that are read row by row
_BLOCK = 4_000_000


def read_delimited(
    name: str, stream: TextIO, size: int, options: ReadOptions, found: Findings, progress: Progress
) -> Table:
    """`size` is in bytes."""
    skipped, (first, last) = options.lines_above, options.row_lines
    head = _read_lines(stream, _EDGE, max(skipped, first, options.name_lines.stop) + 30)
    _note_end(found, head, 1)
    above = head.split("\n", skipped)[:-1]  # set aside unparsed: a title may hold a lone quote
    text = _up_to(head[sum(map(len, above)) + len(above) :], len(above) + 1, last)
    separator = options.separator
    if separator == "auto":
        hint = re.match(r'"?sep=(.)"?\n', head)  # as Excel reads it
        named = [key for key, delimiter in DELIMITERS.items() if hint and hint[1] == delimiter]
        separator = named[0] if named else guess_separator(_chosen_lines(head, options) or text or head)
    found.used["separator"] = separator
    quirks = Quirks.of(text, separator) if options.current else Quirks()

    def mended(text: str, line: int) -> str:
        if options.current:
            _check_escapes(text, line)
        return quirks.undone(text, separator)

    rows = [(line, [text]) for line, text in enumerate(above, 1)]
    rows += split_rows(mended(text, len(above) + 1), separator, len(above) + 1)
    assembly = Assembly(rows, options, found, separator)
    line, width = head.count("\n") + 1, assembly.layout.width
    expected = min(len(rows) * size / len(head.encode()), last or MAX_CELLS)
    if expected > 0.8 * min(MAX_ROWS, MAX_CELLS / width):
        _count_ahead(stream, assembly, len(rows) / line, last, progress)

    blocks = _blocks(stream, size, max(_BLOCK, 8000 * width))
    block = next(blocks, "")
    assembly.add(rows, not block, progress)
    while block:
        progress(f"Reading {name}", stream.buffer.tell() / size)
        following, lines = next(blocks, ""), block.count("\n")
        if not following:
            _note_end(found, block, line)
        if text := mended(_up_to(block, line, last), line):
            plain = following and not 0 < last < line + lines
            numbers = range(line, line + lines)
            if not plain or not _add_quickly(assembly, text, numbers, separator, options.keeps_typed):
                assembly.add(split_rows(text, separator, line), not following, progress)
        block, line = following, line + lines
    if last:
        assembly.leave_out(last + 1, found.length)
    return assembly.finish(name, progress)


def _check_escapes(text: str, line: int) -> None:
    """`line` is the number of the text's first line."""
    if (place := text.find("\x1b")) >= 0:
        shown = text[text.rfind("\n", 0, place) + 1 :][:70].split("\n")[0]
        line += text.count("\n", 0, place)
        raise DataError(
            f"Line {line} holds a terminal's control codes, as for colour: {shown!r}. Remove them."
        )


def _note_end(found: Findings, text: str, line: int) -> None:
    text = text.rstrip()
    if text:
        found.note_end(text.rsplit("\n", SHOWN_LINES)[-SHOWN_LINES:], line + text.count("\n"))


def _up_to(text: str, line: int, last: int) -> str:
    """Without the lines after `last`, if that is given. The text starts at `line`."""
    if not last or line + text.count("\n") <= last:
        return text
    return "".join(f"{each}\n" for each in text.split("\n")[: max(last - line + 1, 0)])


def _chosen_lines(head: str, options: ReadOptions) -> str:
    """The names and the rows, where the user has said which lines the rows start in."""
    first, last = options.row_lines
    lines = head.split("\n") if first else []
    names = lines[options.name_lines.stop - 2 : options.name_lines.stop - 1] if options.names else []
    return "\n".join(names + lines[first - 1 : last or None]).strip("\n")


def _read_lines(stream: TextIO, characters: int, lines: int = 0) -> str:
    """At least so many characters and lines, up to a line's end outside quotes."""
    parts = [stream.read(characters)]
    lines -= parts[0].count("\n") if lines else 0
    quotes = parts[0].count('"') if '"' in parts[0] else 0
    while part := stream.readline(MAX_LINE_CHARACTERS):
        if len(part) == MAX_LINE_CHARACTERS:
            raise DataError(
                f"A line passes the limit of {MAX_LINE_CHARACTERS:,} characters ({MAX_COLUMNS:,} columns)."
            )
        parts.append(part)
        quotes += part.count('"')
        if len(parts) > lines and (quotes % 2 == 0 or len(parts) > 1000):  # an inch mark has no partner
            break
    return "".join(parts)


def _blocks(stream: TextIO, size: int, characters: int) -> Iterator[str]:
    """The first are short, until each column has shown what it holds. So is the last, yet with any footer."""
    while True:
        done = stream.buffer.tell()
        left = size - done
        block = _read_lines(stream, 2 * _EDGE if left < _EDGE else min(characters, done, left // 3))
        if not block:
            return
        yield block


def _count_ahead(stream: TextIO, assembly: Assembly, share: float, last: int, progress: Progress) -> None:
    """Refuse a file that is too long, without the time and memory that parsing it would take.

    `share` is how many rows there are to a line, since a cell may hold line breaks.
    """
    place, lines = stream.tell(), 0
    while (text := stream.read(_BLOCK)) and not 0 < last < lines:
        progress("Counting rows")
        ends = np.frombuffer(text.encode(), np.uint8) == ord("\n")
        lines += int(np.count_nonzero(ends[1:] > ends[:-1]))  # those of blank lines do not count
        check_size(int(min(lines, last or lines) * share), assembly.layout.width)
    stream.seek(place)


def _is_plain(assembly: Assembly, block: str, delimiter: str) -> bool:
    """False where a line might be a remark, a title or a header, or has a space before a quote."""
    suspects = [rf'[#%`]|//|[-=_]{{3}}|[{delimiter}" ]*\n']
    suspects += [rf'"?{re.escape(cell)}"? *[{delimiter}]' for cell in assembly.openings if cell]
    if (width := len(assembly.columns)) > 2 and delimiter * (width // 2) in block:  # a lone cell, anywhere
        suspects.append(rf"[{delimiter}]*+[^{delimiter}\n]*+[{delimiter}]*+\n")
    headings = (delimiter.join(cells) for cells in assembly.layout.heading if not cells[0])
    return not (
        re.search("\n(?:" + "|".join(suspects) + ")", "\n" + block)
        or ('"' in block and f'{delimiter} "' in block)
        or any(text in block.replace('"', "") for text in headings)
    )


def _add_quickly(assembly: Assembly, block: str, numbers: range, separator: str, keeps_typed: bool) -> bool:
    """False, with nothing added, unless every line is an ordinary row. `numbers` are those of its lines."""
    import pyarrow as pa
    from pyarrow import csv

    block, delimiter = delimit(block, separator)
    if "\n\n" in block or block.startswith("\n"):  # some programs leave one after every row
        block = re.sub("\n\n+", "\n", block).lstrip("\n")
    if not _is_plain(assembly, block, delimiter):
        return False
    columns = {str(index): column for index, column in enumerate(assembly.columns)}
    numeric = [
        name
        for name, c in columns.items()
        if c.numeric and not (c.dressed or c.style.percent) and c.style.mark == assembly.mark
    ]
    coded = pa.dictionary(pa.int32(), pa.string())
    types = dict.fromkeys(columns, coded) | dict.fromkeys(numeric, pa.float64())
    markers = {""}.union(*(columns[name].markers for name in numeric))
    data = block.encode()
    read = partial(
        csv.read_csv,
        pa.py_buffer(data),
        csv.ReadOptions(column_names=list(columns), block_size=max(_EDGE, len(data) // 2 + 1)),
        csv.ParseOptions(delimiter=delimiter, newlines_in_values='"' in block),
    )
    try:  # a marker that is new fails the block, and so is read row by row and noted
        convert = csv.ConvertOptions(column_types=types, null_values=[*markers], decimal_point=assembly.mark)
        table = read(convert).combine_chunks()
    except pa.ArrowInvalid:
        return False
    if table.num_rows != block.count("\n"):
        return False
    values = {name: _numbers(table[name].chunk(0)) for name in numeric}
    if any(np.isfinite(values[name]).sum() + table[name].null_count < len(table) for name in numeric):
        return False  # Arrow takes a new nan or inf for a number
    for name, column in columns.items():
        if name in values:
            column.add_numbers(values[name])
        else:
            cells = table[name].chunk(0)
            column.add_coded(cells.dictionary.to_pylist(), np.from_dlpack(cells.indices))
    # Arrow has one list of markers for all columns, and does not say which of them it met where.
    unsure = [name for name in numeric if table[name].null_count and markers - columns[name].markers - {""}]
    if wanted := list(columns) if keeps_typed else unsure:
        texts = read(
            csv.ConvertOptions(column_types=dict.fromkeys(wanted, pa.string()), include_columns=wanted)
        )
        for name in unsure:
            columns[name].markers.update(texts[name].filter(table[name].is_null()).unique().to_pylist())
        for name in wanted if keeps_typed else ():
            columns[name].keep_typed(texts[name].to_pylist())
    assembly.last_line = numbers[-1]
    assembly.count(len(table), len(numbers) - len(table))
    return True


def _numbers(chunk: Any) -> Array:
    """With NaN for a missing value. Arrow's own conversion would take half a second to import pandas."""
    present, values = chunk.buffers()
    numbers = np.frombuffer(values, np.float64, len(chunk)).copy()
    if chunk.null_count:
        known = np.unpackbits(np.frombuffer(present, np.uint8), count=len(chunk), bitorder="little")
        numbers[known == 0] = np.nan
    return numbers
