"""A model's predictions for held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.decisions import rarer
from workbench.evaluation.inspection.curves import Calibration, Roc, calibration, roc_curves
from workbench.evaluation.inspection.members import Members, score_members
from workbench.evaluation.prediction import full_prediction, target_column
from workbench.model.model import Model
from workbench.progress import Progress, silent
from workbench.source import Source
from workbench.tables.column import Column


@dataclass(frozen=True, eq=False)
class Inspection:
    """A place is an index into these arrays, and `rows[place]` is its row of the data."""

    model: Model
    data: Source
    rows: Array
    y: Array
    predicted: Array  # class indices or values, like `y`
    disagreement: Array
    worst: Array  # places: the wrong labels, the surest first; or all values, the furthest off first
    members: Members
    rocs: Sequence[Roc] = ()
    calibration: Calibration | None = None
    probabilities: Array | None = None  # [n, classes]
    positive: int = 1  # of two classes, the one that is looked for
    coverage: Array | None = None  # the share of rows inside the interval, at each of its levels

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.schema.target.labels

    @cached_property
    def confusion(self) -> Array:
        """Counts [actual, predicted]."""
        size = len(self.labels)
        return np.bincount(self.y * size + self.predicted, minlength=size * size).reshape(size, size)

    def cell(self, actual: int, predicted: int) -> Array:
        return np.flatnonzero((self.y == actual) & (self.predicted == predicted))

    def most_disputed(self) -> Array:
        order = np.argsort(-self.disagreement, kind="stable")
        return order[self.disagreement[order] > 0]

    def columns(self, places: Array) -> list[Column]:
        """The truth and the answer at `places`, then those rows of the data."""
        data, rows = self.data, self.rows[places]
        outcomes = {"actual": self.y, "prediction": self.predicted}
        columns = [target_column(name, values[places], self.labels) for name, values in outcomes.items()]
        if self.probabilities is not None:
            two = {self.labels[self.positive]: self.positive} if len(self.labels) == 2 else None
            shown: dict[str, Any] = two or {name: values[places] for name, values in outcomes.items()}
            columns += [Column(f"p({name})", self.probabilities[places, at]) for name, at in shown.items()]
        columns.append(Column("disagreement", self.disagreement[places]))
        return columns + [
            cells if isinstance(cells, Column) else Column.from_texts(name, cells)
            for name, cells in data.shown(rows).items()
        ]


def inspect_model(model: Model, data: Source, rows: Array, progress: Progress = silent) -> Inspection:
    progress("Scoring the held-out rows")
    held = data.samples(model.schema, rows)
    prediction = full_prediction(model, held.x, progress)
    y, predicted, probabilities = held.y, prediction.value, prediction.probabilities
    assert prediction.disagreement is not None
    found = partial(Inspection, model, data, rows, y, predicted, prediction.disagreement)
    members = score_members(model, held.x, y, progress)
    if probabilities is None:
        misses, coverage = np.abs(y - predicted), None
        if model.interval and prediction.spread is not None:
            coverage = np.sort(misses / prediction.spread).searchsorted(
                model.interval.factors, "right"
            ) / len(y)
        return found(np.argsort(-misses, kind="stable"), members, coverage=coverage)
    wrong = np.flatnonzero(y != predicted)
    worst = wrong[np.argsort(-probabilities[wrong, predicted[wrong]], kind="stable")]
    rocs = roc_curves(probabilities, y, model.schema.target.labels)
    positive = model.threshold.positive if model.threshold else rarer(y)
    curve = calibration(probabilities, predicted, y, positive)
    return found(worst, members, rocs, curve, probabilities, positive)
