"""ROC and calibration curves, from probabilities [n, classes] and class indices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows

_MOST_CURVES = 8
_MOST_SCORES = 2_000_000
_MOST_POINTS = 1000


class Roc(NamedTuple):
    label: str
    false: Array  # rates of false positives, rising from 0 to 1
    true: Array
    area: float


def roc_curves(scores: Array, y: Array, labels: Sequence[str]) -> list[Roc]:
    """Each class against the rest, where both occur. Of two classes only the second; of many, all pooled."""
    if len(labels) > _MOST_CURVES:
        rows = sample_rows(len(y), _MOST_SCORES // len(labels))
        return [_roc("all classes", scores[rows].ravel(), (y[rows, None] == np.arange(len(labels))).ravel())]
    shown = range(len(labels) == 2, len(labels))
    return [_roc(labels[k], scores[:, k], y == k) for k in shown if 0 < np.sum(y == k) < len(y)]


def calibration(probabilities: Array, predicted: Array, y: Array) -> tuple[Array, Array]:
    """Stated probability against observed share, for the second of two classes or else the predicted one."""
    chosen = np.ones(len(y), int) if probabilities.shape[1] == 2 else predicted
    stated = probabilities[np.arange(len(y)), chosen]
    # Bins of equal count, so that no point rests on a row or two.
    edges = np.quantile(stated, np.linspace(0, 1, np.clip(len(y) // 10, 2, 10) + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, stated), return_inverse=True)[1]
    sizes = np.bincount(bins)
    return np.bincount(bins, stated) / sizes, np.bincount(bins, y == chosen) / sizes


def _roc(label: str, scores: Array, positive: Array) -> Roc:
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)  # ties move together
    true, false = (np.append(0, np.cumsum(mask[order])[ends]) / mask.sum() for mask in (positive, ~positive))
    drawn = np.linspace(0, len(ends), min(len(true), _MOST_POINTS)).round().astype(int)
    return Roc(label, false[drawn], true[drawn], float(np.trapezoid(true, false)))
