"""95% confidence intervals of a score. `units` numbers each row's group or block, which count as independent.

Each is the exact interval for independent rows, at the number of them that would be as informative as these
(Korn and Graubard, Survey Methodology 24, 1998).
"""

from typing import TypeAlias

import numpy as np

from workbench.arrays import Array

Range: TypeAlias = tuple[float, float]
_TAIL = 0.025


def blocks(times: Array) -> Array:
    """Units for rows in time: a few long stretches, since neighbours err alike. Equal times stay together."""
    count = np.clip(round(len(times) ** (1 / 3)), 5, 12)
    return np.asarray(np.searchsorted(np.sort(times), times) * count // len(times))


def share_range(hits: Array, units: Array, alike: Array) -> Range | None:
    """Clopper and Pearson's. Few hits cannot show how hits cluster, so they borrow that from `alike`."""
    from scipy.special import betaincinv

    rows, count, share = len(hits), len(np.unique(units)), float(hits.mean())
    if count < 2:
        return None
    evidence = min(share, 1 - share) * count
    effect = (evidence * _design_effect(hits, units) + _design_effect(alike, units)) / (evidence + 1)
    size = rows / effect * _allowance(count, rows)
    hit, missed = size * share, size * (1 - share)
    low = betaincinv(hit, missed + 1, _TAIL) if hit else 0
    return float(low), float(betaincinv(hit + 1, missed, 1 - _TAIL) if missed else 1)


def rmse_range(residuals: Array, units: Array) -> Range | None:
    """From χ², with Satterthwaite's degrees of freedom: heavy tails and clusters both leave fewer."""
    from scipy.special import chdtri

    rows, count, largest = len(residuals), len(np.unique(units)), float(np.abs(residuals).max())
    if count < 2 or not 0 < largest < np.inf:
        return None
    squares = np.square(residuals / largest)
    mean = float(squares.mean())
    # A sample seldom shows the whole of a tail, so the upper end allows for one more unit like the worst.
    worst = np.bincount(units, squares - mean).max() / rows
    ends = []
    for unseen, tail in ((0, _TAIL), (worst, 1 - _TAIL)):
        variance = max(_variance(squares, units) + unseen**2, 2 * mean**2 / rows)
        freedom = max(2, 2 * mean**2 / variance * _allowance(count, rows))
        ends.append(largest * float(np.sqrt(mean * freedom / chdtri(freedom, tail))))
    return ends[0], ends[1]


def _variance(values: Array, units: Array) -> float:
    """Of the mean, by the jackknife over units."""
    sizes = np.bincount(units)
    shifts = (np.bincount(units, values - values.mean()) / (len(values) - sizes))[sizes > 0]
    return float(shifts.var() * (len(shifts) - 1))


def _design_effect(flags: Array, units: Array) -> float:
    """How many rows are worth one independent row. Where all flags agree, a whole unit is."""
    most = float(np.square(np.bincount(units)).sum() / len(flags))
    if not flags.var():
        return most
    return float(np.clip(_variance(flags, units) / flags.var() * len(flags), 1, most))


def _allowance(units: int, rows: int) -> float:
    """For a variance that is itself estimated from few units."""
    from scipy.special import stdtrit

    return float(stdtrit(rows - 1, _TAIL) / stdtrit(units - 1, _TAIL)) ** 2


def surely_positive(gains: Array, units: Array) -> bool:
    """Whether the mean of the rows' `gains` is above 0 at the 95% level, by a t-test over their units."""
    from scipy.special import stdtrit

    means = np.bincount(units := np.unique(units, return_inverse=True)[1], gains) / np.bincount(units)
    if len(means) < 3:
        return False
    return bool(means.mean() > stdtrit(len(means) - 1, 0.975) * means.std(ddof=1) / np.sqrt(len(means)))
