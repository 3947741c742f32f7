"""What the ensemble has learnt: its curve, its decision regions, or its predictions against the truth."""

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.diversity import by_member
from workbench.evaluation.preview import Preview, take_preview
from workbench.gui.jobs import Latest
from workbench.gui.plots.axis import ticks_of
from workbench.gui.plots.plot import Plot
from workbench.gui.run_view import Frame, RunView
from workbench.gui.state import State
from workbench.gui.widgets import column
from workbench.project.run import Run

_MOST_MEMBERS = 16


class FitView(RunView):
    title = "Fit"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = Plot("Fit")
        self.setLayout(column(self.plot))
        self._job = Latest(state.jobs)
        self._run: Run | None = None
        self._frame: Frame | None = None
        self._preview: Preview | None = None

    def show_frame(self, frame: Frame) -> None:
        self._frame, run, model = frame, frame.run, frame.run.scored_model
        if run is not self._run and model is not None:
            self._run, self._preview = run, None
            self.plot.show_nothing("Preparing the picture…")
            self._job.start(
                "", lambda p: take_preview(model, run.data, run.split, p), self._take, self.plot.show_nothing
            )
        elif self._preview is not None:
            draw = {"curve": self._curve, "regions": self._regions, "agreement": self._agreement}
            draw["confusion"] = self._confusion
            self.plot.canvas.view.invertY(self._preview.kind == "confusion")
            inputs = self._preview.model.schema.inputs if self._preview.names else ()
            self.plot.name_ticks(*map(ticks_of, inputs))
            with self.plot.drawing(frame.live):
                draw[self._preview.kind](self._preview, frame)

    def _take(self, preview: Preview) -> None:
        self._preview = preview
        if self._frame is not None:
            self.show_frame(self._frame)
        self.plot.canvas.view.enableAutoRange()

    def _curve(self, preview: Preview, frame: Frame) -> None:
        assert preview.places is not None
        self.plot.describe(
            title="Fitted curve",
            caption="The ensemble averages its members, so their errors partly cancel.",
            x_label=preview.names[0],
            y_label=preview.model.schema.target.name,
        )
        self._rows(preview, preview.places[:, 0], preview.y)
        prediction, outputs = preview.probe.predict(frame.ensemble)
        members = by_member(frame.ensemble, outputs)[0]
        if len(members) > 1:
            self.plot.line("members", preview.axes[0], members[:_MOST_MEMBERS, 0], 2, size=1, alpha=0.6)
        self.plot.line("ensemble", preview.axes[0], prediction.value, "ink")

    def _regions(self, preview: Preview, frame: Frame) -> None:
        assert preview.places is not None
        x_label, y_label = preview.names
        caption = "Shading is the predicted class; rings are held-out rows."
        self.plot.describe(title="Decision regions", caption=caption, x_label=x_label, y_label=y_label)
        (x, y), classes = preview.axes, preview.model.schema.target.classes
        self.plot.image(
            "predicted class",
            preview.probe.predict(frame.ensemble)[0].value.reshape(len(y), len(x)),
            (x[0], x[-1], y[0], y[-1]),
            style="classes",
            levels=(0, len(classes) - 1),
            alpha=0.22,
            in_legend=False,
        )
        for index, label in enumerate(classes):
            own = preview.y == index
            x, y = preview.places[own & ~preview.held].T
            self.plot.points(str(label), x, y, index, size=4)
            x, y = preview.places[own & preview.held].T
            self.plot.points(f"{label}, held out", x, y, index, style="ring", in_legend=False)

    def _confusion(self, preview: Preview, frame: Frame) -> None:
        labels, held = preview.model.schema.target.labels, preview.held.any()
        rows = preview.held if held else ~preview.held
        total = len(frame.run.split.test if held else frame.run.split.train)
        counts = np.zeros((len(labels), len(labels)), np.int64)
        np.add.at(counts, (preview.y[rows], preview.probe.predict(frame.ensemble)[0].value[rows]), 1)
        which = (
            f"{rows.sum():,} of the " * bool(rows.sum() < total)
            + f"{total:,} {'held-out' if held else 'training'}"
        )
        caption = f"On {which} samples. Right answers lie on the diagonal."
        self.plot.describe(title="Confusion", caption=caption, x_label="predicted", y_label="actual")
        self.plot.name_classes(labels)
        self.plot.image("samples", counts, style="counts", levels=(0, np.bincount(preview.y[rows]).max()))

    def _agreement(self, preview: Preview, frame: Frame) -> None:
        target = preview.model.schema.target
        self.plot.describe(
            title="Predicted against actual",
            caption="The nearer to the diagonal, the better.",
            x_label=f"actual {target.name}",
            y_label=f"predicted {target.name}",
        )
        self.plot.diagonal("exact", preview.y.min(), preview.y.max())
        self._rows(preview, preview.y, preview.probe.predict(frame.ensemble)[0].value)

    def _rows(self, preview: Preview, x: Array, y: Array) -> None:
        for colour, (label, rows) in enumerate({"training": ~preview.held, "held-out": preview.held}.items()):
            if rows.any():
                self.plot.points(label, x[rows], y[rows], colour, size=4, alpha=0.6)
