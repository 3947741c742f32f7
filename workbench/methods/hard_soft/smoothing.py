"""A second opinion on few or noisy soft samples, from which a plain Gaussian process often learns more."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.methods.hard_soft.distances import squared_distances
from workbench.methods.hard_soft.marquardt import Goal
from workbench.methods.hard_soft.prior import Prior
from workbench.progress import Progress

_FEWEST_ROWS, _MOST_ROWS, _MOST_INPUTS = 8, 400, 20
_ROUGH = 0.04  # a leave-one-out error, over the targets' deviation, from which a second opinion is sought
_OPTIMISM = 1.25  # of the networks' linearised leave-one-out error
_PLACES = 500


@dataclass(frozen=True, eq=False)
class Smoother:
    """A Gaussian process with the likeliest reach for each input, and the likeliest noise."""

    x: Array
    rates: Array  # [d]: one over each reach
    weights: Array
    mean: float
    misses: Array  # each row's, when it is left out

    @classmethod
    def of(cls, x: Array, y: Array, progress: Progress) -> Self:
        from scipy.linalg import cho_factor, cho_solve
        from scipy.optimize import minimize

        x, y = x[rows := sample_rows(len(x), _MOST_ROWS)], y[rows]
        count, width = x.shape
        centred = y - y.mean()

        def solved(logs: Array) -> tuple[Array, Array, float]:
            progress()
            near = np.exp(-squared_distances(*[x * np.exp(logs[1:])] * 2))
            root = cho_factor(near + np.exp(logs[0]) * np.eye(count), check_finite=False)
            return near, cho_solve(root, np.eye(count), check_finite=False), np.log(root[0].diagonal()).sum()

        def cost(logs: Array) -> tuple[float, Array]:
            """The negative log likelihood at the likeliest overall size, and its gradient."""
            near, inverse, volume = solved(logs)
            size = centred @ (weights := inverse @ centred) / count + 1e-300
            pull = (inverse - np.outer(weights, weights) / size) / 2
            pulls, z = pull * near, x * np.exp(logs[1:])
            by_rate = -4 * (pulls.sum(axis=1) @ np.square(z) - ((pulls @ z) * z).sum(axis=0))
            return volume + count / 2 * np.log(size), np.append(np.trace(pull) * np.exp(logs[0]), by_rate)

        bounds = [(-18, 2)] + [(-6, 2)] * width
        starts = (np.log([1e-2, *[rate / np.sqrt(width)] * width]) for rate in (0.3, 1))
        found = (minimize(cost, start, jac=True, bounds=bounds, tol=1e-4) for start in starts)
        logs = min(found, key=lambda each: each.fun).x
        inverse = solved(logs)[1]
        weights = inverse @ centred
        return cls(x, np.exp(logs[1:]), weights, float(y.mean()), weights / inverse.diagonal())

    def at(self, x: Array) -> Array:
        near = np.exp(-squared_distances(x * self.rates, self.x * self.rates))
        return np.asarray(self.mean + near @ self.weights)


def second_opinion(prior: Prior, soft: Goal, rng: np.random.Generator, progress: Progress) -> Goal | None:
    """A blend of the prior and a `Smoother`, by how well each predicts rows left out; or None."""
    x, y, networks = soft.x, soft.low, prior.networks
    if not _FEWEST_ROWS <= len(x) <= _MOST_ROWS or x.shape[1] > _MOST_INPUTS or prior.frame.gaps(x).any():
        return None
    hidden, outputs = networks.forward(x)
    tangents = networks.jacobian(x, hidden, np.ones_like(outputs)) / np.sqrt(prior.decay)[..., None]
    # One less each row's leverage, with the networks taken as linear in their weights.
    spectrum, vectors = np.linalg.eigh(tangents.mT @ tangents)
    unexplained = (np.square(vectors) / (1 + spectrum.clip(0))[:, None]).sum(axis=2)
    own = np.mean(np.square(((y - outputs) / unexplained).mean(axis=0)))
    if not own > _ROUGH**2:
        return None
    smoother = Smoother.of(x, y, progress)
    share = 1 / (1 + (np.mean(np.square(smoother.misses)) / own / _OPTIMISM**2) ** 2)
    if not share > 0.3:
        return None
    places, numbers = rng.choice(x, _PLACES), prior.frame.measured
    places[:, :numbers] += rng.normal(0, 0.5, (_PLACES, numbers))
    places = np.vstack([x, places.clip(x.min(axis=0), x.max(axis=0))])
    return Goal.exact(places, share * smoother.at(places) + (1 - share) * networks.mean(places))
