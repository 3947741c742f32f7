"""The Predict tab for a picture model: drop a picture, and see whose it is."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QProgressBar, QWidget

from workbench.export.columns import KINDS, columns_of, save_columns
from workbench.gui.dialogs import ask_folder, ask_open, ask_save
from workbench.gui.jobs import Latest
from workbench.gui.pictures.cropping import ask_crop
from workbench.gui.pictures.painting import PictureBox
from workbench.gui.state import State
from workbench.gui.widgets import Placeholder, Text, View, button, column, named, panel, row, stacked
from workbench.model.model import Model
from workbench.pictures.folder import load_many
from workbench.pictures.identification import TOP, Candidate, Identified, identify, match_rows, portraits
from workbench.pictures.image_set import SYNTHETIC_NOTE, ImageSet
from workbench.pictures.reading import SUFFIXES
from workbench.progress import Progress
from workbench.project.run import Run
from workbench.text import counted

_INVITATION = "Drop a picture here, or several, or a folder, to see whose they are."


class Card(QWidget):
    """One of the likeliest people."""

    def __init__(self) -> None:
        super().__init__()
        self.portrait = PictureBox("Portrait", 60, 60)
        self.name, self.score = Text(look="bold"), Text(look="faint")
        self.name.setMinimumWidth(1)  # a long name must not widen the window
        self.votes = QProgressBar(format="%v of %m votes")
        self.setLayout(column((self.portrait, 1), self.name, self.votes, self.score))

    def show_candidate(self, place: int, candidate: Candidate, members: int) -> None:
        self.portrait.hide()
        self.name.setText(f"{place}. {candidate.person}")
        self.score.setText(f"score {candidate.score:.3f}")
        self.votes.setRange(0, members)
        self.votes.setValue(candidate.votes)


class IdentifyView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed, state.data_changed)
        self.state = state
        self.found: Identified | None = None
        self._asked: ImageSet | None = None
        self._model: Model | None = None
        self._trying: Run | None = None  # the run whose held-out pictures are shown
        self._identifying, self._portraying = Latest(state.jobs), Latest(state.jobs)

        self.held_out = button(
            "Try held-out pictures",
            self._try_held_out,
            "The scored model did not train on these, so it answers them.",
        )
        self.save = button("Save results…", self._save, "Every picture's five likeliest people, as a table.")
        openers = button("Open pictures…", self._open_files), button("Open a folder…", self._open_folder)
        self.problem, self.note = Text(look="problem"), Text(look="faint")

        self.files = named(QListWidget(), "Pictures and who is in them")
        self.files.currentRowChanged.connect(self._show_match)
        self.picture = PictureBox("The picture to identify", 110, 110)
        self.verdict, self.reason = Text(look="bold"), Text()
        large = self.verdict.font()
        large.setPointSizeF(large.pointSizeF() * 1.6)
        self.verdict.setFont(large)
        self.mirror = button("Mirror", self._mirror, "Turn a left ear into a right one.")
        self.crop = button("Crop…", self._crop, "Frame the ear as the training pictures do.")
        answer = column(self.verdict, self.reason, row(self.mirror, self.crop, None), None)
        self.cards = [Card() for _ in range(TOP)]
        people = row(*((card, 1) for card in self.cards))
        people.setSpacing(12)
        top = row((self.files, 5), (self.picture, 3), (answer, 4))
        self.placeholder = Placeholder(_INVITATION)
        self._pages = stacked(
            self.placeholder, panel(column((top, 1), Text("The likeliest people", "bold"), (people, 1)))
        )
        head = row(*openers, self.held_out, None, self.save)
        self.setLayout(column(head, self.problem, (self._pages, 1), self.note, margin=6))
        self._show_found(None)

    def paste(self) -> bool:
        return False

    def open_paths(self, paths: Sequence[Path]) -> None:
        self._trying = None
        self._identifying.start("Reading pictures", partial(load_many, paths), self._ask, self._fail)

    def refresh(self) -> None:
        run = self.state.project.selected
        self.held_out.setVisible(
            run is not None and isinstance(run.data, ImageSet) and len(run.split.test) > 0
        )
        if self._trying not in (None, run):  # another run may have trained on them
            self._trying = None
            self._ask(None)
        elif self._model is not self._answering:
            self._ask(self._asked)
        else:
            self._show_match(self.files.currentRow())

    @property
    def _answering(self) -> Model | None:
        return self._trying.scored_model if self._trying else self.state.project.model

    @property
    def _known(self) -> ImageSet | None:
        """The pictures that may show who the model's people are."""
        run = self.state.project.selected
        images = self.state.data if run is None else run.data
        return images if isinstance(images, ImageSet) else None

    def _ask(self, images: ImageSet | None) -> None:
        self._asked, self._model = images, self._answering
        model = self._model
        self._show_found(None)
        if images is not None and model is not None and model.schema.kind == images.kind:
            self._identifying.start(
                "Identifying", partial(identify, model, images), self._show_found, self._fail
            )

    def _fail(self, reason: str) -> None:
        self._asked = None
        self._show_found(None)
        self.problem.say(reason)

    def _show_found(self, found: Identified | None, current: int = 0) -> None:
        self.found = None
        self._portraying.cancel()
        self.files.clear()
        self.found = found
        self.problem.say("")
        self.save.setEnabled(found is not None)
        self._pages.setCurrentIndex(found is not None)
        notes = [SYNTHETIC_NOTE] * (self._known is not None and self._known.synthetic)
        if found is not None:
            if self._trying and self._trying.refitted_model:
                notes.append("The scored model answers these, since the refitted one has trained on them.")
            for picture, match in zip(found.images.pictures, found.matches, strict=True):
                self.files.addItem(f"{picture.path}  →  {match.verdict}")
            self.files.addItems([f"{path}: skipped, {reason}" for path, reason in found.skipped])
            self.files.setCurrentRow(current)
            doubted = sum(bool(match.doubt) for match in found.matches)
            skipped = f", {len(found.skipped):,} skipped" * bool(found.skipped)
            notes.insert(
                0, f"{counted(len(found.matches), 'picture')}, {doubted:,} with no confident match{skipped}."
            )
        self.note.say(" ".join(notes))

    def _show_match(self, number: int) -> None:
        found, model, known = self.found, self._model, self._known
        if found is None or model is None or number < 0:
            return
        self._portraying.cancel()
        match = found.matches[number] if number < len(found.matches) else None
        for widget in (self.mirror, self.crop):
            widget.setEnabled(match is not None)
        for place, card in enumerate(self.cards):
            card.setVisible(match is not None and place < len(match.candidates))
        if match is None:
            self.picture.show_pixels(None)
            self.verdict.setText("Skipped")
            self.reason.setText(found.skipped[number - len(found.matches)].reason)
            return
        self.picture.show_pixels(found.images.pictures[number].pixels)
        self.verdict.setText("No confident match" if match.doubt else match.person)
        self.reason.setText(match.doubt or f"{match.candidates[0].votes} of {match.members} networks agree.")
        for place, (card, candidate) in enumerate(zip(self.cards, match.candidates, strict=False), 1):
            card.show_candidate(place, candidate, match.members)
        self._portray(model, known, [candidate.person for candidate in match.candidates])

    def _portray(self, model: Model, known: ImageSet | None, people: list[str]) -> None:
        def show(rows: dict[str, int]) -> None:
            for card, person in zip(self.cards, people, strict=False):
                pixels = known.pictures[rows[person]].pixels if known and person in rows else None
                card.portrait.show_pixels(pixels, "No picture: open the model's image folder to see one.")
                card.portrait.show()

        if known is None:
            show({})
        elif self.state.project.selected is not None:
            show({person: known.people[person][0] for person in people if person in known.people})
        else:
            self._portraying.start("", lambda progress: portraits(model, known, people, progress), show)

    def _try_held_out(self) -> None:
        run = self.state.project.selected
        if run is not None and isinstance(run.data, ImageSet):
            self._trying = run
            pictures = (run.data.pictures[row] for row in run.split.test)
            self._ask(ImageSet(run.data.folder, tuple(p for p in pictures if p.cut is not None)))

    def _open_files(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
        if paths := ask_open(self, "Pictures to identify", f"Pictures ({patterns});;All files (*)"):
            self.open_paths(paths)

    def _open_folder(self) -> None:
        if path := ask_folder(self, "A folder of pictures to identify"):
            self.open_paths([path])

    def _mirror(self) -> None:
        if self.found is not None:
            number = self.files.currentRow()
            self._retry(self.found, number, self.found.images.mirrored([number]))

    def _crop(self) -> None:
        if (found := self.found) is not None:
            number = self.files.currentRow()
            retry = partial(self._retry, found, number)
            ask_crop(self, self.state.jobs, found.images, [number], retry)

    def _retry(self, found: Identified, number: int, images: ImageSet) -> None:
        """Identify again the one picture that has changed."""
        model = self._model
        if model is None or found is not self.found:
            return

        def work(progress: Progress) -> Identified:
            matches = list(found.matches)
            matches[number] = match_rows(model, images, [number], progress)[0]
            return replace(found, images=images, matches=tuple(matches))

        self._asked = images
        self._identifying.start("", work, lambda again: self._show_found(again, number), self._fail)

    def _save(self) -> None:
        if (found := self.found) and (path := ask_save(self, "Save the results", "identified", KINDS)):
            self.state.jobs.start(
                "Saving the results",
                lambda progress: save_columns(columns_of(found.columns()), path),
                lambda _: self.state.say(f"Saved {path.name}."),
            )
