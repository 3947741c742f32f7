"""Which rows of a table to show, and in what order. The rows themselves never move."""

import numpy as np

from workbench.arrays import Array
from workbench.tables.column import plain_number
from workbench.tables.dataset import Dataset


def matching(data: Dataset, text: str) -> Array:
    """Bool per row: a number finds cells that equal it, and other text finds cells that contain it."""
    found = np.zeros(len(data), bool)
    number, text = plain_number(text), text.casefold()
    for column in data.table.columns:
        if not np.isnan(number):
            found |= column.numbers == number
        elif column.labels:
            found |= np.array([text in label.casefold() for label in column.labels])[column.cells]
    return found


def sorted_rows(data: Dataset, rows: Array, index: int, descending: bool) -> Array:
    """`rows` by column `index`, with missing values last either way."""
    column = data.table.columns[index]
    if data.kinds[index] == "date":
        keys = data.values(index)
    else:
        keys = column.codes if len(column.words) else column.numbers
    return rows[np.argsort(-keys[rows] if descending else keys[rows], kind="stable")]
