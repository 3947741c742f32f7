"""Crossover and mutation, on whole populations. Each returns new arrays."""

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.population import Networks


def two_point_masks(pairs: int, places: Array, rate: float, rng: np.random.Generator) -> Array:
    """Which genes each pair swaps, [pairs, genes]: those whose `places` lie between two random cuts."""
    draws = rng.random((3, pairs, 1))
    before = places < draws[:2] * len(places) * (draws[2] < rate)
    return np.asarray(before[0] ^ before[1])


def cross(mothers: Networks, fathers: Networks, swapped: Array) -> Networks:
    """The mothers, with the fathers' genes and flags where `swapped` [p, genes].

    Copies cross fold by fold, so that a child has still not seen the rows that will validate it.
    """
    genes = np.where(swapped[:, None], fathers.genes, mothers.genes)
    return mothers.changed(genes, mothers.on ^ (swapped & (mothers.on ^ fathers.on)))


def perturb(networks: Networks, rate: float, widths: Array, rng: np.random.Generator) -> Networks:
    """Add Gaussian noise of each individual's width to a share `rate` of the genes."""
    genes = networks.genes.copy()
    hit = (rng.random(genes.size, np.float32) < rate).nonzero()[0]
    genes.reshape(-1)[hit] += widths[hit // genes[0].size] * rng.standard_normal(len(hit))
    return networks.changed(genes, networks.on)


def pick(allowed: Array, rng: np.random.Generator) -> Array:
    """One true place of each row of `allowed`, at random, as a mask; none where a row has none."""
    draws = rng.random(allowed.shape, np.float32) + allowed
    return np.asarray(allowed & (np.arange(allowed.shape[1]) == draws.argmax(axis=1)[:, None]))
