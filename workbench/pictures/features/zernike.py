"""Zernike moments, whose magnitudes do not change when a picture turns."""

from math import comb

import numpy as np

from workbench.arrays import Array


def zernike_basis(side: int, order: int) -> Array:
    """Complex [side², moments] for orders 1 to `order`, on the disc inside a square picture.

    A picture of mean brightness 1 on the disc, times this, gives its moments by order, then repetition.
    """
    axis = (np.arange(side) - (side - 1) / 2) / (side / 2)
    points = (axis + 1j * axis[:, None]).ravel()
    radius, angle = np.abs(points), np.angle(points)
    disc = (radius <= 1) / np.count_nonzero(radius <= 1)
    columns = [
        (n + 1) / np.pi * disc * _radial(n, m, radius) * np.exp(-1j * m * angle)
        for n in range(1, order + 1)
        for m in range(n % 2, n + 1, 2)
    ]
    return np.stack(columns, axis=1)


def _radial(n: int, m: int, radius: Array) -> Array:
    half = (n - m) // 2
    terms = [
        (-1) ** k * comb(n - k, k) * comb(n - 2 * k, half - k) * radius ** (n - 2 * k)
        for k in range(half + 1)
    ]
    return np.asarray(np.sum(terms, axis=0))
