"""Cells as a model reads them. What a cell means never depends on the rows around it."""

import numpy as np

from workbench.arrays import Array
from workbench.model.schema import Input, Target
from workbench.tables.column_kinds import COLUMN_KINDS, WORD
from workbench.tables.table import Table
from workbench.text import listed

FAR = 0.5  # how far outside the training range is far, as a share of that range


def rows_in(mask: Array) -> str:
    rows = np.flatnonzero(mask) + 1
    return f"row{'s' * (len(rows) > 1)} {listed(rows.tolist())}"


def as_input(target: Target) -> Input:
    """The target, to be read like any other column."""
    if target.classes:
        return Input(target.name, "categorical", tuple(map(str, target.classes)))
    return Input(target.name, "numeric")


def read_values(table: Table, index: int, item: Input) -> Array:
    """Numbers (or `WORD`), or indices into the categories (or `UNSEEN`), with NaN where missing."""
    return COLUMN_KINDS[item.kind].read(table.columns[index], item, table.markers)


def strange(values: Array, item: Input, share: float = FAR) -> Array:
    """Bool per row: an unseen category, or a value far outside the training range."""
    return COLUMN_KINDS[item.kind].strange(values, item, share)


def misfits(table: Table, index: int, item: Input) -> int:
    """How many cells are strange to `item`, if most are; otherwise 0, for a column that suits it."""
    values = read_values(table, index, item)
    has_range = item.kind == "categorical" or item.low < item.high
    count = int(np.sum(strange(values, item) if has_range else values == WORD))
    return count if 2 * count > np.sum(~np.isnan(values)) else 0
