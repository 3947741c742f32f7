"""Enrol and remove people, and compare two pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QInputDialog, QMenu, QPushButton, QWidget

from workbench.gui.dialogs import ask_folder, ask_open
from workbench.gui.jobs import Latest
from workbench.gui.pictures.painting import PictureBox
from workbench.gui.state import State
from workbench.gui.widgets import Text, button, column, row
from workbench.model.model import Model
from workbench.pictures.enrolment import Verified, changed, newcomers, verify
from workbench.pictures.folder import load_many, load_pair
from workbench.pictures.image_set import ImageSet
from workbench.pictures.reading import SUFFIXES
from workbench.progress import Progress
from workbench.text import counted, listed

_PATTERNS = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
PICTURE_FILES = f"Pictures ({_PATTERNS});;All files (*)"


class PeopleButton(QPushButton):
    """The changed model takes the place of the run's, as an opened model does."""

    def __init__(self, state: State) -> None:
        super().__init__("People")
        self.state = state
        self.enrolled: list[ImageSet] = []  # the latest first, for portraits
        self.setToolTip("Enrol or remove people without training again.")
        menu = QMenu(self)
        menu.addAction("Enrol a person from &pictures…", self._ask_pictures)
        menu.addAction("Enrol everyone in a &folder…", self._ask_folder)
        menu.addAction("&Remove a person…", self._ask_removal)
        self.setMenu(menu)

    def change(self, paths: Sequence[Path] = (), name: str = "", removed: Sequence[str] = ()) -> None:
        if (model := self.state.project.model) is None:
            return

        def work(progress: Progress) -> tuple[Model, ImageSet | None]:
            images = newcomers(model, load_many(paths, progress), name) if paths else None
            return changed(model, images, removed, progress), images

        def take(outcome: tuple[Model, ImageSet | None]) -> None:
            after, images = outcome
            if self.state.project.model is not model:
                self.state.complain("The model changed meanwhile. Try again.")
                return
            self.enrolled[:0] = [images] if images else []
            self.state.project.modified = True
            self.state.open_model(after)
            done = f"Enrolled {listed(list(images.people))}." if images else f"Removed {listed(removed)}."
            skipped = f" Skipped {counted(len(images.skipped), 'file')}." if images and images.skipped else ""
            people = counted(len(after.classes_), "person", "people")
            self.state.say(f"{done}{skipped} The model now has {people}; Export saves it.")

        self.state.jobs.start("Enrolling" if paths else "Removing", work, take, self.state.complain)

    def _ask_pictures(self) -> None:
        if paths := ask_open(self, "Pictures of the new person", PICTURE_FILES):
            name, given = QInputDialog.getText(self, "Enrol a person", "Name:", text=paths[0].parent.name)
            if given:
                self.change(paths, name)

    def _ask_folder(self) -> None:
        if folder := ask_folder(self, "A folder of new people"):
            self.change([folder])

    def _ask_removal(self) -> None:
        if model := self.state.project.model:
            people = model.schema.target.labels
            name, given = QInputDialog.getItem(self, "Remove a person", "Person:", people, editable=False)
            if given:
                self.change(removed=[name])


class VerifyDialog(QDialog):
    def __init__(self, parent: QWidget, state: State, model: Model) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare two pictures")
        self.model = model
        self.paths: list[Path | None] = [None, None]
        self._comparing = Latest(state.jobs)
        self.finished.connect(self._comparing.cancel)
        names = "First picture", "Second picture"
        self.boxes = [PictureBox(name, 200, 220) for name in names]
        sides = []
        for side, (name, box) in enumerate(zip(names, self.boxes, strict=True)):
            box.show_pixels(None, "No picture yet.")
            sides.append((column((box, 1), button(f"{name}…", partial(self._ask, side))), 1))
        self.mirror = QCheckBox("Also try the second one mirrored")
        self.mirror.toggled.connect(lambda: self._compare())
        self.verdict, self.reason = (
            Text(look="bold"),
            Text("Open two pictures. The model need not know the person."),
        )
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        self.setLayout(
            column((row(*sides), 1), self.verdict, self.reason, row(self.mirror, close), margin=10)
        )

    def open_path(self, side: int, path: Path) -> None:
        self.paths[side] = path
        self._compare()

    def _ask(self, side: int) -> None:
        for place, path in zip((side, 1 - side), ask_open(self, "A picture", PICTURE_FILES), strict=False):
            self.open_path(place, path)

    def _compare(self) -> None:
        paths, mirror = {side: path for side, path in enumerate(self.paths) if path}, self.mirror.isChecked()

        def work(progress: Progress) -> tuple[ImageSet, Verified | None]:
            images = load_pair(*paths.values())
            return images, verify(self.model, images, mirror, progress) if len(images) == 2 else None

        def show(outcome: tuple[ImageSet, Verified | None]) -> None:
            images, found = outcome
            for side, picture in zip(paths, images.pictures, strict=True):
                self.boxes[side].show_pixels(picture.pixels)
            if found:
                self.verdict.setText(found.verdict.capitalize())
                self.reason.say(
                    f"Similarity {found.similarity:.3f}{', mirrored' * found.mirrored}. {found.note}"
                )

        self.verdict.clear()
        self._comparing.start("", work, show, self.reason.say)
