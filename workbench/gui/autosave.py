"""Keep the user's work: save it, ask before it is lost, and hold a copy against a crash."""

import time
from copy import copy
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from workbench.gui import preferences
from workbench.gui.dialogs import ask, ask_save
from workbench.gui.forms import commit_typing
from workbench.gui.jobs import Job
from workbench.gui.state import State
from workbench.gui.widgets import Banner
from workbench.project.control import Control
from workbench.project.project import Project
from workbench.storage.container import PROJECT
from workbench.storage.project_file import ChangedElsewhere, save_project
from workbench.storage.recovery import Recovery

_COPY_SECONDS = 3.0
_COPY_SHARE = 0.05  # of the time, at most, goes into recovery copies of a large project
Answer = QMessageBox.StandardButton


class Autosave(QObject):
    saved = Signal()

    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self.window, self.state = window, state
        self.banner = Banner()
        self.saving = False
        self.recovery = Recovery()
        self._offered: Recovery | None = None
        self._copying: Job | None = None
        self._copy_seconds = 0.0
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._copy)
        for signal in (
            state.data_changed,
            state.recipe_changed,
            state.runs_changed,
            state.comparisons_changed,
        ):
            signal.connect(self._plan_copy)

    def save(self) -> bool:
        path = self.state.project.path
        return self._write(path) if path else self.save_as()

    def save_as(self, ending: str = "") -> bool:
        """`ending` is added to the name that is suggested."""
        project = self.state.project
        stem = Path(project.path or (project.data.name if project.data is not None else "project")).stem
        path = ask_save(self.window, "Save the project", stem + ending, {PROJECT.suffix: "Workbench project"})
        return path is not None and self._write(path)

    def may_lose_work(self, question: str = "Save your work first?") -> bool:
        """Whether the work is saved, or the user gives it up."""
        if self.saving:
            return False
        if not self.state.project.modified:
            return True
        answer = ask(self.window, question, Answer.Save | Answer.Discard | Answer.Cancel)
        return self.save() if answer == Answer.Save else answer == Answer.Discard

    def may_replace_data(self) -> bool:
        project = self.state.project
        edited = project.has_loose_data and bool(project.earlier)
        return not edited or self.may_lose_work("You have changed the open data. Save it first?")

    def turn_to(self, project: Project) -> None:
        self._drop_copy()
        self.state.open_project(project)

    def close(self) -> None:
        self._drop_copy()
        if self._offered is not None:
            self._offered.release()

    def offer_recovery(self) -> None:
        self._offered = Recovery.abandoned()
        if self._offered is None:
            self.banner.hide()
            return
        question = (
            f"The program ended with unsaved work, last changed on {self._offered.time:%d %B at %H:%M}."
        )
        answers = {"Recover it": self._recover, "Discard it": self._decline}
        self.banner.ask(question, {text: partial(act, self._offered) for text, act in answers.items()})

    def _recover(self, found: Recovery) -> None:
        def take(project: Project) -> None:
            self.turn_to(project)
            self.recovery, self._offered = found, None
            self.state.say("Your work is back. It is not saved yet.")

        if self.may_lose_work():
            self.banner.hide()
            self.state.jobs.start("Recovering", found.restore, take)

    def _decline(self, found: Recovery) -> None:
        found.discard()
        self.offer_recovery()

    def _write(self, path: Path) -> bool:
        """The window goes on drawing, and takes no input until the file is whole."""
        commit_typing()
        project, failures, clashes = self.state.project, list[str](), list[str]()
        # What a run or a comparison adds after this moment is not in the file.
        self.saving, was_modified, project.modified = True, project.modified, project.in_progress
        loop = QEventLoop()
        snapshot = _snapshot(project)

        def write(_: Control) -> None:
            try:
                save_project(snapshot, path)
            except ChangedElsewhere as error:
                clashes.append(str(error))

        job = self.state.jobs.start("Saving", write, bool, failures.append)
        job.ended.connect(loop.quit)
        loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        self.saving = False
        if failures or clashes:
            project.modified |= was_modified
            self.state.complain(f"Not saved. {clashes[0]}" if clashes else failures[0])
            return bool(clashes) and self._save_elsewhere(clashes[0])
        project.path = path
        if project.modified:
            self._plan_copy()
        else:
            self._drop_copy()
        preferences.add_recent(path)
        self.state.say(f"Saved {path}.")
        self.saved.emit()
        return True

    def _save_elsewhere(self, reason: str) -> bool:
        question = f"{reason} Save yours under another name?"
        answer = ask(self.window, question, Answer.Save | Answer.Cancel, save="Save as…")
        return answer == Answer.Save and self.save_as(" copy")

    def _plan_copy(self) -> None:
        if self.state.project.modified and not self.timer.isActive():
            self.timer.start(round(1000 * max(_COPY_SECONDS, self._copy_seconds / _COPY_SHARE)))

    def _copy(self) -> None:
        if self._copying in self.state.jobs.running:
            self._plan_copy()
        elif self.state.project.modified:
            work = partial(self._keep, self.recovery, _snapshot(self.state.project))
            self._copying = self.state.jobs.start("", work, bool)
            if self.state.project.in_progress:
                self._plan_copy()

    def _keep(self, recovery: Recovery, project: Project, control: Control) -> None:
        began = time.monotonic()
        recovery.keep(project)
        self._copy_seconds = time.monotonic() - began

    def _drop_copy(self) -> None:
        self.timer.stop()
        if self._copying is not None and self._copying in self.state.jobs.running:
            self._copying.wait()
        self.recovery.discard()


def _snapshot(project: Project) -> Project:
    """A copy that another thread can write while the user goes on."""
    snapshot = copy(project)
    snapshot.runs, snapshot.comparisons = list(project.runs), list(project.comparisons)
    return snapshot
