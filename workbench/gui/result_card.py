"""The selected run's score, its range, the baseline, what it was scored on, and the warnings."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton, QWidget

from workbench.gui.icons import icon
from workbench.gui.jobs import Latest
from workbench.gui.run_list import short_label
from workbench.gui.score_on import other_way
from workbench.gui.state import State
from workbench.gui.widgets import Card, Text, View, button, column, named, notes_box, row, tip, with_labels
from workbench.project.figures import Figure, figures, remainder
from workbench.project.result import provenance, run_warnings, score_warnings
from workbench.project.run import Run
from workbench.tables.dataset import Dataset
from workbench.text import counted

_TILES, _APART = 6, 22


class _Tile(QWidget):
    def __init__(self, first: bool) -> None:
        super().__init__()
        self.label = Text(look="small", wrap=False)
        self.value = Text(look="figure" if first else "heading", wrap=False)
        if first:
            self.value.setForegroundRole(QPalette.ColorRole.Accent)
        layout = column(self.label, (self.value, 1))
        layout.setSpacing(0)
        self.setLayout(layout)

    def show_figure(self, figure: Figure) -> None:
        self.label.setText(figure.label)
        self.value.setText(figure.text)
        named(self, f"{figure.label} {figure.text}", figure.meaning)


class Figures(QWidget):
    """A row of labelled figures, the first large. Those at the end give way where there is no room."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Figure] = []
        self._tiles = [_Tile(not at) for at in range(_TILES)]
        layout = row(*self._tiles, None)
        layout.setSpacing(_APART)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_figures(self, shown: list[Figure]) -> None:
        self.shown = shown
        room = self.width()
        for at, tile in enumerate(self._tiles):
            if at < len(shown):
                tile.show_figure(shown[at])
                room -= max(tile.label.sizeHint().width(), tile.value.sizeHint().width()) + _APART * bool(at)
            tile.setVisible(at < len(shown) and (room >= 0 or not at))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_figures(self.shown)


class ResultCard(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.figures, self.details, self.warning = Figures(), Text(look="faint"), Text()
        self.others = notes_box("Further warnings")
        self.others.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.more = QToolButton(autoRaise=True)
        self.more.setCheckable(True)
        self.more.toggled.connect(self.others.setVisible)
        self.rescore = button("", self._rescore, "Train this run again, with other rows held out.")
        self.rescore.setFlat(True)
        self.name = Text(look="bold", wrap=False)
        self.name.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.name.setIndent(7)
        sign = QToolButton()
        sign.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        sign.setIcon(icon("warning-fill", "warning"))
        sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._strip = QFrame()
        self._strip.setObjectName("warning")
        warnings = row(sign, (self.warning, 1), self.more)
        warnings.setSpacing(2)
        self._strip.setLayout(column(warnings, self.others))
        self.corner = row(self.rescore)  # for a tab's own buttons too
        side = column(self.name, row(None, self.corner), None)
        side.setSpacing(0)
        lines = column(row((self.figures, 1), side), self.details, self._strip)
        lines.setContentsMargins(12, 6, 8, 6)
        lines.setSpacing(2)
        self.setLayout(column(Card(lines)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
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
            self._show(run, [Figure("Score", "Training…")], "The score comes when the run ends.", [])
            return
        if self._checked is None:  # slow for a large table, so the score does not wait for it
            self._checked = run
            self._job.start("", partial(run_warnings, run), self._take)
        self._show(run, figures(run), _details(run), score_warnings(run))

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

    def _show(self, run: Run | None, shown: list[Figure], details: str, warnings: list[str]) -> None:
        first, *others = [with_labels(text) for text in warnings + self._of_data] or [""]
        self.figures.show_figures(shown or [Figure("Score", "None")])
        label = f"Run {short_label(run)}" if run else ""
        self.name.setText(self.name.fontMetrics().elidedText(label, Qt.TextElideMode.ElideMiddle, 170))
        self.name.setToolTip(tip(run.label if run else ""))
        self.details.say(details)
        self.details.setToolTip(tip(run.summary if run and not run.in_training else ""))
        self.warning.setText(first)
        self._strip.setVisible(bool(first))
        self.others.setPlainText("\n".join(others))
        self.others.setVisible(bool(others) and self.more.isChecked())
        self.more.setText(f"{counted(len(others), 'more warning')} ▾")
        self.more.setVisible(bool(others))


def _details(run: Run) -> str:
    text = f"{remainder(run)} {_handed_out(run)}".strip()
    return text.replace(" rows", " pictures") if run.data.kind == "pictures" else text


def _handed_out(run: Run) -> str:
    """Which model Predict and Export get. The usual cases need few words."""
    if run.refitted_model is not None:
        return f"Then refitted on all {run.refitted_model.card['training_rows']:,} rows."
    if run.scores and not (run.refitting or run.message):
        return f"Trained on {counted(len(run.split.train), 'row')}."
    return provenance(run).partition(". ")[2]
