"""Small widgets that every part of the window shares. Qt reads most text as markup; these do not."""

import html
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from PySide6.QtCore import QObject, Qt, SignalInstance
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from workbench.atomic import PathLike, check_not_input
from workbench.errors import FileError, worded
from workbench.gui import preferences
from workbench.tables.reading.options import ReadOptions

_ROLES = {"faint": QPalette.ColorRole.PlaceholderText, "problem": QPalette.ColorRole.BrightText}
_CONTROLS = {"target": "Target", "inputs": "Columns"} | dict.fromkeys(("hard", "input", "ignore"), "Role")


def with_labels(text: str) -> str:
    """Names the control of each option that a message has."""
    return worded(
        text, lambda option: f"see “{_CONTROLS.get(option.name) or ReadOptions.params()[option.name].label}”"
    )


class Text(QLabel):
    """Plain text that wraps."""

    def __init__(self, text: str = "", look: Literal["plain", "bold", "faint", "problem"] = "plain") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setText(text)
        if look in _ROLES:
            self.setForegroundRole(_ROLES[look])
        if look == "bold":
            font = self.font()
            font.setBold(True)
            self.setFont(font)

    def say(self, text: str) -> None:
        """Show a message, and take no room when it is empty."""
        self.setText(with_labels(text))
        self.setVisible(bool(text))


class Counter(Text):
    """One line that changes often. Its size is fixed, or each change would lay out and repaint the window."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(False)

    def setText(self, text: str) -> None:
        metrics = self.fontMetrics()
        needed, spare = metrics.horizontalAdvance(text) + 2, metrics.horizontalAdvance("00")
        if not needed <= self.maximumWidth() <= needed + 2 * spare:
            self.setFixedSize(needed + spare, metrics.height())
        super().setText(text)


class Placeholder(Text):
    """Says what to do, where there is nothing to show yet."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, "faint")
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setMargin(24)


class View(QWidget):
    """A widget that redraws on some signals, and puts that off while it is hidden."""

    def __init__(self, *signals: SignalInstance) -> None:
        super().__init__()
        self._stale = True
        for signal in signals:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self.invalidate()


class Lazy(View):
    """Builds its content when it is first needed, so that the window need not wait for it."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build, self._column = build, column()
        self.setLayout(self._column)

    @cached_property
    def content(self) -> Any:
        widget = self._build()
        self._column.addWidget(widget)
        return widget

    def refresh(self) -> None:
        self.content.show()
        self._column.activate()


class Banner(QFrame):
    """A question that waits, with a button for each answer, and blocks nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.text = Text()
        self.buttons: list[QPushButton] = []
        self._row = row((self.text, 1), margin=6)
        self.setLayout(self._row)
        self.setFrameShape(QFrame.Shape.Box)
        self.setForegroundRole(QPalette.ColorRole.Highlight)
        self.text.setForegroundRole(QPalette.ColorRole.WindowText)
        self.hide()

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        self.buttons = [button(no_mnemonic(text[:30]), action) for text, action in answers.items()]
        for new in self.buttons:
            new.setForegroundRole(QPalette.ColorRole.ButtonText)
            self._row.addWidget(new)
        self.text.setText(question)
        self.show()


class Disclosure(QWidget):
    """A heading that shows and hides `body`."""

    def __init__(self, title: str, body: QWidget) -> None:
        super().__init__()
        self.body = body
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setAutoRaise(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._show_body)
        self.setLayout(column(self.toggle, body))
        self._show_body(False)

    def _show_body(self, shown: bool) -> None:
        self.body.setVisible(shown)
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)


Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*parts: Part, margin: int = 0) -> QBoxLayout:
    """A part may come with its stretch, as `(widget, 1)`. `None` is empty space."""
    return _filled(QHBoxLayout(), parts, margin)


def column(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def button(text: str, action: Callable[[], object], help: str = "") -> QPushButton:
    result = QPushButton(text)
    result.setToolTip(tip(help))
    result.clicked.connect(lambda: action())
    return result


def flat_list(name: str) -> QTreeWidget:
    """A list with columns."""
    tree = QTreeWidget()
    tree.setAccessibleName(name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setAllColumnsShowFocus(True)
    return tree


def tip(text: str) -> str:
    """`text` as a tool tip that wraps and is not read as markup."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def no_mnemonic(text: str) -> str:
    """A user's text for a button, tab or menu, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


@runtime_checkable
class HasInputs(Protocol):
    """A window that knows which files its work was read from."""

    def input_files(self) -> list[str]: ...


def ask_open(parent: QWidget, title: str, filters: str = "All files (*)") -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, preferences.folder(), filters)
    if names:
        preferences.set_folder(Path(names[0]).parent)
    return [Path(name) for name in names]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, preferences.folder())
    return Path(name) if name else None


def ask_save(
    parent: QWidget, title: str, stem: str, kinds: dict[str, str], inputs: Iterable[PathLike | None] = ()
) -> Path | None:
    """Where to save. `kinds` maps suffixes, as `.csv`, to descriptions; the path ends in one of them.

    It is never a file that the window's work was read from, nor one of the further `inputs`.
    """
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    start = Path(preferences.folder()) / stem.replace("/", "-").replace("\\", "-")
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path, buttons = Path(name), QMessageBox.StandardButton
    preferences.set_folder(path.parent)
    if path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
    try:
        check_not_input(path, [*inputs, *_inputs_around(parent)])
    except FileError as error:
        ask(parent, str(error), buttons.Ok)
        return None
    # The dialog checked the name as typed, so it has not asked about one with a suffix added.
    if path == Path(name) or not os.path.lexists(path):
        return path
    question = f"{path.name} already exists. Replace it?"
    return path if ask(parent, question, buttons.Yes | buttons.No) == buttons.Yes else None


def _inputs_around(part: QObject | None) -> list[str]:
    if isinstance(part, HasInputs):
        return part.input_files()
    return [] if part is None else _inputs_around(part.parent())


def ask(parent: QWidget, question: str, buttons: QMessageBox.StandardButton, save: str = "") -> int:
    """`save` is another text for the Save button."""
    box = QMessageBox(QMessageBox.Icon.Question, "Ensemble Workbench", question, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    if save:
        box.button(QMessageBox.StandardButton.Save).setText(save)
    answer = box.exec()
    box.deleteLater()
    return answer
