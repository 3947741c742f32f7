"""Whose picture is this? The likeliest people or classes, the members' votes, and whether to believe them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.model import Model
from workbench.model.open_set import comparing
from workbench.model.steps import apply_steps
from workbench.pictures.folder import load_images
from workbench.pictures.image_set import ImageSet, Skipped
from workbench.progress import Progress, silent

TOP = 5
NO_MATCH = "no confident match"


class Candidate(NamedTuple):
    person: str
    score: float  # the ensemble's, from 0 to 1
    votes: int  # members that put this person first
    similarity: float | None  # for people


@dataclass(frozen=True)
class Match:
    candidates: tuple[Candidate, ...]  # the best first, who is the model's prediction
    members: int
    doubt: str  # why the best candidate is not to be believed; empty for a confident match

    @property
    def person(self) -> str:
        return self.candidates[0].person

    @property
    def verdict(self) -> str:
        return NO_MATCH if self.doubt else self.person


@dataclass(frozen=True, eq=False)
class Identified:
    """`matches[i]` is for `images.pictures[i]`, in path order."""

    model: Model
    images: ImageSet
    compared: Array  # as `compare` gives it, so that another threshold needs no pixels
    matches: tuple[Match, ...]
    mirrored: Array | None = None  # bool, where both ways were tried: the mirrored one matched better

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.images.skipped

    def decided_by(self, model: Model) -> "Identified":
        """`model` has the same steps."""
        model = model if self.mirrored is None else tried_both_ways(model)
        return replace(self, model=model, matches=tuple(_matches(model, self.compared)))

    def columns(self) -> dict[str, list[Any]]:
        """The results as a table, with a row for each picture."""
        people = self.model.open_set is not None
        table: dict[str, list[Any]] = {
            "file": [picture.path for picture in self.images.pictures],
            "prediction": [match.person for match in self.matches],
        }
        if people:
            table["match"] = [NO_MATCH if match.doubt else "confident" for match in self.matches]
        for place, candidates in enumerate(zip(*(m.candidates for m in self.matches), strict=True), 1):
            fields = self.model.schema.target.name, "score", "votes"
            for field, values in zip(fields, zip(*candidates, strict=True), strict=False):
                table[f"{field}_{place}"] = list(values)
        if people:
            table["similarity"] = [match.candidates[0].similarity for match in self.matches]
        if self.mirrored is not None:
            table["mirrored"] = ["yes" if turned else "no" for turned in self.mirrored]
        return table


def identify_path(model: Model, path: Path, progress: Progress = silent, mirror: bool = False) -> Identified:
    """One picture file, or every picture in and under a folder."""
    return identify(model, load_images(path, progress), progress, mirror)


def identify(model: Model, images: ImageSet, progress: Progress = silent, mirror: bool = False) -> Identified:
    """With `mirror`, each picture counts as it is or mirrored, whichever is more like someone."""
    model, rows, turned = tried_both_ways(model) if mirror else model, range(len(images)), None
    compared = compare(model, images, rows, progress)
    if mirror:
        both = compared, compare(model, images.mirrored(rows), rows, progress)
        straight, other = (deciding(model).prediction(each).similarity for each in both)
        turned = np.greater(other, straight)  # type: ignore[arg-type]
        compared = np.where(turned[:, None], both[1], both[0])
    return Identified(model, images, compared, tuple(_matches(model, compared)), turned)


def tried_both_ways(model: Model) -> Model:
    return replace(model, open_set=replace(model.people_test, tries=2))


def match_rows(
    model: Model, images: ImageSet, rows: Sequence[int] | Array, progress: Progress = silent
) -> list[Match]:
    return _matches(model, compare(model, images, rows, progress))


def compare(
    model: Model, images: ImageSet, rows: Sequence[int] | Array, progress: Progress = silent
) -> Array:
    """The slow part of a prediction, from which `deciding` goes on. It ends in the matchers' cosines."""
    if not model.schema.picture:
        raise DataError("This model takes the rows of a table, not pictures.")
    steps, blocks = model.steps[: comparing(model.steps)], []
    for start in range(max(len(rows), 1)):
        progress("Identifying the pictures", start / max(len(rows), 1))
        blocks.append(apply_steps(steps, images.matrix(model.schema.picture, rows[start : start + 1])))
    return np.vstack(blocks)


def deciding(model: Model) -> Model:
    """The rest of the model, which takes what `compare` gives."""
    return replace(model, steps=model.steps[comparing(model.steps) :])


def portraits(
    images: ImageSet,
    people: Iterable[str],
    probes: ImageSet,
    number: int,
    trained: Array | Model,
    progress: Progress = silent,
) -> dict[str, Array]:
    """For each of `people` who has one, a training picture other than picture `number` of the `probes`.

    `trained` is the training rows. Where those are unknown it is the model, which must then itself take the
    picture for that person. Names alone would not do: many folders have a person called 001.
    """
    found, probe = {}, probes.pictures[number]
    file = (probes.folder / probe.path).resolve()
    for person in people:
        rows = [
            row
            for row in images.people.get(person, [])
            if (images.folder / images.pictures[row].path).resolve() != file
            and not np.array_equal(images.pictures[row].pixels, probe.pixels)
        ]
        if isinstance(trained, Model):
            unheld = [row for row in rows if images.test is None or not images.test[row]][:3]
            fitting = (
                row for row in unheld if match_rows(trained, images, [row], progress)[0].verdict == person
            )
        else:
            fitting = (row for row in rows if row in trained)
        if (row := next(fitting, None)) is not None:
            found[person] = images.pictures[row].pixels
    return found


def _matches(model: Model, compared: Array) -> list[Match]:
    rest, labels = deciding(model), model.schema.target.labels
    found, ballots = rest.prediction(compared), model.output.ballots(model.ensemble, rest.outputs(compared)).T
    assert found.probabilities is not None
    threshold, matches = model.open_set and model.match_threshold, []
    for row, order in enumerate(found.ranking[:, :TOP]):
        candidates = tuple(
            Candidate(
                labels[i],
                float(found.probabilities[row, i]),
                int(np.sum(ballots[row] == i)),
                None if found.similarities is None else float(found.similarities[row, i]),
            )
            for i in order
        )
        best, members = candidates[0], ballots.shape[1]
        if found.confident is None or found.confident[row]:
            doubt = ""
        elif best.similarity < threshold:  # type: ignore[operator]
            doubt = f"Its similarity to {best.person} is {best.similarity:.3f}, "
            doubt += f"and a match needs {threshold:.3f}."
        else:
            doubt = f"Nobody has a majority: {best.person} has {best.votes} of {members} votes."
        matches.append(Match(candidates, members, doubt))
    return matches
