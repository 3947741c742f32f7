"""Save predictions, from this tab or from Explore."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.evaluation.multi_target import AnyPredicted
from workbench.export.columns import KINDS, save_columns
from workbench.gui.dialogs import ask_save
from workbench.gui.state import State


def save_prediction(
    parent: QWidget, state: State, prediction: AnyPredicted | None, inputs: Sequence[Path] = ()
) -> None:
    if prediction is None:
        return
    stem = f"{Path(prediction.table.name).stem}-predicted"
    if path := ask_save(parent, "Save the predictions", stem, KINDS, inputs):
        state.jobs.start(
            "Saving the predictions",
            lambda progress: save_columns(prediction.columns, path, progress),
            lambda _: state.say(f"Saved the predictions to {path}."),
        )
