"""Permutation importance: how much worse the answers get when one input is shuffled among the rows."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.errors import DataError
from workbench.evaluation.inspection.inspection import hindrance
from workbench.evaluation.scores import error
from workbench.progress import Progress, silent
from workbench.project.run import Run

GRID = 4  # a picture's inputs are GRID × GRID regions
MAX_INPUTS = 2000
_PREDICTIONS = 200_000  # in all, about
_PICTURES = 32


@dataclass(frozen=True, eq=False)
class Importance:
    names: tuple[str, ...]  # of the inputs; none for a picture's regions, which go row by row
    losses: Array  # [inputs, shuffles]
    measure: str
    rows: int


def permutation_importance(run: Run, progress: Progress = silent) -> Importance:
    """Classes are judged by probability: on a few dozen rows, the error rate hardly moves."""
    model, rng = run.model, np.random.default_rng(0)
    if (reason := hindrance(run)) or model is None:
        raise DataError(reason)
    schema, count = model.schema, len(run.split.test)
    if len(schema.inputs) > MAX_INPUTS or count < 2:
        raise DataError(f"Importance needs at least two held-out rows, and at most {MAX_INPUTS:,} inputs.")
    groups = _regions(schema.picture) if schema.picture else list(np.arange(len(schema.inputs))[:, None])
    budget = _PREDICTIONS // len(groups)
    rows = sample_rows(count, _PICTURES if schema.picture else max(100, min(2000, budget // 3)))
    held = run.data.samples(schema, run.split.test[rows])
    shuffles = 1 if schema.picture else int(np.clip(budget // len(rows), 2, 10))

    def loss(x: Array) -> float:
        scores = model.scores(x, lambda text="", fraction=None: progress())
        if schema.target.classes:
            return float(1 - scores[np.arange(len(x)), held.y].mean())
        return error(scores, held.y)

    x, base, losses = held.x.copy(), loss(held.x), np.empty((len(groups), shuffles))
    for number, group in enumerate(groups):
        progress("Shuffling each input", number / len(groups))
        for shuffle in range(shuffles):
            x[:, group] = rng.permutation(held.x[:, group])
            losses[number, shuffle] = loss(x) - base
        x[:, group] = held.x[:, group]
    measure = "probability lost by the true class" if schema.target.classes else "rise in RMSE"
    return Importance(tuple(item.name for item in schema.inputs), losses, measure, len(rows))


def _regions(shape: tuple[int, ...]) -> list[Array]:
    pixels = np.arange(np.prod(shape)).reshape(shape)
    return [
        part.ravel() for band in np.array_split(pixels, GRID) for part in np.array_split(band, GRID, axis=1)
    ]
