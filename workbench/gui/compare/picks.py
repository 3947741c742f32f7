"""A card that lists only what takes part in a comparison, with a menu to add more."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from workbench.gui.icons import icon
from workbench.gui.widgets import Card, Text, column, icon_button, named, no_mnemonic, panel, row, tip

T = TypeVar("T", covariant=True)


class Entry(NamedTuple, Generic[T]):
    key: object  # it is remembered under this, whatever its text becomes
    text: str
    help: str
    value: T


class Picks(Card, Generic[T]):
    changed = Signal()

    def __init__(self, title: str, commands: Mapping[str, Callable[[], object]] | None = None) -> None:
        super().__init__()
        self.keys: list[object] = []
        self.edited = False  # by the user, whose choice a suggestion then leaves alone
        self.entries: dict[object, Entry[T]] = {}
        self.reasons: Mapping[object, str] = {}
        self.lines: dict[object, QWidget] = {}
        self._groups: Mapping[str, Sequence[Entry[T]]] = {}
        self._drawn: object = None
        self._commands = commands or {}
        self.menu = QMenu(self, toolTipsVisible=True)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.add = named(QPushButton(icon("plus"), "Add"), f"Add to {title}")
        self.add.clicked.connect(lambda: self.menu.popup(self.add.mapToGlobal(self.add.rect().bottomLeft())))
        self._list = column()
        self.setLayout(column(row((Text(title, "bold"), 1), self.add), self._list, None, margin=12))

    @property
    def chosen(self) -> list[Entry[T]]:
        return [self.entries[key] for key in self.keys if key in self.entries]

    def fill(self, groups: Mapping[str, Sequence[Entry[T]]], suggested: Sequence[object]) -> None:
        """A group without a title goes in the menu itself."""
        self._groups = groups
        self.entries = {entry.key: entry for entries in groups.values() for entry in entries}
        if not self.edited:
            self.keys = list(suggested)
        self._draw()

    def grey(self, reasons: Mapping[object, str]) -> None:
        """An entry with a reason takes no part, and returns when the reason goes."""
        self.reasons = reasons
        self._draw()

    def toggle(self, key: object) -> None:
        self.keys = [each for each in self.keys if each != key] if key in self.keys else [*self.keys, key]
        self.edited = True
        self.add.setFocus()  # its own line may be about to go
        self._draw()
        self.changed.emit()

    def _draw(self) -> None:
        shown = [(e.key, e.text, e.help, self.reasons.get(e.key, "")) for e in self.chosen]
        if shown == self._drawn:
            return
        for line in self.lines.values():
            line.hide()
            line.deleteLater()
        self._drawn, self.lines, before = shown, {}, self.add
        for key, text, help, reason in shown:
            name, note = Text(text, "faint" if reason else "plain"), Text(reason or help, "small")
            words = column(name, note)
            words.setSpacing(0)
            for label in (name, note):  # so that a long file name cannot widen the card
                label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
                label.setWordWrap(True)
            remove = icon_button("x", f"Leave out {text}", partial(self.toggle, key))
            self.lines[key] = panel(row((words, 1), remove))
            self._list.addWidget(self.lines[key])
            QWidget.setTabOrder(before, remove)
            before = remove  # type: ignore[assignment]

    def _fill_menu(self) -> None:
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        self.menu.clear()
        for title, entries in self._groups.items():
            if not (left := [entry for entry in entries if entry.key not in self.keys]):
                continue
            menu = self.menu.addMenu(title) if title else self.menu
            menu.setToolTipsVisible(True)
            for entry in left:
                action = menu.addAction(no_mnemonic(entry.text))
                action.triggered.connect(lambda _=False, key=entry.key: self.toggle(key))
                action.setEnabled(not (reason := self.reasons.get(entry.key, "")))
                action.setToolTip(tip(reason or entry.help))
        self.menu.addSeparator()
        for text, command in self._commands.items():
            self.menu.addAction(text).triggered.connect(lambda _=False, command=command: command())
