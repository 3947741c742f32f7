"""Draw a figure with pyqtgraph, reusing the items of the last drawing."""

from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPen
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QGraphicsPathItem

from workbench.arrays import Array
from workbench.gui.plots.axis import Axis, Share
from workbench.gui.plots.heat import ColourScale, Heat
from workbench.gui.plots.series import Figure, Series
from workbench.gui.plots.zoom import ZoomBox
from workbench.gui.theme import Theme

_LIVE_POINTS = 1000
_LIVE_LINE = "live line"  # a plain Qt path, which is measured and painted without calls into Python


class Canvas:
    def __init__(self, font: QFont) -> None:
        self.view: Any = ZoomBox()
        self.scale = ColourScale()
        self.axes = {name: Axis(name) for name in ("left", "bottom")}
        # Not a PlotItem, whose hidden menus are 75 widgets, of which seven are never freed.
        self.widget, self._page = pg.GraphicsView(), pg.GraphicsWidget()
        self.layout = QGraphicsGridLayout()
        self._page.setLayout(self.layout)
        self.layout.setContentsMargins(0, 5, 4, 0)
        self.layout.setSpacing(0)
        places = (self.axes["left"], 0, 0), (self.view, 0, 1), (self.scale, 0, 2), (self.axes["bottom"], 1, 1)
        for place in places:
            self.layout.addItem(*place)
        self.layout.setRowStretchFactor(0, 1)
        self.layout.setColumnStretchFactor(1, 1)
        for axis in self.axes.values():
            axis.linkToView(self.view)
        self.widget.setCentralItem(self._page)
        self.items: list[tuple[str, Any]] = []
        self._dressed: object = None
        self._drawn: list[Series] = []
        self._live = False
        self.dots = 1.0  # how much larger than asked for points are drawn
        self.set_font(font)

    def set_font(self, font: QFont) -> None:
        self.widget.setFont(font)
        self.scale.setFont(font)
        for axis in self.axes.values():
            axis.setFont(font)
        self._dressed = None

    def draw(self, figure: Figure, theme: Theme, live: bool = False) -> None:
        """A live drawing has thin, jagged lines, which cost a sixth of the time."""
        dress = theme, dict(figure.labels), dict(figure.ticks), figure.logarithmic
        if dress != self._dressed:
            self._dressed, self._drawn = dress, []
            self._dress(figure, theme)
        kinds = [_LIVE_LINE if live and each.kind == "line" else each.kind for each in figure.series]
        if kinds != [kind for kind, _ in self.items]:
            for _, item in self.items:
                self.view.removeItem(item)
            self.items, self._drawn = [(kind, self._new_item(kind)) for kind in kinds], []
        if live != self._live:  # a live plot's axes seldom change, so their pictures are kept
            modes = QGraphicsItem.CacheMode
            for axis in self.axes.values():
                axis.setCacheMode(modes.DeviceCoordinateCache if live else modes.NoCache)
        before = self._drawn if live == self._live else []
        self._drawn, self._live = list(figure.series), live
        for series, old, (_, item) in zip_longest(figure.series, before, self.items):
            if old is None or not series.same_as(old):
                size = series.size * (self.dots if series.kind == "points" else 1)
                _update(item, replace(figure.placed(series), size=size), theme, live)
                if isinstance(item, QGraphicsPathItem):
                    self.view.itemBoundsChanged(item)
        maps = [each for each in figure.series if each.kind == "image" and each.style != "classes"]
        self.axes["left"].ruled = "image" not in kinds
        self.view.setDefaultPadding(0 if kinds == ["image"] else 0.008 if "image" in kinds else 0.02)
        if maps:
            self.scale.show_scale(maps[0].label, levels(maps[0]), colour_scale(maps[0], theme), theme)
        else:
            self.scale.put_away()

    def _dress(self, figure: Figure, theme: Theme) -> None:
        self.widget.setBackground(theme.paper)
        self.axes["left"].logMode = figure.logarithmic
        self.axes["bottom"].logMode = figure.logarithmic_x
        floored = isinstance(figure.labels["left"], Share) and not figure.logarithmic
        self.view.setLimits(yMin=-0.002 if floored else -1e307)  # or a rate of 0 would lie in the middle
        for name, label in figure.labels.items():
            self.axes[name].dress(label, figure.ticks.get(name, ()), theme)

    def _new_item(self, kind: str) -> Any:
        item: Any
        if kind == _LIVE_LINE:
            item = QGraphicsPathItem()
        elif kind == "rule":
            item = pg.InfiniteLine()
        elif kind == "bars":
            item = pg.BarGraphItem(x=[0], height=[0], width=1)
        elif kind == "image":
            item = Heat(axisOrder="row-major")
            item.font = self.widget.font
            item.setZValue(-10)
        else:
            item = pg.ScatterPlotItem() if kind == "points" else pg.PlotCurveItem()
        self.view.addItem(item, ignoreBounds=kind == "rule")
        return item


def colour_scale(series: Series, theme: Theme) -> list[QColor]:
    """The colours of an image from its lowest level to its highest, or one per class."""
    if series.style == "classes":
        return [theme.colour(number, series.alpha) for number in range(int(levels(series)[1]) + 1)]
    if series.style == "diverging":
        return [theme.colour(0), QColor(theme.paper), theme.colour(1)]
    if series.style == "counts":
        return [QColor(theme.paper), theme.colour(0)]
    if series.style == "grey":
        return [QColor("black"), QColor("white")]
    return [QColor(name) for name in ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")]  # viridis


def levels(series: Series) -> tuple[float, float]:
    values = np.zeros(1) if series.extra is None else series.extra[np.isfinite(series.extra)]
    if series.levels or not values.size:
        return series.levels or (0, 1)
    reach = float(np.abs(values).max())
    return (-reach, reach) if series.style == "diverging" else (float(values.min()), float(values.max()))


def _update(item: Any, series: Series, theme: Theme, live: bool) -> None:
    colour = theme.colour(series.colour, series.alpha)
    dashes = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
    pen = QPen(colour, 0 if live else series.size, dashes)  # 0 is a hairline
    pen.setCosmetic(True)
    if series.kind == "line" and live:
        item.setPen(pen)
        item.setPath(path := pg.arrayToQPath(*_joined(series, live), connect="finite"))
        item.setVisible(path.elementCount() > 1)  # or the range would take in the origin
    elif series.kind == "line":
        item.setData(*_joined(series, live), pen=pen, connect="finite", antialias=True)
    elif series.kind == "rule":
        item.setPen(pen)
        item.setPos(float(series.x[0]))
    elif series.kind == "points":
        ring = series.style == "ring"
        item.setData(
            series.x,
            series.y,
            size=series.size,
            symbol="o" if ring else series.style,
            pen=pg.mkPen(colour, width=1.2) if ring else None,
            brush=None if ring else pg.mkBrush(colour),
            antialias=True,
        )
    elif series.kind == "bars":
        item.setOpts(x=series.x, height=series.y, width=series.size, brush=colour, pen=pg.mkPen(None))
    elif series.kind == "band" and series.extra is not None:
        x, y = np.r_[series.x, series.x[::-1]], np.r_[series.y, series.extra[::-1]]
        item.setData(x, y, pen=pg.mkPen(colour), brush=colour, fillLevel="enclosed", antialias=not live)
    elif series.extra is not None:
        scale, item.numbered = colour_scale(series, theme), series.style == "counts"
        if series.style == "classes":
            item.setImage(np.array([each.getRgb() for each in scale], np.uint8)[series.extra], levels=None)
        else:
            low, high = levels(series)
            table = pg.ColorMap(None, scale).getLookupTable(nPts=256)
            item.setImage(
                series.extra.astype(float), levels=(low, high if high > low else low + 1), lut=table
            )
        (left, right), (bottom, top) = series.x, series.y
        item.setRect(QRectF(left, bottom, right - left, top - bottom))


def _joined(series: Series, live: bool) -> tuple[Array, Array]:
    """A bundle of lines as one curve with breaks, which draws far faster than one item each."""
    stride = 1 + len(series.x) // (_LIVE_POINTS * (1 if live else 5))
    x, lines = series.x[::stride], np.atleast_2d(series.y)[:, ::stride]
    if len(lines) == 1:
        return x, lines[0]
    y = np.pad(lines, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
    return np.tile(np.append(x, np.nan), len(lines))[:-1], y[:-1]
