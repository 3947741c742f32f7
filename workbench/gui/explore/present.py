"""The model and the row that all of the tab's pages are about."""

import math

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.arrays import Array
from workbench.evaluation.exploring.curves import moved
from workbench.evaluation.exploring.goals import looked_for
from workbench.evaluation.exploring.rows import spelled
from workbench.evaluation.exploring.space import Space
from workbench.gui.forms import Choice
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel
from workbench.model.schema import Input
from workbench.model.uncertainty import DEFAULT_LEVEL
from workbench.text import as_typed, rounded

TYPICAL = "a typical row"


class Present(QObject):
    """A page is built for one `Present`, and goes with it when the model changes."""

    changed = Signal()  # the row, or how it is shown
    restarted = Signal()  # before `changed`: another row is taken, rather than this one edited

    def __init__(self, space: Space, part: Model, parent: QObject) -> None:
        super().__init__(parent)
        self.space, self.part = space, part  # `part` is the model of the target that is shown
        self.row, self.origin, self.edited = space.typical, TYPICAL, False
        self.actual: list[str] = []  # for each target, what a row of the data has
        self.level, self.keep_ties = DEFAULT_LEVEL, True
        self.order = np.argsort(-space.influence[space.model.parts.index(part)], kind="stable").tolist()

    @property
    def model(self) -> AnyModel:
        """With intervals at the chosen level."""
        model = self.space.model
        return model.at_level(self.level) if any(part.interval for part in model.parts) else model

    def band_name(self, part: Model) -> str:
        return f"{self.level:.0%} {'of the networks' if part.schema.target.classes else 'interval'}"

    def start(self, row: Array, origin: str, actual: list[str] | None = None) -> None:
        self.row, self.origin, self.actual, self.edited = row, origin, actual or [], False
        self.restarted.emit()
        self.changed.emit()

    def enter(self, changes: dict[int, float], keep_ties: bool = False) -> None:
        row = moved(self.space, self.row, {j: np.array([x]) for j, x in changes.items()}, keep_ties)[0]
        if not np.array_equal(row, self.row, equal_nan=True):
            self.row, self.actual, self.edited = row, [], True
            self.changed.emit()

    def drag(self, changes: dict[int, float]) -> None:
        self.enter({j: self.snapped(j, value) for j, value in changes.items()}, self.keep_ties)

    def snapped(self, j: int, value: float) -> float:
        """To no more digits than a hand can choose."""
        space = self.space
        if space.whole[j]:
            return float(round(value))
        if value in (space.low[j], space.high[j]):
            return value
        if space.inputs[j].kind == "date":
            return float(round(value / space.step[j]) * space.step[j])
        near = round(float(value), 2 - math.floor(math.log10(space.width[j] / 2)))
        return float(np.clip(near, min(value, space.low[j]), max(value, space.high[j])))


def input_name(item: Input) -> str:
    """With its unit. A percentage is held as a share."""
    return f"{item.name} ({item.unit})" if item.unit and item.unit != "%" else item.name


def input_text(item: Input, value: float) -> str:
    if np.isnan(value):
        return "?"
    return as_typed(value) if item.kind == "numeric" else spelled(item, value)


def figure(value: float, scale: float) -> str:
    """To about a hundredth of `scale`, so that a large value with small changes shows them."""
    if not (value and 0 < scale < math.inf and math.isfinite(value)):
        return rounded(value, 4)
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(scale)) + 3
    return rounded(value, min(digits, 12), zeros=True) if digits > 0 else "0"


def class_choice(part: Model, first: str = "") -> Choice:
    """Whose probability is shown. An entry's data is its class, and None for the entry `first`."""
    choice = Choice(12, "Class", "The class whose probability is meant.")
    choice.addItems([first] * bool(first))
    for column, label in enumerate(part.schema.target.labels):
        choice.addItem(label, column)
    choice.setCurrentIndex(0 if first else looked_for(part))
    return choice
