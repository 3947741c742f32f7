"""How much training a problem gets. Settings state what a small table of classes gets."""

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Problem

_SMALL_TABLE = 1000


def steps_for(problem: Problem, steps: int) -> int:
    """More for many rows; and for values, which need a closer fit than a class boundary does."""
    size = _size(problem)
    least = 1 if problem.classes else 4 * size**0.4
    return round(steps * float(min(max(size**0.75, least), 40)))


def bins_for(problem: Problem, bins: int) -> int:
    """Many rows can place finer thresholds."""
    return round(bins * float(_size(problem) ** 0.75))


def batch_for(problem: Problem, batch: int) -> int:
    return round(batch * float(np.clip((_size(problem) / 2.5) ** 0.5, 1, 6)))


def hidden_for(problem: Problem) -> int:
    """Fewer nodes than classes would be a bottleneck."""
    by_rows = 16 * round(float(np.clip(2 * _size(problem) ** 0.25, 2, 4)))
    return max(by_rows, min(problem.classes, 128))


def _size(problem: Problem) -> float:
    return max(len(problem.x) / _SMALL_TABLE, 1)


def schedule(rate: float, steps: int) -> Array:
    """A rate for each step: a short rise to `rate`, then a straight fall towards 0."""
    time = (np.arange(steps) + 0.5) / steps
    return np.asarray(rate * np.minimum(time / 0.1, (1 - time) / 0.9))
