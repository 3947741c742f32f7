"""For inputs that depend on each other, the outline of where their training rows lie, two at a time.

The test for unfamiliar rows must let nearly every new row pass, so it leaves a margin around the data. An
optimum would settle in that margin, as inside a ring of rows, and is therefore held to these outlines too.
"""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.model.schema import Input
from workbench.model.summary import Outlines

_SIDE = 48
_BINS = 4
_MOST_INPUTS, _MOST_PAIRS = 200, 48
_SURE = 8  # standard deviations of χ², which chance passes for about one pair in 500,000
_APART = 1000  # categories are this many cells from each other


def fit_outlines(inputs: Sequence[Input], x: Array) -> Outlines | None:
    labelled = np.array([item.kind == "categorical" for item in inputs])
    usable = [
        1 < len(item.categories) <= _SIDE or (item.kind == "numeric" and 0 < item.high - item.low < np.inf)
        for item in inputs
    ]
    used = np.flatnonzero(usable)[:_MOST_INPUTS]
    if len(used) < 2 or not len(pairs := used[_dependent(x[:, used], labelled[used])]):
        return None
    start = np.where(labelled, -0.5, [item.low for item in inputs])
    cell = np.where(labelled | ~np.array(usable), 1, [(item.high - item.low) / _SIDE for item in inputs])
    found = Outlines(pairs, start, cell, np.zeros((len(pairs), _SIDE, _SIDE), np.uint8))
    cells = found.cells(x)
    for pair, gaps in zip(pairs, found.gaps, strict=True):
        seen = np.zeros(gaps.shape, bool)
        seen[*cells[np.isfinite(x[:, pair]).all(axis=1)][:, pair].T] = True
        gaps[:] = _gaps(seen, labelled[pair])
    return found


def _dependent(x: Array, labelled: Array) -> Array:
    """The pairs [p, 2] of columns that Pearson's χ² test is surest of, by quartiles or by categories."""
    hot = np.zeros((len(x), x.shape[1], _BINS), np.float32)
    for j, values in enumerate(x.T):
        known = np.flatnonzero(np.isfinite(values))
        _, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
        middles = (counts.cumsum() - counts / 2) / max(len(known), 1)
        bins = np.argsort(-counts).argsort().clip(0, _BINS - 1) if labelled[j] else middles * _BINS
        hot[known, j, bins.astype(np.int64)[places]] = 1
    flat = hot.reshape(len(x), -1)
    counts = (flat.T @ flat).reshape(hot.shape[1:] * 2).astype(np.float64)  # [d, bins, d, bins]
    rows, columns = counts.sum(axis=3, keepdims=True), counts.sum(axis=1, keepdims=True)
    expected = rows * columns / np.maximum(rows.sum(axis=1, keepdims=True), 1)
    statistic = (np.square(counts - expected) / np.maximum(expected, 1)).sum(axis=(1, 3))
    freedom = (_BINS - 1) ** 2
    surety = np.triu((statistic - freedom) / (2 * freedom) ** 0.5, 1)
    order = np.argsort(-surety, axis=None, kind="stable")[: min(_MOST_PAIRS, int((surety > _SURE).sum()))]
    return np.column_stack(np.unravel_index(order, surety.shape))


def _gaps(seen: Array, labelled: Array) -> Array:
    """Each cell's distance from the morphological closing of those `seen`, which fills chance holes."""
    from scipy.ndimage import distance_transform_edt as distances

    sampling, cells = np.where(labelled, _APART, 1), np.random.default_rng(0).permutation(np.argwhere(seen))
    half = seen.copy()
    half[*cells[1::2].T] = False
    spacing = np.quantile(distances(~half, sampling)[*cells.T], 0.95)  # from one half of them to the other
    radius = int(np.clip(1.5 * spacing, 2, _SIDE // 4))
    near = distances(~np.pad(seen, radius + 1), sampling) <= radius
    inner = slice(radius + 1, -radius - 1)
    margin = min(spacing // 3, radius // 2)  # few rows show less of where the outline runs
    return np.asarray(np.ceil(distances(distances(near, sampling)[inner, inner] <= radius - margin)))
