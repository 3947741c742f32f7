"""The squared error of linear units, from sums over the rows that are taken once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.model.steps import Step, apply_steps
from workbench.progress import Progress

_BLOCK_NUMBERS = 1_000_000
_BLOCK_ROWS = 4096
_SHARPNESSES = np.geomspace(0.5, 40, 20)


@dataclass(frozen=True, eq=False)
class Blocks:
    """Rows after some steps, a block at a time, so that a large table is never copied whole."""

    x: Array
    steps: tuple[Step, ...]
    progress: Progress

    def __iter__(self) -> Iterator[Array]:
        size = min(max(1, _BLOCK_NUMBERS // self.x.shape[1]), _BLOCK_ROWS)
        for start in range(0, len(self.x), size):
            self.progress()
            block = self.x[start : start + size]
            yield apply_steps(self.steps, block).astype(np.float64, copy=False)

    @property
    def width(self) -> int:
        return int(apply_steps(self.steps, self.x[:1]).shape[1])


@dataclass(frozen=True, eq=False)
class SquaredError:
    """One unit per class, each with the target 1 on its own rows and 0 elsewhere."""

    gram: Array  # [m, m]: the mean products of the inputs, the last of which is the constant 1
    moments: Array  # [classes, m]: the mean products of each unit's target and the inputs

    @classmethod
    def of(cls, rows: Blocks, y: Array, classes: int) -> "SquaredError":
        gram, moments, start = np.zeros((rows.width + 1,) * 2), np.zeros((classes, rows.width + 1)), 0
        for inputs in rows:
            block = np.pad(inputs, ((0, 0), (0, 1)), constant_values=1)
            gram += block.T @ block
            moments += (np.arange(classes)[:, None] == y[start : start + len(block)]) @ block
            start += len(block)
        return cls(gram / len(y), moments / len(y))

    def __call__(self, weights: Array) -> Array:
        """The mean squared error [classes, individuals] of weights [classes, individuals, m]."""
        quadratic = np.einsum("cim,cim->ci", weights @ self.gram - 2 * self.moments[:, None], weights)
        return np.asarray(np.maximum(quadratic + self.moments[:, -1:], 0))


def whitening(rows: Blocks, most: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """A matrix and an offset that map rows to at most `most` uncorrelated inputs of unit variance."""
    count, width = len(rows.x), rows.width
    mean = np.sum([block.sum(axis=0) for block in rows], axis=0) / count
    # Scaled first, so that a column with one wild value is not mistaken for a constant.
    spread = np.sqrt(np.sum([np.square(block - mean).sum(axis=0) for block in rows], axis=0) / count)
    spread[spread == 0] = 1
    basis = np.eye(width) if width <= 2 * most else rng.standard_normal((width, 2 * most))
    # Where there are too many columns to decompose, subspace iteration finds the leading directions.
    for _ in range(1 if width <= 2 * most else 4):
        frame, basis = np.linalg.qr(basis)[0], np.zeros_like(basis)
        for inputs in rows:
            block = (inputs - mean) / spread
            basis += block.T @ (block @ frame) / count
    variances, directions = np.linalg.eigh(frame.T @ basis)
    variances, directions = variances[::-1][:most], directions[:, ::-1][:, :most]
    real = variances > 1e-9  # the rest is the rounding of float32 features
    matrix = frame @ directions[:, real] / np.sqrt(variances[real]) / spread[:, None]
    matrix = matrix if real.any() else np.zeros((width, 1))
    return matrix, -mean @ matrix


def leverages(x: Array, gram: Array) -> Array:
    """How strongly each row pulls a least-squares fit to itself, times the number of rows."""
    rows = np.pad(x, ((0, 0), (0, 1)), constant_values=1)
    return np.asarray(((rows @ np.linalg.pinv(gram, 1e-10, hermitian=True)) * rows).sum(axis=1))


def sharpness(outputs: Array, y: Array, leverage: Array) -> float:
    """The factor on outputs [classes, n] under which their softmax has the least log loss.

    Each row's own pull on the fit is taken out first, since training rows alone would make it overconfident.
    """
    targets = np.arange(len(outputs))[:, None] == y
    outputs = targets - (targets - outputs) / (1 - leverage.clip(0, 0.8))
    logits = (_SHARPNESSES[:, None, None] * (outputs - outputs.max(axis=0))).astype(np.float32)
    # As in Platt scaling, a row's worth of doubt keeps separable classes from getting certainty.
    doubt = 1 / (len(y) + 2)
    expected = (1 - doubt) * targets + doubt / len(outputs)
    losses = np.log(np.exp(logits).sum(axis=1)).sum(axis=1) - (logits * expected).sum(axis=(1, 2))
    return float(_SHARPNESSES[losses.argmin()])
