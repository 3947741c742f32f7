"""Pixels on the screen."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.arrays import Array
from workbench.pictures.image_set import ImageSet


def to_image(pixels: Array) -> QImage:
    """From 8-bit grey [h, w] or colour [h, w, 3]."""
    height, width = pixels.shape[:2]
    form = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    return QImage(pixels.tobytes(), width, height, pixels[0].size, form).copy()


def thumbnail(images: ImageSet, row: int, side: int) -> QPixmap:
    image = QPixmap.fromImage(to_image(images.pictures[row].pixels))
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, smooth)


def to_grey(values: Array, white: float) -> Array:
    return np.asarray((values * (255 / max(white, 1e-9))).clip(0, 255), np.uint8)


def fitted(size: QSize, room: QRect) -> QRect:
    """The largest box of that shape in the middle of `room`."""
    box = QRect(room.topLeft(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(room.center())
    return box


def paint_image(painter: QPainter, image: QImage, room: QRect) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(QRectF(fitted(image.size(), room)), image)


class PictureBox(QWidget):
    """One picture, as large as there is room for, or a few words in its place."""

    def __init__(self, name: str, width: int, height: int) -> None:
        super().__init__()
        self.image: QImage | None = None
        self._instead = ""
        self.setAccessibleName(name)
        self.setMinimumSize(width, height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_pixels(self, pixels: Array | None, instead: str = "") -> None:
        self.image, self._instead = None if pixels is None else to_image(pixels), instead
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is not None:
                paint_image(painter, self.image, self.rect())
            else:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._instead
                )
