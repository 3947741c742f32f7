"""A run's threshold: chosen on out-of-fold predictions, given to both its models, scored on held-out rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.engine.problem import OutOfFold
from workbench.errors import DataError, SettingError
from workbench.evaluation.decisions import Decision, Sweep, rarer
from workbench.evaluation.fitting import Fit
from workbench.model.schema import Target
from workbench.model.threshold import Threshold
from workbench.progress import Progress, silent
from workbench.project import result
from workbench.text import listed

if TYPE_CHECKING:
    from workbench.project.run import Run

NOT_KEPT = Sweep(np.empty((0, 2)), np.empty(0, np.int64), 1)  # by release 0.1.0


def asked(target: Target, threshold: Mapping[Any, Any], miss_cost: Mapping[Any, Any]) -> Decision | None:
    """From a command or a script, which name the class to look for by its label."""
    if not (given := [*threshold.items(), *miss_cost.items()]):
        return None
    if len(given) > 1:
        raise SettingError("Give one threshold or one cost of a miss, for one class: the rest follows.")
    if len(target.classes) != 2:
        raise SettingError(f"A threshold needs two classes, and the target is {target.description}.")
    ((label, number),) = given
    if str(label) not in target.labels:
        known = listed(list(map(repr, target.labels)))
        raise SettingError(f"{target.name!r} has no class {str(label)!r}. Its classes are {known}.")
    positive = target.labels.index(str(label))
    return Decision(positive, probability=number) if threshold else Decision(positive, miss_cost=number)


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


def _sweep(fit: Fit, predicted: OutOfFold | None) -> Sweep | None:
    if predicted is None:
        return None
    outputs = predicted.outputs.astype(np.float64).clip(1e-15, 1)
    y = fit.samples.y[predicted.rows]
    return Sweep(outputs / outputs.sum(axis=1, keepdims=True), y, rarer(fit.samples.y))
