"""A multi-fidelity Gaussian process: the discrepancy between a prior and the truth, from a few points.

A few points cannot settle the discrepancy's form, and the likeliest model of it is often a wild one. So many
candidate discrepancy models are drawn from the posterior, and their predictions are averaged.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.marquardt import Networks
from workbench.progress import Progress, silent

# Per term: the chance that a candidate has it, and its least and greatest size, in powers of ten.
# These sizes are relative to the errors' own size.
_TRENDS = {
    "offset": (0.9, -1.0, 0.5),
    "scale": (0.7, -1.5, 0.5),  # in proportion to the prior
    "tilt": (0.8, -1.5, 0.5),  # to the inputs
    "shift": (0.15, -1.0, 0.3),  # to the prior's slopes, as when its features lie a little to one side
}
# These are further scaled by `rest`, so that a trend which explains the errors exactly leaves them all out.
_DETAILS = {
    "bumps": (1.0, -0.5, 1.0),  # exp(−distance² / r²) about each point
    "local scale": (0.4, -0.7, 0.8),  # bumps in proportion to the prior
    "bend": (0.5, -0.7, 0.6),  # squares of the inputs
    "twist": (0.5, -0.7, 0.6),  # their products
    "retuning": (0.8, -0.5, 1.3),  # what slightly different weights would do to the prior
    "ripples": (0.2, -2.0, 0.3),  # bumps of a quarter the reach
    "scatter": (0.25, -2.5, -0.3),  # noise
}
_OTHERS = {
    "rest": (1.0, -5.0, 0.0),
    "reach": (1.0, -0.1, 0.9),  # r over the root of the number of inputs
    "unevenness": (1.0, -0.5, 0.6),  # the powers of ten over which the inputs' relevance ranges
    "along prior": (0.2, -1.0, 0.0),  # the share of distance that is measured in the prior's value
    "no prior": (0.08, 0.0, 0.0),  # the truth has nothing to do with the prior
    "gaps": (1.0, -1.5, 0.0),  # the noise of a point with a gap, in deviations of the target
}
_PARTS = _TRENDS | _DETAILS | _OTHERS
_GIVEN_BUMPS = 0.5  # their least size where the user has given r, which must then have an effect
_DRAWS, _STAGES, _MOVES = 128, 16, 3
_MOST_JUDGED = 48  # points on which the likelihood is computed
_MOST_POINTS = 600
_BLOCK_NUMBERS = 200_000


def squared_distances(a: Array, b: Array) -> Array:
    """Between the rows of `a` [..., n, d] and those of `b` [..., k, d]."""
    squares = np.square(a).sum(axis=-1)[..., None] + np.square(b).sum(axis=-1)[..., None, :]
    return np.asarray((squares - 2 * a @ b.mT).clip(0))


def row_blocks(rows: int, width: int) -> list[slice]:
    size = max(1, _BLOCK_NUMBERS // width)
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]


def close_groups(x: Array, radius: float, progress: Progress = silent) -> Array:
    """Each row's group, from 0: that of the first row within `radius` of it."""
    first = np.empty(len(x), int)
    for block in row_blocks(len(x), len(x)):
        progress()
        first[block] = (squared_distances(x[block], x) <= radius**2).argmax(axis=1)
    return np.unique(first, return_inverse=True)[1]


def merge_close(x: Array, values: Array, radius: float, progress: Progress = silent) -> tuple[Array, Array]:
    """The mean row and the mean value of each of the `close_groups`."""
    group = close_groups(x, radius, progress)
    sums = np.zeros((group.max() + 1, x.shape[1] + 1))
    np.add.at(sums, group, np.column_stack([x, values]))
    means = sums / np.bincount(group)[:, None]
    return means[:, :-1], means[:, -1]


@dataclass(frozen=True, eq=False)
class Sites:
    """Places in standardised units, with what the prior does there."""

    networks: Networks  # the prior
    x: Array  # [n, d]
    gaps: Array  # bool [n]: an input was missing, so the place is a guess

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: Array | slice) -> "Sites":
        return Sites(self.networks, self.x[rows], self.gaps[rows])

    @cached_property
    def prior(self) -> Array:
        return self.networks.mean(self.x)

    @cached_property
    def tangents(self) -> Array:
        """The prior's derivatives by all of its weights [n, members · weights], as unit vectors."""
        hidden, outputs = self.networks.forward(self.x)
        tangents = self.networks.jacobian(self.x, hidden, np.ones_like(outputs)).reshape(-1, len(self)).T
        return np.asarray(tangents / np.linalg.norm(tangents, axis=1, keepdims=True))

    @cached_property
    def place(self) -> Array:
        return np.column_stack([self.x, self.prior])

    @cached_property
    def terms(self) -> Array:
        bends = (np.square(self.place) - 1) / np.sqrt(2)
        slopes = self.networks.mean_slopes(self.x)
        return np.column_stack([np.ones(len(self)), self.prior, self.x, slopes, bends])


class DiscrepancyModels:
    """Candidate discrepancy models, each a Gaussian process. Each array has one row per candidate."""

    def __init__(self, draws: Array, size: float, reach: float, points: int) -> None:
        """Each of `draws` [models, parts + d] is uniform on [0, 1] before any point has been seen."""
        chance, low, high = np.array(list(_PARTS.values())).T
        # One point cannot tell the optional parts apart, and they would only distort the prior's shape.
        chance[1:][chance[1:] < 1] *= np.clip((points - 1) / 3, 1e-9, 1)
        picks, ranks = np.split(draws, [len(_PARTS)], axis=1)
        values = 10 ** (high - (high - low) * (picks / chance).clip(max=1)) * (picks <= chance)
        part = dict(zip(_PARTS, values.T[..., None], strict=True))
        # With both, a trend would have so many terms that it fitted a few points by chance.
        part["tilt"] = part["tilt"] * (part["shift"] == 0)
        variance = {name: (size * part[name]) ** 2 for name in _TRENDS}
        variance |= {name: (size * part["rest"] * part[name]) ** 2 for name in _DETAILS}

        inputs = ranks.shape[1]
        self.relevance = 10 ** (-part["unevenness"] * ranks)
        self.relevance /= self.relevance.sum(axis=1, keepdims=True)
        shares = np.hstack([self.relevance * (1 - part["along prior"]), part["along prior"]])
        self.reach, self.closeness = part["reach"] * np.sqrt(inputs), shares / part["reach"] ** 2
        if reach:
            self.reach = np.full_like(self.reach, reach)
            self.closeness = np.append(np.ones(inputs), 0) / self.reach**2
            variance["bumps"] = variance["bumps"].clip((_GIVEN_BUMPS * size) ** 2)
        sloping = [variance[name] * self.relevance for name in ("tilt", "shift")]
        self.trend = np.hstack([variance["offset"], variance["scale"], *sloping, variance["bend"] * shares])
        self.variance, self.gaps, self.no_prior = variance, part["gaps"] ** 2, part["no prior"]

    def covariance(self, a: Sites, b: Sites) -> Array:
        """[models, len(a), len(b)]"""
        roots = np.sqrt(self.closeness)[:, None]
        variance = {name: self.variance[name][..., None] for name in _DETAILS}
        near = np.exp(-squared_distances(a.place * roots, b.place * roots).clip(max=40))
        covariance: Array = (a.terms * self.trend[:, None]) @ b.terms.T
        covariance += variance["twist"] * np.square((a.x * self.relevance[:, None]) @ b.x.T)
        covariance += near * (variance["bumps"] + variance["local scale"] * np.outer(a.prior, b.prior))
        covariance += variance["retuning"] * (a.tangents @ b.tangents.T)
        for _ in range(4):
            near *= near
        covariance += variance["ripples"] * near
        return covariance

    def own_variance(self, sites: Sites) -> Array:
        """The diagonal of `covariance(sites, sites)`."""
        own = self.trend @ np.square(sites.terms).T
        own += self.variance["bumps"] + self.variance["ripples"] + self.variance["retuning"]
        own += self.variance["twist"] * np.square(self.relevance @ np.square(sites.x).T)
        return np.asarray(own + self.variance["local scale"] * np.square(sites.prior))

    def factor(self, sites: Sites, errors: Array) -> tuple[Array, Array]:
        """The Cholesky factor L of the points' covariance, and L⁻¹ times what there is to explain."""
        count, diagonal = len(sites), np.arange(len(sites))
        # With the errors as a last row, one batched factorisation gives both.
        matrix = np.zeros((len(self.trend), count + 1, count + 1))
        matrix[:, :-1, :-1] = self.covariance(sites, sites)
        matrix[:, diagonal, diagonal] *= 1 + 1e-10  # so that rounding cannot make a matrix indefinite
        matrix[:, diagonal, diagonal] += self.variance["scatter"] + self.gaps * sites.gaps
        matrix[:, -1, :-1], matrix[:, -1, -1] = errors + self.no_prior * sites.prior, 1e300
        root = np.linalg.cholesky(matrix)
        return root[:, :-1, :-1], root[:, -1, :-1]

    def log_likelihood(self, sites: Sites, errors: Array) -> Array:
        root, whitened = self.factor(sites, errors)
        volume = np.log(np.diagonal(root, axis1=1, axis2=2)).sum(axis=1)
        return np.asarray(-volume - 0.5 * np.square(whitened).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Kriging:
    sites: Sites
    models: DiscrepancyModels
    whitener: Array  # L⁻¹ [models, k, k]
    whitened: Array  # [models, k]

    @classmethod
    def of(cls, sites: Sites, errors: Array, reach: float = 0.0, progress: Progress = silent) -> Self:
        """Fit the prior's `errors` [k] at `sites`. With no `reach`, the likelihood weighs that too."""
        rng = np.random.default_rng(0)
        kept = rng.permutation(len(sites))[:_MOST_POINTS]
        sites, errors = sites[kept], errors[kept]
        size, judged = float(np.sqrt(np.mean(np.square(errors)))) + 1e-9, sites[:_MOST_JUDGED]

        def log_likelihood(draws: Array) -> Array:
            progress()
            return DiscrepancyModels(draws, size, reach, len(sites)).log_likelihood(
                judged, errors[:_MOST_JUDGED]
            )

        draws = _draw_likely(log_likelihood, len(_PARTS) + sites.x.shape[1], rng)
        # Many points make each model costly, and also make the models agree.
        models = DiscrepancyModels(
            draws[:: int(np.clip(len(sites) // 8, 2, _DRAWS // 2))], size, reach, len(sites)
        )
        root, whitened = models.factor(sites, errors)
        return cls(sites, models, np.linalg.inv(root), whitened)

    @property
    def reach(self) -> float:
        return float(np.median(self.models.reach))

    def at(self, sites: Sites, progress: Progress = silent) -> tuple[Array, Array]:
        """The expected error, and the standard deviation of that expectation."""
        expected, variance = np.empty((2, len(sites)))
        for block in row_blocks(len(sites), self.whitened.size + sites.networks.weights.size // 4):
            progress()
            some = sites[block]
            loads = self.models.covariance(some, self.sites) @ self.whitener.mT
            means = (loads @ self.whitened[..., None])[..., 0] - self.models.no_prior * some.prior
            unexplained = self.models.own_variance(some) - np.square(loads).sum(axis=2)
            expected[block] = _trimmed_mean(means)
            variance[block] = _trimmed_mean(np.square(means - expected[block]) + unexplained)
        return expected, np.sqrt(variance.clip(0))


def _trimmed_mean(values: Array) -> Array:
    """Over the models, without the few wildest on either side."""
    cut = len(values) // 8
    return np.asarray(np.sort(values, axis=0)[cut : len(values) - cut].mean(axis=0))


def _draw_likely(log_likelihood: Callable[[Array], Array], width: int, rng: np.random.Generator) -> Array:
    """Points of the unit cube, as dense as they are likely: sequential Monte Carlo with a rising exponent."""
    draws = rng.random((_DRAWS, width))
    scores = log_likelihood(draws)
    exponents = np.linspace(0, 1, _STAGES + 1) ** 3
    for exponent, rise in zip(exponents[1:], np.diff(exponents), strict=True):
        shares = np.exp(rise * (scores - scores.max())).cumsum()
        chosen = np.searchsorted(shares, (np.arange(_DRAWS) + 0.5) / _DRAWS * shares[-1])
        draws, scores = draws[chosen], scores[chosen]
        for _ in range(_MOVES):
            steps = rng.normal(size=draws.shape) * rng.uniform(0.05, 0.6, (_DRAWS, 1))
            moved = draws + steps * (rng.random(draws.shape) < 0.25)
            moved = np.abs((moved + 1) % 2 - 1)  # reflected at the walls
            new = log_likelihood(moved)
            taken = exponent * (new - scores) > -rng.exponential(size=_DRAWS)
            draws[taken], scores[taken] = moved[taken], new[taken]
    return draws
