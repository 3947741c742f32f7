"""A run's result in words, for the window, the command line, reports and the model that leaves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from workbench.evaluation.assessment import Assessment
from workbench.methods.registry import data_warnings
from workbench.progress import Progress, silent
from workbench.text import counted

if TYPE_CHECKING:
    from workbench.project.run import Run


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
    return ", ".join(filter(None, (figure, state)))


def summary(run: Run) -> str:
    return " ".join([*score_lines(run), *score_warnings(run), provenance(run)]).strip()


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
        return [run.own_score.sentence]
    if assessment := assessment_of(run):
        return assessment.lines
    if run.stopped_at and (remark := method.stopped.get(run.records[run.kept - 1]["phase"])):
        return [remark]
    if len(run.split.test) or method.score:
        return ["It has not been scored."]
    return [f"All {len(run.split.train):,} rows were used for training, so there is no score."]


def score_warnings(run: Run) -> list[str]:
    """Those about the score itself. `run_warnings` has those about the data."""
    assessment = assessment_of(run)
    return [text for text in (assessment and assessment.warning, run.left_out) if text]


def run_warnings(run: Run, progress: Progress = silent) -> list[str]:
    """All that bears on how far a run's result can be trusted. Whatever reports on the run carries them."""
    return list(dict.fromkeys(data_warnings(run.data, progress) + run.recipe.method.warnings(run.data)))


def provenance(run: Run) -> str:
    """Which model the run hands out, and why."""
    if run.scored_model is None:
        return ""
    kept = f"Kept generation {run.kept} of {len(run.records)}."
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
        words += [assessment.warning, _learnt(trained, refitted_on)]
    return (assessment.as_json() if assessment else {}) | {
        "error": run.error,
        "refitted": bool(refitted_on),
        "training_rows": refitted_on or trained,
        "summary": " ".join(filter(None, words)),
    }


def _learnt(trained: int, refitted_on: int = 0) -> str:
    if refitted_on:
        return f"The model was then refitted on all {refitted_on:,} rows; the scored one had {trained:,}."
    return f"The model is the scored one, trained on {counted(trained, 'row')}."
