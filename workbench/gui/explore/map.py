"""The prediction over two inputs, as a contour map."""

import numpy as np
import pyqtgraph as pg

from workbench.arrays import Array
from workbench.evaluation.exploring.curves import Surface, contours, surface
from workbench.evaluation.exploring.goals import output_name
from workbench.gui.explore.present import Present, class_choice, input_name
from workbench.gui.forms import Choice
from workbench.gui.jobs import Latest
from workbench.gui.plots.axis import round_values, ticks_of
from workbench.gui.plots.plot import Plot
from workbench.gui.widgets import Text, View, column, row
from workbench.text import rounded

_MOST_REGIONS = 10  # there are no more colours
_HATCHES = 36  # across the map
_VEIL = np.array([140, 146, 158, 150], np.uint8)  # a grey that suits both themes


class MapPage(View):
    def __init__(self, present: Present, job: Latest) -> None:
        super().__init__(present.changed)
        self.present, self._job, space = present, job, present.space
        self.plot = Plot("Map")
        self._veil = pg.ImageItem(axisOrder="row-major")
        self._veil.setZValue(-5)
        self.plot.canvas.view.addItem(self._veil, ignoreBounds=True)
        self.plot.clicked.connect(self._click)
        self.across, self.up = Choice(14, "Input across"), Choice(14, "Input up")
        varied = [j for j in present.order if j in space.varied]
        first = sorted(varied[:4], key=lambda j: bool(space.labelled[j]))  # numbers have contours
        for at, choice in enumerate((self.across, self.up)):
            for j in varied:
                choice.addItem(space.inputs[j].name, j)
            choice.setCurrentIndex(varied.index(first[at]) if at < len(first) else -1)
        classes = len(present.part.schema.target.classes)
        self.classes = class_choice(present.part, "Predicted class" * (2 < classes <= _MOST_REGIONS))
        for choice in (self.across, self.up, self.classes):
            choice.activated.connect(self.invalidate)
        self._framed: object = None
        label = Text("Show", wrap=False)
        top = row(
            Text("Across", wrap=False),
            self.across,
            Text("Up", wrap=False),
            self.up,
            label,
            self.classes,
            None,
        )
        self.setLayout(column(top, (self.plot, 1)))
        for each in (label, self.classes):
            each.setVisible(bool(classes))

    def refresh(self) -> None:
        present, across, up = self.present, self.across.currentData(), self.up.currentData()
        self._job.cancel()
        if None in (across, up) or across == up:
            self._framed = None
            self.plot.show_nothing(
                "A map needs two inputs that vary." if up is None else "Choose two different inputs."
            )
            return
        here, keep = present.row, present.keep_ties
        self._job.start(
            "",
            lambda _: surface(present.space, here, across, up, present.part, keep),
            self._draw,
            self.plot.show_nothing,
        )

    def _draw(self, found: Surface) -> None:
        present, plot, part = self.present, self.plot, self.present.part
        pair = [self.across.currentData(), self.up.currentData()]
        items, target = [present.space.inputs[j] for j in pair], part.schema.target
        plot.describe(
            caption="The other inputs are held as in the present row. Click to move it.",
            x_label=input_name(items[0]),
            y_label=input_name(items[1]),
        )
        plot.name_ticks(*map(ticks_of, items))
        box = [*_edges(found.x), *_edges(found.y)]
        shown = self.classes.currentData() if target.classes else 0
        with plot.drawing():
            if shown is None:
                labels, most = found.values.argmax(axis=2), len(target.classes) - 1
                plot.image(
                    "predicted class",
                    labels,
                    box,
                    style="classes",
                    levels=(0, most),
                    alpha=0.5,
                    in_legend=False,
                )
                for colour, label in enumerate(target.labels):
                    plot.points(label, [], [], colour, style="s")
            else:
                values, levels = found.values[:, :, shown], (0, 1) if target.classes else None
                plot.image(output_name(target, shown), values, box, levels=levels, in_legend=False)
                if not present.space.labelled[pair].any():
                    self._draw_contours(found, values, shown)
            if found.unsupported.any():
                plot.line(
                    "unlike the training data", *_hatching(found.unsupported, box), "ink", size=1, alpha=0.35
                )
            x, y = present.row[pair, None][:, : int(np.isfinite(present.row[pair]).all())]
            plot.points("", x, y, "paper", size=16, in_legend=False)
            plot.points("present row", x, y, "ink", size=10)
        self._veil.setImage(found.unsupported[:, :, None] * _VEIL, levels=None)
        self._veil.setRect(box[0], box[2], box[1] - box[0], box[3] - box[2])
        if (pair, box) != self._framed:
            self._framed = pair, box
            plot.canvas.view.setRange(xRange=box[:2], yRange=box[2:], padding=0)

    def _draw_contours(self, found: Surface, values: Array, column: int) -> None:
        if len(levels := round_values(float(values.min()), float(values.max()), 12)) > 1:
            x, y = np.hstack([contours(found, values, level) for level in levels])
            self.plot.line(
                f"contours, {rounded(levels[1] - levels[0])} apart", x, y, "ink", size=1, alpha=0.55
            )
        if threshold := self.present.part.threshold:
            level = threshold.probability if column == threshold.positive else 1 - threshold.probability
            self.plot.line("threshold", *contours(found, values, level), 1, size=3)

    def _click(self, x: float, y: float) -> None:
        space, place = self.present.space, {self.across.currentData(): x, self.up.currentData(): y}
        if self._framed is not None and len(place) == 2:
            self.present.drag({j: float(np.clip(at, space.low[j], space.high[j])) for j, at in place.items()})


def _edges(centres: Array) -> tuple[float, float]:
    half = (centres[-1] - centres[0]) / (len(centres) - 1) / 2 if len(centres) > 1 else 0.5
    return float(centres[0] - half), float(centres[-1] + half)


def _hatching(cells: Array, box: list[float]) -> tuple[Array, Array]:
    """Diagonal lines that are broken wherever `cells` is false."""
    up, starts = np.linspace(0, 1, 4 * _HATCHES), np.linspace(-1, 1, 2 * _HATCHES)
    across, up = np.broadcast_arrays(starts[:, None] + up, up)
    line, place = (
        (share * size).astype(int).clip(0, size - 1)
        for share, size in zip((up, across), cells.shape, strict=True)
    )
    drawn = cells[line, place] & (across >= 0) & (across <= 1) & (up < 1)
    kept = ~(drawn & np.roll(drawn, 1) & np.roll(drawn, -1)) & (drawn | np.roll(drawn, 1))  # ends and breaks
    x = np.where(drawn, box[0] + across * (box[1] - box[0]), np.nan)
    return x[kept], (box[2] + up * (box[3] - box[2]))[kept]
