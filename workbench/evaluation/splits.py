"""The one splitter. The hold-out, Compare's folds, a method's inner folds and leave-one-out all ask it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Folds
from workbench.errors import DataError
from workbench.params import Settings, param
from workbench.progress import Progress, silent
from workbench.source import Outlier, Samples, Source

_NEAR = 0.02  # standard deviations of the soft samples, within which two hard ones are one measurement


@dataclass(frozen=True, kw_only=True)
class Holdout(Settings):
    holdout: float = param(
        0.25,
        "Held-out share",
        "The share of rows kept from training, to score it. 0 trains on all.",
        high=0.9,
    )
    refit: bool = param(
        True,
        "Refit on all rows",
        "After scoring, train again on all rows, for the model that predicts and is exported.",
    )
    split_seed: int = param(
        0,
        "Split seed",
        "Draws the held-out rows. Runs that share it are scored on the same rows.",
        high=2**31 - 1,
        advanced=True,
    )


@dataclass(frozen=True, eq=False)
class Split:
    """Ascending row numbers."""

    train: Array
    test: Array

    def samples(self, data: Source) -> tuple[Samples, Samples]:
        """The training and the held-out samples, both as a model of the training rows reads them."""
        schema = data.schema(self.train)
        return data.samples(schema, self.train), data.samples(schema, self.test)


@dataclass(frozen=True, eq=False)
class Splitter:
    """Rows that belong together are never parted, and classes keep their proportions, however small."""

    rows: Array  # the row numbers that take part, ascending
    y: Array  # of each, its class index or value
    stratified: bool  # whether `y` holds classes
    groups: Array  # of each, its group from 0; or −1 if it always trains

    @classmethod
    def of(cls, data: Source, hard_only: bool = False) -> Self:
        """With `hard_only`, soft samples are never held out: they are not the truth."""
        rows = usable_rows(data)
        groups = _near_repeats(data.samples(data.schema(rows), rows)) if hard_only else np.arange(len(rows))
        return cls(rows, data.outcomes[rows], bool(data.target.classes), groups)

    @classmethod
    def within(cls, samples: Samples, y: Array, origins: Array | None, hard_only: bool) -> Self:
        """For a method's own rows, whose targets are `y`. Augmented pictures stay with their `origins`."""
        rows = np.arange(len(y))
        groups = rows if origins is None else np.unique(origins, return_inverse=True)[1]
        if hard_only and _has_both(samples.hard):
            groups = _near_repeats(samples)
        return cls(rows, y, bool(samples.schema.target.classes), groups)

    def __len__(self) -> int:
        """How many groups can be held out."""
        return len(self._group_y)

    def hold_out(self, share: float, seed: int) -> Split:
        """Every class keeps at least one group to train on."""
        order, strata = self._shuffled(seed)
        # Evenly spaced picks along groups sorted by class give each class its share, to within one.
        picked = np.diff(np.round(share * np.arange(len(order) + 1))) > 0
        _, first, sizes = np.unique(strata, return_index=True, return_counts=True)
        picked[first[np.add.reduceat(picked, first, dtype=int) == sizes]] = False
        return self._split(self._per_row(order, picked) == 1)

    def deal(self, count: int, seed: int) -> Array:
        """Each row's fold, of `count`; −1 for a row that always trains."""
        return self._per_row(self._shuffled(seed)[0], np.arange(len(self)) % count)

    def folds(self, count: int, seed: int) -> list[Split]:
        fold = self.deal(count, seed)
        return [self._split(fold == number) for number in range(count)]

    def inner_folds(self, count: int, most_rows: int, rng: np.random.Generator) -> Folds:
        """At most `most_rows` validate, which leaves all the others for every fold to train on."""
        y = self._group_y
        typical = np.median(np.bincount(y)[y]) if self.stratified else count
        count = count if len(y) >= 2 * count and typical >= count else 1
        size = min(len(y), max(2 * count, most_rows * len(y) // len(self.rows)))
        chosen, turns = rng.choice(len(y), size, replace=False), np.arange(size)
        if not self.stratified:  # or the first fold would get the lowest value of every round
            turns = turns + rng.integers(count, size=size)[turns // count]
        fold = self._per_row(chosen[np.argsort(y[chosen], kind="stable")], turns % count)
        return Folds(
            training=[self.rows[(fold != number) | (count == 1)] for number in range(count)],
            validation=[self.rows[fold == number] for number in range(count)],
        )

    @cached_property
    def _group_y(self) -> Array:
        """That of each group's first row."""
        groups, first = np.unique(self.groups, return_index=True)
        return np.asarray(self.y[first[groups >= 0]])

    def _shuffled(self, seed: int) -> tuple[Array, Array]:
        """The groups, sorted by class and shuffled within each, and their classes."""
        groups = np.random.default_rng(seed).permutation(len(self))
        strata = self._group_y[groups] if self.stratified else np.zeros(len(groups))
        order = np.argsort(strata, kind="stable")
        return groups[order], strata[order]

    def _per_row(self, groups: Array, numbers: Array) -> Array:
        """The number of each row's group; −1 where that is not among `groups`."""
        table = np.full(len(self) + 1, -1)
        table[groups] = numbers
        return np.asarray(table[self.groups])

    def _split(self, held: Array) -> Split:
        return Split(self.rows[~held], self.rows[held])


def usable_rows(data: Source) -> Array:
    return np.flatnonzero(~np.isnan(data.outcomes))


def hold_out(data: Source, settings: Holdout) -> Split:
    """The data's own test rows if it has any, and otherwise a random share."""
    if data.test is None or settings.holdout == 0:
        return Splitter.of(data).hold_out(settings.holdout, settings.split_seed)
    rows = usable_rows(data)
    split = Split(rows[~data.test[rows]], rows[data.test[rows]])
    if not len(split.train):
        raise DataError("Every row with a target is a test row, so none is left to train on.")
    return split


def is_multi_fidelity(data: Source) -> bool:
    return data.hard is not None and _has_both(data.hard[usable_rows(data)])


def scored(data: Source, rows: Array) -> Array:
    """Those of `rows` that count: a soft sample is not the truth, so a score on it would mislead."""
    return np.asarray(rows[data.hard[rows]]) if data.hard is not None and is_multi_fidelity(data) else rows


def unscored(data: Source, rows: Array, progress: Progress = silent) -> list[Outlier]:
    """The outliers among held-out `rows` that would decide a score. A wrong class is only one error."""
    if data.target.task != "regression" or not len(rows):
        return []
    return [found for found in data.outliers(progress) if found.row in rows]


def other_rows(rows: Array, outliers: Sequence[Outlier]) -> Array:
    return np.asarray(rows[~np.isin(rows, [found.row for found in outliers])])


def _has_both(hard: Array | None) -> bool:
    return hard is not None and 0 < hard.mean() < 1


def _near_repeats(samples: Samples) -> Array:
    """Hard samples in one place form a group, since each would give the others away."""
    from scipy.spatial import KDTree

    assert samples.hard is not None
    x, spread = samples.x[samples.hard], np.ones(samples.x.shape[1])
    for j in samples.numeric:
        spread[j] = np.ma.masked_invalid(samples.x[~samples.hard, j]).std() or 1
    places = np.nan_to_num(x / spread, nan=1e12, posinf=1e12, neginf=1e12)
    first = list(map(min, KDTree(places).query_ball_point(places, _NEAR)))
    groups = np.full(len(samples.y), -1)
    groups[samples.hard] = np.unique(first, return_inverse=True)[1]
    return groups
