"""How far a target moves with each input: automatic relevance determination, by a Gaussian process."""

import numpy as np
from scipy.linalg import lapack

from workbench.arrays import Array
from workbench.engine.problem import Folds, Problem

_ROWS, _ROWS_A_DRAWN_ROW = (128, 320), 12
_FIRST_STEPS, _FURTHER_STEPS, _RATE = 18, 12, 0.5
_PRIOR = 0.1  # the precision with which the logarithms of the inputs' relevance are held together


def fitted_relevance(problem: Problem, folds: Folds, start: Array | None, rng: np.random.Generator) -> Array:
    """For each fold that validates, from its training rows, and going on from `start` if there is one.

    They are logarithms: of each input's inverse length scale, and last of the ratio of noise to signal.
    """
    inputs, rows = problem.x.shape[1], [training for training, _ in folds.validating]
    steps = _FIRST_STEPS if start is None else _FURTHER_STEPS
    if start is None:
        start = np.tile([*[-0.5 * np.log(inputs) - 0.5] * inputs, -3], (len(rows), 1))
    return np.array([_climbed(problem, own, logs, steps, rng) for own, logs in zip(rows, start, strict=True)])


def _climbed(problem: Problem, rows: Array, start: Array, steps: int, rng: np.random.Generator) -> Array:
    """Adam climbs the marginal likelihood of a Matérn 5/2 kernel, on a new sample of `rows` at each step."""
    size = int(np.clip(len(rows) // _ROWS_A_DRAWN_ROW, *_ROWS))
    logs, mean, square = start, 0 * start, 0 * start
    for step in range(1, steps + 1):
        problem.progress()
        drawn = rng.permutation(rows)[:size]
        gradient = _gradient(problem.x[drawn] * np.exp(logs[:-1]), problem.y[drawn], np.exp(logs[-1]))
        gradient[:-1] += _PRIOR * len(drawn) / len(rows) * (logs[:-1] - logs[:-1].mean())
        mean, square = 0.5 * mean + 0.5 * gradient, 0.7 * square + 0.3 * gradient**2
        move = mean / (1 - 0.5**step) / (np.sqrt(square / (1 - 0.7**step)) + 0.1)
        move[-1] *= 2  # it is of a variance
        logs = (logs - _RATE * min(1, 2.5 * (1 - (step - 1) / steps)) * move).clip(-14, 3)
    return logs


def _gradient(z: Array, y: Array, noise: float) -> Array:
    """Of the negative log likelihood, at the signal's variance that suits `y` best."""
    z = z - z.mean(axis=0)
    norms = np.vecdot(z, z)
    distances = np.sqrt((norms[:, None] + norms - z @ (2 * z.T)).clip(0))
    np.fill_diagonal(distances, 0)
    falls = np.exp(-distances) / 3
    slopes = (1 + distances) * falls
    kernel = 3 * slopes + distances**2 * falls
    np.fill_diagonal(kernel, 1 + noise)
    half = lapack.dpotri(lapack.dpotrf(kernel.T, overwrite_a=True)[0], overwrite_c=True)[0]
    inverse = half + half.T
    np.fill_diagonal(inverse, half.diagonal())
    solved = inverse @ y
    inverse -= np.outer(solved, solved * len(y) / (solved @ y + 1e-30))
    slopes *= inverse
    return np.append((slopes @ z * z).sum(axis=0) - slopes.sum(axis=1) @ z**2, inverse.trace() * noise / 2)
