"""A folder of pictures with the user's corrections: who is in each, which take part, and how they are cut."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from workbench.arrays import Array
from workbench.bundled import RESOURCES
from workbench.errors import DataError, Message, Option, SettingError
from workbench.model.schema import Schema, Target
from workbench.pictures.features.encoding import PictureSamples
from workbench.pictures.grouping import grouping_for, in_test_folders, natural_key, people_by
from workbench.pictures.reading import WHOLE, Box, read_picture, resized
from workbench.pictures.settings import COLOUR_SHAPE, GREY_SHAPE, PictureSettings
from workbench.pictures.subject import CLASSES, PEOPLE, SUBJECTS, guess_subject
from workbench.progress import Progress, silent
from workbench.source import Budget, Outlier, Relations, Samples, Source
from workbench.text import counted

GRID = 4  # a picture's inputs are GRID × GRID regions, row by row
SYNTHETIC_EARS = RESOURCES / "synthetic-ears"
SYNTHETIC_NOTE = "These ears are synthetic, drawn by code: accuracy on them says nothing of real ones."


class Skipped(NamedTuple):
    path: str
    reason: str


@dataclass(frozen=True, eq=False)
class Picture:
    path: str  # within the folder, with forward slashes
    cut: Array | None  # the pixels inside `crop`; None where a project's file could not be read again
    person: str = ""
    crop: Box = WHOLE
    mirrored: bool = False
    excluded: bool = False

    @property
    def pixels(self) -> Array:
        if self.cut is None:
            raise DataError(f"The picture {self.path} is missing.")
        return self.cut[:, ::-1] if self.mirrored else self.cut

    @property
    def takes_part(self) -> bool:
        return bool(self.person) and not self.excluded and self.cut is not None


@dataclass(frozen=True, eq=False)
class ImageSet:
    """A `Source` whose rows are pictures, in path order."""

    kind: ClassVar[str] = "pictures"
    budget: ClassVar[Budget] = Budget(previewed=40, shuffled=16, shuffles=1)

    folder: Path
    pictures: tuple[Picture, ...]
    skipped: tuple[Skipped, ...] = ()
    grouping: str = "folder"  # a key of `GROUPINGS`
    first: int = 0  # each person's first so many pictures train and the rest are held out; 0 fixes no split
    features: PictureSettings = field(default_factory=PictureSettings)
    subject: str = ""  # a key of `SUBJECTS`, if the user has chosen one
    divided: bool = (
        False  # whether the pictures in `test_folder`, or in folders named like test, are held out
    )
    test_folder: str = ""  # that the user named: the way to it from `folder`, with a slash at the end

    def __len__(self) -> int:
        return len(self.pictures)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def synthetic(self) -> bool:
        return self.folder == SYNTHETIC_EARS

    @cached_property
    def guess(self) -> tuple[str, str]:
        """What the pictures seem to be of, and why."""
        return guess_subject([(p.person, p.cut) for p in self.pictures if p.person and p.cut is not None])

    @property
    def of_people(self) -> bool:
        return (self.subject or self.guess[0]) == PEOPLE

    @property
    def nouns(self) -> tuple[str, str]:
        return ("person", PEOPLE) if self.of_people else ("class", CLASSES)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """Every picture is stretched to this."""
        if self.features.pretrained:
            return COLOUR_SHAPE
        coloured = any(picture.cut is not None and picture.cut.ndim == 3 for picture in self.pictures)
        return GREY_SHAPE + (3,) * (coloured and self.features.colour and not self.of_people)

    @cached_property
    def in_test_folder(self) -> Array:
        """Bool per row, whether or not they are held out."""
        paths = [picture.path for picture in self.pictures]
        named = [path.startswith(self.test_folder) for path in paths]
        return np.array(named if self.test_folder else in_test_folders(paths), bool)

    @cached_property
    def strangers(self) -> list[int]:
        """The rows of those who are only in the test folder, and so cannot be learnt."""
        return [row for row, p in enumerate(self.pictures) if p.takes_part and p.person not in self.people]

    @cached_property
    def people(self) -> dict[str, list[int]]:
        """The rows that take part, by person. Both are in natural order: 2 comes before 10."""
        groups: dict[str, list[int]] = {}
        for row in sorted(range(len(self)), key=lambda row: natural_key(self.pictures[row].path)):
            if self.pictures[row].takes_part:
                groups.setdefault(self.pictures[row].person, []).append(row)
        learnt = (
            name for name, rows in groups.items() if not (self.divided and self.in_test_folder[rows].all())
        )
        return {person: groups[person] for person in sorted(learnt, key=natural_key)}

    @property
    def obstacle(self) -> str:
        """Why these pictures cannot be trained on as they stand; empty if they can."""
        if all(picture.cut is None for picture in self.pictures):
            return f"The pictures are no longer in {self.folder}."
        if len(self.people) < 2:
            return (
                f"Training needs pictures of at least two people or classes, and {self.name} has "
                f"{len(self.people)}. Give each a folder, or start each file's name with it, as in 012_3.bmp."
            )
        return ""

    @property
    def target(self) -> Target:
        if self.obstacle:
            raise DataError(self.obstacle)
        return Target(self.nouns[0], tuple(self.people))

    @cached_property
    def outcomes(self) -> Array:
        outcomes = np.full(len(self), np.nan)
        for index, rows in enumerate(self.people.values()):
            outcomes[rows] = index
        return outcomes

    @property
    def levels(self) -> None:
        return None

    @property
    def noise(self) -> None:
        return None

    @property
    def hard(self) -> None:
        return None

    @cached_property
    def test(self) -> Array | None:
        if self.divided:
            return self.in_test_folder
        if not self.first:
            return None
        later = [row for rows in self.people.values() for row in rows[self.first :]]
        return np.isin(np.arange(len(self)), later)

    @property
    def relations(self) -> Relations:
        return Relations()

    def schema(self, rows: Array) -> Schema:
        return Schema((), (self.target,), picture=self.shape)

    def samples(self, schema: Schema, rows: Array) -> Samples:
        index = {person: code for code, person in enumerate(schema.target.classes)}
        y = np.array([index.get(self.pictures[row].person, -1) for row in rows], np.int64)
        sides = [self.pictures[row].pixels.shape[:2] for row in rows] or [GREY_SHAPE]
        return PictureSamples(
            schema,
            self.matrix(schema.picture, rows),
            y,
            features=self.features,
            of_people=self.of_people,
            aspect=float(np.median(np.divide(*np.transpose(sides)))),
            grouping=self.grouping,
        )

    def matrix(self, shape: tuple[int, ...], rows: Sequence[int] | Array) -> Array:
        """The raw matrix of a model that takes pictures of `shape`."""
        x = np.empty((len(rows), np.prod(shape)), np.uint8)
        for line, row in zip(x, rows, strict=True):
            line[:] = resized(self.pictures[row].pixels, shape).ravel()
        return x

    def input_groups(self, schema: Schema) -> list[Array]:
        bands = np.array_split(np.arange(schema.width).reshape(schema.picture), GRID)
        return [part.ravel() for band in bands for part in np.array_split(band, GRID, axis=1)]

    def outliers(self, progress: Progress = silent) -> list[Outlier]:
        return []

    @property
    def summary(self) -> str:
        pictures = counted(len(self), "synthetic picture" if self.synthetic else "picture")
        return f"{pictures} of {counted(len(self.people), *self.nouns)}."

    @property
    def notes(self) -> list[str]:
        skipped = [f"Skipped {path}: {reason}." for path, reason in self.skipped]
        if self.obstacle:
            return skipped
        held = f"The {counted(self.in_test_folder.sum(), 'picture')} in the test folder are held out."
        guessed = Message(self.about_subject, Option("pictures_of", CLASSES if self.of_people else PEOPLE))
        return skipped + [held] * self.divided + [guessed] * (not self.subject)

    @property
    def about_subject(self) -> str:
        why = "" if self.subject else f", since {self.guess[1]}"
        if self.of_people:
            return f"Taken as people{why}: they are compared in grey, and strangers are turned away."
        colour = "colour counts" if self.features.colour else "colour is dropped"
        return f"Taken as ordinary classes{why}: {colour}, and there is no test for strangers."

    def warnings(self, progress: Progress = silent) -> list[str]:
        return [] if self.obstacle else self.remarks

    @property
    def remarks(self) -> list[str]:
        """The warnings, which may also explain an `obstacle`."""
        sizes = Counter(len(rows) for rows in self.people.values())
        nameless = sum(not picture.person and not picture.excluded for picture in self.pictures)
        notes = [SYNTHETIC_NOTE] * self.synthetic
        if nameless:
            notes.append(f"Pictures with no {self.nouns[0]}, which take no part: {nameless}.")
        if self.strangers:
            use = "count only as strangers" if self.of_people else "take no part"
            notes.append(
                f"Test pictures of a {self.nouns[0]} with no training picture, "
                f"which {use}: {len(self.strangers)}."
            )
        if untested := sum(count for size, count in sizes.items() if size <= max(self.first, 1)):
            notes.append(f"{self.nouns[1].capitalize()} with no picture to spare for testing: {untested}.")
        if twins := self._twins():
            notes.append(
                f"Pictures that repeat another, which flatters a score: {len(twins)}, "
                f"such as {twins[0][0]} and {twins[0][1]}."
            )
        return notes

    def shown(self, rows: Array) -> dict[str, list[str]]:
        return {"file": [self.pictures[row].path for row in rows]}

    @property
    def parts(self) -> tuple["ImageSet"]:
        return (self,)

    def has_rows_of(self, other: Source) -> bool:
        return self.files == other.files

    @cached_property
    def files(self) -> list[str]:
        return [str(self.folder / picture.path) for picture in self.pictures]

    def stored(self, shared: list[Any]) -> dict[str, Any]:
        """The pictures are listed, without their pixels."""
        listed = {picture.path for picture in self.pictures}
        kept = ("path", "person", "crop", "mirrored", "excluded")
        images = {
            "folder": None if self.synthetic else str(self.folder),
            "grouping": self.grouping,
            "first": self.first,
            "subject": self.subject,
            "divided": self.divided,
            "test_folder": self.test_folder,
            "features": self.features.values(),
            "skipped": [list(item) for item in self.skipped if item.path not in listed],
            "pictures": [{name: getattr(picture, name) for name in kept} for picture in self.pictures],
        }
        return {"images": images}

    def regrouped(self, grouping: str) -> Self:
        """A test folder that the user named may be laid out in another way."""
        paths = np.array([picture.path.removeprefix(self.test_folder) for picture in self.pictures], object)
        apart, people = self.in_test_folder & bool(self.test_folder), paths.copy()
        people[~apart] = people_by(grouping, paths[~apart].tolist())
        if tested := paths[apart].tolist():
            people[apart] = people_by(
                grouping_for(tested, set(people[~apart]) - {""}, grouping) or grouping, tested
            )
        pictures = (replace(p, person=person) for p, person in zip(self.pictures, people, strict=True))
        return replace(self, pictures=tuple(pictures), grouping=grouping)

    def relabelled(self, rows: Iterable[int], person: str) -> Self:
        person = unicodedata.normalize("NFC", person.strip())
        return self._edited({row: {"person": person} for row in rows})

    def excluding(self, rows: Iterable[int], excluded: bool = True) -> Self:
        return self._edited({row: {"excluded": excluded} for row in rows})

    def mirrored(self, rows: Iterable[int]) -> Self:
        return self._edited({row: {"mirrored": not self.pictures[row].mirrored} for row in rows})

    def cropped(self, rows: Sequence[int], crop: Box, progress: Progress = silent) -> Self:
        """`crop` is a box in the whole upright picture, before mirroring. The files are read again."""
        edits = {}
        for done, row in enumerate(rows):
            progress(fraction=done / len(rows))
            path = self.pictures[row].path
            try:
                edits[row] = {"crop": crop, "cut": read_picture(self.folder / path, crop)}
            except DataError as error:
                raise DataError(f"{path} cannot be cropped: {error}.") from error
        return self._edited(edits)

    def with_first(self, first: int) -> Self:
        """In place of any test folder. At 0 the split is at random."""
        return replace(self, first=first, divided=False)

    def with_test_folder(self) -> Self:
        """Those in the test folder are held out, if there is one."""
        return replace(self, first=0, divided=True) if self.in_test_folder.any() else self

    def with_subject(self, subject: str) -> Self:
        if subject and subject not in SUBJECTS:
            raise SettingError(f"Pictures are of {PEOPLE} or of {CLASSES}, not of {subject!r}.")
        return replace(self, subject=subject)

    def with_features(self, features: PictureSettings) -> Self:
        return replace(self, features=features)

    def _twins(self) -> list[tuple[str, str]]:
        seen: dict[int, Picture] = {}
        twins = []
        for picture in (picture for picture in self.pictures if picture.takes_part):
            # A few pixels find the candidates, so that this stays quick for thousands of pictures.
            earlier = seen.setdefault(hash(picture.pixels[::16, ::16].tobytes()), picture)
            if earlier is not picture and np.array_equal(earlier.pixels, picture.pixels):
                twins.append((earlier.path, picture.path))
        return twins

    def _edited(self, edits: dict[int, dict[str, Any]]) -> Self:
        pictures = (replace(p, **edits[row]) if row in edits else p for row, p in enumerate(self.pictures))
        return replace(self, pictures=tuple(pictures))
