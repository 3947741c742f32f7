"""Permutation importance: how much worse the answers get when one input is shuffled among the rows."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.errors import DataError
from workbench.evaluation.scores import error
from workbench.model.model import Model
from workbench.progress import Progress, silent
from workbench.source import Source

MAX_INPUTS = 2000
_PREDICTIONS = 200_000  # in all, about
_MEASURES = {"classification": "probability lost by the true class", "regression": "rise in RMSE"}


@dataclass(frozen=True, eq=False)
class Importance:
    names: tuple[str, ...]  # of the inputs; none for a picture's regions, which go row by row
    losses: Array  # [inputs, shuffles]
    measure: str
    rows: int


def permutation_importance(
    model: Model, data: Source, test: Array, progress: Progress = silent
) -> Importance:
    """Classification is scored by probability: on a few dozen rows, the error rate hardly moves."""
    schema, count, rng = model.schema, len(test), np.random.default_rng(0)
    if len(schema.inputs) > MAX_INPUTS or count < 2:
        raise DataError(f"Importance needs at least two held-out rows, and at most {MAX_INPUTS:,} inputs.")
    groups, most = data.input_groups(schema), data.budget
    budget = _PREDICTIONS // len(groups)
    rows = sample_rows(count, min(most.shuffled, max(100, budget // 3)))
    held = data.samples(schema, test[rows])
    shuffles = min(most.shuffles, max(2, budget // len(rows)))

    def loss(x: Array) -> float:
        prediction = model.prediction(x, lambda text="", fraction=None: progress())
        if prediction.probabilities is None:
            return error(prediction, held.y)
        return float(1 - prediction.probabilities[np.arange(len(x)), held.y].mean())

    x, base, losses = held.x.copy(), loss(held.x), np.empty((len(groups), shuffles))
    for number, group in enumerate(groups):
        progress("Shuffling each input", number / len(groups))
        for shuffle in range(shuffles):
            x[:, group] = rng.permutation(held.x[:, group])
            losses[number, shuffle] = loss(x) - base
        x[:, group] = held.x[:, group]
    names = tuple(item.name for item in schema.inputs)
    return Importance(names, losses, _MEASURES[schema.target.task], len(rows))
