"""ROC and calibration curves, from probabilities [n, classes] and class indices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows

_MOST_CURVES = 8
_MOST_SCORES = 2_000_000
_MOST_POINTS = 1000
_Z = 1.96


class Roc(NamedTuple):
    label: str
    false: Array  # rates of false positives, rising from 0 to 1
    true: Array
    area: float


class Calibration(NamedTuple):
    """For each bin of rows. `low` to `high` is the 95% range of the observed share."""

    stated: Array
    observed: Array
    low: Array
    high: Array


def roc_curves(scores: Array, y: Array, labels: Sequence[str]) -> list[Roc]:
    """Each class against the rest, where both occur. Of two classes only the second; of many, all pooled."""
    if len(labels) > _MOST_CURVES:
        rows = sample_rows(len(y), _MOST_SCORES // len(labels))
        return [_roc("all classes", scores[rows].ravel(), (y[rows, None] == np.arange(len(labels))).ravel())]
    shown = range(len(labels) == 2, len(labels))
    return [_roc(labels[k], scores[:, k], y == k) for k in shown if 0 < np.sum(y == k) < len(y)]


def calibration(probabilities: Array, predicted: Array, y: Array, positive: int = 1) -> Calibration:
    """Stated probability against observed share, for `positive` of two classes or else the predicted one."""
    two = probabilities.shape[1] == 2
    chosen = np.full(len(y), positive) if two else predicted
    stated, hits = probabilities[np.arange(len(y)), chosen], y == chosen
    # Bins of equal count would put nearly all points of a rare class at 0, so its likely rows weigh more.
    rarity = max(0, 1 - 2 * stated.mean()) if two else 0
    weights = 1 - rarity + rarity * stated / max(stated.mean(), 1e-300)
    count = np.clip(min(len(y) // 10, hits.sum() // 5), 2, 10)
    levels = np.linspace(0, 1, count + 1)[1:-1]
    edges = np.quantile(stated, levels, weights=weights + 1e-12, method="inverted_cdf")
    bins = np.unique(np.searchsorted(edges, stated), return_inverse=True)[1]
    sizes = np.bincount(bins)
    observed = np.bincount(bins, hits) / sizes
    shrink = 1 + _Z**2 / sizes  # Wilson's interval
    centre = (observed + _Z**2 / (2 * sizes)) / shrink
    reach = _Z * np.sqrt(observed * (1 - observed) / sizes + (_Z / (2 * sizes)) ** 2) / shrink
    return Calibration(np.bincount(bins, stated) / sizes, observed, centre - reach, centre + reach)


def _roc(label: str, scores: Array, positive: Array) -> Roc:
    order = np.argsort(-scores)
    ends = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)  # ties move together
    true, false = (np.append(0, np.cumsum(mask[order])[ends]) / mask.sum() for mask in (positive, ~positive))
    drawn = np.linspace(0, len(ends), min(len(true), _MOST_POINTS)).round().astype(int)
    return Roc(label, false[drawn], true[drawn], float(np.trapezoid(true, false)))
