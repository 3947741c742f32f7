"""A table's rows, beside its columns, its hard flags and how it was read."""

from functools import partial

from PySide6.QtWidgets import QSplitter

from workbench.errors import options_of
from workbench.gui.data.columns import ColumnsView
from workbench.gui.data.rows import RowsView
from workbench.gui.hard_soft.panel import MarkingPanel
from workbench.gui.jobs import Latest
from workbench.gui.reading.panel import ReadingPanel
from workbench.gui.state import State
from workbench.gui.widgets import Banner, Lazy, Notes, View, column, tabbed
from workbench.tables.dates import ORDERS

_MOST_CANDIDATES = 4


class TableTab(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed)
        self.state = state
        self.question = Banner()
        self.warnings = Notes("Before you train")
        self.rows, self.columns = RowsView(state), ColumnsView(state)
        self.marking = Lazy(lambda: MarkingPanel(state))
        self.reading = Lazy(lambda: ReadingPanel(state))
        self.panels = tabbed(
            {"Columns": self.columns, "Plot and mark": self.marking, "Reading": self.reading}
        )
        halves = QSplitter(childrenCollapsible=False)
        for half in (self.rows, self.panels):
            halves.addWidget(half)
        halves.setSizes([12_000, 9_000])
        halves.setHandleWidth(8)
        self.setLayout(column(self.question, (halves, 1), self.warnings, margin=8))
        self._job = Latest(state.jobs)
        self._name = ""

    def refresh(self) -> None:
        if (data := self.state.table) is None:
            return
        if data.name != self._name:
            self._name = data.name
            self.panels.setCurrentWidget(self.columns if data.hard is None else self.marking)
            self._show_warnings([])
        self.question.hide()
        if data.candidates:
            names = {j: data.table.names[j] for j in data.candidates[:_MOST_CANDIDATES]}
            answers = {f"{j + 1}: {name}": partial(self.state.choose_target, j) for j, name in names.items()}
            if (count := len(data.candidates)) > 1 and all(data.roles[j] == "ignored" for j in names):
                every = partial(self.state.choose_target, *data.candidates)
                answers["Both" if count == 2 else f"All {count:,}"] = every
            self.question.ask(
                f"{data.doubt} Choose the target here, or any column on the left.".lstrip(), answers
            )
        elif orders := [
            str(value) for name, value in options_of(data.obstacle) if name == "date_order" and value
        ]:
            choose = partial(self.reading.content.choose, "date_order")
            self.question.ask(data.obstacle, {ORDERS[x].capitalize(): partial(choose, x) for x in orders})
        self._job.start("", lambda p: [*data.warnings(p), *data.notes], self._show_warnings)

    def _show_warnings(self, texts: list[str]) -> None:
        self.warnings.show_notes(texts)
