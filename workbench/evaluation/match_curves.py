"""How often the right person is among a model's first so many guesses."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.model.ensemble import Ensemble
from workbench.model.model import Model
from workbench.model.steps import apply_steps
from workbench.pictures.identification import deciding

ONE, BAG, SELECTED, ENSEMBLE = "one network", "whole bag", "selected ensemble", "ensemble"
ALONE = "similarity alone"


@dataclass(frozen=True, eq=False)
class MatchCurve:
    label: str
    networks: int
    shares: Array  # [people]: of the pictures, those whose person is ranked 1, 2, ... or better

    def at(self, rank: int) -> float:
        return float(self.shares[min(rank, len(self.shares)) - 1])


def match_curves(model: Model, compared: Array, y: Array, bag: Ensemble | None = None) -> list[MatchCurve]:
    """The mean single network, the bag that was selected from, if any, and the model.

    `compared` is as `identification.compare` gives it.
    """
    features, output = apply_steps(deciding(model).steps, compared).astype(np.float64), model.output
    ensembles = {ENSEMBLE: model.ensemble} if bag is None else {BAG: bag, SELECTED: model.ensemble}
    outputs = {label: ensemble.outputs(features) for label, ensemble in ensembles.items()}
    singles = [
        cumulative_matches(output.decide(member).ranking, y) for member in next(iter(outputs.values()))
    ]
    return [MatchCurve(ONE, 1, np.mean(singles, axis=0))] + [
        MatchCurve(label, len(each), cumulative_matches(output.predict(each, outputs[label]).ranking, y))
        for label, each in ensembles.items()
    ]


def first_matcher(model: Model, compared: Array, y: Array) -> MatchCurve:
    """One discriminant analysis of the whole picture, with no ensemble."""
    people, matchers = len(model.classes_), len(model.open_set.weights) if model.open_set else 1
    cosines = compared[:, -people * matchers :][:, :people]
    return MatchCurve(ALONE, 0, cumulative_matches(np.argsort(-cosines, axis=1, kind="stable"), y))


def cumulative_matches(ranking: Array, y: Array) -> Array:
    return np.asarray((ranking == y[:, None]).sum(axis=0).cumsum() / len(y))
