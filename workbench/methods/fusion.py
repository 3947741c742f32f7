"""Candidates for genetic selection that each read the similarities of other features, scales or regions."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Problem
from workbench.model.ensemble import Ensemble, fused

_MIXTURES = np.linspace(0, 1, 11)
# Softer than the scores are in the end, so that near misses count too: errors alone are too few to go by.
_JUDGING_SHARPNESS = 12
_SHARPNESSES = range(10, 26, 2)


@dataclass(frozen=True, eq=False)
class Candidates:
    weights: Array  # [candidates, matchers]
    correlation: Array  # [candidates, candidates]: the mean product of their out-of-fold errors
    names: tuple[str, ...]

    def ensemble(self, selected: Array) -> Ensemble:
        return fused(self.weights[selected])


def fit_candidates(problem: Problem, count: int) -> Candidates:
    """Each has a matcher of its own, and mixes in as much of the best one as lowers its loss enough."""
    x = problem.x.reshape(len(problem.x), len(problem.matchers), problem.classes)
    truth, alone = (
        problem.y[:, None] == np.arange(problem.classes),
        np.eye(len(problem.matchers), dtype=x.dtype),
    )

    def scores(weights: Array, sharpness: float = _JUDGING_SHARPNESS) -> Array:
        problem.progress()
        shares = np.exp(sharpness * (weights @ x))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def loss(weights: Array, sharpness: float = _JUDGING_SHARPNESS) -> float:
        return float(1e-9 - np.log(scores(weights, sharpness)[truth] + 1e-30).mean())

    best, mixed = min(alone, key=loss), []
    for own in alone:
        mixtures = own + _MIXTURES[:, None] * (best - own)
        losses = np.array([loss(weights) for weights in mixtures])
        mixed.append(mixtures[np.argmin(losses / losses[0] + 2 * np.square(_MIXTURES))])
    turns = np.arange(count) % len(alone)
    errors, weights = np.array([(scores(each) - truth).ravel() for each in mixed]), np.array(mixed)[turns]
    sharpness = min(_SHARPNESSES, key=lambda each: loss(weights.mean(axis=0), each))
    correlation = (errors @ errors.T / len(x))[np.ix_(turns, turns)]
    return Candidates(sharpness * weights, correlation, tuple(problem.matchers[turn] for turn in turns))
