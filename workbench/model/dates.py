"""Dates as days since 1970, and times of day as fractions of a day.

The Python export copies the source of these functions, so they may use only `np`, `re`, `datetime` and each
other. A column's `form` is the order of its day, month and year ("dmy", "mdy" or "ymd"), "time" for times
without a date, or empty where the order is not known.
"""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.arrays import Array


def read_dates(name: str, values: Any, form: str, markers: Sequence[str] = ()) -> Array:
    """Days since 1970 for texts, or for the date and time objects of any library. Missing values are NaN."""
    if getattr(values, "dtype", None) is not None and hasattr(values, "to_list"):
        values = values.to_list()  # as an array, a column with a time zone would turn into UTC
    cells = np.asarray(values, dtype=None if hasattr(values, "dtype") else object).reshape(-1)
    missing = {"", "?", "-", "na", "n/a", "nan", "nat", "<na>", "none", "null", "0000-00-00"}
    missing |= {marker.casefold() for marker in markers}
    column, known = np.empty(len(cells)), dict.fromkeys(missing, np.nan)
    for row, cell in enumerate(cells):
        text = str(cell).strip().casefold().removesuffix(".0")
        if text not in known:
            known[text] = days_of(text, form)
            if np.isnan(known[text]):
                doubt = not form and not np.isnan(days_of(text, "dmy"))
                fault = "could have its day or its month first" if doubt else "cannot be read"
                like = "18:30" if form == "time" else "2024-01-31"
                raise ValueError(f"Column {name!r}, row {row + 1}: '{cell}' {fault}. Write it like {like}.")
        column[row] = known[text]
    return column


def days_of(text: str, form: str) -> float:
    """NaN where `text` is no date, or could be two. A time zone is dropped, which leaves the local time."""
    text, start, day = text.strip().lower(), datetime.datetime(1970, 1, 1), datetime.timedelta(1)
    text = re.sub(
        r"(?<=\d)( \d\d:\d\d:\d\d)(?: [a-z]{3,4})?( \d{4})$", r"\2\1", text
    )  # the year may come last
    dotted = r"|(?<![\d.])(\d\d?)\.(\d\d)\.(\d\d)" if form == "time" or " " in text else ""
    clock = re.search(
        rf"(?:(?<!\d)(\d\d?)(?::(\d\d)(?::(\d\d(?:[.,]\d+)?))?|(?= ?[ap]\.?m)){dotted})"
        r" ?(?P<half>[ap](?=\.?m))?(?:\.?m\.?)? ?(?:z|[a-z]{2,3}t|utc)? ?(?:[+-]\d\d(?::?\d\d)?)?$",
        text,
    )
    try:
        time = 0.0
        if clock:
            parts = [part for part in clock.groups() if part and part[0].isdigit()]
            hour, minute, second = (float(part.replace(",", ".")) for part in [*parts, "0", "0"][:3])
            if hour > (12 if clock["half"] else 24) or minute > 59 or second >= 61:
                return np.nan
            hour = hour % 12 + 12 * (clock["half"] == "p") if clock["half"] else hour
            time = (3600 * hour + 60 * minute + second) / 86400
            text = re.sub(r"(?<=\d)t$|[, ]+(at )?$", "", text[: clock.start()])
        if form == "time":
            return time % 1 if clock else np.nan
        if re.fullmatch(r"\d{5}(\.\d+)?", text):  # a spreadsheet's count of days, from 1982 to 2064
            return float(text) - 25569 if 30_000 < float(text) < 60_000 else np.nan
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}", text):  # Unix time, in seconds or milliseconds
            return float(text) / (86400 if float(text) < 1e10 else 86_400_000)
        if packed := re.fullmatch(r"(\d{8})t?(\d{6})z?", text):
            text = f"{packed[1]}T{packed[2]}"
            return (datetime.datetime.fromisoformat(text) - start) / day
        year, month, number = calendar_day(text, form)
        return (datetime.datetime(year, month, number) - start) / day + time if 999 < year < 3000 else np.nan
    except (ValueError, OverflowError):
        return np.nan


def calendar_day(text: str, form: str) -> tuple[int, int, int]:
    """The year, month and day of lower-case `text`; a period has its first day. Raises `ValueError`."""
    if parts := re.fullmatch(r"(\d{4})(?:[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?)[日.]?|月)?)?", text):
        return int(parts[1]), int(parts[2] or 1), int(parts[3] or 1)
    if parts := re.fullmatch(r"(\d{4})m?(\d\d)(\d\d)?", text):
        return int(parts[1]), int(parts[2]), int(parts[3] or 1)
    if parts := re.fullmatch(r"(\d{4})[- ]?q([1-4])|q([1-4])[-/ ](\d{4})", text):
        return int(parts[1] or parts[4]), 3 * int(parts[2] or parts[3]) - 2, 1
    if parts := re.fullmatch(r"(\d{4})-?w(\d\d)", text):
        return datetime.date.fromisocalendar(int(parts[1]), int(parts[2]), 1).timetuple()[:3]
    text = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(st|nd|rd|th)\b( of)?", "", text)
    months = "january february march april may june july august september october november december"
    if parts := re.fullmatch(r"(\d*)[-./ ]*([a-z]{3,9})[-.,/ ]*(\d+)(?:[-,/ ]+(\d+))?", text):
        (month,) = (str(n) for n, name in enumerate(months.split(), 1) if name.startswith(parts[2]))
        numbers = [part for part in (parts[1], parts[3], parts[4]) if part]
        if len(numbers) == 1 and (len(numbers[0]) == 4 or "-" in text):
            numbers.insert(0, "1")
        day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    elif parts := re.fullmatch(r"(\d\d?)[-/.](\d{4})", text):
        day, month, year = "1", parts[1], parts[2]
    elif parts := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d\d|\d{4})", text):
        day, month, year = parts[1], parts[3], parts[4]
        if form == "ymd" and len(year) == 2:
            day, year = year, day
        elif form == "mdy" or (form != "dmy" and int(month) > 12):
            day, month = month, day
        elif form != "dmy" and int(month) != int(day) <= 12:
            raise ValueError(text)
    else:
        raise ValueError(text)
    century = 0 if len(year) > 2 else 2000 if int(year) < 40 else 1900
    return century + int(year), int(month), int(day)
