"""Features of pictures: Zernike moments, discriminant NMF, HOG and a pretrained model's, fused."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.arrays import Array
from workbench.model.picture_ops import append_hog, compress_light, decompose, sharpen, shrink
from workbench.model.steps import Step, apply_steps
from workbench.model.table_ops import project
from workbench.pictures.features.nmf import discriminant_basis
from workbench.pictures.features.pretrained import pretrained_step
from workbench.pictures.features.similarity import fit_similarity
from workbench.pictures.features.zernike import zernike_basis
from workbench.pictures.settings import GREY_SHAPE, PictureSettings
from workbench.progress import Progress
from workbench.source import Encoded, Samples

SMALL_SIDE = 32  # of the picture that the moments and the NMF see
MAX_ROWS = 30_000  # after augmentation
_HOG_SCALES = ((1, 9, 6), (3, 6, 4))  # shrinking factor, then cells down and across
_HOG_BINS = 12
_WORTH = (0.1, 0.1, 0.15, 1.0)  # of the moments, the NMF, a pretrained model and HOG
_ZOOM, _TURN, _SHIFT = 0.25, 0.25, (0.07, 0.1)  # at most: as a logarithm, in radians, in shares of y and x
_SHARPNESS = 25.0


@dataclass(frozen=True, eq=False, kw_only=True)
class PictureSamples(Samples):
    features: PictureSettings

    def encode(self, rng: np.random.Generator, progress: Progress) -> Encoded:
        return _encode(self, self.features, rng, progress)


def _encode(
    samples: Samples, settings: PictureSettings, rng: np.random.Generator, progress: Progress
) -> Encoded:
    """Pixels → description → similarity to each person → what the networks read."""
    count, classes, shape = len(samples.x), len(samples.schema.target.classes), samples.schema.picture
    each = min(1 + settings.copies, max(1, MAX_ROWS // count))
    origins = np.arange(count).repeat(each)
    with threadpool_limits(1, "blas"):  # the sums must not depend on the number of cores
        pretrained = [pretrained_step(settings.pretrained, progress)] if settings.pretrained else []
        light, shrinking, parts = fit_parts(samples, settings, rng, progress)
        steps = [light, *(_hog(shape, *scale) for scale in _HOG_SCALES if settings.hog), shrinking, parts]
        rows = []
        for done, pixels in enumerate(samples.x):
            progress("Describing the pictures", done / count)
            # The pretrained model is slow and hardly minds the framing, so it sees only the original.
            summary = apply_steps(pretrained, pixels[None])[:, len(pixels) :].repeat(each, axis=0)
            versions = augment(pixels.reshape(shape), each - 1, rng)
            rows.append(apply_steps(steps, np.hstack([versions, summary], dtype=np.float32)))
        x = np.vstack(rows)
        sizes = [np.shape(parts.args[name])[1] for name in ("real", "unmixing")] + [summary.shape[1]]
        similarity = fit_similarity(x, samples.y[origins], each, classes, _weights(x, sizes), progress)
        x = apply_steps([similarity], x)
        fusion = _fusion(x, samples.y[origins], classes, settings.discriminant)
        x = apply_steps([fusion], x).astype(np.float32)
    return Encoded((*pretrained, *steps, similarity, fusion), x, origins=origins if each > 1 else None)


def fit_parts(
    samples: Samples, settings: PictureSettings, rng: np.random.Generator, progress: Progress
) -> tuple[Step, Step, Step]:
    """The steps to grey, to a small picture, and from that to its moments and NMF coefficients."""
    people = len(np.unique(samples.y))
    order = settings.zernike_order or min(12, max(6, round(1.5 * math.sqrt(people))))
    # With as many basis images as pictures, each would be a copy of one, and a model file would give it away.
    size = max(1, min(settings.basis_images or min(64, max(16, people // 2)), len(samples.x) // 3))
    height, width, *colours = samples.schema.picture
    light = Step.of(compress_light, pixels=height * width, colours=math.prod(colours))
    shrinking = Step.of(shrink, down=_tents(SMALL_SIDE, height), across=_tents(SMALL_SIDE, width))
    small = []
    for pixels in samples.x:
        progress("Finding the basis images")
        small.append(apply_steps([light, shrinking], pixels[None]))
    basis = discriminant_basis(np.vstack(small), samples.y, size, settings.fisher, rng, progress)
    moments = zernike_basis(SMALL_SIDE, order)
    real, imaginary = moments.real.astype(np.float32), moments.imag.astype(np.float32)
    unmixing = np.linalg.pinv(basis, rtol=1e-4)
    return light, shrinking, Step.of(decompose, real=real, imaginary=imaginary, unmixing=unmixing)


def augment(picture: Array, count: int, rng: np.random.Generator) -> Array:
    """[1 + count, pixels]: the picture, then versions as other photographs might have framed it."""
    from PIL import Image

    height, width = picture.shape[:2]
    # The edge is continued outwards, since a black border would be the strongest edge in the picture.
    margins = [(height // 2,) * 2, (width // 2,) * 2, (0, 0)][: picture.ndim]
    image, rows = Image.fromarray(np.pad(picture, margins, "edge")), [picture.tobytes()]
    for zoom, turn, down, across in (rng.uniform(-1, 1, (count, 4)) * (_ZOOM, _TURN, *_SHIFT)).tolist():
        cos, sin = math.exp(zoom) * math.cos(turn), math.exp(zoom) * math.sin(turn)
        left = width * (1 + across) - (cos * width + sin * height) / 2
        top = height * (1 + down) - (cos * height - sin * width) / 2
        matrix = cos, sin, left, -sin, cos, top
        moved = image.transform((width, height), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
        rows.append(moved.tobytes())
    return np.frombuffer(b"".join(rows), np.uint8).reshape(1 + count, -1)


def _weights(x: Array, sizes: Sequence[int]) -> Array:
    """Per column, so that each kind of feature counts as its worth and not as its units."""
    groups = zip(np.split(x.var(axis=0), np.cumsum(sizes)), _WORTH, strict=True)
    return np.concatenate([np.full(len(v), worth / math.sqrt(v.sum() + 1e-12)) for v, worth in groups])


def _fusion(x: Array, y: Array, classes: int, discriminant: bool) -> Step:
    """Keep the similarities or the description, whichever the networks are to read, at about unit scale."""
    if discriminant:
        # A training picture is far more like its person than a new one is. Only the lead over the other
        # people carries over from one to the other, and networks that read more learn what does not.
        return Step.of(sharpen, people=classes, sharpness=_SHARPNESS)
    # Each feature is measured in its spread within a person, so that the steadier ones count for more.
    total = x[:, :-classes].var(axis=0) + 1e-12
    each = [x[y == person, :-classes].var(axis=0) for person in np.unique(y)]
    within = np.mean(each, axis=0) + 0.02 * total
    matrix = np.eye(x.shape[1], len(total), dtype=np.float32) / np.sqrt(within * np.mean(total / within))
    return Step.of(project, matrix=matrix, offset=-x.mean(axis=0) @ matrix)


def _hog(shape: Sequence[int], factor: int, rows: int, columns: int) -> Step:
    height, width = (side // factor for side in GREY_SHAPE)
    angles = np.arange(_HOG_BINS) * 2 * np.pi / _HOG_BINS
    return Step.of(
        append_hog,
        down=_tents(height, shape[0]),
        across=_tents(width, shape[1]),
        directions=np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32),
        cells_down=_tents(rows, height - 2),
        cells_across=_tents(columns, width - 2),
    )


def _tents(count: int, size: int) -> Array:
    """[count, size]: overlapping triangular averages, evenly spread over `size` pixels."""
    centres = (np.arange(count)[:, None] + 0.5) * size / count
    weights = np.maximum(0, 1 - np.abs(np.arange(size) + 0.5 - centres) * count / size)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
