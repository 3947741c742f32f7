"""A waterfall of each input's effect, from the baseline to the present row's prediction."""

from functools import cached_property

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent

from workbench.evaluation.exploring.shapley import Explainer, Explanation, effort_for
from workbench.gui.explore.present import Present, class_choice, figure, input_text
from workbench.gui.jobs import Latest
from workbench.gui.plots.plot import Plot
from workbench.gui.theme import Colour, current_theme, font_for
from workbench.gui.widgets import Text, View, column, row
from workbench.progress import Progress

_MOST_BARS = 14
_HALF = 0.36  # of a bar's thickness


class WhyPage(View):
    found: Explanation | None = None  # for the present row

    def __init__(self, present: Present, job: Latest) -> None:
        super().__init__(present.changed)
        self.present, self._job = present, job
        self.plot = Plot("Why this prediction", y_label="input")
        self.plot.canvas.view.invertY(True)
        self.classes = class_choice(present.part, "The predicted class")
        self.classes.activated.connect(self.invalidate)
        self._figures: list[pg.TextItem] = []
        label = Text("Explain the probability of", wrap=False)
        self.setLayout(column(row(label, self.classes, None), (self.plot, 1)))
        for each in (label, self.classes):
            each.setVisible(bool(present.part.schema.target.classes))

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.present.part, effort_for(1))

    def refresh(self) -> None:
        raw, label = (
            self.present.space.own(self.present.row[None], self.present.part),
            self.classes.currentData(),
        )
        self.found = None

        def work(progress: Progress) -> Explanation:
            return self._explainer.explain(raw, label, progress)

        self._job.start("", work, self._draw, self.plot.show_nothing)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.found is not None:
            self._draw(self.found)

    def _draw(self, found: Explanation) -> None:
        self.found, present, plot, effects = found, self.present, self.plot, found.effects[0]
        order = np.argsort(-np.abs(effects), kind="stable")
        order, rest = np.split(order, [_MOST_BARS - (len(order) > _MOST_BARS)])
        inputs = present.space.inputs
        names = [f"{inputs[j].name} = {input_text(inputs[j], present.row[j])}" for j in order]
        names += [f"{len(rest):,} other inputs"] * bool(len(rest))
        steps = np.r_[effects[order], [effects[rest].sum()] * bool(len(rest))]
        totals = found.baseline[0] + np.r_[0, steps.cumsum()]
        span = float(np.ptp(totals)) or abs(totals[0]) or 1
        what = (
            present.part.schema.target.name if found.labels is None else f"probability of {found.labels[0]}"
        )
        plot.describe(
            caption="The baseline is about the mean prediction for the training data. Each bar is an input's "
            "Shapley value, and together they lead to this row's prediction.",
            x_label=what,
        )
        plot.name_ticks(y=["baseline", *names, "prediction"])
        last = len(steps) + 1
        labels: list[tuple[float, int, str, Colour]] = []
        with plot.drawing():
            joints = np.column_stack([totals, totals, np.full(last, np.nan)]).ravel()
            plot.line(
                "", joints, (np.arange(last)[:, None] + [0, 1, 1]).ravel(), "faint", size=1, in_legend=False
            )
            for place, (step, name) in enumerate(zip(steps, names, strict=True), 1):
                ends, colour = totals[place - 1 : place + 1], int(step < 0)
                text = figure(abs(step), span)
                text = text if text == "0" else "+−"[colour] + text
                edges = np.full(2, place - _HALF), np.full(2, place + _HALF)
                plot.band(("raises it", "lowers it")[colour], ends, *edges, colour, alpha=1)
                plot.points(f"{name} adds {text}", ends[1:], [place], colour, size=0, in_legend=False)
                labels.append((ends.max(), place, text, colour))
            for name, place, value in (("baseline", 0, totals[0]), ("prediction", last, totals[-1])):
                plot.points(name, [value], [place], "ink", size=11, style="d" if place else "o")
                labels.append((value + span / 100, place, figure(value, span), "ink"))
        self._label(labels)
        ends = totals.min() - 0.04 * span, totals.max() + 0.14 * span
        plot.canvas.view.setRange(xRange=ends, yRange=(-0.7, last + 0.7), padding=0)

    def _label(self, labels: list[tuple[float, int, str, Colour]]) -> None:
        """A model always has as many bars, so their figures are made once."""
        theme = current_theme()
        while len(self._figures) < len(labels):
            self._figures.append(item := pg.TextItem(anchor=(0, 0.5)))
            item.setFont(font_for("small"))
            self.plot.canvas.view.addItem(item, ignoreBounds=True)
        for item, (x, y, text, colour) in zip(self._figures, labels, strict=True):
            item.fill = pg.mkBrush(theme.paper)  # or the grid would run through a minus sign
            item.setText(text, theme.colour(colour))
            item.setPos(x, y)
