"""Suggest: where to measure next, with a box for each result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QSpinBox, QWidget

from workbench.arrays import Array
from workbench.errors import WorkbenchError
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.suggesting import DEFAULT_COUNT, MAX_COUNT, suggest
from workbench.gui.dialogs import Button, Dialog, ask_open
from workbench.gui.hard_soft.sections import is_version_of
from workbench.gui.jobs import Latest
from workbench.gui.state import State
from workbench.gui.widgets import Text, button, column, named, panel, primary, row, scrolled, with_labels
from workbench.methods.hard_soft.declarations import METHOD
from workbench.progress import Progress
from workbench.tables.dataset import Dataset
from workbench.tables.hard_samples import add_sample
from workbench.text import counted, rounded


@dataclass(frozen=True)
class Place:
    number: int  # from 1, best first
    inputs: dict[int, str]  # by column
    values: dict[int, float]  # the prediction, by target
    expected: dict[int, str]  # in words, with its interval
    name: str  # whatever else the candidates' file says of it


class Suggestions(QObject):
    """The places that await a result. The plots mark them."""

    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.places: list[Place] = []
        self._with_places: Dataset | None = None

    @classmethod
    def of(cls, state: State) -> "Suggestions":
        return state.findChild(cls) or cls(state)

    def show(self, data: Dataset | None, places: list[Place]) -> None:
        for place in places:
            assert data is not None
            data = add_sample(data, place.inputs | {j: repr(value) for j, value in place.values.items()})
        self.places, self._with_places = places, data
        self.changed.emit()

    def within(self, data: Dataset | None) -> tuple[Dataset, Array] | None:
        """The table with a row for each place and its predictions, and those rows; if they suit `data`."""
        own = self._with_places
        if own is None or data is None or not self.places or not is_version_of(own, data):
            return None
        return own, np.arange(len(own) - len(self.places), len(own))


def _recipe(state: State) -> Recipe:
    recipe = state.project.recipe
    return recipe if recipe.method.suggest else Recipe(METHOD, METHOD.settings(), recipe.seed)


def _find(
    data: Dataset, recipe: Recipe, count: int, candidates: Path | None, progress: Progress
) -> tuple[list[Place], list[str]]:
    found, places = suggest(data, recipe, count, candidates, progress=progress), []
    columns, width = found.table.columns, len(data.inputs)
    for at in range(len(found.table)):
        values, expected = {}, {}
        for index, part in zip(data.having("target"), found.parts, strict=True):
            each = part.prediction
            values[index] = float(each.value[at])
            bounds = [rounded(bound[at], 4) for bound in (each.low, each.high) if bound is not None]
            expected[index] = rounded(values[index], 4) + f" ({' to '.join(bounds)})" * bool(bounds)
        inputs = {index: column.text(at) for index, column in zip(data.inputs, columns, strict=False)}
        name = ", ".join(filter(None, (column.text(at)[:30] for column in columns[width : width + 2])))
        places.append(Place(at + 1, inputs, values, expected, name))
    return places, found.notes


def suggest_button(parent: QWidget, state: State) -> QPushButton:
    def ask() -> None:
        dialog = parent.window().findChild(SuggestDialog) or SuggestDialog(parent.window(), state)
        dialog.show()
        dialog.activateWindow()

    return button(
        "Su&ggest…", ask, "Mark the places where measuring would teach most, and type in the results."
    )


class SuggestDialog(Dialog):
    """It leaves the window in reach, so that the plots can be watched as results go in."""

    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent, "Where to measure next", Button.Apply)
        self.state, self.suggestions = state, Suggestions.of(state)
        self.candidates: Path | None = None
        self.boxes: list[dict[int, QLineEdit]] = []  # for each place, by column
        self._job = Latest(state.jobs)
        self.count = named(QSpinBox(minimum=1, maximum=MAX_COUNT, value=DEFAULT_COUNT), "How many places")
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(self.look)
        self.source, self.status, self.problem = Text(), Text(look="faint"), Text(look="problem")
        self.choose = button("&Candidates…", self._ask_file, "Choose only among the rows of a table.")
        self.anywhere = button(
            "An&ywhere", partial(self.among, None), "Choose anywhere among the soft samples."
        )
        self.again = button("Suggest a&gain", self.look, "Choose anew, in the light of the results so far.")
        for each in (
            self.choose,
            self.anywhere,
            self.again,
            self.confirm,
            self.buttons.button(Button.Cancel),
        ):
            each.setAutoDefault(False)
        self._scroll = scrolled(QGridLayout(), framed=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        primary(self.confirm).setText("Add and train")
        self.confirm.clicked.connect(self.add)
        self.buttons.button(Button.Cancel).setText("Close")
        head = row(self.count, (self.source, 1), self.choose, self.anywhere, self.again)
        self.setLayout(column(head, (self._scroll, 1), self.status, self.problem, self.buttons, margin=10))
        self.resize(560, 320)
        self.move(parent.geometry().bottomLeft() - QPoint(0, self.height() + 60))  # clear of the plots' marks
        self.finished.connect(self._job.cancel)
        state.data_changed.connect(self._check_data)
        self._fill()
        if not self.boxes:
            self.look()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # which must not press Close
            super().keyPressEvent(event)

    def among(self, candidates: Path | None) -> None:
        self.candidates = candidates
        self.look()

    def look(self) -> None:
        if (data := self.state.table) is None:
            return

        def done(found: tuple[list[Place], list[str]]) -> None:
            self.suggestions.show(data, found[0])
            self._fill(found[1])

        def failed(reason: str) -> None:
            self._fill()
            self.problem.say(with_labels(reason))

        self.problem.say("")
        self.status.setText("Weighing the places…")
        work = partial(_find, data, _recipe(self.state), self.count.value(), self.candidates)
        self._job.start("Suggesting", work, done, failed)

    def add(self) -> None:
        """Make a hard sample of each place that has a result, and train on them."""
        data, left = self.state.table, []
        if data is None or not self.boxes:
            return
        try:
            for place, boxes in zip(self.suggestions.places, self.boxes, strict=True):
                typed = {index: box.text() for index, box in boxes.items() if box.text().strip()}
                if typed:
                    data = add_sample(data, place.inputs | typed)
                else:
                    left.append(place)
        except WorkbenchError as error:
            self.problem.say(str(error))
            return
        if not (added := len(self.boxes) - len(left)):
            self.problem.say("Type what you measured beside at least one place.")
            return
        self._job.cancel()
        self.state.edit(data)
        self.suggestions.show(data, left)
        self._fill(
            [f"Added {counted(added, 'hard sample')}. Undo takes {'them' if added > 1 else 'it'} out."]
        )
        _train(self.state)

    def _ask_file(self) -> None:
        if paths := ask_open(self, "Open the candidates"):
            self.among(paths[0])

    def _check_data(self) -> None:
        if self.boxes and self.suggestions.within(self.state.table) is None:
            self.close()

    def _fill(self, notes: Sequence[str] = ()) -> None:
        data, grid = self.state.table, QGridLayout()
        places = self.suggestions.places if self.suggestions.within(data) else []
        self.boxes = [{} for _ in places]
        if data is not None and places:
            names, targets = data.table.names, data.having("target")
            asked = {index: f"measured {names[index]}" for index in targets}
            asked |= {index: names[index] for index in data.having("noise")}
            titles = ["", *(names[j] for j in data.inputs), *(f"expected {names[j]}" for j in targets)]
            for at, title in enumerate([*titles, *asked.values()]):
                grid.addWidget(Text(title, "bold", wrap=False), 0, at)
            for line, (place, boxes) in enumerate(zip(places, self.boxes, strict=True), 1):
                texts = [f"{place.number}. {place.name}", *place.inputs.values(), *place.expected.values()]
                boxes |= {
                    j: named(QLineEdit(), f"{title}, place {place.number}") for j, title in asked.items()
                }
                for box in boxes.values():
                    box.returnPressed.connect(
                        self.add, Qt.ConnectionType.QueuedConnection
                    )  # `add` replaces it
                for at, cell in enumerate([*(Text(text, wrap=False) for text in texts), *boxes.values()]):
                    grid.addWidget(cell, line, at)
            grid.setRowStretch(len(places) + 1, 1)
            grid.setHorizontalSpacing(16)
        self._scroll.setWidget(panel(grid))
        chain = [self.again, *(box for boxes in self.boxes for box in boxes.values()), self.confirm]
        for before, after in pairwise(chain):
            self.setTabOrder(before, after)
        chain[1].setFocus()
        where = f"the rows of {self.candidates.name}" if self.candidates else "the soft samples"
        self.source.setText(f"places among {where}")
        self.anywhere.setEnabled(self.candidates is not None)
        self.confirm.setEnabled(bool(places))
        self.problem.say("")
        hint = "Best first. Type in a result and press Enter, and the fit follows." * bool(places)
        self.status.setText(" ".join([*notes, hint]))


def _train(state: State) -> None:
    """On the table as it then stands, once any run in progress has ended."""
    if state.training is not None:
        state.training.ended.connect(partial(_train_if_behind, state))
    elif state.table is not None:
        state.train(state.table, _recipe(state), state.project.holdout)


def _train_if_behind(state: State) -> None:
    if state.training is None and state.project.runs and state.project.runs[-1].data is not state.data:
        _train(state)
