"""Fitness: individuals' residuals on the validation rows."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.memory import require_memory
from workbench.engine.networks.backprop import Passes
from workbench.engine.networks.population import Networks, Shape
from workbench.engine.networks.rows import Rows
from workbench.engine.problem import Folds, OutOfFold


@dataclass(frozen=True, eq=False)
class Residuals:
    values: Array  # [p, outputs × rows]: each individual's answers less the targets
    targets: Array  # [outputs, rows]

    def __getitem__(self, members: Array) -> "Residuals":
        return Residuals(self.values.take(members, axis=0), self.targets)

    def __add__(self, other: "Residuals") -> "Residuals":
        return Residuals(np.concatenate([self.values, other.values]), self.targets)

    @property
    def errors(self) -> Array:
        """Each individual's mean squared error; huge for one that has diverged."""
        squares = np.vecdot(self.values, self.values)
        return np.asarray(np.fmin(squares / self.targets.size, 1e30), np.float64)

    @property
    def loss(self) -> float:
        """The mean squared error of the individuals' mean."""
        total = self.values.sum(axis=0)
        return float(total @ total / (len(self.values) ** 2 * total.size))

    def out_of_fold(self, folds: Folds, classes: int) -> OutOfFold | None:
        """Of the individuals' mean. Two classes that share an output get one each."""
        if folds.copies == 1:
            return None
        mean = (self.values.mean(axis=0).reshape(self.targets.shape) + self.targets).T
        outputs = np.hstack([1 - mean, mean]) if mean.shape[1] < classes else mean
        return OutOfFold(np.concatenate(folds.validation), outputs)

    @property
    def mistakes(self) -> float:
        """The error rate of the individuals' mean, for classes."""
        mean = self.values.mean(axis=0).reshape(self.targets.shape)
        if len(mean) == 1:
            return float(np.mean(np.abs(mean) > 0.5))
        return float(np.mean((mean + self.targets).argmax(axis=0) != self.targets.argmax(axis=0)))


class Validator:
    """Each copy of an individual answers for its own fold."""

    def __init__(self, rows: Rows, shape: Shape, folds: Folds) -> None:
        self._progress = rows.problem.progress
        # The folds are padded to one length, so that all copies go through one product.
        sizes = np.array([len(part) for part in folds.validation])
        self._real = np.flatnonzero(np.arange(sizes.max()) < sizes[:, None])
        x = rows.inputs(np.stack([np.resize(part, sizes.max()) for part in folds.validation]))
        self._x = x.swapaxes(1, 2).copy().swapaxes(1, 2)  # input by input, as the first product reads them
        self._targets = rows.problem.targets(np.concatenate(folds.validation), shape.outputs)

    def __call__(self, networks: Networks) -> Residuals:
        shape, (copies, rows, _) = networks.shape, self._x.shape
        numbers = 6 * len(networks) * self._targets.size + copies * rows * sum(shape.hidden)
        require_memory(numbers, "Use fewer or smaller networks.")
        outputs: Array = np.empty((len(networks), shape.outputs, copies, rows), np.float32)
        for block in networks.blocks():
            for part in block.parts(rows):
                self._progress()
                passes = Passes([layer[:, part] for layer in block.layers], block.activation, shape.link)
                outputs[block.members[part]] = passes.forward(self._x).transpose(1, 2, 0, 3)
        outputs = outputs.reshape(len(networks), shape.outputs, -1)
        if len(self._real) < outputs.shape[2]:
            outputs = outputs.take(self._real, axis=2)
        outputs -= self._targets
        return Residuals(outputs.reshape(len(networks), -1), self._targets)
