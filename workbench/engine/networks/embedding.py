"""Input embeddings: the ways in which one network can read the features that all of them are given.

Each is a few steps that travel in the model.
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import bins_for
from workbench.engine.problem import Problem
from workbench.model.steps import Step, apply_steps
from workbench.model.table_ops import piecewise_linear, project

_SAMPLE_ROWS = 10_000
_SAMPLE_NUMBERS = 4_000_000
_MAX_BINS = 320
_MAX_WHITENED = 256
_UNBOUNDED = 1e6


@dataclass(frozen=True)
class Embedding:
    """Every feature centred; then piecewise-linear bins, or a whitening of them all."""

    bins: int = 0  # how many bins a small table's measured column gets, each across a share of the rows
    slope: float = 1.0  # the scale of a measured column beside its bins; at 0, the bins replace it
    whitened: float = (
        0.0  # above 0, a floor: directions of less variance are mostly noise, and are not blown up
    )

    def fit(self, problem: Problem) -> tuple[tuple[Step, ...], tuple[Step, ...]]:
        """The steps to the plain inputs, and those to the plain inputs followed by the bins."""
        rows = min(_SAMPLE_ROWS, max(200, _SAMPLE_NUMBERS // problem.x.shape[1]))
        count = len(problem.x)
        # Drawn at random, since evenly spaced rows could all fall on one phase of a periodic table.
        x = problem.x if count <= rows else problem.x[np.random.default_rng(0).choice(count, rows, False)]
        each = min(bins_for(problem, self.bins), _MAX_BINS // max(problem.measured, 1))
        bins = _bins(x[:, : problem.measured].T, each)
        slope = self.slope if bins.size else 1.0
        plain = _plain(x, problem.measured, slope or 1.0)[:, 0 if slope else problem.measured :]
        steps: tuple[Step, ...] = (_step(plain),)
        if self.whitened and x.shape[1] <= _MAX_WHITENED:
            steps += (_whitening(apply_steps(steps, x), self.whitened),)
        return steps, (_step(np.hstack([plain, bins])),) if bins.size else steps


def _plain(x: Array, measured: int, slope: float) -> Array:
    """The arguments of `piecewise_linear`, [5, columns], that centre all columns and scale measured ones."""
    columns, unbounded = np.arange(x.shape[1]), np.full(x.shape[1], _UNBOUNDED)
    widths = np.where(columns < measured, 1 / slope, 1)
    return np.stack([columns, x.mean(axis=0), widths, -unbounded, unbounded])


def _bins(columns: Array, count: int) -> Array:
    """The arguments of `piecewise_linear`, [5, bins], for centred bins between each column's quantiles."""
    if count < 2:
        return np.empty((5, 0))
    edges = np.array([quantiles(column, count) for column in columns]).reshape(-1, count + 1)
    widths = np.diff(edges)
    wanted = widths > 1e-6 * np.abs(edges[:, 1:]) + 1e-12  # anything narrower is float32's rounding
    source, start, width = wanted.nonzero()[0], edges[:, :-1][wanted], widths[wanted]
    low, high = np.zeros_like(start), np.ones_like(start)
    mean = piecewise_linear(columns.T, source, start, width, low, high).mean(axis=0)
    return np.stack([source, start + mean * width, width, -mean, 1 - mean])


def quantiles(column: Array, count: int) -> Array:
    """The ends of `count` equal shares, in which tied rows count as the root of their number.

    Otherwise a column that is mostly 0 would spend all its bins there, and none on its other values.
    """
    values, ties = np.unique(column, return_counts=True)
    totals = np.sqrt(ties).cumsum()
    inner = totals.searchsorted(totals[-1] * np.arange(1, count) / count)
    return np.asarray(values[[0, *inner, -1]])


def _step(table: Array) -> Step:
    source, (start, width, low, high) = table[0].astype(np.int64), table[1:].astype(np.float32)
    return Step.of(piecewise_linear, source=source, start=start, width=width, low=low, high=high)


def _whitening(x: Array, floor: float) -> Step:
    """Small differences between correlated columns come to count as much as what the columns share."""
    variances, directions = np.linalg.eigh((x.T @ x).astype(np.float64) / len(x))
    matrix = 0.8 * directions / np.sqrt(variances.clip(0) + floor)
    return Step.of(project, matrix=matrix.astype(np.float32), offset=np.zeros(len(matrix), np.float32))
