"""Answers from the selected model: for a file, a typed row or pictures."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from workbench.gui.predict.file_page import FilePage
from workbench.gui.predict.row_page import RowPage
from workbench.gui.state import State
from workbench.gui.widgets import Lazy, Placeholder, Text, View, column, panel
from workbench.text import counted


class PredictTab(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.placeholder, self.heading = Placeholder(), Text()
        self.file, self.row = FilePage(state), RowPage(state)
        self.pictures = Lazy(self._identify_view)
        self.ways = QTabWidget(documentMode=True)
        self.ways.addTab(self.file, "A file")
        self.ways.addTab(self.row, "One row")
        self._tables = panel(column(self.heading, (self.ways, 1), margin=6))
        self._pages = QStackedWidget()
        for page in (self.placeholder, self._tables, self.pictures):
            self._pages.addWidget(page)
        self.setLayout(column(self._pages))

    def refresh(self) -> None:
        model, run = self.state.project.model, self.state.project.selected
        tabular = None if model is None or model.schema.picture else model
        self.file.show_model(tabular)
        self.row.show_model(tabular)
        self._pages.setCurrentWidget(
            self._tables if tabular else self.pictures if model else self.placeholder
        )
        if tabular:
            target, inputs = tabular.schema.target, counted(len(tabular.schema.inputs), "input")
            who = f"Run {run.label}" if run else "The opened model"
            self.heading.setText(f"{who} predicts {target.description} from {inputs}.")
        elif run is None:
            self.placeholder.setText(
                "Train an ensemble (F5) or open a saved model, and predict with it here."
            )
        else:
            self.placeholder.setText(
                "The run can predict when it ends." if run.status == "running" else run.summary
            )

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.refresh()
        if self._pages.currentWidget() is self.pictures:
            self.pictures.content.open_paths(paths)
        else:
            self.ways.setCurrentWidget(self.file)
            self.file.open_sources(paths)

    def paste(self) -> bool:
        """Predict the clipboard's rows. False where the model takes no table."""
        if self._pages.currentWidget() is not self._tables:
            return False
        self.ways.setCurrentWidget(self.file)
        self.file.paste_rows()
        return True

    def _identify_view(self) -> QWidget:
        from workbench.gui.pictures.identify import IdentifyView

        return IdentifyView(self.state)
