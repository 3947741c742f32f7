"""Which column each of the model's inputs comes from, and a list to choose another."""

from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableWidget, QTableWidgetItem, QWidget

from workbench.gui.forms import Choice
from workbench.gui.theme import current_theme
from workbench.gui.widgets import style_table, tip
from workbench.tables.matching.columns import Matching

_NONE = "(none)"


class MappingTable(QTableWidget):
    chosen = Signal(object)  # the new `Matching`

    def __init__(self) -> None:
        super().__init__(0, 2)
        self.matching: Matching | None = None
        style_table(self, "The file's column for each input")
        self.setHorizontalHeaderLabels(["Model", "File"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setEditTriggers(QTableWidget.EditTrigger.EditKeyPressed | QTableWidget.EditTrigger.AnyKeyPressed)
        self.setItemDelegateForColumn(1, _Chooser(self))
        for signal in (self.cellClicked, self.cellActivated):
            signal.connect(lambda line, _: self.edit(self.model().index(line, 1)))

    def show_matching(self, matching: Matching | None) -> None:
        self.matching = matching
        if matching is None:
            self.setRowCount(0)
            return
        schema = matching.schema
        names = [
            *(item.name for item in schema.inputs),
            *(f"{each.name} (target)" for each in schema.targets),
        ]
        self.setRowCount(len(names))
        for line, (name, at) in enumerate(zip(names, (*matching.inputs, *matching.targets), strict=True)):
            label, source = QTableWidgetItem(name), QTableWidgetItem(f"▾ {_source(matching, at)}")
            label.setFlags(Qt.ItemFlag.ItemIsEnabled)
            label.setToolTip(tip(name))
            source.setToolTip(
                tip(f"{_source(matching, at)}\nClick, or press Enter, to choose another column.")
            )
            if at is None and line < len(schema.inputs):
                source.setForeground(current_theme().colour("problem"))
            self.setItem(line, 0, label)
            self.setItem(line, 1, source)

    def choose(self, line: int, column: int | None) -> None:
        """A column serves once, so its earlier user takes this line's old column."""
        if (matching := self.matching) is not None:
            places = [*matching.inputs, *matching.targets]
            if column is not None and column in places:
                places[places.index(column)] = places[line]
            places[line] = column
            count = len(matching.inputs)
            self.chosen.emit(matching.chosen(places[:count], *places[count:]))


class _Chooser(QStyledItemDelegate):
    def __init__(self, table: MappingTable) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(self, parent: QWidget, option: Any, index: Any) -> QWidget:
        choice, matching, line = Choice(), self._table.matching, index.row()
        assert matching is not None
        choice.setParent(parent)
        choice.addItems([_source(matching, at) for at in (None, *range(len(matching.table.columns)))])
        at = (*matching.inputs, *matching.targets)[line]
        choice.setCurrentIndex(0 if at is None else at + 1)

        def take(entry: int) -> None:
            self.closeEditor.emit(choice)
            self._table.choose(line, entry - 1 if entry else None)

        choice.activated.connect(take)
        QTimer.singleShot(0, choice, choice.showPopup)
        return choice

    def setEditorData(self, editor: QWidget, index: Any) -> None:
        """The editor is filled when it is made."""

    def setModelData(self, editor: QWidget, model: Any, index: Any) -> None:
        """A choice takes effect through `MappingTable.chosen`."""


def _source(matching: Matching, at: int | None) -> str:
    if at is None:
        return _NONE
    return matching.table.names[at] if matching.table.named else f"column {at + 1}"
