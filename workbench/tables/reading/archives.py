"""A gzip or zip archive that holds one table is read as that table."""

import gzip
import io
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import IO, BinaryIO

from workbench.errors import DataError
from workbench.progress import Progress
from workbench.tables.limits import MAX_LOADED_BYTES
from workbench.text import listed

_BEST_RATIO = 1032  # that deflate can reach
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_OTHER_ZIPS = {
    "workbench-model.json": "a model",
    "workbench-project.json": "a project",
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "Index/Document.iwa": "a Numbers, Pages or Keynote document",
}
_LITTER = re.compile(r"(.*/)?(__MACOSX/.*|\.[^/]*|~\$[^/]*|Thumbs\.db|desktop\.ini)", re.IGNORECASE)
_PAPERWORK = re.compile(
    r"(read_?-?me|licen[cs]e|copying|citation).*|index|(.*[-_ ])?(names|codebook)\.txt"
    r"|.*\.(names|info|md|pdf|docx?|rtf|html?|json|xml|png|jpe?g|r|py|do|sps|sas)",
    re.IGNORECASE,
)


@contextmanager
def unpacked(file: BinaryIO, progress: Progress) -> Iterator[tuple[BinaryIO, tuple[str, ...]]]:
    """What an archive holds, with notes on what was passed over. Any other file is given back as it is."""
    if not _is_packed(file):
        yield file, ()
        return
    with tempfile.TemporaryFile() as copy:
        try:
            notes = (_unzip if file.read(2) == b"PK" else _gunzip)(file, copy, progress)
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise DataError(f"The archive is damaged or cut off ({error}).") from error
        except NotImplementedError as error:
            raise DataError("Its way of packing is not supported. Unpack it first.") from error
        if _is_packed(copy):
            raise DataError("It holds an archive inside an archive. Unpack it first.")
        yield copy, notes


def _is_packed(file: BinaryIO) -> bool:
    """A workbook is a zip too, but no archive. The file is left at its start."""
    file.seek(0)
    start = file.read(3)
    packed = start == b"\x1f\x8b\x08"
    if start.startswith(b"PK"):
        try:
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
                packed = _WORKBOOK_PARTS.isdisjoint(archive.namelist())
        except (NotImplementedError, UnicodeError) as error:
            raise DataError(f"The archive is damaged ({error}).") from error
    file.seek(0)
    return packed


def _gunzip(file: BinaryIO, copy: BinaryIO, progress: Progress) -> tuple[str, ...]:
    end = file.seek(-4, io.SEEK_END)
    stated = int.from_bytes(file.read(4), "little")  # of the last part, and modulo 4 GB
    if stated < _BEST_RATIO * end:  # or else the file is cut off, and these are just any bytes
        _check_size(stated, ", unless it is cut off")
    file.seek(0)
    with gzip.GzipFile(fileobj=file, mode="rb") as packed:
        _copy(packed, copy, progress)
    return ()


def _unzip(file: BinaryIO, copy: BinaryIO, progress: Progress) -> tuple[str, ...]:
    with zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name[-1:] != "/" and not _LITTER.fullmatch(name)]
        item = archive.getinfo(_only_table(names))
        if item.flag_bits & 1:
            raise DataError("The archive is locked with a password. Unpack it first.")
        _check_size(item.file_size)
        with archive.open(item) as packed:
            _copy(packed, copy, progress)
    others = [repr(name) for name in names if name != item.filename]
    return (f"This is {item.filename!r}. The archive also holds {listed(others)}.",) if others else ()


def _only_table(names: list[str]) -> str:
    if kind := next((kind for part, kind in _OTHER_ZIPS.items() if part in names), ""):
        raise DataError(f"It is {kind}, not a table.")
    if any(name.endswith(".npy") for name in names):
        raise DataError("It is an archive of NumPy arrays. Save the table in it as CSV.")
    if not names:
        raise DataError("The archive is empty.")
    tables = [name for name in names if not _PAPERWORK.fullmatch(PurePosixPath(name).name)] or names
    if len(tables) > 1:
        raise DataError(
            f"It is a zip archive of several files: {listed(tables, 5)}. "
            "Unpack it, and open the table or the folder that you mean."
        )
    return tables[0]


def _copy(packed: io.BufferedIOBase | IO[bytes], copy: BinaryIO, progress: Progress) -> None:
    while block := packed.read(1 << 20):
        progress()
        _check_size(copy.tell() + len(block))
        copy.write(block)


def _check_size(size: int, proviso: str = "") -> None:
    if size > MAX_LOADED_BYTES:
        limit = f"{MAX_LOADED_BYTES / 1e6:,.0f} MB"
        raise DataError(
            f"What it holds passes the limit of {limit} for an archive{proviso}. Unpack it first."
        )
