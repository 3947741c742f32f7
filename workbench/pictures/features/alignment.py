"""Learn to undo loose framing, by the supervised descent method (Xiong and De la Torre, 2013).

Training pictures are shifted, turned and scaled at random, and a cascade of linear regressions learns the
way back from their edge directions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.model.matching_ops import aligned_views, composed, pose_features, sample_views
from workbench.model.steps import Step
from workbench.pictures.features.filters import hog_arguments, tents
from workbench.progress import Progress

UPRIGHT = np.eye(2, 3)
_SMALL = 48, 32
_FEATURES: dict[str, Any] = {"height": 36, "width": 26, **hog_arguments(36, 26, 8, 6, 8)}
# A change of pose is a zoom and a widening as logarithms, a turn in radians, and shifts across and down as
# shares of the picture.
_LOOSEST = 0.25, 0.2, 0.6, 0.25, 0.25
_STARTS = (0, 0, 0, 0, 0.2), (0, 0, 0, 0.15, 0), (0, 0, 0.3, 0, 0), (0, 0, 0.6, 0, 0)
_AROUND = (0.12, 0, 0, 0, 0), (0, 0, 0.15, 0, 0), (0, 0, 0, 0, 0.05)
_EXAMPLES, _EXAMPLES_EACH = 4000, 60
_BLOCK = 64


def poses_of(changes: Sequence[Sequence[float]] | Array, aspect: float) -> Array:
    """[n, 2, 3]. `aspect` is the height over the width of the pictures in which a turn is rigid."""
    zoom, widening, turn, across, down = np.transpose(changes)
    cos, sin, wider = np.exp(zoom) * np.cos(turn), np.exp(zoom) * np.sin(turn), np.exp(widening)
    rows = [cos * wider, sin * aspect, 2 * across], [-sin / aspect * wider, cos, 2 * down]
    return np.transpose(rows, (2, 0, 1))


def fit_alignment(pictures: Array, aspect: float, rng: np.random.Generator, progress: Progress) -> Step:
    """From grey training pictures [n, height, width]."""
    down, across = (tents(*sizes) for sizes in zip(_SMALL, pictures.shape[1:], strict=True))
    small, count = down @ pictures @ across.T, min(_EXAMPLES, _EXAMPLES_EACH * len(pictures))
    poses = np.tile(UPRIGHT, (len(small), 1, 1))
    # The training pictures are not framed alike either. A first cascade, too stiff to learn any one of them
    # by heart, moves each towards the others, and the second learns the way to there.
    for stage in _cascade(small, poses, aspect, count // 3, 3, 1.0, rng, progress):
        poses = _moved(poses, _features(small, poses, progress), stage)
    return Step.of(
        aligned_views,
        down=down,
        across=across,
        starts=_either_way(_STARTS, aspect),
        cascade=_cascade(small, poses, aspect, count, 6, 0.1, rng, progress),
        usual=_features(small, poses, progress).mean(axis=0),
        around=_either_way(_AROUND, aspect),
        spare=4,  # where part of the subject is cut off, the result that looks most usual may be wrong
        **_FEATURES,
    )


def aligned_poses(step: Step, x: Array) -> Array:
    """[n, 2, 3]: the pose of each row's first view."""
    args: dict[str, Any] = {**step.args, "around": UPRIGHT[None], "spare": 0}
    return aligned_views(x, **args)[:, -6:].reshape(-1, 2, 3)


def _either_way(changes: Sequence[Sequence[float]], aspect: float) -> Array:
    """No change, then each of these and its opposite."""
    return poses_of(np.vstack([np.zeros(5), np.kron(changes, [[1], [-1]])]), aspect)


def _cascade(
    small: Array,
    aligned: Array,
    aspect: float,
    count: int,
    stages: int,
    ridge: float,
    rng: np.random.Generator,
    progress: Progress,
) -> Array:
    from scipy.linalg import solve

    rows = rng.permutation(max(count, len(small)))[:count] % len(small)
    loosened = poses_of(rng.uniform(-1, 1, (count, 5)) * _LOOSEST, aspect)
    loosened = UPRIGHT + (loosened - UPRIGHT) * rng.uniform(0, 1.3, (count, 1, 1)).clip(0, 1)
    examples = np.concatenate([_framed(small[rows[part]], loosened[part], rng) for part in _blocks(count)])
    goals, poses = composed(_inverse(loosened), aligned[rows]), np.tile(UPRIGHT, (count, 1, 1))
    cascade = []
    for _ in range(stages):
        x, changes = _features(examples, poses, progress), composed(_inverse(poses), goals).reshape(count, 6)
        centred = x - (centre := x.mean(axis=0))
        scatter = (centred.T @ centred).astype(np.float64)
        scatter += (ridge * scatter.diagonal().mean() + 1e-3) * np.eye(len(scatter))
        weights = solve(scatter, centred.T @ (changes - changes.mean(axis=0)), assume_a="pos")
        cascade.append(np.vstack([weights, changes.mean(axis=0) - centre @ weights], dtype=np.float32))
        poses = _moved(poses, x, cascade[-1])
    return np.array(cascade)


def _framed(small: Array, poses: Array, rng: np.random.Generator) -> Array:
    """What lies beyond a picture is unknown: its edge continued, or black, grey or white."""
    whole = np.pad(np.ones_like(small[:, 1:-1, 1:-1]), [(0,), (1,), (1,)])
    views, inside = (sample_views(each, poses[:, None], *_SMALL)[:, 0] for each in (small, whole))
    fill = rng.choice(np.array([-1, -1, 0, 0, 0.7, 1], np.float32), (len(small), 1, 1))
    return np.where((inside > 0) | (fill < 0), views, fill)


def _features(small: Array, poses: Array, progress: Progress) -> Array:
    found = []
    for part in _blocks(len(small)):
        progress("Learning to align the pictures")
        found.append(pose_features(small[part], poses[part, None], **_FEATURES)[:, 0])
    return np.concatenate(found)


def _moved(poses: Array, features: Array, stage: Array) -> Array:
    return composed(poses, (features @ stage[:-1] + stage[-1]).reshape(poses.shape))


def _inverse(poses: Array) -> Array:
    return np.linalg.inv(np.concatenate([poses, np.tile([0, 0, 1], (len(poses), 1, 1))], axis=1))[:, :2]


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, count, _BLOCK)]
