"""Regions of the inputs in which soft labels may be wrong.

A region is a row of weights for `terms`, and holds the places where their sum is positive. So it can be a
half-space, a slab, a ball or an ellipsoid.
"""

import numpy as np
from scipy.special import expit

from workbench.arrays import Array

_SHARES = 0.04, 0.45  # of the rows, that a drawn region holds
_STEEPNESS = 8.0
_SLIGHT = 0.3  # the square of a weight that hardly counts as a term


def terms(x: Array) -> Array:
    return np.hstack([np.ones((len(x), 1), x.dtype), x, np.square(x) / 2])


def draw_regions(x: Array, count: int, rng: np.random.Generator) -> Array:
    """Half-spaces and balls, in one input, in two, or in all of them. The last region is everywhere."""
    inputs = x.shape[1]
    used = rng.random((count, inputs)).argsort(axis=1) < rng.choice([1, 1, 2, inputs], (count, 1))
    centres = x[rng.integers(len(x), size=count)]
    balls = rng.random((count, 1)) < np.where(used.sum(axis=1, keepdims=True) > 1, 0.5, 0.2)
    slopes = np.where(balls, centres, rng.standard_normal(centres.shape))
    regions = np.hstack([np.zeros((count, 1)), slopes * used, -1.0 * balls * used]).astype(x.dtype)
    sums = np.sort(regions @ terms(x).T, axis=1)
    edges = sums[np.arange(count), (len(x) * (1 - rng.uniform(*_SHARES, count))).astype(int)]
    # Just below the edge, so that rows tied there, as those of one category are, lie inside.
    below = np.where(sums < edges[:, None], sums, sums[:, :1] - 1).max(axis=1)
    regions[:, 0] = -(edges + below) / 2
    spread = sums[:, -1 - len(x) // 20] - sums[:, len(x) // 3]
    regions *= (_STEEPNESS / np.maximum(spread, 0.3))[:, None]
    regions[-1] = _STEEPNESS * (np.arange(regions.shape[1]) == 0)
    return regions


def complexity(regions: Array) -> Array:
    """The negative logarithm of the prior that `refit` uses."""
    return np.asarray(np.log1p(np.square(regions[:, 1:]) / _SLIGHT).sum(axis=1) / 2)


def refit(regions: Array, terms: Array, inside: Array) -> Array:
    """A Newton step of logistic regression to the chances `inside` [regions, n], which favours few terms."""
    now = expit(regions @ terms.T)
    decay = 1 / (np.square(regions) + _SLIGHT)
    decay[:, 0] = 1e-3
    curvature = (terms.T * (now * (1 - now) + 2e-3)[:, None]) @ terms
    curvature += decay[:, None] * np.eye(terms.shape[1], dtype=terms.dtype)
    slope = (inside - now) @ terms - decay * regions
    return np.asarray(regions + np.linalg.solve(curvature, slope[..., None])[..., 0])
