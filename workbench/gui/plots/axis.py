"""An axis whose positions 0, 1, 2, ... may have names, or whose positions are dates."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from workbench.model.schema import Input
from workbench.tables.dates import spell_date

_ALWAYS_SHOWN = 4
_DATE_STEPS = {"s": (1, 10), "m": (1, 5, 15), "h": (1, 3, 6, 12), "D": (1, 2, 7, 14), "M": (1, 2, 3, 6)}
_DATE_STEPS |= {"Y": (1, 2, 5, 10, 20, 50, 100, 1000)}
_UNIT_DAYS = {"s": 1 / 86400, "m": 1 / 1440, "h": 1 / 24, "D": 1, "M": 30.4, "Y": 365.2}


class DateTicks(NamedTuple):
    """Positions are days since 1970."""

    form: str  # as in `Input`


Ticks: TypeAlias = Sequence[str] | DateTicks


def ticks_of(item: Input) -> Ticks:
    return DateTicks(item.form) if item.kind == "date" else item.categories


class Axis(pg.AxisItem):  # type: ignore[misc]  # pyqtgraph has no types
    """Of names that would collide it shows every second or third, where pyqtgraph would show none."""

    _names: Ticks = ()

    def name_ticks(self, names: Ticks) -> None:
        self._names = names
        self.setTicks(None)  # redraws

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Any:
        if not self._names:
            return super().tickValues(minVal, maxVal, size)
        low, high = sorted((minVal, maxVal))
        if isinstance(self._names, DateTicks):
            return self._date_ticks(max(low, -3e5), min(high, 3e5), size)
        places = range(max(0, math.ceil(low)), min(len(self._names), math.floor(high) + 1))
        metrics = QFontMetrics(self.font())
        widest = max((metrics.horizontalAdvance(self._names[at]) for at in places), default=0)
        room = metrics.ascent() if self.orientation == "left" else widest + 4
        stride = math.ceil(room * (high - low) / max(size, 1)) if len(places) > _ALWAYS_SHOWN else 1
        return [(stride, list(places[::stride]))]

    def logTickValues(self, minVal: float, maxVal: float, size: float, stdTicks: Any) -> Any:
        """As many in a decade as leave room for their text, where pyqtgraph would print all nine."""
        room = QFontMetrics(self.font()).ascent() * (maxVal - minVal) / max(size, 1)  # in decades
        digits = next((each for each in ((1, 2, 5), (1, 3)) if room <= math.log10(each[1])), (1,))
        decades = np.arange(math.floor(minVal), math.ceil(maxVal) + 1, max(1, math.ceil(room)))
        places = (decades[:, None] + np.log10(digits)).ravel()
        return [(1, places[(minVal <= places) & (places <= maxVal)].tolist())]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> Any:
        if not self._names:
            return super().tickStrings(values, scale, spacing)
        if isinstance(self._names, DateTicks):
            length = 4 if spacing > 360 else 7 if spacing > 30 else None
            return [spell_date(value, self._names.form)[:length] for value in values]
        return [self._names[round(value)] for value in values]

    def _date_ticks(self, low: float, high: float, size: float) -> Any:
        """At whole minutes, hours, days, months or years: the finest that leave room for their text."""
        metrics = QFontMetrics(self.font())
        for unit, count in ((unit, count) for unit, counts in _DATE_STEPS.items() for count in counts):
            days, letters = count * _UNIT_DAYS[unit], {"Y": 6, "M": 8, "D": 11}.get(unit, 17)
            room = (
                2 * metrics.height()
                if self.orientation == "left"
                else metrics.horizontalAdvance("0" * letters)
            )
            if days * size >= room * (high - low):
                first, last = (
                    np.datetime64(round(end * 86400), "s").astype(f"M8[{unit}]") for end in (low, high)
                )
                ticks = np.arange(first - first.astype(int) % count, last + 1, count)
                return [(days, (ticks.astype("M8[s]").astype(int) / 86400).tolist())]
        return []
