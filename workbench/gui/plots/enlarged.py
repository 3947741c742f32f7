"""A cover over the window's contents, which holds one plot."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMainWindow, QToolButton, QWidget

from workbench.gui.widgets import column


class Enlarged(QWidget):
    def __init__(self, owner: QWidget, content: QWidget, put_back: Callable[[], None]) -> None:
        window = owner.window()
        super().__init__(window)
        self._covered = (isinstance(window, QMainWindow) and window.centralWidget()) or window
        self._put_back = put_back
        self.setAutoFillBackground(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setLayout(column(content, margin=10))
        self._covered.installEventFilter(self)
        owner.destroyed.connect(self.deleteLater)
        self._fit()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            self._fit()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._put_back()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab must not lead to what is covered."""
        stops = [each for each in self.findChildren(QToolButton) if each.isVisible() and each.isEnabled()]
        at = next((at for at, each in enumerate(stops) if each.hasFocus()), 0)
        if stops:  # Qt also asks as the plot leaves
            stops[(at + (1 if forward else -1)) % len(stops)].setFocus()
        return bool(stops)

    def _fit(self) -> None:
        self.setGeometry(self._covered.rect() if self._covered.isWindow() else self._covered.geometry())
