"""Which columns order the rows in time, and whether the values move with it."""

import re
from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.model.dates import days_of
from workbench.tables.column import Column
from workbench.tables.dates import dates_in, holds_dates
from workbench.tables.dependence import explained_by_groups, ranks, sampled
from workbench.tables.kinds import DATE, mostly_numbers, name_words
from workbench.tables.table import Table

_NO_ORDER = re.compile(
    r".*(birth(?!s)|born|\bdob\b|\bbday|geburt|naissance|nacimiento|出生|生日|expir|\bdue\b).*"
)
_SIDE_DATE = re.compile(r".*\b(end|last|updated?|modified|closed?|death|discharge|hired?|joined|built)\b.*")
_PART_OF_YEAR = re.compile(r"month|mnth|mon?|quarter|qtr|week|wk|monat|月份?")
_CLOCK = re.compile(
    rf"((elapsed|calendar|fiscal|iso|year) )?({_PART_OF_YEAR.pattern}|time|timestamp|timestep|date|day|hour"
    r"|minute|seconds?|year|period|elapsed|zeit|时间|t(?= ))"
    r"( (in )?(no|nr|num|number|index|id|stamp|step|of year"
    r"|[mnu]?s|sec|h|hr|d|(second|min|minute|hour|day)s?))?"
)
_DAY_OF_YEAR = re.compile(r"(\d\d?)[-/. ]*([a-z]{3,9})\.?|([a-z]{3,9})[-/. ]*(\d\d?)", re.IGNORECASE)
_FEWEST_DATES, _FEWEST_YEARS = 5, 10
_FEWEST_STEPS = 20  # more than the time points of a designed experiment
_SAMPLED_ROWS = 20_000


def time_columns(table: Table) -> list[int]:
    """The likeliest first."""
    found = [j for j, column in enumerate(table.columns) if _orders_rows(table, column)]
    return sorted(found, key=lambda j: _rank(table.columns[j]))


def times_of(column: Column) -> Array:
    """Dates as days, numbers as they are, and other text, such as 2024-Q1, by its natural order."""
    if holds_dates(column):
        return dates_in(column).days
    if mostly_numbers(column):
        return column.numbers
    days = _days_of_year(column)
    return column.codes if days is None else days


def may_order_rows(name: str) -> bool:
    """Not so a date of birth."""
    return not _NO_ORDER.fullmatch(name_words(Column(name, np.zeros(0))))


def matters_beside(groups: Array, time: Column, targets: Sequence[Column]) -> bool:
    """Whether the groups follow one another, or a target moves with time in all of them alike."""
    times = times_of(time)
    known = ~np.isnan(groups + times)
    if known.any() and explained_by_groups(groups[known], ranks(times[known])) > 0.95:
        return True
    for target in targets:
        y = target.numbers if mostly_numbers(target) else target.codes
        rows = sampled(np.flatnonzero(known & ~np.isnan(y)), _SAMPLED_ROWS)
        rows = rows[np.argsort(times[rows], kind="stable")]
        own, values = np.unique(groups[rows], return_inverse=True)[1], ranks(y[rows])
        # The groups' own levels could hide what they share.
        for each in (values, values - (np.bincount(own, values) / np.bincount(own))[own]):
            if _likeness(each, np.flatnonzero(np.diff(own))) > 0.1:
                return True
    return False


def is_series(inputs: Sequence[Array], y: Array, classes: int) -> bool:
    """Whether each row is much like the one before it, and not because the table is sorted."""
    steps = np.arange(len(y) - 1)
    if _likeness(ranks(y), steps) < 0.8 or _is_sorted(y) or np.count_nonzero(np.diff(y)) < 3 * classes:
        return False
    measured = [x for x in inputs if len(np.unique(x[~np.isnan(x)])) > max(_FEWEST_STEPS, np.sqrt(len(x)))]
    drifting = sum(_likeness(ranks(x), steps) > 0.8 for x in measured)
    return 0 < 3 * drifting >= len(measured) and not any(map(_is_sorted, measured))


def _likeness(values: Array, firsts: Array) -> float:
    """The correlation of the values at `firsts`, which centre on 0, with the next; 0 if it may be chance."""
    a, b = values[firsts], values[firsts + 1]
    correlation = float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-9))
    return correlation * (correlation**2 * len(firsts) > 16)


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool(np.all(steps >= 0) or np.all(steps <= 0))


def _days_of_year(column: Column) -> Array | None:
    """For dates such as 05-Jan. Where they are in order, January after December is in the next year."""
    days = np.full(len(column.labels), np.nan)
    for code in np.flatnonzero(column.filled):
        if found := _DAY_OF_YEAR.fullmatch(column.labels[code]):
            days[code] = days_of(f"{found[1] or found[4]} {found[2] or found[3]} 2000", "dmy")
        if np.isnan(days[code]):
            return None
    days = days[column.cells]
    running = np.unwrap(days[known := ~np.isnan(days)], period=366)
    if _is_sorted(running):
        days[known] = running
    return days


def _orders_rows(table: Table, column: Column) -> bool:
    name = name_words(column)
    if not may_order_rows(column.name) or 2 * column.missing >= len(column):
        return False
    dated = holds_dates(column)
    if dated and dates_in(column).form != "time":
        return column.distinct >= _FEWEST_DATES
    if len(column.words) and DATE.fullmatch(column.text(0)) and _days_of_year(column) is not None:
        return column.distinct >= _FEWEST_STEPS
    # A year or a time by which the rows are not sorted is more often an attribute, as of a car.
    year = re.fullmatch("year|yr|jahr|年份?", name)
    if not (year or _CLOCK.fullmatch(name)) or not _is_sorted(times := times_of(column)):
        return False
    if year and 1000 < np.nanmin(times) < np.nanmax(times) < 2200:
        parts = (each for each in table.columns if _PART_OF_YEAR.fullmatch(name_words(each)))
        steps = (len(np.unique(times + each.categories[1] / 1000)) for each in parts)
        return column.distinct >= _FEWEST_YEARS or max(steps, default=0) >= _FEWEST_STEPS
    return column.distinct >= _FEWEST_STEPS


def _rank(column: Column) -> tuple[bool, ...]:
    steps = np.diff(times_of(column))
    unsorted = min(np.mean(steps < 0), np.mean(steps > 0)) > 0.05
    side = bool(_SIDE_DATE.fullmatch(name_words(column)))
    return not holds_dates(column), bool(unsorted), side, column.missing > 0
