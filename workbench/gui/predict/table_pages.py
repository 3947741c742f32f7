"""Answers from a model of a table: for a file, or a typed row."""

from collections.abc import Sequence
from pathlib import Path

from workbench.gui.predict.file_page import FilePage
from workbench.gui.predict.row_page import RowPage
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, column, tabbed
from workbench.text import counted


class TablePages(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.heading, self.file, self.row = Text(), FilePage(state), RowPage(state)
        self.ways = tabbed({"A file": self.file, "One row": self.row})
        self.setLayout(column(self.heading, (self.ways, 1), margin=6))

    def invalidate(self) -> None:
        if self.state.project.model is None:
            self.refresh()  # at once, though hidden: the old model's answers are dropped
        super().invalidate()

    def refresh(self) -> None:
        model, run = self.state.project.model, self.state.project.selected
        model = model if model and model.schema.kind == "table" else None
        self.file.show_model(model)
        self.row.show_model(model)
        if model:
            target, inputs = model.schema.target, counted(len(model.schema.inputs), "input")
            who = f"Run {run.label}" if run else "The opened model"
            self.heading.setText(f"{who} predicts {target.description} from {inputs}.")

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.refresh()
        self.ways.setCurrentWidget(self.file)
        self.file.open_sources(paths)

    def paste(self) -> bool:
        self.ways.setCurrentWidget(self.file)
        self.file.paste_rows()
        return True
