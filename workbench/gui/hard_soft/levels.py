"""Asking which label of a column marks the hard samples, and how the others rank."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from workbench.gui.dialogs import Dialog
from workbench.gui.widgets import Text, button, column, flat_list, row
from workbench.tables.column import normalised
from workbench.tables.dataset import Dataset
from workbench.tables.levels import label_sizes, read_levels, surely_marks


def choose_hard_column(
    parent: QWidget, data: Dataset, index: int, chosen: Callable[[Dataset], object]
) -> None:
    """Asks only where the labels leave the order in doubt, or where the column is chosen a second time."""
    if data.roles[index] != "hard" and surely_marks(data.table.columns[index]):
        chosen(data.with_roles({index: "hard"}))
    else:
        LevelsDialog(parent, data, index, chosen).open()


class LevelsDialog(Dialog):
    def __init__(
        self, parent: QWidget, data: Dataset, index: int, chosen: Callable[[Dataset], object]
    ) -> None:
        marks = data.table.columns[index]
        self._sizes = label_sizes(marks)  # may refuse the column, so it comes before there is a dialog
        super().__init__(parent, "Levels of fidelity")
        self._data, self._index, self._chosen = data, index, chosen
        stated = [x for x in data.level_order if x in self._sizes and data.roles[index] == "hard"]
        levels = read_levels(marks, stated).by_label if stated or surely_marks(marks) else {}
        self.order = sorted(self._sizes, key=lambda label: levels.get(normalised(label), 0))[::-1]
        self.list = flat_list("Labels, by falling fidelity")
        self.list.setHeaderLabels(["Label", "Rows", "Level"])
        self.up = button("Move &up", partial(self._move, -1), "The selected label's samples are truer.")
        self.down = button("Move &down", partial(self._move, 1), "The selected label's samples are rougher.")
        self.buttons.accepted.connect(self.accept)
        question = Text(
            f"Put the labels of {marks.name!r} in order. The truest, at the top, marks hard samples."
        )
        self.setLayout(column(question, (self.list, 1), row(self.up, self.down), self.buttons, margin=8))
        self._show(0)

    def _show(self, current: int) -> None:
        self.list.clear()
        for at, label in enumerate(self.order):
            soft = f"soft {len(self.order) - at}" if len(self.order) > 2 else "soft"
            self.list.addTopLevelItem(
                QTreeWidgetItem([label, f"{self._sizes[label]:,}", soft if at else "hard"])
            )
        self.list.setCurrentIndex(self.list.model().index(current, 0))
        self.confirm.setEnabled(bool(self.order))

    def _move(self, step: int) -> None:
        at = self.list.currentIndex().row()
        if at >= 0 and 0 <= at + step < len(self.order):
            self.order.insert(at + step, self.order.pop(at))
            self._show(at + step)

    def accept(self) -> None:
        self._chosen(self._data.with_roles({self._index: "hard"}, self.order[::-1]))
        super().accept()
