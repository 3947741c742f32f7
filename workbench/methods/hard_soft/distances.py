"""Distances between places, in blocks of bounded size."""

import numpy as np

from workbench.arrays import Array
from workbench.progress import Progress, silent

_BLOCK_NUMBERS = 200_000


def squared_distances(a: Array, b: Array) -> Array:
    """Between the rows of `a` [..., n, d] and those of `b` [..., k, d]."""
    squares = np.square(a).sum(axis=-1)[..., None] + np.square(b).sum(axis=-1)[..., None, :]
    return np.asarray((squares - 2 * a @ b.mT).clip(0))


def row_blocks(rows: int, width: int) -> list[slice]:
    size = max(1, _BLOCK_NUMBERS // max(width, 1))
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]


def close_groups(x: Array, radius: float, progress: Progress = silent) -> Array:
    """Each row's group, from 0: that of the first row within `radius` of it."""
    first = np.empty(len(x), int)
    for block in row_blocks(len(x), len(x)) if len(x) else ():
        progress()
        first[block] = (squared_distances(x[block], x) <= radius**2).argmax(axis=1)
    return np.unique(first, return_inverse=True)[1]
