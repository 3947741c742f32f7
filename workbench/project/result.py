"""A run's result in words, for the window, the command line, reports and the model that leaves."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from workbench.arrays import Array
from workbench.evaluation.assessment import Assessment, assess
from workbench.methods.registry import data_warnings
from workbench.model.multi_target import AnyModel
from workbench.model.prediction import Prediction
from workbench.progress import Progress, silent
from workbench.text import counted

if TYPE_CHECKING:
    from workbench.project.run import Run


def assessed(run: Run, prediction: Prediction, y: Array, taught: Array) -> Assessment:
    """Of predictions for the held-out rows. With a threshold, it leads with the class that is looked for."""
    assert run.scored_model is not None
    units, scored_on = run.split.units(run.data), run.split.scored_on(run.data)
    rare = [threshold.positive] if (threshold := run.scored_model.threshold) else None
    return assess(prediction, y, run.scored_model.schema.target, taught, units, scored_on, rare)


def outcome(run: Run) -> str:
    """The score or the state, in a few words."""
    state, figure = ("", "no score") if run.status == "finished" else (run.status, "")
    if assessment := assessment_of(run):
        figure = assessment.brief
    elif run.own_score:
        figure = run.own_score.brief or figure
    if run.refitting:
        state = "refitting"
    elif run.status == "finished" and run.refit_due and run.refitted_model is None:
        state = "not refitted"
    return ", ".join(filter(None, (figure, "threshold set by hand" * bool(_by_hand(run)), state)))


def summary(run: Run) -> str:
    return " ".join([*score_lines(run), *score_warnings(run), *remarks(run), provenance(run)]).strip()


def remarks(run: Run) -> list[str]:
    """What its method has to say of the scored model."""
    remark = run.recipe.method.remark
    return [remark(run.detail)] if remark and run.detail is not None and run.scored_model else []


def assessment_of(run: Run) -> Assessment | None:
    """A run of release 0.1.0 has only its scores."""
    if run.assessment or not run.scores:
        return run.assessment
    return Assessment(run.scores, len(run.split.test), counted(len(run.split.test), "held-out row"))


def score_lines(run: Run) -> list[str]:
    """The score, or why there is none. The first line is the headline."""
    method = run.recipe.method
    if run.status == "failed":
        return [run.message]
    if run.scored_model is None:
        return ["No generation has ended, so there is no model."]
    if run.own_score:
        lines = _threshold_lines(run)
        return [run.own_score.sentence, *lines, *["The score is without that threshold."] * len(lines)]
    if assessment := assessment_of(run):
        return assessment.lines + _threshold_lines(run)
    if run.stopped_at and (remark := method.stopped.get(run.records[run.kept - 1]["phase"])):
        return [remark]
    if len(run.split.test) or method.score:
        return ["It has not been scored."]
    return [
        f"All {len(run.split.train):,} rows were used for training, so there is no score.",
        *_threshold_lines(run),
    ]


def _threshold_lines(run: Run) -> list[str]:
    model, cost = run.scored_model, run.decision and run.decision.miss_cost
    if model is None or model.threshold is None:
        return []
    why = cost and f", which costs least on out-of-fold predictions if a miss costs {cost:,.10g} false alarm"
    return [f"{model.threshold.describe(model.schema.target)}{why or ''}{'s' * (cost not in (None, 1))}."]


def _by_hand(run: Run) -> str:
    warning = "The threshold was set by hand with the held-out score in view, so that score may be too good."
    return warning if run.decision and run.decision.by_hand else ""


def score_warnings(run: Run) -> list[str]:
    """Those about the score itself. `run_warnings` has those about the data."""
    assessment = assessment_of(run)
    return [text for text in (_by_hand(run), assessment and assessment.warning, run.left_out) if text]


def run_warnings(run: Run, progress: Progress = silent) -> list[str]:
    """All that bears on how far a run's result can be trusted. Whatever reports on the run carries them."""
    return list(dict.fromkeys(data_warnings(run.data, progress) + run.recipe.method.warnings(run.data)))


def position(run: Run, number: int, live: bool = False) -> str:
    """Each phase counts its own generations, as the method's settings do."""
    phase = run.records[number - 1]["phase"]
    if not phase:
        return f"generation {number:,} of {run.total if live else len(run.records):,}"
    phases = [record["phase"] for record in run.records]
    before = Counter(each for each in phases[:number] if each != phase)
    total = "" if live else f" of {phases.count(phase):,}"
    after = "".join(f", after {count:,} in {name}" for name, count in before.items())
    return f"generation {number - before.total():,}{total} in {phase}{after}"


def provenance(run: Run) -> str:
    """Which model the run hands out, and why."""
    if run.scored_model is None:
        return ""
    kept = f"Kept {position(run, run.kept)}."
    if not run.scores:
        return kept
    if run.refitted_model is not None:
        return f"{kept} {_learnt(len(run.split.train), run.refitted_model.card['training_rows'])}"
    if run.refitting:
        return f"{kept} Refitting on all rows, for Predict and Export. Stop keeps the scored model."
    reason = run.message or "Test rows are never trained on." * (run.data.test is not None)
    return f"{kept} {_learnt(len(run.split.train))} {reason}".strip()


def model_card(run: Run, refitted_on: int = 0) -> dict[str, Any]:
    """What a model says of its score wherever it goes. It names no row, and no cell."""
    assessment, trained = assessment_of(run), len(run.split.train)
    words = score_lines(run)
    if assessment:
        words += [
            _by_hand(run),
            assessment.warning,
            "Rows with an outlier were left out." * bool(run.left_out),
        ]
        words.append(_learnt(trained, refitted_on))
    return (assessment.as_json() if assessment else {}) | {
        "error": run.error,
        "split": run.split.kind(run.data),
        "independent_rows": run.data.relations.kind == "random",
        "refitted": bool(refitted_on),
        "training_rows": refitted_on or trained,
        "summary": " ".join(filter(None, words)),
    }


def carried_score(model: AnyModel) -> list[str]:
    """What a model alone can say of its score. One from an estimator or from release 0.1.0 has nothing."""
    cards = {part.schema.target.name: part.card for part in model.parts if part.card}
    return [
        f"From training{f', {name}' * (len(model.parts) > 1)}: {card['summary']}"
        for name, card in cards.items()
    ]


def _learnt(trained: int, refitted_on: int = 0) -> str:
    if refitted_on:
        return f"The model was then refitted on all {refitted_on:,} rows; the scored one had {trained:,}."
    return f"The model is the scored one, trained on {counted(trained, 'row')}."
