"""A picture's similarity to each person, measured where one person's pictures differ least.

A matcher is linear discriminant analysis with shrinkage: some features are whitened by their scatter within
people, and compared with each person's template by the cosine, which stays low for a picture like nobody's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.model.matching_ops import append_similarity
from workbench.model.open_set import OpenSet
from workbench.model.steps import Step
from workbench.progress import Progress

FEWEST_PEOPLE = 4  # with fewer, none can be left out to stand in for strangers
_SHRINKAGE = 0.06
_FOLDS = 4
_ANY_LENGTH = 1e-6, 1e9
_MOST_PAIRS, _MOST_OTHERS = 4000, 200
# Numbers of people, and about what one stranger in twenty reaches among so many ears. A few people may happen
# to include no two who look alike, and their own pictures would then set too low a threshold.
_FLOORS = (2, 3, 4, 10, 25, 50, 200), (0.45, 0.37, 0.29, 0.19, 0.15, 0.08, 0.04)
_PRETRAINED_FLOOR = 0.8  # of that: such features tell look-alikes apart better


class Matcher(NamedTuple):
    name: str
    columns: Array  # of the description
    weights: Array  # how much each counts


@dataclass(frozen=True, eq=False)
class Trials:
    """Training pictures, compared by matchers that were fitted without their person."""

    y: Array  # [n]
    similarities: Array  # [n, matchers, people]; the template of a picture's own person is made without it
    pairs: Array  # [pairs, matchers], between pictures of different people
    present: Array  # the people who have a template

    def open_set(self, weights: Array, pretrained: bool) -> OpenSet:
        floor = float(np.interp(len(self.present), *_FLOORS)) * (_PRETRAINED_FLOOR if pretrained else 1)
        if len(self.present) < FEWEST_PEOPLE:
            return OpenSet(weights, floor)
        others = (weights @ self.similarities)[:, self.present]
        # Each picture's row starts with the person after its own, so that any first few are a fair sample.
        after = (
            np.searchsorted(self.present, self.y)[:, None] + np.arange(1, len(self.present))[:_MOST_OTHERS]
        )
        strangers = np.take_along_axis(others, after % len(self.present), axis=1).astype(np.float32)
        return OpenSet(weights, floor, strangers, np.sort(self.pairs @ weights).astype(np.float32))


def fit_matchers(
    x: Array,
    y: Array,
    classes: int,
    matchers: Sequence[Matcher],
    probes: Array,
    views: Array,
    progress: Progress,
) -> tuple[list[Step], Trials]:
    """`x` [pictures, versions, d] is augmented. `views` [n, views, d] has the `probes` as if new."""
    fitted = [_fit(matcher, x, y, classes, probes, views, progress) for matcher in matchers]
    steps, similarities, pairs = zip(*fitted, strict=True)
    return list(steps), Trials(y[probes], np.stack(similarities, 1), np.stack(pairs, 1), np.unique(y))


def templates_of(means: Array, centre: Array, whitening: Array) -> Array:
    """[d, n]: unit vectors, from mean descriptions [n, d] of a matcher's columns."""
    white = (means - centre) @ whitening
    return np.asarray(white.T / (np.linalg.norm(white, axis=1) + 1e-12))


def _fit(
    matcher: Matcher, x: Array, y: Array, classes: int, probes: Array, views: Array, progress: Progress
) -> tuple[Step, Array, Array]:
    """Its step, and its parts of the `Trials`."""
    x, views = (part.take(matcher.columns, axis=2) * matcher.weights for part in (x, views))
    pictures, present, sizes = x.mean(axis=1), np.unique(y), np.bincount(y, minlength=classes)[:, None]
    sums = np.zeros((classes, x.shape[2]), np.float32)
    np.add.at(sums, y, pictures)
    means = sums / sizes.clip(1).astype(np.float32)
    leaves_out = len(probes) and len(present) >= FEWEST_PEOPLE
    folds = [present[fold::_FOLDS] for fold in range(_FOLDS)] if leaves_out else [present]
    scatters = []
    for fold in folds:
        progress("Learning what tells them apart")
        rows = np.isin(y, fold)
        residuals = (x[rows] - means[y[rows], None]).reshape(-1, x.shape[2])
        scatters.append(residuals.T @ residuals)
    scatter = sum(scatters[1:], scatters[0])
    whole = means[present].mean(axis=0), _whitening(scatter)

    similarities, pairs, lengths = np.zeros((len(probes), classes), np.float32), [np.empty(0)], []
    for fold, part in zip(folds, scatters, strict=True):
        progress()
        chosen = np.flatnonzero(np.isin(y[probes], fold))
        if not len(chosen):
            continue
        others = np.setdiff1d(present, fold)
        centre, whitening = (means[others].mean(axis=0), _whitening(scatter - part)) if leaves_out else whole
        rows, own = probes[chosen], y[probes[chosen]]
        white = ((views[chosen] - centre).reshape(-1, len(centre)) @ whitening).reshape(
            len(rows), -1, len(centre)
        )
        lengths.append(length := np.linalg.norm(white, axis=2, keepdims=True) + 1e-6)
        white /= length
        similarities[np.ix_(chosen, present)] = (white @ templates_of(means[present], centre, whitening)).max(
            axis=1
        )
        rest = np.where(sizes[own] > 1, (sums[own] - pictures[rows]) / (sizes[own] - 1).clip(1), means[own])
        similarities[chosen, own] = np.vecdot(white, templates_of(rest, centre, whitening).T[:, None]).max(
            axis=1
        )
        each = (white @ templates_of(pictures[rows], centre, whitening)).max(axis=1)
        apart = ((each + each.T) / 2)[own[:, None] < own]
        pairs.append(apart[:: 1 + len(apart) * _FOLDS // _MOST_PAIRS])

    centre, whitening = whole
    templates = templates_of(means, centre, whitening) * (sizes.T > 0)
    usual = np.concatenate(lengths)[:, 0] if leaves_out else None
    step = Step.of(
        append_similarity,
        columns=matcher.columns,
        centre=centre / matcher.weights,
        whitening=whitening * matcher.weights[:, None],
        templates=templates.astype(np.float32),
        lengths=np.array(
            _ANY_LENGTH if usual is None else np.quantile(usual, [0.02, 0.98]) * (0.8, 1.1), np.float32
        ),
    )
    return step, similarities, np.concatenate(pairs)


def _whitening(scatter: Array) -> Array:
    from scipy.linalg import cholesky, lapack

    spread = np.trace(scatter) / len(scatter)
    # With one picture a person and no augmentation there is no scatter, and nothing to whiten by.
    shrunk = scatter / spread if spread > 1e-12 else np.zeros_like(scatter)
    shrunk[np.diag_indices_from(shrunk)] += _SHRINKAGE
    return np.ascontiguousarray(lapack.strtri(cholesky(shrunk, check_finite=False))[0])
