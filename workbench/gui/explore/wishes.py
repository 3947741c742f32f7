"""The form that says what is best: a goal for each target, and limits for the inputs."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from workbench.errors import SettingError
from workbench.evaluation.exploring.goals import Goal, Limits, aimed, limit_of
from workbench.gui.explore.header import Line
from workbench.gui.explore.present import Present, class_choice, figure, input_name, input_text
from workbench.gui.forms import Choice
from workbench.gui.widgets import Text, column, named, row
from workbench.model.model import Model

_SENSES = ("Maximise", "Minimise", "Aim at", "No goal")
_FIELD, _DATE_FIELD = 62, 92


class GoalRow(QWidget):
    changed = Signal()

    def __init__(self, part: Model, wanted: bool) -> None:
        super().__init__()
        self.part, target = part, part.schema.target
        self.sense, self.classes = Choice(7, f"Goal for {target.name}"), class_choice(part)
        self.sense.addItems(_SENSES)
        self.sense.setCurrentIndex(0 if wanted else 3)
        self.value = named(QLineEdit(placeholderText="value"), f"Value of {target.name} to aim at")
        self.value.setFixedWidth(_FIELD)
        for signal in (self.sense.currentIndexChanged, self.classes.currentIndexChanged):
            signal.connect(self._changed)
        _on_edit(self.value, self.changed.emit)
        label = Text("probability of", "faint", wrap=False)
        first = row((Line(text=target.name), 1), self.sense, self.value)
        self.setLayout(column(first, row(None, label, self.classes)))
        for each in (label, self.classes):
            each.setVisible(bool(target.classes))
        self.value.hide()

    def goal(self) -> Goal | None:
        sense, column = self.sense.currentText(), self.classes.currentData() or 0
        if sense == "Aim at":
            if not self.value.text().strip():
                raise SettingError(
                    f"Type the value of {self.part.schema.target.name} to aim at, and press Enter."
                )
            return aimed(self.part, column, self.value.text())
        return (
            None
            if sense == "No goal"
            else Goal(self.part, "max" if sense == "Maximise" else "min", 0, column)
        )

    def _changed(self) -> None:
        self.value.setVisible(self.sense.currentText() == "Aim at")
        self.changed.emit()


class Wishes(QWidget):
    changed = Signal()

    def __init__(self, present: Present) -> None:
        super().__init__()
        self.present, space = present, present.space
        self.goal_rows = [GoalRow(part, part is present.part) for part in space.model.parts]
        self.ranges: dict[int, tuple[QLineEdit, QLineEdit]] = {}
        self.categories: dict[int, Choice] = {}
        self.fixed: dict[int, QCheckBox] = {}
        grid = QGridLayout()
        grid.setSpacing(4)
        grid.setColumnStretch(0, 1)
        for at, title in enumerate(("Inputs", "from", "to", "fix")):
            grid.addWidget(Text(title, "small" if at else "bold", wrap=False), 0, at)
        layout = column(Text("Goals", "bold"), *self.goal_rows, grid, None, margin=8)
        layout.insertSpacing(1 + len(self.goal_rows), 6)
        self.setLayout(layout)
        for each in self.goal_rows:
            each.changed.connect(self.changed)
        for line, j in enumerate(present.order, 1):
            self._add_input(grid, line, j)

    def goals(self) -> list[Goal]:
        return [goal for each in self.goal_rows if (goal := each.goal())]

    def limits(self) -> Limits:
        limits = {j: (c.currentData(),) * 2 for j, c in self.categories.items() if c.currentIndex()}
        for j, fields in self.ranges.items():
            if any(texts := [field.text().strip() for field in fields]) or self.fixed[j].isChecked():
                limits[j] = limit_of(self.present.space, j, texts[0] if self.fixed[j].isChecked() else texts)
        return limits

    def _add_input(self, grid: QGridLayout, line: int, j: int) -> None:
        item = self.present.space.inputs[j]
        grid.addWidget(Line(text=input_name(item)), line, 0)
        if item.kind == "categorical":
            self.categories[j] = choice = Choice(4, f"Value of {item.name}")
            choice.addItem("any", math.nan)
            for code, label in enumerate(item.categories):
                choice.addItem(label, code)
            choice.currentIndexChanged.connect(self.changed)
            grid.addWidget(choice, line, 1, 1, 2)
            return
        self.ranges[j] = QLineEdit(), QLineEdit()
        for at, (field, end) in enumerate(zip(self.ranges[j], (item.low, item.high), strict=True)):
            text = input_text(item, end)
            field.setPlaceholderText(
                text if len(text) < 7 or item.kind == "date" else figure(end, item.high - item.low)
            )
            named(field, f"{('Least', 'Most')[at]} {item.name}", f"{text} in training.")
            field.setFixedWidth(_DATE_FIELD if item.kind == "date" else _FIELD)
            _on_edit(field, self.changed.emit)
            grid.addWidget(field, line, 1 + at)
        help = "Hold it at the present row's value, or at one that you type."
        self.fixed[j] = box = named(QCheckBox(), f"Fix {item.name}", help)
        box.toggled.connect(lambda fixed: self._fix(j, fixed))
        grid.addWidget(box, line, 3, Qt.AlignmentFlag.AlignCenter)

    def _fix(self, j: int, fixed: bool) -> None:
        (low, high), item = self.ranges[j], self.present.space.inputs[j]
        low.setText((low.text() or input_text(item, self.present.row[j])) * fixed)
        high.setVisible(not fixed)
        self.changed.emit()


def _on_edit(field: QLineEdit, action: Callable[[], None]) -> None:
    """Not when the focus merely passes through."""

    def finished() -> None:
        if field.isModified():
            field.setModified(False)
            action()

    field.editingFinished.connect(finished)
