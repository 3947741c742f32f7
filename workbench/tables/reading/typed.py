"""Columns from files that say of what type each value is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.tables.kinds import mostly_numbers
from workbench.tables.limits import check_texts
from workbench.tables.reading.cells import guess_styles, is_missing_among_numbers, tidy
from workbench.tables.reading.options import SHOWN_LINES, Findings, ReadOptions
from workbench.tables.table import Column, Table
from workbench.text import listed

_SAMPLED_TEXTS = 2_000


def number_column(name: str, numbers: Array) -> Column:
    """Whole numbers that a float cannot hold, such as long IDs, keep their digits."""
    if numbers.dtype.kind in "iu" and np.abs(numbers.astype(float)).max(initial=0) >= 2**53:
        return Column.from_texts(name, map(str, numbers.tolist()))
    column = Column.from_numbers(name, _widened(numbers) if numbers.dtype == np.float32 else numbers)
    return replace(column, markers=frozenset({"", "inf"})) if np.isinf(numbers).any() else column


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
    columns, read = _with_numbers([_with_markers(column, options) for column in columns], options)
    if read:
        found.used["decimal"] = "comma" if any(column.mark == "," for column in columns) else "point"
        notes = [*notes, f"Numbers are read like: {listed(read, 20)}."]
    table = Table(name, tuple(columns), notes=tuple(notes))
    rows = ([column.text(row) for column in columns[:100]] for row in range(min(len(table), SHOWN_LINES - 1)))
    found.width = len(columns)
    found.lines = found.lines or tuple("\t".join(cells)[:300] for cells in (table.names, *rows))
    return table


def _with_markers(column: Column, options: ReadOptions) -> Column:
    """Text holds the missing-value markers of the table that it came from. Declared labels are meant."""
    usual, given = options.usual_missing and column.declared_kind is None, options.markers
    markers = {
        label for label in column.labels if label in given or (usual and is_missing_among_numbers(label))
    }
    return replace(column, markers=column.markers | markers)


def _with_numbers(columns: list[Column], options: ReadOptions) -> tuple[list[Column], list[str]]:
    """Texts such as 1,5 and 68% are numbers, as they are in a CSV. Also gives an example from each column."""
    places = [j for j, column in enumerate(columns) if len(column.words) and column.declared_kind is None]
    names, samples = [columns[j].name for j in places], [columns[j].labels[:_SAMPLED_TEXTS] for j in places]
    examples = []
    for place, style in zip(places, guess_styles(names, samples, options, "tab"), strict=True):
        column = columns[place]
        words = (column.labels[code] for code in column.words[:_SAMPLED_TEXTS])
        if example := next((word for word in words if not np.isnan(style.number(word))), ""):
            values = np.array([style.number(label) for label in column.labels])
            column = replace(column, values=values, mark=style.mark, unit=style.unit)
            if mostly_numbers(column):
                columns[place] = column
                examples.append(f"{example!r} as {style.number(example):.15g} in {column.name!r}")
    return columns, examples
