"""The best inputs for the goals, beside their predictions or the trade-off curve."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QSpinBox, QTableView

from workbench.arrays import Array
from workbench.errors import WorkbenchError
from workbench.evaluation.exploring.curves import respond
from workbench.evaluation.exploring.goals import Goal
from workbench.evaluation.exploring.optimum import DEFAULT_COUNT, MAX_COUNT, Optimum, optimise
from workbench.evaluation.exploring.rows import as_table
from workbench.evaluation.multi_target import AnyPredicted, predict_all
from workbench.gui.explore.present import Present, figure, input_name, input_text
from workbench.gui.explore.wishes import Wishes
from workbench.gui.jobs import Job, Latest
from workbench.gui.plots.plot import Plot
from workbench.gui.predict.results import save_prediction
from workbench.gui.predict.table import ResultTable
from workbench.gui.state import State
from workbench.gui.widgets import Card, Text, View, button, column, named, row, scrolled
from workbench.tables.column import Column


class BestPage(View):
    def __init__(self, present: Present, state: State, job: Latest) -> None:
        super().__init__()
        self.present, self.state, self._job = present, state, job
        self.found: Optimum | None = None
        self._search: Job | None = None
        self._goals: list[Goal] = []
        self._level = present.level
        self.wishes = Wishes(present)
        self.wishes.changed.connect(self.invalidate)
        self.count = QSpinBox(minimum=1, maximum=MAX_COUNT, value=DEFAULT_COUNT)
        self.count.setKeyboardTracking(False)
        named(self.count, "Answers", "How many distinct answers to look for.").setPrefix("Answers: ")
        self.count.valueChanged.connect(lambda: self.invalidate())
        self.save = button("Save…", self._save, "Save the answers as CSV or xlsx.")
        self.plot, self.table, self.notes = Plot("Best answers"), ResultTable("Answers"), Text(look="problem")
        self.plot.clicked.connect(self._click)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._selected)
        form = scrolled(column(self.wishes))
        form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        form.setBackgroundRole(QPalette.ColorRole.Base)
        left = Card(column(form, margin=3))
        left.setFixedWidth(max(280, self.wishes.sizeHint().width() + 30))
        hint = Text("Choose an answer to make it the present row.", "small")
        answers = column(row((hint, 1), self.count, self.save), self.table, self.notes, (self.plot, 1))
        self.setLayout(row(left, (answers, 1)))
        present.changed.connect(self._show)

    def refresh(self) -> None:
        self._job.cancel()
        self._search = None
        self._fail("Searching…")
        try:
            goals, limits = self.wishes.goals(), self.wishes.limits()
        except WorkbenchError as error:
            self._fail(str(error)[:])
            return
        self._goals, space, count = goals, self.present.space, self.count.value()
        work = partial(optimise, space, goals, limits, count)
        self._search = self._job.start("Searching for the best", work, self._take, self._fail)
        self._search.ended.connect(self._ended)

    def _ended(self) -> None:
        if self._search is not None and self.sender() is self._search and self._search.control.abandoned:
            self._fail("Cancelled. Change a goal, or open this page again, to search.")
            self._stale = True

    def _fail(self, reason: str) -> None:
        self.found = None
        self.table.show_results()
        self.notes.say("")
        self.save.setEnabled(False)
        self.plot.show_nothing(reason)

    def _predicted(self) -> AnyPredicted | None:
        if self.found is None:
            return None
        model = self.present.model
        return predict_all(model, as_table(model.schema, self.found.rows, "best"))

    def _take(self, found: Optimum) -> None:
        self.found = found
        self._list()
        flagged = dict.fromkeys(
            note for part in found.predicted.parts for flag in part.flags for note in flag.notes
        )
        self.notes.say("\n".join([*found.notes, *flagged][:3]))
        self.save.setEnabled(True)
        self._show()
        self.plot.canvas.view.enableAutoRange()

    def _list(self) -> None:
        """The goals' predictions come first, and then the inputs that matter most."""
        found, predicted, space = self.found, self._predicted(), self.present.space
        assert found is not None and predicted is not None  # noqa: PT018
        self._level, columns = self.present.level, list[Column]()
        goals = {goal.part: goal for goal in self._goals}
        parts = zip(space.model.parts, predicted.parts, space.spreads, strict=True)
        for part, own, spread in sorted(parts, key=lambda each: each[0] not in goals):
            target, answer = part.schema.target, own.prediction
            if answer.probabilities is not None:
                shown = goals[part].column if part in goals else None
                texts = [target.labels[at] for at in answer.value]
                if shown is not None:
                    columns.append(Column(f"p({target.labels[shown]})", answer.probabilities[:, shown]))
            else:
                texts = [figure(value, spread) for value in answer.value]
                if answer.low is not None and answer.high is not None:
                    ends = zip(texts, answer.low, answer.high, strict=True)
                    texts = [f"{text} ({figure(a, spread)} to {figure(b, spread)})" for text, a, b in ends]
            columns.append(Column.from_texts(target.name, texts))
        results = len(columns)
        for j in self.present.order:
            item = space.inputs[j]
            columns.append(
                Column.from_texts(input_name(item), [input_text(item, x) for x in found.rows[:, j]])
            )
        self.table.show_results(columns, results=results, flagged=predicted.flagged)
        lines = self.table.verticalHeader().defaultSectionSize() * min(len(found.rows), 6)
        self.table.setFixedHeight(lines + self.table.horizontalHeader().sizeHint().height() + 16)

    def _show(self) -> None:
        if (found := self.found) is None or not self.isVisible():
            return
        if self._level != self.present.level:
            self._list()
        if not (found.rows == self.present.row).all(axis=1).any():
            self.table.clearSelection()
        if found.trade_off is None:
            self._draw_answers(found)
        else:
            self._draw_trade_off(found)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show()

    def _values(self, goal: Goal, rows: Array) -> list[Array]:
        """The prediction and, if it has one, its interval: each for `rows` and then the present row."""
        rows = self.present.space.own(np.vstack([rows, self.present.row]), goal.part)
        found = respond(goal.part, rows, self.present.level)
        return [side[:, goal.column] for side in vars(found).values() if side is not None]

    def _draw_answers(self, found: Optimum) -> None:
        goal, plot = next((g for g in self._goals if g.sense != "aim"), self._goals[0]), self.plot
        value, *bounds = self._values(goal, found.rows)
        places = np.arange(len(value))
        plot.describe(
            title="Best answers",
            caption="Each is the best row like the training data that differs from those before it.",
            x_label=goal.name,
            y_label="answer",
        )
        plot.name_ticks(y=[*map(str, places[1:]), "present row"])
        plot.canvas.view.invertY(True)
        with plot.drawing():
            if bounds:
                name = self.present.band_name(goal.part)
                plot.line(name, *_bars(bounds, [places, places]), size=5, alpha=0.35)
            if goal.sense == "aim":
                plot.rule("aim", goal.value, 1, style="dashed")
            plot.points("answer", value[:-1], places[:-1], size=11)
            plot.points("present row", value[-1:], places[-1:], "ink", size=11, style="d")
        plot.canvas.view.setYRange(-0.6, len(places) - 0.4, padding=0)

    def _draw_trade_off(self, found: Optimum) -> None:
        assert found.trade_off is not None
        plot = self.plot
        (x, *across), (y, *up) = (self._values(goal, found.rows) for goal in found.rivals)
        plot.describe(
            title="Trade-off",
            caption="Along the curve, one can gain only at the other's cost. Click a point to take it.",
            x_label=found.rivals[0].name,
            y_label=found.rivals[1].name,
        )
        plot.name_ticks()
        plot.canvas.view.invertY(False)
        with plot.drawing():
            plot.line("best possible", *found.trade_off.values.T)
            plot.points("best possible", *found.trade_off.values.T, in_legend=False)
            for ends in [(across, [y, y])] * bool(across) + [([x, x], up)] * bool(up):
                bars = _bars(*([side[:-1] for side in own] for own in ends))
                plot.line(f"{self.present.level:.0%} interval", *bars, 1, alpha=0.5)
            plot.points("best balance", x[:1], y[:1], 1, size=18, style="star")
            plot.points("other answers", x[1:-1], y[1:-1], 1, size=10)
            plot.points("present row", x[-1:], y[-1:], "ink", size=11, style="d")

    def _selected(self) -> None:
        if self.found is not None and (lines := self.table.selectionModel().selectedRows()):
            self.present.start(self.found.rows[lines[0].row()], f"best answer {lines[0].row() + 1}")

    def _click(self, x: float, y: float) -> None:
        if (found := self.found) is None:
            return
        if (curve := found.trade_off) is None:
            self.table.selectRow(round(y))
            return
        away = np.linalg.norm((curve.values - [x, y]) / self.plot.canvas.view.viewPixelSize(), axis=1)
        self.table.clearSelection()
        self.present.start(curve.rows[away.argmin()], "a point of the trade-off curve")

    def _save(self) -> None:
        save_prediction(self, self.state, self._predicted())


def _bars(x: list[Array], y: list[Array]) -> tuple[Array, Array]:
    """Lines from the first of each pair to the second, as one with breaks."""
    across, up = (np.column_stack([*ends, np.full(len(ends[0]), np.nan)]).ravel() for ends in (x, y))
    return across, up
