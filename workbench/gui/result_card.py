"""The selected run's score, its range, the baseline, what it was scored on, and the warnings."""

from functools import partial

from PySide6.QtWidgets import QFrame, QToolButton

from workbench.gui.jobs import Latest
from workbench.gui.score_on import other_way
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, button, column, notes_box, row, with_labels
from workbench.project.result import provenance, run_warnings, score_lines, score_warnings
from workbench.project.run import Run
from workbench.tables.dataset import Dataset
from workbench.text import counted


class ResultCard(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.headline, self.details = Text(look="bold"), Text()
        self.provenance, self.warning = Text(look="faint"), Text(look="problem")
        self.others = notes_box("Further warnings")
        self.others.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.more = QToolButton(autoRaise=True)
        self.more.setCheckable(True)
        self.more.toggled.connect(self.others.setVisible)
        self.rescore = button("", self._rescore, "Train this run again, with other rows held out.")
        top, warnings = row((self.headline, 1), self.rescore), row((self.warning, 1), self.more)
        lines = column(top, self.details, self.provenance, warnings, self.others, margin=4)
        lines.setSpacing(0)
        frame = QFrame(frameShape=QFrame.Shape.StyledPanel)
        frame.setLayout(lines)
        self.setLayout(column(frame))
        self._job = Latest(state.jobs)
        self._checked: Run | None = None
        self._of_data: list[str] = []

    def refresh(self) -> None:
        run = self.state.project.selected
        other = other_way(run.data) if run and run.scores and isinstance(run.data, Dataset) else None
        self.rescore.setVisible(other is not None)
        if other:
            self.rescore.setText(f"Score on {other[0][0].lower()}{other[0][1:]}".replace("&", "&&"))
        if run is not self._checked:
            self._job.cancel()
            self._checked, self._of_data = None, []
        if run is None or run.in_training:
            self._show([f"Run {run.label}: training…" if run else ""], "", [])
            return
        if self._checked is None:  # slow for a large table, so the score does not wait for it
            self._checked = run
            self._job.start("", partial(run_warnings, run), self._take)
        self._show(score_lines(run), f"Run {run.label}. {provenance(run)}", score_warnings(run))

    def _rescore(self) -> None:
        state, run = self.state, self.state.project.selected_whole
        if run and isinstance(run.data, Dataset) and (other := other_way(run.data)):
            data = run.data.related_by(*other[1])
            if state.training is None:
                state.edit(data)
            state.train(data, run.recipe, run.holdout)

    def _take(self, warnings: list[str]) -> None:
        self._of_data = warnings
        self.invalidate()

    def _show(self, lines: list[str], source: str, warnings: list[str]) -> None:
        first, *others = [f"⚠ {with_labels(text)}" for text in warnings + self._of_data] or [""]
        self.headline.setText(lines[0])
        self.details.say(" ".join(lines[1:]))
        self.provenance.say(source)
        self.warning.say(first)
        self.others.setPlainText("\n".join(others))
        self.others.setVisible(bool(others) and self.more.isChecked())
        self.more.setText(f"{counted(len(others), 'more warning')} ▾")
        self.more.setVisible(bool(others))
