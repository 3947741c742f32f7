"""Reports are measured in the background, and their figures drawn one at a time, so the window keeps up."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from workbench.atomic import check_writable, write_text
from workbench.errors import DataError
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.sheets import Cell, Sheet, number, rank_sheet
from workbench.evaluation.decisions import Sweep
from workbench.evaluation.inspection.importance import Importance, permutation_importance
from workbench.evaluation.inspection.inspection import Inspection
from workbench.evaluation.match_curves import MatchCurve
from workbench.export.report_page import Drawing, Part, Section, report_html
from workbench.export.report_parts import comparison_sections, run_sections, titled
from workbench.gui.compare.curves import QUANTITIES, draw_curves
from workbench.gui.compare.plots import Page, draw_page, page_of
from workbench.gui.dialogs import ask_save
from workbench.gui.inspect import charts, decision_charts
from workbench.gui.pictures.measures_view import (
    about_measures,
    det_plot,
    detection_plot,
    draw_measures,
    histogram_plot,
)
from workbench.gui.plots.plot import Plot
from workbench.gui.plots.saving import svg
from workbench.gui.state import State
from workbench.gui.train.curves import CurvePlot, quantities
from workbench.progress import Progress
from workbench.project.deciding import sweep_of
from workbench.project.inspecting import inspect_run, run_match_curves, run_measures
from workbench.project.multi_target import AnyRun
from workbench.project.run import Run

T = TypeVar("T")
_Parts = Iterator[tuple[str, Part]]  # each with its section's title
_Measured = tuple[Inspection | None, Importance | None, list[MatchCurve], Sweep | None]
_KINDS = {".html": "Web page"}
_TITLE = "Saving the report"


def save_run_report(parent: QWidget, state: State) -> None:
    run = state.project.selected_whole
    if run is None or state.project.whole_model is None:
        state.complain("A report needs a run that has ended with a model. Select one.")
    elif path := ask_save(parent, "Save the report", f"{Path(run.data.name).stem}-run-{run.number}", _KINDS):
        title = f"{run.recipe.method.name} on {run.data.name}"
        measure, draw = partial(_measure_each, run), partial(_each_parts, run)
        _save(state, path, title, measure, draw, partial(run_sections, run))


def save_comparison_report(parent: QWidget, state: State, comparison: Comparison) -> None:
    if path := ask_save(parent, "Save the report", "comparison", _KINDS):
        still = Comparison.from_json(comparison.as_json())  # it may be running, and the parts must agree
        arrange = partial(comparison_sections, still)
        _save(state, path, still.title, partial(_judge, still), _comparison_parts, arrange)


def _save(
    state: State,
    path: Path,
    title: str,
    measure: Callable[[Progress], T],
    draw: Callable[[T], _Parts],
    arrange: Callable[[Sequence[Section]], list[Section]],
) -> None:
    drawn: dict[str, list[Part]] = {}

    def begin(progress: Progress) -> T:
        check_writable(path)
        return measure(progress)

    def step(parts: _Parts) -> None:
        """Each step is a job, so that Cancel and closing the window end the chain."""
        if item := next(parts, None):
            drawn.setdefault(item[0], []).append(item[1])
            state.jobs.start(_TITLE, lambda progress: progress(), lambda _: step(parts))
        else:
            state.jobs.start(_TITLE, write, lambda _: state.say(f"Saved the report to {path}."))

    def write(progress: Progress) -> None:
        write_text(path, report_html(title, arrange([Section(*item) for item in drawn.items()])))

    state.jobs.start(_TITLE, begin, lambda measured: step(draw(measured)))


def _measure_each(run: AnyRun, progress: Progress) -> dict[Run, _Measured]:
    return {part: _measure(part, progress) for part in run.parts if part.model}


def _each_parts(run: AnyRun, measured: dict[Run, _Measured]) -> _Parts:
    for part, own in measured.items():
        yield from ((titled(title, part, run), item) for title, item in _run_parts(part, own))


def _measure(run: Run, progress: Progress) -> _Measured:
    """A run on all rows, or one whose pictures have gone, still has its curves to report."""
    found, importance, matches, sweep = None, None, [], None
    with suppress(DataError):
        found = inspect_run(run, progress)
        importance = permutation_importance(found.model, found.data, found.rows, progress)
    with suppress(DataError):  # only pictures have them
        matches = run_match_curves(run, progress) if found else []
    with suppress(DataError):  # a report makes no further fits
        sweep = sweep_of(run) if run.out_of_fold else None
    return found, importance, matches, sweep


def _run_parts(run: Run, measured: _Measured) -> _Parts:
    found, importance, matches, sweep = measured
    for name in quantities(run):
        curve = CurvePlot(name)
        curve.show_run(run)
        yield "Training", _drawing(curve)
    if matches:
        yield from (("Identification", part) for part in _match_parts(matches))
    if found is not None and found.model.open_set:
        plots = det_plot(), histogram_plot(), detection_plot()
        draw_measures(measures := run_measures(run), found.model, *plots)  # from what the match curves left
        plots[-1].describe(caption=about_measures(measures, found.model))
        yield from (("Identification", _drawing(plot)) for plot in plots)
    if found is not None:
        for section, group in (("Errors", charts.error_charts(found)), ("Members", charts.MEMBER_CHARTS)):
            for chart in group:
                charts.draw(plot := Plot(), chart, found)
                yield section, _drawing(plot)
    if found is not None and sweep is not None:
        yield from (("Decisions", part) for part in _decision_parts(run, found, sweep))
    if importance is not None:
        charts.draw_importance(plot := Plot(), importance)
        yield "Inputs", _drawing(plot)


def _decision_parts(run: Run, found: Inspection, sweep: Sweep) -> Iterator[Part]:
    at, label = decision_charts.in_force(found, sweep), found.labels[sweep.positive]
    cost = (run.decision and run.decision.miss_cost) or 1
    lines = decision_charts.table(found, sweep, at, cost, decision_charts.held_out(found, sweep))
    title = f"Looking for {label!r}, at a threshold of {at:.12g} and a cost of {cost:,.10g} for a miss"
    yield Sheet(title, decision_charts.HEADINGS, [tuple(line) for line in lines])
    for chart in decision_charts.CHARTS:
        chart(plot := Plot(), sweep, label, at)
        yield _drawing(plot)


def _match_parts(curves: list[MatchCurve]) -> tuple[Part, Part]:
    plot = Plot("Cumulative match curve", "Higher is better.", "rank", "share of held-out pictures matched")
    with plot.drawing():
        for colour, curve in enumerate(curves):
            plot.line(curve.label, range(1, len(curve.shares) + 1), curve.shares, colour)
    rows: list[tuple[Cell, ...]] = [(c.label, number(c.at(1), ".1%"), number(c.at(5), ".1%")) for c in curves]
    return Sheet("", ("networks", "rank 1", "rank 5"), rows), _drawing(plot)


def _judge(comparison: Comparison, progress: Progress) -> list[Page]:
    """The ranks, if there are any, then each data set."""
    count = len(comparison.trials)
    pages = [] if rank_sheet(comparison) is None else [page_of(comparison, count)]
    for index in range(count):
        progress()
        pages.append(page_of(comparison, index))
    return pages


def _comparison_parts(pages: list[Page]) -> _Parts:
    for page in pages:
        draw_page(first := Plot(), second := Plot(), page)
        yield from (("Results", part) for part in (page.sheet, _drawing(first), _drawing(second)))
        if page.trial and page.curves:
            draw_curves(plots := [Plot() for _ in QUANTITIES], page.comparison, page.trial, page.curves)
            yield from (("Results", part) for part in list(map(_drawing, plots)))


def _drawing(plot: Plot) -> Part:
    """Nothing for an empty plot. The plot is used up."""
    figure = plot.figure
    plot.deleteLater()
    view = plot.canvas.view.getState()
    return Drawing(figure.title, figure.caption, svg(figure, view)) if figure.series else ""
