"""A run's threshold: chosen on out-of-fold predictions, given to both its models, scored on held-out rows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.engine.problem import OutOfFold
from workbench.errors import DataError, SettingError
from workbench.evaluation.decisions import Decision, Sweep, rarer
from workbench.evaluation.fitting import Fit
from workbench.model.threshold import Threshold
from workbench.progress import Cancelled, Progress, silent
from workbench.project import result
from workbench.project.control import Control
from workbench.text import listed

if TYPE_CHECKING:
    from workbench.project.run import Run

NOT_KEPT = Sweep(np.empty((0, 2)), np.empty(0, np.int64), 1)  # by release 0.1.0


def ask(
    parts: Sequence[Run], threshold: Iterable[tuple[Any, float]], miss_cost: Iterable[tuple[Any, float]]
) -> None:
    """Give each target's run its decision. A class is named as LABEL, or as TARGET:LABEL."""
    for name, number in threshold:
        run, positive = _named(parts, str(name))
        run.decision = Decision(positive, probability=number)
    for name, number in miss_cost:
        run, positive = _named(parts, str(name))
        run.decision = Decision(positive, miss_cost=number)


def class_name(run: Run, positive: int, in_full: bool) -> str:
    """As `ask` takes it."""
    return f"{run.data.target.name}:" * in_full + run.data.target.labels[positive]


def _named(parts: Sequence[Run], name: str) -> tuple[Run, int]:
    classes = [(run, index) for run in parts if len(run.data.target.classes) == 2 for index in (0, 1)]
    if not classes:
        targets = listed([run.data.target.description for run in parts])
        raise SettingError(f"A threshold needs a target with two classes, not {targets}.")
    found = [at for at in classes if class_name(*at, in_full=False) == name]
    found = found or [at for at in classes if class_name(*at, in_full=True) == name]
    if len(found) != 1:
        known = listed([repr(class_name(*at, len(parts) > 1)) for at in found or classes])
        fault = "is a class of several targets" if found else "is not a class"
        raise SettingError(f"{name!r} {fault}. Choose among {known}.")
    if found[0][0].decision:
        raise SettingError(
            f"Give {found[0][0].data.target.name!r} one threshold or one cost of a miss, not two."
        )
    return found[0]


def handed_out(fit: Fit) -> Sweep | None:
    """The method's own out-of-fold predictions. They are means, and so say nothing of a share of votes."""
    best = fit.best
    if fit.problem.classes != 2 or best is None or not best.out_of_fold or best.ensemble.rule == "vote":
        return None
    return _sweep(fit, fit.out_of_fold())


def sweep_of(run: Run, progress: Progress = silent) -> Sweep:
    """The run's out-of-fold predictions. If its method gave none, they are made now, by further fits."""
    if run.out_of_fold is None:
        if run.status == "stopped" or 0 < run.stop_after <= len(run.records):
            raise DataError(
                "The run was stopped, so it has no out-of-fold predictions to set a threshold on."
            )
        fit = Fit(run.split.samples(run.data)[0], run.recipe, progress)
        run.out_of_fold = _sweep(fit, fit.out_of_fold(progress))
    sweep = run.out_of_fold
    if sweep is not None and not len(sweep.y):
        raise DataError(
            "This run is from release 0.1.0, which kept no out-of-fold predictions to set a threshold on. "
            "Train it again."
        )
    if sweep is None or len(np.unique(sweep.y)) < 2:
        raise DataError(
            "A class has too few rows for the out-of-fold predictions that a threshold is set on."
        )
    return replace(sweep, positive=run.decision.positive) if run.decision else sweep


def decided(run: Run, decision: Decision | None, progress: Progress = silent) -> dict[str, Any]:
    """The fields of the run that `decision` changes. The run stays as it is, for others who read it."""
    assert run.scored_model is not None
    new, threshold = replace(run, decision=decision), None
    if decision and decision.miss_cost is not None:
        threshold = sweep_of(new, progress).cheapest(decision.miss_cost)
    elif decision and decision.probability is not None:
        threshold = Threshold(decision.positive, decision.probability)
    new.scored_model = model = replace(run.scored_model, threshold=threshold)
    if run.scores:
        held, taught = run.data.samples(model.schema, run.split.test), run.data.outcomes[run.split.train]
        prediction = model.prediction(held.x, progress)
        new.assessment = result.assessed(new, prediction, held.y, taught[np.isfinite(taught)].astype(int))
        new.scores = new.assessment.scores
    new.scored_model = replace(model, card=result.model_card(new))
    if refitted := run.refitted_model:
        card = result.model_card(new, refitted.card["training_rows"])
        new.refitted_model = replace(refitted, threshold=threshold, card=card)
    return {name: value for name, value in vars(new).items() if value is not getattr(run, name)}


def decide(run: Run, control: Control) -> None:
    """Carry out the run's own decision as training ends, unless Stop cuts the fits for it short."""
    try:
        if run.decision and run.decision.miss_cost:
            sweep_of(run, control)
        vars(run).update(decided(run, run.decision, control.after_stop("Scoring the threshold")))
    except Cancelled:
        run.decision = None


def _sweep(fit: Fit, predicted: OutOfFold | None) -> Sweep | None:
    if predicted is None:
        return None
    rows, places = np.unique(predicted.rows, return_inverse=True)  # an augmented picture counts once
    outputs = np.stack([np.bincount(places, one) for one in predicted.outputs.T.clip(1e-15, 1)], axis=1)
    return Sweep(outputs / outputs.sum(axis=1, keepdims=True), fit.samples.y[rows], rarer(fit.samples.y))
