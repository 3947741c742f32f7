"""Columns from files that say of what type each value is, so that no spelling has to be guessed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.data.limits import check_texts
from workbench.data.reading.cells import is_gap_among_numbers, tidy
from workbench.data.reading.options import Findings, ReadOptions
from workbench.data.table import Column, Table
from workbench.errors import DataError

_SHOWN_LINES = 40


def number_column(name: str, numbers: Array) -> Column:
    """Whole numbers that a float cannot hold, such as long IDs, keep their digits."""
    if numbers.dtype.kind in "iu" and np.abs(numbers.astype(float)).max(initial=0) >= 2**53:
        return Column.from_texts(name, map(str, numbers.tolist()))
    column = Column.from_numbers(name, _widened(numbers) if numbers.dtype == np.float32 else numbers)
    return replace(column, gaps=frozenset({"", "inf"})) if np.isinf(numbers).any() else column


def _widened(singles: Array) -> Array:
    """A single-precision 0.1 is 0.1, as it was typed, and not 0.10000000149."""
    doubles = singles.astype(np.float64)
    with np.errstate(all="ignore"):
        scale = 10 ** (6 - np.floor(np.log10(np.abs(doubles))))
        rounded = np.where(scale < 1, doubles, np.rint(doubles * scale) / scale)
        return np.where(rounded.astype(np.float32) == singles, rounded, doubles)


def text_column(name: str, texts: Iterable[str | None]) -> Column:
    return Column.from_texts(name, (tidy(text or "") for text in texts))


def date_column(name: str, moments: Array) -> Column:
    """From datetime64, in ISO 8601. Midnight is written as the day alone."""
    distinct, cells = np.unique(moments.astype("datetime64[ms]"), return_inverse=True)
    texts = (text.replace("NaT", "").replace("T", " ") for text in np.datetime_as_string(distinct).tolist())
    labels = tuple(text.removesuffix(".000").removesuffix(" 00:00:00") for text in texts)
    return Column(name, cells.astype(np.int32), labels, np.full(len(labels), np.nan))


def typed_table(
    name: str, columns: Sequence[Column], options: ReadOptions, found: Findings, notes: Sequence[str] = ()
) -> Table:
    if not columns or not len(columns[0]):
        raise DataError("There are no rows of data.")
    check_texts(sum(len(column.labels) for column in columns))
    table = Table(name, tuple(_marked(column, options) for column in columns), notes=tuple(notes))
    rows = (
        [column.text(row) for column in columns[:100]] for row in range(min(len(table), _SHOWN_LINES - 1))
    )
    found.width = len(columns)
    found.lines = found.lines or tuple("\t".join(cells)[:300] for cells in (table.names, *rows))
    return table


def _marked(column: Column, options: ReadOptions) -> Column:
    """Text holds the missing marks of the table that it once came from. Declared labels are meant."""
    usual, marks = options.usual_missing and column.declared_kind is None, options.marks
    gaps = {label for label in column.labels if label in marks or (usual and is_gap_among_numbers(label))}
    return replace(column, gaps=column.gaps | gaps)
