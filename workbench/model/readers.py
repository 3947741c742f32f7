"""How the cells that a program hands over become a column of the raw matrix, for each kind of input."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workbench.arrays import Array
from workbench.model.arithmetic import read_column
from workbench.model.dates import calendar_day, days_of, read_dates


class Reader(NamedTuple):
    read: Callable[..., Array]  # from an input's name, its cells, its `detail` and the missing-value markers
    detail: str = ""  # the field of `Input` that it needs, if any
    calls: tuple[Callable[..., Any], ...] = ()  # the functions that the Python export must copy with it


READERS = {
    "numeric": Reader(read_column),
    "categorical": Reader(read_column, "categories"),
    "date": Reader(read_dates, "form", (days_of, calendar_day)),
}
