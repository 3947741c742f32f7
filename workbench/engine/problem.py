"""What a method is given to learn from, and how its rows are split."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from workbench.arrays import Array
from workbench.model.ensemble import Ensemble
from workbench.progress import Progress, silent

_LARGE_TABLE = 16_000  # from here on, more than two copies cost time that longer training spends better
_VALIDATION_ROWS = 4000
_VALIDATION_NUMBERS = 10_000_000


@dataclass(frozen=True, eq=False)
class Folds:
    """Copy c of an individual learns from the rows `training[c]`, and predicts `validation[c]`.

    With one fold, or too few rows to spare any, there is one copy, which predicts rows that it learns from.
    """

    training: list[Array]
    validation: list[Array]

    @property
    def copies(self) -> int:
        return len(self.training)

    @property
    def validating(self) -> list[tuple[Array, Array]]:
        """The training and validation rows of the copies that have both. With a time column, half do."""
        return [pair for pair in zip(self.training, self.validation, strict=True) if len(pair[1])]


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """An ensemble's outputs for some of a problem's rows, each from the members that did not train on it."""

    rows: Array  # [n]
    outputs: Array  # [n, classes], or standardised values [n, 1]


class RowSplitter(Protocol):
    """What a method may ask of `evaluation.splits.Splitter`."""

    @property
    def groups(self) -> Array: ...

    @property
    def times(self) -> Array | None: ...

    def __len__(self) -> int: ...

    def deal(self, count: int, seed: int) -> Array: ...

    def inner_folds(self, count: int, most_rows: int, rng: np.random.Generator) -> Folds: ...


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows only. A method that needs validation rows asks `folds` for them."""

    x: Array  # float32 [n, d], without missing values, of about unit scale; d is at least 1
    y: Array  # [n]: int64 class indices, or standardised float64 values
    classes: int  # 0 for regression; a class may have no row here
    splitter: RowSplitter
    measured: int = 0  # how many leading columns are a table's standardised numbers; the rest are not binned
    hard: Array | None = None  # bool [n]
    # With these, x [n, matchers × classes] is each one's out-of-fold similarity to each class.
    matchers: tuple[str, ...] = ()
    threads: int = 1  # how many may be used; the result must not depend on it
    progress: Progress = silent  # call it inside a long generation, so that Stop is prompt
    flags: int = 0  # how many columns after the measured ones are 1 where an input was missing
    # Where curves are drawn: takes an ensemble from within the first generation, after that share of it.
    watch: Callable[[float, Ensemble, OutOfFold | None], None] | None = None
    earlier: Any = None  # the `detail` of a shorter run of just this, which a method may take work over from
    levels: Array | None = None  # [n], rising with fidelity, where the soft samples have several levels
    noise: Array | None = None  # [n], where stated: the standard deviation of `y`, or NaN

    @property
    def outputs(self) -> int:
        return self.classes or 1

    def targets(self, index: Array, outputs: int) -> Array:
        """[..., outputs, rows] for an `index` [..., rows]. A lone output stands for the last class."""
        y, classes = self.y[index][..., None, :], self.classes
        return np.asarray(y == np.arange(classes - outputs, classes)[:, None] if classes else y, np.float32)

    def folds(self, count: int, rng: np.random.Generator) -> Folds:
        rows = min(_VALIDATION_ROWS, _VALIDATION_NUMBERS // (self.x.shape[1] + 20 * self.outputs))
        return self.splitter.inner_folds(
            min(count, 2) if len(self.splitter) >= _LARGE_TABLE else count, rows, rng
        )
