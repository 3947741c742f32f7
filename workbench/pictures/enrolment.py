"""Add people to a trained model or remove them, and compare two pictures. All three work on templates."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.errors import DataError, Option
from workbench.model.ensemble import fused
from workbench.model.matching_ops import append_similarity
from workbench.model.model import Model
from workbench.model.open_set import comparing
from workbench.model.steps import Step, apply_steps
from workbench.pictures.features.description import Describer
from workbench.pictures.features.encoding import SHARPNESS
from workbench.pictures.features.similarity import templates_of
from workbench.pictures.grouping import people_by
from workbench.pictures.identification import NO_MATCH
from workbench.pictures.image_set import ImageSet, Picture
from workbench.progress import Progress, silent
from workbench.text import counted, listed

# What cameras and people call a picture, whoever is in it.
_NO_NAME = re.compile(r"(img|dsc[a-z]?|pxl|image|photo|pic(ture)?|frame|scan|ear|left|right|front)?", re.I)
_BLANK = 3  # levels of grey
_LEAST_SHAPE = 0.55  # see `_shape`; real ears have 0.7 and more


@dataclass(frozen=True)
class Verified:
    similarity: float  # the matchers' mean cosine between the two pictures
    threshold: float
    mirrored: bool = False  # whether the second picture matched better so
    note: str = ""
    unlike: bool = False  # whether one is so unlike the training pictures that its similarity means nothing

    @property
    def same(self) -> bool:
        return self.similarity >= self.threshold and not self.unlike

    @property
    def verdict(self) -> str:
        return "the same person" if self.same else NO_MATCH if self.unlike else "different people"


def newcomers(model: Model, images: ImageSet, name: str = "") -> ImageSet:
    """With a guess at who is who that also holds for one person alone, and for one picture of each."""
    rows, paths = range(len(images)), [picture.path for picture in images.pictures]
    if name.strip():
        return images.relabelled(rows, name)
    images = images.with_first(0)
    if all(people_by("folder", paths)):
        return images if len(images.people) > 1 else images.regrouped("folder")
    if len(images.people) > 1 and not any(map(_NO_NAME.fullmatch, images.people)):
        return images
    usual = model.people_test.grouping
    names = people_by(rule := usual if usual and "folder" not in usual else "but-last", paths)
    stems = [PurePosixPath(path).stem for path in paths]
    named = all(
        n and not _NO_NAME.fullmatch(n) and (n != s or rule == "name")
        for n, s in zip(names, stems, strict=True)
    )
    if named and (rule == usual or len(set(names)) == 1):
        return images.regrouped(rule)
    if len(images) == 1 or any("/" in path for path in paths):
        raise DataError("It is not clear who is in these pictures. Give the person's name.", Option("name"))
    return images.relabelled(rows, images.name)


def enrol(model: Model, images: ImageSet, progress: Progress = silent) -> Model:
    """With a template for each of `images.people`, made as a trained person's is."""
    known, new = model.schema.target.labels, tuple(images.people)
    if not new:
        raise DataError("It is not clear who is in these pictures. Give the person's name.", Option("name"))
    if twice := [name for name in new if name in known]:
        raise DataError(
            f"The model already has {listed(twice)}. Use another name, or remove the earlier one.",
            Option("remove"),
        )
    describer, matchers = _parts(model)
    means = []
    for done, rows in enumerate(images.people.values()):
        progress("Enrolling", done / len(new))
        if blank := [images.pictures[row].path for row in rows if _is_blank(images.pictures[row])]:
            raise DataError(f"{blank[0]} is blank.")
        means.append(_described(model, describer, images, rows, progress)[1].mean(axis=0))
    templates = [np.hstack([step.args["templates"], _templates(step, np.array(means))]) for step in matchers]
    return _with_people(
        model, known + new, templates, f"{counted(len(new), 'person was', 'people were')} enrolled"
    )


def remove(model: Model, people: Collection[str]) -> Model:
    """Without their templates. What the features learnt from their pictures stays."""
    known, (_, matchers) = model.schema.target.labels, _parts(model)
    if unknown := [name for name in people if name not in known]:
        raise DataError(f"The model has nobody called {listed(unknown)}. It has {listed(known)}.")
    kept = [place for place, name in enumerate(known) if name not in people]
    templates = [np.asarray(step.args["templates"])[:, kept] for step in matchers]
    change = f"{counted(len(known) - len(kept), 'person was', 'people were')} removed"
    return _with_people(model, tuple(known[place] for place in kept), templates, change)


def changed(
    model: Model, images: ImageSet | None, removed: Collection[str], progress: Progress = silent
) -> Model:
    """Those who are in both get new templates."""
    model = remove(model, removed) if removed else model
    model = model if images is None else enrol(model, images, progress)
    if len(model.schema.target.classes) < 2:
        raise DataError("A model must keep at least two people.")
    return model


def verify(model: Model, images: ImageSet, mirror: bool = False, progress: Progress = silent) -> Verified:
    """Whether two pictures are of one person, who need not be known. Each in turn makes the template."""
    test, (describer, matchers) = replace(model.people_test, tries=1 + mirror), _parts(model)
    first, second = images.pictures
    images = replace(images, pictures=(first, second, replace(second, mirrored=not second.mirrored)))
    views, means = [], []
    for row in range(2 + mirror):
        prepared, mean = _described(model, describer, images, [row], progress)
        views.append(describer.views(prepared, progress)[0])
        means.append(mean[0])
    steps = [_changed(step, templates=_templates(step, np.array(means))) for step in matchers]
    cosines = [apply_steps(steps, each)[:, -len(steps) * len(means) :].max(axis=0) for each in views]
    each_way = test.weights @ np.reshape(cosines, (len(means), len(steps), len(means)))
    found = (each_way[0, 1:] + each_way[1:, 0]) / 2
    note, best = test.describe(test.pair_threshold), int(found.argmax())
    odd = [
        images.pictures[row].path
        for row in (0, 1 + best)
        if _is_blank(images.pictures[row]) or _shape(views[row][0], matchers[1:]) < _LEAST_SHAPE
    ]
    if odd:
        note = f"{odd[0]} does not look like the training pictures. It may need cropping or mirroring."
    return Verified(float(found[best]), test.pair_threshold, bool(best), note, bool(odd))


def _is_blank(picture: Picture) -> bool:
    return bool(np.ptp(picture.pixels, axis=(0, 1)).max() < _BLANK)


def _shape(description: Array, matchers: Sequence[Step]) -> float:
    """How much it has of the pattern that training pictures share. Two that lack it would seem alike."""
    shares = []
    for step in matchers:
        pattern = (centre := np.asarray(step.args["centre"])) - centre.mean()
        shares.append(description[np.asarray(step.args["columns"])] @ pattern / (pattern @ pattern + 1e-12))
    return float(np.mean(shares or 1))


def _parts(model: Model) -> tuple[Describer, list[Step]]:
    if model.people_test.offset:
        raise DataError("This model is from an earlier release, which kept no templates. Train it again.")
    matchers = [step for step in model.steps if step.op == append_similarity.__name__]
    return Describer.of(model.steps[: model.steps.index(matchers[0])]), matchers


def _described(
    model: Model, describer: Describer, images: ImageSet, rows: Sequence[int], progress: Progress
) -> tuple[Array, Array]:
    """The prepared pictures, and the mean description of each one's augmented versions."""
    raw = images.matrix(model.schema.picture, rows)
    with one_blas_thread():
        prepared = describer.prepared(raw, progress)
        versions = (
            describer.augmented(row[None], model.people_test.versions, np.random.default_rng(0), progress)
            for row in prepared
        )
        return prepared, np.vstack([each.mean(axis=1) for each in versions])


def _templates(matcher: Step, means: Array) -> Array:
    columns, centre, whitening = (
        np.asarray(matcher.args[name]) for name in ("columns", "centre", "whitening")
    )
    return templates_of(means[:, columns], centre, whitening).astype(np.float32)


def _changed(step: Step, **args: Any) -> Step:
    return replace(step, args={**step.args, **args})


def _with_people(model: Model, people: tuple[str, ...], templates: Sequence[Array], change: str) -> Model:
    cut, test, ensemble = comparing(model.steps), model.people_test, model.ensemble
    *steps, last = model.steps[:cut]
    steps[-len(templates) :] = (
        _changed(s, templates=t) for s, t in zip(steps[-len(templates) :], templates, strict=True)
    )
    steps.append(_changed(last, kept=np.empty(0, np.int64), similarities=len(templates) * len(people)))
    news = f"Since that score, {change}."
    if ensemble.rule != "product":
        ensemble, test = fused(SHARPNESS * np.eye(len(templates))), replace(test, majority=False)
        news += " Its networks had an output for each trained person, so the similarities now decide alone."
    card = {**model.card, "rare": None, "summary": f"{model.card['summary']} {news}"} if model.card else {}
    schema = replace(model.schema, targets=(replace(model.schema.target, classes=people),))
    return replace(
        model, schema=schema, steps=tuple(steps), ensemble=ensemble, open_set=test, card=card, threshold=None
    )
