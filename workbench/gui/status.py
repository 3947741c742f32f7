"""The status bar: the last message, and the progress of whatever is running."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.gui.jobs import Job
from workbench.gui.state import State
from workbench.gui.theme import font_for
from workbench.gui.widgets import Counter, Text, button
from workbench.project.result import position
from workbench.project.run import Run


class Status(QStatusBar):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.message, self.activity = Text(), Counter()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedSize(140, 6)
        self.cancel = button("Cancel", self._cancel)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(0, 0, 6, 0)
        for small in (self.message, self.cancel):
            small.setFont(font_for("small"))
        self.message.setMinimumHeight(self.cancel.fontMetrics().height() + 3)
        self.message.setIndent(6)
        self.addPermanentWidget(self.message, 1)
        for widget in (self.activity, self.bar, self.cancel):
            self.addPermanentWidget(widget)
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._show_progress)
        state.message.connect(self._show_message)
        state.jobs.changed.connect(self._show_progress)
        state.runs_changed.connect(self._show_progress)
        self._show_progress()

    def _show_message(self, text: str, problem: bool) -> None:
        self.message.setForegroundRole(
            QPalette.ColorRole.BrightText if problem else QPalette.ColorRole.PlaceholderText
        )
        self.message.setText(text)

    def _job(self) -> Job | None:
        titled = [job for job in self.state.jobs.running if job.title and not job.control.stopped]
        return titled[-1] if titled else self.state.training

    def _cancel(self) -> None:
        if job := self._job():
            job.cancel()

    def _show_progress(self) -> None:
        job, run = self._job(), self.state.live_run
        self.activity.setVisible(job is not None)
        self.bar.setVisible(job is not None)
        self.cancel.setVisible(job is not None and job is not self.state.training)
        if job is None:
            self._timer.stop()
            return
        self._timer.start()
        text, fraction = job.control.text or job.title, job.control.fraction
        parts = [part for part in run.parts if not part.trained] if run and job is self.state.training else []
        if parts and all(part.records for part in parts):
            longest = max(parts, key=lambda part: part.total)
            text, fraction = _training(longest, parts, job), len(longest.records) / longest.total
        self.activity.setText(text)
        self.bar.setMaximum(0 if fraction is None else 100)
        self.bar.setValue(round(100 * (fraction or 0)))


def _training(run: Run, parts: list[Run], job: Job) -> str:
    done, control = len(run.records), job.control
    seconds = sum(part.seconds * (part.total / len(part.records) - 1) for part in parts)
    left = f"{seconds / 60:.0f} min left" if seconds > 120 else f"{max(seconds, 1):.0f} s left"
    return f"{position(run, done, live=True)} · {'paused' if control.paused else left}"
