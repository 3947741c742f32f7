"""Open whatever the user picks, drops or pastes: a table, pictures, an example, a model or a project."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from workbench.data.opening import Request, open_data, open_samples
from workbench.evaluation.fitting import Recipe
from workbench.gui import preferences
from workbench.gui.autosave import Autosave
from workbench.gui.dialogs import ask_folder, ask_open
from workbench.gui.jobs import Latest
from workbench.gui.reading.dialogs import ReadDialog, UciDialog
from workbench.gui.state import State
from workbench.model.multi_target import AnyModel
from workbench.project.project import Project
from workbench.source import Source
from workbench.storage.container import MODEL, PROJECT, format_of
from workbench.storage.model_file import load_model
from workbench.storage.project_file import load_project
from workbench.tables.reading.options import Findings
from workbench.text import listed


class Opener(QObject):
    opened = Signal(str)  # the tab that shows it

    def __init__(self, window: QWidget, state: State, autosave: Autosave) -> None:
        super().__init__(window)
        self.window, self.state, self.autosave = window, state, autosave
        self._job = Latest(state.jobs)

    def ask_files(self) -> None:
        if paths := ask_open(self.window, "Open a table, model or project; several tables are stacked"):
            self.open(paths)

    def ask_samples(self) -> None:
        def take(data: Source) -> None:
            self._take_data(request, data)
            if data.hard is None:
                self.state.say(f"Opened {data.name}. Mark or add the measurements under Plot and mark.")

        paths = ask_open(self.window, "Open a table of all samples, or the simulated and the measured one")
        if len(paths) == 1 and format_of(paths[0]):
            self.open(paths)
        elif paths and self.autosave.may_replace_data():
            request, found = Request(tuple(map(str, paths))), Findings()
            failed = partial(self._help, request, found) if len(paths) == 1 else self.state.complain
            self._job.start("Opening", partial(open_samples, paths, found=found), take, failed)

    def ask_folder(self) -> None:
        if path := ask_folder(self.window, "Open a folder of pictures"):
            self.open([path])

    def ask_uci(self) -> None:
        if self.autosave.may_replace_data():
            self._show(UciDialog(self.window, self.state))

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self.request(Request((), pasted=text))
        else:
            self.state.complain("The clipboard holds no text. Copy a table, then paste it here.")

    def new_project(self) -> None:
        if self.autosave.may_lose_work():
            self.autosave.turn_to(Project())
            self.state.say("")
            self.opened.emit("Data")

    def open(self, names: Sequence[str | Path]) -> None:
        """Paths, or the name of an example."""
        path = Path(names[0])
        form = format_of(path) if len(names) == 1 else None
        if form is MODEL:
            self._job.start(
                f"Opening {path.name}", lambda _: load_model(path), partial(self._take_model, path)
            )
        elif form is not PROJECT:
            self.request(Request(tuple(map(str, names))))
        elif self.autosave.may_lose_work():
            self._job.start(f"Opening {path.name}", partial(load_project, path), self._take_project)

    def request(self, request: Request, recipe: Recipe | None = None) -> None:
        """`recipe` replaces the present method and settings, once the data is open."""
        if self.autosave.may_replace_data():
            found = Findings()
            work = partial(open_data, request, found=found)
            self._job.start(
                "Opening",
                work,
                partial(self._take_data, request, recipe=recipe),
                partial(self._help, request, found),
            )

    def _help(self, request: Request, found: Findings, message: str) -> None:
        """Where reading got far enough for its options to matter, let the user change them."""
        self.state.complain(message)
        if found.used:
            self._show(ReadDialog(self.window, self.state, request, found, message))

    def _show(self, dialog: ReadDialog | UciDialog) -> None:
        dialog.opened.connect(self._take_data)
        dialog.open()

    def _take_data(self, request: Request, data: Source, recipe: Recipe | None = None) -> None:
        if len(request.paths) == 1 and (path := Path(request.paths[0])).exists():
            preferences.add_recent(path)
        self.state.open_data(data)
        if recipe is not None:
            self.state.set_recipe(recipe)
        self.state.say(f"Opened {data.name}.")
        self.opened.emit("Data")

    def _take_model(self, path: Path, model: AnyModel) -> None:
        preferences.add_recent(path)
        self.state.open_model(model)
        targets = listed([target.name for target in model.schema.targets])
        self.state.say(f"Opened the model {path.name}, which predicts {targets}.")
        self.opened.emit("Predict")

    def _take_project(self, project: Project) -> None:
        assert project.path is not None
        preferences.add_recent(project.path)
        self.autosave.turn_to(project)
        self.state.say(f"Opened {project.path}.")
        self.opened.emit("Data" if project.selected is None else "Train")
