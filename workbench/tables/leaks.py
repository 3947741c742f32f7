"""Whether one input gives the answer away, as a copy of the target or something recorded after it does."""

import numpy as np

from workbench.arrays import Array
from workbench.tables.dependence import explained_by_groups, ranks

_FEWEST_ROWS = 20
_FEW_VALUES = 12
# Shares of the target's variance.
_FOLLOWED = 0.98
_FIXED = 0.97


def leak(x: Array, y: Array, categorical: bool, classification: bool) -> str:
    """How `x` gives `y` away, to end a sentence; or nothing. Both hold numbers or codes, in random order."""
    missing = np.isnan(x)
    if missing.any() and (_marks_a_class(missing, y) if classification else _cuts(missing, y)):
        return "by where its values are missing"
    known, y_known = x[~missing], y[~missing]
    if len(known) < max(_FEWEST_ROWS, len(x) / 4) or np.ptp(y_known) == 0 or np.ptp(known) == 0:
        return ""
    grouped = categorical or len(np.unique(known)) <= _FEW_VALUES
    if classification:
        told = (grouped and _fixes_class(known, y_known)) or (not categorical and _sorts(known, y_known))
        return "since it all but fixes the class" * told
    if not categorical and _follows(known, y_known):
        return "since it follows the target closely"
    if _cuts(known, y_known):
        return "since each of its values has its own range of the target"
    fixes = grouped and explained_by_groups(known, y_known) >= _FIXED
    return "since it all but fixes the target" * fixes


def _marks_a_class(missing: Array, y: Array) -> bool:
    """Whether having a value, or lacking one, is usual in some classes and all but unknown in the others."""
    sizes = np.bincount(y.astype(int))
    for marked in (missing, ~missing):
        counts = np.bincount(y[marked].astype(int), minlength=len(sizes))
        usual = counts >= np.maximum(sizes / 2, 1)
        if not 0 < sizes[usual].sum() < len(y):
            continue
        rate, rest = counts[usual].sum() / sizes[usual].sum(), sizes[~usual].sum()
        rare = counts[~usual].sum() <= 0.03 * min(rate * rest, 5 * counts[usual].sum())
        if rare and min(counts[usual].sum(), rate * rest) >= 8:
            return True
    return False


def _fixes_class(x: Array, y: Array) -> bool:
    """Whether the other rows with the same value leave little of the error of guessing the largest class."""
    groups = np.unique(x, return_inverse=True)[1]
    table = np.zeros((groups.max() + 1, int(y.max()) + 1))
    np.add.at(table, (groups, y.astype(int)), 1)
    sizes = table.sum(axis=0)
    table = table[table.sum(axis=1) > 1]  # a value that one row alone has is bound to fit it
    guessing = len(y) - sizes.max()
    errors = table.sum() - table.max(axis=1).sum() + (len(y) - table.sum()) * guessing / len(y)
    return bool(guessing >= 8 + len(table) / 2 and errors <= 0.12 * guessing)


def _sorts(x: Array, labels: Array, tolerance: float = 0.05) -> bool:
    """Whether rows that are neighbours in `x` almost always have one label."""
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    by_chance, borders = (len(x) - 1) * (1 - shares @ shares), len(shares) - 1
    changes = np.count_nonzero(np.diff(labels[np.argsort(x, kind="stable")]))
    return bool(by_chance >= 8 + 2 * borders and changes - borders <= tolerance * by_chance)


def _cuts(x: Array, y: Array) -> bool:
    """Whether `x` is the target in bins."""
    return _sorts(y, x.astype(float), 0.02)


def _follows(x: Array, y: Array) -> bool:
    """A curve is no leak. The target on another scale is, and so is the target with a little noise."""
    agreement = np.corrcoef(ranks(x), ranks(y))[0, 1]
    copied = np.mean((x - y) ** 2) <= 0.1 * y.var()
    scaled = np.corrcoef(x, y)[0, 1] ** 2 >= _FOLLOWED
    return bool(agreement**2 >= _FOLLOWED or ((copied or scaled) and abs(agreement) >= 0.8))
