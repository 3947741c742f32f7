"""One slider for how many generations a method runs."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPalette, QWheelEvent
from PySide6.QtWidgets import QSlider, QWidget

from workbench.evaluation.fitting import Recipe
from workbench.gui.state import State
from workbench.gui.widgets import Counter, Text, column, named, row
from workbench.text import counted

_STOPS = 14


def effort_setting(recipe: Recipe) -> str:
    """The name of the setting that the slider moves; empty if the method has none."""
    return recipe.method.effort or "generations" * ("generations" in recipe.settings.params())


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past it must not change it."""
        event.ignore()


class Effort(QWidget):
    """Its stops are evenly spaced in ratio, as the gains from more generations are."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.slider, self.count = _Slider(Qt.Orientation.Horizontal), Counter()
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.count.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._choose)
        self.setLayout(column(row(Text("Effort", "bold"), None, self.count), self.slider))
        self._stops: list[int] = []

    def refresh(self) -> None:
        recipe = self.state.project.recipe
        name = effort_setting(recipe)
        self.setVisible(bool(name))
        if not name:
            return
        spec, count = recipe.settings.params()[name], int(recipe.settings.values()[name])
        stops = np.geomspace(max(spec.low, 1), min(spec.high, 10_000), _STOPS).round()
        self._stops = sorted({*map(int, stops), int(spec.default)})
        with QSignalBlocker(named(self.slider, "Effort", f"{spec.help}\n{name}: {spec.allowed}.")):
            self.slider.setRange(0, len(self._stops) - 1)
            self.slider.setValue(int(np.abs(np.subtract(self._stops, count)).argmin()))
        self.count.setText(counted(count, "generation"))

    def _choose(self, stop: int) -> None:
        recipe = self.state.project.recipe
        settings = recipe.settings.changed({effort_setting(recipe): self._stops[stop]})
        self.state.set_recipe(replace(recipe, settings=settings))
