"""What the menus and the tool bar can do, and when."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from workbench.gui.autosave import Autosave
from workbench.gui.forms import commit_typing
from workbench.gui.opening import Opener
from workbench.gui.state import State
from workbench.gui.widgets import tip
from workbench.project.more import more_obstacle, next_effort
from workbench.project.multi_target import AnyRun

Key = QKeySequence.StandardKey


class Commands(QObject):
    def __init__(
        self, window: QWidget, state: State, opener: Opener, autosave: Autosave, paste: Callable[[], None]
    ) -> None:
        super().__init__(window)
        self.window, self.state, self.opener = window, state, opener
        make = self.action
        self.new = make("&New project", opener.new_project, Key.New)
        self.open = make("&Open…", opener.ask_files, Key.Open, "Open a table, a model or a project.")
        self.open_folder = make("Open &pictures…", opener.ask_folder, "Ctrl+Shift+O")
        self.open_uci = make("Open from the &UCI repository…", opener.ask_uci)
        self.save = make("&Save", autosave.save, Key.Save, "Save the data, settings, runs and comparisons.")
        self.save_as = make("Save &as…", autosave.save_as, "Ctrl+Shift+S")
        self.export = make(
            "E&xport…",
            self._export,
            "Ctrl+E",
            "Write the selected run as a model file, or for another program.",
        )
        self.quit = make("&Quit", window.close, "Ctrl+Q")
        self.undo = make("&Undo", state.undo, Key.Undo)
        self.redo = make("&Redo", state.redo, "Ctrl+Shift+Z")
        self.redo.setShortcuts([self.redo.shortcut(), QKeySequence("Ctrl+Y")])
        self.paste = make("&Paste a table", paste, Key.Paste)
        self.train = make("&Train", self._train, "F5", "Train with the settings on the left.")
        self.pause = make("&Pause", self._pause, "F6", "Pause or resume training.")
        self.step = make("St&ep", self._step, "F7", "Train one generation, and pause.")
        self.stop = make("&Stop", self._stop, "F8", "End training, and keep the best ensemble so far.")
        self.more = make("Train m&ore", partial(self._with_run, state.train_more), "F9")
        self.rename = make("Re&name the run", state.rename_requested.emit, "F2")
        self.repeat = make("&Repeat the run", partial(self._with_run, state.repeat))
        self.seeds = make(
            "Repeat over see&ds…",
            partial(self._with_run, state.seeds_requested.emit),
            help="Train the selected run again with other seeds, and draw its mean curves.",
        )
        self.seeds.setIconText("Repeat over seeds…")
        self.return_to = make("&Go back to its data and settings", partial(self._with_run, state.return_to))
        self.remove = make("Re&move the run", partial(self._with_run, state.remove_run))
        self.copies = [
            make(text, partial(self._with_run, partial(self._copy, kind)))
            for kind, text in (("command", "Copy as a &command"), ("script", "Copy as a P&ython script"))
        ]
        self.report = make("Save an &HTML report…", self._report)
        self.on_run = [
            self.rename,
            self.repeat,
            self.seeds,
            self.return_to,
            *self.copies,
            self.report,
            self.export,
            self.remove,
        ]
        for signal in (state.data_changed, state.runs_changed, state.model_changed):
            signal.connect(self._enable)
        self._enable()

    def action(self, text: str, act: Callable[[], object], keys: Key | str = "", help: str = "") -> QAction:
        action = QAction(text, self)
        action.setShortcut(QKeySequence(keys))
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tip(f"{help} ({shortcut})" if help and shortcut else help))
        action.triggered.connect(lambda: act())
        return action

    def _enable(self) -> None:
        project, job = self.state.project, self.state.training
        running = job is not None and not job.control.stopped
        training = running and bool(self.state.live_run and self.state.live_run.in_training)
        self.undo.setEnabled(bool(project.earlier))
        self.redo.setEnabled(bool(project.undone))
        self.train.setEnabled(project.data is not None and job is None)
        self.step.setEnabled(self.train.isEnabled() or training)
        self.pause.setEnabled(training)
        self.pause.setText("&Resume" if job is not None and training and job.control.paused else "&Pause")
        self.stop.setEnabled(running)
        for action in self.on_run:
            action.setEnabled(project.selected_whole not in (None, self.state.live_run))
        self.repeat.setEnabled(project.selected is not None and job is None)
        self.export.setEnabled(project.whole_model is not None)
        self._enable_more()

    def _enable_more(self) -> None:
        run, busy = self.state.project.selected_whole, self.state.training is not None
        text = "A run is in progress." if busy else more_obstacle(run) if run else "Train a run first."
        self.more.setEnabled(not text)
        if run and not text:
            text = f"Go on from where run {run.number} ended, to generation {next_effort(run)}. (F9)"
        self.more.setToolTip(tip(text))

    def _train(self, paused: bool = False) -> None:
        if not commit_typing():
            self.state.complain("The value that you typed is not allowed, so training has not started.")
        elif (data := self.state.data) is not None:
            self.state.train(data, self.state.project.recipe, self.state.project.holdout, paused)

    def _pause(self) -> None:
        if job := self.state.training:
            job.control.pause(not job.control.paused)
        self._enable()

    def _step(self) -> None:
        if job := self.state.training:
            job.control.step()
        else:
            self._train(paused=True)
        self._enable()

    def _stop(self) -> None:
        if job := self.state.training:
            job.control.stop()
        self._enable()

    def _with_run(self, act: Callable[[AnyRun], object]) -> None:
        if run := self.state.project.selected_whole:
            act(run)

    def _copy(self, kind: str, run: AnyRun) -> None:
        from workbench.storage.repeat import Repeat, repeat_texts

        def take(texts: Repeat | None) -> None:
            if texts is None:
                self.state.complain(
                    "Only this project holds that run's data. Save the project, then copy again."
                )
            else:
                QApplication.clipboard().setText(getattr(texts, kind))
                self.state.say(f"A {kind} that repeats run {run.number} is on the clipboard.")

        saved = None if self.state.project.modified else self.state.project.path
        self.state.jobs.start("Checking the data's files", partial(repeat_texts, run, saved), take)

    def _report(self) -> None:
        from workbench.gui.report.saving import save_run_report

        save_run_report(self.window, self.state)

    def _export(self) -> None:
        from workbench.gui.export_dialog import ExportDialog

        if (model := self.state.project.whole_model) is not None:
            ExportDialog(self.window, self.state, model).open()
