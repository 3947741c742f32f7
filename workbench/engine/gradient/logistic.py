"""Logistic regression as one more member, where a class is rare.

A few dozen rows of a class are enough to place a boundary, but seldom to bend it: networks then follow noise.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.validation import Residuals
from workbench.engine.problem import Folds, OutOfFold, Problem
from workbench.model.arithmetic import activate
from workbench.model.ensemble import Ensemble, Stack

RARE = 0.1  # of the commonest class's rows
_FEWEST_ROWS = 4
_ROWS = 30_000
_NUMBERS = 6_000_000
_SHARES = np.array([0, 0.25, 0.5, 0.75, 0.9, 0.97])


Blend: TypeAlias = Callable[[Ensemble, Residuals], tuple[Ensemble, OutOfFold | None]]


def logistic_blend(problem: Problem, folds: Folds, wanted: bool) -> Blend:
    """What adds the member, if any, to networks with these residuals, and gives the out-of-fold predictions.

    It gets the largest share whose log loss is within a standard error of the least.
    """
    sizes = np.bincount(problem.y) if problem.classes else np.ones(1)
    if not wanted or folds.copies == 1 or not np.any((sizes >= _FEWEST_ROWS) & (sizes < RARE * sizes.max())):
        return lambda ensemble, residuals: (ensemble, residuals.out_of_fold(folds, problem.classes))
    whole = _fit(problem, np.arange(len(problem.y)))
    parts = zip(folds.training, folds.validation, strict=True)
    own = np.vstack([_probabilities(_fit(problem, training), problem.x[held]) for training, held in parts])
    layer = whole.T[None].astype(np.float32)
    member = Stack((layer[:, :, :-1].copy(),), (layer[:, :, -1].copy(),), "identity", "softmax")
    truth = np.arange(len(own)), problem.y[np.concatenate(folds.validation)]

    def blend(ensemble: Ensemble, residuals: Residuals) -> tuple[Ensemble, OutOfFold | None]:
        predicted = residuals.out_of_fold(folds, problem.classes)
        assert predicted is not None
        mixed = np.outer(_SHARES, own[truth]) + np.outer(1 - _SHARES, predicted.outputs[truth])
        losses = -np.log(mixed.clip(1e-6))
        excess = losses - losses[losses.mean(axis=1).argmin()]
        share = _SHARES[excess.mean(axis=1) <= excess.std(axis=1) / np.sqrt(len(own))].max(initial=0)
        if not share or ensemble.rule != "mean":
            return ensemble, predicted
        shares = np.append(ensemble.shares * (1 - share), share)
        blended = OutOfFold(predicted.rows, share * own + (1 - share) * predicted.outputs)
        return Ensemble((*ensemble.stacks, member), shares), blended

    return blend


def _probabilities(weights: Array, x: Array) -> Array:
    return activate(x @ weights[:-1] + weights[-1], "softmax")


def _fit(problem: Problem, rows: Array) -> Array:
    """Weights [inputs + 1, classes] under a unit Gaussian prior. The common classes' rows are sampled."""
    from scipy.optimize import minimize

    classes, inputs = problem.classes, problem.x.shape[1]
    sizes = np.bincount(problem.y[rows], minlength=classes)
    chance = np.minimum(max(min(_ROWS, _NUMBERS // inputs) / classes, 20) / sizes[problem.y[rows]], 1)
    drawn = np.random.default_rng(0).random(len(rows)) < chance
    x, y = problem.x[rows[drawn]].astype(np.float64), problem.y[rows[drawn]]
    counts, targets = 1 / chance[drawn, None], y[:, None] == np.arange(classes)
    precision = 2 if classes == 2 else 1  # two classes' weights count twice in their difference

    def loss(flat: Array) -> tuple[float, Array]:
        problem.progress()
        weights = flat.reshape(-1, classes)
        probabilities = _probabilities(weights, x)
        errors = (probabilities - targets) * counts
        gradient = np.vstack([x.T @ errors + precision * weights[:-1], errors.sum(axis=0)])
        penalty = precision * np.square(weights[:-1]).sum() / 2
        return penalty - counts[:, 0] @ np.log(probabilities[targets] + 1e-300), gradient.ravel()

    start = np.vstack([np.zeros((inputs, classes)), np.log(sizes + 0.1)])
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 60, "ftol": 1e-6})
    return np.asarray(found.x.reshape(-1, classes))
