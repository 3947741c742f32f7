"""Fitted steps on tables, each from a matrix [n, d] to another.

Exports trace these functions, so each keeps to the NumPy that `export.tracing` knows.
"""

import numpy as np

from workbench.arrays import Array


def compress(x: Array, least: Array, most: Array, low: Array, high: Array, softness: Array) -> Array:
    """Each column cut at `least` and `most`, and growing only by a logarithm below `low` and above `high`."""
    x = np.where(np.isfinite(x), x, np.nan).clip(least, most)
    inner = x.clip(low, high)
    beyond = x - inner
    softness = np.where(beyond == 0, 1.0, softness)  # that of a column near the limits of a float is 0 or inf
    return inner + np.sign(beyond) * softness * np.log(1 + np.abs(beyond) / softness)


def encode(
    x: Array,
    numeric: Array,
    fill: Array,
    centre: Array,
    scale: Array,
    flagged: Array,
    coded: Array,
    codes: Array,
) -> Array:
    """Standardised `numeric` columns, a gap flag per `flagged` column, then one-hot `coded` == `codes`."""
    values = x[:, numeric]
    values = (np.where(np.isfinite(values), values, fill) - centre) / scale
    # The bound keeps a wild value finite in float32.
    return np.hstack([values.clip(-1e6, 1e6), ~np.isfinite(x[:, flagged]), x[:, coded] == codes])


def rescale(x: Array, centre: Array, scale: Array) -> Array:
    return (x - centre) / scale


def project(x: Array, matrix: Array, offset: Array) -> Array:
    return x @ matrix + offset


def append_max(x: Array) -> Array:
    return np.hstack([x, x.max(axis=1, keepdims=True)])


def piecewise_linear(x: Array, source: Array, start: Array, width: Array, low: Array, high: Array) -> Array:
    """Columns that rise from `low` to `high` with column `source`: by 1 in `width`, through 0 at `start`."""
    columns: Array = x.T.copy()[source].astype(np.result_type(x, start), copy=False)
    columns -= start[:, None]
    columns /= width[:, None]
    return columns.clip(low[:, None], high[:, None], out=columns).T


def clip(x: Array, low: Array, high: Array) -> Array:
    return x.clip(low, high)


def append_differences(x: Array, source: Array, start: Array) -> Array:
    return np.hstack([x, x[:, source] - x[:, start]])


def append_weekday(x: Array, source: Array) -> Array:
    """From days since 1970, which began on a Thursday. Monday is 0."""
    return np.hstack([x, (np.floor(x[:, source]) + 3) % 7])


def append_waves(x: Array, source: Array, period: Array) -> Array:
    """The sine of column `source` for each period, then the cosine.

    They are rounded, or where one is 0 in every row, standardising would make a feature of its last bit.
    """
    angle = (x[:, source] / period) % 1 * (2 * np.pi)
    return np.hstack([x, np.floor(np.hstack([np.sin(angle), np.cos(angle)]) * 1e9 + 0.5) / 1e9])


OPS = (
    *(compress, encode, rescale, project, append_max, piecewise_linear),
    *(clip, append_differences, append_weekday, append_waves),
)
