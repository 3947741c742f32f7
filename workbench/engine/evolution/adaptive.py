"""Genetic operators that adapt as a search goes, for several populations at once.

Genes are [populations, individuals, genes] and costs [populations, individuals].
"""

import numpy as np

from workbench.arrays import Array


def adaptive_crossover_rates(costs: Array, mates: Array, most: float) -> Array:
    """Srinivas and Patnaik: a pair crosses less often the nearer its better half is to the best of all."""
    best = costs.min(axis=1, keepdims=True)
    spread = costs.mean(axis=1, keepdims=True) - best
    gap = np.minimum(costs, costs[:, mates]) - best
    return np.asarray(most * np.divide(gap, spread, out=np.ones_like(gap), where=spread > gap))


def swap_genes(genes: Array, mates: Array, rates: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Multi-point single-gene crossover: the children, and which of them were crossed.

    `mates` pairs the individuals off. A pair that crosses swaps each gene with probability ½.
    """
    leaders = np.minimum(mates, np.arange(len(mates)))  # both of a pair use the same draws
    crossed = (rng.random(rates.shape) < rates)[:, leaders]
    swapped = rng.integers(0, 2, genes.shape, dtype=bool)[:, leaders] & crossed[:, :, None]
    return np.where(swapped, genes[:, mates], genes), crossed


def nudge_genes(genes: Array, rate: float, widths: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Gaussian mutation, with a width for each population: the mutants, and which of them changed."""
    chosen = rng.random(genes.shape, dtype=np.float32) < rate
    noise = np.zeros_like(genes)
    noise[chosen] = rng.standard_normal(np.count_nonzero(chosen), dtype=np.float32)
    return genes + noise * widths.astype(genes.dtype)[:, None, None], np.asarray(chosen.any(axis=2))


def adapt_widths(widths: Array, improved: Array, tried: Array, most: float) -> Array:
    """Rechenberg's rule: widen a mutation while over a fifth of its tries improve, or else narrow it."""
    success = (improved & tried).sum(axis=1) / np.maximum(tried.sum(axis=1), 1)
    return np.asarray(np.clip(widths * np.exp(success - 0.2), most * 1e-6, most))
