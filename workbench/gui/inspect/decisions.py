"""For two classes: choose the threshold on out-of-fold predictions, and see it scored on held-out rows."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QSlider

from workbench.errors import SettingError
from workbench.evaluation.decisions import Counts, Decision, Sweep
from workbench.evaluation.inspection.inspection import Inspection
from workbench.gui.forms import Choice, NumberBox
from workbench.gui.inspect import decision_charts
from workbench.gui.inspect.pages import Page
from workbench.gui.jobs import Job, Latest
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Card, Placeholder, Text, button, column, named, panel, row, stacked
from workbench.project.deciding import decided, sweep_of
from workbench.project.run import Run

# Even in the log of the odds, since a rare class needs fine steps near 0.
_STOPS = np.unique([float(f"{p:.2g}") for p in 1 / (1 + np.exp(np.linspace(-4.6, 6.9, 240)))])


class DecisionsPage(Page):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.sweep: Sweep | None = None
        self._run: Run | None = None
        self._loading, self._applying = Latest(state.jobs), Latest(state.jobs)
        self._resting = QTimer(self, singleShot=True, interval=400)
        self._resting.timeout.connect(self._set_by_hand)
        self.label = Choice(8, "Class to look for", "Predicting this class is an alarm.")
        self.cost = named(NumberBox(whole=False), "Cost of a miss, in false alarms")
        self.threshold = named(NumberBox(whole=False), "Threshold")
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Threshold slider")
        self.slider.setRange(0, len(_STOPS) - 1)
        self.cost.setValue(1)
        for box in (self.cost, self.threshold):
            box.setFixedWidth(box.fontMetrics().horizontalAdvance("0" * 12))
        self.cheapest = button(
            "Least cost", self._set_by_cost, "Use the threshold that costs least on the out-of-fold rows."
        )
        self.reset = button("No threshold", lambda: self._apply(None), "Give the likeliest class again.")
        self.label.activated.connect(self._look_for)
        self.cost.valueChanged.connect(self._set_by_cost)
        self.slider.valueChanged.connect(lambda stop: self.threshold.setValue(_STOPS[stop]))
        self.slider.sliderReleased.connect(self._released)
        self.threshold.valueChanged.connect(self._moved)
        self._unsettled = False  # whether the controls show a threshold that is not yet in force

        self.placeholder = Placeholder()
        self.cells = [[Text(wrap=False) for _ in decision_charts.HEADINGS] for _ in range(2)]
        self.plots = [Plot(), Plot()]
        table = QGridLayout()
        for line, texts in enumerate(
            [[Text(h, "bold", False) for h in decision_charts.HEADINGS], *self.cells]
        ):
            for place, text in enumerate(texts):
                table.addWidget(text, line, place, Qt.AlignmentFlag(2 if place else 1))
                table.setColumnStretch(place, 1)
        look, costs, alarms, at = (
            Text(text, wrap=False) for text in ("Look for", "A miss costs", "false alarms", "Threshold")
        )
        choices = row(look, self.label, None, costs, self.cost, alarms, self.cheapest)
        card = Card(column(choices, row(at, (self.slider, 1), self.threshold, self.reset), table, margin=10))
        self.body = panel(column(card, (row(*((plot, 1) for plot in self.plots)), 1)))
        self._pages = stacked(self.placeholder, self.body)
        self.setLayout(column(self._pages))
        state.runs_changed.connect(self._enable)

    def inspect(self, found: Inspection | None) -> None:
        if found is None:
            self._resting.stop()
            self._loading.cancel()
            self.sweep, self._unsettled = None, False
        super().inspect(found)

    def draw(self, found: Inspection) -> None:
        self._run = run = self.state.project.selected
        if run is None or len(found.labels) != 2:
            return
        if self.sweep is not None:
            self._show_run()
            return
        self._say("Predicting training rows by models that did not learn from them…")
        job = self._loading.start("Out-of-fold predictions", partial(sweep_of, run), self._begin, self._say)
        job.ended.connect(partial(self._ended, job, run))

    def _ended(self, job: Job, run: Run) -> None:
        if job.control.abandoned and run is self._run and self.sweep is None:
            self._say("Cancelled. Open this page again to set a threshold.")
            self._stale = True

    def _say(self, text: str) -> None:
        self.placeholder.setText(text)
        self._pages.setCurrentWidget(self.placeholder)

    def _begin(self, sweep: Sweep) -> None:
        assert self._run is not None
        self.sweep, decision = sweep, self._run.decision
        self.label.clear()
        self.label.addItems(self._run.data.target.labels)
        self.label.setCurrentIndex(sweep.positive)
        with QSignalBlocker(self.cost):
            self.cost.setValue((decision and decision.miss_cost) or 1)
        self._pages.setCurrentWidget(self.body)
        self._show_run()

    def _enable(self) -> None:
        self.body.setEnabled(self._run is not None and self._run.status != "running")

    def _look_for(self, positive: int) -> None:
        if self.sweep is not None:
            self.sweep = replace(self.sweep, positive=positive)
            self._show_run()

    def _show_run(self) -> None:
        """The threshold in force."""
        if self.found is None or self.sweep is None or self._run is None or self._unsettled:
            return
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(decision_charts.in_force(self.found, self.sweep))
        self.reset.setEnabled(self.found.model.threshold is not None)
        self._enable()
        self._show_counts(decision_charts.held_out(self.found, self.sweep))

    def _show_counts(self, held: Counts | None) -> None:
        assert self.sweep is not None
        assert self.found is not None
        at, cost = self.threshold.value(), max(self.cost.value(), 0)
        with QSignalBlocker(self.slider):
            self.slider.setValue(int(np.abs(_STOPS - at).argmin()))
        lines = decision_charts.table(self.found, self.sweep, at, cost, held)
        for cells, texts in zip(self.cells, lines, strict=True):
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
        for plot, chart in zip(self.plots, decision_charts.CHARTS, strict=True):
            chart(plot, self.sweep, self.label.currentText(), at)

    def _moved(self) -> None:
        """Held-out rows are not counted on the way, so that they do not guide the hand."""
        self._unsettled = True
        self._show_counts(None)
        if not self.slider.isSliderDown():
            self._resting.start()

    def _released(self) -> None:
        if self._unsettled:
            self._set_by_hand()

    def _set_by_hand(self) -> None:
        self._choose(probability=self.threshold.value(), by_hand=True)

    def _set_by_cost(self) -> None:
        self._choose(miss_cost=self.cost.value())

    def _choose(
        self, probability: float | None = None, miss_cost: float | None = None, by_hand: bool = False
    ) -> None:
        try:
            self._apply(Decision(self.label.currentIndex(), probability, miss_cost, by_hand))
        except SettingError as error:
            self._refuse(str(error))

    def _apply(self, decision: Decision | None) -> None:
        self._resting.stop()
        if (run := self._run) is not None:
            self._unsettled = False
            self._applying.start(
                "",
                partial(decided, run, decision),
                partial(self.state.change_run, run),
                self._refuse,
            )

    def _refuse(self, reason: str) -> None:
        self._unsettled = False
        self._show_run()
        self.state.complain(reason)
