"""A network whose hidden layer is drawn at random, and whose output layer is solved by ridge regression.

Where a target has little noise, the exact solution is closer than a few hundred gradient steps come.
"""

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Folds, Problem
from workbench.engine.sampling import sample_rows
from workbench.model.arithmetic import activate
from workbench.model.ensemble import Activation, Stack

_NODES, _ROWS_A_NODE = (256, 1024), 4
_NUMBERS = 8_000_000  # of hidden activations; more rows than that are sampled
_RIDGES = 2.0, 0.1, 3e-3, 1e-4  # for activations whose variances sum to 1
_GAPS = 8
_CONSTANT = 3.0  # the input of the bias: larger than the others, so that the ridge hardly shrinks it


def random_layer(
    problem: Problem, relevance: Array, sharpness: float, fan_in: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Weights [nodes, inputs] and biases of nodes that each turn near some training row.

    A node reads all inputs, each as strongly as its `relevance`, or `fan_in` of them, drawn by it.
    """
    x = problem.x
    nodes = int(np.clip(len(x) // _ROWS_A_NODE, *_NODES))
    rows, weights = x[rng.integers(len(x), size=nodes)], rng.standard_normal((nodes, x.shape[1]))
    if fan_in:
        keys = np.log(relevance * rows.std(axis=0) + 1e-12) + rng.gumbel(size=weights.shape)
        weights *= (-keys).argsort(axis=1).argsort(axis=1) < fan_in
    else:
        weights *= relevance / relevance.max()
    variances = (rows @ weights.T).var(axis=0)
    variances = variances[:, None] if fan_in else variances.mean()
    weights *= sharpness / np.sqrt(np.where(variances > 1e-9, variances, 1))
    # Nothing would keep nodes from bending between the few levels of a designed experiment's input.
    ordered = np.sort(x[sample_rows(len(x), 5000), : problem.measured], axis=0)
    weights[:, : problem.measured] *= np.minimum(
        np.count_nonzero(np.diff(ordered, axis=0), axis=0) / _GAPS, 1
    )
    biases = rng.normal(-np.vecdot(rows, weights), 0.3)
    return weights.astype(np.float32), biases.astype(np.float32)


def solved_network(
    problem: Problem,
    folds: Folds,
    layer: tuple[Array, Array],
    activation: Activation,
    rng: np.random.Generator,
) -> tuple[Stack, Array]:
    """One network for all rows, and out-of-fold residuals, at the ridge that makes those least."""
    weights, biases = layer

    def hidden(rows: Array) -> Array:
        problem.progress()
        return activate(problem.x[rows].astype(np.float64) @ weights.T + biases, activation)

    rows = rng.permutation(len(problem.x))[: _NUMBERS // max(weights.shape)]
    values, y = hidden(rows), problem.y[rows]
    centre, scale = values.mean(axis=0), np.sqrt(values.var(axis=0).sum()) + 1e-9

    def design(values: Array) -> Array:
        return np.column_stack([(values - centre) / scale, np.full(len(values), _CONSTANT)])

    def equations(part: Array | slice) -> Array:
        problem.progress()
        own = np.column_stack([values[part], y[part]])
        return np.asarray(own.T @ own)[:-1]

    def solve(equations: Array, ridge: float) -> Array:
        problem.progress()
        return np.linalg.solve(equations[:, :-1] + ridge * np.eye(len(equations)), equations[:, -1])

    values = design(values)
    whole = equations(slice(None))
    parts = [
        (whole - equations(~np.isin(rows, training)), design(hidden(validation)), problem.y[validation])
        for training, validation in zip(folds.training, folds.validation, strict=True)
        if len(validation)
    ]
    best, kept = np.array([np.inf]), _RIDGES[0]
    for ridge in _RIDGES:
        residuals = np.concatenate([held @ solve(own, ridge) - truth for own, held, truth in parts])
        if residuals @ residuals > best @ best:
            break
        best, kept = residuals, ridge
    solution = solve(whole, kept)
    last = (solution[:-1] / scale).astype(np.float32)
    bias = np.full((1, 1), _CONSTANT * solution[-1] - last @ centre, np.float32)
    stack = Stack((weights[None], last[None, None]), (biases[None], bias), activation, "identity")
    return stack, best.astype(np.float32)
