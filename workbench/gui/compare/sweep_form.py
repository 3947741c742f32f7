"""Vary one setting of a method."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from workbench.evaluation.comparison.contenders import Contender, Sweep, suggested_values, sweep
from workbench.gui.forms import Choice
from workbench.gui.widgets import column, panel, tip
from workbench.methods.registry import method_for


class SweepForm(QWidget):
    """With a `text`, it is behind a box to tick."""

    changed = Signal()

    def __init__(self, text: str, base: Callable[[], Contender]) -> None:
        super().__init__()
        self._base = base
        self._method = ""
        self.on = QCheckBox(text)
        self.setting, self.values = Choice(), QLineEdit()
        self.values.setToolTip(tip("A list such as 0, 0.5, 1, or FIRST:LAST:COUNT for even steps."))
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Setting", self.setting)
        form.addRow("Values", self.values)
        body = panel(form)
        body.setEnabled(not text)
        self.setLayout(column(self.on, body))
        self.on.setHidden(not text)
        self.follow_method()
        self.on.toggled.connect(body.setEnabled)
        self.on.toggled.connect(self.changed)
        self.setting.activated.connect(self._suggest)
        self.values.textChanged.connect(self.changed)

    def plan(self) -> tuple[Sweep, list[Contender]]:
        return sweep(self._base(), self.setting.currentData(), self.values.text())

    def follow_method(self) -> None:
        method = method_for(self._base().key)
        if method.key == self._method:
            return
        self._method = method.key
        self.setting.clear()
        for name, spec in sorted(method.settings.params().items(), key=lambda item: item[1].advanced):
            self.setting.addItem(spec.label, name)
        self._suggest()

    def _suggest(self) -> None:
        spec = method_for(self._base().key).settings.params().get(self.setting.currentData())
        self.values.setText(suggested_values(spec) if spec else "")
        self.changed.emit()  # two settings may get the same values
