"""A run's result as a few labelled figures, for its card and for the table of runs."""

from typing import NamedTuple

from workbench.evaluation.assessment import Assessment
from workbench.evaluation.scores import SCORE_LABELS, error_name, format_score
from workbench.methods.contract import OwnScore
from workbench.project.result import assessment_of, score_lines
from workbench.project.run import Run
from workbench.tables.dataset import Dataset
from workbench.text import listed, rounded

_MEANINGS = {
    "error": "The share of the scored rows that were given the wrong class.",
    "balanced_accuracy": "The share that was right, averaged over the classes so that each counts alike.",
    "log_loss": "How little probability the true classes were given. 0 is perfect.",
    "rmse": "Root mean squared error: the typical miss, in the target's units. Large misses count more.",
    "mae": "Mean absolute error: the average miss, in the target's units.",
    "r2": "The share of the target's variance that is explained. 1 is perfect, and 0 is guessing.",
}
_RANGE = "Other rows of the same kind would give another score. The true one is likely to lie in here."


class Figure(NamedTuple):
    label: str
    text: str
    meaning: str = ""


def figures(run: Run) -> list[Figure]:
    """The one that matters most comes first. A run without a score has none."""
    if run.status == "failed" or run.scored_model is None:
        return []
    if own := run.own_score:
        return _of_own_score(own, run)
    assessment = assessment_of(run)
    return _of_assessment(assessment, _unit(run)) if assessment else []


def remainder(run: Run) -> str:
    """What `score_lines` says beyond the `figures`."""
    lines = score_lines(run)
    if not figures(run):
        return " ".join(lines)
    if own := run.own_score:
        verdict = own.sentence.partition(". ")[2] if own.sentence.startswith(own.title) else own.sentence
        scored_on = own.title.partition(" on ")[2]
        return f"Scored on {scored_on}. {verdict}" if scored_on else verdict
    assessment = assessment_of(run)
    assert assessment is not None
    unfound = [assessment.rare.sentence] if assessment.rare and not assessment.rare.cases else []
    return " ".join([f"Scored on {assessment.scored_on}.", *unfound, *lines[len(assessment.lines) :]])


def _of_own_score(own: OwnScore, run: Run) -> list[Figure]:
    """With the two best of the other ways to learn from the same samples."""
    if own.error is None:
        return []
    name = error_name(run.data.target.task)
    shown = [
        Figure(
            own.title.partition(" on ")[0],
            _in(_unit(run) * (name == "rmse"), _spelt(name, own.error)),
            own.note,
        )
    ]
    if limits := getattr(own, "range", None):  # a plug-in's score need not have one
        shown.append(Figure("95% range", " to ".join(_spelt(name, end) for end in limits), _RANGE))
    rivals = sorted((row for row in own.rows if row[0] != run.recipe.method.key), key=lambda row: row[1])
    return shown + [
        Figure(_capital(key), _spelt(name, x), f"The same score for {what}.") for key, x, what in rivals[:2]
    ]


def _of_assessment(assessment: Assessment, unit: str) -> list[Figure]:
    error, *others = (
        Figure(
            _capital(SCORE_LABELS[key]),
            _in(unit * (key in ("rmse", "mae")), _spelt(key, x)),
            _MEANINGS.get(key, ""),
        )
        for key, x in assessment.scores.items()
    )
    name, baseline = next(iter(assessment.scores)), []
    if assessment.baseline is not None:
        meaning = f"The {SCORE_LABELS[name]} of always guessing {assessment.guess}. A useful model has less."
        baseline = [Figure(f"Guessing {assessment.guess}", _spelt(name, assessment.baseline), meaning)]
    limits = assessment.range and " to ".join(_spelt(name, end) for end in assessment.range)
    if not (rare := assessment.rare) or not rare.cases:
        return [error, *([Figure("95% range", limits, _RANGE)] if limits else []), *baseline, *others]
    names = listed([repr(label[:20]) for label in rare.labels], 2)
    share = f"{rare.found / rare.cases:.0%}"
    return [
        Figure(f"Found {names}", f"{rare.found:,} of {rare.cases:,}", rare.sentence),
        *(
            [Figure("Share, and 95% range", "{} ({:.0%} to {:.0%})".format(share, *rare.range), _RANGE)]
            if rare.range
            else []
        ),
        Figure("False alarms", f"{rare.alarms - rare.found:,} of {rare.alarms:,}", rare.sentence),
        error._replace(meaning=error.meaning + f" Its 95% range is {limits}." * bool(limits)),
        *baseline,
        *others,
    ]


def _spelt(name: str, value: float) -> str:
    if name in ("error", "balanced_accuracy"):
        return format_score(name, value)
    near_one = name == "r2" and 0.999 < value < 1  # or it would seem perfect
    return rounded(min(value, 0.9999), 4) if near_one else rounded(float(f"{value:.3g}"), zeros=True)


def _unit(run: Run) -> str:
    data = run.data
    return data.table.columns[data.having("target")[0]].unit if isinstance(data, Dataset) else ""


def _in(unit: str, number: str) -> str:
    return unit + number if unit in tuple("$€£¥") else f"{number} {unit}".rstrip()


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
