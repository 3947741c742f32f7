"""A classifier's score on the hard samples that it never saw, and which of them it missed."""

import numpy as np
from PySide6.QtWidgets import QTreeWidgetItem

from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Placeholder, Text, View, column, flat_list, panel, row, stacked
from workbench.methods.hard_soft.classes.score import ClassScore
from workbench.methods.hard_soft.rivals import SOFT_ONLY

_LISTED = 1000


class ClassScoreView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.placeholder = Placeholder()
        self.bars = Plot("Left-out error", "Lower is better. No fit saw the samples that it is scored on.")
        self.bars.describe(x_label="method", y_label="hard samples missed (%)")
        self.bars.canvas.view.setMouseEnabled(x=False, y=False)
        self.samples = flat_list("Hard samples that were missed")
        self.samples.setHeaderLabels(["Row", "Hard label", "This run", "Soft samples alone"])
        self.samples.itemActivated.connect(self._select)
        hint = Text(
            "Hard samples that this run, or the soft samples alone, missed. Enter shows the row.", "faint"
        )
        parts = row((self.bars, 3), (panel(column((self.samples, 1), hint)), 2))
        self._pages = stacked(self.placeholder, panel(parts))
        self.setLayout(column(self._pages))

    def refresh(self) -> None:
        run = self.state.project.selected
        score = run.own_score if run and isinstance(run.own_score, ClassScore) else None
        self.samples.clear()
        self._pages.setCurrentIndex(score is not None and score.range is not None)
        if run is None or run.data.hard is None or score is None or score.range is None:
            stopped = "This run was stopped before it was scored. Train it to the end (F5) for a score."
            self.placeholder.setText(score.sentence if score else stopped)
            return
        keys, heights = list(score.errors), 100 * np.array(list(score.errors.values()))
        own = np.array(keys) == score.own
        self.bars.name_ticks(keys)
        with self.bars.drawing():
            self.bars.bars("this run", np.flatnonzero(own), heights[own], 0)
            self.bars.bars("other ways", np.flatnonzero(~own), heights[~own], "faint")
            for at, key in enumerate(keys):
                ends = np.multiply(100, score.range_of(key))
                self.bars.line("95% range", (at, at), ends, "ink", in_legend=not at)
        rows, labels = run.split.train[run.data.hard[run.split.train]], run.data.target.labels
        shown = score.truth, score.predictions[score.own], score.predictions[SOFT_ONLY]
        for at in np.flatnonzero(score.misses(score.own) | score.misses(SOFT_ONLY))[:_LISTED]:
            cells = [str(rows[at] + 1), *(labels[each[at]] for each in shown)]
            self.samples.addTopLevelItem(QTreeWidgetItem(cells))
        for index in range(self.samples.columnCount()):
            self.samples.resizeColumnToContents(index)

    def _select(self, item: QTreeWidgetItem) -> None:
        run = self.state.project.selected_whole
        if run is not None and run.data is self.state.data:
            self.state.select_rows(np.array([int(item.text(0)) - 1]), reveal=True)
        else:
            self.state.complain("The table has changed since this run, so its rows cannot be shown.")
