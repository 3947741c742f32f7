"""Asking the user: for files, for an answer, or in a dialog of one's own."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from workbench.atomic import PathLike, check_not_input, ending
from workbench.errors import FileError
from workbench.gui import preferences

Button = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    """Show it with `open()`. It deletes itself when it closes."""

    def __init__(self, parent: QWidget, title: str, confirm: Button = Button.Ok) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(confirm | Button.Cancel)
        self.buttons.rejected.connect(self.reject)
        self.confirm = self.buttons.button(confirm)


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

    Another ending is refused, and so is a file that the window's work was read from, or among `inputs`.
    """
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    start = Path(preferences.folder()) / stem.replace("/", "-").replace("\\", "-")
    if ending(start) not in ("", *kinds):  # a stem such as breast.cancer
        start = start.with_name(start.name + next(iter(kinds)))
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(filters))
    if not name:
        return None
    path, buttons = Path(name), QMessageBox.StandardButton
    preferences.set_folder(path.parent)
    if ending(path) not in ("", *kinds):
        ask(parent, f"{path.name} was not saved. The name must end in {' or '.join(kinds)}.", buttons.Ok)
        return None
    if not ending(path):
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
