"""A multi-fidelity Gaussian process: the discrepancy between a prior and the truth, from a few points.

A few points cannot settle the discrepancy's form, and the likeliest model of it is often a wild one. So many
candidate discrepancy models are drawn from the posterior, and their predictions are averaged.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.discrepancy import DiscrepancyModels, width
from workbench.methods.hard_soft.distances import row_blocks
from workbench.methods.hard_soft.prior import Sites
from workbench.methods.hard_soft.residuals import Residuals
from workbench.progress import Progress, silent

DRAWS, _STAGES, _MOVES = 384, 16, 3
FEW_DRAWS = 128
_WORK = 150_000  # draws times pairs of points, beyond which fewer are drawn
_MOST_JUDGED = 48  # points on which the likelihood is computed
_MOST_POINTS = 600


@dataclass(frozen=True, eq=False)
class Kriging:
    residuals: Residuals
    models: DiscrepancyModels
    whitener: Array  # L⁻¹ [models, k, k]
    whitened: Array  # [models, k]

    @classmethod
    def of(
        cls, residuals: Residuals, reach: float = 0.0, progress: Progress = silent, count: int = DRAWS
    ) -> Self:
        """With no `reach`, the likelihood weighs that too. `count` candidates are drawn."""
        rng = np.random.default_rng(0)
        residuals = residuals[rng.permutation(len(residuals))[:_MOST_POINTS]]
        judged = residuals[:_MOST_JUDGED]
        count = min(count, max(FEW_DRAWS, _WORK // max(len(judged), 1) ** 2))

        def log_likelihood(draws: Array) -> Array:
            progress()
            return DiscrepancyModels(draws, residuals, reach).log_likelihood(judged)

        draws = _draw_likely(log_likelihood, rng.random((count, width(residuals.sites))), rng)
        # Many points make each model costly, and also make the models agree.
        kept = int(np.clip(1024 // max(len(residuals), 1), 2, 96))
        models = DiscrepancyModels(draws[:: max(1, count // kept)], residuals, reach)
        root, whitened = models.factor(residuals)
        return cls(residuals, models, np.linalg.inv(root), whitened)

    @property
    def reach(self) -> float:
        return float(np.median(self.models.reach))

    def noise_at(self, sites: Sites, middle: Callable[..., Array] = np.mean) -> Array:
        """The standard deviation of a new measurement about the truth, by the `middle` of the models."""
        known, models = self.residuals, self.models
        unstated, inexact = (each.sum() / max(len(known), 1) for each in (known.inferred > 0, ~known.exact))
        # Where the fit need not pass through the samples, what is too fine to follow is noise to it.
        further = unstated * models.noise_at(sites) + inexact * models.roughness(sites)
        return np.asarray(np.sqrt(known.usual + middle(further, axis=0)))

    def each(self, sites: Sites) -> tuple[Array, Array]:
        """Each model's expected error [models, n], and the whitened covariances [models, n, k] behind it."""
        loads = self.models.covariance(sites, self.residuals.sites) @ self.whitener.mT
        return (loads @ self.whitened[..., None])[..., 0] - self.models.no_prior * sites.prior, loads

    def at(self, sites: Sites, progress: Progress = silent) -> tuple[Array, Array]:
        """The expected error, and the standard deviation of that expectation."""
        expected, variance = np.empty((2, len(sites)))
        for block in row_blocks(len(sites), self.whitened.size + sites.networks.weights.size // 4):
            progress()
            means, loads = self.each(some := sites[block])
            unexplained = self.models.own_variance(some) - np.square(loads).sum(axis=2)
            expected[block] = _trimmed_mean(means, 4)
            variance[block] = _trimmed_mean(np.square(means - expected[block]) + unexplained, 8)
        return expected, np.sqrt(variance.clip(0))


def _trimmed_mean(values: Array, part: int) -> Array:
    """Over the models, without the wildest one in `part` on either side."""
    cut = len(values) // part
    return np.asarray(np.sort(values, axis=0)[cut : len(values) - cut].mean(axis=0))


def _draw_likely(log_likelihood: Callable[[Array], Array], draws: Array, rng: np.random.Generator) -> Array:
    """Points of the unit cube, as dense as they are likely: sequential Monte Carlo with a rising exponent."""
    scores, count = log_likelihood(draws), len(draws)
    exponents = np.linspace(0, 1, _STAGES + 1) ** 3
    for exponent, rise in zip(exponents[1:], np.diff(exponents), strict=True):
        shares = np.exp(rise * (scores - scores.max())).cumsum()
        chosen = np.searchsorted(shares, (np.arange(count) + 0.5) / count * shares[-1])
        draws, scores = draws[chosen], scores[chosen]
        for _ in range(_MOVES):
            steps = rng.normal(size=draws.shape) * rng.uniform(0.05, 0.6, (count, 1))
            moved = draws + steps * (rng.random(draws.shape) < 0.25)
            moved = np.abs((moved + 1) % 2 - 1)  # reflected at the walls
            new = log_likelihood(moved)
            taken = exponent * (new - scores) > -rng.exponential(size=count)
            draws[taken], scores[taken] = moved[taken], new[taken]
    return draws
