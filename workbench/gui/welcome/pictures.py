"""The cards' pictures, drawn from the examples in the theme's colours."""

from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.arrays import Array
from workbench.bundled import RESOURCES
from workbench.data.examples import EXAMPLES
from workbench.gui.theme import Colour, current_theme
from workbench.progress import silent
from workbench.tables.dataset import Dataset

Drawing: TypeAlias = Callable[[QPainter, QRectF], None]
_EARS_ACROSS = 4


class Picture(QWidget):
    def __init__(self, draw: Drawing) -> None:
        super().__init__()
        self._draw = draw
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return round(0.64 * width)

    def sizeHint(self) -> QSize:
        return QSize(200, 128)

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(self.rect(), 6, 6)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillPath(outline, current_theme().colour("accent", 0.07))
            painter.setClipPath(outline)
            self._draw(painter, QRectF(self.rect()).adjusted(14, 14, -14, -14))


def classes(painter: QPainter, box: QRectF) -> None:
    """The irises' petals, with an ellipse about each species."""
    cells = np.loadtxt(RESOURCES / "tables" / "iris.csv", str, delimiter=",", skiprows=1)
    length, width = cells[:, 2:4].astype(float).T
    x, y = _placed(box, length, width, (0.5, 7.4, -0.2, 2.8))
    turn = np.linspace(0, 2 * np.pi, 60)
    for colour, species in enumerate(np.unique(cells[:, -1])):
        own = np.array([x, y])[:, cells[:, -1] == species]
        ring = 2.7 * np.linalg.cholesky(np.cov(own)) @ [np.cos(turn), np.sin(turn)]
        painter.fillPath(_path(*(ring + own.mean(axis=1)[:, None])), _colour(colour, 0.16))
        _dots(painter, own[0], own[1], _colour(colour, 0.85), 2.4)


def members(painter: QPainter, box: QRectF) -> None:
    """The Mexican hat: small random networks fitted to a few points each, and their mean."""
    x, y = (each.numbers[:240] for each in _example("mexican-hat").table.columns)
    ranges, grid, rng = (-3.2, 3.2, -2, 12), np.linspace(-3.1, 3.1, 80), np.random.default_rng(2)
    _dots(painter, *_placed(box, x, y, ranges), _colour("faint", 0.4), 1.6)
    curves = []
    for colour, rows in enumerate(np.arange(100).reshape(5, -1), 1):
        slopes, centres = rng.uniform(0.6, 1.6, 7), np.linspace(-3, 3, 7)
        seen, asked = (np.exp(-np.square(slopes * (at[:, None] - centres))) for at in (x[rows], grid))
        curves.append(asked @ np.linalg.solve(seen.T @ seen + 0.05 * np.eye(7), seen.T @ y[rows]))
        _line(painter, *_placed(box, grid, curves[-1], ranges), _colour(colour, 0.75), 1.2)
    _line(painter, *_placed(box, grid, np.mean(curves, axis=0), ranges), _colour(0), 3)


def fidelities(painter: QPainter, box: QRectF) -> None:
    """The pump's simulated points, and the same curve bent through its measurements."""
    data = _example("four-hard-points")
    assert data.hard is not None
    x, y, hard = data.table.columns[0].numbers, data.outcomes, data.hard
    misses = y[hard] - np.interp(x[hard], x[~hard], y[~hard])
    bent = y[~hard] + np.polyval(np.polyfit(x[hard], misses, 3), x[~hard])
    ranges = (0, 10, 1.2, 7)
    _dots(painter, *_placed(box, x[~hard][::2], y[~hard][::2], ranges), _colour("faint", 0.7), 1.7)
    across, up = _placed(box, x[~hard], bent, ranges)
    reach = 3 + 11 * np.prod(1 - np.exp(-np.square((x[~hard][:, None] - x[hard]) / 0.9)), axis=1)
    band = _path(np.r_[across, across[::-1]], np.r_[up - reach, (up + reach)[::-1]])
    painter.fillPath(band, _colour(0, 0.18))
    _line(painter, across, up, _colour(0), 2.5)
    measured = _placed(box, x[hard], y[hard], ranges)
    _dots(painter, *measured, _colour("paper"), 6.5)
    _dots(painter, *measured, _colour(1), 4.8)


def ears(painter: QPainter, box: QRectF) -> None:
    """Two drawn ears of each of some made-up people, with a colour for each person."""
    gap = 7
    width, height = (box.width() + gap) / _EARS_ACROSS - gap, (box.height() - gap) / 2
    for at, image in enumerate(_ears()):
        person, take = divmod(at, 2)
        cell = QRectF(box.left() + person * (width + gap), box.top() + take * (height + gap), width, height)
        source = QRectF(QPointF(), cell.size().scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio))
        source.moveCenter(QRectF(image.rect()).center())
        outline = QPainterPath()
        outline.addRoundedRect(cell, 5, 5)
        painter.save()
        painter.setClipPath(outline)
        painter.drawImage(cell, image, source)
        painter.restore()
        painter.strokePath(outline, QPen(_colour(person), 2))


@cache
def _ears() -> list[QImage]:
    paths = sorted((RESOURCES / "synthetic-ears").glob("*_[12].*"))
    return [QImage(str(path)) for path in paths[: 2 * _EARS_ACROSS]]


@cache
def _example(key: str) -> Dataset:
    data = EXAMPLES[key].load(silent)
    assert isinstance(data, Dataset)
    return data


def _colour(colour: Colour, alpha: float = 1) -> QColor:
    return current_theme().colour(colour, alpha)


def _placed(box: QRectF, x: Array, y: Array, ranges: tuple[float, ...]) -> tuple[Array, Array]:
    left, right, bottom, top = ranges
    across, up = (x - left) / (right - left), (y - bottom) / (top - bottom)
    return box.left() + box.width() * across, box.bottom() - box.height() * up


def _dots(painter: QPainter, x: Array, y: Array, colour: QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for place in zip(x.tolist(), y.tolist(), strict=True):
        painter.drawEllipse(QPointF(*place), radius, radius)


def _line(painter: QPainter, x: Array, y: Array, colour: QColor, width: float) -> None:
    painter.strokePath(_path(x, y), QPen(colour, width))


def _path(x: Array, y: Array) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF(list(map(QPointF, x.tolist(), y.tolist()))))
    return path
