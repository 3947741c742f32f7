"""What to predict, how to score it, which method and how hard to try. The settings fold away."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from workbench.evaluation.fitting import MAX_SEED, Recipe
from workbench.evaluation.splits import Holdout
from workbench.gui.data.histograms import ColumnSummary
from workbench.gui.effort import Effort, effort_setting
from workbench.gui.forms import Choice, NumberBox, SettingsForm, add_row, form_layout
from workbench.gui.score_on import ScoreOn, asks_about_group
from workbench.gui.state import State
from workbench.gui.widgets import Disclosure, Text, column, panel, tip
from workbench.methods.registry import BASELINES, METHODS, method_for, method_keys
from workbench.params import PRESETS, Settings
from workbench.project.project import obstacle, with_preset
from workbench.source import Source
from workbench.text import listed

_CUSTOM = "custom"
_TARGET_HELP = "The column to predict. For several, select them in the Data tab, and press Target."


class Sidebar(QScrollArea):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.name, self.summary = Text(look="heading"), Text(look="small")
        self.target_title = Text("Predict", "bold")
        self.target = Choice(name="Column to predict", help=_TARGET_HELP)
        self.target_obstacle = Text(look="problem")
        self.target.activated.connect(state.choose_target)
        self.score_on = ScoreOn(state)
        self._keys = method_keys()
        self.method, self.preset = Choice(name="Method"), Choice()
        self.method.addItems([f"Plug-in: {key}" for key in self._keys])
        self.method.setMaxVisibleItems(len(self._keys))
        self.method.activated.connect(self._choose_method)
        self.preset.addItems(PRESETS)
        self.preset.setPlaceholderText(_CUSTOM)
        self.preset.setToolTip(tip("Default is tuned for accuracy. Paper is the method as published."))
        self.preset.textActivated.connect(self._choose_preset)
        self.about, self.problem = Text(look="small"), Text(look="problem")
        self.effort = Effort(state)
        self.form = SettingsForm(state.project.recipe.settings)
        self.form.changed.connect(self._change_settings)
        self.seed = NumberBox(whole=True)
        self.seed.setRange(0, MAX_SEED)
        self.seed.setToolTip(tip("The same rows, settings and seed give the same model."))
        self.seed.valueChanged.connect(
            lambda seed: state.set_recipe(replace(state.project.recipe, seed=int(seed)))
        )
        self.holdout = SettingsForm(state.project.holdout)
        self.holdout.changed.connect(self._change_holdout)
        self.holdout_note = Text(look="small")

        general = form_layout()
        add_row(general, Text("Preset"), self.preset)
        add_row(general, Text("Seed"), self.seed)
        scoring = (Text("Scoring", "bold"), self.holdout_note, self.holdout)
        self.settings = Disclosure("Settings", panel(column(general, self.form, *scoring)))
        self.settings.toggle.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.settings.toggle.setMinimumWidth(60)
        self.columns = ColumnSummary(state)
        self._asked = panel(column(self.target_title, self.target))
        parts = (
            column(self.name, self.summary),
            self._asked,
            self.target_obstacle,
            self.score_on,
            column(Text("Method", "bold"), self.method, self.about, self.problem),
            self.effort,
            self.settings,
        )
        layout = column(*parts, (self.columns, 1000), None, margin=12)
        layout.setSpacing(10)
        for part in parts:
            if inner := part.layout():
                inner.setSpacing(4)
        self.setWidget(panel(layout))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setMinimumWidth(max(228, self.fontMetrics().horizontalAdvance("0" * 31)))
        state.data_changed.connect(self._show_data)
        state.data_changed.connect(self._show_recipe)
        state.recipe_changed.connect(self._show_recipe)
        self._show_data()
        self._show_recipe()

    def _show_data(self) -> None:
        data = self.state.data
        name, room = "No data" if data is None else data.name, self.minimumWidth() - 36
        self.name.setText(self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, room))
        self.name.setToolTip(tip(name))
        summary = "Open a table or a folder of pictures." if data is None else data.summary
        self.summary.setText(summary.partition(". Target")[0].removesuffix("."))  # it has its own control
        self._show_target(data)
        items = self.method.model()
        assert isinstance(items, QStandardItemModel)
        # Plug-ins come after these. They are not greyed, since none is imported until it is chosen.
        for index, method in enumerate((METHODS | BASELINES).values()):
            reason = obstacle(method, data) if data is not None and not data.obstacle else ""
            kind = "Baseline: " * (method.key in BASELINES)
            items.item(index).setText(reason or kind + method.name)  # a reason starts with the name
            items.item(index).setEnabled(not reason)
            items.item(index).setToolTip(tip(reason or method.summary))

    def _show_target(self, data: Source | None) -> None:
        self.target.clear()
        self.target_obstacle.say("" if data is None or asks_about_group(data.obstacle) else data.obstacle)
        if (data := self.state.table) is not None:
            targets = data.having("target")
            several = listed([data.table.names[index] for index in targets])
            self.target.setPlaceholderText(several or "Choose the column to predict")
            self.target.addItems(data.table.names)
            self.target.setCurrentIndex(targets[0] if len(targets) == 1 else -1)
            items = self.target.model()
            assert isinstance(items, QStandardItemModel)
            for index, each in enumerate(data.table.columns):
                items.item(index).setEnabled(each.missing < len(each))
        self._asked.setVisible(self.target.count() > 0)

    def _show_recipe(self) -> None:
        data, project = self.state.data, self.state.project
        recipe = project.recipe
        method = recipe.method
        self.method.setPlaceholderText(method.key)
        self.method.setCurrentIndex(self._keys.index(method.key) if method.key in self._keys else -1)
        self.preset.setEnabled(not method.unavailable)
        preset, changes = recipe.settings.departures()
        self.preset.setCurrentIndex(-1 if changes else PRESETS.index(preset))
        self.about.setText(recipe.method.summary)
        warnings = [] if data is None else [text for part in data.parts for text in method.warnings(part)]
        self.problem.say(
            "" if data is None or data.obstacle else obstacle(recipe.method, data) or "\n".join(warnings)
        )
        self.effort.refresh()
        self.form.show_settings(recipe.settings, without=method.effort)
        self.holdout.show_settings(project.holdout)
        self._name_settings(preset, [name for name in changes if name != effort_setting(recipe)])
        choices = self.target, self.score_on.choice, self.method, self.effort.slider, self.settings.toggle
        stops = *choices, self.preset, self.seed, *self.form.tab_stops, *self.holdout.tab_stops
        for first, second in pairwise(stops):
            self.setTabOrder(first, second)
        with QSignalBlocker(self.seed):
            self.seed.setValue(recipe.seed)
        note = ""
        if not method.holds_out:
            note = method.score.note if method.score else "All rows train, so there is no score."
        elif data is not None and data.test is not None and project.holdout.holdout:
            note = f"Its own {np.count_nonzero(data.test):,} test rows are held out, unless the share is 0."
        self.holdout_note.say(note)
        self.holdout.setVisible(method.holds_out)

    def _name_settings(self, preset: str, changes: list[str]) -> None:
        """What is folded away must not act unseen."""
        project = self.state.project
        count = len(changes) + len(project.holdout.departures()[1])
        notes = [preset] * (preset != "default") + [f"{count} changed"] * bool(count)
        notes += [f"seed {project.recipe.seed}"] * bool(project.recipe.seed)
        self.settings.toggle.setText(f"Settings: {', '.join(notes)}" if notes else "Settings")

    def _choose_method(self, index: int) -> None:
        method, recipe = method_for(self._keys[index]), self.state.project.recipe
        if method.unavailable:
            self.state.complain(method.unavailable)
            self._show_recipe()
        elif method is not recipe.method:
            preset = recipe.settings.departures()[0]
            self.state.set_recipe(Recipe(method, method.settings.preset(preset), recipe.seed))

    def _choose_preset(self, preset: str) -> None:
        data, recipe = self.state.data, self.state.project.recipe
        if data is not None and (changed := with_preset(data, preset)) is not data:
            self.state.edit(changed)
        self._change_settings(recipe.method.settings.preset(preset))

    def _change_settings(self, settings: Settings) -> None:
        self.state.set_recipe(replace(self.state.project.recipe, settings=settings))

    def _change_holdout(self, holdout: Holdout) -> None:
        self.state.set_recipe(self.state.project.recipe, holdout)
