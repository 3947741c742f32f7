"""How often the right person is among a model's first so many guesses."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.methods.gasen import Selection
from workbench.model.ensemble import Ensemble
from workbench.pictures.identification import describe
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress, silent
from workbench.project.run import Run

ONE, BAG, SELECTED, ENSEMBLE = "one network", "whole bag", "selected ensemble", "ensemble"


@dataclass(frozen=True, eq=False)
class MatchCurve:
    label: str
    networks: int
    shares: Array  # [people]: of the pictures, those whose person is ranked 1, 2, ... or better

    def at(self, rank: int) -> float:
        return float(self.shares[min(rank, len(self.shares)) - 1])


def match_curves(run: Run, progress: Progress = silent) -> list[MatchCurve]:
    """On the held-out pictures: the mean single network, the bag if the run still has it, and the model."""
    images, model, rows = run.data, run.model, run.split.test
    if model is None or not isinstance(images, ImageSet):
        raise DataError("Train on pictures to see how often the right person is found.")
    if not len(rows):
        raise DataError("No picture was held out of this run, so there is none to try it on.")
    features, _ = describe(model, images, rows, progress)
    people = model.schema.target.classes
    y = np.array([people.index(images.pictures[row].person) for row in rows])
    ensembles: dict[str, Ensemble] = {ENSEMBLE: model.ensemble}
    if run.best is not None and isinstance(run.best.detail, Selection):
        ensembles = {BAG: run.best.detail.bag, SELECTED: model.ensemble}
    outputs = {label: ensemble.outputs(features) for label, ensemble in ensembles.items()}
    singles = [cumulative_matches(member.T, y) for member in next(iter(outputs.values()))]
    return [MatchCurve(ONE, 1, np.mean(singles, axis=0))] + [
        MatchCurve(label, len(ensemble), cumulative_matches(ensemble.combine(outputs[label]), y))
        for label, ensemble in ensembles.items()
    ]


def cumulative_matches(scores: Array, y: Array) -> Array:
    """Ties go to the earlier person, as they do in a prediction."""
    ranks = np.argmax(np.argsort(-scores, axis=1, kind="stable") == y[:, None], axis=1)
    return np.asarray(np.bincount(ranks, minlength=scores.shape[1]).cumsum() / len(y))
