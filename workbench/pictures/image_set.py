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
from workbench.errors import DataError
from workbench.model.schema import Schema, Target
from workbench.pictures.features.encoding import PictureSamples
from workbench.pictures.grouping import natural_key, people_by
from workbench.pictures.reading import WHOLE, Box, read_picture, resized
from workbench.pictures.settings import PictureSettings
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
    budget: ClassVar[Budget] = Budget(previewed=40, shuffled=32, shuffles=1)

    folder: Path
    pictures: tuple[Picture, ...]
    skipped: tuple[Skipped, ...] = ()
    grouping: str = "folder"  # a key of `GROUPINGS`
    first: int = 0  # each person's first so many pictures train and the rest are held out; 0 fixes no split
    features: PictureSettings = field(default_factory=PictureSettings)

    def __len__(self) -> int:
        return len(self.pictures)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def synthetic(self) -> bool:
        return self.folder == SYNTHETIC_EARS

    @cached_property
    def people(self) -> dict[str, list[int]]:
        """The rows that take part, by person. Both are in natural order: 2 comes before 10."""
        groups: dict[str, list[int]] = {}
        for row in sorted(range(len(self)), key=lambda row: natural_key(self.pictures[row].path)):
            if self.pictures[row].takes_part:
                groups.setdefault(self.pictures[row].person, []).append(row)
        return {person: groups[person] for person in sorted(groups, key=natural_key)}

    @property
    def obstacle(self) -> str:
        """Why these pictures cannot be trained on as they stand; empty if they can."""
        if all(picture.cut is None for picture in self.pictures):
            return f"The pictures are no longer in {self.folder}."
        if len(self.people) < 2:
            return (
                f"Training needs pictures of at least two people, and {self.name} has {len(self.people)}. "
                "Give each person a folder, or start each file's name with the person, as in 012_3.bmp."
            )
        return ""

    @property
    def target(self) -> Target:
        if self.obstacle:
            raise DataError(self.obstacle)
        return Target("person", tuple(self.people))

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
        if not self.first:
            return None
        later = [row for rows in self.people.values() for row in rows[self.first :]]
        return np.isin(np.arange(len(self)), later)

    @property
    def relations(self) -> Relations:
        return Relations()

    def schema(self, rows: Array) -> Schema:
        return Schema((), (self.target,), picture=self.features.shape)

    def samples(self, schema: Schema, rows: Array) -> Samples:
        index = {person: code for code, person in enumerate(schema.target.classes)}
        y = np.array([index.get(self.pictures[row].person, -1) for row in rows], np.int64)
        return PictureSamples(schema, self.matrix(schema.picture, rows), y, features=self.features)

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
        return f"{pictures} of {counted(len(self.people), 'person', 'people')}."

    @property
    def notes(self) -> list[str]:
        return [f"Skipped {path}: {reason}." for path, reason in self.skipped]

    def warnings(self, progress: Progress = silent) -> list[str]:
        return [] if self.obstacle else self.remarks

    @property
    def remarks(self) -> list[str]:
        """The warnings, which may also explain an `obstacle`."""
        sizes = Counter(len(rows) for rows in self.people.values())
        nameless = sum(not picture.person and not picture.excluded for picture in self.pictures)
        notes = [SYNTHETIC_NOTE] * self.synthetic
        if nameless:
            notes.append(f"Pictures with no person, which take no part: {nameless}.")
        if untested := sum(count for size, count in sizes.items() if size <= max(self.first, 1)):
            notes.append(f"People with no picture to spare for testing: {untested}.")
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
            "features": self.features.values(),
            "skipped": [list(item) for item in self.skipped if item.path not in listed],
            "pictures": [{name: getattr(picture, name) for name in kept} for picture in self.pictures],
        }
        return {"images": images}

    def regrouped(self, grouping: str) -> Self:
        people = people_by(grouping, [picture.path for picture in self.pictures])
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
        return replace(self, first=first)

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
