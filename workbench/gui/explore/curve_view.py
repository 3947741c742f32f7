"""One input's response curves, one above the other for several targets.

They are painted directly: twenty pyqtgraph plots would take 60 ms to follow a drag.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyqtgraph.functions import arrayToQPath
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.arrays import Array
from workbench.evaluation.exploring.curves import Curve, Response
from workbench.evaluation.exploring.goals import output_name
from workbench.gui.explore.present import Present, figure, input_text
from workbench.gui.plots.axis import round_values, spelt
from workbench.gui.theme import Theme, current_theme, font_for
from workbench.gui.widgets import tip
from workbench.model.model import Model
from workbench.tables.dates import spell_date

_STEPS = 50  # of an arrow key, over the range
_GAP = 10
_MOST_READ_OUT = 4
Key = Qt.Key


class Strip(NamedTuple):
    """What all inputs' plots of one target share."""

    part: Model
    low: float
    high: float
    columns: dict[int, int]  # the colour of each class that is drawn, or of the value
    here: Array  # the present row's value or probabilities

    @property
    def title(self) -> str:
        target = self.part.schema.target
        if not target.classes:
            return target.name
        return f"p({target.labels[next(iter(self.columns))]})" if len(self.columns) == 1 else "probability"


class CurveView(QWidget):
    titled = False  # whether it names the y axes, as the first of a line does

    def __init__(self, present: Present, j: int) -> None:
        super().__init__()
        self.present, self.j, self.item = present, j, present.space.inputs[j]
        self.curve: Curve | None = None
        self._strips: Sequence[Strip] = ()
        self._span, self._left = (0.0, 1.0), 0.0
        self._held = False  # the axis keeps still under the hand
        self.setFont(font_for("small"))
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(f"Curve of {self.item.name}; the arrow keys move it")

    def show_curve(self, curve: Curve, strips: Sequence[Strip]) -> None:
        self.curve, self._strips, space = curve, strips, self.present.space
        low, high = min(curve.x[0], space.low[self.j]), max(curve.x[-1], space.high[self.j])
        margin = 0.5 if space.labelled[self.j] or low == high else 0.03 * (high - low)
        self._span = self._span if self._held else (low - margin, high + margin)
        self.update()

    def place(self, x: Array | float) -> Array:
        """In pixels."""
        low, high = self._span
        return np.asarray(self._left + (x - low) / (high - low) * (self.width() - self._left - 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = False
        if self.curve is not None:
            self.show_curve(self.curve, self._strips)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (curve := self.curve) is None:
            return
        ends, space = np.array(self._span), self.present.space
        x = float(np.interp(event.position().x(), self.place(ends), ends))
        if self._held:
            QToolTip.hideText()
            least, most = min(curve.x[0], space.low[self.j]), max(curve.x[-1], space.high[self.j])
            self.present.drag({self.j: min(max(x, least), most)})
        else:
            QToolTip.showText(event.globalPosition().toPoint(), tip(self.read_out(x)), self)

    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        space, j = self.present.space, self.j
        value = self.present.row[j] if np.isfinite(self.present.row[j]) else space.typical[j]
        step = 1 if space.labelled[j] else max(space.width[j] / _STEPS, float(space.whole[j]))
        step = min(step, 1) if self.item.kind == "date" else step  # so as to pass through the weekdays
        moves = {Key.Key_Left: value - step, Key.Key_Right: value + step}
        moves |= {Key.Key_Home: space.low[j], Key.Key_End: space.high[j]}
        if np.isfinite(wanted := moves.get(Key(event.key()), np.nan)):
            self.present.drag({j: float(np.clip(wanted, space.low[j], space.high[j]))})
        else:
            super().keyPressEvent(event)

    def read_out(self, x: float) -> str:
        assert self.curve is not None
        at = int(np.abs(self.curve.x - x).argmin())
        lines = [f"{self.item.name}: {input_text(self.item, self.curve.x[at])}"]
        for strip, found in zip(self._strips, self.curve.responses, strict=True):
            for column in sorted(strip.columns, key=lambda c: -found.value[at, c])[:_MOST_READ_OUT]:
                sides = [side for side in (found.value, found.low, found.high) if side is not None]
                value, *ends = (figure(side[at, column], (strip.high - strip.low) / 2) for side in sides)
                name = output_name(strip.part.schema.target, column)
                lines.append(f"{name}: {value}" + f" ({' to '.join(ends)})" * bool(ends))
        return "\n".join(lines + ["Unlike the training data"] * bool(self.curve.unsupported[at]))

    def paintEvent(self, event: QPaintEvent) -> None:
        if (curve := self.curve) is None:
            return
        theme, metrics, count = current_theme(), self.fontMetrics(), len(self._strips)
        bottom = self.height() - metrics.height() - 3
        height = (bottom - 4 - _GAP * (count - 1)) / count
        ticks = [round_values(s.low, s.high, min(5, height / metrics.height() / 1.7)) for s in self._strips]
        widest = max((metrics.horizontalAdvance(text) for own in ticks for text in spelt(own)), default=0)
        self._left = widest + 5 + (metrics.height() + 1) * self.titled
        with QPainter(self) as painter:
            for at, (strip, found) in enumerate(zip(self._strips, curve.responses, strict=True)):
                box = QRectF(self._left, 4 + at * (height + _GAP), self.width() - self._left - 2, height)
                self._paint_frame(painter, theme, box, strip, ticks[at])
                self._paint_curves(painter, theme, box, strip, found)
            self._paint_ticks(painter, theme, bottom + 2)

    def _paint_frame(
        self, painter: QPainter, theme: Theme, box: QRectF, strip: Strip, ticks: list[float]
    ) -> None:
        """The shading, the grid and the y axis."""
        assert self.curve is not None
        metrics, x = self.fontMetrics(), self.place(self.curve.x)
        edges = np.r_[box.left(), (x[1:] + x[:-1]) / 2, box.right()].clip(box.left(), box.right())
        changes = np.flatnonzero(np.diff(self.curve.unsupported, prepend=False, append=False))
        for start, end in edges[changes].reshape(-1, 2):
            area = QRectF(start, box.top(), end - start, box.height())
            painter.fillRect(area, theme.colour("faint", 0.1))
            painter.fillRect(area, QBrush(theme.colour("faint", 0.4), Qt.BrushStyle.BDiagPattern))
        for tick, text in zip(ticks, spelt(ticks), strict=True):
            y = round(float(_height(box, strip, tick)))
            painter.setPen(theme.colour("line"))
            painter.drawLine(QLineF(box.left(), y, box.right(), y))
            painter.setPen(theme.colour("faint"))
            painter.drawText(QPointF(box.left() - 4 - metrics.horizontalAdvance(text), y + 4), text)
        if self.titled:
            title = metrics.elidedText(
                strip.title, Qt.TextElideMode.ElideRight, int(box.height()) + _GAP // 2
            )
            painter.save()
            painter.setPen(theme.colour("ink"))
            painter.translate(metrics.ascent(), box.center().y())
            painter.rotate(-90)
            painter.drawText(QPointF(-metrics.horizontalAdvance(title) / 2, 0), title)
            painter.restore()

    def _paint_curves(
        self, painter: QPainter, theme: Theme, box: QRectF, strip: Strip, found: Response
    ) -> None:
        assert self.curve is not None
        x, value = self.place(self.curve.x), self.present.row[self.j]
        labelled = self.item.kind == "categorical"
        reach = min(18, 0.3 * box.width() / len(x))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(box.adjusted(-2, -4, 2, 4))
        for column, colour in strip.columns.items():
            y, pen = _height(box, strip, found.value[:, column]), QPen(theme.colour(colour), 2)
            if found.low is not None and found.high is not None:
                low, high = (_height(box, strip, side[:, column]) for side in (found.low, found.high))
                shade = theme.colour(colour, 0.2 if len(strip.columns) == 1 else 0.13)
                if labelled:
                    for at, top, foot in zip(x, high, low, strict=True):
                        painter.fillRect(QRectF(at - reach, top, 2 * reach, foot - top), shade)
                else:
                    painter.fillPath(arrayToQPath(np.r_[x, x[::-1]], np.r_[low, high[::-1]]), shade)
            if labelled:
                across = (x[:, None] + [-reach, reach]).ravel()
                painter.strokePath(arrayToQPath(across, y.repeat(2), connect="pairs"), pen)
            else:
                painter.strokePath(arrayToQPath(x, y), pen)
        if threshold := strip.part.threshold:
            level = float(_height(box, strip, threshold.probability))
            painter.setPen(QPen(theme.colour("faint"), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(box.left(), level, box.right(), level))
        if np.isfinite(value) and not (labelled and value < 0):
            at = float(self.place(value))
            painter.setPen(QPen(theme.colour("accent" if self.hasFocus() else "ink"), 1 + self.hasFocus()))
            painter.drawLine(QLineF(at, box.top(), at, box.bottom()))
            painter.setBrush(theme.colour("paper"))
            for column, colour in strip.columns.items():
                painter.setPen(QPen(theme.colour(colour), 2))
                painter.drawEllipse(QPointF(at, float(_height(box, strip, strip.here[column]))), 4, 4)
        painter.restore()

    def _paint_ticks(self, painter: QPainter, theme: Theme, top: float) -> None:
        metrics, item, room = self.fontMetrics(), self.item, self.width() - self._left
        if item.kind == "categorical":
            stride = int(np.ceil(36 * len(item.categories) / max(room, 1))) or 1
            places: Sequence[float] = range(0, len(item.categories), stride)
            width = int(stride * room / max(len(item.categories), 1)) - 4
            texts = [
                metrics.elidedText(" ".join(label.split()), Qt.TextElideMode.ElideRight, width)
                for label in item.categories[::stride]
            ]
        elif item.kind == "date":
            places = [item.low, item.high]
            texts = [spell_date(day, item.form)[: 10 if item.high - item.low > 3 else None] for day in places]
        else:
            places = round_values(*self._span, min(6, room / metrics.height() / 3))
            places = [x for x in places if not self.present.space.whole[self.j] or x == round(x)]
            texts = spelt(places)
        painter.setPen(theme.colour("faint"))
        free = 0.0
        for x, text in zip(places, texts, strict=True):
            size = metrics.horizontalAdvance(text)
            if (left := min(max(float(self.place(x)) - size / 2, 0), self.width() - size)) >= free:
                painter.drawText(QPointF(left, top + metrics.ascent()), text)
                free = left + size + 3


def _height(box: QRectF, strip: Strip, y: Array | float) -> Array:
    return np.asarray(box.bottom() - (y - strip.low) / (strip.high - strip.low) * box.height())
