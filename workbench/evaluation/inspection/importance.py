"""Permutation importance: how much worse the answers get when one input is shuffled among the rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.errors import DataError
from workbench.evaluation.decisions import rarer
from workbench.evaluation.scores import error
from workbench.model.model import Model
from workbench.model.schema import Input
from workbench.progress import Progress, silent
from workbench.source import Source

MAX_INPUTS = 2000
_PREDICTIONS = 200_000  # in all, about
_ONE_WAY = 0.6  # then four fifths of the change in the prediction go one way
_MEASURES = {"classification": "probability lost by the true class", "regression": "rise in RMSE"}


class Direction(NamedTuple):
    sign: int  # whether `output` rises or falls with the input; 0 for both, or where there is no order
    output: str
    category: str = ""  # of a categorical input, the one that raises `output` most


@dataclass(frozen=True, eq=False)
class Importance:
    names: tuple[str, ...]  # of the inputs; none for a picture's regions, which go row by row
    losses: Array  # [inputs, shuffles]
    measure: str
    rows: int
    directions: tuple[Direction, ...] = ()  # of a table's inputs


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

    def scored(x: Array) -> tuple[float, Array]:
        """The loss, and the values [n, 1] or the probabilities."""
        prediction = model.prediction(x, lambda text="", fraction=None: progress())
        if prediction.probabilities is None:
            return error(prediction, held.y), prediction.value[:, None]
        return float(1 - prediction.probabilities[np.arange(len(x)), held.y].mean()), prediction.probabilities

    outputs = dict(enumerate([f"p({label})" for label in schema.target.labels] or [schema.target.name]))
    if len(outputs) == 2:
        positive = (
            model.threshold.positive if model.threshold else rarer(data.outcomes[test].astype(np.int64))
        )
        outputs = {positive: outputs[positive]}
    x, (base, before), losses = held.x.copy(), scored(held.x), np.empty((len(groups), shuffles))
    directions = []
    for number, group in enumerate(groups):
        progress("Shuffling each input", number / len(groups))
        values, changes = [], []
        for shuffle in range(shuffles):
            x[:, group] = rng.permutation(held.x[:, group])
            loss, after = scored(x)
            losses[number, shuffle] = loss - base
            values.append(np.column_stack([held.x[:, number], x[:, number]]))
            changes.append((after - before)[:, list(outputs)])
        x[:, group] = held.x[:, group]
        if schema.inputs:
            moves = np.vstack(values), np.vstack(changes)
            directions.append(_direction(schema.inputs[number], *moves, list(outputs.values())))
    names = tuple(item.name for item in schema.inputs)
    return Importance(names, losses, _MEASURES[schema.target.task], len(rows), tuple(directions))


def _direction(item: Input, values: Array, changes: Array, outputs: list[str]) -> Direction:
    """From the input's values [n, 2] before and after a shuffle, and the outputs' `changes` [n, outputs].

    Of several classes it is about the one that gains most.
    """
    if item.kind == "categorical":
        gains = np.zeros((len(item.categories) + 1, len(outputs)))  # the last is for what is no category
        codes = np.nan_to_num(values[:, 1], nan=-1).astype(np.int64)
        np.add.at(gains, codes, changes)
        gains = gains[:-1] / np.maximum(np.bincount(codes[codes >= 0], minlength=len(gains) - 1), 1)[:, None]
        if not gains.any():
            return Direction(0, outputs[0])
        code, column = np.unravel_index(gains.argmax(), gains.shape)
        return Direction(0, outputs[column], item.categories[code])
    ways = np.sign(np.nan_to_num(values[:, 1] - values[:, 0]))
    along, total = ways @ changes, np.abs(ways) @ np.abs(changes)
    column = along.argmax()
    return Direction(
        int(np.sign(along[column]) * (abs(along[column]) > _ONE_WAY * total[column])), outputs[column]
    )
