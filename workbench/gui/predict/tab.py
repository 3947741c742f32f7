"""Answers from the selected model: for a file or for pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from workbench.gui.kinds import PANELS, build
from workbench.gui.state import State
from workbench.gui.widgets import Lazy, Placeholder, Text, View, button, column, panel, row, stacked
from workbench.project.result import carried_score, provenance


class PredictTab(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.placeholder = Placeholder(picture="target")
        self.pages = {kind: Lazy(partial(build, panels.predict, state)) for kind, panels in PANELS.items()}
        self._pages = stacked(self.placeholder, *self.pages.values())
        self.score = Text(look="small")
        self.score.setContentsMargins(10, 0, 8, 6)
        self.back = button("Back to that model", partial(state.select_run, None))
        aside = Text("This is the selected run's model, not the one that you opened or enrolled people in.")
        self._aside = panel(row((aside, 1), self.back, margin=8))
        self.setLayout(column(self._aside, (self._pages, 1), self.score))

    def refresh(self) -> None:
        model, run = self.state.project.model, self.state.project.selected
        self._pages.setCurrentWidget(self.pages[model.schema.kind] if model else self.placeholder)
        self._aside.setVisible(run is not None and self.state.project.opened_model is not None)
        if run is None:
            reason = "Train an ensemble (F5) or open a saved model, and predict with it here."
        elif run.refitting:
            reason = provenance(run)
        else:
            reason = "The run can predict when it ends." if run.in_training else run.summary
        self.score.say("\n".join(carried_score(model)) if model else "")
        self.placeholder.setText(reason)

    def open_paths(self, paths: Sequence[Path]) -> None:
        if model := self.state.project.model:
            self.pages[model.schema.kind].content.open_paths(paths)

    def paste(self) -> bool:
        """Predict the clipboard's rows. False where the model takes none."""
        model = self.state.project.model
        return bool(model and self.pages[model.schema.kind].content.paste())
