"""Work off the window's thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from workbench.errors import explain
from workbench.progress import Cancelled
from workbench.project.control import Control

Work = Callable[[Control], Any]
Done = Callable[[Any], object]  # takes what the work returned
Failed = Callable[[str], object]  # takes the reason


class Job(QThread):
    """Runs `work(control)`. The callbacks come on the window's thread, and not at all after `cancel`."""

    ended = Signal()  # whatever the outcome, after the callback

    def __init__(self, parent: QObject, title: str, work: Work, done: Done, failed: Failed) -> None:
        super().__init__(parent)
        self.title = title
        self.control = Control()
        self._work, self._done, self._failed = work, done, failed
        self._outcome: tuple[Done, Any] | None = None
        self.finished.connect(self._deliver)

    def run(self) -> None:
        try:
            self._outcome = self._done, self._work(self.control)
        except Cancelled:
            pass
        except Exception as error:
            self._outcome = self._failed, explain(error)

    def cancel(self) -> None:
        """Safe at any time, also after the job has ended."""
        self.control.stop(abandon=True)

    def _deliver(self) -> None:
        self.wait()
        outcome, self._outcome = self._outcome, None
        del self._work, self._done, self._failed  # a finished job must not keep its data alive
        try:
            if outcome and not self.control.abandoned:
                outcome[0](outcome[1])
        finally:
            self.ended.emit()
            self.deleteLater()


class Jobs(QObject):
    """Every running job, so that the status bar can show them and closing can wait for them."""

    changed = Signal()

    def __init__(self, parent: QObject, complain: Failed) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._complain, self._closed = complain, False

    def start(self, title: str, work: Work, done: Done, failed: Failed | None = None) -> Job:
        """A job with a title shows in the status bar, with its progress and a Cancel button."""
        job = Job(self, title, work, done, failed or self._complain)
        if self._closed:
            return job
        self.running.append(job)
        job.ended.connect(self._forget)
        job.start()
        self.changed.emit()
        return job

    def end_all(self) -> None:
        for job in self.running:
            job.cancel()
        for job in self.running:
            job.wait()

    def close(self) -> None:
        """End all, and start no more: an event still on its way would leave a thread to abort the program."""
        self._closed = True
        self.end_all()

    def _forget(self) -> None:
        self.running = [job for job in self.running if job is not self.sender()]
        self.changed.emit()


class Latest:
    """One job at a time for a view: starting another cancels the last, so a stale result never arrives."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._job: Job | None = None

    def start(self, title: str, work: Work, done: Done, failed: Failed | None = None) -> Job:
        self.cancel()
        self._job = self._jobs.start(title, work, done, failed)
        return self._job

    def cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()
