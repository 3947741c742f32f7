"""The data files of SPSS, Stata and SAS, through ReadStat."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from workbench.errors import DataError, Option
from workbench.progress import Progress
from workbench.tables.limits import MAX_CELLS, MAX_ROWS, check_size
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.typed import date_column, number_column, text_column, typed_table
from workbench.tables.reading.value_labels import with_value_labels
from workbench.tables.table import Column, Table
from workbench.text import listed

_BLOCK_CELLS = 1_000_000  # the library makes a Python object of each
_MAX_BLOCKS = 25  # it finds a block in a compressed file by unpacking all before it


@dataclass(frozen=True)
class Format:
    reader: str  # pyreadstat's function
    epoch: str
    date_units: dict[str, str]  # by display format; the library's own list lacks months, quarters and more


_SPSS_DATES = {r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": "s"}
_STATA_DATES = {r"%-?t?d": "D", r"%-?t[cC]": "ms", r"%-?tm": "M", r"%-?tq": "3M", r"%-?th": "6M"}
_STATA_DATES[r"%-?tw"] = "606877s"  # it has 52 weeks in every year
_SAS_DATES = {
    r"DATETIME|DATEAMPM|MDYAMPM|NLDATM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|([BE]|IS)8601D[NTXZ]": "s",
    r"(NL|WEEK|WORD)?DAT[EX]|DDMMYY|MMDDYY|YYM(M|ON)|MMYY|MONYY|YYQ|JULIAN|([BE]|IS)8601DA": "D",
}
SPSS = Format("read_sav", "1582-10-14", _SPSS_DATES)
SPSS_PORTABLE = Format("read_por", "1582-10-14", _SPSS_DATES)
STATA = Format("read_dta", "1960-01", _STATA_DATES)
SAS = Format("read_sas7bdat", "1960-01-01", _SAS_DATES)
SAS_TRANSPORT = Format("read_xport", "1960-01-01", _SAS_DATES)


def read_statistical(
    form: Format, name: str, file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress
) -> Table:
    if form is SAS_TRANSPORT and file.seek(0, io.SEEK_END) % 80:  # it states no length, but has whole cards
        raise ValueError("it ends inside a record")
    found.used |= {"encoding": options.encoding} if options.encoding else {}
    read = partial(_call, form, file, options.encoding, found)
    about = read(metadataonly=True, **{"user_missing": True} if form is SPSS else {})[1]
    width = max(1, about.number_columns)
    check_size(rows := about.number_rows or 0, width)
    if not rows:  # not every file states its length
        most = min(MAX_ROWS, MAX_CELLS // width)
        check_size(most + read(row_offset=most, row_limit=1)[1].number_rows, width)
    blocks = list(_blocks(read, max(_BLOCK_CELLS // width, rows // _MAX_BLOCKS), rows, progress))
    value_labels, notes = _catalogue(file, about) if form is SAS else (about.variable_value_labels, [])
    columns, dropped = [], []
    for own in about.column_names:
        progress()
        column = Column.stack([block.pop(own) for block in blocks])
        shown = about.original_variable_types[own] or ""
        unit = next((unit for pattern, unit in form.date_units.items() if re.match(pattern, shown)), "")
        if unit and column.values is None:
            steps = np.floor(np.where(np.abs(column.cells) < 1e15, column.cells, np.nan))
            column = date_column(own, np.datetime64(form.epoch) + steps.astype(f"timedelta64[{unit}]"))
        elif own in value_labels:
            column, codes = with_value_labels(column, value_labels[own], options.usual_missing)
            dropped += [f"{code} in {own!r}" for code in codes]
        columns.append(column)
    if about.missing_ranges:
        notes.append(
            f"The file's user-missing values are read as missing in {listed([*about.missing_ranges])}."
        )
    if dropped:
        notes.append(f"Codes that stand for no answer are read as missing: {listed(dropped, 20)}.")
    return typed_table(name, columns, options, found, notes)


def _call(
    form: Format, file: BinaryIO, encoding: str, found: Findings, **choices: Any
) -> tuple[dict[str, list[Any]], Any]:
    import pyreadstat

    file.seek(0)
    choices |= {"encoding": encoding} if encoding and form is not SPSS_PORTABLE else {}
    try:
        with warnings.catch_warnings(action="ignore"):  # of a repeated name, which it numbers
            read = getattr(pyreadstat, form.reader)
            cells, about = read(file, output_format="dict", disable_datetime_conversion=True, **choices)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            found.used["encoding"] = encoding  # so that the window offers the choice
            raise DataError("Its text cannot be decoded. Choose its encoding.", Option("encoding")) from error
        raise ValueError(error) from error
    return cells, about


def _blocks(
    read: Callable[..., Any], size: int, rows: int, progress: Progress
) -> Iterator[dict[str, Column]]:
    for start in count(0, size):
        progress("Reading rows", start / rows if rows else None)
        cells, about = read(row_offset=start, row_limit=size)
        types = about.readstat_variable_types
        yield {name: _column(name, values, types[name]) for name, values in cells.items()}
        if about.number_rows < size or start + size == rows:
            return


def _column(name: str, values: list[Any], type_: str) -> Column:
    if type_ == "string":
        return text_column(name, values)
    return number_column(name, np.array(values, np.float32 if type_ == "float" else np.float64))


def _catalogue(file: BinaryIO, about: Any) -> tuple[dict[str, Any], list[str]]:
    """SAS keeps value labels in a file of their own, beside the data."""
    import pyreadstat

    if not isinstance(file, io.BufferedReader) or not isinstance(file.name, str):
        return {}, []  # it came from an archive or a pipe
    beside = Path(file.name).with_suffix(".sas7bcat"), Path(file.name).with_name("formats.sas7bcat")
    if not about.variable_to_label or not (path := next(filter(Path.is_file, beside), None)):
        return {}, []
    try:
        formats = pyreadstat.read_sas7bcat(path, output_format="dict")[1].value_labels
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        return {}, [f"The value labels in {path.name} cannot be read ({error}), so codes are shown."]
    formats = {shown.rstrip("."): labels for shown, labels in formats.items()}
    used = {own: re.sub(r"[\d.]+$", "", shown) for own, shown in about.variable_to_label.items()}  # no width
    labels = {own: formats[shown] for own, shown in used.items() if shown in formats}
    return labels, [f"The value labels come from {path.name}."] * bool(labels)
