"""Dialogs that end in opened data: for a file that needs help, and for a set of the UCI repository."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from workbench.data.opening import open_data
from workbench.gui.dialogs import Button, Dialog
from workbench.gui.jobs import Latest
from workbench.gui.reading.form import ReadForm
from workbench.gui.reading.picker import LinePicker
from workbench.gui.state import State
from workbench.gui.widgets import Text, column, named, row
from workbench.source import Source
from workbench.tables import uci
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.request import Request


class _OpeningDialog(Dialog):
    """Closing it cancels its work."""

    opened = Signal(object, object)  # the Request, and the Source that it gave

    def __init__(self, parent: QWidget, state: State, title: str) -> None:
        super().__init__(parent, title, Button.Open)
        self.problem, self.status = Text(look="problem"), Text(look="faint")
        self._job = Latest(state.jobs)
        self.finished.connect(lambda: self._job.cancel())

    def _finish(self, request: Request, data: Source) -> None:
        self.opened.emit(request, data)
        self.accept()


class ReadDialog(_OpeningDialog):
    """Each change reads the file again, and Open is offered once that works."""

    def __init__(
        self, parent: QWidget, state: State, request: Request, found: Findings, message: str
    ) -> None:
        super().__init__(parent, state, "This table needs your help")
        self._request = request
        self._data: Source | None = None
        self.form = ReadForm()
        self.picker = LinePicker(self.form)
        self.form.changed.connect(self._read)
        self.buttons.accepted.connect(self._open)
        self.again = self.buttons.addButton("Read again", QDialogButtonBox.ButtonRole.ActionRole)
        self.again.setToolTip("After mending the file in another program.")
        self.again.clicked.connect(lambda: self._read(self.form.options))
        self.form.setMinimumWidth(300)
        body = row(column(self.form, None), (self.picker, 1))
        self.setLayout(column(self.problem, self.status, (body, 1), self.buttons, margin=10))
        self.resize(860, 440)
        self._show(found, message)

    def _read(self, options: ReadOptions) -> None:
        self._request, self._data, found = replace(self._request, options=options), None, Findings()
        self.confirm.setEnabled(False)
        self.status.say("Reading…")
        work = partial(open_data, self._request, found=found)
        self._job.start("Reading", work, partial(self._succeed, found), partial(self._show, found))

    def _succeed(self, found: Findings, data: Source) -> None:
        self._data = data
        self._show(found, "")
        self.status.say(f"Read this way, it has {len(data):,} rows and {found.width:,} columns.")

    def _show(self, found: Findings, message: str) -> None:
        self.problem.say(message)
        self.status.say("")
        self.form.show_options(self._request.options, found, failed=True)
        self.picker.lines.show_lines(found)
        self.confirm.setEnabled(self._data is not None)

    def _open(self) -> None:
        if self._data is not None:
            self._finish(self._request, self._data)


class UciDialog(_OpeningDialog):
    def __init__(self, parent: QWidget, state: State) -> None:
        super().__init__(parent, state, "Open a set from the UCI repository")
        self.key = named(QLineEdit(), "Name or number")
        self.key.setPlaceholderText("Name or number, such as Dry Bean or 602")
        self.key.textChanged.connect(self._enable)
        self.kept = named(QListWidget(), "Sets on this computer")
        for entry in uci.cached():
            item = QListWidgetItem(f"{entry.name} ({entry.number})", self.kept)
            item.setData(Qt.ItemDataRole.UserRole, str(entry.number))
        self.kept.itemSelectionChanged.connect(self._pick)
        self.kept.itemDoubleClicked.connect(self._fetch)
        self.buttons.accepted.connect(self._fetch)
        about = Text("The set is downloaded from archive.ics.uci.edu once, and then kept on this computer.")
        heading = Text("Opened before, so no connection is needed:", "faint")
        self.setLayout(
            column(about, self.key, heading, self.kept, self.status, self.problem, self.buttons, margin=10)
        )
        for widget in (heading, self.kept):
            widget.setVisible(self.kept.count() > 0)
        for text in (self.status, self.problem):
            text.say("")
        self.setMinimumWidth(460)
        self._enable()

    def _enable(self) -> None:
        self.confirm.setEnabled(bool(self.key.text().strip()))

    def _pick(self) -> None:
        for item in self.kept.selectedItems():
            self.key.setText(item.data(Qt.ItemDataRole.UserRole))

    def _fetch(self) -> None:
        request = Request((uci.PREFIX + self.key.text().strip(),))
        self.problem.say("")
        self.status.say("Fetching…")
        self._job.start("Fetching", partial(open_data, request), partial(self._finish, request), self._fail)

    def _fail(self, message: str) -> None:
        self.status.say("")
        self.problem.say(message)
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
