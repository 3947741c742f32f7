"""Kernel ridge regression on labels, which predicts every row from all the others in one product."""

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.distances import row_blocks, squared_distances

# A broad kernel and a narrow one: the squared width, in median squared distances, and the ridge.
_BROAD, _NARROW = (2.0, 0.05), (0.3, 0.2)
_CLEAN = 0.2  # the squared error of labels that need no more ridge than that


class KernelRidge:
    def __init__(self, x: Array, weights: Array, width: float, ridge: float) -> None:
        self._x, self._width = x.astype(np.float64), width
        distances = squared_distances(self._x, self._x)
        self._unit = float(np.median(distances[distances > 1e-9])) if distances.max() > 1e-9 else 1.0
        self._inverse = np.linalg.inv(self._kernel(self._x) + np.diag(ridge / weights))
        self._others = (np.eye(len(x)) - self._inverse / self._inverse.diagonal()).astype(np.float32)

    def _kernel(self, x: Array) -> Array:
        near = np.exp(squared_distances(x, self._x) / (-self._unit * self._width))
        return np.asarray(1 + x @ self._x.T / self._unit + near)

    def left_out(self, labels: Array) -> Array:
        """For `labels` [..., n], what the fit without each row gives for it."""
        return np.asarray((labels.reshape(-1, len(self._x)) @ self._others).reshape(labels.shape))

    def at(self, x: Array, labels: Array) -> Array:
        """What the fit to `labels` [..., n] gives for other rows."""
        weights = labels @ self._inverse
        blocks = row_blocks(len(x), len(self._x))
        return np.concatenate([weights @ self._kernel(x[block]).T for block in blocks], axis=-1)


def broad_and_narrow(x: Array, labels: Array, weights: Array) -> tuple[list[KernelRidge], float]:
    """Two fits for `labels` [classes, n], and the factor on their ridges: overlapping classes need more."""
    narrow = KernelRidge(x, weights, *_NARROW)
    error = np.square(narrow.left_out(labels) - labels).sum(axis=0).mean()
    factor = float(np.clip((error / _CLEAN / (2 - 2 / len(labels))) ** 4, 1, 20))
    if factor > 1:
        narrow = KernelRidge(x, weights / factor, *_NARROW)
    return [KernelRidge(x, weights / factor, *_BROAD), narrow], factor
