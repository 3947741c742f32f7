"""How alike individuals are, and what that costs them."""

import numpy as np

from workbench.arrays import Array


def pairwise_distances(points: Array) -> Array:
    """Euclidean distances [p, p] between `points` [p, ...]."""
    return np.asarray(np.sqrt(pairwise_squares(points)))


def pairwise_squares(points: Array) -> Array:
    """Their squares: exactly symmetric, and exactly 0 on the diagonal, as counting neighbours needs."""
    flat = points.reshape(len(points), -1)
    flat = flat - flat[0]  # near the origin, the differences of squares below lose fewer digits
    halves = flat @ flat.T
    halves = halves.diagonal().copy() - halves
    squares = halves + halves.T
    return np.asarray(np.abs(squares, out=squares))  # rounding can go below 0


def concentration(distances: Array, radius: float) -> Array:
    """The share of the population within `radius` of each individual, itself included."""
    return np.asarray(_counts(distances <= radius) / len(distances))


def fitter_neighbours(distances: Array, radius: float, ranks: Array) -> Array:
    """How many fitter individuals lie within `radius` of each. The fittest has rank 0."""
    rank = ranks.astype(np.int16)
    return _counts((distances <= radius) & (rank < rank[:, None]))


def niche_counts(distances: Array, radius: float) -> Array:
    """Σ sh(d) for each individual, with sh(d) = max(0, 1 − d / radius); 1 for all at radius 0."""
    if radius <= 0:
        return np.ones(len(distances))
    return np.asarray(np.maximum(0, 1 - distances / radius).sum(axis=1))


def _counts(flags: Array) -> Array:
    """Per row. A product is several times as fast as a sum along short rows."""
    return np.asarray(flags.astype(np.float32) @ np.ones(len(flags), np.float32))
