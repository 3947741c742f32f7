"""Which rows each network learns from, and which it is judged on."""

import numpy as np

from workbench.arrays import Array
from workbench.engine.memory import require_memory
from workbench.engine.problem import Problem

JUDGED_ROWS = 4000
LARGE_TABLE = 16_000  # from here on, more than two copies cost time that longer training spends better
_JUDGED_NUMBERS = 10_000_000


def sample_rows(count: int, limit: int) -> Array:
    """All row numbers, or past `limit` a fixed random sample of them."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))


class Folds:
    """Copy c of an individual is judged on fold c, and learns from all other rows.

    With one fold, or too few rows to spare any, there is one copy, judged on the rows that it learns from.
    """

    def __init__(self, problem: Problem, folds: int, rng: np.random.Generator) -> None:
        n = len(problem.x)
        # A sample is a row, or all the copies of one picture.
        if problem.groups is None:
            y, sample = problem.y, np.arange(n)
        else:
            _, first, sample = np.unique(problem.groups, return_index=True, return_inverse=True)
            y = problem.y[first]
        folds = min(folds, 2) if len(y) >= LARGE_TABLE else folds
        typical = np.median(np.bincount(y)[y]) if problem.classes else folds
        self.copies = folds if len(y) >= 2 * folds and typical >= folds else 1

        rows = min(JUDGED_ROWS, _JUDGED_NUMBERS // (problem.x.shape[1] + 20 * problem.outputs))
        # The few samples that judge a large table leave all the others for every copy to learn from.
        chosen = rng.choice(len(y), min(len(y), max(2 * self.copies, rows * len(y) // n)), replace=False)
        fold = np.full(len(y), -1, np.int8)
        fold[chosen] = _deal(y[chosen], self.copies, problem.classes, rng)
        fold = fold[sample]
        self.judged = [np.flatnonzero(fold == copy) for copy in range(self.copies)]
        self.learned = [np.flatnonzero((fold != copy) | (self.copies == 1)) for copy in range(self.copies)]


def _deal(y: Array, folds: int, classes: int, rng: np.random.Generator) -> Array:
    """A fold for each of `y`, which is in random order, with classes or values spread evenly."""
    turns = np.arange(len(y))
    if not classes:  # or the first fold would get the lowest value of every round
        turns = turns + rng.integers(folds, size=len(y))[turns // folds]
    fold = np.empty(len(y), np.int8)
    fold[np.argsort(y, kind="stable")] = turns % folds
    return fold


def bootstrap(problem: Problem, samples: int, share: float, rng: np.random.Generator) -> Array:
    """Row weights [samples, n]: how often each row is drawn, of `share` × n draws with replacement."""
    n = len(problem.x)
    require_memory(samples * n / 4, "Use fewer networks.")
    group = np.arange(n) if problem.groups is None else np.unique(problem.groups, return_inverse=True)[1]
    groups = int(group.max()) + 1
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
