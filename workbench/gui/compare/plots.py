"""A comparison's table with the two plots under it, for the tab and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.evaluation.comparison.contenders import Contender, Sweep
from workbench.evaluation.comparison.curves import MeanCurve, mean_curves
from workbench.evaluation.comparison.record import Comparison, Trial
from workbench.evaluation.comparison.sheets import Sheet, rank_sheet, trial_sheet
from workbench.evaluation.comparison.standings import Ranking, Standing, ranking, standings
from workbench.evaluation.scores import error_name
from workbench.gui.plots.axis import score_label
from workbench.gui.plots.plot import Plot

ALL = "All data sets"
_TICK = 21  # characters of a long name that an axis shows
_WAITING = "The plot appears when the first fold ends."


@dataclass(frozen=True)
class Page:
    """What is shown of one data set or, with no trial, of them all."""

    comparison: Comparison
    sheet: Sheet
    trial: Trial | None
    table: list[Standing]
    ranked: Ranking | None
    curves: dict[int, dict[str, MeanCurve]] = field(default_factory=dict)  # by contender, if recorded


def page_of(comparison: Comparison, index: int) -> Page:
    if index < len(comparison.trials):
        trial = comparison.trials[index]
        table = standings(comparison, trial)
        curves = {at: mean_curves(trial.finished(at)) for at in trial.outcomes if comparison.has_curves}
        return Page(comparison, trial_sheet(comparison, trial, table), trial, table, None, curves)
    waiting = Sheet(ALL, ("method", "mean rank"), [(each.label, "–") for each in comparison.contenders])
    return Page(comparison, rank_sheet(comparison) or waiting, None, [], ranking(comparison))


def draw_page(first: Plot, second: Plot, page: Page) -> None:
    if page.trial is None:
        draw_ranks(first, second, page.comparison, page.ranked)
    elif sweep := page.comparison.sweep:
        draw_sweep(first, second, sweep, page.trial, page.table)
    else:
        unit = "seed" if page.comparison.design.fixes_rows else "fold"
        draw_folds(first, page.trial, page.table, unit)
        draw_gaps(second, page.trial, page.table, unit)


def draw_folds(plot: Plot, trial: Trial, table: Sequence[Standing], unit: str) -> None:
    """One row for each contender, the best on top."""
    name, shown = error_name(trial.task), [each for each in reversed(table) if each.error is not None]
    caption = "Where the intervals overlap widely, the order may be luck."
    if unit == "seed":
        caption = "Every seed is scored on the same rows. Other rows would give other errors."
    elif trial.split == "time":
        caption = f"Each fold is a later stretch of time, predicted from the rows before it. {caption}"
    elif trial.split == "group":
        caption = f"Each fold holds out whole groups. {caption}"
    plot.describe(title=f"{unit.capitalize()}s", caption=caption, x_label=score_label(name), y_label="method")
    plot.name_ticks(y=_ticks([each.contender for each in shown]))
    if not shown:
        plot.show_nothing(_WAITING)
        return
    folds = [[fold.figures[name] for fold in trial.finished(each.index)] for each in shown]
    # Spread out, since folds of one size often have the very same error rate.
    rows = [row + np.linspace(-0.25, 0.25, len(errors) + 2)[1:-1] for row, errors in enumerate(folds)]
    with plot.drawing():
        plot.points(f"a {unit}", np.concatenate(folds), np.concatenate(rows), 0, alpha=0.55, size=5)
        for row, each in enumerate(shown):
            if each.interval:
                plot.line("95% range", each.interval, (row, row), 1)
        plot.points(
            "overall", [each.figures[name] for each in shown], range(len(shown)), 1, style="d", size=10
        )


def draw_gaps(plot: Plot, trial: Trial, table: Sequence[Standing], unit: str) -> None:
    """The paired differences that the test judges."""
    name, shown = error_name(trial.task), [each for each in table if each.error is not None]
    if len(shown) < 2:
        plot.describe(title="Gap to the best", caption="Each method against the best, on the same rows.")
        plot.show_nothing(_WAITING if len(table) > 1 else "Gaps need two methods.")
        return
    caption = f"Right of the line, {shown[0].contender.label} won that {unit}."
    plot.describe(
        title="Gap to the best",
        caption=caption,
        x_label=score_label(name, "{} above the best method's"),
        y_label="method",
    )
    rivals = shown[:0:-1]
    plot.name_ticks(y=_ticks([each.contender for each in rivals]))
    with plot.drawing():
        plot.rule("no gap", 0)
        for row, each in enumerate(rivals):
            pairs = zip(trial.outcomes[each.index], trial.outcomes[shown[0].index], strict=True)
            gaps = [
                a.figures[name] - b.figures[name] for a, b in pairs if a and b and a.figures and b.figures
            ]
            heights = row + np.linspace(-0.25, 0.25, len(gaps) + 2)[1:-1]
            plot.points(f"a {unit}", gaps, heights, 0, alpha=0.55, size=5)


def draw_sweep(errors: Plot, diversity: Plot, sweep: Sweep, trial: Trial, table: Sequence[Standing]) -> None:
    name, shown = error_name(trial.task), sorted(table, key=lambda each: each.index)
    named = isinstance(sweep.values[0], str | bool)
    x = np.arange(len(shown)) if named else np.array([sweep.values[each.index] for each in shown])
    intervals = all(each.interval for each in shown)
    several = any(each.finished > 1 for each in shown)
    spread = "Each dot is one fit." if several else "One fit each: add repeats to see the spread."
    captions = (
        f"On held-out rows{', with its 95% interval' * intervals}. {spread}",
        f"How far the members' outputs lie from their mean. {spread}",
    )
    figures = {name: score_label(name), "diversity": "diversity"}
    for plot, caption, (figure, label) in zip((errors, diversity), captions, figures.items(), strict=True):
        title = "Error" if plot is errors else "Diversity"
        plot.describe(title=title, caption=caption, x_label=sweep.label, y_label=label)
        plot.name_ticks(x=[str(sweep.values[each.index]) for each in shown] if named else ())
        y = np.array([each.figures.get(figure, np.nan) for each in shown])
        if np.isnan(y).all():
            single = any(each.figures for each in shown)
            plot.show_nothing("A model of one member has no diversity." if single else _WAITING)
            continue
        with plot.drawing():
            if plot is errors and intervals:
                plot.band("95%", x, *np.array([each.interval for each in shown]).T)
            plot.line(label, x, y, int(plot is diversity))
            plot.points(label, x[~np.isnan(y)], y[~np.isnan(y)], int(plot is diversity), in_legend=False)
            if several:
                fits = [
                    (at, fit.figures[figure])
                    for at, each in zip(x, shown, strict=True)
                    for fit in trial.finished(each.index)
                    if figure in fit.figures
                ]
                places, values = np.array(fits).T
                plot.points("a fit", places, values, "faint", alpha=0.55, size=4)


def draw_ranks(means: Plot, places: Plot, comparison: Comparison, ranked: Ranking | None) -> None:
    means.describe(title="Mean ranks", caption="1 is the best.", x_label="mean rank", y_label="method")
    places.describe(title="Ranks", caption="On each data set.", x_label="data set", y_label="method")
    if ranked is None:
        for plot in (means, places):
            plot.show_nothing("Ranks need two methods that have finished on every data set.")
        return
    labels = _ticks(ranked.contenders[::-1])
    means.name_ticks(y=labels)
    places.name_ticks(x=[trial.name for trial in comparison.trials], y=labels)
    with means.drawing():
        for row, rank in enumerate(reversed(ranked.mean_ranks)):
            means.line("", (1, rank), (row, row), "faint", size=1, in_legend=False)
        means.points("mean rank", ranked.mean_ranks[::-1], range(len(labels)), 0, style="d", size=10)
    with places.drawing():
        places.image("rank", ranked.places.T[::-1], levels=(1, len(labels)))


def _ticks(contenders: Sequence[Contender]) -> list[str]:
    """An axis cuts long names short. Variants of one method differ at the end, so they keep that."""
    starts = [each.label[:_TICK] for each in contenders]
    return [
        f"{start[:3]}…{each.label[3 - _TICK :]}" if starts.count(start) > 1 else each.label
        for each, start in zip(contenders, starts, strict=True)
    ]
