"""The training rows as networks read them."""

from copy import copy

import numpy as np

from workbench.arrays import Array
from workbench.engine.memory import keep_heap
from workbench.engine.networks.embedding import Embedding
from workbench.engine.networks.population import Shape
from workbench.engine.problem import Problem
from workbench.model.ensemble import Link
from workbench.model.steps import apply_steps

_KEPT_NUMBERS = 10_000_000


class Rows:
    """Inputs with a leading column of ones and trailing bins. Large tables are encoded as they are read."""

    def __init__(self, problem: Problem, embedding: Embedding | None = None) -> None:
        keep_heap()
        problem.progress()
        self.problem = problem
        self._steps = embedding.fit(problem) if embedding else ((), ())
        self._plain, inputs = (apply_steps(steps, problem.x[:1]).shape[1] for steps in self._steps)
        self.width = 1 + inputs
        fits = len(self) * self.width <= _KEPT_NUMBERS
        self._kept = np.ascontiguousarray(self._encode(problem.x)) if fits else None

    def of(self, problem: Problem) -> "Rows":
        """Other rows in the same embedding."""
        other = copy(self)
        other.problem, other._kept = problem, None
        return other

    def __len__(self) -> int:
        return len(self.problem.x)

    def shape(self, *hidden: int, link: Link = "softmax") -> Shape:
        classes, bins = self.problem.classes, self.width - 1 - self._plain
        return Shape(self._plain, bins, hidden, classes, link if classes else "identity", self._steps)

    def inputs(self, index: Array) -> Array:
        """A new array [*index.shape, width]."""
        if self._kept is not None:
            return self._kept.take(index, axis=0)
        return self._encode(self.problem.x.take(index.ravel(), axis=0)).reshape(*index.shape, -1)

    def _encode(self, x: Array) -> Array:
        inputs = np.empty((len(x), self.width), np.float32, "F")  # the order in which bins are made
        inputs[:, 0] = 1
        inputs[:, 1:] = apply_steps(self._steps[1], x)
        return inputs
