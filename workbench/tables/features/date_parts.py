"""Which parts of a date the training rows support: those that help a quick regression on later rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.arrays import Array
from workbench.model.table_ops import append_waves, append_weekday
from workbench.progress import silent
from workbench.source import Samples
from workbench.tables.features.additive import Sample, pieces
from workbench.tables.features.tails import extents

YEAR = 365.2425

_CYCLE = 1.1 * YEAR  # enough to see a season come again
_FEWEST_ROWS = 12
_FOLDS = 4
_HARMONICS = (1, 2, 4, 6)
_BLOCKS = 10  # of rows in order of time, since neighbours miss alike
_CLEAR = 2.0  # standard errors, for a gain
_MUCH = 0.6  # an error that falls to this share needs no standard error
_STEADY = 4.0  # standard errors, for the mean step from one block's level to the next
_PIECES = 6
_ROWS_A_BEND = 15
_MOST_CLASSES = 20

Fold = tuple[Array, Array]  # training and validation rows


@dataclass(frozen=True)
class Parts:
    daily: int = 0  # harmonics of the time of day
    weekday: bool = False
    yearly: int = 0  # harmonics of the season
    level: bool = False  # whether the level changes with time
    slope: float = 0.0  # of the target for each day, where it rises or falls steadily

    @property
    def periods(self) -> Array:
        return np.append(1 / np.arange(1, self.daily + 1), YEAR / np.arange(1, self.yearly + 1))


@np.errstate(all="ignore")
def choose_parts(samples: Samples, index: int, ongoing: bool) -> Parts:
    """For the date in column `index`. Only an `ongoing` one, whose new rows are later, gets a trend here."""
    clock = samples.schema.inputs[index].form == "time"
    known = np.isfinite(samples.x[:, index])
    parts = Parts(daily=int(clock))
    if known.sum() < _FEWEST_ROWS or np.ptp(samples.y[known]) == 0:
        return replace(parts, level=True)
    check = _Check.of(samples if known.all() else samples.take(known), index, ongoing)
    days, span = check.days, np.ptp(check.days)
    if clock or (span > 1 and np.ptp(days % 1) > 0.01):
        phases = len(np.unique(np.rint(days % 1 * 1440)))
        parts = check.best(parts, [replace(parts, daily=n) for n in _HARMONICS if 2 * n <= phases], 1)
    if span > 10:
        parts = check.best(parts, [replace(parts, weekday=True)], 7)
    if span > _CYCLE:
        months = len(np.unique(np.rint(days / YEAR * 12) % 12))
        parts = check.best(parts, [replace(parts, yearly=n) for n in _HARMONICS if 2 * n <= months], YEAR)
    return check.with_trend(parts) if ongoing else parts


@dataclass(frozen=True, eq=False)
class _Check:
    """Rows in order of their date."""

    days: Array
    others: Array  # [n, d]: the other inputs, standardised
    y: Array  # [n, 1] values, or [n, classes] indicators
    regression: bool
    forward: bool  # whether folds roll forward in time, or are dealt

    @classmethod
    def of(cls, samples: Samples, index: int, forward: bool) -> "_Check":
        spans = extents(samples.x, samples.numeric, silent)
        sample = Sample.of(samples, spans)
        days, regression = samples.x[sample.rows, index], not samples.schema.target.classes
        numbers = [spans[j].compressed(values) for j, values in sample.numbers.items()]
        others = np.column_stack([*numbers, sample.indicators])
        others = np.nan_to_num((others - others.mean(axis=0)) / others.std(axis=0))
        y = sample.y[:, None]
        if not regression:
            y = 1.0 * (y == np.argsort(-np.bincount(sample.y))[:_MOST_CLASSES])
        order = np.argsort(days, kind="stable")
        return cls(days[order], others[order], y[order], regression, forward)

    def best(self, parts: Parts, rivals: list[Parts], period: float) -> Parts:
        """Where a straight fit of the other inputs shows no cycle, their curvature may be hiding it."""
        found = self._best(parts, rivals, period)
        bends = np.abs(self.others[:, [len(np.unique(column)) > 2 for column in self.others.T]])
        if found != parts or not 0 < bends.shape[1] <= len(bends) / _ROWS_A_BEND:
            return found
        return replace(self, others=np.hstack([self.others, bends, bends**2]))._best(parts, rivals, period)

    def _best(self, parts: Parts, rivals: list[Parts], period: float) -> Parts:
        """Each rival in turn must clearly beat the best so far, on rows after the first cycle."""
        if not (folds := self._folds(period)):
            return parts

        def misses(each: Parts) -> list[Array]:
            design = self._design(each)
            tried = [_misses(x, self.y, folds) for x in (design, np.hstack([design, self._line]))]
            return min(*tried, self._level_misses(design, self.y, folds), key=_error)

        def centred(found: list[Array]) -> list[Array]:
            """A level that wanders should not decide on a cycle."""
            return [miss - miss.mean(axis=0) * (self.forward and len(miss) > 3) for miss in found]

        least = misses(parts)
        for rival in rivals:
            share = _error(own := misses(rival)) / (_error(least) or 1)
            if share < _MUCH or (share < 1 and _beats(centred(own), centred(least))):
                parts, least = rival, own
        return parts

    def with_trend(self, parts: Parts) -> Parts:
        if not (folds := self._folds(0)):
            return parts
        design = self._design(parts)
        slope, bent = self._steady_slope(design) if self.regression else (0.0, False)
        if not _beats(
            _misses(np.hstack([design, self._line]), self.y, folds), _misses(design, self.y, folds)
        ):
            slope, bent = 0.0, False
        rest = self.y - slope * self.days[:, None]
        level = _beats(self._level_misses(design, rest, folds), _misses(design, rest, folds))
        if level and YEAR / 6 < np.ptp(self.days) <= _CYCLE:
            # It may be a season that will turn. That risk is taken only if it says more than all the rest.
            whole = [(np.arange(len(rest)), np.arange(len(rest)))]
            unexplained = _error(_misses(design, rest, whole))
            gain = unexplained - _error(self._level_misses(design, rest, whole))
            level = gain > rest.var(axis=0).mean() - unexplained
        return replace(parts, level=bool(level) or bent, slope=slope)

    def _steady_slope(self, design: Array) -> tuple[float, bool]:
        """The latest slope, or 0 if the level does not move steadily; and whether it was another before.

        A line through a random walk has a small standard error too, but its steps go either way.
        """
        members = self._stretches(8)
        x, width = np.hstack([members, design]), members.shape[1]
        ridge = np.diag(np.append(np.zeros(width), np.full(design.shape[1], 0.1)))
        rest = self.y[:, 0] - design @ np.linalg.solve(x.T @ x + ridge, x.T @ self.y[:, 0])[width:]
        points = np.stack([self.days - self.days[-1], rest])
        (times, levels), (short_times, short) = (
            points @ each / each.sum(axis=0) for each in (members, self._stretches(32))
        )
        if len(levels) < 4 or not _steadiness(times, levels) > _STEADY:
            return 0.0, False
        whole, latest = (np.polyfit(times[k:], levels[k:], 1)[0] for k in (0, len(levels) // 2))
        # A level that keeps to one side of the line may wander, and must be steady in short steps too.
        away = short - np.polyval(np.polyfit(short_times, short, 1), short_times)
        if away[1:] @ away[:-1] > 0.4 * away @ away and not _steadiness(short_times, short) > _STEADY - 1:
            return 0.0, False
        doubt = np.std(np.diff(levels) / np.diff(times)) / 2
        return (float(whole), False) if abs(latest - whole) < doubt else (float(latest), True)

    def _stretches(self, count: int) -> Array:
        """[n, stretches]: 1 where a row lies in one of `count` equal stretches of time. None is empty."""
        stretch = np.searchsorted(np.linspace(self.days[0], self.days[-1], count + 1)[1:-1], self.days)
        return np.asarray(1.0 * (stretch[:, None] == np.unique(stretch)))

    @cached_property
    def _line(self) -> Array:
        return np.asarray((self.days[:, None] - self.days.mean()) / self.days.std() * 10)

    def _level_misses(self, design: Array, y: Array, folds: list[Fold]) -> list[Array]:
        """With a level that changes within the time of a fold's training rows, and then stays."""
        misses = []
        for fold in folds:
            count = min(_PIECES, max(1, len(fold[0]) // 8))
            knots = np.unique(np.quantile(self.days[fold[0]], np.linspace(0, 1, count + 1)))
            misses += _misses(np.hstack([design, 3 * pieces(self.days, knots) / np.diff(knots)]), y, [fold])
        return misses

    def _design(self, parts: Parts) -> Array:
        days, first = self.days[:, None], np.zeros(1, int)
        weekdays = append_weekday(days, first)[:, 1:] == np.arange(7 * parts.weekday)
        return np.hstack([self.others, weekdays, append_waves(days, first, parts.periods)[:, 1:]])

    def _folds(self, period: float) -> list[Fold]:
        """Rolling forward, each trains on more than `period` days."""
        rows = np.arange(len(self.days))
        if not self.forward:
            return [(rows[rows % _FOLDS != k], rows[k::_FOLDS]) for k in range(_FOLDS)]
        first = max(len(rows) // 2, np.searchsorted(self.days, self.days[0] + period))
        # Over a small share of a cycle, the latest level does nearly as well as the cycle would.
        count = int(np.clip(4 * (self.days[-1] - self.days[0] - period) / max(period, 1e-9), 1, _FOLDS))
        starts = np.linspace(first, len(rows), count + 1)[:-1].astype(int).clip(max=len(rows) - 1)
        cuts = np.unique([*np.searchsorted(self.days, self.days[starts]), len(rows)])
        return [(rows[:start], rows[start:end]) for start, end in pairwise(cuts) if start > 2]


def _misses(x: Array, y: Array, folds: list[Fold]) -> list[Array]:
    """Of a ridge regression, for each fold."""
    misses = []
    for training, validation in folds:
        own, mean = x - x[training].mean(axis=0), y[training].mean(axis=0)
        gram = own[training].T @ own[training] + 0.5 * np.eye(x.shape[1])
        coefficients = np.linalg.solve(gram, own[training].T @ (y[training] - mean))
        misses.append(y[validation] - mean - own[validation] @ coefficients)
    return misses


def _steadiness(times: Array, levels: Array) -> float:
    """The mean slope from one level to the next, in standard errors."""
    slopes = np.diff(levels) / np.diff(times)
    return float(abs(slopes.mean()) * np.sqrt(len(slopes)) / slopes.std(ddof=1))


def _error(misses: list[Array]) -> float:
    return float(np.square(np.concatenate(misses)).mean())


def _beats(misses: list[Array], others: list[Array]) -> bool:
    """Whether the squared misses are smaller by more than chance, from one block of rows to another."""
    own, other = (np.square(np.concatenate(each)).sum(axis=1) for each in (misses, others))
    gains = np.array([block.mean() for block in np.array_split(other - own, min(_BLOCKS, len(own)))])
    if not gains.mean() > 0.002 * other.mean():
        return False
    # A gain in one stretch alone, as after a step in the level, has about one standard error however large.
    return bool(
        own.mean() < _MUCH * other.mean() or gains.mean() * np.sqrt(len(gains) - 1) > _CLEAR * gains.std()
    )
