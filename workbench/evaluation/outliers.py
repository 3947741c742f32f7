"""A table's outliers by its own row numbers, and in words."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.splits import usable_rows
from workbench.model.schema import Schema
from workbench.progress import Progress, silent
from workbench.source import Source
from workbench.tables.column import spell
from workbench.tables.dataset import Dataset
from workbench.tables.features.outliers import Outlier, find_outliers
from workbench.text import listed

_FOUND: WeakKeyDictionary[Dataset, list[Outlier]] = WeakKeyDictionary()


def renumbered(outliers: Sequence[Outlier], rows: Array) -> list[Outlier]:
    """`outliers` were found among `rows`."""
    return [replace(found, row=int(rows[found.row])) for found in outliers]


def table_outliers(data: Source, progress: Progress = silent) -> list[Outlier]:
    """Among all rows. Training looks again among its own, so that no held-out row bears on a model."""
    if not isinstance(data, Dataset) or data.problem:
        return []
    if data not in _FOUND:
        rows = usable_rows(data)
        _FOUND[data] = renumbered(find_outliers(data.samples(data.schema(rows), rows), progress), rows)
    return _FOUND[data]


def unscored(data: Source, rows: Array, progress: Progress = silent) -> list[Outlier]:
    """The outliers among held-out `rows` that would decide a score. A wrong class is only one error."""
    if data.target.classes or not len(rows):
        return []
    return [found for found in table_outliers(data, progress) if found.row in rows]


def other_rows(rows: Array, outliers: Sequence[Outlier]) -> Array:
    return np.asarray(rows[~np.isin(rows, [found.row for found in outliers])])


def describe_outliers(outliers: Sequence[Outlier], schema: Schema) -> str:
    names = {None: schema.target.name} | dict(enumerate(item.name for item in schema.inputs))
    return listed(
        [f"row {each.row + 1} ({names[each.column]!r} is {spell(each.value)})" for each in outliers], 20
    )


def outlier_warnings(data: Source, progress: Progress = silent) -> list[str]:
    if not (found := table_outliers(data, progress)):
        return []
    cells = describe_outliers(found, data.schema(usable_rows(data)))
    return [
        f"Far from what the rest of the table suggests, like a mistyped cell: {cells}. Correct it if it is "
        "wrong. Training leaves such a row out, unless the setting Keep outliers is on."
    ]
