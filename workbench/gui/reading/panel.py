"""How the open table was read. Changing an option reads it again, which can be undone."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.data.examples import find_example
from workbench.data.opening import reopen, request_for
from workbench.gui.dialogs import ask_open
from workbench.gui.jobs import Latest
from workbench.gui.reading.form import ReadForm
from workbench.gui.reading.picker import LinePicker
from workbench.gui.state import State
from workbench.gui.widgets import (
    Text,
    View,
    button,
    column,
    notes_box,
    panel,
    row,
    set_tab_visible,
    tabbed,
    with_labels,
)
from workbench.tables.dataset import Dataset
from workbench.tables.request import Request


class ReadingPanel(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed)
        self.state = state
        self.summary = Text(look="bold")
        self.form = ReadForm()
        self.form.changed.connect(lambda: self._read(self._request()))
        self.problem = Text(look="problem")
        self.stack = button("Stack more files…", self._stack, "Add the rows of files with the same columns.")
        self.test = button("", self._test, "Hold out the rows of another file, instead of random ones.")
        self.notes = notes_box("What was skipped, merged or taken for missing")
        self.picker = LinePicker(self.form)
        self.lines = self.picker.lines
        options = column(self.form, row(self.stack, self.test), (self.notes, 1), margin=2)
        self.pages = tabbed({"Options": panel(options), "Lines": self.picker})
        self.setLayout(column(self.summary, self.problem, (self.pages, 1), margin=4))
        self._job = Latest(state.jobs)
        state.data_changed.connect(self._job.cancel)  # a late result must not replace other data

    def refresh(self) -> None:
        if (data := self.state.table) is None:
            return
        origin = data.origin
        held = "" if data.test is None else f", {int(data.test.sum()):,} of them for testing"
        self.summary.setText(f"{len(data):,} rows{held}; {len(data.roles):,} columns")
        self.problem.say("")
        notes = list(data.table.notes) or [
            "No line was skipped, no label merged, and no marker taken for a missing value."
        ]
        paths = list(map(str, origin.request.paths)) if origin else []
        if paths and (example := find_example(paths[0])):
            notes = [example.description, example.credit]
        read = origin is not None and bool(origin.found.used)
        self.form.setVisible(read)
        set_tab_visible(self.pages, 1, read)
        self.pages.tabBar().setVisible(read)
        for each in (self.stack, self.test):
            each.setVisible(read and all(Path(path).is_absolute() for path in paths))
        if origin is not None and read:
            self.form.show_options(origin.request.options, origin.found, dated="date" in data.kinds)
            self.lines.show_lines(origin.found)
            self.test.setText("No test file" if origin.request.test else "Test file…")
            notes += [f"Stacked: {', '.join(Path(path).name for path in paths)}."] * (len(paths) > 1)
            if origin.request.test:
                notes.append(f"The test rows are from {Path(origin.request.test).name}.")
        self.notes.setPlainText("\n".join(f"• {with_labels(note)}" for note in notes))

    def choose(self, option: str, value: str) -> None:
        """Read again with this, though the panel may not have been shown yet."""
        self.refresh()
        self.form.choose(option, value)

    def _request(self) -> Request:
        request = None if self.state.table is None else request_for(self.state.table)
        assert request is not None
        return replace(request, options=self.form.options)

    def _stack(self) -> None:
        if paths := ask_open(self, "Stack files below this table"):
            request = self._request()
            self._read(replace(request, paths=(*request.paths, *paths)))

    def _test(self) -> None:
        request = self._request()
        if request.test:
            self._read(replace(request, test=None))
        elif paths := ask_open(self, "Choose the file of test rows"):
            self._read(replace(request, test=paths[0]))

    def _read(self, request: Request) -> None:
        data = self.state.table
        assert data is not None
        self._job.start(
            "Reading again", partial(reopen, data, request), partial(self._take, data), self._fail
        )

    def _take(self, before: Dataset, data: Dataset) -> None:
        self.state.edit(data)
        lost = " Rows that you added or changed are not carried over; Undo brings them back." * before.edited
        self.state.say(f"Read {data.name} again: {len(data):,} rows.{lost}")

    def _fail(self, message: str) -> None:
        """The form keeps the choice, since it may work together with a second one."""
        self.problem.say(f"{with_labels(message)}\nThe table shown is the one that was read before.")
