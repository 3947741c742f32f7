"""The Predict tab for a picture model: drop a picture, and see whose it is."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QCheckBox, QListWidget, QProgressBar

from workbench.arrays import Array
from workbench.evaluation.biometrics import FolderScore, score_folder, scored_columns
from workbench.export.columns import KINDS, columns_of, save_columns
from workbench.gui.dialogs import ask_folder, ask_open, ask_save
from workbench.gui.jobs import Latest
from workbench.gui.pictures.cropping import ask_crop
from workbench.gui.pictures.painting import PictureBox
from workbench.gui.pictures.people import PICTURE_FILES, PeopleButton, VerifyDialog
from workbench.gui.pictures.strangers import StrangerSlider
from workbench.gui.state import State
from workbench.gui.widgets import Card, Placeholder, Text, View, button, column, named, panel, row, stacked
from workbench.model.model import Model
from workbench.pictures.folder import load_many
from workbench.pictures.identification import TOP, Candidate, Identified, identify, portraits
from workbench.pictures.image_set import SYNTHETIC_NOTE, ImageSet
from workbench.progress import Progress, silent
from workbench.project.run import Run
from workbench.text import counted

_INVITATION = "Drop a picture here, or several, or a folder, to identify them."
_Outcome = tuple[Identified, FolderScore | None]


class CandidateCard(Card):
    """One of the likeliest people."""

    def __init__(self) -> None:
        super().__init__()
        self.portrait = PictureBox("Portrait", 60, 60)
        self.name, self.score = Text(look="bold"), Text(look="faint")
        self.name.setMinimumWidth(1)  # a long name must not widen the window
        self.votes = QProgressBar(format="%v of %m votes")
        self.setLayout(column((self.portrait, 1), self.name, self.votes, self.score, margin=8))

    def show_candidate(self, place: int, candidate: Candidate, members: int) -> None:
        self.portrait.hide()
        self.name.setText(f"{place}. {candidate.person}")
        similarity = candidate.similarity
        self.score.setText(
            f"score {candidate.score:.3f}" if similarity is None else f"similarity {similarity:.3f}"
        )
        self.votes.setRange(0, members)
        self.votes.setValue(candidate.votes)


class IdentifyView(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed, state.data_changed)
        self.state = state
        self.found: Identified | None = None
        self.score: FolderScore | None = None
        self._asked: ImageSet | None = None
        self._model: Model | None = None
        self._trying: Run | None = None  # the run whose held-out pictures are shown
        self._identifying, self._portraying = Latest(state.jobs), Latest(state.jobs)

        self.held_out = button(
            "Try held-out pictures",
            self._try_held_out,
            "The scored model did not train on these, so it answers them.",
        )
        self.save = button("Save results…", self._save, "Every picture's five likeliest answers, as a table.")
        openers = button("Open pictures…", self._open_files), button("Open a folder…", self._open_folder)
        self.people, self.strangers = PeopleButton(state), StrangerSlider(state)
        self.compare = button("Compare two…", self._compare, "Whether two pictures are of the same person.")
        self.both_ways = QCheckBox("Also try each mirrored")
        self.both_ways.setToolTip(
            "For pictures that may show the other ear. The threshold rises to make up for it."
        )
        self.both_ways.toggled.connect(lambda: self._ask(self._asked))
        self._of_people = panel(row((self.strangers, 1), self.both_ways, self.compare, self.people))
        self._likeliest = Text(look="bold")
        self.problem, self.note = Text(look="problem"), Text(look="faint")

        self.files = named(QListWidget(), "Pictures and what they were taken for")
        self.files.currentRowChanged.connect(self._show_match)
        self.picture = PictureBox("The picture to identify", 110, 110)
        self.verdict, self.reason = Text(look="figure"), Text(look="faint")
        self.mirror = button("Mirror", self._mirror, "Try the picture mirrored, as for the other ear.")
        self.crop = button("Crop…", self._crop, "Frame it as the training pictures do.")
        answer = column(self.verdict, self.reason, row(self.mirror, self.crop, None), None)
        self.cards = [CandidateCard() for _ in range(TOP)]
        people = row(*((card, 1) for card in self.cards))
        people.setSpacing(8)
        top = row((self.files, 5), (self.picture, 3), (answer, 4))
        self.placeholder = Placeholder(_INVITATION, "image")
        self._pages = stacked(self.placeholder, panel(column((top, 1), self._likeliest, (people, 1))))
        head = row(*openers, self.held_out, None, self.save)
        self.setLayout(column(head, self._of_people, self.problem, (self._pages, 1), self.note, margin=8))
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
        model, found = self._answering, self.found
        people = model is not None and model.open_set is not None
        self._of_people.setVisible(people)
        self._likeliest.setText(f"The likeliest {'people' if people else 'classes'}")
        if self._trying not in (None, run):  # another run may have trained on them
            self._trying = None
            self._ask(None)
        elif self._model is model:
            self._show_match(self.files.currentRow())
        elif found and model and found.model.steps is model.steps:  # only the threshold has changed
            self._model = model
            self._work(lambda progress: found.decided_by(model), self.files.currentRow())
        else:
            self._ask(self._asked)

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
            mirror = self.both_ways.isChecked() and model.open_set is not None
            self._work(partial(identify, model, images, mirror=mirror), title="Identifying")

    def _work(self, find: Callable[[Progress], Identified], current: int = 0, title: str = "") -> None:
        def work(progress: Progress) -> _Outcome:
            found = find(progress)
            # Held-out pictures are scored in Inspect, by the user's own labels.
            return found, None if trying else score_folder(found)

        trying = self._trying is not None
        self._identifying.start(
            title, work, lambda outcome: self._show_found(outcome[0], outcome[1], current), self._fail
        )

    def _fail(self, reason: str) -> None:
        self._asked = None
        self._show_found(None)
        self.problem.say(reason)

    def _show_found(
        self, found: Identified | None, score: FolderScore | None = None, current: int = 0
    ) -> None:
        self.found = None
        self._portraying.cancel()
        self.files.clear()
        self.found, self.score = found, score
        self.problem.say("")
        self.save.setEnabled(found is not None)
        self._pages.setCurrentIndex(found is not None)
        notes = [SYNTHETIC_NOTE] * (self._known is not None and self._known.synthetic)
        if found is not None:
            if found.model.open_set and found.model.open_set.no_rate:
                notes.append(found.model.open_set.no_rate)
            if self._trying and self._trying.refitted_model:
                notes.append("The scored model answers these, since the refitted one has trained on them.")
            for picture, match in zip(found.images.pictures, found.matches, strict=True):
                self.files.addItem(f"{picture.path}  →  {match.verdict}")
            self.files.addItems([f"{path}: skipped, {reason}" for path, reason in found.skipped])
            self.files.setCurrentRow(current)
            doubted = sum(bool(match.doubt) for match in found.matches)
            skipped = f", {len(found.skipped):,} skipped" * bool(found.skipped)
            doubts = f", {doubted:,} with no confident match" * (found.model.open_set is not None)
            notes[:0] = [
                f"{counted(len(found.matches), 'picture')}{doubts}{skipped}.",
                *(score.lines if score else ()),
            ]
        self.note.say(" ".join(notes))

    def _show_match(self, number: int) -> None:
        found = self.found
        if found is None or number < 0:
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
        pixels, best = found.images.pictures[number].pixels, match.candidates[0]
        turned = found.mirrored is not None and found.mirrored[number]
        self.picture.show_pixels(pixels[:, ::-1] if turned else pixels)
        self.verdict.setText("No confident match" if match.doubt else match.person)
        reasons = ["It matched better mirrored."] * bool(turned)
        if match.doubt:
            reasons += [match.doubt] + ["If it may be the other ear, try Mirror."] * (found.mirrored is None)
        else:
            if best.similarity is not None:
                reasons.append(
                    f"Its similarity is {best.similarity:.3f}, "
                    f"and a match needs {found.model.match_threshold:.3f}."
                )
            reasons.append(f"{best.votes} of {match.members} networks agree.")
        self.reason.setText(" ".join(reasons))
        for place, (card, candidate) in enumerate(zip(self.cards, match.candidates, strict=False), 1):
            card.show_candidate(place, candidate, match.members)
        self._portray(found, number)

    def _portray(self, found: Identified, number: int) -> None:
        people, run = (
            [candidate.person for candidate in found.matches[number].candidates],
            self.state.project.selected,
        )
        sets = [*([] if run else self.people.enrolled), *filter(None, [self._known])]
        trained = run.split.train if run else found.model

        def find(progress: Progress) -> dict[str, Array]:
            pixels: dict[str, Array] = {}
            for images in sets:
                pixels = portraits(images, people, found.images, number, trained, progress) | pixels
            return pixels

        def show(pixels: dict[str, Array]) -> None:
            instead = (
                "No other training picture."
                if sets
                else "No picture: open the model's image folder to see one."
            )
            for card, person in zip(self.cards, people, strict=False):
                card.portrait.show_pixels(pixels.get(person), instead)
                card.portrait.show()

        if run or not sets:  # which needs no model, and so is quick
            show(find(silent))
        else:
            self._portraying.start("", find, show)

    def _try_held_out(self) -> None:
        run = self.state.project.selected
        if run is not None and isinstance(run.data, ImageSet):
            self._trying = run
            pictures = (run.data.pictures[row] for row in run.split.test)
            self._ask(ImageSet(run.data.folder, tuple(p for p in pictures if p.cut is not None)))

    def _open_files(self) -> None:
        if paths := ask_open(self, "Pictures to identify", PICTURE_FILES):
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

        def find(progress: Progress) -> Identified:
            one = identify(
                model,
                replace(images, pictures=images.pictures[number : number + 1]),
                progress,
                found.mirrored is not None,
            )
            own = np.arange(len(images)) == number
            mirrored = None if one.mirrored is None else np.where(own, one.mirrored, found.mirrored)  # type: ignore[arg-type]
            compared = np.where(own[:, None], one.compared, found.compared)
            return replace(found, images=images, compared=compared, mirrored=mirrored).decided_by(model)

        self._asked = images
        self._work(find, number)

    def _compare(self) -> None:
        if model := self.state.project.model:
            dialog = VerifyDialog(self, self.state, model)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _save(self) -> None:
        score = self.score
        if (found := self.found) and (path := ask_save(self, "Save the results", "identified", KINDS)):
            self.state.jobs.start(
                "Saving the results",
                lambda progress: save_columns(columns_of(scored_columns(found, score)), path),
                lambda _: self.state.say(f"Saved {path.name}."),
            )
