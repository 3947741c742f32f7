"""Candidate models of the discrepancy between a prior and the truth, each a Gaussian process."""

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.distances import squared_distances
from workbench.methods.hard_soft.prior import Sites
from workbench.methods.hard_soft.residuals import Residuals

# Per term: the chance that a candidate has it, and its least and greatest size, in powers of ten.
# These sizes are relative to the errors' own size.
_TRENDS = {
    "offset": (0.9, -1.0, 0.8),
    "scale": (0.8, -0.6, 0.7),  # in proportion to the prior
    "tilt": (0.85, -0.6, 0.7),  # to the inputs
    "shift": (0.1, -1.0, 0.3),  # to the prior's slopes, as when its features lie a little to one side
}
# These are further scaled by `rest`, so that a trend which explains the errors exactly leaves them all out.
_DETAILS = {
    "bumps": (1.0, -0.5, 1.0),  # exp(−distance² / r²) about each point
    "local scale": (0.4, -0.7, 0.8),  # bumps in proportion to the prior
    "bend": (0.5, -0.7, 0.6),  # squares of the inputs
    "tilted scale": (0.4, -0.7, 0.6),  # the prior times the inputs
    "stretch": (0.3, -0.7, 0.6),  # the prior's slopes times the inputs, as when its features are too wide
    "twist": (0.5, -0.7, 0.6),  # their products
    "retuning": (0.8, -0.5, 1.3),  # what slightly different weights would do to the prior
    "ripples": (0.2, -2.0, 0.3),  # bumps of a quarter the reach
    "roughness": (0.25, -2.5, -0.3),  # whatever is finer than the points can show
}
_OTHERS = {
    "rest": (1.0, -5.0, 0.5),
    "reach": (1.0, -0.1, 1.1),  # r over the root of the number of inputs
    "unevenness": (1.0, -0.5, 0.6),  # the powers of ten over which the inputs' relevance ranges
    "along prior": (0.2, -1.0, 0.0),  # the share of distance that is measured in the prior's value
    "proportion": (0.45, -0.4, -0.1),  # the share of the discrepancy that grows with the prior's value
    "relative noise": (0.5, -0.4, -0.1),  # and likewise of the noise
    "no prior": (0.08, 0.0, 0.0),  # the truth has nothing to do with the prior
    "gaps": (1.0, -1.5, 0.0),  # the noise of a point with a gap, in deviations of the target
    "noise": (0.5, -1.9, -0.55),  # of a measurement, over the deviation of them all
    "heavy noise": (0.05, -0.55, 0.0),  # which is rare, and may be all there is
    "repeated noise": (1.0, -0.5, 0.7),  # in its place where there are repeats, and over their scatter
}
PARTS = _TRENDS | _DETAILS | _OTHERS
_GIVEN_BUMPS = 0.5  # their least size where the user has given r, which must then have an effect
_STEP = 0.7  # the chance that a candidate has that term, where there are several levels
_SHOW_NOISE = 4  # without repeats, fewer places cannot tell noise from a discrepancy
_UNMEASURED = 0.3  # the errors' size before any is known


def width(sites: Sites) -> int:
    """How many numbers make a candidate."""
    return len(PARTS) + int(sites.x.shape[1]) + (sites.lower is not None)


class DiscrepancyModels:
    """Each array has one row per candidate."""

    def __init__(self, draws: Array, residuals: Residuals, reach: float) -> None:
        """Each of `draws` [models, `width`] is uniform on [0, 1] before any point has been seen."""
        chance, low, high = np.array(list(PARTS.values())).T
        size, deviation, points = _UNMEASURED, 0.0, np.inf
        if len(errors := residuals.errors):
            size, points = np.sqrt(np.mean(np.square(errors) + residuals.stated)) + 1e-9, len(errors)
            deviation = (errors + residuals.sites.prior).std()
        # One point cannot tell the optional parts apart, and they would only distort the prior's shape.
        chance[1:][chance[1:] < 1] *= np.clip((points - 1) / 3, 1e-5, 1) ** 2
        picks, ranks, step = np.split(draws, [len(PARTS), len(PARTS) + residuals.sites.x.shape[1]], axis=1)
        # The truth may go on as the last level of fidelity did, as with a finer mesh, or undo what it added.
        self.step = (10 ** (1 - 2.5 * step / _STEP) * (step < _STEP)).sum(axis=1, keepdims=True)
        values = 10 ** (high - (high - low) * (picks / chance).clip(max=1)) * (picks <= chance)
        part = dict(zip(PARTS, values.T[..., None], strict=True))
        # With both, a trend would have so many terms that it fitted a few points by chance.
        part["tilt"] = part["tilt"] * (part["shift"] == 0)
        variance = {name: (size * part[name]) ** 2 for name in _TRENDS}
        variance |= {name: (size * part["rest"] * part[name]) ** 2 for name in _DETAILS}
        noise = np.maximum(part["noise"], part["heavy noise"]) * deviation * (points >= _SHOW_NOISE)
        noise = part["repeated noise"] * residuals.scatter if residuals.scatter else noise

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
        curving = [variance["bend"] * shares, variance["tilted scale"] * self.relevance]
        curving.append(variance["stretch"] * self.relevance)
        self.trend = np.hstack([variance["offset"], variance["scale"], *sloping, *curving])
        self.proportion, self.relative = part["proportion"], part["relative noise"]
        self.variance, self.gaps, self.no_prior = variance, part["gaps"] ** 2, part["no prior"]
        self.noise = noise**2  # the variance of a measurement whose noise is not stated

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
        covariance *= _growth(self.proportion, a)[..., None]
        covariance *= _growth(self.proportion, b)[:, None]
        if a.lower is not None:
            covariance += self.step[..., None] * np.outer(a.step, b.step)
        return covariance

    def own_variance(self, sites: Sites) -> Array:
        """The diagonal of `covariance(sites, sites)`."""
        own = self.trend @ np.square(sites.terms).T
        own += self.variance["bumps"] + self.variance["ripples"] + self.variance["retuning"]
        own += self.variance["twist"] * np.square(self.relevance @ np.square(sites.x).T)
        own += self.variance["local scale"] * np.square(sites.prior)
        return np.asarray(
            own * np.square(_growth(self.proportion, sites)) + self.step * np.square(sites.step)
        )

    def noise_at(self, sites: Sites) -> Array:
        """[models, n]: the variance of a measurement whose noise is not stated."""
        return np.asarray(self.noise * np.square(_growth(self.relative, sites)))

    def roughness(self, sites: Sites) -> Array:
        return np.asarray(self.variance["roughness"] * np.square(_growth(self.proportion, sites)))

    def nugget(self, residuals: Residuals) -> Array:
        """[models, k]: the variance that each error has on its own."""
        sites = residuals.sites
        noise = residuals.stated + self.noise_at(sites) * residuals.inferred
        return np.asarray(noise + self.roughness(sites) + self.gaps * sites.gaps)

    def factor(self, residuals: Residuals) -> tuple[Array, Array]:
        """The Cholesky factor L of the points' covariance, and L⁻¹ times what there is to explain."""
        sites, diagonal = residuals.sites, np.arange(len(residuals))
        # With the errors as a last row, one batched factorisation gives both.
        matrix = np.zeros((len(self.trend), len(sites) + 1, len(sites) + 1))
        matrix[:, :-1, :-1] = self.covariance(sites, sites)
        matrix[:, diagonal, diagonal] *= 1 + 1e-10  # so that rounding cannot make a matrix indefinite
        matrix[:, diagonal, diagonal] += self.nugget(residuals)
        matrix[:, -1, :-1], matrix[:, -1, -1] = residuals.errors + self.no_prior * sites.prior, 1e300
        root = np.linalg.cholesky(matrix)
        return root[:, :-1, :-1], root[:, -1, :-1]

    def log_likelihood(self, residuals: Residuals) -> Array:
        """Of the errors, and of the repeats' scatter about them."""
        root, whitened = self.factor(residuals)
        costs = 2 * np.log(np.diagonal(root, axis1=1, axis2=2)).sum(axis=1) + np.square(whitened).sum(axis=1)
        if residuals.repeats.any():
            noise = self.noise_at(residuals.sites)
            costs += (residuals.repeats * np.log(noise) + residuals.squares / noise).sum(axis=1)
        return np.asarray(-costs / 2)


def _growth(share: Array, sites: Sites) -> Array:
    """[models, n]: 1 where the prior has its mean."""
    return np.asarray(1 - share + share * sites.height)
