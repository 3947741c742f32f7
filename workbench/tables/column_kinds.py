"""What each kind of column does, from its cells to its features. `COLUMN_KINDS` lists them.

A cell of any kind is one number in the raw matrix, or NaN where it is missing.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, Option
from workbench.model.schema import Input, Kind
from workbench.tables.column import Column, normalised, plain_number
from workbench.tables.dates import check_dates, dates_as, dates_in, new_dates, spell_date
from workbench.tables.features.dates import with_date_parts
from workbench.tables.features.derived import Derived
from workbench.tables.features.encoding import TableEncoder
from workbench.tables.limits import MAX_CATEGORIES
from workbench.tables.reading.cells import USUAL_MARKERS, is_missing_among_numbers
from workbench.tables.reading.options import ReadOptions
from workbench.text import as_cell, listed

UNSEEN = -1
WORD = math.inf  # stands for a cell that should be a number and is not


class ColumnKind(Protocol):
    meaning: str  # ends "Take the column as ..."
    filling: str  # says what a model makes of a missing value

    def check(self, column: Column) -> None:
        """Raises `DataError` where the column cannot be of this kind."""

    def numbers(self, column: Column) -> Array:
        """Float64 per row, with NaN where missing."""

    def describe(self, column: Column, rows: Array) -> Input:
        """The input of a model that is trained on `rows`."""

    def span(self, item: Input) -> str:
        """Its values in a few words."""

    def values(self, column: Column, item: Input, rows: Array) -> Array:
        """The raw values of the table that `item` describes."""

    def read(self, column: Column, item: Input, markers: str) -> Array:
        """The raw values of another table, in which `markers` also mean a missing value."""

    def check_new(self, column: Column, item: Input) -> None:
        """Raises `DataError` where there is more to say of a `WORD` than that it is no number."""
        return

    def strange(self, values: Array, item: Input, share: float) -> Array:
        """Bool per row: whether it is unlike the training rows, by more than `share` of their range."""

    def derive(self, derived: Derived) -> Derived:
        """With whatever is worked out from all the columns of this kind, before any is encoded."""
        return derived

    def encode(self, encoder: TableEncoder, index: int, item: Input, values: Array) -> None:
        """Ask `encoder` for the features of input `index`, which has these raw `values` in training."""


class Numeric(ColumnKind):
    meaning = "numbers; for the target, that means regression"
    filling = "the training median stands in"

    def check(self, column: Column) -> None:
        column.check_numbers(
            "Correct it, make the column categorical or ignored, or add it to the missing-value markers.",
            Option("missing"),
        )

    def numbers(self, column: Column) -> Array:
        return column.numbers

    def describe(self, column: Column, rows: Array) -> Input:
        return replace(numeric_input(column.name, column.numbers[rows]), unit=column.unit)

    def span(self, item: Input) -> str:
        return f"{as_cell(item.low)} to {as_cell(item.high)}"

    def values(self, column: Column, item: Input, rows: Array) -> Array:
        return np.asarray(column.numbers[rows])

    def read(self, column: Column, item: Input, markers: str) -> Array:
        if not len(column.words):
            return column.numbers
        words = [code for code in column.words if not is_missing_among_numbers(column.labels[code])]
        return np.where(np.isin(column.cells, words), WORD, column.numbers)

    def strange(self, values: Array, item: Input, share: float) -> Array:
        margin = share * (item.high - item.low)
        return np.asarray((values < item.low - margin) | (values > item.high + margin))

    def encode(self, encoder: TableEncoder, index: int, item: Input, values: Array) -> None:
        if extent := encoder.trends.extents.get(index):
            encoder.standardise(index, extent.compressed(values) if extent.long_tailed else values)


class Categorical(ColumnKind):
    meaning = "labels; for the target, that means classification"
    filling = "no category is assumed"

    def check(self, column: Column) -> None:
        if column.distinct > MAX_CATEGORIES:
            raise DataError(
                f"Column {column.name!r} has {column.distinct:,} different values, "
                f"and the limit is {MAX_CATEGORIES:,} categories."
            )

    def numbers(self, column: Column) -> Array:
        return column.codes

    def describe(self, column: Column, rows: Array) -> Input:
        labels, codes = column.categories
        seen = np.flatnonzero(np.bincount(codes[rows] + 1)[1:])
        return Input(column.name, "categorical", tuple(labels[code] for code in seen))

    def span(self, item: Input) -> str:
        return listed(item.categories)

    def values(self, column: Column, item: Input, rows: Array) -> Array:
        labels, codes = column.categories
        known = {label: code for code, label in enumerate(item.categories)}
        return np.asarray(np.array([known.get(label, UNSEEN) for label in labels] + [np.nan])[codes[rows]])

    def read(self, column: Column, item: Input, markers: str) -> Array:
        column = column.labelled()
        codes = _codes(column, item.categories, ReadOptions(missing=markers).markers)
        return np.asarray(np.array(codes, np.float64)[column.cells])

    def strange(self, values: Array, item: Input, share: float) -> Array:
        return np.asarray(values == UNSEEN)

    def encode(self, encoder: TableEncoder, index: int, item: Input, values: Array) -> None:
        if len(item.categories) > 1:
            encoder.one_hot(index, len(item.categories))


class Date(Numeric):
    meaning = "dates, or times of day"
    filling = "what is typical in training stands in"

    def check(self, column: Column) -> None:
        check_dates(column, dates_in(column))

    def numbers(self, column: Column) -> Array:
        return dates_in(column).days

    def describe(self, column: Column, rows: Array) -> Input:
        dates = dates_in(column)
        return replace(numeric_input(column.name, dates.days[rows]), kind="date", form=dates.form)

    def span(self, item: Input) -> str:
        return f"{spell_date(item.low, item.form)} to {spell_date(item.high, item.form)}"

    def values(self, column: Column, item: Input, rows: Array) -> Array:
        return np.asarray(dates_in(column).days[rows])

    def read(self, column: Column, item: Input, markers: str) -> Array:
        dates = new_dates(column, item.form)
        dates = dates_as(column, "") if dates.rivals else dates
        return np.where(dates.unread, WORD, dates.days)

    def check_new(self, column: Column, item: Input) -> None:
        check_dates(
            column, new_dates(column, item.form), "Write it like 2024-01-31, or choose the order of dates"
        )

    def strange(self, values: Array, item: Input, share: float) -> Array:
        """Dates to come are what a model is for."""
        return np.asarray(values == WORD)

    def derive(self, derived: Derived) -> Derived:
        return with_date_parts(derived)


COLUMN_KINDS: dict[Kind, ColumnKind] = {"numeric": Numeric(), "categorical": Categorical(), "date": Date()}


def numeric_input(name: str, values: Array) -> Input:
    known = values[np.isfinite(values)]
    return Input(name, "numeric", (), *((float(known.min()), float(known.max())) if len(known) else (0, 0)))


def _codes(column: Column, categories: Sequence[str], markers: frozenset[str]) -> list[float]:
    """A label that is not there as typed finds the only category of its number or its letters, if any."""
    exact = {label: code for code, label in enumerate(categories)}
    alike: dict[str, int] = {}
    for label, code in exact.items():
        alike[normalised(label)] = UNSEEN if normalised(label) in alike else code
    numbered = all(map(_is_number, categories))

    def find(label: str) -> float:
        if label in exact:
            return exact[label]
        marked = label in markers or (label in column.markers and _is_number(label))
        if not label or label in USUAL_MARKERS or marked or (numbered and is_missing_among_numbers(label)):
            return math.nan
        # Our own CSV files put an apostrophe before text that looks like a formula.
        return alike.get(normalised(label), exact.get(label.removeprefix("'"), UNSEEN))

    return list(map(find, column.labels))


def _is_number(text: str) -> bool:
    return not math.isnan(plain_number(text))
