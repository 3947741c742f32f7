"""A population laid out on a plane, and sorted into niches."""

import numpy as np

from workbench.arrays import Array
from workbench.methods.contract import Population


def lay_out(population: Population) -> Array:
    """Places [p, 2] whose distances are as near the population's as a plane allows (classical scaling)."""
    squares = np.square(np.nan_to_num(population.distances, posinf=0).astype(float))
    gram = -0.5 * (squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean())
    values, vectors = np.linalg.eigh(gram)
    places = np.zeros((len(gram), 2))
    places[:, : len(gram)] = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    # An eigenvector's sign is arbitrary: fix it, or the map would flip from one generation to the next.
    return places * np.where((places**3).sum(axis=0) < 0, -1, 1)


def niches(population: Population) -> Array:
    """A niche per individual, numbered from the fittest; −1 for one that is alone.

    The fittest individual not yet placed founds a niche, with all others within the radius of it.
    """
    niche = np.full(len(population.errors), -1)
    free = np.ones(len(niche), bool)
    for founder in np.argsort(population.errors, kind="stable"):
        if free[founder]:
            near = free & (population.distances[founder] <= population.radius)
            if near.sum() > 1:
                niche[near] = niche.max() + 1
            free &= ~near
    return niche
