"""Some held-out rows or pictures. They come from the run's own data, whatever is open now."""

from functools import cache

import numpy as np
from PySide6.QtWidgets import QWidget

from workbench.arrays import Array
from workbench.evaluation.inspection.inspection import Inspection
from workbench.gui.copying import selected_lines
from workbench.gui.kinds import PANELS, build
from workbench.gui.predict.table import PICTURE_SIDE, ResultTable
from workbench.gui.state import State
from workbench.gui.widgets import Text, button, column, row
from workbench.source import Source
from workbench.tables.dataset import Dataset

MOST_ROWS = 1000


class RowList(QWidget):
    def __init__(self, state: State, heading: QWidget, name: str) -> None:
        super().__init__()
        self.state = state
        self.rows: Array = np.empty(0, np.int64)
        self._data: Source | None = None
        self.table, self.caption = ResultTable(name), Text(look="faint")
        self.reveal = button(
            "Show in Data",
            self._reveal,
            "Select the chosen rows in the Data tab, or all of these if none is chosen.",
        )
        self.explore = button("Explore", self._explore, "Ask why of the chosen row, as a double click does.")
        self.table.doubleClicked.connect(self._explore)
        self.setLayout(column(row((heading, 1), self.explore, self.reveal), (self.table, 1), self.caption))
        state.data_changed.connect(self._enable)

    def show_places(self, found: Inspection, places: Array, caption: str = "") -> None:
        self._data, self.rows = found.data, found.rows[places]
        shown, picture = self.rows[:MOST_ROWS], None
        if name := PANELS[self._data.kind].thumbnail:
            picture = cache(lambda line: build(name, found.data, shown[line], PICTURE_SIDE))
        columns = found.columns(places[:MOST_ROWS])
        results = [column.name for column in columns].index("disagreement") + 1
        self.table.show_results(columns, results=results, rows=shown, picture=picture)
        cut = f" The first {MOST_ROWS:,} of {len(places):,}." * (len(places) > MOST_ROWS)
        self.explore.setVisible(isinstance(found.data, Dataset) and bool(len(places)))
        self.caption.say((caption + cut).strip())
        self._enable()

    def _enable(self) -> None:
        mine, present = self._data, self.state.data
        same = mine is not None and present is not None and mine.has_rows_of(present)
        self.reveal.setEnabled(same and bool(len(self.rows)))

    def _explore(self) -> None:
        if isinstance(self._data, Dataset) and len(self.rows):
            self.state.row_explored.emit(
                self._data.table, int(self.rows[max(0, self.table.currentIndex().row())])
            )

    def _reveal(self) -> None:
        chosen = selected_lines(self.table)
        self.state.select_rows(self.rows[chosen] if len(chosen) else self.rows, reveal=True)
