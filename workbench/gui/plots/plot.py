"""The plot widget. Inside `with plot.drawing():`, say all that it is to show."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QToolButton

from workbench.errors import WorkbenchError
from workbench.gui.dialogs import ask_save
from workbench.gui.plots.axis import DateTicks, Ticks
from workbench.gui.plots.canvas import Canvas
from workbench.gui.plots.legend import legend_html
from workbench.gui.plots.saving import KINDS, save_figure
from workbench.gui.plots.series import Figure, Series
from workbench.gui.theme import Colour, current_theme
from workbench.gui.widgets import Placeholder, Text, column, row, tip


class Plot(QFrame):
    """`canvas.view` is pyqtgraph's view box, for ranges and for items that the user handles."""

    clicked = Signal(float, float)

    def __init__(self, title: str = "", caption: str = "", x_label: str = "", y_label: str = "") -> None:
        super().__init__()
        self.figure = Figure(title, caption, {"bottom": x_label, "left": y_label})
        self.canvas = Canvas()
        self._live = False
        self._title, self._caption, self._legend = Text(look="bold", wrap=False), Text(look="faint"), Text()
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self._empty = Placeholder()
        self._empty.hide()
        self.read_out = QLabel(self.canvas.widget, textFormat=Qt.TextFormat.PlainText, margin=2)
        self.read_out.setAutoFillBackground(True)
        self.read_out.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.read_out.hide()
        self.save_button = QToolButton(autoRaise=True)
        self.save_button.setText("Save…")
        self.save_button.setToolTip(tip("Save this plot as PNG or SVG, or its numbers as CSV."))
        self.save_button.clicked.connect(self._save)

        small = self.font()
        small.setPointSizeF(small.pointSizeF() * 0.9)
        for widget in (self._caption, self._legend, self.read_out, self.save_button, self.canvas.widget):
            widget.setFont(small)
        self.canvas.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.canvas.widget.setMinimumSize(120, 70)
        self.canvas.widget.scene().sigMouseMoved.connect(self._hover)
        self.canvas.widget.scene().sigMouseClicked.connect(self._click)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        head = row(self._title, (self._legend, 1), self.save_button)
        head.setSpacing(10)
        layout = column(head, (self.canvas.widget, 1), (self._empty, 1), self._caption, margin=4)
        layout.setSpacing(0)
        self.setLayout(layout)
        self._draw()

    @contextmanager
    def drawing(self, live: bool = False) -> Iterator[None]:
        """Replace the series by those added in the block. `live` trades looks for speed."""
        self.figure.series, self.figure.undrawn, self._live = [], [], live
        yield
        self._empty.hide()
        self.canvas.widget.show()
        self._draw()

    def show_nothing(self, reason: str) -> None:
        self.figure.series = []
        self._draw()
        self.canvas.widget.hide()
        self._empty.say(reason)

    def describe(self, *, title: str = "", caption: str = "", x_label: str = "", y_label: str = "") -> None:
        """Change the texts that are given, from the next drawing on."""
        figure = self.figure
        figure.title, figure.caption = title or figure.title, caption or figure.caption
        figure.labels = {
            "bottom": x_label or figure.labels["bottom"],
            "left": y_label or figure.labels["left"],
        }

    def name_ticks(self, x: Ticks = (), y: Ticks = ()) -> None:
        """Name the positions 0, 1, 2, ... of an axis, or show dates, from the next drawing on."""
        x, y = (each if isinstance(each, DateTicks) else tuple(each) for each in (x, y))
        self.figure.ticks = {"bottom": x, "left": y}

    def line(self, label: str, x: ArrayLike, y: ArrayLike, colour: Colour = 0, **look: Any) -> None:
        """`y` may be [lines, n]. `look` is any of `Series`' alpha, size, style and in_legend."""
        self._add("line", label, x, y, colour, {"size": 2} | look)

    def diagonal(self, label: str, low: float, high: float) -> None:
        self.line(label, (low, high), (low, high), "faint", size=1, style="dashed", in_legend=False)

    def points(self, label: str, x: ArrayLike, y: ArrayLike, colour: Colour = 0, **look: Any) -> None:
        self._add("points", label, x, y, colour, {"size": 6, "style": "o"} | look)

    def bars(self, label: str, x: ArrayLike, heights: ArrayLike, colour: Colour = 0, **look: Any) -> None:
        self._add("bars", label, x, heights, colour, {"size": 0.8} | look)

    def band(
        self, label: str, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: Colour = 0, **look: Any
    ) -> None:
        self._add("band", label, x, low, colour, {"extra": np.asarray(high, float), "alpha": 0.25} | look)

    def rule(self, label: str, x: float, colour: Colour = "faint", **look: Any) -> None:
        """An upright line."""
        self._add("rule", label, [x], [0], colour, look)

    def image(self, label: str, values: ArrayLike, box: Sequence[float] | None = None, **look: Any) -> None:
        """`values[i, j]` lies at y = i, x = j, or is spread over `box`: left, right, bottom, top.

        `style` is `diverging` (about zero), `grey`, `classes` (indices, in the series colours), `counts`
        (written in their cells), or none.
        """
        cells = np.asarray(values)
        box = (-0.5, cells.shape[1] - 0.5, -0.5, len(cells) - 0.5) if box is None else box
        self._add("image", label, box[:2], box[2:], 0, {"extra": cells} | look)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.layout() is not None:
            self._draw()

    def leaveEvent(self, event: QEvent) -> None:
        self.read_out.hide()

    def _add(self, kind: Any, label: str, x: Any, y: Any, colour: Colour, look: dict[str, Any]) -> None:
        series = Series(kind, label, np.asarray(x, float), np.asarray(y, float), colour=colour, **look)
        self.figure.series.append(series)

    def _draw(self) -> None:
        theme = current_theme()
        self.canvas.draw(self.figure, theme, self._live)
        self._title.setText(self.figure.title)
        self._caption.setText(self.figure.caption)
        self._legend.setText(legend_html(self.figure, theme))
        self.save_button.setEnabled(bool(self.figure.series))
        self.setAccessibleName(self.figure.title)

    def _place(self, position: QPointF) -> tuple[float, float]:
        point = self.canvas.view.mapSceneToView(position)
        return point.x(), point.y()

    def _hover(self, position: QPointF) -> None:
        view = self.canvas.view
        inside = view.sceneBoundingRect().contains(position)
        text = self.figure.read_out(*self._place(position), view.viewPixelSize()) if inside else ""
        self._show_read_out(text)

    def _show_read_out(self, text: str) -> None:
        width = self.canvas.widget.width()
        self.read_out.setText(text)
        self.read_out.setWordWrap(self.read_out.fontMetrics().horizontalAdvance(text) > width - 8)
        self.read_out.adjustSize()
        self.read_out.move(max(0, width - self.read_out.width()), 0)
        self.read_out.setVisible(bool(text))

    def _click(self, event: Any) -> None:
        inside = self.canvas.view.sceneBoundingRect().contains(event.scenePos())
        if inside and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*self._place(event.scenePos()))

    def _save(self) -> None:
        if path := ask_save(self, "Save the plot", self.figure.title.lower(), KINDS):
            try:
                save_figure(self.figure, path, self.canvas.view.getState())
            except WorkbenchError as error:
                self._show_read_out(str(error))
            else:
                self._show_read_out(f"Saved {path.name}")
