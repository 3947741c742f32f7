"""The plots of an inspection, for the tab and the report alike."""

from collections.abc import Callable

import numpy as np

from workbench.engine.sampling import sample_rows
from workbench.evaluation.inspection.importance import Importance
from workbench.evaluation.inspection.inspection import Inspection
from workbench.evaluation.scores import error_name
from workbench.gui.plots.axis import score_label
from workbench.gui.plots.plot import Plot
from workbench.gui.theme import Colour
from workbench.model.ensemble import Ensemble
from workbench.model.uncertainty import DEFAULT_LEVEL, LEVELS
from workbench.pictures.image_set import GRID
from workbench.text import rounded

Chart = Callable[[Plot, Inspection], None]
_MOST_POINTS = 3000
_MOST_INPUTS = 20
_WAYS = {1: ("higher: raises {}", "t1"), -1: ("higher: lowers {}", "t"), 0: ("no one direction", "d")}
_ALONE = "This model has a single member."


def error_charts(found: Inspection) -> tuple[Chart, ...]:
    return (confusion, roc, calibration) if found.labels else (agreement, residuals, coverage)


def draw(plot: Plot, chart: Chart, found: Inspection) -> None:
    plot.name_ticks()
    plot.canvas.view.invertY(chart in (confusion, similarity))
    chart(plot, found)
    plot.canvas.view.enableAutoRange()


def confusion(plot: Plot, found: Inspection) -> None:
    plot.describe(
        title="Confusion", caption="Right answers lie on the diagonal.", x_label="predicted", y_label="actual"
    )
    plot.name_classes(found.labels)
    with plot.drawing():
        plot.image("rows", found.confusion, style="counts", levels=(0, found.confusion.max()))


def roc(plot: Plot, found: Inspection) -> None:
    plot.describe(
        title="ROC",
        caption="The area under a curve is 1 at best, 0.5 by chance.",
        x_label="false positive rate",
        y_label="true positive rate",
    )
    if not found.rocs:
        plot.show_nothing("The held-out rows are all of one class.")
        return
    with plot.drawing():
        plot.diagonal("chance", 0, 1)
        for colour, curve in enumerate(found.rocs):
            plot.line(f"{curve.label[:20]}: area {curve.area:.3f}", curve.false, curve.true, colour)


def calibration(plot: Plot, found: Inspection) -> None:
    of = found.labels[found.positive] if len(found.labels) == 2 else "the predicted class"
    plot.describe(
        title="Calibration",
        caption="On the diagonal, probabilities mean what they say.",
        x_label=f"probability of {of}",
        y_label="observed share",
    )
    assert found.calibration is not None
    stated, observed, low, high = found.calibration
    with plot.drawing():
        plot.diagonal("calibrated", 0, max(stated.max(), high.max()))
        plot.band("95% range", stated, low, high)
        plot.line("ensemble", stated, observed, in_legend=False)
        plot.points("rows", stated, observed, size=7)


def agreement(plot: Plot, found: Inspection) -> None:
    name, shown = found.model.schema.target.name, sample_rows(len(found.y), _MOST_POINTS)
    plot.describe(
        title="Predicted against actual",
        caption="The nearer to the diagonal, the better.",
        x_label=f"actual {name}",
        y_label=f"predicted {name}",
    )
    with plot.drawing():
        plot.diagonal("exact", found.y.min(), found.y.max())
        plot.points(_rows(len(shown), found), found.y[shown], found.predicted[shown], size=5, alpha=0.6)


def residuals(plot: Plot, found: Inspection) -> None:
    name, shown = found.model.schema.target.name, sample_rows(len(found.y), _MOST_POINTS)
    plot.describe(
        title="Residuals",
        caption="A bend or a funnel is something that the model has missed.",
        x_label=f"predicted {name}",
        y_label="actual − predicted",
    )
    x = found.predicted[shown]
    with plot.drawing():
        plot.line("exact", (x.min(), x.max()), (0, 0), "faint", size=1, style="dashed", in_legend=False)
        plot.points(_rows(len(shown), found), x, found.y[shown] - x, size=5, alpha=0.6)


def coverage(plot: Plot, found: Inspection) -> None:
    plot.describe(
        title="Interval coverage",
        caption="On the diagonal, intervals keep their promise.",
        x_label="level, %",
        y_label="held-out rows inside, %",
    )
    if found.coverage is None:
        plot.show_nothing(found.model.no_interval)
        return
    held = np.interp(DEFAULT_LEVEL, LEVELS, found.coverage)
    plot.describe(
        caption=f"The {DEFAULT_LEVEL:.0%} interval holds {held:.0%} of {len(found.y):,} held-out rows."
    )
    with plot.drawing():
        plot.diagonal("as promised", 100 * LEVELS[0], 100)
        plot.line("observed", 100 * LEVELS, 100 * found.coverage)


def member_errors(plot: Plot, found: Inspection) -> None:
    members, count = found.members, len(found.members.errors)
    better = int(np.sum(members.errors < members.ensemble_error * (1 - 1e-9)))
    plot.describe(
        title="Members",
        caption=f"Better than the ensemble on {_rows(members.rows, found)}: {better or 'none'} of {count}."
        + _make_up(found.model.ensemble),
        x_label="member",
        y_label=_error(found),
    )
    plot.name_ticks(x=_numbers(count))
    with plot.drawing():
        plot.bars("member", range(count), members.errors)
        plot.line("ensemble", (-0.5, count - 0.5), [members.ensemble_error] * 2, 1)


def _make_up(ensemble: Ensemble) -> str:
    """What is counted as a member, where that is not one network."""
    last, copies = ensemble.stacks[-1], {stack.copies for stack in ensemble.stacks} - {1}
    if len(copies) != 1:
        return ""
    added = last.copies == len(last.weights) == 1
    solved = any(stack.copies == 1 < len(stack.weights) for stack in ensemble.stacks)
    return f" A member is the mean of {max(copies)} networks{', or a solved one' * solved}" + (
        "; the last is an added logistic regression." if added else "."
    )


def decomposition(plot: Plot, found: Inspection) -> None:
    members = found.members
    figures = members.mean_squared, members.diversity, members.squared
    plot.describe(
        title="Gain from diversity",
        caption="Mean member {} − diversity {} = ensemble {}.".format(*map(rounded, figures)),
        x_label="part",
        y_label="squared error",
    )
    names = ("mean member", "diversity", "ensemble")
    plot.name_ticks(x=names)
    with plot.drawing():
        for place, colour in enumerate((0, 2, 1)):
            plot.bars(names[place], [place], [figures[place]], colour, size=0.6, in_legend=False)


def similarity(plot: Plot, found: Inspection) -> None:
    values = found.members.similarity
    plot.describe(
        title="Similarity",
        caption="At 1, two members make the very same errors.",
        x_label="member",
        y_label="member",
    )
    if len(values) == 1:
        plot.show_nothing(_ALONE)
        return
    plot.name_ticks(_numbers(len(values)), _numbers(len(values)))
    with plot.drawing():
        plot.image("similarity of errors", values, levels=(min(float(values.min()), 0.99), 1))


def by_size(plot: Plot, found: Inspection) -> None:
    errors = found.members.by_size
    plot.describe(
        title="Size",
        caption="Where it levels off, more members add little.",
        x_label="members, drawn at random",
        y_label=_error(found),
    )
    sizes = np.arange(errors.shape[1])
    if len(sizes) == 1:
        plot.show_nothing(_ALONE)
        return
    plot.name_ticks(x=_numbers(len(sizes)))
    with plot.drawing():
        plot.band("80% of draws", sizes, *np.quantile(errors, (0.1, 0.9), axis=0))
        plot.line("mean", sizes, errors.mean(axis=0))


MEMBER_CHARTS: tuple[Chart, ...] = (member_errors, decomposition, similarity, by_size)


def draw_importance(plot: Plot, found: Importance) -> None:
    means = found.losses.mean(axis=1)
    plot.canvas.view.invertY(True)
    plot.canvas.view.enableAutoRange()
    if not found.names:
        caption = f"The {found.measure} when a region is shuffled among {found.rows:,} pictures."
        plot.describe(
            title="Importance", caption=caption, x_label="share of the width", y_label="share of the height"
        )
        plot.name_ticks()
        with plot.drawing():
            plot.image("loss", means.reshape(GRID, GRID), (0, 1, 0, 1))
        return
    order = np.argsort(-means, kind="stable")[:_MOST_INPUTS]
    caption = (
        f"The loss when an input is shuffled among {found.rows:,} rows. Related inputs cover for each other."
    )
    caption += f" The first {len(order)} of {len(means):,}." * (len(order) < len(means))
    plot.describe(title="Importance", caption=caption, x_label=found.measure, y_label="input")
    directions = [found.directions[index] for index in order]
    names = [found.names[index] for index in order]
    plot.name_ticks(
        y=[
            f"{name}: {way.category}" if way.category else name
            for name, way in zip(names, directions, strict=True)
        ]
    )
    places, kinds = (
        np.arange(len(order)),
        [way._replace(category=way.category and "named") for way in directions],
    )
    outputs = list(dict.fromkeys(way.output for way in directions))
    with plot.drawing():
        plot.rule("no effect", 0, in_legend=False)
        shuffles = found.losses[order]
        plot.points(
            "a shuffle", shuffles.ravel(), places.repeat(shuffles.shape[1]), "faint", size=4, alpha=0.5
        )
        for way in dict.fromkeys(kinds):
            own = places[[kind == way for kind in kinds]]
            colour: Colour = outputs.index(way.output) if len(outputs) > 1 else int(way.sign < 0)
            label, style = (
                _WAYS[way.sign] if way.sign or not way.category else ("this category: raises {}", "s")
            )
            plot.points(
                label.format(way.output),
                means[order][own],
                own,
                colour if way.sign or way.category else "ink",
                style=style,
                size=12,
            )


def _error(found: Inspection) -> str:
    return score_label(error_name(found.model.schema.target.task))


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _rows(count: int, found: Inspection) -> str:
    return "held-out rows" if count == len(found.y) else f"a sample of {count:,} rows"
