"""A figure as a file: always on white and at one size, whatever the window looks like."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice, QPainter, QTextDocument
from PySide6.QtSvg import QSvgGenerator

from workbench.atomic import write_bytes
from workbench.export.columns import inert
from workbench.gui.plots.canvas import Canvas
from workbench.gui.plots.legend import legend_html
from workbench.gui.plots.outlines import paint_series
from workbench.gui.plots.series import Figure
from workbench.gui.theme import LIGHT

KINDS = {".png": "Picture", ".svg": "Vector picture", ".csv": "Numbers"}
_SIZE = QSize(600, 420)
_PNG_SCALE = 3


def save_figure(figure: Figure, path: Path, view: dict[str, Any] | None = None) -> None:
    """`view` is the state of a view box whose ranges and orientation the picture is to have."""
    suffix = path.suffix.lower()
    write_bytes(path, _csv(figure) if suffix == ".csv" else {".png": png, ".svg": svg}[suffix](figure, view))


def svg(figure: Figure, view: dict[str, Any] | None = None) -> bytes:
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    generator.setOutputDevice(buffer)
    generator.setSize(_SIZE)
    generator.setViewBox(QRectF(0, 0, _SIZE.width(), _SIZE.height()))
    generator.setTitle(figure.title)
    with _laid_out(figure, view) as (paint, dots_per_inch):
        generator.setResolution(dots_per_inch)
        paint(generator)
    # Elsewhere, this machine's font may be missing.
    return re.sub(rb'( font-family="[^"]*)"', rb'\1, sans-serif"', bytes(buffer.data().data()))


def png(figure: Figure, view: dict[str, Any] | None = None) -> bytes:
    image = QImage(_SIZE * _PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_PNG_SCALE)
    with _laid_out(figure, view, _PNG_SCALE) as (paint, _):
        paint(image)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]  # the stubs want bytes, which Qt refuses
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
def _laid_out(
    figure: Figure, view: dict[str, Any] | None, zoom: int = 1
) -> Iterator[tuple[Callable[[QPaintDevice], None], int]]:
    """A function that paints the figure, and the resolution that its text was laid out for."""
    heading = QTextDocument()
    heading.setTextWidth(_SIZE.width())
    title = f"<b>{html.escape(figure.title)}</b>"
    heading.setHtml(f'<center style="color:{LIGHT.ink}">{title}<br>{legend_html(figure, LIGHT)}</center>')
    top = round(heading.size().height())
    canvas = Canvas(zoom)
    canvas.draw(figure, LIGHT)
    canvas.item.hideButtons()
    canvas.widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    canvas.widget.resize(_SIZE.width(), _SIZE.height() - top)
    canvas.widget.show()
    if view:
        canvas.view.invertY(view["yInverted"])
        canvas.view.setState(view | {"linkedViews": [None, None]})
    for _ in range(2):  # an axis learns how wide its labels are by painting them
        canvas.widget.grab()
        canvas.item.layout.activate()
    for kind, item in canvas.items:
        if kind != "image":
            item.setOpacity(0)  # left to `paint_series`; hiding it would change the ranges

    def paint(device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.fillRect(0, 0, _SIZE.width(), _SIZE.height(), LIGHT.paper)
            heading.drawContents(painter)
            area = QRectF(canvas.widget.viewport().rect())
            canvas.widget.scene().render(painter, area.translated(0, top), area)
            painter.translate(0, top)
            paint_series(painter, canvas, figure, LIGHT)

    try:
        yield paint, canvas.widget.logicalDpiX()
    finally:
        canvas.widget.hide()
        canvas.widget.deleteLater()
