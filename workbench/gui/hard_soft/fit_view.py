"""A `hard-soft` run on the Train tab: the prior, the band and the combined fit."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSlider

from workbench.arrays import Array
from workbench.gui.forms import Choice
from workbench.gui.hard_soft.drawing import draw_band, draw_hard, draw_prior, draw_soft, draw_suggested
from workbench.gui.hard_soft.preview import Preview
from workbench.gui.hard_soft.sections import Outlook, Section, is_version_of
from workbench.gui.hard_soft.suggesting import Suggestions, suggest_button
from workbench.gui.plots.axis import ticks_of
from workbench.gui.plots.plot import Plot
from workbench.gui.run_view import Frame, RunView
from workbench.gui.state import State
from workbench.gui.widgets import Text, column, named, panel, row
from workbench.methods.hard_soft.method import PRIOR
from workbench.methods.hard_soft.settings import HardSoftSettings
from workbench.source import Samples
from workbench.text import rounded

_REACHES = np.array([float(f"{r:.2g}") for r in np.geomspace(0.1, 20, 47)])
_LISTED_ROWS = 200
_AHEAD = "The band is for the present reach and hard flags. Train (F5) to fit to it."
_NO_BARS = "The paper's band gives no uncertainty. The default does."
_LATER = "This comes with the second pass."


class HardSoftView(RunView):
    title = "Fit"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.frame: Frame | None = None
        self._preview = Preview(state, self._redraw)
        self.along = Choice(14, "Input to slice along")
        self.through = Choice(14, "Where the other inputs are held")
        self.reach = QSlider(Qt.Orientation.Horizontal)
        self.reach.setMaximum(len(_REACHES) - 1)
        self.reach.setPageStep(4)
        named(self.reach, "Reach r", HardSoftSettings.params()["r"].help)
        self.reach.valueChanged.connect(lambda step: self._set_reach(_REACHES[step]))
        self.chosen = QCheckBox("Automatic")
        self.chosen.clicked.connect(lambda on: self._set_reach(0 if on else _REACHES[self.reach.value()]))
        self.suggest = suggest_button(self, state)
        self.reach_text = Text()
        self.reach_text.setMinimumWidth(self.fontMetrics().horizontalAdvance("Reach 0.000"))

        self.slice = Plot("Fit")
        self.correction = Plot("Correction")
        self._slices = panel(column((self.slice, 3), (self.correction, 2)))
        self.maps = [
            Plot("Prior", "From the soft samples alone."),
            Plot("Combined", "Corrected by the hard samples."),
            Plot("Difference"),
            Plot("Uncertainty", "The truth should lie within this much of the fit."),
        ]
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        for plot, place in zip(self.maps, ((0, 0), (0, 1), (1, 0), (1, 1)), strict=True):
            grid.addWidget(plot, *place)
        for index in (0, 1):
            grid.setColumnStretch(index, 1)
            grid.setRowStretch(index, 1)
        self._maps = panel(grid)
        self._maps.hide()
        self._choices = panel(row((self.along, 1), (self.through, 1)))
        reach = row(self.reach_text, (self.reach, 1), self.chosen, self.suggest)
        self.setLayout(column(self._choices, reach, (self._slices, 1), (self._maps, 1)))
        for signal in (
            state.data_changed,
            state.recipe_changed,
            Suggestions.of(state).changed,
            self.along.activated,
            self.through.activated,
        ):
            signal.connect(self._redraw)

    def show_frame(self, frame: Frame) -> None:
        self.frame, run = frame, frame.run
        detail = frame.generation.detail if frame.generation else run.detail
        phase = frame.generation.phase if frame.generation else run.records[run.kept - 1]["phase"]
        second = phase != PRIOR
        view = self._preview.of(run, detail, self.state.data, banded=second)
        if view is None:
            return
        self._offer(view)
        self._show_reach(view, second)
        along = self.along.currentData()
        self._maps.setVisible(along is None)
        self._slices.setVisible(along is not None)
        self.through.setVisible(along is not None)
        if along is None:
            self._draw_maps(view, frame, second)
        else:
            self._draw_slice(view, frame, second, along)

    def _redraw(self) -> None:
        if self.frame is not None and self.isVisible() and self.frame.run is self.state.project.selected:
            self.show_frame(self.frame)

    def showEvent(self, event: object) -> None:
        self._redraw()

    def _set_reach(self, r: float) -> None:
        recipe = self.state.project.recipe
        if self.frame is not None and not isinstance(recipe.settings, HardSoftSettings):
            recipe = self.frame.run.recipe
        self.state.set_recipe(replace(recipe, settings=recipe.settings.changed({"r": r})))

    def _show_reach(self, view: Outlook, second: bool) -> None:
        # The band may lag behind the slider, which must not spring back under the pointer.
        data, settings = self.state.data, self.state.project.recipe.settings
        present = data is not None and data.name == view.data.name
        given = settings.r if present and isinstance(settings, HardSoftSettings) else view.settings.r
        r = given or (view.band.r if second and view.band else 0)
        self.reach_text.setText(f"Reach {rounded(r)}" if r else "Reach")
        self.chosen.setChecked(not given)
        for control in (self.reach, self.chosen):
            control.setEnabled(present)
        with QSignalBlocker(self.reach):
            self.reach.setValue(int(np.abs(_REACHES - (r or 2)).argmin()))

    def _offer(self, view: Outlook) -> None:
        inputs = view.model.schema.inputs
        flat = len(inputs) == 2 and all(item.low < item.high for item in inputs)
        slices = [(f"Slice along {item.name}", index) for index, item in enumerate(inputs)]
        _fill(self.along, [*[("Maps", None)] * flat, *slices])
        hard = enumerate(view.rows[view.hard][:_LISTED_ROWS])
        places = [(f"through hard row {number + 1}", index) for index, number in hard]
        _fill(self.through, [*places, ("through typical values", None)])
        self._choices.setVisible(len(inputs) > 1)

    def _draw_slice(self, view: Outlook, frame: Frame, second: bool, along: int) -> None:
        schema, plot = view.model.schema, self.slice
        through = self.through.currentData() if len(schema.inputs) > 1 else None
        section = view.section((along,), frame.ensemble, through, banded=second)
        x, y, hard = view.samples.x[:, along], view.samples.y, view.hard
        if not second:
            caption = "First pass: the prior learns from the soft samples alone."
        elif len(schema.inputs) > 1:
            caption = "The other inputs are held fixed, so rings and dots lie off this slice."
        else:
            caption = "The soft samples' shape, corrected by the hard ones."
        if second and section.bars is not None:
            caption += " The truth should lie in the shade."
        plot.describe(caption=caption, y_label=schema.target.name)
        for each in (plot, self.correction):
            each.describe(x_label=schema.inputs[along].name)
            each.name_ticks(ticks_of(schema.inputs[along]))
        # The hard samples come first in `view.samples`. With one input, they all lie on the slice.
        on = (
            np.arange(hard.sum())
            if len(schema.inputs) == 1
            else np.array([through] * (through is not None), int)
        )
        with plot.drawing(frame.live):
            draw_soft(plot, x[~hard], y[~hard], levels=view.samples.take(~hard).levels)
            draw_prior(plot, section)
            if second:
                plot.line("combined", section.axes[0], section.fit, 0)
            if section.interval is not None:
                plot.line("new measurement", section.axes[0], section.interval, 0, size=1, style="dashed")
            if view.ahead and section.band is not None and section.bars is not None:
                plot.line("once trained", section.axes[0], sum(section.band) / 2, 4)
            _draw_hard(plot, x[hard], y[hard], on)
            if suggested := self._suggested(view):
                draw_suggested(plot, suggested.x[:, along], suggested.y)
        if second:
            self._draw_correction(view, frame, section, x[hard], on)
        else:
            self.correction.show_nothing(_LATER)

    def _suggested(self, view: Outlook) -> Samples | None:
        """With the predictions as their values."""
        found = Suggestions.of(self.state).within(self.state.table)
        for part in found[0].parts if found else ():
            if found and is_version_of(part, view.data):
                return part.samples(view.model.schema, found[1])
        return None

    def _draw_correction(self, view: Outlook, frame: Frame, section: Section, x: Array, on: Array) -> None:
        plot = self.correction
        caption = (
            _AHEAD if view.ahead else "The band is no error bar: within it, straying costs training nothing."
        )
        plot.describe(caption=caption, y_label="less the prior")
        with plot.drawing(frame.live):
            if section.band is not None:
                low, high = section.band
                draw_band(plot, section.axes[0], (low - section.prior, high - section.prior))
            plot.line("combined", section.axes[0], section.fit - section.prior, 0)
            _draw_hard(plot, x, view.errors, on)

    def _draw_maps(self, view: Outlook, frame: Frame, second: bool) -> None:
        schema, expected = view.model.schema, second and view.ahead
        section = view.section((0, 1), frame.ensemble, banded=second and (expected or not frame.live))
        aim = section.fit if section.band is None or not expected else sum(section.band) / 2
        caption = (
            "The band's middle, for the present reach and flags." if expected else "Combined minus prior."
        )
        self.maps[2].describe(title="Band" if expected else "Difference", caption=caption)
        both = np.array([section.prior, section.fit])
        shared = {"levels": (float(both.min()), float(both.max()))}
        looks: tuple[dict[str, Any], ...] = (shared, shared, {"style": "diverging"}, {})
        across, up = view.samples.x[view.hard].T
        # A cell is centred on its point.
        box = [edge for a in section.axes for edge in (1.5 * a[0] - a[1] / 2, 1.5 * a[-1] - a[-2] / 2)]
        reach = None if section.bars is None else (section.bars[1] - section.bars[0]) / 2
        for plot, values, look in zip(self.maps, (*both, aim - section.prior, reach), looks, strict=True):
            if values is None or (plot is not self.maps[0] and not second):
                plot.show_nothing(_LATER if frame.live or not second else _NO_BARS)
                continue
            plot.describe(x_label=schema.inputs[0].name, y_label=schema.inputs[1].name)
            plot.name_ticks(*map(ticks_of, schema.inputs))
            with plot.drawing(frame.live):
                plot.image(schema.target.name, values, box, **look)
                plot.points("hard", across, up, "ink", size=11, style="d")
                if suggested := self._suggested(view):
                    draw_suggested(plot, suggested.x[:, 0], suggested.x[:, 1])


def _draw_hard(plot: Plot, x: Array, y: Array, on: Array) -> None:
    """Those that are not `on` the slice are rings."""
    if len(on) < len(x):
        plot.points("hard", x, y, 1, size=8, style="ring", in_legend=not len(on))
    if len(on):
        draw_hard(plot, x[on], y[on])


def _fill(choice: Choice, items: list[tuple[str, int | None]]) -> None:
    """Offer `items`, keeping what is chosen if it is among them."""
    if [(choice.itemText(index), choice.itemData(index)) for index in range(choice.count())] != items:
        chosen = choice.currentText() * (choice.count() > 1)  # the only one was not chosen
        choice.clear()
        for text, value in items:
            choice.addItem(text, value)
        choice.setCurrentIndex(max(0, choice.findText(chosen)))
