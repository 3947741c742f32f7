"""Pixels → description → each matcher's similarity to each person → what the networks read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.model.digest import Digest
from workbench.model.matching_ops import best_view
from workbench.model.model import Model
from workbench.model.picture_ops import append_summary, sharpen
from workbench.model.steps import Step, apply_steps
from workbench.model.table_ops import project
from workbench.pictures.features.alignment import fit_alignment
from workbench.pictures.features.description import (
    SCALES,
    Describer,
    cell_places,
    colour_step,
    fit_parts,
    hiding_step,
    hog_step,
)
from workbench.pictures.features.pretrained import pretrained_step
from workbench.pictures.features.similarity import Matcher, Trials, fit_matchers
from workbench.pictures.settings import GREY_SHAPE, PictureSettings
from workbench.progress import Progress
from workbench.source import Encoded, Samples

MAX_ROWS = 24_000  # after augmentation
_MOST_PROBES = 400
_WORTH = {"moments": 0.1, "parts": 0.1, "pretrained": 0.15, "colours": 1.0, "hog": 1.0}
# A scale of HOG, and the left, top, right and bottom of the cells that a matcher reads.
_REGIONS = {
    "upper detail": ("detail", (-1, -1, 1, 0)),
    "middle detail": ("detail", (-1, -0.5, 1, 0.5)),
    "lower detail": ("detail", (-1, 0, 1, 1)),
    "left detail": ("detail", (-1, -1, 0, 1)),
    "right detail": ("detail", (0, -1, 1, 1)),
    "relief": ("relief", (-1, -1, 1, 1)),
    "fine relief": ("fine relief", (-1, -1, 1, 1)),
    "upper fine relief": ("fine relief", (-1, -1, 1, 0)),
    "outline": ("outline", (-1, -1, 1, 1)),
}
SHARPNESS = 25.0


@dataclass(frozen=True, eq=False, kw_only=True)
class PictureSamples(Samples):
    features: PictureSettings
    of_people: bool = True
    aspect: float = 1.5  # the usual height over width of the pictures, before they were stretched
    grouping: str = ""

    def encode(self, rng: np.random.Generator, progress: Progress) -> Encoded:
        with one_blas_thread():
            return _encode(self, rng, progress)

    def digest(self) -> Digest:
        return Digest.of(digest_columns(self.x), 0 * self.y)


def digest_columns(x: Array) -> Array:
    """A few hundred pixels tell one picture from another."""
    return x[:, :: x.shape[1] // 900 * 3 + 1]


def _encode(samples: PictureSamples, rng: np.random.Generator, progress: Progress) -> Encoded:
    settings, y, classes = samples.features, samples.y, len(samples.schema.target.classes)
    each = min(1 + settings.copies, max(1, MAX_ROWS // len(y)))
    describer, prepared, columns = _fit_describer(samples, rng, progress)
    x = describer.augmented(prepared, each, rng, progress)
    if describer.aligning:
        scales = [name for name in columns if name in SCALES]
        hiding = hiding_step(x.reshape(-1, x.shape[2]), int(columns["pose"][0]), scales)
        describer = replace(describer, describing=(*describer.describing, hiding))
        for versions in x:
            versions[:] = apply_steps([hiding], versions)
    probes = _probes(y) if samples.of_people else y[:0]
    views = describer.views(prepared[probes], progress) if describer.aligning else x[probes, :1]
    matchers = _matchers(x, columns, samples.of_people and settings.discriminant)
    comparing, trials = fit_matchers(x, y, classes, matchers, probes, views, progress)

    kept = matchers[0].columns[: 0 if settings.discriminant else None]
    keeping = Step.of(best_view, views=1, kept=kept, similarities=len(matchers) * classes)
    steps = *describer.steps, *comparing, replace(keeping, args={**keeping.args, "views": views.shape[1]})
    finish = partial(_with_open_set, trials, samples.grouping, each) if samples.of_people else None

    def for_networks() -> Encoded:
        blocks, origins = [], np.arange(len(y)).repeat(each)
        for block in np.array_split(x.reshape(-1, x.shape[2]), 1 + len(origins) // 256):
            progress()
            blocks.append(apply_steps([*comparing, keeping], block))
        rows = np.vstack(blocks)
        if settings.discriminant:
            # A training picture is far more like its person than a new one is. Only the lead over the other
            # people carries over from one to the other, and networks that read more learn what does not.
            last = Step.of(sharpen, people=classes, sharpness=SHARPNESS, matchers=len(matchers))
        else:
            last = _scaling(rows, y[origins], len(kept))
        rows = apply_steps([last], rows).astype(np.float32)
        return Encoded((*steps, last), rows, origins=origins if each > 1 else None, finish=finish)

    if not (samples.fused and len(matchers) > 1):
        return for_networks()
    names = tuple(matcher.name for matcher in matchers)
    return Encoded(
        steps, trials.similarities.reshape(len(probes), -1), origins=probes, matchers=names, finish=finish
    )


def _fit_describer(
    samples: PictureSamples, rng: np.random.Generator, progress: Progress
) -> tuple[Describer, Array, dict[str, Array]]:
    """Also the prepared pictures, and the description's columns by their kind."""
    settings, shape, pixels = samples.features, samples.schema.picture, math.prod(GREY_SHAPE)
    extras = {"pretrained": pretrained_step(settings.pretrained, progress)} if settings.pretrained else {}
    if settings.colour and not samples.of_people:
        extras["colours"] = colour_step(shape)
    greying, parts = fit_parts(samples, settings, rng, progress)
    scales = list(SCALES)[: None if samples.of_people and settings.discriminant else 2] * settings.hog
    describer = Describer((*extras.values(), *greying), None, (*map(hog_step, scales), *parts))
    prepared = describer.prepared(samples.x, progress)
    sizes = {"moments": np.shape(parts[1].args["real"])[1], "parts": np.shape(parts[1].args["unmixing"])[1]}
    sizes |= {
        name: apply_steps([step], samples.x[:1]).shape[1] - math.prod(shape) for name, step in extras.items()
    }
    if samples.of_people and settings.align:
        aligning = fit_alignment(prepared[:, :pixels].reshape(-1, *GREY_SHAPE), samples.aspect, rng, progress)
        describer, sizes["pose"] = replace(describer, aligning=aligning), 6
    sizes |= {scale: cell_places(scale).shape[1] for scale in scales}
    ends = np.cumsum(list(sizes.values()))
    return (
        describer,
        prepared,
        {name: np.arange(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)},
    )


def _probes(y: Array) -> Array:
    """The pictures that are compared with the others: if there are enough, those whose person has another."""
    paired = np.flatnonzero(np.bincount(y)[y] > 1)
    rows = paired if 4 * len(paired) > len(y) else np.arange(len(y))
    return rows.take(np.linspace(0, len(rows) - 1, min(len(rows), _MOST_PROBES)).astype(int))


def _matchers(x: Array, columns: Mapping[str, Array], several: bool) -> list[Matcher]:
    """The first reads every kind of feature, each counting as its worth and not as its units."""
    kinds = {name: columns[name] for name in _WORTH if name in columns}
    if "edges" in columns:
        kinds["hog"] = np.r_[columns["edges"], columns["outline"]]
    variances = x.reshape(-1, x.shape[2])[:: 1 + x[..., 0].size // 2000].var(axis=0)
    weights = [
        np.full(len(own), _WORTH[name] / math.sqrt(variances[own].sum() + 1e-6))
        for name, own in kinds.items()
    ]
    found = [
        Matcher(
            "whole picture", np.concatenate(list(kinds.values())), np.concatenate(weights, dtype=np.float32)
        )
    ]
    others = {"pretrained": columns["pretrained"]} if "pretrained" in columns else {}
    for name, (scale, box) in _REGIONS.items():
        if scale in columns:
            places = cell_places(scale).T
            others[name] = columns[scale][((box[:2] < places) & (places < box[2:])).all(axis=1)]
    return (
        found + [Matcher(name, own, np.ones(len(own), np.float32)) for name, own in others.items()] * several
    )


def _scaling(x: Array, y: Array, count: int) -> Step:
    """Keep the first `count` columns in units of their spread within a person, so steady ones count more."""
    total = x[:, :count].var(axis=0) + 1e-12
    each = [x[y == person, :count].var(axis=0) for person in np.unique(y)]
    within = np.mean(each, axis=0) + 0.02 * total
    matrix = np.eye(x.shape[1], count, dtype=np.float32) / np.sqrt(within * np.mean(total / within))
    return Step.of(project, matrix=matrix, offset=-x.mean(axis=0) @ matrix)


def _with_open_set(trials: Trials, grouping: str, versions: int, model: Model) -> Model:
    ensemble, count = model.ensemble, trials.similarities.shape[1]
    weights = np.ones(count)
    if ensemble.stacks[0].link == "match":
        weights = ensemble.shares @ ensemble.stacks[0].weights[0][:, 0]
    open_set = trials.open_set(weights / weights.sum(), model.steps[0].op == append_summary.__name__)
    return replace(
        model,
        open_set=replace(open_set, majority=ensemble.rule == "vote", grouping=grouping, versions=versions),
    )
