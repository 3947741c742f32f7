"""Which of several targets the tabs show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.gui.forms import Choice
from workbench.gui.state import State
from workbench.gui.widgets import Text, row


class TargetChooser(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.choice = Choice(14, "Target shown", "The target whose curves, score and plots are shown.")
        self.choice.activated.connect(state.show_target)
        self.setLayout(row(Text("Show target", wrap=False), self.choice))
        self.setContentsMargins(0, 0, 6, 0)
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._wanted = False
        state.model_changed.connect(self._refresh)

    def set_wanted(self, wanted: bool) -> None:
        """Whether the present tab shows a run or a model at all."""
        self._wanted = wanted
        self._refresh()

    def _refresh(self) -> None:
        project = self.state.project
        names = project.targets
        self.choice.clear()
        self.choice.addItems(names)
        self.choice.setCurrentIndex(project.shown)
        self.setVisible(self._wanted and len(names) > 1)
