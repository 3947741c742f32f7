"""The counts and plots of a threshold, for the tab and the report alike."""

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.decisions import Counts, Sweep
from workbench.evaluation.inspection.inspection import Inspection
from workbench.gui.plots.plot import Plot

HEADINGS = ("rows", "found", "missed", "false alarms", "precision", "recall", "cost")
_MOST_POINTS = 500


def in_force(found: Inspection, sweep: Sweep) -> float:
    """The model's threshold, as a probability of the class that is looked for."""
    if (threshold := found.model.threshold) is None:
        return 0.5
    return threshold.probability if threshold.positive == sweep.positive else 1 - threshold.probability


def held_out(found: Inspection, sweep: Sweep) -> Counts:
    return Counts.of(found.predicted == sweep.positive, found.y == sweep.positive)


def table(found: Inspection, sweep: Sweep, at: float, cost: float, held: Counts | None) -> list[list[str]]:
    """The lines under `HEADINGS`."""

    def cells(counts: Counts | None) -> list[str]:
        if counts is None:
            return ["…"] * (len(HEADINGS) - 1)
        shares = [
            "none" if np.isnan(share) else f"{share:.1%}" for share in (counts.precision, counts.recall)
        ]
        return [*(f"{count:,}" for count in counts), *shares, f"{counts.cost(cost):,.10g}"]

    return [
        [f"{len(sweep.y):,} out-of-fold", *cells(sweep.counts(at))],
        [f"{len(found.y):,} held-out", *cells(held)],
    ]


def precision_recall(plot: Plot, sweep: Sweep, label: str, at: float) -> None:
    plot.describe(
        title="Precision and recall",
        caption=f"On out-of-fold rows, finding more makes more alarms false. "
        f"Average precision is {sweep.average_precision:.3f}.",
        x_label=f"recall: share of {label[:20]} found",
        y_label="precision",
    )
    curve, here = sweep.counts(_thresholds(sweep)), sweep.counts(np.array([at]))
    with plot.drawing():
        plot.line("chance", (0, 1), [np.mean(sweep.y == sweep.positive)] * 2, "faint", size=1, style="dashed")
        plot.line("ensemble", curve.recall, curve.precision, in_legend=False)
        plot.points("threshold", here.recall, np.nan_to_num(here.precision, nan=1), 1, size=11)
    plot.canvas.view.setRange(xRange=(0, 1), yRange=(0, 1))


def mistakes(plot: Plot, sweep: Sweep, label: str, at: float) -> None:
    plot.describe(
        title="Mistakes",
        caption="A lower threshold trades misses for false alarms. The upright line is the threshold.",
        x_label=f"threshold on p({label[:20]})",
        y_label="out-of-fold rows",
    )
    thresholds = np.unique(np.r_[_thresholds(sweep), at, 1])
    counts = sweep.counts(thresholds)
    with plot.drawing():
        plot.line("missed", thresholds, counts.missed)
        plot.line("false alarms", thresholds, counts.false_alarms, 2)
        plot.rule("threshold", at, 1, size=2, in_legend=False)
    # Near 0 every other row is a false alarm, which would flatten the misses of a rare class.
    top = max(min(2 * counts.missed[-1], len(sweep.y)), 1.1 * sweep.counts(at).false_alarms, 1)
    plot.canvas.view.setRange(xRange=(0, 1), yRange=(0, float(min(top, np.max(counts[1:])))))


CHARTS = (precision_recall, mistakes)


def _thresholds(sweep: Sweep) -> Array:
    """Denser among the highest probabilities, where one row moves the precision most."""
    places = np.unique(np.geomspace(1, len(sweep.levels), _MOST_POINTS).round().astype(int))
    return np.asarray(sweep.levels[-places])
