"""Vary one setting of the method that is chosen on the left."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from workbench.evaluation.comparison.contenders import Contender, Sweep, suggested_values, sweep
from workbench.gui.forms import Choice
from workbench.gui.state import State
from workbench.gui.widgets import Text, column, panel, tip


class SweepForm(QWidget):
    changed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._method = ""
        self.on = QCheckBox("Sweep one setting instead")
        self.setting, self.values, self.about = Choice(), QLineEdit(), Text(look="faint")
        self.values.setToolTip(tip("A list such as 0, 0.5, 1, or FIRST:LAST:COUNT for even steps."))
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Setting", self.setting)
        form.addRow("Values", self.values)
        body = panel(form)
        body.setEnabled(False)
        self.setLayout(column(self.on, body, self.about))
        self.follow_method()
        self.on.toggled.connect(body.setEnabled)
        self.on.toggled.connect(self.changed)
        self.setting.activated.connect(self._suggest)
        self.values.textChanged.connect(self.changed)

    def plan(self) -> tuple[Sweep, list[Contender]]:
        base = Contender.of(self.state.project.recipe)
        return sweep(base, self.setting.currentData(), self.values.text())

    def follow_method(self) -> None:
        method = self.state.project.recipe.method
        if method.key == self._method:
            return
        self._method = method.key
        self.about.setText(f"Of {method.key}, as it is set on the left.")
        self.setting.clear()
        for name, spec in method.settings.params().items():
            self.setting.addItem(spec.label, name)
        self._suggest()

    def _suggest(self) -> None:
        spec = self.state.project.recipe.settings.params().get(self.setting.currentData())
        self.values.setText(suggested_values(spec) if spec else "")
        self.changed.emit()  # two settings may get the same values
