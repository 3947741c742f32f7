"""Whether a column holds dates, and in which order its days and months are written."""

import math
import re
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, Option
from workbench.model.dates import days_of
from workbench.tables.column import Column, spell
from workbench.tables.kinds import name_words, whole
from workbench.tables.reading.cells import is_missing_among_numbers

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}

_SAMPLED_CELLS = 200
_LIKELY_DAYS = 100_000  # from 1970. Beyond that, 1234-5 is rather a code
_NAME = re.compile(r"\b(date|datetime|timestamp|datum|fecha|dob)\b|日期")
_PERIOD_NAME = re.compile(r"\b(month|period|yearmonth|yyyymm|ym)\b")
_CLOCK_NAME = re.compile(r"\b(time|ts|epoch|at)\b")
_OTHER_NAME = re.compile(r"\b(version|firmware|ratio|dilution|score|code|lot|(part|item) (no|number))$")
_ORDERED = re.compile(r"(?<![\d:./-])\d\d?([-/.]) ?\d\d?\1 ?\d\d(\d\d)?(?!\d)")
_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?")
_EPOCH, _DAY = np.datetime64("1970-01-01", "us"), np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Dates:
    days: Array  # per row, since 1970, or the fraction of a day for a time alone; NaN where there is none
    unread: Array  # bool per row: the cell is neither a date nor missing
    form: str  # as `model.dates` has it
    rivals: tuple[str, ...] = ()  # the orders that fit equally well, where the column does not show its own


_READ: WeakKeyDictionary[Column, Dates] = WeakKeyDictionary()


def dates_in(column: Column) -> Dates:
    """In the order that the column shows or, failing that, the one that was chosen in reading it."""
    if column not in _READ:
        _READ[column] = _read(column)
    return _READ[column]


def dates_as(column: Column, form: str) -> Dates:
    column = column.labelled()
    texts = _texts(column)
    days = _days(texts, form)
    unread = np.isnan(days) & np.array([bool(text) for text in texts], bool)
    return Dates(days[column.cells], unread[column.cells], form)


def new_dates(column: Column, form: str) -> Dates:
    """For a model: in the `form` of its training file, unless another is chosen or that file had none."""
    if form := form if form == "time" else column.date_order or form:
        return dates_as(column, form)
    return dates_as(column, "") if dates_in(column).form == "time" else dates_in(column)


def holds_dates(column: Column) -> bool:
    """Numbers need a name that says so, unless they are written like 20240131."""
    if column.missing == len(column) or column.declared_kind == "categorical":
        return False
    if 2 * column.counts[column.words].sum() > len(column) - column.missing:
        codes = column.words[:: len(column.words) // _SAMPLED_CELLS + 1]
        texts = [column.labels[code] for code in codes]
        if _OTHER_NAME.search(name_words(column)) or not re.search(r"\d", "".join(texts)):
            return False
        counts = column.counts[codes] * np.array([not _is_blank(text) for text in texts])
        shares = (counts @ (np.abs(_days(texts, form)) < _LIKELY_DAYS) for form in (*ORDERS, "time"))
        return any(0 < share >= 0.9 * counts.sum() for share in shares)
    numbers, name = column.numbers[:_SAMPLED_CELLS], name_words(column)
    numbers, named = numbers[~np.isnan(numbers)], bool(_NAME.search(name))
    if len(column.words) or not len(numbers) or (least := numbers.min()) < 30_000:
        return False
    most = numbers.max()
    likely = (
        named
        or (least > 1.9e7 and most < 2.1e7 and len(np.unique(numbers)) > 4 and whole(column))
        or (least > 1.9e5 and most < 2.1e5 and _PERIOD_NAME.search(name))
        or (least > 6e8 and most < 1.5 * least and _CLOCK_NAME.search(name))
    )
    return bool(likely) and not dates_in(column).unread.any()


def check_dates(column: Column, dates: Dates, remedy: str = "Choose the order of dates") -> None:
    """Raise `DataError` at a cell that is no date, or where the order of day and month is in doubt."""
    if dates.unread.any():
        row = int(dates.unread.argmax())
        text, where = column.text(row), f"Column {column.name!r}, row {row + 1}"
        other = next((order for order in ("dmy", "mdy") if not math.isnan(days_of(text, order))), "")
        if other and dates.form in ORDERS:
            raise DataError(
                f"{where}: {text[:40]!r} is not a date with the {ORDERS[dates.form]}. "
                "Correct it, or choose the order of dates.",
                Option("date_order"),
            )
        raise DataError(
            f"{where}: {text[:40]!r} is not a {'time of day' if dates.form == 'time' else 'date'}. "
            "Correct it, or add it to the missing-value markers.",
            Option("missing"),
        )
    if dates.rivals:
        row = int(np.argmax(np.abs(dates.days - dates_as(column, dates.rivals[1]).days) > 0))
        readings = (np.datetime64(int(days_of(column.text(row), order)), "D") for order in dates.rivals)
        named = " or ".join(f"{day.item().day} {day.item():%B %Y}" for day in readings)
        raise DataError(
            f"In column {column.name!r}, {column.text(row)!r} could be {named}. {remedy}.",
            *(Option("date_order", order) for order in dates.rivals),
        )


def spell_date(days: float, form: str = "") -> str:
    """In ISO 8601, to the second at most. NaN is empty."""
    if not abs(days) < 1e6:
        return spell(days)
    day, time = str(np.datetime64(round(days * 86400), "s")).split("T")
    time = time.removesuffix(":00")
    return time if form == "time" else f"{day} {time}".removesuffix(" 00:00")


def _read(column: Column) -> Dates:
    texts = _texts(column.labelled())
    sample = texts[:: len(texts) // _SAMPLED_CELLS + 1]
    dated = max(np.isfinite(_days(sample, order)).sum() for order in ORDERS)
    if np.isfinite(_days(sample, "time")).sum() > dated:
        return dates_as(column, "time")
    if not any(map(_ORDERED.search, texts)):
        return dates_as(column, "")
    # The days alone settle the order, and there are far fewer of them than of moments.
    written = list({found[0] for text in texts if (found := _ORDERED.search(text))})
    days = {order: _days(written, order) for order in ORDERS}
    fewest = min(np.isnan(each).sum() for each in days.values())
    fitting = [order for order, each in days.items() if np.isnan(each).sum() == fewest]
    if column.date_order in fitting or fewest == len(written):
        return dates_as(column, column.date_order)
    # Nearly any 31/01/24 could be in 2031. That is in question only if it brings the dates closer together.
    spans = {order: np.nanmax(days[order]) - np.nanmin(days[order]) for order in fitting}
    if (
        len(fitting) > 1
        and "ymd" in fitting
        and (
            spans["ymd"] >= min(spans[order] for order in fitting[:-1])
            or not any(text[-3] in "-/. " for text in written)
        )
    ):
        fitting.remove("ymd")
    first = dates_as(column, fitting[0])
    if all(np.array_equal(days[order], days[fitting[0]], equal_nan=True) for order in fitting):
        return first if len(fitting) == 1 else Dates(first.days, first.unread, "")
    return Dates(first.days, first.unread, first.form, tuple(fitting))


def _is_blank(text: str) -> bool:
    return (len(text) < 10 and is_missing_among_numbers(text)) or text.startswith(("0000-00-00", "NaT"))


def _texts(column: Column) -> list[str]:
    """Per label, and empty for a missing value."""
    texts = [
        label if filled and not _is_blank(label) else ""
        for label, filled in zip(column.labels, column.filled.tolist(), strict=True)
    ]
    assert column.values is not None
    for code in np.flatnonzero(column.filled & (column.values > 9999)):  # whatever its decimal mark
        texts[code] = spell(column.values[code])
    return texts


def _days(texts: list[str], form: str) -> Array:
    if form != "time" and all(_ISO.fullmatch(text) for text in texts if text):
        try:  # many times faster
            return np.asarray((np.array(texts, "datetime64[us]") - _EPOCH) / _DAY)
        except ValueError:
            pass
    part = cache(days_of)

    def moment(text: str) -> float:
        """Days and times of day each repeat, where moments do not."""
        day, _, time = text.partition(" ")
        days = part(day, form) + part(time, "time") if time[:2] not in ("", "24") else math.nan
        return days_of(text, form) if math.isnan(days) else days

    return np.array(list(map(moment, texts)), np.float64)
