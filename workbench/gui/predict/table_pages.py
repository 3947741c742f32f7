"""Answers from a model of a table, at the chosen level of interval."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QSpinBox

from workbench.gui.predict.file_page import FilePage
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, column, named, row
from workbench.model.uncertainty import DEFAULT_LEVEL
from workbench.text import counted, listed


class TablePages(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.heading, self.file = Text(look="bold"), FilePage(state)
        self.level = QSpinBox(minimum=50, maximum=99, value=round(100 * DEFAULT_LEVEL))
        self.level.setKeyboardTracking(False)
        self.level.setPrefix("Interval: ")
        self.level.setSuffix("%")
        named(self.level, "Interval level", "The share of true values that should lie between low and high.")
        self.level.valueChanged.connect(lambda: self.invalidate())
        self.setLayout(column(row((self.heading, 1), self.level), (self.file, 1), margin=8))

    def invalidate(self) -> None:
        if self.state.project.model is None:
            self.refresh()  # at once, though hidden: the old model's answers are dropped
        super().invalidate()

    def refresh(self) -> None:
        project = self.state.project
        part, run = project.model, project.selected
        model = project.whole_model if part and part.schema.kind == "table" else None
        parts = list(model.parts) if model else []
        levels = {round(100 * each.interval.level) for each in parts if each.interval}
        self.level.setVisible(bool(levels))
        if model and levels - {self.level.value()}:
            model = model.at_level(self.level.value() / 100)
        self.file.show_model(model)
        if model:
            targets = listed([target.description for target in model.schema.targets])
            inputs = counted(len(model.schema.inputs), "input")
            who = f"Run {run.label}" if run else "The opened model"
            self.heading.setText(f"{who} predicts {targets} from {inputs}.")

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.refresh()
        self.file.open_sources(paths)

    def paste(self) -> bool:
        self.file.paste_rows()
        return True
