"""Small widgets that every part of the window shares. Qt reads most text as markup; these do not."""

import html
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QTableView,
    QTabWidget,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from workbench.errors import worded
from workbench.gui.copying import make_copyable
from workbench.gui.icons import icon
from workbench.gui.theme import Look, font_for
from workbench.tables.reading.options import ReadOptions

W = TypeVar("W", bound=QWidget)
_ROLES = dict.fromkeys(("faint", "small"), QPalette.ColorRole.PlaceholderText)
_ROLES["problem"] = QPalette.ColorRole.BrightText
_CONTROLS = {
    "target": "Predict",
    "inputs": "Columns",
    "group": "Score on",
    "time": "Score on",
    "pictures_of": "Pictures of",
    "name": "People",
    "remove": "People",
} | dict.fromkeys(("hard", "noise", "input", "ignore"), "Role")


def with_labels(text: str) -> str:
    """Names the control of each option that a message has."""
    return worded(
        text, lambda option: f"see “{_CONTROLS.get(option.name) or ReadOptions.params()[option.name].label}”"
    )


class Text(QLabel):
    """Plain text."""

    def __init__(self, text: str = "", look: Look = "plain", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)
        if look in _ROLES:
            self.setForegroundRole(_ROLES[look])
        self.setFont(font_for(look))

    def say(self, text: str) -> None:
        """Show a message, and take no room when it is empty."""
        self.setText(with_labels(text))
        self.setVisible(bool(text))


class Counter(Text):
    """One line that changes often. Its size is fixed, or each change would lay out and repaint the window."""

    def __init__(self) -> None:
        super().__init__(wrap=False)

    def setText(self, text: str) -> None:
        metrics = self.fontMetrics()
        needed, spare = metrics.horizontalAdvance(text) + 2, metrics.horizontalAdvance("00")
        if not needed <= self.maximumWidth() <= needed + 2 * spare:
            self.setFixedSize(needed + spare, metrics.height())
        super().setText(text)


class Placeholder(Text):
    """Says what to do, where there is nothing to show yet, below the icon named `picture`."""

    def __init__(self, text: str = "", picture: str = "") -> None:
        super().__init__(text, "faint")
        self._icon = picture
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setMargin(24)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        top = (self.height() - self.heightForWidth(self.width())) // 2 - 44
        if self._icon and top > 0:
            with QPainter(self) as painter:
                icon(f"{self._icon}-light", "accent").paint(painter, self.width() // 2 - 28, top, 56, 56)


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


class Card(QFrame):
    """A rounded sheet of paper."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        if layout is not None:
            self.setLayout(layout)


class Banner(QFrame):
    """A question that waits, with a button for each answer, and blocks nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.text = Text()
        self.buttons: list[QPushButton] = []
        self._row = row((self.text, 1), margin=6)
        self.setLayout(self._row)
        self.hide()

    def ask(self, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        self.buttons = [button(no_mnemonic(text[:30]), action) for text, action in answers.items()]
        for new in self.buttons:
            self._row.addWidget(new)
        self.text.setText(question)
        self.show()


class Notes(QPlainTextEdit):
    """A few remarks, as high as they need up to a limit, and hidden while there are none."""

    def __init__(self, name: str, most_lines: int = 5) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        named(self, name)
        self._most = most_lines
        self.document().documentLayout().documentSizeChanged.connect(
            self._fit, Qt.ConnectionType.QueuedConnection
        )

    def show_notes(self, texts: Sequence[str]) -> None:
        self.setPlainText("\n".join("• " * (len(texts) > 1) + with_labels(text) for text in texts))
        self.setVisible(bool(texts))
        self._fit()

    def _fit(self) -> None:
        lines = min(self._most, round(self.document().size().height()))  # a plain text's height is in lines
        self.setFixedHeight(self.fontMetrics().lineSpacing() * max(1, lines) + 14)


class Disclosure(QWidget):
    """A heading that shows and hides `body`."""

    def __init__(self, title: str, body: QWidget) -> None:
        super().__init__()
        self.body = body
        self.toggle = QToolButton(autoRaise=True)
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._show_body)
        self.setLayout(column(self.toggle, body))
        self._show_body(False)

    def _show_body(self, shown: bool) -> None:
        self.body.setVisible(shown)
        self.toggle.setIcon(icon("caret-down" if shown else "caret-right", "faint"))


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


def scrolled(layout: QLayout, framed: bool = False) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(panel(layout))
    if not framed:
        area.setFrameShape(QFrame.Shape.NoFrame)
    return area


def stacked(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


def tabbed(pages: Mapping[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.tabBar().setDrawBase(False)
    tabs.tabBar().setExpanding(False)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def set_tab_visible(tabs: QTabWidget, index: int, visible: bool) -> None:
    """In Qt, a call that changes nothing cancels the new layout that an earlier one asked for."""
    if tabs.isTabVisible(index) != visible:
        tabs.setTabVisible(index, visible)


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


def primary(widget: W) -> W:
    """Give the accent colour to the one button of a page that most people want."""
    widget.setProperty("primary", True)
    return widget


def icon_button(picture: str, name: str, action: Callable[[], object], help: str = "") -> QToolButton:
    """A button that shows only an icon."""
    result = named(QToolButton(autoRaise=True), name, help or name)
    result.setIcon(icon(picture, "faint"))
    result.clicked.connect(lambda: action())
    return result


def named(widget: W, name: str, help: str = "") -> W:
    """`name` is what a screen reader says, and `help` the tool tip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help))
    return widget


def notes_box(name: str) -> QPlainTextEdit:
    return named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), name)


def flat_list(name: str) -> QTreeWidget:
    """A list with columns."""
    tree = named(QTreeWidget(), name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setAllColumnsShowFocus(True)
    make_copyable(tree)
    return tree


def style_table(table: QTableView, name: str) -> None:
    """What all the window's tables share. Tab leaves a table, since the arrows move within it."""
    table.setAccessibleName(name)
    table.setTabKeyNavigation(False)
    table.setWordWrap(False)
    for header in (table.horizontalHeader(), table.verticalHeader()):
        header.setHighlightSections(False)
    make_copyable(table)


def tip(text: str) -> str:
    """`text` as a tool tip that wraps and is not read as markup."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def no_mnemonic(text: str) -> str:
    """A user's text for a button, tab or menu, where `&` would mark a shortcut."""
    return text.replace("&", "&&")
