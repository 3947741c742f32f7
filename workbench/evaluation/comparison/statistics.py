"""Tests for scores that share their training rows."""

import math

import numpy as np

from workbench.arrays import Array

LEVEL = 0.05


def corrected_error(values: Array, overlap: float) -> float:
    """The standard error of a mean over folds, widened for the rows that they share (Nadeau and Bengio)."""
    return math.sqrt(values.var(ddof=1) * (1 / len(values) + overlap))


def serial_excess(values: Array) -> float:
    """What to add to the overlap of folds in time, whose neighbours err alike: that of an AR(1) series."""
    centred = values - values.mean()
    rho = float(np.clip(centred[1:] @ centred[:-1] / (centred @ centred + 1e-300), 0, 0.8))
    return 2 * rho / (1 - rho) / len(values)


def half_interval(values: Array, overlap: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(len(values) - 1, 1 - LEVEL / 2)) * corrected_error(values, overlap)


def wilson(rate: float, rows: int) -> tuple[float, float]:
    """The 95% interval of a rate that was counted on so many rows."""
    pull = 1.96**2 / rows
    half = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return max((rate + pull / 2 - half) / (1 + pull), 0), min((rate + pull / 2 + half) / (1 + pull), 1)


def paired_p(differences: Array, overlap: float, grain: float = 0, variance: float = 0) -> float:
    """The corrected resampled t test, two-sided.

    `grain` is the least step of a score. Folds that agree to within it do so by luck, not by being exact.
    `variance` is what the mean has from a cause that all the differences share.
    """
    from scipy.special import stdtr

    rounding = grain * math.sqrt((1 / len(differences) + overlap) / 12)
    spread = max(math.hypot(corrected_error(differences, overlap), variance**0.5), rounding, 1e-300)
    return float(2 * stdtr(len(differences) - 1, -abs(float(differences.mean())) / spread))


def holm(p_values: Array) -> Array:
    """Adjusted so that the chance of any false finding among them all stays at the level."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return np.asarray(adjusted[np.argsort(order)])


def ranks(errors: Array) -> Array:
    """Along the last axis, from 1 for the lowest. Equal errors share the mean of their ranks."""
    tied = np.isclose(errors[..., None], errors[..., None, :], rtol=1e-9, atol=0)
    above = (errors[..., None] > errors[..., None, :]) & ~tied
    return np.asarray(above.sum(axis=-1) + (tied.sum(axis=-1) + 1) / 2)


def friedman(places: Array) -> float:
    """The p of ranks [data sets, methods] if all methods are alike. For two, it is the exact sign test."""
    from scipy.special import bdtr, chdtrc

    sets, methods = places.shape
    centred = places - (methods + 1) / 2
    if not centred.any():
        return 1.0
    if methods == 2:
        wins = (centred < 0).sum(axis=0)
        return min(1.0, 2 * float(bdtr(wins.min(), wins.sum(), 0.5)))
    statistic = (methods - 1) * np.square(sets * centred.mean(axis=0)).sum() / np.square(centred).sum()
    return float(chdtrc(methods - 1, statistic))


def rank_gap_p(gap: float, sets: int, methods: int) -> float:
    """The two-sided p of a difference between two mean ranks."""
    return math.erfc(abs(gap) / math.sqrt(methods * (methods + 1) / (3 * sets)))
