"""Fitted steps that align a picture and compare it with each person. The rules of `picture_ops` hold.

A pose is a matrix [2, 3] from a view's (across, down, 1) to the picture's (across, down). Both run from −1
to 1. From `aligned_views` to `best_view`, each picture has several rows, one for each view.
"""

from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.model.picture_ops import gradient_histograms


def sample_views(pictures: Array, poses: Array, height: int, width: int) -> Array:
    """[n, views, height, width] from pictures [n, h, w] and poses [n, views, 2, 3]. Edges are continued."""
    n, tall, wide = pictures.shape
    down, across = (np.mgrid[:height, :width].reshape(2, -1) * 2 + 1) / [[height], [width]] - 1
    grid = np.array([across, down, np.ones(height * width)], pictures.dtype)
    places = poses.astype(pictures.dtype) @ grid
    x = ((places[:, :, 0] + 1) * (wide / 2) - 0.5).clip(0, wide - 1.001)
    y = ((places[:, :, 1] + 1) * (tall / 2) - 0.5).clip(0, tall - 1.001)
    left, top, pixels = np.floor(x), np.floor(y), pictures.ravel()
    at = (top * wide + left).astype(np.intp) + np.arange(n)[:, None, None] * (tall * wide)
    x -= left
    upper, lower = pixels[at], pixels[at + wide]
    upper += (pixels[at + 1] - upper) * x
    lower += (pixels[at + wide + 1] - lower) * x
    return np.asarray(upper + (lower - upper) * (y - top)).reshape(*poses.shape[:2], height, width)


def composed(poses: Array, changes: Array) -> Array:
    """Each pose after a change within its own view."""
    return np.asarray(poses[..., :2] @ changes + poses * [0, 0, 1])


def pose_features(small: Array, poses: Array, height: int, width: int, **hog: Array) -> Array:
    """[n, views, d]: what the next change of pose is told from."""
    views = sample_views(small, poses, height, width).reshape(-1, height, width)
    found = gradient_histograms(views, **hog)
    return found.reshape(*poses.shape[:2], found.shape[1])


def aligned_views(
    x: Array,
    down: Array,
    across: Array,
    starts: Array,
    cascade: Array,
    usual: Array,
    around: Array,
    spare: int,
    **features: Any,
) -> Array:
    """A row for each view of a picture: its pixels, whatever followed the picture, and its pose.

    From each of `starts`, every stage of `cascade` [stages, d + 1, 6] changes the pose by a linear regression
    on the picture as `down` and `across` shrink it. The result whose features are most like
    `usual` is the best. The views are at the changes `around` it, and at the `spare` next best.
    """
    x = x.astype(np.float32)  # which halves the time of all that follows
    n, height, width = len(x), down.shape[1], across.shape[1]
    pictures = x[:, : height * width].reshape(n, height, width)
    small = down @ pictures @ across.T
    poses = np.broadcast_to(starts, (n, *starts.shape))
    for stage in cascade:
        change = pose_features(small, poses, **features) @ stage[:-1] + stage[-1]
        poses = composed(poses, change.reshape(poses.shape))
    order = np.argsort(-(pose_features(small, poses, **features) @ usual), axis=1, kind="stable")
    poses = poses[np.arange(n)[:, None], order]
    poses = np.concatenate([composed(poses[:, :1], around), poses[:, 1 : 1 + spare]], axis=1)
    views = sample_views(pictures, poses, height, width).reshape(-1, height * width)
    rest = x[:, height * width :].repeat(poses.shape[1], axis=0)
    return np.hstack([views, rest, poses.reshape(-1, 6)], dtype=x.dtype)


def hide_unseen(x: Array, pose: int, places: Array, usual: Array) -> Array:
    """A feature whose place [3, d] in the view lies outside the picture takes its `usual` value."""
    reached = x[:, pose : pose + 6].reshape(len(x), 2, 3) @ places
    seen = (0.5 + 4 * (1 - np.abs(reached))).clip(0, 1)
    return np.asarray(usual + (x - usual) * np.square(seen[:, 0] * seen[:, 1]))


def append_similarity(
    x: Array, columns: Array, centre: Array, whitening: Array, templates: Array, lengths: Array
) -> Array:
    """Add one matcher's similarity to each person: the cosine of its whitened `columns` with their template.

    It shrinks for a picture that lies nearer to the centre, or further from it, than the two `lengths`:
    that is a picture with nothing in it, or of another kind.
    """
    white = (x[:, columns] - centre) @ whitening
    length = np.sqrt(np.square(white).sum(axis=1, keepdims=True))
    divisor = np.maximum(np.maximum(length, lengths[0]), length * length / lengths[1])
    return np.hstack([x, white @ templates / divisor])


def best_view(x: Array, views: int, kept: Array, similarities: int) -> Array:
    """A row for each picture: its first view's `kept` columns, then each similarity at its highest."""
    x = x.reshape(len(x) // views, views, x.shape[1])
    return np.hstack([x[:, 0, kept], x[:, :, -similarities:].max(axis=1)])


PIXEL_OPS = (aligned_views, hide_unseen, append_similarity, best_view)
CALLED = (gradient_histograms, sample_views, composed, pose_features)
