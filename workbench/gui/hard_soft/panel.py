"""The panel beside the table, in which samples are marked hard or soft."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QFormLayout, QLineEdit, QPushButton

from workbench.errors import WorkbenchError
from workbench.evaluation.suggesting import suggestion_obstacle
from workbench.export.columns import KINDS
from workbench.export.marked_table import save_marked_table
from workbench.gui.dialogs import Dialog, ask_open, ask_save
from workbench.gui.forms import Choice
from workbench.gui.hard_soft.scatter import Scatter
from workbench.gui.hard_soft.suggesting import suggest_button
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, button, column, named, row, scrolled, tip
from workbench.tables.dataset import Dataset
from workbench.tables.hard_samples import (
    add_sample,
    hard_flags,
    is_same_file,
    join_files,
    mark,
    remove_rows,
    used_columns,
)
from workbench.tables.levels import soft_sizes
from workbench.tables.noise import with_noise, with_noise_level
from workbench.text import as_typed, listed

_NOISE_HELP = "A hard sample's standard deviation, in the target's units. Left empty, it is inferred."


class MarkingPanel(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed, state.rows_selected, state.recipe_changed, state.model_changed)
        self.state = state
        self.scatter = Scatter(state)
        self.axes = Choice(10, "Column across"), Choice(10, "Column up")
        self._offered: object = None
        for choice in self.axes:
            choice.activated.connect(self.invalidate)
        self.mark_hard = button("Mark &hard", partial(self._mark, True), "The selected rows are true.")
        self.mark_soft = button("Mark s&oft", partial(self._mark, False), "The selected rows may be biased.")
        self.remove = button(
            "Remove rows", self._remove, "Take the selected rows out. The file is not changed."
        )
        self.type_in = button("Type a hard sample…", self._ask_sample, "Add a row of true values.")
        self.click_in = QPushButton("Add or move points")
        self.click_in.setCheckable(True)
        self.click_in.setToolTip(
            tip(
                "With one input plotted against the target, a click adds a hard sample, and a drag moves one."
            )
        )
        self.click_in.toggled.connect(self._set_adding)
        self.open_file = button(
            "Hard samples from a file…", self._ask_file, "Add another table's rows as hard samples."
        )
        self.open_level = button(
            "Next fidelity from a file…",
            partial(self._ask_file, False),
            "Add another table's rows as soft samples, of a higher fidelity than those so far.",
        )
        self.save = button(
            "Save marked table…", self._save, "Write the table, with its hard flags, to open again."
        )
        self.noise = named(QLineEdit(), "Noise", _NOISE_HELP)
        self.noise.editingFinished.connect(self._state_noise)
        self.suggest = suggest_button(self, state)
        self.status = Text()
        self.setLayout(
            column(
                row(Text("Across"), (self.axes[0], 1), Text("Up"), (self.axes[1], 1)),
                (self.scatter, 1),
                self.status,
                row(self.mark_hard, self.mark_soft, self.remove),
                row(self.type_in, self.click_in, self.save),
                row(self.open_file, self.open_level),
                row(Text("Noise", wrap=False), (self.noise, 1), self.suggest),
            )
        )

    @property
    def data(self) -> Dataset:
        assert isinstance(self.state.data, Dataset)
        return self.state.data

    def refresh(self) -> None:
        self.setEnabled(self.state.table is not None)
        if not self.isEnabled():
            self.scatter.show_nothing("Open a table to plot its rows, and to mark hard samples.")
            return
        data, selected = self.data, self.state.rows
        self._offer_axes(data)
        self.scatter.show_data(data, (self.axes[0].currentIndex(), self.axes[1].currentIndex()))
        hard = hard_flags(data)
        self.mark_hard.setEnabled(not hard[selected].all())
        self.mark_soft.setEnabled(bool(hard[selected].any()))
        self.remove.setEnabled(bool(len(selected)))
        self.click_in.setEnabled(self.scatter.editable)
        self.click_in.setChecked(self.click_in.isChecked() and self.scatter.editable)
        self.save.setEnabled(data.hard is not None)
        self.suggest.setEnabled(not suggestion_obstacle(data))
        stated = [data.table.names[index] for index in data.having("noise")]
        self.noise.setEnabled(not stated)
        self.noise.setPlaceholderText(f"in the column {stated[0]}" if stated else "inferred; 0 means exact")
        self.noise.setText("" if data.noise_level is None else as_typed(data.noise_level))
        if data.levels is not None:
            sizes = "; ".join(f"{size:,}" for size in soft_sizes(data.levels))
            status = f"{hard.sum():,} hard samples. Soft ones, by rising fidelity: {sizes}."
        elif hard.any():
            status = f"{hard.sum():,} hard and {(~hard).sum():,} soft samples."
        else:
            status = "If a few rows are true (hard) and the rest simulated or doubtful (soft), mark them."
        self.status.setText(status + f" {len(selected):,} selected." * bool(len(selected)))

    def join(self, paths: list[Path], hard: bool = True) -> None:
        """Add the rows of other files as hard samples, or as the next level of soft ones."""
        data, kind = self.data, "hard" if hard else "soft"

        def done(joined: Dataset) -> None:
            if self.state.data is not data:
                self.state.complain("The table changed while the file was being read. Open it again.")
                return
            self.state.edit(with_noise(joined, ""))
            files = joined.hard_files.items()
            added = sum(own.sum() for name, own in files if any(is_same_file(name, path) for path in paths))
            gone = len(data) + added - len(joined)
            instead = f", in place of the {gone:,} that were read before" * bool(gone)
            self.state.say(f"Added {added:,} {kind} samples{instead}.")

        self.state.jobs.start(f"Reading {kind} samples", partial(join_files, data, paths, hard=hard), done)

    def _offer_axes(self, data: Dataset) -> None:
        """The first input against the target, until the user chooses otherwise."""
        inputs = data.inputs
        first = next((index for index in inputs if data.kinds[index] == "numeric"), min(inputs, default=0))
        usual = first, max(data.having("target"), default=len(data.roles) - 1)
        if "hard" in data.roles and data.kinds[usual[1]] == "categorical":  # which then colours the points
            usual = first, next((j for j in inputs if j != first and data.kinds[j] == "numeric"), usual[1])
        if self._offered != (offered := (data.name, data.table.names, usual)):
            self._offered = offered
            for choice, index in zip(self.axes, usual, strict=True):
                choice.clear()
                choice.addItems(data.table.names)
                choice.setCurrentIndex(index)

    def _set_adding(self, adding: bool) -> None:
        self.scatter.adding = adding
        self.invalidate()
        self.scatter.canvas.widget.setCursor(
            Qt.CursorShape.CrossCursor if adding else Qt.CursorShape.ArrowCursor
        )

    def _state_noise(self) -> None:
        if self.noise.isModified():
            self.noise.setModified(False)
            try:
                self.state.edit(with_noise_level(self.data, self.noise.text()))
            except WorkbenchError as error:
                self.state.complain(str(error))
                self.invalidate()

    def _mark(self, hard: bool) -> None:
        self.state.edit(mark(self.data, self.state.rows, hard))

    def _remove(self) -> None:
        try:
            data = remove_rows(self.data, self.state.rows)
        except WorkbenchError as error:
            self.state.complain(str(error))
        else:
            self.state.select_rows(self.state.rows[:0])  # or the rows that move up would be selected
            self.state.edit(data)

    def _ask_sample(self) -> None:
        def added(data: Dataset) -> None:
            self.state.edit(data)
            self.state.select_rows(np.array([len(data) - 1]))

        SampleDialog(self, self.data, added).open()

    def _ask_file(self, hard: bool = True) -> None:
        paths = ask_open(self, "Open hard samples" if hard else "Open the next level of fidelity")
        if len(paths) > 1 and not hard:
            self.state.complain("Open one level's file at a time, by rising fidelity.")
        elif paths:
            self.join(paths, hard)

    def _save(self) -> None:
        data = self.data
        if path := ask_save(self, "Save the marked table", f"{Path(data.name).stem} marked", KINDS):
            self.state.jobs.start(
                "Saving the marked table",
                partial(save_marked_table, data, path),
                lambda _: self.state.say(f"Saved {path.name}. It opens again with the same hard flags."),
            )


class SampleDialog(Dialog):
    """Asks for each input and the target, and stays open until they make a sample."""

    def __init__(self, parent: View, data: Dataset, added: Callable[[Dataset], object]) -> None:
        super().__init__(parent, "Add a hard sample")
        self._data, self._added = data, added
        self.boxes = {
            index: named(QLineEdit(), data.table.names[index])
            for index in used_columns(data) + data.having("noise")
        }
        form = QFormLayout()
        for index, box in self.boxes.items():
            if data.kinds[index] == "categorical":
                labels = data.table.columns[index].categories[0]
                box.setCompleter(QCompleter(list(labels), box))
                box.setPlaceholderText(listed(labels, 3))
            form.addRow(Text(data.table.names[index]), box)
        scroll = scrolled(form, framed=True)
        self.problem = Text(look="problem")
        self.buttons.accepted.connect(self.accept)
        self.setLayout(column((scroll, 1), self.problem, self.buttons, margin=8))
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def accept(self) -> None:
        try:
            data = add_sample(self._data, {index: box.text() for index, box in self.boxes.items()})
        except WorkbenchError as error:
            self.problem.say(str(error))
        else:
            self._added(data)
            super().accept()
