"""What the Train tab asks of the pictures beside its curves."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from workbench.gui.state import State
from workbench.methods.contract import Generation
from workbench.model.ensemble import Ensemble
from workbench.project.run import Run


@dataclass(frozen=True)
class Frame:
    """One moment of a run, live or replayed."""

    run: Run
    ensemble: Ensemble
    generation: Generation | None  # a run that was opened from a file has only its kept ensemble
    live: bool  # whether more frames follow at once, so that drawing must be quick


class RunView(QWidget):
    title = ""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state

    def suits(self, frame: Frame) -> bool:
        raise NotImplementedError

    def show_frame(self, frame: Frame) -> None:
        """Called only while the view is visible and suits the frame; about once a second at full speed."""
        raise NotImplementedError
