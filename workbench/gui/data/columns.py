"""Each column's role and kind, which can be changed for many at once, and the target's distribution."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QHeaderView, QTreeWidget, QTreeWidgetItem

from workbench.errors import DataError
from workbench.gui.hard_soft.levels import choose_hard_column
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, button, column, flat_list, panel, tip
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.dataset import ROLES, Dataset
from workbench.text import rounded

_HELP: dict[str, str] = {
    "input": "Predict from the selected columns.",
    "target": "Predict the selected columns. None of them is an input to another.",
    "hard": "The selected column marks hard samples or levels of fidelity. Press again to reorder them.",
    "noise": "The selected column holds each hard sample's standard deviation. 0 means exact.",
    "group": "Rows with the same value in the selected column, such as a patient's, are held out together.",
    "time": "The rows that are latest by the selected column are held out.",
    "ignored": "Leave the selected columns out.",
    **{str(name): f"Take the selected columns as {kind.meaning}." for name, kind in COLUMN_KINDS.items()},
}


class ColumnsView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed)
        self.state = state
        self.list = flat_list("Columns")
        self.list.setHeaderLabels(["Column", "Role", "Kind", "Missing"])
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setMaximumSectionSize(190)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.currentItemChanged.connect(self._follow)
        self.buttons = {}
        grid = QGridLayout()
        rows: tuple[tuple[str, tuple[str, ...], Callable[..., Dataset]], ...]
        rows = (("Role", ROLES, Dataset.with_roles), ("Kind", tuple(COLUMN_KINDS), Dataset.with_kinds))
        change: Callable[..., Dataset]
        for title, values, change in rows:
            line = grid.rowCount() if grid.count() else 0
            grid.addWidget(Text(title), line, 0)
            for at, value in enumerate(values):
                self.buttons[value] = button(
                    value.capitalize(), partial(self._set, change, value), _HELP[value]
                )
                self.buttons[value].setMinimumWidth(40)
                grid.addWidget(self.buttons[value], line + at // 4, 1 + at % 4)
                grid.setColumnStretch(1 + at % 4, 1)
        self.problem = Text(look="problem")
        self.plot = Plot("Target", "", "", "rows")
        grid.setContentsMargins(0, 0, 0, 0)
        self._choices, self._hint = panel(grid), Text("Select columns to change their role or kind.", "small")
        self.setLayout(column((self.list, 1), self._hint, self._choices, self.problem, (self.plot, 1)))

    def refresh(self) -> None:
        if (data := self.state.table) is None:
            return
        if self.list.topLevelItemCount() != len(data.roles):
            self.list.clear()
            self.list.addTopLevelItems([QTreeWidgetItem() for _ in data.roles])
        for index, each in enumerate(data.table.columns):
            item, why = self.list.topLevelItem(index), data.reasons.get(index, "")
            assert item is not None
            missing = f"{each.missing:,}" if each.missing else ""
            for at, text in enumerate((each.name, data.roles[index], data.kinds[index], missing)):
                item.setText(at, text)
                item.setToolTip(at, tip(f"{each.name}\n{why}".strip()))
        self.problem.say("")
        self._enable()
        self._draw_target(data)

    def _enable(self) -> None:
        count = len(self.list.selectedItems())
        self._choices.setVisible(count > 0)
        self._hint.setVisible(not count)
        for value, each in self.buttons.items():
            each.setEnabled(count == 1 if value in ("hard", "noise", "group", "time") else count > 0)

    def _follow(self) -> None:
        if (data := self.state.table) is not None and len(data.parts) > 1:
            self._draw_target(data)

    def _set(self, change: Callable[..., Dataset], value: str) -> None:
        chosen = map(self.list.indexOfTopLevelItem, self.list.selectedItems())
        try:
            if value == "hard" and (data := self.state.table) is not None:
                choose_hard_column(self, data, next(chosen), self.state.edit)
            else:
                self.state.edit(change(self.state.data, dict.fromkeys(chosen, value)))
        except DataError as error:
            self.problem.say(str(error))

    def _draw_target(self, data: Dataset) -> None:
        self.plot.describe(title="Target", caption=" ")
        if data.obstacle:
            self.plot.show_nothing("Select a column above to change its role or kind.")
            return
        parts = dict(zip(data.having("target"), data.parts, strict=True))
        data = parts.get(self.list.currentIndex().row(), data.parts[0])
        target, y = data.target, data.outcomes[~np.isnan(data.outcomes)]
        self.plot.describe(x_label=target.name)
        self.plot.name_ticks([str(label) for label in target.classes])
        with self.plot.drawing():
            if target.classes:
                counts = np.bincount(y.astype(int), minlength=len(target.classes))
                caption = f"Always guessing the largest class errs on {1 - counts.max() / len(y):.1%}."
                self.plot.describe(title="Class balance", caption=caption)
                self.plot.bars("rows", np.arange(len(counts)), counts)
            else:
                counts, edges = np.histogram(y - y.min(), bins=24)
                caption = f"Always guessing the mean would give an RMSE of {rounded(y.std())}."
                self.plot.describe(title="Target histogram", caption=caption)
                self.plot.bars("rows", y.min() + edges[:-1] + edges[1] / 2, counts, size=0.9 * edges[1])
        self.plot.canvas.view.enableAutoRange()
