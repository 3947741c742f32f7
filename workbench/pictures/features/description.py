"""A picture as numbers: Zernike moments, discriminant NMF, HOG, colours and a pretrained model's summary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.model.matching_ops import aligned_views, composed, hide_unseen, sample_views
from workbench.model.picture_ops import (
    append_colours,
    append_hog,
    append_relief,
    compress_light,
    decompose,
    shrink,
)
from workbench.model.steps import Step, apply_steps
from workbench.pictures.features.alignment import UPRIGHT, aligned_poses, poses_of
from workbench.pictures.features.filters import gaussian, hog_arguments, tents
from workbench.pictures.features.nmf import discriminant_basis
from workbench.pictures.features.zernike import zernike_basis
from workbench.pictures.settings import GREY_SHAPE, PictureSettings
from workbench.progress import Progress
from workbench.source import Samples

SMALL_SIDE = 32  # of the picture that the moments and the NMF see
# Of each scale of HOG: the factor by which the picture shrinks, the cells down and across, and the bins.
SCALES = {
    "edges": (1, 9, 6, 12),
    "outline": (3, 6, 4, 12),
    "detail": (1, 16, 10, 8),
    "relief": (2, 12, 8, 8),
    "fine relief": (1, 12, 8, 8),
}
_JITTER = 0.25, 0.0, 0.25, 0.1, 0.07  # at most, as in `poses_of`
_ALIGNED_JITTER = 0.18, 0.2, 0.15, 0.055, 0.055
_BLURS = {"relief": 2.5, "fine relief": 1.5}  # in pixels: what is this smooth is taken off the picture first


def fit_parts(
    samples: Samples, settings: PictureSettings, rng: np.random.Generator, progress: Progress
) -> tuple[tuple[Step, ...], tuple[Step, Step]]:
    """The steps to a grey picture of `GREY_SHAPE`, and those from it to its moments and NMF coefficients."""
    people = len(np.unique(samples.y))
    order = settings.zernike_order or min(12, max(6, round(1.5 * math.sqrt(people))))
    # With as many basis images as pictures, each would be a copy of one, and a model file would give it away.
    size = max(1, min(settings.basis_images or min(64, max(16, people // 2)), len(samples.x) // 3))
    height, width, *colours = samples.schema.picture
    greying = [Step.of(compress_light, pixels=height * width, colours=math.prod(colours))]
    if (height, width) != GREY_SHAPE:
        greying.append(Step.of(shrink, **_shrinking(GREY_SHAPE, (height, width))))
    shrinking = Step.of(shrink, **_shrinking((SMALL_SIDE, SMALL_SIDE)))
    small = []
    for pixels in samples.x:
        progress("Finding the basis images")
        small.append(apply_steps([*greying, shrinking], pixels[None]))
    basis = discriminant_basis(np.vstack(small), samples.y, size, settings.fisher, rng, progress)
    moments = zernike_basis(SMALL_SIDE, order)
    real, imaginary = moments.real.astype(np.float32), moments.imag.astype(np.float32)
    unmixing = np.linalg.pinv(basis, rtol=1e-4)
    return tuple(greying), (shrinking, Step.of(decompose, real=real, imaginary=imaginary, unmixing=unmixing))


def colour_step(shape: Sequence[int]) -> Step:
    cells = np.kron(tents(3, 24), tents(3, 16)).T
    levels = np.linspace(0, 1, 5, dtype=np.float32)
    return Step.of(
        append_colours,
        **_shrinking((24, 16), shape),
        colours=math.prod(shape[2:]),
        levels=levels,
        cells=cells,
    )


def hog_step(scale: str) -> Step:
    factor, *cells = SCALES[scale]
    height, width = (side // factor for side in GREY_SHAPE)
    sides, hog = _shrinking((height, width)), hog_arguments(height, width, *cells)
    if scale not in _BLURS:
        return Step.of(append_hog, **sides, **hog)
    both = {name: np.stack([side, gaussian(len(side), _BLURS[scale]) @ side]) for name, side in sides.items()}
    return Step.of(append_relief, **both, **hog)


def cell_places(scale: str) -> Array:
    """[2, columns of its HOG]: where each lies, across and down, from −1 to 1."""
    _, rows, columns, bins = SCALES[scale]
    _, down, across = np.mgrid[:bins, :rows, :columns].reshape(3, -1)
    return np.array([(2 * across + 1) / columns - 1, (2 * down + 1) / rows - 1], np.float32)


def hiding_step(x: Array, pose: int, scales: Sequence[str]) -> Step:
    """For descriptions `x` that end in a pose and the HOG of these scales."""
    places = np.hstack([np.zeros((2, pose + 6), np.float32), *map(cell_places, scales)])
    places = np.vstack([places, np.ones_like(places[:1])])
    sample = x[:: 1 + len(x) // 500]
    seen = hide_unseen(np.where(np.arange(x.shape[1]) < pose + 6, sample, 1), pose, places, 0 * x[0])
    seen[:, : pose + 6] = 1
    usual = (sample * seen).sum(axis=0) / (seen.sum(axis=0) + 1e-6)
    return Step.of(hide_unseen, pose=pose, places=places, usual=usual.astype(np.float32))


@dataclass(frozen=True, eq=False)
class Describer:
    """A model's steps up to the description, for training and enrolling, which augment a picture midway."""

    preparing: Sequence[Step]  # to a grey picture, and after it what is slow or does not mind the framing
    aligning: Step | None
    describing: Sequence[Step]

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Describer":
        ops = [step.op for step in steps]
        cut = ops.index(compress_light.__name__) + 1
        cut += ops.count(shrink.__name__) - 1
        aligns = ops[cut] == aligned_views.__name__
        return cls(steps[:cut], steps[cut] if aligns else None, steps[cut + aligns :])

    @property
    def steps(self) -> tuple[Step, ...]:
        return *self.preparing, *filter(None, [self.aligning]), *self.describing

    def prepared(self, raw: Array, progress: Progress) -> Array:
        rows = []
        for done, pixels in enumerate(raw):
            progress("Preparing the pictures", done / len(raw))
            rows.append(apply_steps(self.preparing, pixels[None].astype(np.float32)).astype(np.float32))
        return np.vstack(rows)

    def views(self, prepared: Array, progress: Progress) -> Array:
        """[pictures, views, d], as a model describes a new picture."""
        rows = []
        for done, row in enumerate(prepared):
            progress("Describing the pictures", done / len(prepared))
            rows.append(apply_steps(self.steps[len(self.preparing) :], row[None]))
        return np.array(rows)

    def augmented(self, prepared: Array, each: int, rng: np.random.Generator, progress: Progress) -> Array:
        """[pictures, each, d]: a picture, then versions as other photographs might have framed it."""
        (height, width), found = GREY_SHAPE, np.empty(0)
        for done, row in enumerate(prepared):
            progress("Describing the pictures", done / len(prepared))
            rows = row[None].repeat(each, axis=0)
            if self.aligning or each > 1:
                changes = rng.uniform(-1, 1, (each - 1, 5)) * (_ALIGNED_JITTER if self.aligning else _JITTER)
                poses = np.vstack([UPRIGHT[None], poses_of(changes, height / width)])
                poses = composed(aligned_poses(self.aligning, row[None]), poses) if self.aligning else poses
                picture = row[: height * width].reshape(1, height, width)
                rows[:, : height * width] = sample_views(picture, poses[None], height, width).reshape(
                    each, -1
                )
                rows = np.hstack([rows, poses.reshape(each, 6)], dtype=rows.dtype) if self.aligning else rows
            rows = apply_steps(self.describing, rows)
            if not done:
                found = np.empty((len(prepared), *rows.shape), np.float32)
            found[done] = rows
        return found


def _shrinking(wanted: Sequence[int], given: Sequence[int] = GREY_SHAPE) -> dict[str, Array]:
    return {"down": tents(wanted[0], given[0]), "across": tents(wanted[1], given[1])}
