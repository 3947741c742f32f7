"""Rank-1 and rank-5 accuracy, and the cumulative match curve."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout

from workbench.evaluation.match_curves import ALONE, BAG, MatchCurve
from workbench.gui.jobs import Latest
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Card, Text, View, column, row
from workbench.pictures.image_set import SYNTHETIC_NOTE, ImageSet
from workbench.project.inspecting import run_match_curves
from workbench.project.run import Run

_HEADER = ("", "Networks", "Rank 1", "Rank 5")
_RANKS = 30


class MatchCurveView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.curves: list[MatchCurve] = []
        self._scoring = Latest(state.jobs)
        caption = "How often the right answer is among the first so many guesses. Higher is better."
        self.plot = Plot("Cumulative match curve", caption, "rank", "held-out pictures matched (%)")
        self.plot.canvas.axes["bottom"].whole = True
        self.note = Text(look="faint")
        self.cells = [[Text(name, "bold") for name in _HEADER]] + [
            [Text() for _ in _HEADER] for _ in range(4)
        ]
        grid = QGridLayout()
        grid.setHorizontalSpacing(20)
        for line, cells in enumerate(self.cells):
            for place, cell in enumerate(cells):
                cell.setWordWrap(False)
                grid.addWidget(cell, line, place)
        self._figures = Card(row(grid, (self.note, 1), margin=8))
        grid.setContentsMargins(4, 0, 24, 0)
        self.setLayout(column(self._figures, (self.plot, 1)))

    def refresh(self) -> None:
        run = self.state.project.selected
        self._scoring.cancel()
        if run is None or run.in_training:
            self._show_nothing("The curve comes when a run on pictures has ended.")
            return
        self._show_nothing("Scoring the held-out pictures…")
        self._scoring.start("", partial(run_match_curves, run), partial(self._show, run), self._show_nothing)

    def _show_nothing(self, reason: str) -> None:
        self.curves = []
        self._figures.hide()
        self.plot.show_nothing(reason)

    def _show(self, run: Run, curves: list[MatchCurve]) -> None:
        self.curves = curves
        lines = [(c.label, str(c.networks or ""), f"{c.at(1):.1%}", f"{c.at(5):.1%}") for c in curves]
        for cells, texts in zip(self.cells[1:], [*lines, [""] * len(_HEADER)], strict=False):
            for cell, text in zip(cells, texts, strict=True):
                cell.say(text)
        notes = [f"On {len(run.split.test):,} held-out pictures. One network is the mean over the networks."]
        notes.append("Similarity alone is one discriminant analysis of the whole picture.")
        if run.best is None and not any(curve.label == BAG for curve in curves):
            notes.append("A saved run keeps only the networks of its model.")
        if isinstance(run.data, ImageSet) and run.data.synthetic:
            notes.append(SYNTHETIC_NOTE)
        self.note.setText(" ".join(notes))
        self._figures.show()
        with self.plot.drawing():
            for colour, curve in enumerate(curves):
                shares = 100 * curve.shares[:_RANKS]
                style = "dashed" if curve.label in (BAG, ALONE) else ""
                size = 4 if curve.label == BAG else 2  # so that it shows where the selection lies on it
                self.plot.line(
                    curve.label, np.arange(len(shares)) + 1, shares, colour, style=style, size=size
                )
        lowest = min(95, *(100 * curve.shares[0] for curve in curves))
        self.plot.canvas.view.setYRange(lowest, 100)
