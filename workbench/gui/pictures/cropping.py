"""Choosing the part of a picture that counts."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QLabel, QSpinBox, QWidget

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.gui.dialogs import Dialog
from workbench.gui.jobs import Jobs
from workbench.gui.pictures.painting import PictureBox, fitted
from workbench.gui.widgets import Text, button, column, named, row
from workbench.pictures.image_set import ImageSet
from workbench.pictures.reading import WHOLE, Box, read_picture
from workbench.progress import Progress
from workbench.text import counted

_SHOWN_SIDE = 720


class _Canvas(PictureBox):
    dragged = Signal(object)  # a box

    def __init__(self, pixels: Array) -> None:
        super().__init__("Picture to crop", 420, 400)
        self.box = WHOLE
        self._start = 0.0, 0.0
        self.show_pixels(pixels)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = self._shares(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        corners = np.sort([self._start, self._shares(event.position())], axis=0)
        self.dragged.emit(tuple(corners.ravel().tolist()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        frame, (left, top, right, bottom) = self._frame(), self.box
        width, height = frame.width(), frame.height()
        kept = frame.adjusted(left * width, top * height, (right - 1) * width, (bottom - 1) * height)
        outside = QPainterPath()
        outside.addRect(frame)
        outside.addRect(kept)
        with QPainter(self) as painter:
            painter.fillPath(outside, QColor(0, 0, 0, 150))
            painter.setPen(self.palette().highlight().color())
            painter.drawRect(kept)

    def _frame(self) -> QRectF:
        assert self.image is not None
        return QRectF(fitted(self.image.size(), self.rect()))

    def _shares(self, point: QPointF) -> tuple[float, float]:
        frame = self._frame()
        return (point.x() - frame.left()) / frame.width(), (point.y() - frame.top()) / frame.height()


class CropDialog(Dialog):
    def __init__(self, parent: QWidget, pixels: Array, box: Box, count: int) -> None:
        super().__init__(parent, f"Crop {counted(count, 'picture')}")
        self.canvas = _Canvas(pixels)
        self.canvas.dragged.connect(self.set_box)
        self.buttons.accepted.connect(self.accept)
        self._edges: list[QSpinBox] = []
        edges = row()
        for name in ("Left", "Top", "Right", "Bottom"):
            edge = named(QSpinBox(maximum=100, suffix=" %"), name)
            edge.valueChanged.connect(self._show_box)
            edges.addWidget(QLabel(name))
            edges.addWidget(edge, 1)
            self._edges.append(edge)
        whole = button("Whole picture", lambda: self.set_box(WHOLE))
        whole.setAutoDefault(False)
        advice = Text("Drag a box around the ear, or type its edges. The files are not changed.", "faint")
        advice.setWordWrap(False)
        self.setLayout(column(advice, (self.canvas, 1), edges, row(whole, None, self.buttons), margin=10))
        self.set_box(box)

    def set_box(self, box: Box) -> None:
        for edge, share in zip(self._edges, box, strict=True):
            edge.setValue(round(100 * share))

    def _show_box(self) -> None:
        left, top, right, bottom = (edge.value() / 100 for edge in self._edges)
        self.canvas.box = left, top, right, bottom
        self.canvas.update()
        self.confirm.setEnabled(left < right and top < bottom)


def ask_crop(
    parent: QWidget, jobs: Jobs, images: ImageSet, rows: Sequence[int], done: Callable[[ImageSet], object]
) -> None:
    """Show the first of `rows` whole, and give `done` the set with all of them cut to the user's box."""
    picture = images.pictures[rows[0]]

    def read(progress: Progress) -> Array:
        try:
            return read_picture(images.folder / picture.path, side=_SHOWN_SIDE)
        except DataError as error:
            raise DataError(f"{picture.path} cannot be cropped: {error}.") from error

    def crop(box: Box) -> None:
        jobs.start("Cropping", lambda progress: images.cropped(rows, box, progress), done)

    def ask(pixels: Array) -> None:
        dialog = CropDialog(parent, pixels, picture.crop, len(rows))
        dialog.accepted.connect(lambda: crop(dialog.canvas.box))
        dialog.open()

    jobs.start("", read, ask)
