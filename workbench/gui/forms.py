"""A form made from the fields of a `Settings` class."""

import math
from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from workbench.errors import SettingError
from workbench.gui.widgets import Disclosure, Text, column, named, panel, row, tip
from workbench.params import Param, Settings, Value
from workbench.text import as_typed

S = TypeVar("S", bound=Settings)


class NumberBox(QDoubleSpinBox):
    """Takes any way of typing a number, and leaves the range to whoever can explain it."""

    def __init__(self, whole: bool, auto: bool = False) -> None:
        super().__init__()
        self._whole, self._auto = whole, auto
        self.setLocale(QLocale.c())
        self.setDecimals(0 if whole else 30)
        self.setRange(-1e15, 1e15)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if not whole:
            self.setStepType(QAbstractSpinBox.StepType.AdaptiveDecimalStepType)

    def stepBy(self, steps: int) -> None:
        if self.value() == 0 and not self._whole:  # an adaptive step from zero would be invisibly small
            self.setValue(0.01 * steps)
        else:
            super().stepBy(steps)

    def textFromValue(self, value: float) -> str:
        return "auto" if self._auto and not value else as_typed(value)

    def valueFromText(self, text: str) -> float:
        if text == self.textFromValue(self.value()):  # 2/3 is shown rounded, and must not become so
            return self.value()
        if self._auto and text.strip().lower() == "auto":
            return 0
        return float(text.replace(",", "" if self._whole else "."))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            valid = abs(self.valueFromText(text)) <= self.maximum()
        except ValueError:
            valid = False
        return QValidator.State.Acceptable if valid else QValidator.State.Intermediate, text, position

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a box must not change it."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Choice(QComboBox):
    """A combo box that can be narrow, and that scrolling past does not change."""

    def __init__(self, characters: int = 8, name: str = "", help: str = "") -> None:
        super().__init__()
        named(self, name, help)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
        self.setMaxVisibleItems(20)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text off in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        text, room = self.currentText() or self.placeholderText(), self.width() - 40
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 32)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def form_layout() -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setVerticalSpacing(4)
    return form


def add_row(form: QFormLayout, label: Text, editor: QWidget) -> None:
    """Editors have one width and stand at the right, so that those of neighbouring forms line up."""
    editor.setFixedWidth(editor.fontMetrics().horizontalAdvance("0" * 12))
    editor.setAccessibleName(label.text())
    form.addRow(row((label, 1), editor))


def commit_typing() -> bool:
    """Take a value that is still being typed, since a shortcut does not move the focus. False if refused."""
    focused = QApplication.focusWidget()
    if not isinstance(focused, NumberBox):
        return True
    typed = focused.valueFromText(focused.text()) if focused.hasAcceptableInput() else math.nan
    focused.interpretText()
    return math.isclose(typed, focused.value(), rel_tol=1e-9)


class SettingsForm(QWidget, Generic[S]):
    changed = Signal(object)  # the new settings, when the user has changed one

    def __init__(self, settings: S) -> None:
        super().__init__()
        self.settings = settings
        self.editors: dict[str, QWidget] = {}
        self._setters: dict[str, Callable[[Value], object]] = {}
        self._main, self._advanced = form_layout(), form_layout()
        self.problem = Text(look="problem")
        self.advanced = Disclosure("Advanced", panel(self._advanced))
        self.setLayout(column(self.problem, self._main, self.advanced))
        self.show_settings(settings)

    def show_settings(self, settings: S, without: str = "") -> None:
        """`without` names a setting that has a control elsewhere."""
        if type(settings) is not type(self.settings) or not self.editors or without in self.editors:
            self._build({name: spec for name, spec in settings.params().items() if name != without})
        self.settings = settings
        self.problem.say("")
        for name in self.editors:
            with QSignalBlocker(self.editors[name]):
                self._setters[name](getattr(settings, name))

    @property
    def tab_stops(self) -> list[QWidget]:
        """From top to bottom. Editors are made anew for other settings, and Qt would visit them last."""
        params = self.settings.params()
        main, more = (
            [e for n, e in self.editors.items() if params[n].advanced == far] for far in (False, True)
        )
        return [*main, self.advanced.toggle, *more]

    def _build(self, params: dict[str, Param]) -> None:
        for editor in self.editors.values():
            editor.blockSignals(True)  # one that loses the focus as it goes would report its value
        for form in (self._main, self._advanced):
            while form.rowCount():
                form.removeRow(0)
        self.editors, self._setters = {}, {}
        for name, spec in params.items():
            editor, self._setters[name] = self._editor(spec, partial(self._edited, name))
            label = Text(spec.label)
            for widget in (label, editor):
                widget.setToolTip(tip(f"{spec.help}\n{name}: {spec.allowed}."))
            add_row(self._advanced if spec.advanced else self._main, label, editor)
            self.editors[name] = editor
        self.advanced.setVisible(self._advanced.rowCount() > 0)

    @staticmethod
    def _editor(spec: Param, edited: Callable[[Value], None]) -> tuple[QWidget, Callable[[Value], object]]:
        if isinstance(spec.default, bool):
            box = QCheckBox()
            box.toggled.connect(edited)
            return box, lambda value: box.setChecked(bool(value))
        if spec.choices:
            choice = Choice()
            choice.addItems(spec.choices)
            choice.currentTextChanged.connect(edited)
            return choice, lambda value: choice.setCurrentText(str(value))
        if isinstance(spec.default, str):
            line = QLineEdit()
            line.editingFinished.connect(lambda: edited(line.text()))
            return line, lambda value: line.setText(str(value))
        whole = isinstance(spec.default, int)
        number = NumberBox(whole, spec.auto)
        number.valueChanged.connect(lambda value: edited(int(value) if whole else round(value, 14)))
        return number, lambda value: number.setValue(float(value))

    def _edited(self, name: str, value: Value) -> None:
        spec = self.settings.params()[name]
        try:
            settings = self.settings.changed({name: spec.check(spec.label, value)})
        except SettingError as error:
            self.show_settings(self.settings)
            self.problem.say(str(error))
            return
        self.problem.say("")
        if settings != self.settings:
            self.settings = settings
            self.changed.emit(settings)
