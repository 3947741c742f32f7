"""Fit the test for a row whose inputs are each in range, but whose combination is unlike any that trained."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Folds
from workbench.engine.sampling import sample_rows
from workbench.model.uncertainty import Novelty

_FEWEST_ROWS = 30
_MOST_ROWS = 2000
MOST_FEATURES = 64
_MOST_CLUSTERS = 24
_CLUSTER_ROWS = 5  # at least, so that no mean gives a row away
_COMMON = 0.05  # a category or a missing value that is rarer would alone make its rows unfamiliar
_VARIANCE_FLOOR = 0.02
_ORDINARY = 0.99  # of the validation rows
_MARGIN = 1.1
_STRAY = 0.005


def fit_novelty(x: Array, measured: int, folds: Folds, skipped: Sequence[int] = ()) -> Novelty | None:
    """The limit comes from rows that the clusters have not seen. None where there are too few for that."""
    sample = x[sample_rows(len(x), _MOST_ROWS)]
    common = (np.arange(x.shape[1]) < measured) | (np.abs(sample.mean(axis=0) - 0.5) < 0.5 - _COMMON)
    common[list(skipped)] = False
    source = np.flatnonzero(common & (np.ptp(sample, axis=0) > 0))[:MOST_FEATURES]
    if len(x) < _FEWEST_ROWS or folds.copies == 1 or not len(source):
        return None
    pairs = zip(folds.training, folds.validation, strict=True)
    distances = np.concatenate(
        [_clusters(x, training, source).distance(x[validation]) for training, validation in pairs]
    )
    level = min(_ORDINARY * (1 + 1 / len(distances)), 1)
    limit = _MARGIN * np.quantile(distances, level, method="higher") + 1e-3
    whole = _clusters(x, np.arange(len(x)), source)
    found = replace(whole, whitening=whole.whitening / limit, centres=whole.centres / limit)
    if _fills_ranges(found, sample, measured):  # then a corner is as likely a row as any other
        return replace(found, whitening=0 * found.whitening, centres=0 * found.centres[:1])
    return found


def _fills_ranges(novelty: Novelty, x: Array, measured: int) -> bool:
    """Whether rows with each number drawn evenly from its range, as in a designed study, all pass too."""
    hot = x[:, novelty.source[novelty.source >= measured]]
    apart = (hot.T @ hot == 0) | np.eye(hot.shape[1], dtype=bool)
    if ((apart @ apart) != apart).any():  # more categories exclude each other than those of one input
        return False
    rng = np.random.default_rng(0)
    drawn = x[rng.integers(len(x), size=_MOST_ROWS)]
    for j, low, high in zip(novelty.source, novelty.low, novelty.high, strict=True):
        if j < measured:
            binary = np.isin(x[:, j], [low, high]).all()
            drawn[:, j] = rng.choice(x[:, j], len(drawn)) if binary else rng.uniform(low, high, len(drawn))
    varied = (novelty.source < measured).sum() > 1
    return bool(varied and np.mean(novelty.distance(drawn) > 1) <= _STRAY)


def _clusters(x: Array, rows: Array, source: Array) -> Novelty:
    """By k-means, from seeds that lie apart, so that a small cluster gets one too."""
    x = x[rows[sample_rows(len(rows), _MOST_ROWS)]][:, source].astype(np.float64)
    scale = np.maximum(x.std(axis=0), 0.1)
    standard = (x - x.mean(axis=0)) / scale
    variances, directions = np.linalg.eigh(standard.T @ standard / len(x))
    # With few rows for each feature, the smallest variances are small by chance.
    floor = _VARIANCE_FLOOR + 0.5 * len(source) / len(x)
    whitening = directions / np.sqrt(variances.clip(0) + floor) / scale[:, None]
    z, rng = x @ whitening, np.random.default_rng(0)
    centres, nearest = z.mean(axis=0, keepdims=True), np.full(len(z), np.inf)
    for _ in range(min(_MOST_CLUSTERS, len(z) // (2 * _CLUSTER_ROWS)) - 1):
        nearest = np.minimum(nearest, np.square(z - centres[-1]).sum(axis=1)) + 1e-12
        centres = np.vstack([centres, z[nearest.cumsum().searchsorted(rng.random() * nearest.sum())]])
    for _ in range(5):
        owner = (2 * z @ centres.T - np.square(centres).sum(axis=1)).argmax(axis=1)
        members = owner == np.arange(len(centres))[:, None]
        members = members[members.sum(axis=1) >= min(_CLUSTER_ROWS, len(z))]
        centres = members @ z / members.sum(axis=1, keepdims=True)
    return Novelty(source, x.min(axis=0), x.max(axis=0), whitening, centres)
