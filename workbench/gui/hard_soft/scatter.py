"""The scatter plot in which rows are selected, and hard samples added and dragged."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.gui.hard_soft.drawing import draw_classes, draw_hard, draw_prior, draw_soft, draw_suggested
from workbench.gui.hard_soft.preview import Preview
from workbench.gui.hard_soft.sections import Section, is_version_of
from workbench.gui.hard_soft.suggesting import Suggestions
from workbench.gui.plots.axis import DateTicks
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.theme import current_theme
from workbench.methods.hard_soft.picking import inside, is_curve, nearest, places, to_pixel
from workbench.tables.dataset import Dataset
from workbench.tables.dates import dates_in
from workbench.tables.hard_samples import add_sample, hard_flags, move_sample

_DRAWN_ROWS = 5_000
_COLOURS = 6
_EXTENDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class Scatter(Plot):
    def __init__(self, state: State) -> None:
        super().__init__("Samples")
        self.state = state
        self.data: Dataset | None = None
        self.columns = (0, 0)
        self.adding = False  # whether a click adds a hard sample, and a drag moves one
        self._dragged: int | None = None
        self._moved: Dataset | None = None  # during a drag, as it would be if it ended now
        self._preview = Preview(state, self._show)
        self._path: list[tuple[float, float]] = []
        self._lasso = pg.PlotCurveItem()
        view = self.canvas.view
        view.addItem(self._lasso, ignoreBounds=True)
        self._pan, view.mouseDragEvent = view.mouseDragEvent, self._drag
        self.clicked.connect(self._pick)
        Suggestions.of(state).changed.connect(self._show)

    @property
    def editable(self) -> bool:
        """Whether a place in the plot is a whole sample."""
        return self.data is not None and is_curve(self.data, self.columns)

    def show_data(self, data: Dataset, columns: tuple[int, int]) -> None:
        shown = self.data and (self.data.name, self.columns)
        self.data, self.columns, self._moved = data, columns, None
        if shown != (data.name, columns):
            self.canvas.view.enableAutoRange()
        self._show()

    def _show(self) -> None:
        data = self._moved or self.data
        if data is None or self.data is not self.state.data:
            return
        (x, x_names), (y, y_names) = (places(data, index) for index in self.columns)
        known, hard = ~np.isnan(x + y), hard_flags(data)
        selected = self.state.rows[self.state.rows < len(data)]
        kinds = np.flatnonzero(known & ~hard), np.flatnonzero(known & hard), selected[known[selected]]
        soft_rows, hard_rows, selected = (rows[sample_rows(len(rows), _DRAWN_ROWS)] for rows in kinds)
        caption = "Click or lasso to select; Ctrl adds."
        if self.editable and self.adding:
            caption = "Click to add a hard sample, or drag one to move it."
        if len(kinds[0]) > _DRAWN_ROWS:
            caption += f" {_DRAWN_ROWS:,} rows are drawn, but a lasso takes all."
        x_label, y_label = (data.table.names[index] for index in self.columns)
        self.describe(caption=caption, x_label=x_label, y_label=y_label)
        ticks = (
            DateTicks(dates_in(data.table.columns[index]).form) if data.kinds[index] == "date" else names
            for index, names in zip(self.columns, (x_names, y_names), strict=True)
        )
        self.name_ticks(*ticks)
        with self.drawing(live=self._moved is not None):
            if labels := self._classes(data):
                for rows, sure in ((soft_rows, False), (hard_rows, True)):
                    draw_classes(self, x[rows], y[rows], data.outcomes[rows], labels, sure)
                soft_rows, hard_rows = (r[np.isnan(data.outcomes[r])] for r in (soft_rows, hard_rows))
            if len(soft_rows):
                levels = None if data.levels is None else data.levels[soft_rows]
                draw_soft(self, x[soft_rows], y[soft_rows], "soft" if hard.any() else "rows", levels)
            if section := self._section(data):
                draw_prior(self, section)
            if len(hard_rows):
                draw_hard(self, x[hard_rows], y[hard_rows])
            if suggested := Suggestions.of(self.state).within(data):
                draw_suggested(self, *self._points(suggested[0])[suggested[1]].T)
            if len(selected):
                size = 17 if hard[selected].any() else 10
                self.points("selected", x[selected], y[selected], 0, size=size, style="ring")

    def _classes(self, data: Dataset) -> Sequence[str]:
        """Those that colour the points: the target's, if it has a few and no axis shows them."""
        if data.obstacle or data.roles.index("target") in self.columns or len(data.target.classes) > _COLOURS:
            return ()
        return data.target.labels

    def _section(self, data: Dataset) -> Section | None:
        """The selected run's prior, with the band that these hard flags would give."""
        run = self.state.project.selected
        if run is None or run.status == "running" or not self.editable:
            return None
        view = self._preview.of(run, run.detail, data) if is_version_of(data, run.data) else None
        return view.section((0,), view.model.ensemble) if view else None

    def _points(self, data: Dataset) -> Array:
        return np.column_stack([places(data, index)[0] for index in self.columns])

    def _values(self, x: float, y: float) -> dict[int, float]:
        return dict(zip(self.columns, map(to_pixel, (x, y), self.canvas.view.viewPixelSize()), strict=True))

    def _pick(self, x: float, y: float) -> None:
        if self.data is None:
            return
        if self.adding and self.editable:
            self.canvas.view.disableAutoRange()
            texts = {index: repr(value) for index, value in self._values(x, y).items()}
            self.state.edit(add_sample(self.data, texts))
        else:
            rows = nearest(
                self._points(self.data), (x, y), self.canvas.view.viewPixelSize(), hard_flags(self.data)
            )
            extending = QApplication.keyboardModifiers() & _EXTENDING
            self.state.select_rows(np.setxor1d(self.state.rows, rows) if extending else rows)

    def _drag(self, event: Any, axis: int | None = None) -> None:
        """The left button draws a lasso, or moves a hard sample. Other buttons and the axes pan and zoom."""
        data = self.data
        if data is None or axis is not None or event.button() != Qt.MouseButton.LeftButton:
            self._pan(event, axis)
            return
        event.accept()
        if event.isStart():
            self._begin(data, self._place(event.buttonDownScenePos()))
        self._path.append(self._place(event.scenePos()))
        if self._dragged is not None:
            moved = move_sample(data, self._dragged, self._values(*self._path[-1]))
            if event.isFinish():
                self.state.edit(moved)
                self.state.say(f"Moved the hard sample in row {self._dragged + 1}. Undo puts it back.")
            else:
                self._moved = moved
                self._show()
        elif event.isFinish():
            self._lasso.setData([], [])
            rows = inside(self._points(data), np.array(self._path))
            self.state.select_rows(
                np.append(self.state.rows, rows) if event.modifiers() & _EXTENDING else rows
            )
        else:
            pen = pg.mkPen(current_theme().colour(0), style=Qt.PenStyle.DashLine)
            self._lasso.setData(*np.array([*self._path, self._path[0]]).T, pen=pen)

    def _begin(self, data: Dataset, start: tuple[float, float]) -> None:
        self._path, self._dragged = [start], None
        hard = hard_flags(data)
        rows = nearest(self._points(data), start, self.canvas.view.viewPixelSize(), hard)
        if self.adding and self.editable and hard[rows].any():
            self._dragged = int(rows[0])
            self.canvas.view.disableAutoRange()  # or the axes would slide away under the pointer
