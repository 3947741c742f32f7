"""Mean curves over a comparison's fits, one for each method or swept value."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.evaluation.comparison.curves import MeanCurve
from workbench.evaluation.comparison.record import Comparison, Trial
from workbench.evaluation.scores import error_name
from workbench.gui.plots.axis import score_label
from workbench.gui.plots.plot import Plot
from workbench.gui.plots.series import Series
from workbench.gui.theme import LIGHT

QUANTITIES = ("error", "diversity", "concentration")
_SPAN = 10  # curves that fall by more than this factor get a logarithmic axis, or their ends would merge
_ERRORS = {"train_error": "training", "holdout_error": "held-out", "out_of_fold_error": "out-of-fold"}


def draw_curves(
    plots: Sequence[Plot], comparison: Comparison, trial: Trial, curves: Mapping[int, Mapping[str, MeanCurve]]
) -> None:
    """A plot for each of `QUANTITIES`. `curves` are by contender."""
    phased = any(any(fit.curves.get("phase", ())) for at in curves for fit in trial.finished(at))
    x_label = "generations, all phases" if phased else "generation"
    for plot, quantity in zip(plots, QUANTITIES, strict=True):
        name = "holdout_error" if quantity == "error" else quantity
        lines = [(_label(comparison, at), at, own[name]) for at, own in curves.items() if name in own]
        label = score_label(error_name(trial.task), "held-out {}") if quantity == "error" else quantity
        if quantity == "error" and len(curves) == 1:
            (own,), label = curves.values(), score_label(error_name(trial.task))
            lines = [(text, at, own[key]) for at, (key, text) in enumerate(_ERRORS.items()) if key in own]
        counts = [len(curve.fits) for *_, curve in lines]
        caption = _caption(counts, "seeds" if comparison.design.fixes_rows else "fits")
        title = quantity.capitalize() + (f" by {comparison.sweep.label.lower()}" if comparison.sweep else "")
        plot.describe(title=title, caption=caption, x_label=x_label, y_label=label)
        if lines:
            _draw(plot, lines, quantity != "concentration")
        elif any(curves.values()) or trial.complete:
            plot.show_nothing(f"No {quantity} was reported by generation.")
        else:
            plot.show_nothing("The plot appears when the first fit ends.")


def _label(comparison: Comparison, at: int) -> str:
    return str(comparison.sweep.values[at]) if comparison.sweep else comparison.contenders[at].label


def _caption(counts: Sequence[int], noun: str) -> str:
    if max(counts, default=0) < 2:
        return "One fit each, so there is no spread." if counts else " "
    count = f"{min(counts)} to " * (min(counts) < max(counts)) + str(max(counts))
    return f"Mean of {count} {noun}, ± 1 SD."


def _draw(plot: Plot, lines: Sequence[tuple[str, int, MeanCurve]], unbounded: bool) -> None:
    means = np.concatenate([curve.mean for *_, curve in lines])
    plot.figure.logarithmic = bool(unbounded and 0 < _SPAN * means.min() < means.max())
    floor = means.min() / 2 if plot.figure.logarithmic else 0
    with plot.drawing():
        for label, colour, curve in lines:
            x, mean, deviation = curve.generations, curve.mean, curve.deviation
            if (spread := np.isfinite(deviation)).any():
                edges = np.array([mean - deviation, mean + deviation])[:, spread]
                low, high = edges.clip(floor, np.inf if unbounded else 1)
                if len(x) == 1:
                    plot.line(f"{label} ± SD", [*x, *x], [*low, *high], colour, in_legend=False)
                else:
                    plot.band(f"{label} ± SD", x[spread], low, high, colour, in_legend=False, alpha=0.15)
            plot.figure.undrawn.append(Series("line", f"{label}, fit", x, curve.fits))
        for label, colour, curve in lines:
            if len(curve.generations) == 1:
                plot.points(label, curve.generations, curve.mean, colour)
            else:
                style = "dashed" * (colour >= len(LIGHT.series))  # where the colours begin again
                plot.line(label, curve.generations, curve.mean, colour, style=style)
