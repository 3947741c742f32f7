"""From places in a scatter plot to a table's rows."""

import math

import numpy as np

from workbench.arrays import Array
from workbench.tables.dataset import Dataset
from workbench.tables.limits import MAX_CATEGORIES

_REACH_PIXELS = 10
_PREFERRED_PIXELS = 7
_MOST_CORNERS = 200


def places(data: Dataset, index: int) -> tuple[Array, tuple[str, ...]]:
    """Where each row lies along a column, NaN for a gap; and for categories, the names of 0, 1, 2, ..."""
    column = data.table.columns[index]
    if data.kinds[index] != "categorical":
        return data.values(index), ()
    if column.distinct > MAX_CATEGORIES:
        return column.numbers, ()
    labels, codes = column.categories
    return np.where(codes < 0, np.nan, codes), labels


def is_curve(data: Dataset, columns: tuple[int, int]) -> bool:
    """Whether `columns` are the only input and the target, and both are numbers."""
    whole = ([columns[0]], [columns[1]]) == (data.inputs, data.having("target"))
    return whole and all(data.kinds[index] == "numeric" for index in columns)


def nearest(points: Array, at: tuple[float, float], pixel: tuple[float, float], preferred: Array) -> Array:
    """The one row of `points` [n, 2] under the pointer, or none. `preferred` rows are drawn over the rest."""
    away = np.nan_to_num(np.hypot(*((points - at) / pixel).T), nan=np.inf)
    covering = preferred & (away < _PREFERRED_PIXELS)
    row = np.where(covering, away, np.inf).argmin() if covering.any() else away.argmin()
    return np.array([row] if away[row] < _REACH_PIXELS else [], np.int64)


def inside(points: Array, path: Array) -> Array:
    """The rows of `points` [n, 2] within the closed `path` [corners, 2], by its winding number.

    A hand that overshoots its starting point circles some points twice, and those are inside too.
    """
    path = path[:: 1 + len(path) // _MOST_CORNERS]
    rows = np.flatnonzero(((points >= path.min(axis=0)) & (points <= path.max(axis=0))).all(axis=1))
    rows = rows[np.argsort(points[rows, 1])]
    x, y = points[rows].T
    winding = np.zeros(len(rows), int)
    for (x0, y0), (x1, y1) in zip(path, np.roll(path, -1, axis=0), strict=True):
        if y0 != y1:
            level = slice(*np.searchsorted(y, sorted((y0, y1))))
            left = x[level] < x0 + (y[level] - y0) / (y1 - y0) * (x1 - x0)
            winding[level] += left * (1 if y1 > y0 else -1)
    return np.sort(rows[winding != 0])


def to_pixel(value: float, pixel: float) -> float:
    """`value` with no more digits than a pointer can mean."""
    return round(float(value), -math.floor(math.log10(pixel)))
