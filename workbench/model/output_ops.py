"""Fitted steps from the networks' outputs `y` [..., n] to values in the target's units.

Each also gets the rows' raw matrix `x` [n, d]. Exports trace these functions, so each keeps to the NumPy
that `export.tracing` knows.
"""

from collections.abc import Callable

import numpy as np

from workbench.arrays import Array


def unscale(y: Array, x: Array, centre: float, scale: float) -> Array:
    return y * scale + centre


def add_trend(y: Array, x: Array, source: Array, side: Array, tail: Array, slope: Array) -> Array:
    """Add a straight line in what `compress` takes off column `source`: above for `side` 1, below for −1.

    `tail` holds, for each, where the compression starts, how far it goes before the cut, and its softness.
    """
    start, length, softness = tail
    beyond = (x[:, source] - start) * side
    beyond = np.where(np.isfinite(beyond) & (beyond > 0), beyond, 0)
    kept = softness * np.log(1 + np.minimum(beyond, length) / softness)
    return y + (beyond - kept) @ (slope * side)


def scale_by_power(y: Array, x: Array, source: Array, tail: Array, power: Array) -> Array:
    """As `add_trend` above a positive start, but multiply by a power of the column over its compression."""
    start, length, softness = tail
    beyond = x[:, source] - start
    beyond = np.where(np.isfinite(beyond) & (beyond > 0), beyond, 0)
    kept = softness * np.log(1 + np.minimum(beyond, length) / softness)
    return y * np.exp((np.log((start + beyond) / (start + kept)) @ power).clip(-100, 100))


def keep_sign(y: Array, x: Array, sign: float) -> Array:
    """Values of the other sign become 0."""
    return np.where(y * sign > 0, y, 0.0)


OPS = (unscale, add_trend, scale_by_power, keep_sign)
INVERSES: dict[str, Callable[..., Array]] = {
    unscale.__name__: lambda y, x, centre, scale: (y - centre) / scale,
    add_trend.__name__: lambda y, x, slope, **args: add_trend(y, x, slope=-slope, **args),
    scale_by_power.__name__: lambda y, x, power, **args: scale_by_power(y, x, power=-power, **args),
}
