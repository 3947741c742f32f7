"""A network whose hidden layer is drawn at random, and whose output layer is solved by ridge regression.

Where a target has little noise, the exact solution is closer than a few hundred gradient steps come.
"""

from functools import cache

import numpy as np
from scipy.linalg import lapack

from workbench.arrays import Array
from workbench.engine.problem import Folds, Problem
from workbench.engine.sampling import sample_rows
from workbench.model.arithmetic import activate
from workbench.model.ensemble import Activation, Stack

_NODES = 256, 1024
_NUMBERS = 8_000_000  # of hidden activations; more rows than that are sampled
_RIDGES = 2.0 * 0.1 ** np.arange(8)  # for activations whose variances sum to 1
_GAPS = 8


class RandomLayer:
    """Nodes that each turn near some training row. The same draws serve for any relevance of the inputs."""

    def __init__(
        self, problem: Problem, sharpness: float, focus: float, fan_in: int, rng: np.random.Generator
    ) -> None:
        """A node reads all inputs, or `fan_in` of them, by their relevance to the power of `focus`."""
        x = problem.x
        nodes = int(np.clip(9 * len(x) ** 0.5, *_NODES))
        self._sharpness, self._focus, self._fan_in = sharpness, focus, fan_in
        self._rows = x[rng.integers(len(x), size=nodes)]
        # Some nodes are sharper than others, and count for less, much as a Matérn kernel's frequencies do.
        self.spreads = rng.lognormal(0, 0.7, nodes)
        self._directions = rng.standard_normal(self._rows.shape) * self.spreads[:, None]
        self._offsets = rng.normal(0, 0.3 * self.spreads)
        self._luck = rng.gumbel(size=self._rows.shape)
        # Nothing would keep nodes from bending between the few levels of a designed experiment's input.
        ordered = np.sort(x[sample_rows(len(x), 5000), : problem.measured], axis=0)
        gaps = np.count_nonzero(np.diff(ordered, axis=0), axis=0)
        self._directions[:, : problem.measured] *= np.minimum(gaps / _GAPS, 1)

    def __call__(self, relevance: Array) -> tuple[Array, Array]:
        """Weights [nodes, inputs] and biases."""
        deviations, lean = self._rows.std(axis=0) + 1e-9, relevance**self._focus
        if self._fan_in:
            ranks = (-np.log(lean * deviations) - self._luck).argsort(axis=1).argsort(axis=1)
            lean = lean * (ranks < self._fan_in)
        reach = self._sharpness * np.linalg.norm(relevance * deviations)
        lean = lean / np.linalg.norm(lean * deviations, axis=-1, keepdims=True)
        weights = (0.7 * reach * lean * self._directions).astype(np.float32)
        return weights, (min(1, reach) * self._offsets - np.vecdot(self._rows, weights)).astype(np.float32)


class _Ridge:
    """The normal equations of the output layer, on some rows."""

    def __init__(
        self, problem: Problem, layer: RandomLayer, activation: Activation, logs: Array, rows: Array
    ) -> None:
        self._problem, self._activation = problem, activation
        self._weights, self._biases = layer(np.exp(logs[:-1]))
        rows = rows[sample_rows(len(rows), _NUMBERS // max(self._weights.shape))]
        values, y = self.hidden(rows), problem.y[rows]
        self._centre, self._level = values.mean(axis=0), y.mean()
        values -= self._centre
        problem.progress()
        self._gram, self._moments = values.T @ values, y @ values
        self._penalty = layer.spreads**2 * (self._gram.diagonal() @ layer.spreads**-2 / len(rows) + 1e-12)

    def hidden(self, rows: Array) -> Array:
        self._problem.progress()
        x = self._problem.x[rows].astype(np.float64)
        return activate(x @ self._weights.T + self._biases, self._activation)

    def solve(self, ridge: float) -> tuple[Array, float]:
        self._problem.progress()
        matrix = self._gram.copy()
        np.fill_diagonal(matrix, matrix.diagonal() + ridge * self._penalty)
        last = lapack.dposv(matrix.T, self._moments, overwrite_a=True)[1].astype(np.float32)
        return last, self._level - last @ self._centre

    def stack(self, ridge: float) -> Stack:
        last, bias = self.solve(ridge)
        biases = self._biases[None], np.full((1, 1), bias, np.float32)
        return Stack((self._weights[None], last[None, None]), biases, self._activation, "identity")


def solved_network(
    problem: Problem, folds: Folds, layer: RandomLayer, activation: Activation, logs: Array
) -> tuple[Stack, Array]:
    """One network for all rows, and out-of-fold residuals, at the ridge that makes those least.

    `logs` has the `fitted_relevance` of each fold that validates, so that none has seen its validation rows.
    """
    parts = []
    for own, (training, validation) in zip(logs, folds.validating, strict=True):
        equations = _Ridge(problem, layer, activation, own, training)
        parts.append((equations, equations.hidden(validation), problem.y[validation]))

    @cache
    def residuals(place: int) -> Array:
        solved = ((*equations.solve(_RIDGES[place]), held, y) for equations, held, y in parts)
        return np.concatenate([held @ last + bias - y for last, bias, held, y in solved])

    def loss(place: int) -> float:
        return float(np.square(residuals(place)).sum()) if 0 <= place < len(_RIDGES) else np.inf

    place = int(np.abs(np.log(_RIDGES) - logs[:, -1].mean()).argmin())  # the Gaussian process's own noise
    for side in (1, -1):
        while loss(place + side) < loss(place):
            place += side
    whole = _Ridge(problem, layer, activation, logs.mean(axis=0), np.arange(len(problem.x)))
    return whole.stack(_RIDGES[place]), residuals(place).astype(np.float32)
