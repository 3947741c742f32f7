"""The Compare tab: set a comparison up, run it, and read its results."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabBar

from workbench.errors import WorkbenchError
from workbench.evaluation.comparison.curves import curve_sheets
from workbench.evaluation.comparison.order import Order
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import carry_out
from workbench.evaluation.comparison.sheets import sheets
from workbench.export.sheets import KINDS, save_sheets
from workbench.gui.compare.results import Results
from workbench.gui.compare.seeds import SeedsDialog
from workbench.gui.compare.setup import Setup
from workbench.gui.compare.table import export_sheets
from workbench.gui.dialogs import ask_save
from workbench.gui.forms import Choice, commit_typing
from workbench.gui.jobs import Job
from workbench.gui.state import State
from workbench.gui.widgets import View, button, column, panel, primary, row, stacked
from workbench.progress import Progress
from workbench.project.multi_target import AnyRun
from workbench.source import Source

_SETUP, _RESULTS = range(2)
_REDRAW_MS = 500


class CompareTab(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.comparisons_changed)
        self.state = state
        self._job: Job | None = None
        self._live: Comparison | None = None
        self._sources: dict[Comparison, Mapping[str, Source]] = {}  # of those that can be resumed
        self._drawn = 0
        self.start = primary(
            button("Compare", self.compare, "Train and score each method on the same splits.")
        )
        self.setup, self.results = Setup(state, self.start), Results(state)

        self.pages, stack = QTabBar(drawBase=False, expanding=False), stacked(self.setup, self.results)
        for title in ("Set up", "Results"):
            self.pages.addTab(title)
        self.pages.currentChanged.connect(stack.setCurrentIndex)
        self.pages.currentChanged.connect(self._show_buttons)
        self.which = Choice(16, "Comparison")
        self.which.activated.connect(lambda index: self._select(state.project.comparisons[index]))
        self.stop = button("Stop", self._stop, "Finished folds are kept.")
        self.resume = button("Resume", self._resume, "Run the folds that have not finished.")
        self.export = button("Export…", self._export, "Save the tables as CSV, Markdown or LaTeX.")
        self.curves = button("Curves…", self._export_curves, "Save every generation of every fit as CSV.")
        self.report = button("Report…", self._report, "Save tables, plots and settings as one HTML page.")
        self.remove = button("Remove", self._remove, "Remove this comparison from the project.")
        self._tools = panel(row((self.which, 1), self.export, self.curves, self.report, self.remove))
        bar = row(self.pages, (self._tools, 100), None, self.resume, self.stop)
        self.setLayout(column(bar, (stack, 1), margin=6))
        self._timer = QTimer(self, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._follow)

    def compare(self) -> None:
        commit_typing()
        if self._job is not None:
            return
        try:
            order = self.setup.order()
        except WorkbenchError as error:
            self.state.complain(str(error))
        else:
            self._begin(order)

    def repeat_over_seeds(self, run: AnyRun) -> bool:
        """Asks how, and says whether it began."""
        if self._job is not None:
            self.state.complain("A comparison is running. Wait for it, or stop it on the Compare tab.")
            return False
        dialog = SeedsDialog(self.window(), run)
        if accepted := bool(dialog.exec()):
            self._begin(dialog.order())
        dialog.deleteLater()
        return accepted

    def _begin(self, order: Order) -> None:
        def prepare(progress: Progress) -> tuple[Comparison, Mapping[str, Source]]:
            sources = order.sources(progress)
            return order.plan(sources), sources

        self._watch(self.state.jobs.start("Planning the comparison", prepare, lambda made: self._add(*made)))

    def refresh(self) -> None:
        comparisons, shown = self.state.project.comparisons, self.results.comparison
        self._sources = {each: data for each, data in self._sources.items() if each in comparisons}
        self.which.clear()
        self.which.addItems([f"{number}. {each.title}" for number, each in enumerate(comparisons, 1)])
        self.pages.setTabEnabled(_RESULTS, bool(comparisons))
        if comparisons:
            if shown is None:
                self.pages.setCurrentIndex(_RESULTS)
            self._select(shown if shown in comparisons else comparisons[-1])
        else:
            self.results.comparison = None
        self._show_buttons()

    def _select(self, comparison: Comparison) -> None:
        self.which.setCurrentIndex(self.state.project.comparisons.index(comparison))
        self.results.show_comparison(comparison)
        self._show_buttons()

    def _add(self, comparison: Comparison, sources: Mapping[str, Source]) -> None:
        self._sources[comparison] = sources
        self.state.project.comparisons.append(comparison)
        self.results.show_comparison(comparison)
        self.state.comparisons_edited()
        self.pages.setCurrentIndex(_RESULTS)
        self._run(comparison)

    def _resume(self) -> None:
        if self.results.comparison:
            self._run(self.results.comparison)

    def _run(self, comparison: Comparison) -> None:
        sources, workers = self._sources[comparison], self.setup.workers.settings
        self._live = self.state.project.comparing = comparison
        self.state.comparisons_edited()
        self.state.say(f"Comparing {comparison.title}.")
        self._watch(
            self.state.jobs.start(
                "Comparing",
                lambda control: carry_out(comparison, sources, workers, control),
                lambda _: self.state.say(f"Compared {comparison.title}."),
            )
        )

    def _watch(self, job: Job) -> None:
        self._job = job
        self.pages.setFocus()  # the pressed button is about to be disabled
        job.ended.connect(self._ended)
        self._timer.start()
        self._show_buttons()

    def _follow(self) -> None:
        live = self._live
        if live and live is self.results.comparison and self.results.isVisible() and live.done != self._drawn:
            self._drawn = live.done
            self.results.refresh()

    def _ended(self) -> None:
        if self._job is None or self.sender() is not self._job:  # planning has handed over to the run
            return
        stopped, live = self._job.control.stopped, self._live
        self._job = self._live = self.state.project.comparing = None
        self._timer.stop()
        if live in self.state.project.comparisons and live is not None:
            if stopped:
                self.state.say(f"Stopped. The {live.done:,} finished fits of {live.total:,} are kept.")
            if all(each and not each.failure for each in live.slots()):
                del self._sources[live]
            self.state.comparisons_edited()
        self._show_buttons()

    def _stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _show_buttons(self) -> None:
        reading, busy = self.pages.currentIndex() == _RESULTS, self._job is not None
        shown = self.results.comparison
        self._tools.setVisible(reading)
        resumable = reading and not busy and shown in self._sources
        # Stop keeps its place when the work ends, or a late click would land on Remove.
        self.stop.setVisible(busy or (reading and not resumable))
        self.stop.setEnabled(busy)
        self.start.setEnabled(not busy)
        self.resume.setVisible(resumable)
        self.curves.setVisible(shown is not None and shown.has_curves)
        self.remove.setEnabled(shown is not self._live)

    def _export(self) -> None:
        if comparison := self.results.comparison:
            export_sheets(self, self.state, "comparison", sheets(comparison))

    def _export_curves(self) -> None:
        comparison = self.results.comparison
        if comparison and (path := ask_save(self, "Export the curves", "curves", {".csv": KINDS[".csv"]})):
            self.state.jobs.start(
                "Saving the curves",
                lambda _: save_sheets(curve_sheets(comparison), path),
                lambda _: self.state.say(f"Saved {path.name}."),
            )

    def _report(self) -> None:
        from workbench.gui.report.saving import save_comparison_report

        if comparison := self.results.comparison:
            save_comparison_report(self, self.state, comparison)

    def _remove(self) -> None:
        if comparison := self.results.comparison:
            self.state.project.comparisons.remove(comparison)
            self.state.comparisons_edited()
