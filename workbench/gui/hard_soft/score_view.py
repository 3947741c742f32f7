"""A run's leave-one-out score: how well each way of learning predicts hard samples that it never saw."""

import numpy as np
from PySide6.QtWidgets import QTreeWidgetItem

from workbench.gui.hard_soft.drawing import draw_hard
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Placeholder, View, column, flat_list, panel, row, stacked
from workbench.methods.hard_soft.leave_one_out import LeaveOneOutScore
from workbench.methods.hard_soft.picking import nearest
from workbench.methods.hard_soft.rivals import SOFT_ONLY
from workbench.text import rounded


class LeaveOneOutView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.placeholder = Placeholder()
        self.ways = flat_list("Ways of learning")
        self.ways.setHeaderLabels(["Method", "RMSE", "95% range", "What it is"])
        self.ways.currentItemChanged.connect(self._draw_samples)
        caption = "Lower is better. No fit saw the samples that it is scored on."
        self.bars = Plot("Leave-one-out score", caption, "method")
        self.bars.canvas.view.setMouseEnabled(x=False, y=False)
        self.samples = Plot("Left out", "On the line is exact. Click a point to select its row.")
        self.samples.clicked.connect(self._select)
        plots = row((self.bars, 1), (self.samples, 1))
        self._pages = stacked(self.placeholder, panel(column(self.ways, (plots, 1))))
        self.setLayout(column(self._pages))

    @property
    def score(self) -> LeaveOneOutScore | None:
        run = self.state.project.selected
        return run.own_score if run and isinstance(run.own_score, LeaveOneOutScore) else None

    def refresh(self) -> None:
        score, run = self.score, self.state.project.selected
        self.ways.clear()
        self._pages.setCurrentIndex(score is not None and score.error is not None)
        if run is None or score is None or score.error is None:
            stopped = "This run was stopped before it was scored. Train it to the end (F5) for a score."
            self.placeholder.setText(score.sentence if score else stopped)
            return
        errors, target = score.errors, run.data.target.name
        self.bars.describe(y_label=f"RMSE of {target}")
        self.samples.describe(x_label=f"true {target}", y_label=f"predicted {target}")
        ranges = np.array([score.range_of(key) for key in errors])
        for (key, error, what), (low, high) in zip(score.rows, ranges, strict=True):
            texts = [key, rounded(error), f"{rounded(low)} to {rounded(high)}", what]
            self.ways.addTopLevelItem(QTreeWidgetItem(texts))
        for at in range(3):
            self.ways.resizeColumnToContents(at)
        self.ways.setFixedHeight(
            self.ways.header().sizeHint().height() + len(errors) * self.ways.sizeHintForRow(0) + 6
        )
        own, heights = np.array(list(errors)) == score.own, np.array(list(errors.values()))
        self.ways.setCurrentIndex(self.ways.model().index(int(own.argmax()), 0))
        self.bars.name_ticks(list(errors))
        with self.bars.drawing():
            self.bars.bars("this run", np.flatnonzero(own), heights[own], 0)
            self.bars.bars("other ways", np.flatnonzero(~own), heights[~own], "faint")
            for at, ends in enumerate(ranges):
                self.bars.line("95% range", (at, at), ends, "ink", size=1.5)

    def _draw_samples(self) -> None:
        score, item, plot = self.score, self.ways.currentItem(), self.samples
        if score is None or item is None or item.text(0) not in score.predictions:
            return
        key = item.text(0)
        with plot.drawing():
            plot.diagonal("exact", min(score.truth), max(score.truth))
            if key != SOFT_ONLY:
                plot.points(
                    SOFT_ONLY, score.truth, score.predictions[SOFT_ONLY], "faint", size=8, style="ring"
                )
            draw_hard(plot, np.array(score.truth), np.array(score.predictions[key]), key)

    def _select(self, x: float, y: float) -> None:
        score, run, item = self.score, self.state.project.selected, self.ways.currentItem()
        if score is None or run is None or run.data.hard is None or item is None:
            return
        points = np.column_stack([score.truth, score.predictions[item.text(0)]])
        found = nearest(points, (x, y), self.samples.canvas.view.viewPixelSize(), np.ones(len(points), bool))
        if len(found) and (self.state.data is None or run.data not in self.state.data.parts):
            self.state.complain("The table has changed since this run, so its rows cannot be shown.")
        elif len(found):
            self.state.select_rows(run.split.train[run.data.hard[run.split.train]][found], reveal=True)
