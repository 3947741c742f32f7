"""A quick additive regression of a table's target, whose leave-one-out errors come in closed form.

It predicts nothing for the user. It tells which trends are straight, and which rows contradict the rest.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.embedding import quantiles
from workbench.source import Samples
from workbench.tables.features.tails import Extent

_RANDOM_ROWS = 2_000
_EXTREME_ROWS = 25  # at either end of a column
_MOST_COLUMNS = 40
_MOST_INDICATORS = 80
_SEGMENTS = 4  # of the bulk
_RIDGE = 1e-7


@dataclass(frozen=True, eq=False)
class Sample:
    """Enough rows and columns of a table to fit quickly. Rows in the tails are all the evidence on those."""

    rows: Array
    y: Array
    numbers: dict[int, Array]  # by input, with the median for a missing value
    indicators: Array  # [n, k]: categories, and where values are missing

    @classmethod
    def of(cls, samples: Samples, extents: Mapping[int, Extent]) -> "Sample":
        count = len(samples.y)
        rows = np.sort(np.random.default_rng(0).permutation(count)[:_RANDOM_ROWS])
        ranks = _ranks(samples.y[rows])
        strength = {j: _association(_ranks(_filled(samples.x[rows, j])), ranks) for j in extents}
        columns = sorted(sorted(extents, key=lambda j: -strength[j])[: min(_MOST_COLUMNS, count // 3)])
        if count > len(rows):
            tailed = [samples.y, *(samples.x[:, j] for j in columns if extents[j].long_tailed)]
            rows = np.unique(np.concatenate([rows, *map(_extreme_rows, tailed)]))
        x, y = samples.x[rows], samples.y[rows]
        indicators = [~np.isfinite(x[:, columns])]
        for j, item in enumerate(samples.schema.inputs):
            if item.kind == "categorical":
                indicators.append(x[:, j, None] == np.arange(len(item.categories)))
        flags = np.hstack(indicators)
        flags = flags[:, flags.any(axis=0)]
        order = np.argsort([-_association(flag, y) for flag in flags.T], kind="stable")
        kept = order[: min(_MOST_INDICATORS, count // 3)]
        return cls(rows, y, {j: _filled(x[:, j]) for j in columns}, flags[:, kept].astype(np.float64))


def _filled(values: Array) -> Array:
    known = np.isfinite(values)
    return np.where(known, values, np.median(values[known]) if known.any() else 0)


def _ranks(values: Array) -> Array:
    return np.sort(values).searchsorted(values)


def _association(x: Array, y: Array) -> float:
    x, y = x - x.mean(), y - y.mean()
    return float(abs(x @ y) / (np.sqrt(x @ x) or 1))


def _extreme_rows(values: Array) -> Array:
    order = np.argpartition(_filled(values), [_EXTREME_ROWS, -_EXTREME_ROWS])
    return np.append(order[:_EXTREME_ROWS], order[-_EXTREME_ROWS:])


def knots(values: Array, low: float, high: float) -> Array:
    """The ends of a column's straight pieces: a few across the bulk from `low` to `high`, two in a tail."""
    ends = [quantiles(values.clip(low, high), _SEGMENTS), np.array([values.min(), values.max()])]
    ends += [
        np.median(tail, keepdims=True)
        for tail in (values[values < low], values[values > high])
        if len(tail) >= 6
    ]
    return np.unique(np.concatenate(ends))


def pieces(values: Array, knots: Array) -> Array:
    """[n, pieces]: how far each value has come along each piece. Their coefficients are slopes."""
    return np.asarray(values[:, None].clip(knots[:-1], knots[1:]) - knots[:-1])


@dataclass(frozen=True, eq=False)
class Regression:
    """Least squares with an intercept."""

    coefficients: Array  # [p]
    influence: Array  # [p, n]: how the coefficients move with each row's target
    leverage: Array  # [n]
    residuals: Array  # [n]

    @classmethod
    def of(cls, x: Array, y: Array, weights: Array | None = None, ridge: Array | float = 0.0) -> "Regression":
        """`ridge` is the penalty on the square of each coefficient."""
        weights = np.ones(len(y)) if weights is None else weights
        shares = weights / weights.sum()
        x, y = x - shares @ x, y - shares @ y
        spread = np.sqrt(shares @ np.square(x))
        spread[spread == 0] = 1
        x /= spread
        weighted = x.T * weights
        gram = weighted @ x
        gram.flat[:: len(gram) + 1] += ridge / spread / spread + _RIDGE
        influence = np.linalg.inv(gram) @ weighted
        coefficients = influence @ y
        leverage = (np.einsum("np,pn->n", x, influence) + shares).clip(0, 1 - 1e-12)
        return cls(coefficients / spread, influence / spread[:, None], leverage, y - x @ coefficients)

    @cached_property
    def left_out(self) -> Array:
        """Each row's residual against a fit to the other rows."""
        return np.asarray(self.residuals / (1 - self.leverage))

    def covariance(self, columns: slice) -> Array:
        """Of some coefficients, by the jackknife (HC3), so that the noise may differ from row to row."""
        moves = self.influence[columns] * self.left_out
        return np.asarray(moves @ moves.T)
