"""Matrices that shrink, smooth and pool a picture along one side."""

import numpy as np

from workbench.arrays import Array


def tents(count: int, size: int) -> Array:
    """[count, size]: overlapping triangular averages, evenly spread over `size` pixels."""
    centres = (np.arange(count)[:, None] + 0.5) * size / count
    weights = np.maximum(0, 1 - np.abs(np.arange(size) + 0.5 - centres) * count / size)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def gaussian(size: int, sigma: float) -> Array:
    distances = np.abs(np.arange(size)[:, None] - np.arange(size)) / sigma
    weights = np.exp(-0.5 * np.square(distances)) * (distances < 5)  # smaller ones would be slow
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def hog_arguments(height: int, width: int, rows: int, columns: int, bins: int) -> dict[str, Array]:
    """Of `gradient_histograms`, for a picture of this height and width."""
    angles = np.arange(bins) * 2 * np.pi / bins
    return {
        "directions": np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32),
        "cells_down": tents(rows, height - 2),
        "cells_across": tents(columns, width - 2),
    }
