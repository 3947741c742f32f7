"""An axis whose positions 0, 1, 2, ... may have names, or whose positions are dates."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPen

from workbench.evaluation.scores import SCORE_LABELS
from workbench.gui.theme import LIGHT, Theme
from workbench.model.schema import Input
from workbench.tables.dates import spell_date
from workbench.text import in_powers, rounded

_GAP = 5  # pixels between the plot and a tick's text
_SMALLEST = 0.65  # of the font, for names that would collide
_SLANT = 45
_DATE_STEPS = {"s": (1, 10), "m": (1, 5, 15), "h": (1, 3, 6, 12), "D": (1, 2, 7, 14), "M": (1, 2, 3, 6)}
_DATE_STEPS |= {"Y": (1, 2, 5, 10, 20, 50, 100, 1000)}
_UNIT_DAYS = {"s": 1 / 86400, "m": 1 / 1440, "h": 1 / 24, "D": 1, "M": 30.4, "Y": 365.2}


class DateTicks(NamedTuple):
    """Positions are days since 1970."""

    form: str  # as in `Input`


Ticks: TypeAlias = Sequence[str] | DateTicks


def ticks_of(item: Input) -> Ticks:
    return DateTicks(item.form) if item.kind == "date" else item.categories


class Share(str):
    """The label of an axis whose values are shown in percent."""


def score_label(name: str, wording: str = "{}") -> str:
    """For an axis. An error rate is a percentage there, as it is in a result."""
    return (Share if name == "error" else str)(wording.format(SCORE_LABELS[name]))


def round_values(low: float, high: float, most: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten: at most about `most`, but two if that can be."""
    if not 1e-300 < high - low < 1e300 or high - low < 1e-14 * abs(high):
        return []
    power = 10.0 ** math.floor(math.log10((high - low) / max(most, 1)))
    found: list[float] = []
    for step in (power * each for each in (10, 5, 2, 1, 0.5, 0.2)):
        if len(found) > 1 and step * most < high - low:
            break
        found = [step * at for at in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return found


def spelt(values: Sequence[float]) -> list[str]:
    """Evenly spaced values, with as many digits as tell them apart."""
    if len(values) < 2:
        return [rounded(value) for value in values]
    step, largest = values[1] - values[0], max(map(abs, values))
    places = -math.floor(math.log10(step) + 1e-3)
    if 1e6 <= largest < 1e9 and step >= 1e4:
        return [f"{value / 1e6:.{max(0, places + 6)}f} M" if value else "0" for value in values]
    if 1e-4 < largest < 1e12 and step < 1e7:
        return [f"{value:,.{max(0, places)}f}" if value else "0" for value in values]
    return [_brief(value, max(1, math.floor(math.log10(largest)) + places + 1)) for value in values]


def _brief(value: float, digits: int) -> str:
    return rounded(value, digits) if 1e-4 <= abs(value) < 1e6 or not value else in_powers(value, digits)


class _Marks(NamedTuple):
    places: list[float]  # in pixels along the axis
    texts: list[str]
    font: QFont
    slanted: bool = False


class Axis(pg.AxisItem):  # type: ignore[misc]  # pyqtgraph has no types
    """Names that would collide are wrapped, slanted and made smaller, and thinned only as a last resort."""

    picture: _Marks | None  # pyqtgraph clears it when the range or the size changes
    least = 0  # width, so that plots in a column line up and a live one keeps still
    whole = False  # whether it counts, and so has no ticks between whole numbers
    ruled = True  # whether lines cross the plot at the ticks
    _names: Ticks = ()
    _title = ""
    _theme = LIGHT

    def dress(self, title: str, names: Ticks, theme: Theme) -> None:
        self._title, self._names, self._theme = title, names, theme
        if not isinstance(names, DateTicks):
            self._names = [" ".join(name.split()) for name in names]
        self.setZValue(-1000)  # the grid lies under the data
        self.setTicks(None)  # redraws

    @property
    def marks(self) -> _Marks:
        marks = self.picture
        if marks is None:
            marks = self._mark()
            own, line = QFontMetrics(marks.font), QFontMetrics(self.font()).height()
            widest = max(map(own.horizontalAdvance, marks.texts), default=0)
            if self.orientation == "left":
                width = max(self.least, widest + _GAP + 4 + line * bool(self._title))
                if not width <= (self.fixedWidth or 0) <= width + line:
                    self.setWidth(width)
            else:
                height = round(0.71 * (widest + own.height())) if marks.slanted else line
                height += own.height() * any("\n" in text for text in marks.texts)
                if (height := height + 2 + line * bool(self._title)) != self.fixedHeight:
                    self.setHeight(height)
            self.picture = marks
        return marks

    def boundingRect(self) -> Any:
        """Texts at the ends stick out, and the grid crosses the plot."""
        if self.orientation == "left":
            return self.rect().adjusted(0, -10, self.parentItem().width() - self.width(), 20)
        return self.rect().adjusted(-self.x(), -1, 20, 1)

    def paint(self, painter: QPainter, *_: Any) -> None:
        marks, theme, box = self.marks, self._theme, self.mapRectFromParent(self.geometry())
        left, metrics = self.orientation == "left", QFontMetrics(marks.font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if not left:
            painter.setPen(QPen(theme.colour("faint", 0.6), 1))
            ticks = [QLineF(x, 0, x, 2) for x in marks.places]
            painter.drawLines([QLineF(0, 0, box.width(), 0), *ticks])
        elif self.ruled and (view := self.linkedView()):
            painter.setPen(QPen(theme.colour("line"), 1))
            painter.drawLines([QLineF(box.right(), y, box.right() + view.width(), y) for y in marks.places])
        painter.setPen(theme.colour("faint"))
        painter.setFont(marks.font)
        middle, end = metrics.capHeight() / 2, self.parentItem().width() - self.x()
        for place, text in zip(marks.places, marks.texts, strict=True):
            width = metrics.horizontalAdvance(text)
            if left:
                painter.drawText(QPointF(box.right() - _GAP - width, place + middle), text)
            elif marks.slanted:
                _draw_turned(painter, QPointF(place, _GAP + 1), _SLANT, QPointF(-width, middle), text)
            else:
                for number, line in enumerate(text.split("\n")):
                    width, y = (
                        metrics.horizontalAdvance(line),
                        3 + metrics.ascent() + number * metrics.height(),
                    )
                    painter.drawText(QPointF(min(place - width / 2, end - width), y), line)
        painter.setPen(theme.colour("ink"))
        painter.setFont(self.font())
        metrics = QFontMetrics(self.font())
        room = box.height() + 2 * metrics.height() if left else box.width()
        title = metrics.elidedText(self._title, Qt.TextElideMode.ElideMiddle, round(room))
        half = metrics.horizontalAdvance(title) / 2
        if left:
            centre = QPointF(metrics.ascent(), max(box.height() / 2, half - self.y()))
            _draw_turned(painter, centre, 90, QPointF(-half, 0), title)
        else:
            painter.drawText(QPointF(box.width() / 2 - half, box.bottom() - metrics.descent()), title)

    def _mark(self) -> _Marks:
        left, (start, end) = self.orientation == "left", self.range
        size, (low, high) = self.geometry().height() if left else self.geometry().width(), sorted(self.range)
        font, slanted = self.font(), False
        scale, sign = (100, "%") if isinstance(self._title, Share) else (1, "")
        metrics = QFontMetrics(font)
        if size < 1 or not 0 < high - low < math.inf:
            return _Marks([], [], font)
        if isinstance(self._names, DateTicks):
            days, values = self._date_ticks(max(low, -3e5), min(high, 3e5), size)
            length = 4 if days > 360 else 7 if days > 30 else None
            texts = [spell_date(value, self._names.form)[:length] for value in values]
        elif self._names:
            values, texts, font, slanted = self._named(self._names, low, high, size)
        elif self.logMode and high - low > 0.8:
            values = _decades(low, high, 1.3 * metrics.height() * (high - low) / size)
            texts = [
                _brief(float(f"{scale * 10**value:.0e}"), 1).removeprefix("1×") + sign for value in values
            ]
        else:
            ends = (10 ** min(low, 300), 10 ** min(high, 300)) if self.logMode else (low, high)
            values = round_values(*ends, min(8, size / (metrics.height() * (1.7 if left else 3.5))))
            values = [value for value in values if not (self.whole and abs(value - round(value)) > 1e-6)]
            texts = [text + sign for text in spelt([scale * value for value in values])]
            if not left and sum(metrics.horizontalAdvance(f"{text}00") for text in texts) > size:
                values, texts = values[::2], texts[::2]
            values = list(np.log10(values)) if self.logMode else values
        shares = [(value - start) / (end - start) for value in values]
        kept = [at for at, share in enumerate(shares) if -1e-6 <= share <= 1 + 1e-6]
        places = [size * (1 - shares[at] if left else shares[at]) for at in kept]
        return _Marks(places, [texts[at] for at in kept], font, slanted)

    def _named(
        self, names: Sequence[str], low: float, high: float, size: float
    ) -> tuple[list[float], list[str], QFont, bool]:
        places = range(max(0, math.ceil(low)), min(len(names), math.floor(high) + 1))
        font, left, pitch = QFont(self.font()), self.orientation == "left", size / (high - low)
        metrics, whole = QFontMetrics(font), self.parentItem().size()
        widest = max((metrics.horizontalAdvance(names[at]) for at in places[:200]), default=0) + _GAP
        counting = all(names[at] == str(at + 1) for at in places[:200])  # one that is left out can be guessed
        slanted = not left and not counting and widest * 0.85 > pitch
        if slanted and len(places) < 20:
            split = [_in_two(names[at], metrics) for at in places]
            widest = max(metrics.size(0, text).width() for text in split) + _GAP
            if widest * 0.8 <= pitch:
                font.setPointSizeF(font.pointSizeF() * min(1, pitch / widest))
                return list(places), split, font, False
        needed = 0.85 * metrics.height() if left else 1.2 * metrics.height() if slanted else widest
        shrink = 1 if counting else min(1, max(_SMALLEST, pitch / needed))
        font.setPointSizeF(font.pointSizeF() * shrink)
        places = places[:: max(1, math.ceil(needed * shrink / pitch - 1e-6))]
        room = round(0.5 * whole.height() if slanted else 0.4 * whole.width())
        elide = QFontMetrics(font).elidedText
        texts = [elide(names[at], Qt.TextElideMode.ElideMiddle, room) for at in places]
        return list(places), texts, font, slanted

    def _date_ticks(self, low: float, high: float, size: float) -> tuple[float, list[float]]:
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
                return days, (ticks.astype("M8[s]").astype(int) / 86400).tolist()
        return 0, []


def _in_two(name: str, metrics: QFontMetrics) -> str:
    """Broken at the space or hyphen that makes it narrowest."""
    ways = [
        f"{name[:at].rstrip()}\n{name[at:]}" for at in range(2, min(len(name), 60)) if name[at - 1] in " -_"
    ]
    return min(ways, key=lambda text: metrics.size(0, text).width(), default=name)


def _decades(low: float, high: float, room: float) -> list[float]:
    """As many ticks in a decade as leave `room`, in decades, for their text."""
    digits = next((each for each in ((1, 2, 5), (1, 3)) if room <= math.log10(each[1])), (1,))
    decades = np.arange(math.floor(max(low, -300)), math.ceil(min(high, 300)) + 1, max(1, math.ceil(room)))
    return list((decades[:, None] + np.log10(digits)).ravel())


def _draw_turned(painter: QPainter, pivot: QPointF, degrees: float, start: QPointF, text: str) -> None:
    painter.save()
    painter.translate(pivot)
    painter.rotate(-degrees)
    painter.drawText(start, text)
    painter.restore()
