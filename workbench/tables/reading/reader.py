"""The way in: a file's kind is told from its content, never from its name."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from workbench.errors import DataError, Message, Option, explain, reworded
from workbench.progress import Progress, silent
from workbench.tables.limits import MAX_TEXT_BYTES, check_bytes, check_size
from workbench.tables.reading import weka, workbook
from workbench.tables.reading.archives import unpacked
from workbench.tables.reading.binary import read_binary
from workbench.tables.reading.cells import BLANKS
from workbench.tables.reading.columns import settle
from workbench.tables.reading.delimited import read_delimited
from workbench.tables.reading.options import SHOWN_LINES, Findings, ReadOptions
from workbench.tables.table import Table

# With every encoding in play, a few accents among numbers are mostly taken for some rare code page.
_CODE_PAGES = {"gb18030": "Chinese (GBK)", "cp1252": "Western (Windows-1252)"}
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", *_CODE_PAGES)
_SNIFFED_BYTES = 8_000_000
_MARKUP = re.compile(r'\s*(\{\s*"|\[\s*[{\[]|<\?xml|<!doctype|<html|<table|\{\\rtf)', re.IGNORECASE)


@dataclass(frozen=True)
class Pasted:
    text: str
    name: str = "Pasted table"


def read_table(
    source: Path | Pasted,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    found: Findings | None = None,
) -> Table:
    return read_tables([source], options or ReadOptions(), progress, found)[0]


def read_tables(
    sources: Sequence[Path | Pasted],
    options: ReadOptions,
    progress: Progress = silent,
    found: Findings | None = None,
) -> tuple[Table, list[int]]:
    """The files stacked, and the rows of each. `found` tells of the first, or of the one that failed."""
    found = Findings() if found is None else found
    tables: list[Table] = []
    for source in sources:
        own = Findings() if tables else found
        try:
            table = _unwrapped(_read(source, options, own, progress), options, own, progress)
        except OSError as error:
            raise DataError(explain(error)) from error
        except DataError as error:
            vars(found).update(vars(own))
            raise DataError(reworded(str(error), f"{source.name}: {error}")) from error
        if not options.encoding and (script := _CODE_PAGES.get(str(own.used.get("encoding")))):
            text = f"The text is read as {script}. If letters look wrong, choose the encoding."
            table = replace(table, notes=(Message(text, Option("encoding")), *table.notes))
        if len(sources) > 1:
            table = replace(
                table, notes=tuple(reworded(note, f"{table.name}: {note}") for note in table.notes)
            )
        tables.append(table)
        check_size(sum(map(len, tables)), len(table.columns))
    table = settle(tables[0].stack(*tables[1:]), options)
    return table, [len(table) for table in tables]


def _unwrapped(table: Table, options: ReadOptions, found: Findings, progress: Progress) -> Table:
    """A spreadsheet that expected another separator holds, and saves, each whole row in one cell."""
    if len(table.columns) > 1 or options.separator != "auto" or len(table) < 2:
        return table
    column = table.columns[0]
    rows = [label for label in column.labels[:100] if label]
    if not len(column.words) or not any(all(mark in row for row in rows) for mark in ",;\t"):
        return table
    text = "\n".join([column.name] * table.named + column.texts())
    again, guessing = Findings(), replace(options, skip=-1, names="", rows="")
    inner = _read(Pasted(text, table.name), guessing, again, progress)
    found.width = again.width
    found.used |= {name: again.used[name] for name in ("decimal", "header")}
    return replace(
        inner, notes=(*table.notes, "Each row stood in one cell, and has been split.", *inner.notes)
    )


def _read(source: Path | Pasted, options: ReadOptions, found: Findings, progress: Progress) -> Table:
    progress(f"Reading {source.name}")
    if isinstance(source, Pasted):
        data = io.BytesIO(source.text.encode(errors="replace"))
        return _read_text(source.name, data, replace(options, encoding="utf-8"), found, progress)
    with source.open("rb") as opened:
        file = opened if opened.seekable() else io.BytesIO(opened.read(MAX_TEXT_BYTES + 1))  # a pipe
        with unpacked(file, progress) as (content, notes):
            table = _read_file(source.name, content, options, found, progress)
    return replace(table, notes=(*notes, *table.notes))


def _read_file(name: str, file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress) -> Table:
    if (table := read_binary(name, file, options, found, progress)) is not None:
        return table
    if file.read(4) in workbook.SIGNATURES:
        return workbook.read_workbook(name, file, options, found, progress)
    return _read_text(name, file, options, found, progress)


def _read_text(name: str, file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress) -> Table:
    size = file.seek(0, io.SEEK_END)
    check_bytes(size, MAX_TEXT_BYTES)
    file.seek(0)
    found.used["encoding"] = encoding = options.encoding or _detect_encoding(file.read(_SNIFFED_BYTES))
    file.seek(0)
    try:
        stream = io.TextIOWrapper(file, encoding)
    except LookupError:
        raise DataError(f"There is no encoding {encoding!r}.") from None
    try:
        start = stream.read(200_000).lstrip("\ufeff")
        stream.seek(0)
        found.lines = tuple(line[:300] for line in start.rstrip().split("\n", SHOWN_LINES)[:SHOWN_LINES])
        if not start.strip(BLANKS + ",;"):
            raise DataError("It is empty.")
        if _MARKUP.match(start):
            raise DataError("It is JSON or markup, not a table. Save it as CSV or as a workbook.")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        if weka.START.match(start):
            return weka.read_arff(name, stream, options, progress)
        return read_delimited(name, stream, size, options, found, progress)
    except UnicodeError as error:
        raise DataError(f"It is not all {encoding} text. Choose its encoding.", Option("encoding")) from error
    finally:
        stream.detach()  # the file is for its opener to close


def _detect_encoding(start: bytes) -> str:
    from chardet import detect

    if b"\0" not in start:  # its models are of prose, so it gets each word once, and no numbers
        words = dict.fromkeys(() if start.isascii() else re.split(rb"[\0-/;]+", start))
        start = b" ".join(word for word in words if not word.isascii())
    guess = detect(start, max_bytes=_SNIFFED_BYTES, include_encodings=_ENCODINGS, compat_names=False)
    if guess["encoding"] is None:
        raise DataError(f"It is a binary file ({guess['mime_type']}), not a table.")
    return guess["encoding"].replace("ascii", "utf-8")  # which fails aloud, if other bytes come later
