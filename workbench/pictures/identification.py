"""Whose picture is this? The likeliest people, the members' votes, and whether to believe them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.model import Model
from workbench.model.picture_ops import append_likeness
from workbench.model.steps import apply_steps
from workbench.pictures.folder import load_images
from workbench.pictures.image_set import ImageSet, Skipped
from workbench.progress import Progress, silent

TOP = 5
NO_MATCH = "no confident match"
_BLOCK = 8


class Candidate(NamedTuple):
    person: str
    score: float  # the ensemble's, from 0 to 1
    votes: int  # members that put this person first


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

    images: ImageSet
    matches: tuple[Match, ...]

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.images.skipped

    def columns(self) -> dict[str, list[Any]]:
        """The results as a table, with a row for each picture."""
        table: dict[str, list[Any]] = {
            "file": [picture.path for picture in self.images.pictures],
            "prediction": [match.person for match in self.matches],
            "match": [NO_MATCH if match.doubt else "confident" for match in self.matches],
        }
        for place, candidates in enumerate(zip(*(m.candidates for m in self.matches), strict=True), 1):
            for field, values in zip(Candidate._fields, zip(*candidates, strict=True), strict=True):
                table[f"{field}_{place}"] = list(values)
        return table


def identify_path(model: Model, path: Path, progress: Progress = silent) -> Identified:
    """One picture file, or every picture in and under a folder."""
    return identify(model, load_images(path, progress), progress)


def identify(model: Model, images: ImageSet, progress: Progress = silent) -> Identified:
    return Identified(images, tuple(match_rows(model, images, range(len(images)), progress)))


def match_rows(
    model: Model, images: ImageSet, rows: Sequence[int] | Array, progress: Progress = silent
) -> list[Match]:
    features, similarity = describe(model, images, rows, progress)
    outputs = model.ensemble.outputs(features)
    prediction = model.output.predict(model.ensemble, outputs)
    ballots = model.output.ballots(model.ensemble, outputs).T
    assert prediction.probabilities is not None
    found = zip(prediction.ranking[:, :TOP], prediction.probabilities, ballots, similarity, strict=True)
    return [_match(model, *row) for row in found]


def describe(
    model: Model, images: ImageSet, rows: Sequence[int] | Array, progress: Progress = silent
) -> tuple[Array, Array]:
    """What the networks read [n, d], and how far each person's similarity passes a stranger's [n, people]."""
    if not model.schema.picture:
        raise DataError("This model takes the rows of a table, not pictures.")
    cut = [step.op for step in model.steps].index(append_likeness.__name__) + 1
    features, similarity = [], []
    for start in range(0, max(len(rows), 1), _BLOCK):
        progress("Identifying the pictures", start / max(len(rows), 1))
        x = apply_steps(model.steps[:cut], images.matrix(model.schema.picture, rows[start : start + _BLOCK]))
        similarity.append(x[:, -len(model.classes_) :].copy())
        features.append(apply_steps(model.steps[cut:], x))
    return np.vstack(features), np.vstack(similarity)


def portraits(
    model: Model, images: ImageSet, people: Iterable[str], progress: Progress = silent
) -> dict[str, int]:
    """For each of `people` who has one, a row of `images` that the model itself takes for that person.

    Names alone would not do: many folders have a person called 001.
    """
    found = {}
    for person in people:
        for row in images.people.get(person, [])[:3]:
            if match_rows(model, images, [row], progress)[0].verdict == person:
                found[person] = row
                break
    return found


def _match(model: Model, order: Array, scores: Array, ballots: Array, similarity: Array) -> Match:
    people = model.schema.target.labels
    candidates = tuple(Candidate(people[i], float(scores[i]), int(np.sum(ballots == i))) for i in order)
    best, doubt = candidates[0], ""
    if similarity[order[0]] < 0:
        doubt = (
            f"It is no more like {best.person} than a stranger's picture can be. "
            "Scores only rank the known people, so a stranger can score high."
        )
    elif 2 * best.votes <= len(ballots):
        doubt = f"Nobody has a majority: {best.person} has {best.votes} of {len(ballots)} votes."
    return Match(candidates, len(ballots), doubt)
