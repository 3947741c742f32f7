"""The project as the window's parts share it: they change it here, and hear of changes through signals."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.arrays import Array
from workbench.engine.memory import release_heap
from workbench.errors import WorkbenchError
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.gui.jobs import Job, Jobs
from workbench.gui.widgets import with_labels
from workbench.model.multi_target import AnyModel
from workbench.project.control import Control
from workbench.project.multi_target import AnyRun, train_all
from workbench.project.project import Project
from workbench.project.run import Run
from workbench.source import Source
from workbench.tables.dataset import Dataset

_LONGEST_NAME = 60


class State(QObject):
    data_changed = Signal()
    recipe_changed = Signal()  # or the hold-out
    runs_changed = Signal()  # one was added or removed, or began or ended
    model_changed = (
        Signal()
    )  # another run is selected, the selected one was scored or ended, or a model file was opened
    training_began = Signal()
    overlay_changed = Signal()
    comparisons_changed = Signal()
    seeds_requested = Signal(object)  # a run is to be repeated over seeds
    rename_requested = Signal()  # for the selected run
    rows_selected = Signal()
    rows_requested = Signal()  # the selected rows are to be brought into view
    row_explored = Signal(object, int)  # Explore is to start from this row of this table
    message = Signal(str, bool)  # the text, and whether it is a problem
    _refit_began = Signal()  # from the training thread

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = Project()
        self.jobs = Jobs(self, self.complain)
        self.rows: Array = np.empty(0, np.int64)  # selected in the table, scatter plot or gallery
        self.overlaid: list[AnyRun] = []
        self.training: Job | None = None
        self.live_run: AnyRun | None = None
        self.pace = 0.0  # the least time that a generation takes, in seconds
        self._refit_began.connect(self._run_scored)

    @property
    def data(self) -> Source | None:
        return self.project.data

    def say(self, text: str) -> None:
        self.message.emit(text, False)

    def complain(self, text: str) -> None:
        self.message.emit(with_labels(text), True)

    def open_project(self, project: Project) -> None:
        self.jobs.end_all()
        self.project, self.overlaid, self.training, self.live_run = project, [], None, None
        self._data_replaced(keep_rows=False)
        for signal in (self.recipe_changed, self.runs_changed, self.model_changed, self.comparisons_changed):
            signal.emit()

    def open_data(self, data: Source) -> None:
        self.project.open(data)
        self._data_replaced(keep_rows=False)
        self.recipe_changed.emit()

    def open_model(self, model: AnyModel) -> None:
        self.project.opened_model, self.project.opened_part = model, 0
        self.select_run(None)

    def edit(self, data: Source) -> None:
        """Replace the data by a changed copy, which the user can undo."""
        self.project.edit(data)
        self._data_replaced()
        self.recipe_changed.emit()

    @property
    def table(self) -> Dataset | None:
        return self.data if isinstance(self.data, Dataset) else None

    def choose_target(self, *indices: int) -> None:
        if self.table is not None and self.table.having("target") != sorted(indices):
            self.edit(self.table.with_roles(dict.fromkeys(indices, "target")))
            self.say("")

    def undo(self) -> None:
        self.project.undo()
        self._data_replaced()

    def redo(self) -> None:
        self.project.redo()
        self._data_replaced()

    def select_rows(self, rows: Array, reveal: bool = False) -> None:
        """`reveal` also turns to the Data tab, and shows just these rows."""
        self.rows = np.unique(np.asarray(rows, np.int64))
        self.rows_selected.emit()
        if reveal:
            self.rows_requested.emit()

    def set_recipe(self, recipe: Recipe, holdout: Holdout | None = None) -> None:
        self.project.recipe, self.project.holdout = recipe, holdout or self.project.holdout
        self.project.modified |= self.project.path is not None
        self.recipe_changed.emit()

    def return_to(self, run: AnyRun) -> None:
        """Make the run's data and settings the present ones."""
        if run.data is not self.data:
            self.project.edit(run.data)
            self._data_replaced(keep_rows=False)
        self.set_recipe(run.recipe, run.holdout)

    def select_run(self, run: AnyRun | None) -> None:
        if self.project.selected is None and self.project.opened_model is not None:
            self.say("")  # what was said of that model no longer holds
        self.project.select(run)
        self.model_changed.emit()

    def show_target(self, place: int) -> None:
        self.project.show(place)
        self.model_changed.emit()

    def change_run(self, run: Run, fields: Mapping[str, Any]) -> None:
        vars(run).update(fields)
        self.say("")
        self.project.modified = True
        self.runs_changed.emit()
        self.model_changed.emit()

    def rename_run(self, run: AnyRun, name: str) -> None:
        """An empty name brings back that of its method."""
        for part in run.parts:
            part.name = " ".join(name.split())[:_LONGEST_NAME]
        self.project.modified = True
        self.runs_changed.emit()
        self.model_changed.emit()

    def overlay(self, run: AnyRun, shown: bool) -> None:
        self.overlaid = [other for other in self.overlaid if other is not run] + [run] * shown
        self.overlay_changed.emit()

    def remove_run(self, run: AnyRun) -> None:
        if run is not self.live_run:
            self.project.remove(run)
            self.overlay(run, False)
            self.runs_changed.emit()
            self.model_changed.emit()

    def comparisons_edited(self) -> None:
        self.project.modified = True
        self.comparisons_changed.emit()

    def train(
        self, data: Source, recipe: Recipe, holdout: Holdout, paused: bool = False, stop_after: int = 0
    ) -> None:
        self._start(lambda: self.project.new_run(data, recipe, holdout, stop_after), paused)

    def repeat(self, run: AnyRun) -> None:
        self._start(lambda: self.project.repeat(run))

    def train_more(self, run: AnyRun) -> None:
        self._start(lambda: self.project.train_more(run))
        self.recipe_changed.emit()

    def _start(self, add: Callable[[], AnyRun], paused: bool = False) -> None:
        if self.training is not None:
            self.complain("A run is in progress. Stop it, or let it end, before starting another.")
            return
        try:
            run = add()
        except WorkbenchError as error:
            self.complain(str(error))
            return
        pace = self.pace

        def work(control: Control) -> None:
            control.pace(pace)
            if paused:
                control.pause()
            train_all(run, control, lambda run: self._refit_began.emit() if run.refitting else None)

        self.live_run = run
        self.training = self.jobs.start("", work, lambda _: self.say(f"Run {run.number} has {run.status}."))
        self.training.ended.connect(self._training_ended)
        self.say("")
        self.runs_changed.emit()
        self.model_changed.emit()
        self.training_began.emit()

    def set_pace(self, seconds: float) -> None:
        self.pace = seconds
        if self.training is not None:
            self.training.control.pace(seconds)

    def _run_scored(self) -> None:
        self.runs_changed.emit()
        if self.live_run is self.project.selected_whole:
            self.model_changed.emit()

    def _training_ended(self) -> None:
        release_heap()
        if self.sender() is not self.training:  # it belonged to a project that has been closed
            return
        run, self.training, self.live_run = self.live_run, None, None
        self.project.modified = True
        self.runs_changed.emit()
        if run is self.project.selected_whole:
            self.model_changed.emit()

    def _data_replaced(self, keep_rows: bool = True) -> None:
        self.rows = self.rows[self.rows < (len(self.data) if keep_rows and self.data is not None else 0)]
        self.data_changed.emit()
        self.rows_selected.emit()
