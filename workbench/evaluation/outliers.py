"""Outliers among the rows of a split."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.progress import Progress, silent
from workbench.source import Outlier, Source


def unscored(data: Source, rows: Array, progress: Progress = silent) -> list[Outlier]:
    """The outliers among held-out `rows` that would decide a score. A wrong class is only one error."""
    if data.target.task != "regression" or not len(rows):
        return []
    return [found for found in data.outliers(progress) if found.row in rows]


def other_rows(rows: Array, outliers: Sequence[Outlier]) -> Array:
    return np.asarray(rows[~np.isin(rows, [found.row for found in outliers])])
