"""Columns of results, of any length."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.arrays import Array
from workbench.gui.theme import current_theme
from workbench.gui.widgets import style_table, tip
from workbench.tables.column import Column
from workbench.text import rounded, without_long_tail

Role = Qt.ItemDataRole
PICTURE_SIDE = 56


class ResultModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.fill()

    def fill(
        self,
        columns: Sequence[Column] = (),
        *,
        results: int = 0,
        rows: Array | None = None,
        flagged: Array | None = None,
        picture: Callable[[int], QPixmap] | None = None,
    ) -> None:
        """The first `results` columns are the model's, and rounded. `rows` number the lines, from 0."""
        self.beginResetModel()
        self.columns, self.rows = columns, rows
        self._results, self._flagged, self.picture = results, flagged, picture
        self.endResetModel()

    def columns_at(self, lines: Array, places: Iterable[int]) -> list[Column]:
        return [self.columns[place].take(lines) for place in places]

    def rowCount(self, parent: Any = None) -> int:
        return len(self.columns[0]) if self.columns else 0

    def columnCount(self, parent: Any = None) -> int:
        return len(self.columns)

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        line, column, own = index.row(), self.columns[index.column()], index.column() < self._results
        if role == Role.DisplayRole:
            return _result(column, line) if own else without_long_tail(column.text(line))
        if role == Role.ToolTipRole:
            return tip(column.text(line)[:1000])
        if role == Role.TextAlignmentRole and not len(column.words):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.BackgroundRole and own:
            flagged = self._flagged is not None and self._flagged[line]
            return current_theme().colour(int(flagged), 0.25 if flagged else 0.1)
        if role == Role.DecorationRole and self.picture and index.column() == 0:
            return self.picture(line)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            text = self.columns[section].name
        else:
            text = str(1 + (section if self.rows is None else self.rows[section]))
        return text if role == Role.DisplayRole else tip(text)


class ResultTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        style_table(self, name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.horizontalHeader().setMaximumSectionSize(220)
        # One model for life: a second `setModel` asks for the old columns' headers, and PySide crashes.
        self.results = ResultModel()
        self.setModel(self.results)

    def show_results(self, columns: Sequence[Column] = (), **options: Any) -> None:
        """The arguments are those of `ResultModel.fill`."""
        results = self.results
        results.fill(columns, **options)
        height = PICTURE_SIDE if results.picture else self.fontMetrics().height()
        self.verticalHeader().setDefaultSectionSize(height + 6)
        for index in range(min(len(results.columns), 40)):
            self.resizeColumnToContents(index)


def _result(column: Column, line: int) -> str:
    if column.values is not None or math.isnan(number := column.cells[line]):
        return column.text(line)
    if column.name.startswith("p("):
        return f"{number:.3f}"
    return rounded(number, 3 if column.name.startswith("disagreement") else 4)
