"""Pixels of any size to a model's own, rounded at each stage as Pillow is when the workbench reads a file.

The Python export copies this module's source, so it may import only NumPy and the standard library.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.arrays import Array

MIN_SIDE = 8
WORKING_SIDE = 224  # no model reads more than this, so no more is kept in memory
REDUCING_GAP = 3  # a picture is first averaged in boxes, to no less than this many times the size wanted
LUMA = 19595 / 2**16, 38470 / 2**16, 7471 / 2**16


def picture_rows(pictures: Any, shape: tuple[int, ...], read: Callable[[Any], Array] | None = None) -> Array:
    """The raw matrix of one picture or of several, each [h, w] or [h, w, 3], or a path for `read`."""
    dimensions: Any = getattr(pictures, "shape", ())
    one = len(dimensions) == 2 or (len(dimensions) == 3 and dimensions[2] <= 4)
    rows = []
    for picture in [pictures] if one or isinstance(pictures, str) or not np.iterable(pictures) else pictures:
        if isinstance(picture, (str, os.PathLike)):
            if read is None:
                raise ValueError("The model takes pixels. For files, use workbench.identify.")
            picture = read(picture)
        rows.append(stretched(checked_pixels(picture), shape).ravel())
    return np.array(rows).reshape(len(rows), np.prod(shape))


def checked_pixels(picture: Any) -> Array:
    """[h, w, 1 or 3]. Transparency counts as white."""
    if getattr(picture, "mode", "L") not in ("L", "RGB"):  # the array of a palette would hold its indices
        picture = picture.convert("RGBA")
    pixels = np.asarray(picture)
    if (
        pixels.ndim not in (2, 3)
        or min(pixels.shape[:2]) < MIN_SIDE
        or pixels.shape[2:] not in ((), (1,), (3,), (4,))
    ):
        raise ValueError(
            f"A picture has the shape [h, w] or [h, w, 3], from {MIN_SIDE} a side, not {pixels.shape}."
        )
    kind, top = pixels.dtype.kind, pixels.max()
    if kind not in "fiu" or not (pixels.min() >= 0 and top <= 255) or (kind == "f" and 0 < top <= 1):
        raise ValueError("A picture's values must run from 0 to 255.")
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    if pixels.shape[2] == 4:
        pixels = np.floor(255.5 - (255 - pixels[..., :3]) * (pixels[..., 3:] / 255))
    return pixels


def stretched(pixels: Array, shape: tuple[int, ...]) -> Array:
    planes, sides = pixels.transpose(2, 0, 1), np.array(pixels.shape[:2])
    if sides.max() > WORKING_SIDE:
        wanted = np.maximum(1, np.round(sides * (WORKING_SIDE / sides.max()))).astype(int)
        factors = np.maximum(1, sides / wanted / REDUCING_GAP).astype(int)
        counts = np.ones((1, 1))
        for axis in (0, 1):
            starts = np.arange(0, sides[axis], factors[axis])
            planes = np.add.reduceat(planes, starts, axis + 1, dtype=np.float64)
            counts = counts * np.expand_dims(np.diff(starts, append=sides[axis]), 1 - axis)
        planes = np.floor((planes + counts // 2) * (2**24 // counts) / 2**24)
        planes = resampled(planes, wanted, sides / factors)
    if len(planes) == 3 and len(shape) == 2:
        planes = np.floor(np.tensordot(LUMA, planes, 1) + 0.5)[None]
    if planes.shape[1:] != shape[:2]:
        planes = resampled(planes, shape[:2], planes.shape[1:])
    return np.broadcast_to(planes.transpose(1, 2, 0), (*shape[:2], 3 if len(shape) == 3 else 1))


def resampled(planes: Array, wanted: Any, extents: Any) -> Array:
    """The first `extents` pixels down and across, by a triangular filter."""
    filters = []
    for count, size, extent in zip(wanted, planes.shape[1:], extents):  # noqa: B905
        scale = float(np.float32(extent)) / count
        distances = np.abs(np.arange(size) + 0.5 - (np.arange(count)[:, None] + 0.5) * scale)
        weights = np.maximum(0, 1 - distances / max(scale, 1))
        filters.append(np.floor(weights / weights.sum(axis=1, keepdims=True) * 2**22 + 0.5) / 2**22)
    return np.asarray(np.floor(filters[0] @ np.floor(planes @ filters[1].T + 0.5) + 0.5))
