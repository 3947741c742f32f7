"""Choose a saved figure's title, size and font size, beside a preview."""

from copy import copy
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFormLayout, QLabel, QLineEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui import preferences
from workbench.gui.dialogs import Button, Dialog, ask_save
from workbench.gui.forms import Choice, NumberBox
from workbench.gui.plots.saving import KINDS, Page, picture, save_figure
from workbench.gui.plots.series import Figure
from workbench.gui.widgets import Text, column, named, row

_UNITS = {"mm": 25.4, "inches": 1.0, "pixels": 96.0}  # in an inch
_INCHES = (1.5, 24)
_PREVIEW = (480, 340)


class SaveDialog(Dialog):
    saved = Signal(str)  # a message

    def __init__(self, parent: QWidget, figure: Figure, view: dict[str, Any]) -> None:
        super().__init__(parent, "Save the plot", Button.Save)
        self._figure, self._view = copy(figure), view  # a live plot goes on changing
        self.title = QLineEdit(figure.title, placeholderText="None", maxLength=200)
        self.across, self.up, self.points = (NumberBox(whole=False) for _ in range(3))
        self.points.setRange(4, 48)
        self.unit, self.kind = Choice(6, "Unit"), Choice(14)
        self.unit.addItems(list(_UNITS))
        for suffix, name in KINDS.items():
            self.kind.addItem(f"{name} ({suffix})", suffix)
        self.preview = named(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "Preview")
        self.preview.setFixedSize(*_PREVIEW)
        self.problem = Text(look="problem")
        self.problem.hide()
        form = QFormLayout()
        editors = self.title, self.across, self.up, self.unit, self.points, self.kind
        labels = "Title", "Width", "Height", "Unit", "Font size, points", "Format"
        for label, editor in zip(labels, editors, strict=True):
            form.addRow(label, named(editor, label))
        self.confirm.setText("Save…")
        self.confirm.clicked.connect(self._save)
        self.setLayout(column(row(self.preview, form), self.problem, self.buttons, margin=12))

        last = preferences.figure()
        self.unit.setCurrentText(last.get("unit", ""))
        self.kind.setCurrentIndex(max(0, self.kind.findData(last.get("kind"))))
        self._show(Page(*last.get("page", ())))
        self._later = QTimer(self, singleShot=True, interval=120)
        self._later.timeout.connect(self._draw)
        self.unit.currentTextChanged.connect(lambda: self._show(self.page))
        self.title.textChanged.connect(lambda: self._later.start())
        for box in (self.across, self.up, self.points):
            box.valueChanged.connect(lambda: self._later.start())
        self._draw()

    @property
    def page(self) -> Page:
        inch = _UNITS[self._unit]
        page = Page(self.across.value() / inch, self.up.value() / inch, self.points.value())
        return replace(page, resolution=inch) if self._unit == "pixels" else page

    @property
    def figure(self) -> Figure:
        return replace(self._figure, title=self.title.text().strip())

    def _show(self, page: Page) -> None:
        self._unit = self.unit.currentText()
        inch = _UNITS[self._unit]
        for box, inches in ((self.across, page.width), (self.up, page.height)):
            with QSignalBlocker(box):
                box.setRange(*(inch * each for each in _INCHES))
                box.setValue(round(inch * inches, 2 if inch == 1 else 0))
                box.setCorrectionMode(NumberBox.CorrectionMode.CorrectToNearestValue)
        self.points.setValue(page.points)

    def _draw(self) -> None:
        page, ratio = self.page, self.devicePixelRatioF()
        fitting = ratio * min(_PREVIEW[0] / page.width, _PREVIEW[1] / page.height)
        image = picture(self.figure, self._view, replace(page, resolution=fitting))
        image.setDevicePixelRatio(ratio)
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _save(self) -> None:
        for box in (self.across, self.up, self.points):
            box.interpretText()
        page, kind = self.page, self.kind.currentData()
        kinds = {kind: KINDS[kind]} | KINDS
        if path := ask_save(self, "Save the plot", self.figure.title.lower() or "plot", kinds):
            try:
                save_figure(self.figure, path, self._view, page)
            except WorkbenchError as error:
                self.problem.say(str(error))
                return
            sizes = [page.width, page.height, page.points]
            preferences.set_figure({"page": sizes, "unit": self._unit, "kind": kind})
            self.saved.emit(f"Saved {path.name}")
            self.accept()
