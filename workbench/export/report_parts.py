"""What reports say, apart from their figures. They describe the data, and hold none of its rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from workbench.evaluation.comparison.peers import PEERS
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.sheets import Cell, Sheet, number
from workbench.evaluation.scores import SCORE_LABELS
from workbench.export.report_page import Part, Section
from workbench.methods.registry import method_for
from workbench.params import Settings
from workbench.project.multi_target import AnyRun
from workbench.project.result import provenance, remarks, run_warnings, score_lines, score_warnings
from workbench.project.run import Run
from workbench.source import Source, class_sizes
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.dataset import Dataset
from workbench.text import counted, listed

_MOST_LINES = 200
_AMBIGUITY = (
    "Error and diversity: Krogh, Vedelsby. Neural Network Ensembles, Cross Validation, and Active Learning. "
    "Advances in Neural Information Processing Systems 7, 1995."
)
_SCIKIT_LEARN = (
    "Pedregosa and others. Scikit-learn: Machine Learning in Python. "
    "Journal of Machine Learning Research 12, 2011."
)


def run_sections(run: AnyRun, figures: Sequence[Section]) -> list[Section]:
    each = [[replace(own, title=titled(own.title, p, run)) for own in _sections(p)] for p in run.parts]
    citations = Section("Citations", [run.recipe.method.citation, _AMBIGUITY])
    return [*chain.from_iterable(zip(*each, strict=True)), *figures, citations]


def titled(title: str, part: Run, whole: AnyRun) -> str:
    return title if part is whole else f"{title}: {part.data.target.name}"


def _sections(run: Run) -> list[Section]:
    method = run.recipe.method
    result = list[Part]([*score_lines(run), *score_warnings(run), *remarks(run), provenance(run)])
    if run.status == "stopped":
        result.append("The run was stopped before its end.")
    if run.refitted_model is not None:
        result.append("The curves and plots below are those of the scored model.")
    if run.scores:
        rows: list[tuple[Cell, ...]] = [(SCORE_LABELS[key], number(x, key)) for key, x in run.scores.items()]
        result.append(Sheet("", ("on held-out rows", "score"), rows))
    if (own := run.own_score) and own.rows:
        result.append(Sheet(own.title, ("way", "error"), [(name, number(x)) for name, x, _ in own.rows]))
    split = f"{counted(len(run.split.train), 'row')} trained, and {len(run.split.test):,} were held out"
    if len(run.split.test):
        how = {"test": " as the data fixes.", "time": ": the latest."}
        split += how.get(run.split.kind(run.data), f" (split seed {run.holdout.split_seed}).")
    members = counted(run.scored_model.ensemble.members if run.scored_model else 0, "member")
    settings: list[Part] = [
        f"{method.name}. {method.summary}",
        f"Seed {run.recipe.seed}; {members}; {run.seconds:.1f} s of training. {split.removesuffix('.')}.",
        _settings("", run.recipe.settings),
    ]
    if run.data.features.params():
        settings.append(_settings("Picture features", run.data.features))
    return [
        Section("Result", result),
        Section("Warnings", run_warnings(run)),
        Section("Data", _data(run.data)),
        Section("Method and settings", settings),
    ]


def comparison_sections(comparison: Comparison, results: Sequence[Section]) -> list[Section]:
    design, done, total = comparison.design, comparison.done, comparison.total
    plan: list[Part] = [
        f"Scored by {comparison.scheme}, with seed {design.seed}. All methods had the same splits.",
        f"It is unfinished: {done:,} of {total:,} fits have ended." * (done < total),
        Sheet(
            "",
            ("data set", "task", "rows scored", "folds"),
            [(t.name, t.task, number(t.rows, ",d"), number(t.folds, "d")) for t in comparison.trials],
        ),
        *comparison.notes,
    ]
    methods: list[tuple[Cell, ...]] = [
        (each.label, ", ".join(f"{name}={value}" for name, value in each.settings.items()) or "defaults")
        for each in comparison.contenders
    ]
    return [
        Section("Data and design", plan),
        Section("Warnings", comparison.warnings),
        *results,
        Section("Settings", [Sheet("", ("method", "settings"), methods)]),
        Section("Citations", _citations(each.key for each in comparison.contenders)),
    ]


def _citations(keys: Iterable[str]) -> list[str]:
    users: dict[str, dict[str, None]] = {}
    for key in keys:
        users.setdefault(_SCIKIT_LEARN if key in PEERS else method_for(key).citation, {})[key] = None
    return [f"{', '.join(names)}: {citation}" for citation, names in users.items() if citation]


def _settings(title: str, settings: Settings) -> Sheet:
    labels = {name: spec.label for name, spec in settings.params().items()}
    rows: list[tuple[Cell, ...]] = [(labels.get(k, k), k, str(x)) for k, x in settings.values().items()]
    return Sheet(title, ("setting", "name", "value"), rows)


def _data(data: Source) -> list[Part]:
    parts: list[Part] = [f"{data.name}: {data.summary}"]
    if isinstance(data, Dataset):
        rows = [_column(data, index) for index in range(min(len(data.roles), _MOST_LINES))]
        more = f"And {len(data.roles) - len(rows):,} more columns." * (len(data.roles) > len(rows))
        parts += [Sheet("", ("column", "role", "kind", "missing", "values"), rows, more), *data.notes]
        if classes := data.target.classes:
            counts = [f"{label} ({size:,})" for label, size in class_sizes(data, classes).items()]
            parts.append(f"Rows by class: {listed(counts, 30)}.")
    return parts


def _column(data: Dataset, index: int) -> tuple[Cell, ...]:
    """The values of a group or an ignored column, which may be names or IDs, stay out."""
    column, role, kind = data.table.columns[index], data.roles[index], data.kinds[index]
    values = ""
    if role not in ("ignored", "group") and column.missing < len(column):
        values = COLUMN_KINDS[kind].span(COLUMN_KINDS[kind].describe(column, np.arange(len(column))))
    return column.name, role, kind, number(column.missing, ",d"), values
