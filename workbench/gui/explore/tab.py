"""Question the selected model: what if, why, and what is best."""

from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from workbench.errors import WorkbenchError
from workbench.evaluation.exploring.rows import table_row
from workbench.evaluation.exploring.space import Space
from workbench.gui.explore.best import BestPage
from workbench.gui.explore.header import Header
from workbench.gui.explore.map import MapPage
from workbench.gui.explore.present import TYPICAL, Present
from workbench.gui.explore.what_if import WhatIfPage
from workbench.gui.explore.why import WhyPage
from workbench.gui.jobs import Latest
from workbench.gui.predict.results import save_prediction
from workbench.gui.state import State
from workbench.gui.widgets import (
    Lazy,
    Placeholder,
    View,
    button,
    column,
    icon_button,
    named,
    panel,
    row,
    stacked,
    tabbed,
)
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel
from workbench.progress import Progress
from workbench.project.result import provenance
from workbench.tables.dataset import Dataset
from workbench.tables.table import Table


class Questions(QWidget):
    """The pages for one model and target."""

    def __init__(self, state: State, space: Space, part: Model) -> None:
        super().__init__()
        self.state = state
        self.present = present = Present(space, part, self)
        self.jobs = [Latest(state.jobs) for _ in range(3)]
        self.header = Header(present)
        self.pages = {
            "What if": Lazy(partial(WhatIfPage, present)),
            "Map": Lazy(partial(MapPage, present, self.jobs[0])),
            "Why": Lazy(partial(WhyPage, present, self.jobs[1])),
            "What is best": Lazy(partial(BestPage, present, state, self.jobs[2])),
        }
        self.tabs = tabbed(self.pages)
        help = "Start from the medians, or from the nearest row to them that is like the training data."
        self.typical = button("Typical row", lambda: present.start(space.typical, TYPICAL), help)
        self.number = named(QSpinBox(), "Row", "Start from this row of the data.")
        self.number.setPrefix("Row ")
        self.number.setSpecialValueText("Row…")
        self.number.valueChanged.connect(self._numbered)
        self.level = QSpinBox(minimum=50, maximum=99, value=round(100 * present.level))
        self.level.setPrefix("Interval: ")
        for box in (self.number, self.level):
            box.setKeyboardTracking(False)
        self.level.setSuffix("%")
        named(self.level, "Interval level", "The share of true values that should lie within an interval.")
        self.level.valueChanged.connect(self._set_level)
        self.save = icon_button("download-simple", "Save the row and its prediction…", self._save)
        corner = row(self.typical, self.number, self.level, self.save)
        corner.setContentsMargins(0, 0, 0, 3)
        self.tabs.setCornerWidget(panel(corner))
        self.setLayout(column(self.header, (self.tabs, 1), margin=6))
        present.restarted.connect(lambda: self._show_number(0))
        state.data_changed.connect(self._count_rows)
        self._count_rows()

    @property
    def table(self) -> Table | None:
        """The run's own or, for a model file, the one that is open."""
        run = self.state.project.selected
        data = run.data if run else self.state.data
        return data.table if isinstance(data, Dataset) else None

    def start_from(self, table: Table, index: int) -> None:
        try:
            raw, actual = table_row(table, self.present.space.model.schema, index)
        except WorkbenchError as error:
            self.state.complain(str(error)[:])
            return
        self.present.start(raw, f"row {index + 1:,} of {table.name}", actual)
        self._show_number(index + 1 if table is self.table else 0)

    def take_over(self, earlier: "Questions") -> None:
        """The page stays and, if the inputs are the same, so does the row."""
        self.tabs.setCurrentIndex(earlier.tabs.currentIndex())
        self.level.setValue(earlier.level.value())
        old, new = earlier.present, self.present
        before, now = ([(i.name, i.kind, i.categories) for i in each.space.inputs] for each in (old, new))
        if before == now and (old.edited or old.origin != TYPICAL):
            same = old.space is new.space
            new.start(old.row, old.origin if same else "the row that you had", old.actual if same else None)
            new.edited = old.edited and same
            self.header.refresh()

    def _count_rows(self) -> None:
        self.number.blockSignals(True)
        self.number.setMaximum(len(self.table or ()))
        self.number.blockSignals(False)
        self.number.setVisible(self.table is not None)

    def _show_number(self, number: int) -> None:
        self.number.blockSignals(True)
        self.number.setValue(number)
        self.number.blockSignals(False)

    def _numbered(self, number: int) -> None:
        if number and self.table is not None:
            self.start_from(self.table, number - 1)

    def _set_level(self, percent: int) -> None:
        self.present.level = percent / 100
        self.present.changed.emit()

    def _save(self) -> None:
        save_prediction(self, self.state, self.header.predict())


class ExploreTab(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state, self._job = state, Latest(state.jobs)
        self.placeholder = Placeholder(picture="compass")
        self.questions: Questions | None = None
        self._wanted: tuple[Table, int] | None = None
        self._pages = stacked(self.placeholder)
        self.setLayout(column(self._pages))

    def start_from(self, table: Table, index: int) -> None:
        """As soon as the model is ready."""
        self._wanted = table, index
        self.invalidate()

    def refresh(self) -> None:
        project = self.state.project
        model, run, questions = project.whole_model, project.selected, self.questions
        self._job.cancel()
        if model and questions and questions.present.space.model == model:
            self._take(questions.present.space)
            return
        self._pages.setCurrentWidget(self.placeholder)
        if model is None:
            self._wanted = None
        if model and model.schema.picture:
            reason = "Explore is for models of tables. Try pictures in the Predict tab."
        elif model:
            reason = "Finding which inputs matter most…"
            self._job.start("", partial(_prepared, model), self._take, self.placeholder.setText)
        elif run is None:
            reason = "Train an ensemble (F5) or open a saved model, and ask it what if, and why."
        elif run.refitting:
            reason = provenance(run)
        else:
            reason = run.summary if run.status == "failed" else "The run can be explored when it ends."
        self.placeholder.setText(reason)

    def _take(self, space: Space) -> None:
        part, earlier = self.state.project.model, self.questions
        if part not in space.model.parts:  # another was selected while the tab was hidden
            return
        if earlier is None or earlier.present.part is not part:
            self.questions = Questions(self.state, space, part)
            self._pages.addWidget(self.questions)
            if earlier is not None:
                self.questions.take_over(earlier)
                for job in earlier.jobs:
                    job.cancel()
                self._pages.removeWidget(earlier)
                earlier.deleteLater()
        assert self.questions is not None
        if self._wanted is not None:
            self.questions.start_from(*self._wanted)
            self._wanted = None
        self._pages.setCurrentWidget(self.questions)


def _prepared(model: AnyModel, progress: Progress) -> Space:
    space = Space(model)
    _ = space.influence, space.spreads  # slow for many inputs, so not left to the window's thread
    return space
