"""Predict the rows of a file: its columns on the left, the answers on the right, the notes below."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from workbench.evaluation.exploring.rows import in_models_names
from workbench.evaluation.multi_target import AnyPredicted, predict_all
from workbench.gui.dialogs import ask_open
from workbench.gui.forms import SettingsForm
from workbench.gui.icons import icon
from workbench.gui.jobs import Latest
from workbench.gui.predict.mapping import MappingTable
from workbench.gui.predict.results import save_prediction
from workbench.gui.predict.table import ResultTable
from workbench.gui.state import State
from workbench.gui.widgets import (
    Placeholder,
    Text,
    button,
    column,
    notes_box,
    panel,
    primary,
    row,
    scrolled,
    stacked,
    tabbed,
    with_labels,
)
from workbench.model.multi_target import AnyModel
from workbench.progress import Progress
from workbench.tables.matching.columns import Matching
from workbench.tables.matching.new_rows import read_new_rows
from workbench.tables.reading.options import ReadOptions
from workbench.tables.reading.reader import Pasted
from workbench.text import counted, listed

_INVITATION = (
    "Open or drop a table of new rows, or paste one.\n\n"
    "Its columns are matched to the model's by name, in any order. If the target is there, it is scored.\n"
    "To type a single row, use the Explore tab."
)


class FilePage(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.prediction: AnyPredicted | None = None
        self._model: AnyModel | None = None
        self._sources: Sequence[Path | Pasted] = ()
        self._last: Matching | None = None  # outlives the pause between two models
        self._job = Latest(state.jobs)

        self.open = primary(button("Open a table…", self._ask_files, "Several files are stacked."))
        self.paste = button("Paste", self.paste_rows, "Predict the rows on the clipboard.")
        self.save = button(
            "Save predictions…", self._save, "Save as CSV or xlsx, with the file's columns kept."
        )
        for each, picture in ((self.paste, "clipboard-text"), (self.save, "download-simple")):
            each.setIcon(icon(picture))
        self.confirm = button("Use these columns", self._confirm, "The columns on the left are right.")
        self.headline, self.problem = Text(look="faint"), Text(look="problem")
        self.mapping, self.options = MappingTable(), SettingsForm(ReadOptions())
        self.mapping.chosen.connect(self._take)
        self.options.changed.connect(self._read)
        self.options.editors["merge_labels"].setEnabled(False)  # the model's categories decide
        self.table = ResultTable("Predictions")
        self.table.activated.connect(lambda index: self._explore(index.row()))
        self.notes = notes_box("Notes")
        self.notes.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)

        reading = scrolled(column(self.options, None, margin=4), framed=True)
        side = tabbed({"Columns": self.mapping, "Reading": reading})
        parts = QSplitter(childrenCollapsible=False)
        parts.addWidget(side)
        parts.addWidget(panel(column((self.table, 1), self.notes)))
        parts.setHandleWidth(8)
        parts.setStretchFactor(1, 1)
        parts.setSizes([self.fontMetrics().horizontalAdvance("0" * 34), 500])
        self._pages = stacked(Placeholder(_INVITATION, "file-arrow-up"), parts)
        top = row(self.open, self.paste, (self.headline, 1), self.save)
        self.setLayout(column(top, row((self.problem, 1), self.confirm), (self._pages, 1)))
        self._clear("")

    def show_model(self, model: AnyModel | None) -> None:
        """The rows stay, and are predicted again: an answer is never an older model's."""
        if model != self._model:
            self._model = model
            self._read()

    def open_sources(self, sources: Sequence[Path | Pasted]) -> None:
        self._sources, self._last = sources, None
        self.options.show_settings(ReadOptions())
        self._read()

    def paste_rows(self) -> None:
        if text := QApplication.clipboard().text():
            self.open_sources([Pasted(text)])
        else:
            self.state.complain("The clipboard holds no text. Copy some rows first.")

    def _ask_files(self) -> None:
        if paths := ask_open(self, "Open a table to predict"):
            self.open_sources(paths)

    def _read(self) -> None:
        """Columns that the user chose hold, for as long as the columns and the inputs are the same."""
        model, sources, options, earlier = self._model, self._sources, self.options.settings, self._last
        self._clear(listed([source.name for source in sources], 3))
        self.mapping.show_matching(None)
        self._pages.setCurrentIndex(bool(sources))
        if model is None or not sources:
            return

        def work(progress: Progress) -> Matching:
            matching = read_new_rows(sources, model.schema, options, progress)
            return matching.like(earlier) if earlier else matching

        self._job.start("Reading the rows to predict", work, self._take, self.problem.say)

    def _take(self, matching: Matching) -> None:
        model, self._last = self._model, matching
        assert model is not None
        self._clear(f"{matching.table.name}: {counted(len(matching.table), 'row')}.")
        self.mapping.show_matching(matching)
        self.table.show_results(matching.table.columns)
        self.notes.setPlainText("\n".join(map(with_labels, matching.table.notes)))
        if matching.obstacle:
            self.problem.say(matching.obstacle)
            self.confirm.setVisible(bool(matching.doubt) and None not in matching.inputs)
            return

        def work(progress: Progress) -> AnyPredicted:
            prediction = predict_all(model, matching, progress)
            _ = prediction.columns  # slow for many rows, so not left to the window's thread
            return prediction

        self._job.start("Predicting", work, self._show, self.problem.say)

    def _show(self, prediction: AnyPredicted) -> None:
        assert self.mapping.matching is not None
        self.prediction = prediction
        *results, note = prediction.results
        flagged = int(prediction.flagged.sum())
        shares = [each for each in results if each.name.startswith("p(")]
        doubts = [each for each in results if each.name.startswith("disagreement")]
        answers = [each for each in results if not each.name.startswith(("p(", "disagreement"))]
        own = [*answers, *doubts, *[note] * bool(flagged), *shares]
        shown = [*own, *prediction.columns[: len(prediction.table.columns)]]
        self.table.show_results(shown, results=len(own), flagged=prediction.flagged)
        counts = f"{counted(len(prediction.table), 'row')} predicted" + f", {flagged:,} flagged" * bool(
            flagged
        )
        self.headline.setText(f"{prediction.table.name}: {counts}.")
        notes = [
            prediction.verdict,
            *prediction.notes,
            prediction.about_interval,
            self.mapping.matching.description,
        ]
        self.notes.setPlainText("\n".join(with_labels(note) for note in notes if note))
        self.save.setEnabled(True)

    def _clear(self, headline: str) -> None:
        self._job.cancel()
        self.prediction = None
        self.headline.setText(headline)
        self.problem.say("")
        self.confirm.hide()
        self.save.setEnabled(False)
        self.table.show_results()
        self.notes.clear()

    def _confirm(self) -> None:
        if matching := self.mapping.matching:
            self._take(matching.chosen(matching.inputs, *matching.targets))

    def _explore(self, line: int) -> None:
        if self.prediction is not None and (matching := self.mapping.matching):
            self.state.row_explored.emit(in_models_names(matching), line)

    def _save(self) -> None:
        files = [source for source in self._sources if isinstance(source, Path)]
        save_prediction(self, self.state, self.prediction, files)
