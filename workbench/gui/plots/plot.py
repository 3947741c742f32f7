"""The plot widget. Inside `with plot.drawing():`, say all that it is to show."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from workbench.gui.icons import icon
from workbench.gui.plots.axis import DateTicks, Ticks
from workbench.gui.plots.canvas import Canvas
from workbench.gui.plots.enlarged import Enlarged
from workbench.gui.plots.legend import legend_html
from workbench.gui.plots.series import Figure, Series
from workbench.gui.theme import Colour, current_theme, font_for
from workbench.gui.widgets import Card, Placeholder, Text, column, icon_button, named, row

_AXIS_CHARACTERS = 50
_ENLARGE = "Enlarge this plot, as a double click does. The wheel, + and − zoom; dragging pans."


class _Sheet(Card):
    """All that a plot shows. It leaves the plot while that is enlarged."""

    double_clicked = Signal()
    resized = Signal()
    left = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._view = canvas.view

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) is not self._view.getViewWidget().viewport():
            self.double_clicked.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._view.zoom_by_key(event.text()):
            super().keyPressEvent(event)


class Plot(QWidget):
    """`canvas.view` is pyqtgraph's view box, for ranges and for items that the user handles."""

    clicked = Signal(float, float)
    adding = False  # whether a click adds something, so that two quick ones are no double click

    def __init__(self, title: str = "", caption: str = "", x_label: str = "", y_label: str = "") -> None:
        super().__init__()
        self.figure = Figure(title, caption, {"bottom": x_label, "left": y_label})
        self.canvas = Canvas(font_for("small"))
        self.enlarged: Enlarged | None = None
        self._live = False
        self.title, self._caption = Text(look="bold", wrap=False), Text(look="small")
        self._legend, self._long_legend = Text(look="small", wrap=False), Text(look="small")
        for legend in (self._legend, self._long_legend):
            legend.setTextFormat(Qt.TextFormat.RichText)
        self._legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.title.setMinimumWidth(30)
        self._empty = Placeholder()
        self._empty.hide()
        self.read_out = QLabel(self.canvas.widget, textFormat=Qt.TextFormat.PlainText, margin=2)
        self.read_out.setFont(font_for("small"))
        self.read_out.setAutoFillBackground(True)
        self.read_out.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.read_out.hide()
        self.reset_button = icon_button("arrow-u-up-left", "Undo the zoom (0)", self.canvas.view.reset)
        self.reset_button.hide()
        self.canvas.view.zoomed.connect(self.reset_button.setVisible)
        self.save_button = icon_button("download-simple", "Save the plot…", self._save)
        self.enlarge_button = icon_button("arrows-out-simple", "Enlarge", self.toggle_enlarged, _ENLARGE)
        buttons = (self.reset_button, self.save_button, self.enlarge_button)
        for each in buttons:
            each.setFixedSize(20, 20)

        self.canvas.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.canvas.widget.setMinimumSize(120, 70)
        self.canvas.widget.scene().sigMouseMoved.connect(self._hover)
        self.canvas.widget.scene().sigMouseClicked.connect(self._click)
        self._legend.setIndent(10)
        self.head = row(self.title, (self._legend, 1), *buttons)
        layout = column(
            self.head, self._long_legend, (self.canvas.widget, 1), (self._empty, 1), self._caption
        )
        layout.setContentsMargins(9, 3, 5, 4)
        layout.setSpacing(0)
        self._sheet = _Sheet(self.canvas)
        self._sheet.setLayout(layout)
        self._sheet.double_clicked.connect(self.toggle_enlarged)
        self._sheet.resized.connect(self._place_legend)
        self._sheet.left.connect(self.read_out.hide)
        self._slot = column(self._sheet)
        self.setLayout(self._slot)
        self._draw()

    def toggle_enlarged(self) -> None:
        """Fill the window with this plot, which goes on working there, or put it back."""
        cover, self.enlarged = self.enlarged, None
        if cover is None:
            self.enlarged = Enlarged(self, self._sheet, self.toggle_enlarged)
            self.enlarge_button.setIcon(icon("arrows-in-simple", "accent"))
            named(self.enlarge_button, "Put back", "Put the plot back. (Esc)")
        else:
            cover.setFocus()  # moving the focused widget would look for another while half moved
            self._slot.addWidget(self._sheet)
            cover.hide()
            cover.deleteLater()
            self.enlarge_button.setIcon(icon("arrows-out-simple", "faint"))
            named(self.enlarge_button, "Enlarge", _ENLARGE)
        self.title.setFont(font_for("heading" if self.enlarged else "bold"))
        font = font_for("plain" if self.enlarged else "small")
        for part in (self._legend, self._long_legend, self._caption, self.read_out):
            part.setFont(font)
        self.canvas.set_font(font)
        self.canvas.dots = 1.5 if self.enlarged else 1
        self._sheet.show()
        self._draw()
        self.enlarge_button.setFocus()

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

    def name_classes(self, labels: Sequence[str]) -> None:
        """On both axes of a confusion matrix. Names that would crowd its foot are numbered there."""
        across = down = list(labels)
        if (longest := max(map(len, down))) * len(down) > _AXIS_CHARACTERS and longest > 3:
            across = [str(number) for number in range(1, len(down) + 1)]
            down = [f"{number}: {label}" for number, label in zip(across, down, strict=True)]
        self.name_ticks(across, down)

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

    def hideEvent(self, event: QHideEvent) -> None:
        if self.enlarged and not event.spontaneous():
            self.toggle_enlarged()

    def _add(self, kind: Any, label: str, x: Any, y: Any, colour: Colour, look: dict[str, Any]) -> None:
        series = Series(kind, label, np.asarray(x, float), np.asarray(y, float), colour=colour, **look)
        self.figure.series.append(series)

    def _draw(self) -> None:
        theme = current_theme()
        self.canvas.draw(self.figure, theme, self._live)
        self.title.setText(self.figure.title)
        self._caption.setText(self.figure.caption)
        self._long_legend.setText(legend_html(self.figure, theme))
        self._place_legend()
        self.save_button.setEnabled(bool(self.figure.series))
        self.setAccessibleName(self.figure.title)

    def _place_legend(self) -> None:
        """Beside the title if it fits there, and otherwise on lines of its own."""
        self._legend.setText(text := self._long_legend.text())
        room = self._sheet.width() - self.head.sizeHint().width() - 16
        fits = not text or self._legend.sizeHint().width() <= room
        self._long_legend.setVisible(not fits)
        self._legend.setMaximumHeight(100 * fits)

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
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if event.double() and not self.adding:
            self.toggle_enlarged()
        elif self.canvas.view.sceneBoundingRect().contains(event.scenePos()):
            self.clicked.emit(*self._place(event.scenePos()))

    def _save(self) -> None:
        from workbench.gui.plots.save_dialog import SaveDialog

        dialog = SaveDialog(self.window(), self.figure, self.canvas.view.getState())
        dialog.saved.connect(self._show_read_out)
        dialog.open()
