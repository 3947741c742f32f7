"""How often the right person is among a model's first so many guesses."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.ensemble import Ensemble
from workbench.model.model import Model
from workbench.pictures.identification import describe
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress, silent

ONE, BAG, SELECTED, ENSEMBLE = "one network", "whole bag", "selected ensemble", "ensemble"


@dataclass(frozen=True, eq=False)
class MatchCurve:
    label: str
    networks: int
    shares: Array  # [people]: of the pictures, those whose person is ranked 1, 2, ... or better

    def at(self, rank: int) -> float:
        return float(self.shares[min(rank, len(self.shares)) - 1])


def match_curves(
    model: Model, images: ImageSet, rows: Array, bag: Ensemble | None = None, progress: Progress = silent
) -> list[MatchCurve]:
    """On `rows`: the mean single network, the bag that was selected from, if any, and the model."""
    if not len(rows):
        raise DataError("No picture was held out of this run, so there is none to try it on.")
    features, _ = describe(model, images, rows, progress)
    people, output = model.schema.target.classes, model.output
    y = np.array([people.index(images.pictures[row].person) for row in rows])
    ensembles = {ENSEMBLE: model.ensemble} if bag is None else {BAG: bag, SELECTED: model.ensemble}
    outputs = {label: ensemble.outputs(features) for label, ensemble in ensembles.items()}
    singles = [
        cumulative_matches(output.decide(member).ranking, y) for member in next(iter(outputs.values()))
    ]
    return [MatchCurve(ONE, 1, np.mean(singles, axis=0))] + [
        MatchCurve(label, len(each), cumulative_matches(output.predict(each, outputs[label]).ranking, y))
        for label, each in ensembles.items()
    ]


def cumulative_matches(ranking: Array, y: Array) -> Array:
    return np.asarray((ranking == y[:, None]).sum(axis=0).cumsum() / len(y))
