"""A figure as a file: always on white, whatever the window looks like."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QTextDocument
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from workbench.atomic import write_bytes
from workbench.export.columns import inert
from workbench.gui.plots.canvas import Canvas
from workbench.gui.plots.legend import legend_html
from workbench.gui.plots.outlines import paint_series
from workbench.gui.plots.series import Figure
from workbench.gui.theme import LIGHT

KINDS = {".png": "Picture", ".pdf": "PDF", ".svg": "Vector picture", ".csv": "Numbers"}
_MARGIN = 6
_ViewState = dict[str, Any] | None  # of a view box, whose ranges and orientation the picture is to have


@dataclass(frozen=True)
class Page:
    width: float = 160 / 25.4  # inches
    height: float = 110 / 25.4
    points: float = 9  # the font's size
    resolution: float = 300  # of a PNG, in pixels an inch

    def pixels(self, resolution: float) -> QSize:
        return QSize(round(self.width * resolution), round(self.height * resolution))


_USUAL = Page()


def save_figure(figure: Figure, path: Path, view: _ViewState = None, page: Page = _USUAL) -> None:
    suffix, drawers = path.suffix.lower(), {".png": png, ".pdf": pdf, ".svg": svg}
    write_bytes(path, _csv(figure) if suffix == ".csv" else drawers[suffix](figure, view, page))


def svg(figure: Figure, view: _ViewState = None, page: Page = _USUAL) -> bytes:
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    generator.setOutputDevice(buffer)
    generator.setTitle(figure.title)
    with _laid_out(figure, view, page) as (paint, resolution):
        generator.setResolution(resolution)
        generator.setSize(page.pixels(resolution))
        generator.setViewBox(QRect(0, 0, *page.pixels(resolution).toTuple()))
        paint(generator)
    # Elsewhere, this machine's font may be missing.
    return re.sub(rb'( font-family="[^"]*)"', rb'\1, sans-serif"', bytes(buffer.data().data()))


def pdf(figure: Figure, view: _ViewState = None, page: Page = _USUAL) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(figure.title)
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(QSizeF(page.width, page.height), QPageSize.Unit.Inch, "", exactly))
    writer.setPageMargins(QMarginsF())
    with _laid_out(figure, view, page) as (paint, resolution):
        writer.setResolution(resolution)
        paint(writer)
    return bytes(buffer.data().data())


def picture(figure: Figure, view: _ViewState = None, page: Page = _USUAL) -> QImage:
    image = QImage(page.pixels(page.resolution), QImage.Format.Format_RGB32)
    image.fill(LIGHT.paper)
    with _laid_out(figure, view, page) as (paint, resolution):
        image.setDevicePixelRatio(max(1, page.resolution / resolution))
        paint(image, min(1, page.resolution / resolution))
    image.setDotsPerMeterX(round(page.resolution / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def png(figure: Figure, view: _ViewState = None, page: Page = _USUAL) -> bytes:
    buffer = QBuffer()
    picture(figure, view, page).save(buffer, "PNG")  # type: ignore[call-overload]  # the stubs want bytes
    return bytes(buffer.data().data())


def _csv(figure: Figure) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, ["series", figure.labels["bottom"], figure.labels["left"], "value"]))
    for series in figure.series + figure.undrawn:
        for label, x, y, value in series.table():
            place = [figure.tick("bottom", x), figure.tick("left", y)]
            cells = [inert(name) if name else number for name, number in zip(place, (x, y), strict=True)]
            writer.writerow([inert(label), *cells, value])
    return text.getvalue().encode("utf-8-sig")


@contextmanager
def _laid_out(figure: Figure, view: _ViewState, page: Page) -> Iterator[tuple[Callable[..., None], int]]:
    """A function that paints the figure, and the resolution that it was laid out for."""
    font = QApplication.font()
    font.setPointSizeF(page.points)
    font.setHintingPreference(font.HintingPreference.PreferNoHinting)  # or magnified text is spaced unevenly
    canvas = Canvas(font)
    size = page.pixels(canvas.widget.logicalDpiX())
    heading = QTextDocument(defaultFont=font)
    heading.setTextWidth(size.width())
    lines = (figure.title and f"<b>{html.escape(figure.title)}</b>", legend_html(figure, LIGHT))
    heading.setHtml(f'<center style="color:{LIGHT.ink}">{"<br>".join(filter(None, lines))}</center>')
    top = min(round(heading.size().height()), size.height() // 2) if any(lines) else _MARGIN
    canvas.draw(figure, LIGHT)
    canvas.widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    canvas.widget.resize(size.width() - 2 * _MARGIN, size.height() - top - _MARGIN)
    canvas.widget.show()
    if view:
        canvas.view.invertY(view["yInverted"])
        canvas.view.setState(view | {"linkedViews": [None, None]})
    for _ in range(3):  # an axis learns how wide its labels are by painting them
        canvas.widget.grab()
        canvas.layout.activate()
    for kind, item in canvas.items:
        if kind != "image":
            item.setOpacity(0)  # left to `paint_series`; hiding it would change the ranges

    def paint(device: QPaintDevice, scale: float = 1) -> None:
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            painter.fillRect(0, 0, size.width(), size.height(), LIGHT.paper)
            heading.drawContents(painter)
            painter.translate(_MARGIN, top)
            area = canvas.widget.viewport().rect().toRectF()
            canvas.widget.scene().render(painter, area, area)
            paint_series(painter, canvas, figure, LIGHT)

    try:
        yield paint, canvas.widget.logicalDpiX()
    finally:
        canvas.widget.hide()
        canvas.widget.deleteLater()
