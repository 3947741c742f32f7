"""A run's answers on its held-out rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.evaluation.inspection.curves import Roc, calibration, roc_curves
from workbench.evaluation.inspection.members import Members, judge_members
from workbench.evaluation.prediction import answers
from workbench.model.model import Model
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress, silent
from workbench.project.run import Run
from workbench.tables.column import Column
from workbench.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Inspection:
    """A place is an index into these arrays, and `rows[place]` is its row of the run's data."""

    run: Run
    model: Model
    y: Array
    scores: Array
    disagreement: Array
    members: Members
    rocs: list[Roc]  # none for values
    calibration: tuple[Array, Array]

    @property
    def rows(self) -> Array:
        return self.run.split.test

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(str, self.model.schema.target.classes))

    @cached_property
    def predicted(self) -> Array:
        """Class indices or values, like `y`."""
        return np.asarray(self.scores.argmax(axis=1) if self.labels else self.scores[:, 0])

    @cached_property
    def confusion(self) -> Array:
        """Counts [actual, predicted]."""
        size = len(self.labels)
        return np.bincount(self.y * size + self.predicted, minlength=size * size).reshape(size, size)

    def cell(self, actual: int, predicted: int) -> Array:
        return np.flatnonzero((self.y == actual) & (self.predicted == predicted))

    def worst(self) -> Array:
        """The wrong labels, the surest first; or all values, the furthest off first."""
        if not self.labels:
            return np.argsort(-np.abs(self.y - self.predicted), kind="stable")
        wrong = np.flatnonzero(self.y != self.predicted)
        return wrong[np.argsort(-self.scores[wrong].max(axis=1), kind="stable")]

    def most_disputed(self) -> Array:
        order = np.argsort(-self.disagreement, kind="stable")
        return order[self.disagreement[order] > 0]

    def columns(self, places: Array) -> list[Column]:
        """The truth and the answer at `places`, then those rows of the data."""
        data, rows = self.run.data, self.rows[places]
        columns = [
            Column.from_texts(name, map(self.labels.__getitem__, values[places].tolist()))
            if self.labels
            else Column(name, values[places])
            for name, values in (("actual", self.y), ("prediction", self.predicted))
        ]
        columns.append(Column("disagreement", self.disagreement[places]))
        if isinstance(data, ImageSet):
            return [*columns, Column.from_texts("file", (data.pictures[row].path for row in rows))]
        assert isinstance(data, Dataset)
        others = zip(data.table.columns, data.roles, strict=True)
        return columns + [column.take(rows) for column, role in others if role != "target"]


def hindrance(run: Run) -> str:
    """Why the run has no held-out answers to inspect; empty if it has."""
    if run.status == "running":
        return "The run can be inspected when it ends."
    if run.model is None:
        return run.summary
    if not len(run.split.test):
        return (
            "This run trained on all rows, so none is left to judge it on. It is ready to export. "
            "To judge its settings, select a run that held rows out."
        )
    return ""


def inspect_run(run: Run, progress: Progress = silent) -> Inspection:
    if (reason := hindrance(run)) or run.model is None:
        raise DataError(reason)
    progress("Scoring the held-out rows")
    held = run.data.samples(run.model.schema, run.split.test)
    scores, disagreement = answers(run.model, held.x, progress)
    members = judge_members(run.model, held.x, held.y, progress)
    classes = run.model.schema.target.classes
    rocs = roc_curves(scores, held.y, list(map(str, classes))) if classes else []
    calibrated = calibration(scores, held.y) if classes else (np.empty(0), np.empty(0))
    return Inspection(run, run.model, held.y, scores, disagreement, members, rocs, calibrated)
