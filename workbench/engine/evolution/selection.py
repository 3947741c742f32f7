"""Who breeds and who survives."""

import numpy as np

from workbench.arrays import Array


def roulette(weights: Array, count: int, rng: np.random.Generator, replace: bool = True) -> Array:
    """`count` indices, drawn in proportion to positive `weights`."""
    if not replace:  # the order in which exponential clocks ring is that of drawing one by one
        return np.argsort(rng.exponential(size=len(weights)) / weights)[:count]
    edges = weights.cumsum()
    return np.asarray(edges[:-1].searchsorted(rng.random(count) * edges[-1], side="right"))


def fittest(errors: Array, count: int) -> Array:
    return errors.argsort(kind="stable")[:count]


def nearest_mates(parents: Array, distances: Array, pool: int, rng: np.random.Generator) -> Array:
    """For each parent, the nearest of `pool` different others drawn at random."""
    draws = rng.random((len(parents), len(distances)))
    draws[np.arange(len(parents)), parents] = np.inf
    others = np.argsort(draws, axis=1)[:, : min(pool, len(distances) - 1)]
    return np.asarray(others[np.arange(len(parents)), distances[parents[:, None], others].argmin(axis=1)])
