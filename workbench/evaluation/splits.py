"""The one splitter. The hold-out, Compare's folds, a method's inner folds and leave-one-out all ask it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, Self, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Folds
from workbench.engine.ranges import blocks
from workbench.errors import DataError, Option
from workbench.params import Settings, param
from workbench.progress import Progress, silent
from workbench.source import Outlier, Samples, Source
from workbench.tables.copies import joined
from workbench.text import counted

SplitKind: TypeAlias = Literal["random", "group", "time", "test", "none"]

_NEAR = 0.1  # standard deviations of the soft samples in each input, within which two hard ones are repeats
_ROLLED = 0.5  # the latest share of the rows that forward-rolling folds score
_INNER_BLOCK = 0.15  # the share of the rows that each inner fold validates, in time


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

    def kind(self, data: Source) -> SplitKind:
        """How the held-out rows were chosen."""
        if not len(self.test):
            return "none"
        return data.relations.kind if data.test is None else "test"

    def units(self, data: Source) -> Array:
        """What counts as independent, numbered for each held-out row: its group, or its stretch of time."""
        groups, times = data.relations.of(self.test)
        return _numbered(self.test, blocks(times) if groups is None and times is not None else groups)

    def scored_on(self, data: Source) -> str:
        """The held-out rows in words, to follow "on": 15 patients that it never saw."""
        kind, relations, rows = self.kind(data), data.relations, counted(len(self.test), "row")
        if kind == "group":
            later = ", all later than its training rows" * (relations.times is not None)
            return (
                f"{counted(self.units(data).max() + 1, *relations.nouns)} that it never saw ({rows}{later})"
            )
        if kind == "time":
            assert relations.times is not None
            first = self.test[relations.times[self.test].argmin()]
            return f"the latest {rows}, from {relations.when(first)} on"
        return counted(len(self.test), "test row" if kind == "test" else "held-out row")


@dataclass(frozen=True, eq=False)
class Splitter:
    """Rows that belong together are never parted, and classes keep their proportions, however small.

    With `times`, what is held out is later than all that trains, whatever that does to the classes.
    """

    rows: Array  # the row numbers that take part, ascending
    y: Array  # of each, its class index or value
    stratified: bool  # whether `y` holds classes
    groups: Array  # of each, its group from 0; or −1 if it always trains
    times: Array | None = None  # of each; NaN counts as the earliest
    grouped: bool = False  # whether the groups are the data's own, and so may be few and large

    @classmethod
    def of(cls, data: Source, hard_only: bool = False) -> Self:
        """With `hard_only`, soft samples are never held out: they are not the truth."""
        rows, relations = usable_rows(data), data.relations
        y, stratified = data.outcomes[rows], bool(data.target.classes)
        if hard_only:
            return cls(rows, y, stratified, _near_repeats(data.samples(data.schema(rows), rows)))
        groups, times = relations.of(rows)
        return cls(rows, y, stratified, _numbered(rows, groups), times, groups is not None)

    @classmethod
    def within(cls, samples: Samples, y: Array, origins: Array | None, hard_only: bool) -> Self:
        """For a method's own rows, whose targets are `y`. Augmented pictures stay with their `origins`."""
        rows, stratified = np.arange(len(y)), bool(samples.schema.target.classes)
        if hard_only and _has_both(samples.hard):
            return cls(rows, y, stratified, _near_repeats(samples))
        groups = _numbered(rows, samples.groups if origins is None else origins)
        return cls(rows, y, stratified, groups, samples.times, samples.groups is not None)

    def __len__(self) -> int:
        """How many groups can be held out."""
        return len(self._group_y)

    def hold_out(self, share: float, seed: int) -> Split:
        """Unless time decides, every class keeps at least one group to train on."""
        if share and self.times is not None:
            return self._some(self._forward(np.array([1 - share]), seed))[0]
        order = self._shuffled(seed)
        # Evenly spaced picks along groups sorted by class give each class its share, to within one.
        picked = np.diff(np.round(share * np.arange(len(order) + 1))) > 0
        if self.grouped and self.stratified:
            picked = _of_every_class(picked, self._group_y[order].astype(int))
        split = self._sparing(order, picked)
        if not (self.grouped and share) or 0 < len(split.test) <= max(0.5, 2 * share) * len(self.rows):
            return split
        # Few or very unequal groups: the smallest are held out, until they make up about the share.
        order = order[np.argsort(self._sizes[order], kind="stable")]
        ends = np.cumsum(self._sizes[order])[:-1]
        counts = np.argsort(np.abs(ends - share * len(self.rows)), kind="stable")[:20] + 1
        return self._some([self._sparing(order, np.arange(len(order)) < count) for count in counts])[0]

    def deal(self, count: int, seed: int) -> Array:
        """Each row's fold, of `count`; −1 for a row that always trains."""
        return self._per_row(self._shuffled(seed), np.arange(len(self)) % count)

    def folds(self, count: int, seed: int) -> list[Split]:
        """In time they roll forward through the later half, and equal times may leave fewer of them."""
        if self.times is not None:
            return self._some(self._forward(1 - _ROLLED * np.arange(count, 0, -1) / count, seed))
        if len(self) < 2:
            return self._some([])
        fold = self.deal(count, seed)
        return [self._split(fold == number) for number in range(count)]

    def inner_folds(self, count: int, most_rows: int, rng: np.random.Generator) -> Folds:
        """About `most_rows` validate at most, which leaves all the others for every fold to train on."""
        splits = self._inner_forward(count) or self._inner_dealt(count, most_rows, rng)
        validation = [split.test for split in splits]
        if (total := sum(map(len, validation))) > 2 * most_rows and (self.grouped or self.times is not None):
            validation = [part[:: total // most_rows] for part in validation]
        return Folds([split.train for split in splits], validation)

    def _inner_forward(self, count: int) -> list[Split]:
        """Half the copies validate the rows after their own. The rest learn from all rows."""
        if self.times is None or count == 1 or len(self.rows) < 2 * count:
            return []
        back = np.arange(half := -(-count // 2), 0, -1)
        splits = self._forward(1 - min(_INNER_BLOCK, _ROLLED / half) * back, 0)
        return splits and splits + [Split(self.rows, self.rows[:0])] * (count - len(splits))

    def _inner_dealt(self, count: int, most_rows: int, rng: np.random.Generator) -> list[Split]:
        y = self._group_y
        typical = np.median(np.bincount(y)[y]) if self.stratified else count
        if self.grouped:  # two large groups validate better than the training rows would
            count = int(min(count, len(y), typical))
        elif len(y) < 2 * count or typical < count:
            count = 1
        size = min(len(y), max(2 * count, most_rows * len(y) // len(self.rows)))
        chosen, turns = rng.choice(len(y), size, replace=False), np.arange(size)
        if not self.stratified:  # or the first fold would get the lowest value of every round
            turns = turns + rng.integers(count, size=size)[turns // count]
        fold = self._per_row(chosen[np.argsort(y[chosen], kind="stable")], turns % count)
        return [Split(self.rows[(fold != k) | (count == 1)], self.rows[fold == k]) for k in range(count)]

    def _forward(self, shares: Array, seed: int) -> list[Split]:
        """One after each of these rising shares of the rows, tested up to the next. None has an empty part.

        Groups go by their mean time. Their rows on the wrong side of the cut in time are in neither part.
        """
        assert self.times is not None
        known = ~np.isnan(self.times)
        times = np.unique(np.where(known, self.times, -np.inf), return_inverse=True)[1]
        means = np.bincount(self.groups, times) / self._sizes
        places = means[self.groups]
        if np.any(places != times):  # groups that last through the same times must be parted somewhere
            order = self._shuffled(seed)
            places = self._per_row(order[np.argsort(means[order], kind="stable")], np.arange(len(self)))
        starts, first = np.unique(_cuts(places, shares), return_index=True)
        splits = []
        for (start, end), cut in zip(pairwise([*starts, np.inf]), _cuts(times, shares)[first], strict=True):
            tested = (start <= places) & (places < end) & (times >= cut)
            splits.append(Split(self.rows[(places < start) & (times < cut)], self.rows[tested]))
        return [split for split in splits if len(split.train) > 1 and len(split.test)]

    def _some(self, splits: list[Split]) -> list[Split]:
        if splits := [split for split in splits if len(split.test)]:
            return splits
        if self.times is not None:
            raise DataError(
                "Too few rows are later than others to score on them. Choose another time column, or none.",
                Option("time"),
            )
        raise DataError(
            "No group can be held out and leave rows of every class to train on. "
            "Choose another group column, or none.",
            Option("group"),
        )

    def _sparing(self, order: Array, picked: Array) -> Split:
        """With the `picked` of these groups held out, but for the first of any class that has no other."""
        held, places = self._per_row(order, picked) == 1, self._per_row(order, np.arange(len(order)))
        for lacking in np.setdiff1d(self.y, self.y[~held]) if self.stratified else [None] * bool(held.all()):
            own = (self.y == lacking) | (lacking is None)
            if held[own].all():
                held &= places != places[own].min()
        return self._split(held)

    @cached_property
    def _sizes(self) -> Array:
        return np.bincount(self.groups[self.groups >= 0])

    @cached_property
    def _group_y(self) -> Array:
        """Each group's rarest class, so that those with a rare one are spread evenly; or its first value."""
        order = np.arange(len(self.y))
        if self.stratified and self.grouped:
            classes = self.y.astype(int)
            order = np.argsort(np.bincount(classes)[classes], kind="stable")
        groups, first = np.unique(self.groups[order], return_index=True)
        return np.asarray(self.y[order[first[groups >= 0]]])

    def _shuffled(self, seed: int) -> Array:
        """The groups by class and, to within a factor of two, by falling size; shuffled within those."""
        groups = np.random.default_rng(seed).permutation(len(self))
        sizes = np.log2(self._sizes[groups]).round() * self.grouped
        return groups[np.lexsort((-sizes, self._group_y[groups] * self.stratified))]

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
    """The data's own test rows if it has any, and otherwise a share that obeys its groups and times."""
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


def _numbered(rows: Array, groups: Array | None) -> Array:
    return np.arange(len(rows)) if groups is None else np.unique(groups, return_inverse=True)[1]


def _of_every_class(picked: Array, classes: Array) -> Array:
    """A class that could spare a group and has none picked takes a pick from the class with the most."""
    picked = picked.copy()
    for rare in np.setdiff1d(np.flatnonzero(np.bincount(classes) > 1), classes[picked]):
        if (picks := np.bincount(classes[picked], minlength=1)).max() > 1:
            picked[np.flatnonzero(picked & (classes == picks.argmax()))[-1]] = False
            picked[np.flatnonzero(classes == rare)[-1]] = True
    return picked


def _cuts(values: Array, shares: Array) -> Array:
    """For each share, the value below which the nearest to that share of them lie, but never none."""
    distinct, counts = np.unique(values, return_counts=True)
    below = np.cumsum(counts)[:-1] / len(values)
    if not len(below):
        return np.full(len(shares), np.inf)
    return np.asarray(distinct[1 + np.searchsorted((below[1:] + below[:-1]) / 2, shares)])


def _has_both(hard: Array | None) -> bool:
    return hard is not None and 0 < hard.mean() < 1


def _near_repeats(samples: Samples) -> Array:
    """Hard samples in one place form a group, as do those of one ID: each would give the others away."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    assert samples.hard is not None
    x, spread = samples.x[samples.hard], np.full(samples.x.shape[1], 1e-3)  # other categories are never near
    for j in samples.numeric:
        spread[j] = np.ma.masked_invalid(samples.x[~samples.hard, j]).std() or 1
    places = np.nan_to_num(x / spread, nan=1e12, posinf=1e12, neginf=1e12)
    places, place = np.unique(places, axis=0, return_inverse=True)
    # Many samples all have near neighbours, so there the limit is half of what an even spread would leave.
    inputs = max(len(samples.numeric), 1)
    radius = min(_NEAR * np.sqrt(inputs), np.sqrt(3) / len(places) ** (1 / inputs))
    pairs = KDTree(places).query_pairs(radius, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(places),) * 2)
    near = connected_components(links, directed=False)[1][place.ravel()]
    first = np.unique(near, return_index=True)[1][near]
    if samples.groups is not None:
        # Of so few samples, one place may well hold most.
        first = joined(samples.groups[samples.hard], first, max(0.75 * len(near), np.bincount(near).max()))
    groups = np.full(len(samples.y), -1)
    groups[samples.hard] = np.unique(first, return_inverse=True)[1]
    return groups
