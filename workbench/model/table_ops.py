"""Fitted steps on tables, each from a matrix [n, d] to another.

The Python export copies these functions' source, so each may use only `np` and its own arguments.
"""

import numpy as np

from workbench.arrays import Array


def compress(x: Array, least: Array, most: Array, low: Array, high: Array, softness: Array) -> Array:
    """Each column cut at `least` and `most`, and growing only by a logarithm below `low` and above `high`."""
    x = np.where(np.isfinite(x), x, np.nan).clip(least, most)
    rows, columns = np.nonzero((x < low) | (x > high))
    inner, softness = x[rows, columns].clip(low[columns], high[columns]), softness[columns]
    beyond = x[rows, columns] - inner
    x[rows, columns] = inner + np.sign(beyond) * softness * np.log(1 + np.abs(beyond) / softness)
    return x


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
    return np.asarray((x - centre) / scale)


def project(x: Array, matrix: Array, offset: Array) -> Array:
    return np.asarray(x @ matrix + offset)


def append_max(x: Array) -> Array:
    return np.hstack([x, x.max(axis=1, keepdims=True)])


def ramps(x: Array, source: Array, start: Array, width: Array, low: Array, high: Array) -> Array:
    """Columns that rise from `low` to `high` with column `source`: by 1 in `width`, through 0 at `start`."""
    columns: Array = x.T.copy()[source].astype(np.result_type(x, start), copy=False)
    columns -= start[:, None]
    columns /= width[:, None]
    return columns.clip(low[:, None], high[:, None], out=columns).T


OPS = (compress, encode, rescale, project, append_max, ramps)
