"""Drawing rows: fixed samples, bootstrap samples and mini-batches."""

import numpy as np

from workbench.arrays import Array
from workbench.engine.memory import require_memory
from workbench.engine.problem import Problem


def sample_rows(count: int, limit: int) -> Array:
    """All row numbers, or past `limit` a fixed random sample of them."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))


def bootstrap(problem: Problem, samples: int, share: float, rng: np.random.Generator) -> Array:
    """Row weights [samples, n]: how often each is drawn, with its group, in `share` × n draws."""
    n = len(problem.x)
    require_memory(samples * n / 4, "Use fewer networks.")
    group, groups = problem.splitter.groups, len(problem.splitter)
    counts = np.empty((samples, n), np.uint8)
    for sample in counts:
        problem.progress()
        drawn = rng.integers(groups, size=max(1, round(share * groups)))
        sample[:] = np.bincount(drawn, minlength=groups)[group]
    return counts


class Shuffle:
    """Goes through some rows for ever, in a new order each time round."""

    def __init__(self, rows: Array, rng: np.random.Generator) -> None:
        self._rows = rows
        self._rng = rng
        self._ahead = rows[:0]

    def take(self, count: int) -> Array:
        if len(self._ahead) < count:
            rounds = np.tile(self._rows, (-(-count // len(self._rows)), 1))
            self._ahead = np.concatenate([self._ahead, self._rng.permuted(rounds, axis=1).ravel()])
        taken, self._ahead = self._ahead[:count], self._ahead[count:]
        return taken
