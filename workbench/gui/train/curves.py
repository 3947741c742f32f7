"""A run's quantities, generation by generation."""

from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter, methodcaller

import numpy as np

from workbench.evaluation.monitor import CURVE_ROWS, Record
from workbench.evaluation.scores import error_name
from workbench.gui.plots.axis import Share, score_label
from workbench.gui.plots.plot import Plot
from workbench.gui.plots.series import Series
from workbench.gui.run_list import run_colour, short_label
from workbench.methods.contract import HARD_MISS
from workbench.project.run import Run

ERROR = "error"
_FIXED = ("generation", "phase", "train_error", "holdout_error", "out_of_fold_error")
_CAPTIONS = {
    ERROR: "Lower is better. Held-out rows are never trained on.",
    "diversity": "How far members differ: what averaging them gains.",
    "concentration": "How alike the individuals are: at 100%, all are similar.",
}
_LIVE_RECORDS = 250
_DECADES = 10  # a curve that falls by more than this factor gets a logarithmic axis, so that its end shows
_AXES = {"diversity": "members' variance", "concentration": Share("share alike")}


def quantities(run: Run) -> list[str]:
    """Those that the run has reported, the most telling first."""
    reported = dict.fromkeys(name for record in run.records[:: 1 + len(run.records) // 50] for name in record)
    reported |= dict.fromkeys(run.records[-1] if run.records else ())
    own = [name for name in reported if name not in _FIXED and name not in _CAPTIONS]
    common = [name for name in _CAPTIONS if name == ERROR or name in reported]
    # A method with its own caption for the plain error is better judged by its own curves.
    return own + common if ERROR in run.method.curves else common + own


def _records(run: Run, live: bool) -> list[Record]:
    """Of a long live run, only as many as the plot has room for, and always the latest."""
    stride = 1 + len(run.records) // _LIVE_RECORDS if live else 1
    return run.early_records + run.records[::stride] + run.records[-1:] * (stride > 1)


def _spans_decades(series: Sequence[Series]) -> bool:
    values = np.concatenate([np.empty(0), *(each.y[np.isfinite(each.y)] for each in series)])
    return bool(len(values) and 0 < _DECADES * values.min() < values.max())


class CurvePlot(Plot):
    def __init__(self, quantity: str = ERROR) -> None:
        super().__init__()
        self.show_quantity(quantity)
        self.canvas.axes["bottom"].whole = True
        self.canvas.axes["left"].least = self.fontMetrics().horizontalAdvance("0" * 7)

    def show_quantity(self, quantity: str) -> None:
        self.quantity = quantity
        self.describe(title=quantity.capitalize(), y_label=_AXES.get(quantity, quantity))
        self.canvas.view.reset()

    def show_run(self, run: Run, others: Sequence[Run] = (), cursor: int = 0, live: bool = False) -> None:
        """`others` are overlaid, and `cursor` marks the generation that is being replayed."""
        caption = _CAPTIONS.get(self.quantity) or run.method.curves.get(self.quantity, " ")
        if self.quantity == ERROR:
            if ERROR in run.method.curves:
                caption = run.method.curves[ERROR]
            elif others and len(run.split.test):
                caption = "On each run's held-out rows. Lower is better."
            elif max(len(run.split.train), len(run.split.test)) > CURVE_ROWS:
                caption = f"Lower is better. On samples of {CURVE_ROWS:,} rows."
            elif not len(run.split.test):
                caption = "On training rows only, so it flatters the model."
            elif run.records and "out_of_fold_error" in run.records[0]:
                caption = "Lower is better. Out-of-fold error steers; held-out rows never do."
            self.describe(
                y_label=score_label(error_name(run.model.schema.target.task)) if run.model else "error"
            )
        elif self.quantity in (units := run.method.units) or self.quantity == HARD_MISS:
            unit = f"{units[self.quantity]} of " if self.quantity in units else ""
            self.describe(y_label=unit + ("labels" if run.data.target.classes else run.data.target.name))
        phased = run.records and run.records[0]["phase"]
        self.describe(caption=caption, x_label="generations, all phases" if phased else "generation")
        records = _records(run, live)
        with self.drawing(live):
            if self.quantity == ERROR and not others:
                self._curve("training", records, "train_error", 0)
                self._curve("held-out", records, "holdout_error", 1)
                self._curve("out-of-fold", records, "out_of_fold_error", 2, "dashed")
            else:
                for each in (run, *others):
                    name, label = self.quantity, short_label(each, (run, *others))
                    if name == ERROR:
                        held = len(each.split.test)
                        name, label = (
                            ("holdout_error", label) if held else ("train_error", f"{label}, training")
                        )
                    self._curve(label, _records(each, live), name, run_colour(each))
            self.figure.logarithmic = self.quantity != "concentration" and _spans_decades(self.figure.series)
            for before, record in pairwise(records[len(run.early_records) :] if phased else ()):
                if record["phase"] != before["phase"]:
                    label = f"{record['phase']} phase"
                    self.rule(label, record["generation"] - 0.5, in_legend=self.quantity != ERROR, alpha=0.5)
            if run.kept and not live:
                self.rule("model kept", run.kept, style="dashed", in_legend=self.quantity == ERROR)
            if cursor:
                self.rule("replayed", cursor, "ink", in_legend=False)

    def _curve(self, label: str, records: Sequence[Record], name: str, colour: int, style: str = "") -> None:
        generations = list(map(itemgetter("generation"), records))
        values = np.array(list(map(methodcaller("get", name, np.nan), records)), float)
        reported = np.isfinite(values).sum()
        if reported == 1:
            self.points(label, generations, values, colour)
        elif reported:
            self.line(label, generations, values, colour, style=style)
