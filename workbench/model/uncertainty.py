"""How far a prediction can be trusted: its interval, and whether the row is like any that trained.

Exports trace these methods, so each keeps to the NumPy that `export.tracing` knows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.model.schema import Input

LEVELS = np.linspace(0.5, 0.99, 50)
DEFAULT_LEVEL = 0.9
NEAR = 0.05  # of an input's training range: only a value further beyond it counts as outside


def outside(inputs: Sequence[Input], raw: Array) -> Array:
    """Bool [n]: a number lies outside its training range, or a category is unseen."""
    least, most = np.repeat([[-np.inf], [np.inf]], len(inputs), axis=1)
    for j, item in enumerate(inputs):
        if item.kind == "numeric":
            least[j], most[j] = (
                item.low - NEAR * (item.high - item.low),
                item.high + NEAR * (item.high - item.low),
            )
        elif item.kind == "categorical":
            least[j] = 0
    flags: Array = (np.isfinite(raw) & ((raw < least) | (raw > most))).max(axis=1)
    return flags


def unknown(inputs: Sequence[Input], raw: Array) -> Array:
    """Bool [n, d]: a value is missing, or a category is unseen."""
    least = np.array([0 if item.kind == "categorical" else -np.inf for item in inputs])
    flags: Array = ~np.isfinite(raw) | (raw < least)
    return flags


@dataclass(frozen=True, eq=False)
class Novelty:
    """The distance from a row's features, whitened, to the nearest mean of a cluster of training rows."""

    source: Array  # [k]: the features that count
    low: Array  # [k]: their training range. Only the combination is judged, so they are cut off there
    high: Array
    whitening: Array  # [k, k], in units of the distance that ordinary rows stay within
    centres: Array  # [clusters, k]

    def distance(self, features: Array) -> Array:
        """[n]; above 1 for an unfamiliar row."""
        z = features[:, self.source].clip(self.low, self.high) @ self.whitening
        nearness = (z @ (2 * self.centres.T) - np.square(self.centres).sum(axis=1)).max(axis=1)
        distances: Array = np.sqrt(np.maximum(np.square(z).sum(axis=1) - nearness, 0))
        return distances


@dataclass(frozen=True, eq=False)
class Interval:
    """A row's spread, in the networks' own units, and the multiples of it that hold each share of rows."""

    # The noise is the exponential of a piecewise-linear function of the output and the features.
    source: Array  # [pieces]: 0 for the output, and 1 + j for feature j
    start: Array
    end: Array
    slope: Array
    log_noise: Array  # its constant, its least and its most
    agreement: float  # the members' variance that ordinary rows stay within
    # Beyond the range of a raw input, the spread grows by `growth` for each unit.
    column: Array  # [ends]
    side: Array
    edge: Array
    growth: Array
    factors: Array  # for each of `LEVELS`
    level: float = DEFAULT_LEVEL

    @property
    def factor(self) -> float:
        return float(np.interp(self.level, LEVELS, self.factors))

    def spread(self, raw: Array, features: Array, output: Array, variance: Array) -> Array:
        """[n], for the members' mean `output` and their `variance`."""
        constant, least, most = self.log_noise
        pieces = np.hstack([output[:, None], features])[:, self.source].clip(self.start, self.end)
        noise = np.exp((pieces @ self.slope + constant).clip(least, most))
        square = np.square(noise) + np.maximum(variance - self.agreement, 0)
        if len(self.column):
            beyond = (raw[:, self.column] - self.edge) * self.side
            beyond = np.where(np.isfinite(beyond) & (beyond > 0), beyond, 0)
            square = square + np.square(np.minimum(beyond * self.growth, 1e100)).sum(axis=1)
        spread: Array = np.sqrt(square)
        return spread


def kernel(a: Array, b: Array, sizes: Array) -> Array:
    """The covariances [n, k] of places [n, d] with fixed ones: bumps, an offset, a tilt and a bend."""
    products = a @ b.T
    squares = np.square(a).sum(axis=1, keepdims=True) + np.square(b).sum(axis=1) - 2 * products
    bumps: Array = sizes[0] * np.exp(-squares.clip(0, 100))
    return bumps + _trend(products, sizes)


def _trend(products: Array, sizes: Array) -> Array:
    trend: Array = sizes[1] + products * (sizes[2] + sizes[3] * products)
    return trend


@dataclass(frozen=True, eq=False)
class KrigingInterval:
    """A Gaussian process's deviation, with a measurement's noise: narrow at `positions`, and wide between."""

    # A row's place is its features and then its output, less `centre` and times `weights`.
    centre: Array
    weights: Array
    positions: Array  # [k, d + 1]: the places that were measured
    sizes: Array  # of the `kernel`
    whitening: Array  # [k, k]
    floor: float  # the variance that is left everywhere
    noise: Array  # a measurement's deviation: its constant, and its slope by the output
    factors: Array  # for each of `LEVELS`
    level: float = DEFAULT_LEVEL

    @property
    def factor(self) -> float:
        return float(np.interp(self.level, LEVELS, self.factors))

    def spread(self, raw: Array, features: Array, output: Array, variance: Array) -> Array:
        """As `Interval.spread`."""
        spread: Array = np.sqrt(self.variance(np.hstack([features, output[:, None]])))
        return spread

    def variance(self, rows: Array) -> Array:
        places = (rows - self.centre) * self.weights
        own = self.sizes[0] + _trend(np.square(places).sum(axis=1), self.sizes)
        explained = np.square(kernel(places, self.positions, self.sizes) @ self.whitening).sum(axis=1)
        noise = np.maximum(self.noise[0] + self.noise[1] * rows[:, -1], 0)
        variance: Array = np.maximum(own - explained, 0) + np.square(noise) + self.floor
        return variance


AnyInterval: TypeAlias = Interval | KrigingInterval
