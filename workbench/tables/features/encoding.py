"""Compression of long tails, imputation, scaling and one-hot encoding of a table."""

import numpy as np

from workbench.arrays import Array
from workbench.encoded import Encoded
from workbench.errors import DataError
from workbench.model.steps import Step, apply_steps
from workbench.model.table_ops import compress, encode
from workbench.progress import Progress
from workbench.source import Samples
from workbench.tables.features.tails import extents
from workbench.tables.features.trends import Trends, fit_trends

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


def fit_table(samples: Samples, progress: Progress) -> Encoded:
    """Missing values take the median and are flagged. A column that never varied has no effect later."""
    spans = extents(samples.x, samples.numeric, progress)
    trends = Trends(spans) if samples.schema.target.classes else fit_trends(samples, spans)
    compression = _compression(samples.x.shape[1], trends)
    numeric: list[int] = []
    flagged: list[int] = []
    statistics: list[tuple[float, float, float]] = []
    categories: list[tuple[int, float]] = []
    for index, item in enumerate(samples.schema.inputs):
        progress()
        column = samples.x[:, index].copy()
        known = np.isfinite(column)
        if known.any() and not known.all():
            flagged.append(index)
        if item.kind == "categorical":
            if len(item.categories) > 1:
                categories += [(index, code) for code in range(len(item.categories))]
        elif index in spans:
            if spans[index].long_tailed:
                column = spans[index].compressed(column)
            median = float(np.median(column[known]))
            column[~known] = median
            numeric.append(index)
            statistics.append((median, *centre_and_scale(column)))

    fill, centre, scale = np.array(statistics).reshape(-1, 3).T
    # With nothing that varies, one feature that is always 0 leaves the networks their biases to fit.
    coded, codes = np.array(categories or ([] if numeric or flagged else [(0, np.inf)])).reshape(-1, 2).T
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
    rows, width = len(samples.x), len(numeric) + len(flagged) + len(coded)
    if 4 * rows * width > MAX_FEATURE_BYTES:
        raise DataError(
            f"{rows:,} rows of {width:,} encoded inputs pass the limit of {MAX_FEATURE_BYTES / 1e9:g} GB. "
            "Ignore the columns with the most categories, or use fewer rows."
        )
    x = np.empty((rows, width), np.float32)
    size = max(1, _BLOCK_NUMBERS // width)
    for start in range(0, rows, size):
        progress()
        x[start : start + size] = apply_steps([compression, step], samples.x[start : start + size])
    return Encoded((compression, step), x, len(numeric), flags=len(flagged), trend=trends.steps)
