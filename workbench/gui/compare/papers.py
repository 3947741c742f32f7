"""The Papers menu, and the dialog that runs one paper's experiment."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QMenu, QProgressBar, QPushButton, QSpinBox, QWidget

from workbench.evaluation.comparison.running import Workers
from workbench.evaluation.comparison.sheets import Sheet
from workbench.evaluation.papers.catalogue import PAPERS, Paper
from workbench.evaluation.papers.reproduction import Reproduction, judged
from workbench.gui.compare.table import SheetTable, export_sheets
from workbench.gui.dialogs import ask_folder
from workbench.gui.forms import SettingsForm, commit_typing
from workbench.gui.jobs import Job
from workbench.gui.state import State
from workbench.gui.widgets import Disclosure, Text, button, column, named, row, scrolled
from workbench.methods.registry import METHODS
from workbench.progress import Progress


def fill_papers_menu(menu: QMenu, state: State) -> None:
    window = menu.parentWidget() or menu
    for key in PAPERS:
        menu.addAction(f"{METHODS[key].name}…", partial(open_paper, window.window(), state, key))


def open_paper(parent: QWidget, state: State, key: str) -> "PaperDialog":
    """A paper's dialog keeps its results while the window is open."""
    dialog = parent.findChild(PaperDialog, key) or PaperDialog(parent, state, PAPERS[key])
    dialog.show()
    dialog.raise_()
    return dialog


class PaperDialog(QDialog):
    def __init__(self, parent: QWidget, state: State, paper: Paper) -> None:
        super().__init__(parent)
        self.setObjectName(paper.key)
        self.state, self.paper = state, paper
        self._job: Job | None = None
        self._sheets = Reproduction(paper, paper.design.repeats, {}, [], None).sheets()
        self._shown: list[Sheet] = []
        self.setWindowTitle(f"Reproduce: {METHODS[paper.key].name}")

        full = paper.design.repeats
        self.runs = QSpinBox(minimum=1, maximum=full, value=1, suffix=f" of {full}")
        named(self.runs, "Runs", f"The full protocol has {full} runs.")
        self.folder = named(QLineEdit(placeholderText=f"Data folder with {paper.wants}"), "Data folder")
        browse = button("Browse…", self._browse)
        if not paper.wants:
            self.folder.hide()
            browse.hide()
        self.workers = SettingsForm(Workers())
        self.start, self.stop = button("Run", self.run), button("Stop", self._stop, "Finished fits are kept.")
        self.export = button("Export…", lambda: export_sheets(self, state, paper.key, self._shown))
        self.activity, self.problem = Text(), Text(look="problem")
        self.bar = QProgressBar(textVisible=False)
        self.table, self.claims = SheetTable("Our figures and the published ones"), Text()
        self.caption = Text(look="faint")
        self.claims.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

        body = scrolled(
            column(Text("The paper's claims", "bold"), self.claims, self.caption, (self.table, 1))
        )
        self.table.setMinimumHeight(self.table.height_for(5))
        runs = Text("Runs")
        runs.setBuddy(self.runs)
        self.setLayout(
            column(
                Text(METHODS[paper.key].citation, "faint"),
                row(runs, self.runs, (self.folder, 100), browse, None, self.start, self.stop),
                Disclosure("Where it runs", self.workers),
                self.problem,
                (body, 1),
                row((self.activity, 1), self.bar, self.export, button("Close", self.close)),
                margin=10,
            )
        )
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(each is self.start)
        self.resize(820, 620)
        self._timer = QTimer(self, interval=300)
        self._timer.timeout.connect(self._follow)
        self.finished.connect(self._stop)
        self._follow()

    def run(self) -> None:
        commit_typing()
        runs, workers, typed = self.runs.value(), self.workers.settings, self.folder.text().strip()
        self.problem.say("")
        work = partial(self._work, runs, Path(typed).expanduser() if typed else None, workers)
        self._job = self.state.jobs.start(
            f"Reproducing {self.paper.key}", work, self.problem.say, self.problem.say
        )
        self._job.ended.connect(self._ended)
        self._timer.start()
        self._follow()

    def _work(self, runs: int, folder: Path | None, workers: Workers, progress: Progress) -> str:
        """In the job's thread, which leaves the latest sheets for the timer. It returns what is missing."""
        reproduction = Reproduction.prepare(self.paper, runs, folder, progress)
        due = 0.0

        def report(text: str = "", fraction: float | None = None) -> None:
            nonlocal due
            progress(text, fraction)
            if text and time.monotonic() > due:
                self._sheets, due = reproduction.sheets(), time.monotonic() + 1

        try:
            reproduction.run(workers, report)
        finally:
            self._sheets = reproduction.sheets()
        return " ".join(reproduction.missing)

    def _follow(self) -> None:
        job = self._job
        self.start.setEnabled(job is None)
        self.stop.setEnabled(job is not None)
        self.bar.setVisible(job is not None)
        self.problem.say(self.problem.text())
        if job is not None:
            self.activity.setText(job.control.text)
            self.bar.setValue(round(100 * (job.control.fraction or 0)))
        if self._sheets is not self._shown:
            figures, claims = self._shown = self._sheets
            self.table.show_sheet(figures)
            self.caption.setText(figures.caption)
            self.claims.setText("\n".join(judged(claims)))

    def _ended(self) -> None:
        stopped = self._job is not None and self._job.control.stopped
        self._job = None
        self._timer.stop()
        self._follow()
        self.activity.setText("Stopped. Run again to resume." if stopped else self._shown[0].title)

    def _stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _browse(self) -> None:
        if folder := ask_folder(self, "Choose the data folder"):
            self.folder.setText(str(folder))
