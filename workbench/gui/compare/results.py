"""One comparison's table, verdict and plots. They follow it while it runs."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from workbench.evaluation.comparison.record import Comparison, Trial
from workbench.evaluation.comparison.sheets import Sheet, rank_sheet, trial_sheet
from workbench.evaluation.comparison.standings import Ranking, Standing, ranking, standings
from workbench.gui.compare import plots
from workbench.gui.compare.table import SheetTable
from workbench.gui.forms import Choice
from workbench.gui.jobs import Latest
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Text, column, panel, row

_ALL = "All data sets"
_TABLE_ROWS = 8  # shown without scrolling


@dataclass(frozen=True)
class _Page:
    """What is shown of one data set or, with no trial, of them all."""

    comparison: Comparison
    sheet: Sheet
    trial: Trial | None
    table: list[Standing]
    ranked: Ranking | None


def _page(comparison: Comparison, index: int) -> _Page:
    if index < len(comparison.trials):
        trial = comparison.trials[index]
        table = standings(comparison, trial)
        return _Page(comparison, trial_sheet(comparison, trial, table), trial, table, None)
    waiting = Sheet(_ALL, ("method", "mean rank"), [(each.label, "–") for each in comparison.contenders])
    return _Page(comparison, rank_sheet(comparison) or waiting, None, [], ranking(comparison))


class Results(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self._latest, self._busy, self._behind = Latest(state.jobs), False, False
        self.data = Choice(14)
        self.data.setAccessibleName("Data set")
        self.data.activated.connect(lambda: self.refresh())
        self.title, self.verdict, self.notes = Text(look="bold"), Text(), Text(look="faint")
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = SheetTable("Ranked results")
        self.plots = Plot("", "", "", ""), Plot("", "", "", "")

        # Notes can be long, and must not squeeze the plots out.
        self._words, self._top = (
            column(self.table, self.verdict, self.notes),
            QScrollArea(widgetResizable=True),
        )
        self._top.setWidget(panel(self._words))
        self._top.setFrameShape(QScrollArea.Shape.NoFrame)
        both = row((self.plots[0], 1), (self.plots[1], 1))
        self.setLayout(column(row((self.title, 1), self.data), (self._top, 100), (both, 1)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        needed = max(self._words.totalHeightForWidth(self.width()), self.table.minimumHeight())
        self._top.setMaximumHeight(min(needed + 2, self.height() * 11 // 20))

    def show_comparison(self, comparison: Comparison) -> None:
        if comparison is not self.comparison:
            self.comparison = comparison
            names = [trial.name for trial in comparison.trials]
            self.data.clear()
            self.data.addItems(names + [_ALL] * (len(names) > 1))
            self.data.setVisible(len(names) > 1)
        self.refresh()

    def refresh(self) -> None:
        """One page is worked out at a time, so that a slow one is not cancelled by the next for ever."""
        comparison, index = self.comparison, self.data.currentIndex()
        self._behind = self._busy
        if comparison and not self._busy:
            self._busy = True
            self._latest.start("", lambda _: _page(comparison, index), self._show).ended.connect(
                self._catch_up
            )

    def _catch_up(self) -> None:
        self._busy = False
        if self._behind:
            self.refresh()

    def _show(self, page: _Page) -> None:
        comparison, trial = page.comparison, page.trial
        if comparison is not self.comparison:
            return
        self.title.setText(page.sheet.title)
        self.table.show_sheet(page.sheet)
        self.table.setFixedHeight(self.table.height_for(min(len(page.sheet.rows), _TABLE_ROWS)))
        self.verdict.say(page.sheet.caption)
        self.notes.say(" ".join(comparison.notes))
        self._share_height()
        if trial is None:
            plots.draw_ranks(*self.plots, comparison, page.ranked)
        elif comparison.sweep:
            plots.draw_sweep(*self.plots, comparison.sweep, trial, page.table)
        else:
            plots.draw_folds(self.plots[0], trial, page.table)
            plots.draw_gaps(self.plots[1], trial, page.table)
        for plot in self.plots:
            plot.canvas.view.enableAutoRange()
