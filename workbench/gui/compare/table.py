"""A sheet of results on the screen, and on its way to a file."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from workbench.errors import WorkbenchError
from workbench.evaluation.comparison.sheets import Sheet
from workbench.export.sheets import KINDS, save_sheets
from workbench.gui.dialogs import ask_save
from workbench.gui.state import State
from workbench.gui.widgets import style_table, tip

_WIDEST = 30  # characters in a column
_HEADINGS = {
    "p vs first": ("p against best", "Under 0.05, the gap to the best method is unlikely to be chance."),
    "s per fit": ("seconds a fit", "The mean time that training took on one fold."),
    "95% from": ("95% range from", "The true error is likely to lie in this range."),
    "folds": ("folds", "How many of the splits into training and test rows have finished."),
}


class SheetTable(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        style_table(self, name)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    def show_sheet(self, sheet: Sheet) -> None:
        self.setColumnCount(len(sheet.header))
        self.setRowCount(len(sheet.rows))
        for column, heading in enumerate(sheet.header):
            side = Qt.AlignmentFlag.AlignRight if sheet.is_numeric(column) else Qt.AlignmentFlag.AlignLeft
            shown, meaning = _HEADINGS.get(heading, (heading, ""))
            self.setHorizontalHeaderItem(column, item := _item(shown, side))
            item.setToolTip(tip(meaning))
            for row, cells in enumerate(sheet.rows):
                self.setItem(row, column, _item(str(cells[column]), side))
        self._spread()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        """Each column gets what its text needs, and an equal share of the room that is left."""
        header, widest = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("0" * _WIDEST)
        widths = [
            max(min(self.sizeHintForColumn(at), widest), header.sectionSizeHint(at))
            for at in range(self.columnCount())
        ]
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width + max(self.viewport().width() - sum(widths), 0) // len(widths))

    def height_for(self, rows: int) -> int:
        bars = self.horizontalHeader().sizeHint().height() + self.horizontalScrollBar().sizeHint().height()
        return bars + rows * self.verticalHeader().defaultSectionSize() + 2 * self.frameWidth()


def _item(text: str, side: Qt.AlignmentFlag) -> QTableWidgetItem:
    item = QTableWidgetItem(f"  {text}" if side == Qt.AlignmentFlag.AlignLeft else text)
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    item.setToolTip(tip(text) * (len(text) > _WIDEST))
    return item


def export_sheets(parent: QWidget, state: State, stem: str, sheets: Sequence[Sheet]) -> None:
    if path := ask_save(parent, "Export the tables", stem, KINDS):
        try:
            save_sheets(sheets, path)
        except WorkbenchError as error:
            state.complain(str(error))
        else:
            state.say(f"Saved {path.name}.")
