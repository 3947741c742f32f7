"""A picture's similarity to each person, measured where one person's pictures differ least.

This is linear discriminant analysis with shrinkage: features are whitened by their scatter within people, and
compared with each person's mean by the cosine, which stays low for a picture that is like nobody.
"""

import numpy as np

from workbench.arrays import Array
from workbench.model.picture_ops import append_likeness
from workbench.model.steps import Step
from workbench.progress import Progress

_STRANGERS_TURNED_AWAY = 0.97
_FLOORS = 0.28, 0.9  # the lowest and the highest
_REACH = 1.05  # times a typical stranger's distance from the centre
_FLOOR_OF_FEW, _ANY_REACH = 0.42, 1e9  # for people too few to stand in for strangers
_SHRINKAGE = 0.05
_FOLDS = 4


def fit_similarity(x: Array, y: Array, each: int, classes: int, weights: Array, progress: Progress) -> Step:
    """`x` has `each` rows for a picture: the picture as it was taken, then its augmented versions.

    `weights` says how much each column counts. The floor and the reach are found by leaving people out in
    turn, and seeing how like the others their pictures are.
    """
    x, present = x * weights.astype(x.dtype), np.unique(y)
    means = np.zeros((classes, x.shape[1]))
    means[present] = [x[y == person].mean(axis=0) for person in present]
    folds = [present[fold::_FOLDS] for fold in range(_FOLDS)]
    scatters = []
    for fold in folds:
        progress("Learning what tells people apart")
        rows = np.isin(y, fold)
        residuals = x[rows] - means[y[rows]].astype(x.dtype)
        scatters.append((residuals.T @ residuals).astype(np.float64))
    scatter = np.sum(scatters, axis=0)

    floor, reach = _FLOOR_OF_FEW, _ANY_REACH
    if len(present) >= _FOLDS:
        cosines, lengths = [], []
        for fold, part in zip(folds, scatters, strict=True):
            progress()
            centre, whitening, people = _compare(means, np.setdiff1d(present, fold), scatter - part)
            white = (x[::each][np.isin(y[::each], fold)] - centre) @ whitening
            lengths.append(np.linalg.norm(white, axis=1) + 1e-6)
            cosines.append((white @ people).max(axis=1) / lengths[-1])
        # The fewer the people, the further these few strangers fall short of those to come.
        floor = float(np.quantile(np.concatenate(cosines), _STRANGERS_TURNED_AWAY)) + 1 / len(present)
        reach = _REACH * float(np.median(np.concatenate(lengths)))
    by_chance = 4 / x.shape[1] ** 0.5  # a cosine that few features reach by luck
    centre, whitening, people = _compare(means, present, scatter)
    return Step.of(
        append_likeness,
        centre=(centre / weights).astype(np.float32),
        whitening=(whitening * weights[:, None]).astype(np.float32),
        people=people.astype(np.float32),
        reach=reach,
        floor=min(max(floor, by_chance, _FLOORS[0]), _FLOORS[1]),
    )


def _compare(means: Array, known: Array, scatter: Array) -> tuple[Array, Array, Array]:
    """The arguments of `append_likeness`. A person who is not `known` gets a cosine of 0."""
    from scipy.linalg import cholesky, lapack

    spread = np.trace(scatter) / len(scatter)
    # With one picture a person and no augmentation there is no scatter, and nothing to whiten by.
    shrunk = (scatter / spread if spread > 1e-12 else 0) + _SHRINKAGE * np.eye(len(scatter))
    whitening, _ = lapack.dtrtri(cholesky(shrunk))
    centre = means[known].mean(axis=0)
    people = np.zeros_like(means)
    people[known] = (means[known] - centre) @ whitening
    return centre, whitening, people.T / (np.linalg.norm(people, axis=1) + 1e-12)
