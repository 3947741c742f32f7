"""Compression of long tails, imputation, scaling and one-hot encoding of a table."""

from dataclasses import dataclass, field

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.steps import Step, apply_steps
from workbench.model.table_ops import compress, encode
from workbench.progress import Progress
from workbench.source import Encoded
from workbench.tables.features.trends import Trends

MAX_FEATURE_BYTES = 2_000_000_000
_BLOCK_NUMBERS = 1_000_000


def centre_and_scale(values: Array) -> tuple[float, float]:
    """Mean and standard deviation (1 for constant values), safe from overflow and underflow."""
    if values.min() == values.max():
        return float(values[0]), 1.0
    size = np.abs(values).max()
    unit = values / size
    return float(unit.mean() * size), float(unit.std() * size)


def _compression(inputs: int, trends: Trends) -> Step:
    """Nothing is cut within the training range. Where the linear path goes on from it, the networks stop."""
    table, ends = np.repeat([[-np.inf], [np.inf], [-np.inf], [np.inf], [1.0]], inputs, axis=1), trends.ends
    for j, extent in trends.extents.items():
        least = extent.least - extent.width * ((j, -1) not in ends)
        most = extent.most + extent.width * ((j, 1) not in ends)
        low = extent.low if extent.least < extent.low else least
        high = extent.high if extent.high < extent.most else most
        table[:, j] = least, most, low, high, extent.softness
    return Step.of(compress, **dict(zip(("least", "most", "low", "high", "softness"), table, strict=True)))


@dataclass
class TableEncoder:
    """Gathers the features that each column's kind asks for: numbers, missing-value flags, then one-hot."""

    trends: Trends
    numeric: list[int] = field(default_factory=list)
    statistics: list[tuple[float, float, float]] = field(default_factory=list)
    flagged: list[int] = field(default_factory=list)
    categories: list[tuple[int, float]] = field(default_factory=list)

    def standardise(self, index: int, values: Array) -> None:
        """Missing values take the median."""
        known = np.isfinite(values)
        median = float(np.median(values[known]))
        self.numeric.append(index)
        self.statistics.append((median, *centre_and_scale(np.where(known, values, median))))

    def one_hot(self, index: int, count: int) -> None:
        self.categories += [(index, code) for code in range(count)]

    @property
    def sources(self) -> list[int]:
        """The column of each feature."""
        return [*self.numeric, *self.flagged, *(index for index, _ in self.categories)]

    def encoded(self, raw: Array, progress: Progress) -> Encoded:
        numeric, flagged = self.numeric, self.flagged
        fill, centre, scale = np.array(self.statistics).reshape(-1, 3).T
        # With nothing that varies, one feature that is always 0 leaves the networks their biases to fit.
        categories = self.categories or ([] if numeric or flagged else [(0, np.inf)])
        coded, codes = np.array(categories).reshape(-1, 2).T
        step = Step.of(
            encode,
            numeric=np.array(numeric, np.int64),
            fill=fill,
            centre=centre,
            scale=scale,
            flagged=np.array(flagged, np.int64),
            coded=coded.astype(np.int64),
            codes=codes.astype(np.float64),
        )
        rows, width = len(raw), len(numeric) + len(flagged) + len(coded)
        if 4 * rows * width > MAX_FEATURE_BYTES:
            raise DataError(
                f"{rows:,} rows of {width:,} encoded inputs pass the limit of "
                f"{MAX_FEATURE_BYTES / 1e9:g} GB. "
                "Ignore the columns with the most categories, or use fewer rows."
            )
        steps, x = (_compression(raw.shape[1], self.trends), step), np.empty((rows, width), np.float32)
        size = max(1, _BLOCK_NUMBERS // width)
        for start in range(0, rows, size):
            progress()
            x[start : start + size] = apply_steps(steps, raw[start : start + size])
        return Encoded(steps, x, len(numeric), flags=len(flagged), trend=self.trends.steps)
