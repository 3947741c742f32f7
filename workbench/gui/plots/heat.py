"""A heat map, whose few cells stay sharp in a vector picture and can carry their numbers, and its scale."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QLinearGradient, QPainter, QTransform, qGray

from workbench.gui.plots.axis import round_values, spelt
from workbench.gui.theme import LIGHT, Theme

_MOST_CELLS = 1600
_GAP, _BAR = 7, 9  # pixels


class Heat(pg.ImageItem):  # type: ignore[misc]  # pyqtgraph has no types
    numbered = False
    font: Callable[[], QFont] = QFont

    def paint(self, painter: QPainter, *args: Any) -> None:
        if self.image is None or self.image.ndim != 2 or self.image.size > _MOST_CELLS:
            super().paint(painter, *args)
            return
        self.render()
        to_device = painter.worldTransform()
        painter.save()
        painter.setWorldTransform(QTransform())  # or the text would stretch with the cells
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        font, unit = self.font(), to_device.mapRect(QRectF(0, 0, 1, 1))
        shrink = np.clip(unit.height() / QFontMetrics(font).ascent(), 0.65, 1)
        font.setPointSizeF(font.pointSizeF() * shrink)
        painter.setFont(font)
        for (i, j), value in np.ndenumerate(self.image):
            cell, colour = to_device.mapRect(QRectF(j, i, 1, 1)), self.qimage.pixelColor(j, i)
            painter.fillRect(cell, colour)
            text = f"{value:,.0f}" if self.numbered and value else ""
            size = painter.fontMetrics().tightBoundingRect(text)
            if text and size.width() < cell.width() and size.height() < cell.height():
                painter.setPen(QColor("black" if qGray(colour.rgb()) > 135 else "white"))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()


class ColourScale(pg.GraphicsWidget):  # type: ignore[misc]
    """A bar of the colours beside the plot, with their values."""

    def __init__(self) -> None:
        super().__init__()
        self.label, self.levels = "", (0.0, 1.0)
        self._colours: list[QColor] = []
        self._theme = LIGHT
        self.setFixedWidth(0)

    def show_scale(
        self, label: str, levels: tuple[float, float], colours: list[QColor], theme: Theme
    ) -> None:
        self.label, self.levels, self._colours, self._theme = label, levels, colours, theme
        metrics = QFontMetrics(self.font())
        widest = max(metrics.horizontalAdvance(text) for most in (2, 5) for _, text in self._ticks(most))
        width = _GAP + _BAR + 6 + widest + metrics.height() * bool(label)
        if not width <= self.maximumWidth() <= width + metrics.height():
            self.setFixedWidth(width)
        self.update()

    def put_away(self) -> None:
        if self._colours:
            self._colours = []
            self.setFixedWidth(0)

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect()).adjusted(0, -8, 0, 8)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self._colours:
            return
        metrics, height = QFontMetrics(self.font()), self.height()
        shades = QLinearGradient(0, height, 0, 0)
        for at, colour in enumerate(self._colours):
            shades.setColorAt(at / (len(self._colours) - 1), colour)
        painter.setPen(self._theme.colour("line"))
        painter.setBrush(shades)
        painter.drawRect(QRectF(_GAP, 0, _BAR, height))
        painter.setFont(self.font())
        painter.setPen(self._theme.colour("faint"))
        for share, text in self._ticks(5 if height > 9 * metrics.height() else 2):
            painter.drawText(QPointF(_GAP + _BAR + 4, height * (1 - share) + metrics.capHeight() / 2), text)
        label = metrics.elidedText(self.label, Qt.TextElideMode.ElideRight, round(height))
        painter.setPen(self._theme.colour("ink"))
        painter.translate(self.width() - metrics.descent(), (height + metrics.horizontalAdvance(label)) / 2)
        painter.rotate(-90)
        painter.drawText(0, 0, label)

    def _ticks(self, most: int) -> list[tuple[float, str]]:
        """Each as its share of the height, and its text."""
        low, high = self.levels
        values = round_values(low, high, most)
        if not values:
            return [(0, spelt([low])[0])]
        return [((x - low) / (high - low), text) for x, text in zip(values, spelt(values), strict=True)]
