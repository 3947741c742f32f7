"""The table's rows, which can be sorted, filtered and selected."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QSignalBlocker,
    Qt,
    QTimer,
)
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from workbench.arrays import Array
from workbench.gui.copying import selected_lines
from workbench.gui.data.histograms import HistogramHeader
from workbench.gui.forms import Choice
from workbench.gui.icons import icon
from workbench.gui.state import State
from workbench.gui.theme import current_theme
from workbench.gui.widgets import Text, View, button, column, named, row, style_table, tip
from workbench.tables.browsing import matching, sorted_rows
from workbench.tables.column import Column
from workbench.tables.dataset import Dataset
from workbench.text import without_long_tail

Role = Qt.ItemDataRole
_ALL, _SELECTED, _HARD, _SOFT = "All rows", "Selected rows", "Hard rows", "Soft rows"


class RowsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.dataset: Dataset | None = None
        self.rows: Array = np.empty(0, np.int64)

    def show(self, dataset: Dataset, rows: Array) -> None:
        self.beginResetModel()
        self.dataset, self.rows = dataset, rows
        self.endResetModel()

    def columns_at(self, lines: Array, places: Iterable[int]) -> list[Column]:
        assert self.dataset is not None
        return [self.dataset.table.columns[place].take(self.rows[lines]) for place in places]

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return 0 if self.dataset is None else len(self.dataset.roles)

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        data = self.dataset
        if data is None:
            return None
        if role in (Role.DisplayRole, Role.ToolTipRole):
            text = data.table.columns[index.column()].text(self.rows[index.row()])
            return without_long_tail(text) if role == Role.DisplayRole else tip(text * (len(text) > 11))
        if role == Role.TextAlignmentRole and data.kinds[index.column()] == "numeric":
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ForegroundRole and data.roles[index.column()] == "ignored":
            return current_theme().colour("faint")
        if role == Role.BackgroundRole:
            if data.hard is not None and data.hard[self.rows[index.row()]]:
                return current_theme().colour(1, 0.25)
            if data.roles[index.column()] == "target":
                return current_theme().colour(0, 0.12)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        data = self.dataset
        if data is None or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            text = f"{data.table.names[section]}\n{data.roles[section]}"
        else:
            at = self.rows[section]
            masks = {"hard": data.hard, "test": data.test}
            tags = [tag for tag, mask in masks.items() if mask is not None and mask[at]]
            if data.levels is not None and "hard" not in tags:
                tags.insert(0, f"soft {data.levels[at] + 1}")
            text = " ".join([str(at + 1), *tags])
        return text if role == Role.DisplayRole else tip(text)


class RowsView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed)
        self.state = state
        self.model = RowsModel()
        self.table = QTableView()
        self.table.setHorizontalHeader(HistogramHeader(self.table, lambda: self.model.dataset))
        style_table(self.table, "Rows")
        self.table.setModel(self.model)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.selectionModel().selectionChanged.connect(self._selected)
        self._header, rows = self.table.horizontalHeader(), self.table.verticalHeader()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 6)
        self._header.setResizeContentsPrecision(30)
        self._header.setMaximumSectionSize(220)
        self._header.setSortIndicatorClearable(True)
        self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._header.setSortIndicatorShown(True)
        self._header.sortIndicatorChanged.connect(self.invalidate)
        # Without this, a click that sorts would also select every row.
        self._header.sectionPressed.disconnect()

        self.search = named(
            QLineEdit(placeholderText="Find text or a number", clearButtonEnabled=True), "Find"
        )
        typing = QTimer(self, singleShot=True, interval=200)
        typing.timeout.connect(self.invalidate)
        self.search.textChanged.connect(lambda: typing.start())
        self.search.addAction(icon("magnifying-glass", "faint"), QLineEdit.ActionPosition.LeadingPosition)
        self.subset = Choice(11, "Rows to show")
        self.subset.addItems([_ALL, _SELECTED, _HARD, _SOFT])
        self.subset.activated.connect(self.invalidate)
        self.count = Text(look="faint")
        self.explore = button("Explore this row", self._explore, "Ask the model what if, and why.")
        self.explore.setFlat(True)
        self.table.doubleClicked.connect(self.explore.click)
        foot = row((self.count, 1), self.explore)
        self.setLayout(column(row((self.search, 1), self.subset), (self.table, 1), foot))
        state.model_changed.connect(self._offer_explore)
        self._syncing = False
        state.rows_selected.connect(self._show_selection)
        state.rows_requested.connect(self._reveal)

    def refresh(self) -> None:
        data, before = self.state.table, self.model.dataset
        if data is None:
            return
        other_table = before is None or (before.name, before.table.names) != (data.name, data.table.names)
        if other_table:
            self._reset_view(_ALL)
        rows = np.flatnonzero(self._shown(data))
        if 0 <= (index := self._header.sortIndicatorSection()) < len(data.roles):
            rows = sorted_rows(
                data, rows, index, self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            )
        self.model.show(data, rows)
        if other_table:
            for index in range(min(len(data.roles), 60)):
                self.table.resizeColumnToContents(index)
        self._show_selection()

    def _offer_explore(self) -> None:
        self.explore.setEnabled(len(self.state.rows) == 1 and self.state.project.model is not None)

    def _explore(self) -> None:
        if self.state.table is not None and len(self.state.rows):
            self.state.row_explored.emit(self.state.table.table, int(self.state.rows[0]))

    def _reveal(self) -> None:
        self._reset_view(_SELECTED)
        self.invalidate()

    def _reset_view(self, subset: str) -> None:
        with QSignalBlocker(self.search), QSignalBlocker(self._header):
            self.search.clear()
            self.subset.setCurrentText(subset)
            self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)

    def _shown(self, data: Dataset) -> Array:
        shown = np.ones(len(data), bool)
        subset = self.subset.currentText()
        if subset == _SELECTED:
            shown = np.isin(np.arange(len(data)), self.state.rows)
        elif subset != _ALL:
            shown = (~shown if data.hard is None else data.hard) == (subset == _HARD)
        text = self.search.text().strip()
        return shown & matching(data, text) if text else shown

    def _selected(self) -> None:
        if not self._syncing:
            self._syncing = True
            self.state.select_rows(self.model.rows[selected_lines(self.table)])
            self._syncing = False

    def _show_selection(self) -> None:
        self._offer_explore()
        data, chosen = self.model.dataset, len(self.state.rows)
        if data is not self.state.data or data is None:
            return
        shown = f"{len(self.model.rows):,} of " * (len(self.model.rows) != len(data))
        self.count.setText(f"{shown}{len(data):,} rows" + f", {chosen:,} selected" * bool(chosen))
        if self._syncing:
            return
        edges = np.flatnonzero(
            np.diff(np.isin(self.model.rows, self.state.rows), prepend=False, append=False)
        )
        selection = QItemSelection()
        for top, end in edges.reshape(-1, 2).tolist():
            selection.select(self.model.index(top, 0), self.model.index(end - 1, len(data.roles) - 1))
        self._syncing = True
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._syncing = False
        if len(edges):
            self.table.scrollTo(self.model.index(int(edges[0]), max(0, self.table.columnAt(0))))
