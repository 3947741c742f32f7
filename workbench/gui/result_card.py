"""The selected run's score, its range, the baseline, what it was scored on, and the warnings."""

from functools import partial

from PySide6.QtWidgets import QFrame

from workbench.gui.jobs import Latest
from workbench.gui.state import State
from workbench.gui.widgets import Disclosure, Text, View, column, notes_box, with_labels
from workbench.project.result import provenance, run_warnings, score_lines, score_warnings
from workbench.project.run import Run


class ResultCard(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.headline, self.details = Text(look="bold"), Text()
        self.provenance, self.warning = Text(look="faint"), Text(look="problem")
        self.others = notes_box("Further warnings")
        self.others.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.more = Disclosure("", self.others)
        lines = column(self.headline, self.details, self.provenance, self.warning, self.more, margin=6)
        lines.setSpacing(2)
        frame = QFrame(frameShape=QFrame.Shape.StyledPanel)
        frame.setLayout(lines)
        self.setLayout(column(frame))
        self._job = Latest(state.jobs)
        self._checked: Run | None = None
        self._of_data: list[str] = []

    def refresh(self) -> None:
        run = self.state.project.selected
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
        self.more.toggle.setText(f"{len(others)} more warning{'s' * (len(others) > 1)}")
        self.more.setVisible(bool(others))
