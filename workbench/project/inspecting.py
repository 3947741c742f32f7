"""A run's scored model on that run's held-out rows."""

from workbench.errors import DataError
from workbench.evaluation.inspection.inspection import Inspection, inspect_model
from workbench.evaluation.match_curves import MatchCurve, match_curves
from workbench.methods.gasen import Selection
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
    """With the whole bag, if the run still has it."""
    if run.scored_model is None or not isinstance(run.data, ImageSet):
        raise DataError("Train on pictures to see how often the right person is found.")
    bag = run.best.detail.bag if run.best and isinstance(run.best.detail, Selection) else None
    return match_curves(run.scored_model, run.data, run.split.test, bag, progress)
