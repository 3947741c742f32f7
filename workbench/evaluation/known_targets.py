"""A model's score on a file that holds the true answers."""

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.assessment import Assessment, assess
from workbench.evaluation.scores import error
from workbench.model.model import Model
from workbench.model.prediction import Prediction
from workbench.progress import Progress
from workbench.tables.column_kinds import UNSEEN, WORD
from workbench.tables.features.outliers import describe_outliers, find_outliers, renumbered
from workbench.tables.matching.values import rows_in
from workbench.tables.samples import TableSamples
from workbench.text import counted, rounded


def assess_file(
    model: Model, raw: Array, prediction: Prediction, truth: Array, progress: Progress
) -> tuple[list[str], Assessment | None, Array]:
    """Remarks, the score, and the rows that count. The baseline is the best guess for these very rows."""
    rows, remarks, target = np.flatnonzero(np.isfinite(truth)), [], model.schema.target
    if (words := truth == WORD).any():
        remarks.append(f"The target is not a number in {rows_in(words)}, which the score leaves out.")
    if not len(rows):
        return remarks, None, rows
    if target.classes and (unseen := truth == UNSEEN).any():
        if unseen[rows].all():
            return (
                ["The target's column holds none of the model's classes, so there is no score."],
                None,
                rows,
            )
        remarks.append(
            f"The target is a class that the model does not know in {rows_in(unseen)}: counted as wrong."
        )
    elif not target.classes and not model.origin.get("settings", {}).get("keep_outliers"):
        samples = TableSamples(model.schema, raw[rows], truth[rows])
        if outliers := renumbered(find_outliers(samples, progress), rows):
            remarks.append(
                f"Left out of the score as an outlier: {describe_outliers(outliers, model.schema)}. "
                f"On all rows, the RMSE would be {rounded(error(prediction.take(rows), truth[rows]), 4)}."
            )
            rows = np.setdiff1d(rows, [found.row for found in outliers])
    y = truth[rows].astype(np.int64) if target.classes else truth[rows]
    # A file does not say which of its rows belong together. As one unit, they get no range.
    units = np.arange(len(y)) * model.card.get("independent_rows", True)
    rare = None
    if "rare" in model.card:
        rare = [target.labels.index(label) for label in (model.card["rare"] or {}).get("labels", ())]
    scored_on = f"{counted(len(y), 'row')} with a known target"
    taught = y[y != UNSEEN] if target.classes else y
    return remarks, assess(prediction.take(rows), y, target, taught, units, scored_on, rare), rows
