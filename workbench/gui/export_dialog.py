"""Export: choose a format by who it is for and how large it will be, and then a file."""

from pathlib import Path

from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from workbench.errors import FileError
from workbench.gui.dialogs import Dialog, ask_save
from workbench.gui.state import State
from workbench.gui.widgets import Text, column, primary
from workbench.model.multi_target import AnyModel
from workbench.project.multi_target import lacking
from workbench.saving import FORMATS, disclosure, estimated_size, export_model
from workbench.text import rounded


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, state: State, model: AnyModel) -> None:
        super().__init__(parent, "Export")
        self.state, self.model = state, model
        run = state.project.selected_whole
        self._stem = f"{Path(run.data.name).stem}-{run.recipe.method.key}-{run.number}" if run else "model"
        self._what = f"run {run.label}" if run else "the model"
        if run and run.parts[0].scores:
            self._what = (
                f"the {'refitted' if run.parts[0].refitted_model else 'scored'} model of {self._what}"
            )
        self._lacking = f" {lacking(run)}".rstrip() if run else ""
        self.choices = {key: QRadioButton(f"{form.name} ({key})") for key, form in FORMATS.items()}
        self.sizes = {key: Text("…", "faint", wrap=False) for key in FORMATS}
        self.remarks = {key: Text(form.audience, "faint") for key, form in FORMATS.items()}
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        grid.setVerticalSpacing(2)
        for at, (key, choice) in enumerate(self.choices.items()):
            choice.setAccessibleDescription(FORMATS[key].audience)
            self.remarks[key].setContentsMargins(24, 0, 0, 10)
            grid.addWidget(choice, 2 * at, 0)
            grid.addWidget(self.sizes[key], 2 * at, 1)
            grid.addWidget(self.remarks[key], 2 * at + 1, 0, 1, 2)
        next(iter(self.choices.values())).setChecked(True)
        primary(self.confirm).setText("Export…")
        self.buttons.accepted.connect(self._export)
        self.holds = Text()
        self.setLayout(
            column(Text(f"Export {self._what}", "heading"), grid, self.holds, self.buttons, margin=18)
        )
        self.holds.say(disclosure(model))
        self.setMinimumWidth(640)
        job = state.jobs.start("", lambda _: _sizes(model), self._show_sizes)
        self.finished.connect(lambda: job.cancel())

    def _show_sizes(self, sizes: dict[str, float | str]) -> None:
        for key, size in sizes.items():
            self.sizes[key].setText("" if isinstance(size, str) else f"about {_in_bytes(size)}")
            if isinstance(size, str):
                self.remarks[key].setText(size)
                self.choices[key].setEnabled(False)
        self.adjustSize()

    def _export(self) -> None:
        # The chosen format comes first, but any other ending that is typed chooses its own.
        keys = sorted(FORMATS, key=lambda key: not self.choices[key].isChecked())
        kinds = {key: FORMATS[key].name for key in keys}
        if path := ask_save(self, f"Export {self._what}", self._stem + keys[0], kinds):
            state, model, done = self.state, self.model, f"Exported {self._what} to {path}.{self._lacking}"
            self.accept()
            state.jobs.start(
                "Exporting",
                lambda control: export_model(model, path, control),
                lambda note: state.say(f"{done} {note}".strip()),
            )


def _sizes(model: AnyModel) -> dict[str, float | str]:
    """For each format the bytes, or why it cannot hold the model."""
    sizes: dict[str, float | str] = {}
    for suffix in FORMATS:
        try:
            sizes[suffix] = estimated_size(model, suffix)
        except FileError as error:
            sizes[suffix] = str(error)
    return sizes


def _in_bytes(size: float) -> str:
    return f"{rounded(size / 1e6, 2)} MB" if size >= 1e6 else f"{rounded(float(f'{size / 1e3:.2g}'))} kB"
