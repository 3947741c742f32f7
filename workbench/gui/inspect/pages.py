"""The pages of the Inspect tab. Each draws only when it is shown."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.evaluation.inspection.importance import permutation_importance
from workbench.evaluation.inspection.inspection import Inspection
from workbench.gui.forms import Choice
from workbench.gui.inspect import charts
from workbench.gui.inspect.rows import RowList
from workbench.gui.jobs import Job
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, row

_MOST_CELLS = 200


class Page(View):
    found: Inspection | None = None

    def inspect(self, found: Inspection | None) -> None:
        self.found = found
        self.invalidate()

    def refresh(self) -> None:
        if self.found is not None:
            self.draw(self.found)

    def draw(self, found: Inspection) -> None:
        raise NotImplementedError


class ErrorsPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.plots = [Plot() for _ in range(3)]
        self.plots[0].clicked.connect(self._click)
        self.cells = Choice(14)  # the keyboard's way to a cell
        self.cells.setAccessibleName("Rows to list")
        self.cells.currentIndexChanged.connect(self._list)
        self.rows = RowList(state, self.cells, "Held-out rows")
        self.setLayout(_grid(self.plots[0], self.rows, *self.plots[1:]))

    def draw(self, found: Inspection) -> None:
        for plot, chart in zip(self.plots, charts.error_charts(found), strict=True):
            charts.draw(plot, chart, found)
        self.cells.clear()
        self.cells.setEnabled(bool(found.labels))
        if not found.labels:
            self.cells.addItem("Furthest off first")
            return
        self.cells.addItem(f"All wrong answers ({len(found.worst):,})")
        filled = np.argwhere(found.confusion).tolist()
        for cell in sorted(filled, key=lambda at: (at[0] == at[1], -found.confusion[*at]))[:_MOST_CELLS]:
            self._entry(found, *cell)
        self.cells.setCurrentIndex(0 if len(found.worst) else 1)

    def _entry(self, found: Inspection, actual: int, predicted: int) -> int:
        """The cell's place in the list, where it is added if need be."""
        cell = actual * len(found.labels) + predicted
        if self.cells.findData(cell) < 0:
            answer = "rightly" if actual == predicted else f"taken for {found.labels[predicted]}"
            self.cells.addItem(
                f"{found.labels[actual]}, {answer} ({found.confusion[actual, predicted]:,})", cell
            )
        return self.cells.findData(cell)

    def _click(self, x: float, y: float) -> None:
        found, cell = self.found, (round(y), round(x))
        if found is not None and all(0 <= index < len(found.labels) for index in cell):
            self.cells.setCurrentIndex(self._entry(found, *cell))

    def _list(self) -> None:
        if (found := self.found) is not None and self.cells.count():
            cell = self.cells.currentData()
            places = found.worst if cell is None else found.cell(*divmod(cell, len(found.labels)))
            self.rows.show_places(
                found, places, "Click a cell of the matrix to list it here." * bool(found.labels)
            )


class MembersPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.plots = [Plot() for _ in charts.MEMBER_CHARTS]
        self.setLayout(_grid(*self.plots))

    def draw(self, found: Inspection) -> None:
        for plot, chart in zip(self.plots, charts.MEMBER_CHARTS, strict=True):
            charts.draw(plot, chart, found)


class InputsPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.plot = Plot("Importance")
        self.rows = RowList(state, Text("Where members disagree most", "bold"), "Disputed rows")
        self._jobs = state.jobs
        self._job: Job | None = None
        self.setLayout(row((self.plot, 1), (self.rows, 1), margin=4))

    def inspect(self, found: Inspection | None) -> None:
        if self._job is not None:
            self._job.cancel()
        self._job = None
        super().inspect(found)

    def draw(self, found: Inspection) -> None:
        places = found.most_disputed()
        meaning = "the share that gives another label" if found.labels else "their standard deviation"
        caption = f"Disagreement is {meaning}." if len(places) else "The members agree on every row."
        self.rows.show_places(found, places, caption)
        self.plot.show_nothing("Shuffling each input…")
        self._job = self._jobs.start(
            "Measuring importance",
            lambda progress: permutation_importance(found.model, found.data, found.rows, progress),
            lambda importance: charts.draw_importance(self.plot, importance),
            self.plot.show_nothing,
        )
        self._job.ended.connect(self._ended)

    def _ended(self) -> None:
        if self._job is not None and self.sender() is self._job and self._job.control.abandoned:
            self.plot.show_nothing("Cancelled. Open this page again to measure it.")
            self._stale = True


def _grid(*widgets: QWidget) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(4, 4, 4, 4)
    for place, widget in enumerate(widgets):
        widget.setMinimumWidth(200)  # or a long legend would take room from its neighbour
        grid.addWidget(widget, *divmod(place, 2))
        grid.setRowStretch(place // 2, 1)
        grid.setColumnStretch(place % 2, 1)
    return grid
