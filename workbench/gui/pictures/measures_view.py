"""The errors of verification, and detection against false alarms, on the held-out pictures."""

from functools import partial

import numpy as np

from workbench.evaluation.biometrics import Measures
from workbench.gui.jobs import Latest
from workbench.gui.pictures.strangers import StrangerSlider
from workbench.gui.plots.plot import Plot
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, column, row
from workbench.model.model import Model
from workbench.project.inspecting import run_measures
from workbench.text import counted

_BINS = 40


def det_plot() -> Plot:
    caption = "Each point is a threshold, on logarithmic axes. Nearer the lower left is better."
    return Plot("DET curve", caption, "false match rate (%)", "false non-match rate (%)")


def histogram_plot() -> Plot:
    caption = "Pictures against their own person (genuine) and others (impostor). Less overlap is better."
    return Plot(
        "Genuine and impostor", caption, "cosine with a person's template", "share of comparisons (%)"
    )


def detection_plot() -> Plot:
    caption = "What a lower threshold gains in known people, and costs in strangers. Higher is better."
    return Plot(
        "Detection against false alarms", caption, "strangers let through (%)", "named and accepted (%)"
    )


def draw_measures(measures: Measures, model: Model, det: Plot, histograms: Plot, detection: Plot) -> None:
    _, matched, missed = measures.det
    # A rate of 0 has no place on these axes, so it lies at half of one comparison.
    least = 0.5 / len(measures.impostor), 0.5 / len(measures.genuine)
    equal = measures.equal_error_rate
    det.figure.logarithmic = det.figure.logarithmic_x = True
    with det.drawing():
        det.line("held-out pictures", 100 * matched.clip(least[0]), 100 * missed.clip(least[1]))
        x, y = (100 * max(equal, each) for each in least)
        det.points(f"equal error rate, {equal:.1%}", [x], [y], 1, size=9)
    edges = np.histogram_bin_edges(np.r_[measures.genuine, measures.impostor], _BINS)
    with histograms.drawing():
        for colour, (label, cosines) in enumerate(
            {"genuine": measures.genuine, "impostor": measures.impostor}.items()
        ):
            shares = 100 * np.histogram(cosines, edges)[0] / len(cosines)
            histograms.bars(
                label, (edges[1:] + edges[:-1]) / 2, shares, colour, size=edges[1] - edges[0], alpha=0.65
            )
    with detection.drawing():
        passed, named = measures.detection
        detection.line("held-out pictures", 100 * passed, 100 * named)
        x, y = measures.at(model.match_threshold)
        detection.points("at the threshold", [100 * x], [100 * y], 1, size=9)


def about_measures(measures: Measures, model: Model) -> str:
    passed, named = measures.at(model.match_threshold)
    strangers = (
        "The same pictures, each without its own person, stand in for strangers"
        if measures.simulated
        else f"The test folder has {counted(len(measures.strangers), 'picture')} of strangers"
    )
    return (
        f"The equal error rate is {measures.equal_error_rate:.1%}. "
        f"At a similarity of {model.match_threshold:.3f}, "
        f"{named:.1%} of {counted(len(measures.named), 'held-out picture')} are named and accepted. "
        f"{strangers}, and {passed:.1%} pass."
    )


class MeasuresView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.measures: Measures | None = None
        self._measuring = Latest(state.jobs)
        self.strangers, self.note = StrangerSlider(state), Text()
        self.plots = det_plot(), histogram_plot(), detection_plot()
        self.setLayout(
            column(self.strangers, self.note, (row(*((plot, 1) for plot in self.plots)), 1), margin=4)
        )

    def refresh(self) -> None:
        run = self.state.project.selected
        self._measuring.cancel()
        if run is None or run.in_training or not (run.scored_model and run.scored_model.open_set):
            self._show_nothing("These measures come when a run on pictures of people has ended.")
            return
        if self.measures is None:
            self._show_nothing("Scoring the held-out pictures…")
        show = partial(self._show, run.scored_model)
        self._measuring.start("", partial(run_measures, run), show, self._show_nothing)

    def _show_nothing(self, reason: str) -> None:
        self.measures = None
        self.note.say("")
        for plot in self.plots:
            plot.show_nothing(reason)

    def _show(self, model: Model, measures: Measures) -> None:
        self.measures = measures
        self.note.say(about_measures(measures, model))
        draw_measures(measures, model, *self.plots)
