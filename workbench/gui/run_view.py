"""What the Train tab asks of the pictures beside its curves, and how a method's own views are made."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from workbench.gui.state import State
from workbench.methods.contract import Generation
from workbench.model.ensemble import Ensemble
from workbench.project.run import Run

W = TypeVar("W", bound=QWidget)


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
        return True

    def show_frame(self, frame: Frame) -> None:
        """Called only while the view is visible and suits the frame; about once a second at full speed."""
        raise NotImplementedError


def declared_view(name: str, kind: type[W], state: State) -> W | None:
    """The view that a method names, if any. A broken one is reported, and the tab does without it."""
    try:
        view = resolve_name(name)(state) if name else None
        if view is None or isinstance(view, kind):
            return view
        raise TypeError(f"it is not a {kind.__name__}")
    except (Exception, SystemExit) as error:
        state.complain(f"The view {name} cannot be shown: {error}")
        return None
