"""Cells as a model reads them. What a cell means never depends on the rows around it."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.model.schema import Input, Target
from workbench.tables.column import Column, normalised, plain_number
from workbench.tables.reading.cells import USUAL_MARKERS, is_missing_among_numbers
from workbench.tables.reading.options import ReadOptions
from workbench.tables.table import Table

UNSEEN = -1
WORD = math.inf  # stands for a cell that should be a number and is not
FAR = 0.5  # how far outside the training range is far, as a share of that range


def as_input(target: Target) -> Input:
    """The target, to be read like any other column."""
    if target.classes:
        return Input(target.name, "categorical", tuple(map(str, target.classes)))
    return Input(target.name, "numeric")


def read_values(table: Table, index: int, item: Input) -> Array:
    """Numbers (or `WORD`), or indices into the categories (or `UNSEEN`), with NaN where missing."""
    column = table.columns[index]
    if item.kind == "categorical":
        column = column.labelled()
        codes = _codes(column, item.categories, ReadOptions(missing=table.markers).markers)
        return np.asarray(np.array(codes, np.float64)[column.cells])
    if not len(column.words):
        return column.numbers
    words = [code for code in column.words if not is_missing_among_numbers(column.labels[code])]
    return np.where(np.isin(column.cells, words), WORD, column.numbers)


def strange(values: Array, item: Input, share: float = FAR) -> Array:
    """Bool per row: an unseen category, or a value far outside the training range."""
    if item.kind == "categorical":
        return np.asarray(values == UNSEEN)
    margin = share * (item.high - item.low)
    return np.asarray((values < item.low - margin) | (values > item.high + margin))


def misfits(table: Table, index: int, item: Input) -> int:
    """How many cells are strange to `item`, if most are; otherwise 0, for a column that suits it."""
    values = read_values(table, index, item)
    has_range = item.kind == "categorical" or item.low < item.high
    count = int(np.sum(strange(values, item) if has_range else values == WORD))
    return count if 2 * count > np.sum(~np.isnan(values)) else 0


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
