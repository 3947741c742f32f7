"""The Data tab for pictures: who is in each, which take part, and how they are described."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QPlainTextEdit, QRadioButton, QSpinBox

from workbench.gui.dialogs import ask_folder
from workbench.gui.forms import Choice
from workbench.gui.pictures.cropping import ask_crop
from workbench.gui.pictures.features import FeaturesView
from workbench.gui.pictures.painting import PictureBox
from workbench.gui.pictures.thumbnails import Thumbnails, standing
from workbench.gui.state import State
from workbench.gui.widgets import Card, Text, View, button, column, named, panel, row, set_tab_visible, tabbed
from workbench.pictures.folder import with_test
from workbench.pictures.grouping import GROUPINGS
from workbench.pictures.image_set import ImageSet
from workbench.pictures.reading import WHOLE
from workbench.pictures.subject import CLASSES, PEOPLE, SUBJECTS
from workbench.text import counted

_RANDOM, _FIRST, _FOLDER = range(3)  # the choices of split


class GalleryView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed)
        self.state = state
        self._only: list[int] | None = None  # the rows that another tab asked to see

        self.subjects = {key: QRadioButton(label) for key, label in SUBJECTS.items()}
        subjects = QButtonGroup(self)
        for key, choice in self.subjects.items():
            subjects.addButton(named(choice, f"Pictures of {SUBJECTS[key]}"))
            choice.clicked.connect(partial(self._choose_subject, key))
        self.about_subject, self._grouping_label = Text(look="faint"), Text(wrap=False)
        self.grouping = Choice(
            22, "Person from", "Where a picture's label is read from. This replaces your relabelling."
        )
        for key, label in GROUPINGS.items():
            self.grouping.addItem(label, key)
        self.grouping.activated.connect(self._regroup)
        self.split = Choice(
            15, "Train on", "The other pictures are held out, to score the model. For folds, use Compare."
        )
        self.split.activated.connect(self._resplit)
        self.first = named(QSpinBox(minimum=1, maximum=999, value=3), "Training pictures for each label")
        self.first.setKeyboardTracking(False)
        self.first.valueChanged.connect(self._resplit)
        self.notes, self.problem = Text(look="faint"), Text(look="problem")

        self.thumbnails = Thumbnails()
        self.thumbnails.picked.connect(lambda rows: state.select_rows(np.array(rows)))
        self.show_all = button("Show all pictures", self._show_all)
        self.preview = PictureBox("Selected picture", 120, 100)
        self.about = Text()
        self.person = named(QLineEdit(placeholderText="Person"), "Person in the selected pictures")
        self.person.returnPressed.connect(self._relabel)
        self.relabel = button("Relabel", self._relabel, "Give the selected pictures this label.")
        self.exclude = button(
            "Exclude", self._exclude, "Leave the selected pictures out, or take them back (Delete)."
        )
        self.mirror = button("Mirror", self._mirror, "Turn a left ear into a right one (M).")
        self.crop = button("Crop…", self._crop, "Keep one part of each selected picture (C).")
        for key, action in (("Del", self.exclude), ("M", self.mirror), ("C", self.crop)):
            QShortcut(
                QKeySequence(key), self.thumbnails, action.click, context=Qt.ShortcutContext.WidgetShortcut
            )
        self.edits = panel(
            column(row((self.person, 1), self.relabel), row(self.exclude, self.mirror, self.crop))
        )
        side = panel(column((self.preview, 1), self.about, self.edits))
        side.setFixedWidth(max(250, self.edits.sizeHint().width()))

        self.features = FeaturesView(state)
        self.skipped = named(QPlainTextEdit(readOnly=True), "Skipped files")
        gallery = panel(row((column(self.show_all, self.thumbnails), 1), side))
        self.pages = tabbed({"Gallery": gallery, "Features": self.features, "Skipped files": self.skipped})
        self.test = button("Test folder…", self._ask_test_folder, "Hold out the pictures of another folder.")
        training = Text("Train on", wrap=False), self.split, self.first, self.test
        head = row(self._grouping_label, (self.grouping, 1), *training, None)
        subject = row(Text("Pictures of", wrap=False), *self.subjects.values(), (self.about_subject, 1))
        self.setLayout(
            column(
                Card(column(subject, head, self.problem, self.notes, margin=10)), (self.pages, 1), margin=8
            )
        )
        state.rows_selected.connect(self._show_selection)
        state.rows_requested.connect(self._show_only_selected)

    @property
    def images(self) -> ImageSet:
        assert isinstance(self.state.data, ImageSet)
        return self.state.data

    @property
    def rows(self) -> list[int]:
        return [int(row) for row in self.state.rows]

    def refresh(self) -> None:
        if not isinstance(self.state.data, ImageSet):
            return
        images, shown = self.images, self.thumbnails.lines.images
        if shown is not None and (shown.folder, len(shown)) != (images.folder, len(images)):
            self._only = None
        self.grouping.setCurrentIndex(self.grouping.findData(images.grouping))
        noun = images.nouns[0]
        self.subjects[PEOPLE if images.of_people else CLASSES].setChecked(True)
        self.about_subject.setText("" if images.obstacle else images.about_subject)
        self._grouping_label.setText(f"{noun.capitalize()} from")
        self.grouping.setAccessibleName(self._grouping_label.text())
        self.person.setPlaceholderText(noun.capitalize())
        self.person.setAccessibleName(f"{noun.capitalize()} in the selected pictures")
        self.split.clear()
        self.split.addItems(["a random share", f"each {noun}'s first"])
        self.split.addItems(["all but the test folder"] * bool(images.in_test_folder.any()))
        self.split.setCurrentIndex(_FOLDER if images.divided else _FIRST if images.first else _RANDOM)
        with QSignalBlocker(self.first):
            self.first.setValue(images.first or self.first.value())
        self.first.setVisible(bool(images.first))
        self.notes.say(" ".join(images.remarks))
        self.problem.say(images.obstacle)
        self.skipped.setPlainText("\n".join(f"{path}: {reason}" for path, reason in images.skipped))
        self.pages.setTabText(2, f"Skipped files ({len(images.skipped):,})")
        set_tab_visible(self.pages, 2, bool(images.skipped))
        self.show_all.setVisible(self._only is not None)
        self.thumbnails.show_rows(images, range(len(images)) if self._only is None else self._only)
        self._show_selection()

    def _show_selection(self) -> None:
        if self.thumbnails.lines.images is not self.state.data or self.state.data is None:
            return
        self.thumbnails.choose(self.rows)
        chosen = [self.images.pictures[row] for row in self.rows]
        self.edits.setEnabled(bool(chosen))
        self.exclude.setText(
            "Include" if chosen and all(picture.excluded for picture in chosen) else "Exclude"
        )
        people = {picture.person for picture in chosen}
        self.person.setText(people.pop() if len(people) == 1 else "")
        if not chosen:
            self.preview.show_pixels(None, "Select pictures to exclude, relabel, crop or mirror them.")
            self.about.say("")
            return
        picture = chosen[0]
        self.preview.show_pixels(None if picture.cut is None else picture.pixels, "The file is missing.")
        marks = (
            standing(self.images, self.rows[0]),
            "cropped" * (picture.crop != WHOLE),
            "mirrored" * picture.mirrored,
        )
        others = f"\nand {counted(len(chosen) - 1, 'other picture')}" * (len(chosen) > 1)
        self.about.say(", ".join(filter(None, (picture.path, *marks))) + others)

    def _show_only_selected(self) -> None:
        if isinstance(self.state.data, ImageSet):
            self.refresh()  # first, since turning to another folder shows all of it
            self._only = self.rows or None
            self.pages.setCurrentIndex(0)
            self.refresh()

    def _show_all(self) -> None:
        self._only = None
        self.refresh()

    def _regroup(self) -> None:
        self.state.edit(self.images.regrouped(self.grouping.currentData()))

    def _resplit(self) -> None:
        images, choice = self.images, self.split.currentIndex()
        after = images.with_first(self.first.value() * (choice == _FIRST))
        after = after.with_test_folder() if choice == _FOLDER else after
        if (after.first, after.divided) != (images.first, images.divided):
            self.state.edit(after)

    def _choose_subject(self, subject: str, *_: object) -> None:
        if (subject == PEOPLE) != self.images.of_people:
            self.state.edit(self.images.with_subject(subject))

    def _ask_test_folder(self) -> None:
        before = self.images
        if folder := ask_folder(self, "The folder of test pictures"):
            work = partial(with_test, before, folder)
            self.state.jobs.start(
                "Reading the test pictures", work, partial(self._replace, before), self.state.complain
            )

    def _relabel(self) -> None:
        if not self.person.text().strip():
            self.state.complain(f"Type the {self.images.nouns[0]}'s name first.")
        else:
            self.state.edit(self.images.relabelled(self.rows, self.person.text()))

    def _exclude(self) -> None:
        included = any(not self.images.pictures[row].excluded for row in self.rows)
        self.state.edit(self.images.excluding(self.rows, included))

    def _mirror(self) -> None:
        self.state.edit(self.images.mirrored(self.rows))

    def _crop(self) -> None:
        ask_crop(self, self.state.jobs, self.images, self.rows, partial(self._replace, self.images))

    def _replace(self, before: ImageSet, after: ImageSet) -> None:
        if self.state.data is before:
            self.state.edit(after)
        else:
            self.state.complain("The pictures changed while their files were being read. Try again.")
