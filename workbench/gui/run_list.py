"""The runs with their scores. One is selected; those that are ticked are overlaid on its curves."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QToolButton, QWidget

from workbench.gui.score_on import ON_RANDOM_ROWS, way_taken
from workbench.gui.state import State
from workbench.gui.widgets import Text, column, named, tip

_APART = "not overlaid: other data or target"


class RunList(QWidget):
    def __init__(self, state: State, actions: Sequence[QAction], seeds: QAction) -> None:
        super().__init__()
        self.state = state
        self.list = named(QListWidget(), "Runs")
        self.list.setWordWrap(True)
        self.list.setAlternatingRowColors(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions(actions)
        self.list.currentRowChanged.connect(self._select)
        self.list.itemChanged.connect(self._tick)
        self.seeds = QToolButton()
        self.seeds.setDefaultAction(seeds)
        self.seeds.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.hint = Text(look="faint")
        self.setLayout(column(Text("Runs", "bold"), (self.list, 1), self.seeds, self.hint, margin=6))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 21))
        for signal in (state.runs_changed, state.model_changed, state.data_changed, state.recipe_changed):
            signal.connect(self._refresh)
        state.overlay_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project = self.state.project
        self.list.blockSignals(True)
        while self.list.count() > len(project.runs):
            self.list.takeItem(0)
        while self.list.count() < len(project.runs):
            self.list.addItem("")
        ways = [way_taken(run) for run in project.runs]
        told = set(ways) - {"", ON_RANDOM_ROWS}  # random rows go without saying, while there are no others
        for index, run in enumerate(project.runs):
            item = self.list.item(index)
            shown, ticked = project.selected, run in self.state.overlaid
            apart = ticked and shown is not None and not shown.shares_axes(project.shown_part(run))
            lines = (
                run.label,
                run.outcome,
                ways[index] * bool(told),
                project.changes_since(run),
                _APART * apart,
            )
            item.setText("\n".join(line for line in lines if line))
            item.setToolTip(
                tip(f"{run.recipe.method.name} on {run.data.name}, seed {run.recipe.seed}.\n{run.summary}")
            )
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.list.setCurrentRow(project.runs.index(whole) if (whole := project.selected_whole) else -1)
        self.list.blockSignals(False)
        self.hint.setText(
            "Tick runs to overlay their curves." if project.runs else "Each run is listed here."
        )

    def _select(self, index: int) -> None:
        if index >= 0:
            self.state.select_run(self.state.project.runs[index])

    def _tick(self, item: QListWidgetItem) -> None:
        run = self.state.project.runs[self.list.row(item)]
        self.state.overlay(run, item.checkState() == Qt.CheckState.Checked)
