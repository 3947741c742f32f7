"""Which individuals make up the ensemble, chosen so that their out-of-fold errors do not flatter it."""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Folds, Problem

_PICKS = 12
_HUBER = 1.5  # times the rows' root mean square residual
_RIDGE = 0.04  # added to each one's own squared error, as a share of it, which spreads the picks
_CONVINCING = -1, 1.5  # the gains, in standard errors, for which the ensemble stays and moves all the way
_LEAST_SHARE = 0.01


class Selection(NamedTuple):
    shares: Array  # of each individual
    residuals: Array  # [outputs × rows], each from an ensemble that was picked without its row


def select(errors: Array, problem: Problem, folds: Folds) -> Selection:
    """An ensemble is picked without each fold's rows, and predicts those. The shares are their mean."""
    sizes = [len(rows) for _, rows in folds.validating]
    if len(sizes) == 1:
        return Selection(np.full(len(errors), 1 / len(errors)), errors.mean(axis=0))
    fold = np.resize(np.repeat(np.arange(len(sizes)), sizes), errors.shape[1])
    counted = errors
    if not problem.classes:
        if problem.splitter.times is not None:  # or whoever had luck with a fold's level would be picked
            levels = np.array([errors[:, fold == k].mean(axis=1) for k in range(len(sizes))])
            counted = errors - levels[fold].T
        # In a long tail, a few rows that nearly everyone misses would decide alone.
        typical = np.median(np.abs(counted), axis=0) + 1e-12
        counted = counted * np.minimum(1, _HUBER * np.sqrt(np.square(typical).mean()) / typical)
    parts = [own @ own.T for own in (counted[:, fold == k] for k in range(len(sizes)))]
    shares = np.array([_greedy(sum(parts) - part) for part in parts])
    return Selection(shares.mean(axis=0), np.einsum("np,pn->n", shares[fold], errors))


def _greedy(correlation: Array) -> Array:
    """Forward selection with replacement, each time of whoever lowers the mean's squared error most."""
    counts, correlation = np.zeros(len(correlation)), correlation * (1 + _RIDGE * np.eye(len(correlation)))
    for _ in range(_PICKS):
        counts[(2 * correlation @ counts + correlation.diagonal()).argmin()] += 1
    return counts / _PICKS


def gain(kept: Selection, new: Selection, rows: int) -> float:
    """How much better `new` is, in standard errors of a paired test over the rows."""
    gains = (np.square(kept.residuals) - np.square(new.residuals)).reshape(-1, rows).sum(axis=0)
    return float(gains.mean() * rows**0.5 / (gains.std() + 1e-300))


def moved_towards(kept: Selection, new: Selection, gain: float) -> Selection:
    """As far as its `gain` is convincing, lest luck add up over the generations."""
    step = np.interp(gain, _CONVINCING, (0, 1))
    shares = step * new.shares + (1 - step) * np.pad(kept.shares, (0, len(new.shares) - len(kept.shares)))
    shares[shares < min(_LEAST_SHARE, shares.max())] = 0
    return Selection(shares / shares.sum(), step * new.residuals + (1 - step) * kept.residuals)
