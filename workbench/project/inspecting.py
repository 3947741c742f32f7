"""A run's scored model on that run's held-out rows."""

from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.evaluation.biometrics import Measures, measure
from workbench.evaluation.inspection.inspection import Inspection, inspect_model
from workbench.evaluation.match_curves import MatchCurve, first_matcher, match_curves
from workbench.methods.gasen import Selection
from workbench.model.model import Model
from workbench.model.steps import Step
from workbench.pictures.identification import compare
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress, silent
from workbench.project.run import Run


def inspection_obstacle(run: Run) -> str:
    """Why the run has no held-out answers to inspect; empty if it has."""
    if run.in_training:
        return "The run can be inspected when it ends."
    if run.scored_model is None:
        return run.summary
    if not len(run.split.test):
        return (
            "This run trained on all rows, so none is left to judge it on. It is ready to export. "
            "To judge its settings, select a run that held rows out."
        )
    return ""


def inspect_run(run: Run, progress: Progress = silent) -> Inspection:
    if (reason := inspection_obstacle(run)) or run.scored_model is None:
        raise DataError(reason)
    return inspect_model(run.scored_model, run.data, run.split.test, progress)


def run_match_curves(run: Run, progress: Progress = silent) -> list[MatchCurve]:
    """With the whole bag, if the run still has it, and last the similarity alone."""
    model, compared, y = _held_out_pictures(run, progress)
    bag = run.best.detail.bag if run.best and isinstance(run.best.detail, Selection) else None
    compared, y = compared[y >= 0], y[y >= 0]
    return [*match_curves(model, compared, y, bag), first_matcher(model, compared, y)]


def run_measures(run: Run, progress: Progress = silent) -> Measures:
    return measure(*_held_out_pictures(run, progress))


_compared: WeakKeyDictionary[Step, tuple[Array, Array]] = WeakKeyDictionary()  # by a model's last step


def _held_out_pictures(run: Run, progress: Progress) -> tuple[Model, Array, Array]:
    """The scored model, what it makes of them and of any strangers in the test folder, and their people."""
    model, images = run.scored_model, run.data
    if model is None or not isinstance(images, ImageSet):
        raise DataError("Train on pictures to see how often the right person is found.")
    if not len(run.split.test):
        raise DataError("No picture was held out of this run, so there is none to try it on.")
    if model.steps[-1] not in _compared:
        rows, people = [*run.split.test, *images.strangers], model.schema.target.labels
        names = (images.pictures[row].person for row in rows)
        y = np.array([people.index(name) if name in people else -1 for name in names])
        _compared[model.steps[-1]] = compare(model, images, rows, progress), y
    return model, *_compared[model.steps[-1]]
