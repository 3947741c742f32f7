"""One comparison's table, verdict and plots. They follow it while it runs."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QTabBar, QWidget

from workbench.evaluation.comparison.record import Comparison
from workbench.gui.compare.curves import QUANTITIES, draw_curves
from workbench.gui.compare.plots import ALL, Page, draw_page, page_of
from workbench.gui.compare.table import SheetTable
from workbench.gui.forms import Choice
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Text, column, panel, row, scrolled, stacked

_TABLE_ROWS = 8  # shown without scrolling


class Results(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self._jobs, self._busy, self._behind = state.jobs, False, False
        self.data = Choice(14, "Data set")
        self.data.activated.connect(lambda: self.refresh())
        self.title, self.verdict, self.notes = Text(look="faint"), Text(look="bold"), Text(look="faint")
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = SheetTable("Ranked results")
        self.plots = Plot(), Plot()
        self.curves = [Plot() for _ in QUANTITIES]
        self.views = QTabBar(drawBase=False, expanding=False)
        for title in ("By generation", "Final scores"):
            self.views.addTab(title)
        self.views.hide()
        self.views.currentChanged.connect(self._turn)
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.curves[0], 0, 0, 2, 1)
        for at, plot in enumerate(self.curves[1:]):
            grid.addWidget(plot, at, 1)
            grid.setColumnStretch(at, 1)

        # Notes can be long, and must not squeeze the plots out.
        self._words = column(self.verdict, self.table, self.notes)
        self._top = scrolled(self._words)
        self._plots = stacked(panel(grid), panel(row((self.plots[0], 1), (self.plots[1], 1))))
        head = row((self.title, 1), self.data, self.views)
        self.setLayout(column(head, (self._top, 100), (self._plots, 1)))
        self._turn()

    def _turn(self) -> None:
        self._plots.setCurrentIndex(1 if self.views.isHidden() else self.views.currentIndex())
        self._share_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _share_height(self) -> None:
        needed = max(self._words.totalHeightForWidth(self.width()), self.table.minimumHeight())
        share = 0.55 if self._plots.currentIndex() else 0.28
        self._top.setMaximumHeight(min(needed + 2, int(self.height() * share)))

    def show_comparison(self, comparison: Comparison) -> None:
        if comparison is not self.comparison:
            self.comparison = comparison
            names = [trial.name for trial in comparison.trials]
            self.data.clear()
            self.data.addItems(names + [ALL] * (len(names) > 1))
            self.data.setVisible(len(names) > 1)
        self.refresh()

    def refresh(self) -> None:
        """One page is worked out at a time, so that a slow one is not cancelled by the next for ever."""
        comparison, index = self.comparison, self.data.currentIndex()
        self._behind = self._busy
        if comparison and not self._busy:
            self._busy = True
            job = self._jobs.start("", lambda _: page_of(comparison, index), self._show)
            job.ended.connect(self._catch_up)

    def _catch_up(self) -> None:
        self._busy = False
        if self._behind:
            self.refresh()

    def _show(self, page: Page) -> None:
        if page.comparison is not self.comparison:
            return
        self.title.setText(page.sheet.title)
        self.table.show_sheet(page.sheet)
        self.table.setFixedHeight(self.table.height_for(min(len(page.sheet.rows), _TABLE_ROWS)))
        self.verdict.say(page.sheet.caption)
        self.notes.say(" ".join(page.comparison.notes))
        self.views.setVisible(bool(page.curves))
        self._turn()
        draw_page(*self.plots, page)
        if page.trial and page.curves:
            draw_curves(self.curves, page.comparison, page.trial, page.curves)
        for plot in (*self.plots, *self.curves):
            plot.canvas.view.enableAutoRange()
