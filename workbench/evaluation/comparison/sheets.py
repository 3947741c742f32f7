"""A comparison as tables, for the window, the terminal, exports and reports alike."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from workbench.evaluation.comparison.record import Comparison, Trial
from workbench.evaluation.comparison.standings import Standing, place, ranking, standings
from workbench.evaluation.comparison.verdicts import overall_verdict, verdict
from workbench.evaluation.scores import SCORE_LABELS, error_name, format_score
from workbench.text import rounded

_FIGURES = {"classification": ("balanced_accuracy", "log_loss"), "regression": ("mae", "r2")}


class Number(NamedTuple):
    """Shown as `text`, and exported to CSV in full."""

    value: float | None
    text: str

    def __str__(self) -> str:
        return self.text


Cell: TypeAlias = str | Number
ABSENT = Number(None, "–")


@dataclass(frozen=True)
class Sheet:
    title: str
    header: tuple[str, ...]
    rows: list[tuple[Cell, ...]]
    caption: str = ""
    warnings: tuple[str, ...] = ()  # about the data, for the saved table to carry

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Number) for row in self.rows)

    def records(self) -> list[dict[str, str | float | None]]:
        """Each row by heading, with its numbers in full."""
        rows = ([cell.value if isinstance(cell, Number) else cell for cell in row] for row in self.rows)
        return [dict(zip(self.header, row, strict=True)) for row in rows]


def number(value: float | None, style: str = ".3g") -> Number:
    """`style` is a format, or the name of a score."""
    if value is None:
        return ABSENT
    if style.endswith("g"):
        return Number(value, rounded(value, int(style[1:-1])))
    return Number(value, format_score(style, value) if style in SCORE_LABELS else format(value, style))


def sheets(comparison: Comparison) -> list[Sheet]:
    """One for each data set, then the mean ranks if there are any."""
    tables = [trial_sheet(comparison, trial, standings(comparison, trial)) for trial in comparison.trials]
    return tables + list(filter(None, [rank_sheet(comparison)]))


def trial_sheet(comparison: Comparison, trial: Trial, table: list[Standing]) -> Sheet:
    name, others = error_name(trial.task), _FIGURES[trial.task]
    diversity = ("diversity",) * bool(comparison.sweep)
    seeds = ("SD over seeds",) * (comparison.design.fixes_rows and comparison.design.repeats > 1)
    labels = (SCORE_LABELS[name], *seeds, "95% from", "to", *(SCORE_LABELS[other] for other in others))
    rows: list[tuple[Cell, ...]] = [
        (
            number(place(each, table), "d"),
            each.contender.label,
            *(number(value, name) for value in (each.error, *[each.deviation] * len(seeds))),
            *(number(value, name) for value in each.interval or (None, None)),
            *(number(each.figures.get(other), other) for other in others),
            *(number(each.figures.get(other)) for other in diversity),
            number(each.p_values.get(table[0].index), ".2g"),
            number(each.seconds, ".2f"),
            Number(each.finished, f"{each.finished}/{len(trial.outcomes[each.index])}"),
        )
        for each in table
    ]
    header = ("rank", "method", *labels, *diversity, "p vs first", "s per fit", "folds")
    design = comparison.design
    if 1 < trial.folds < design.folds:
        design = design.changed({"folds": trial.folds})
    return Sheet(
        f"{trial.name}: {design.title(trial.split)}",
        header,
        rows,
        verdict(trial, table),
        tuple(trial.warnings),
    )


def rank_sheet(comparison: Comparison) -> Sheet | None:
    if (ranked := ranking(comparison)) is None:
        return None
    p_values = [None, *ranked.p_values[1:]]
    rows: list[tuple[Cell, ...]] = [
        (contender.label, number(rank, ".2f"), number(p, ".2g"))
        for contender, rank, p in zip(ranked.contenders, ranked.mean_ranks, p_values, strict=True)
    ]
    header = ("method", "mean rank", "p vs first")
    return Sheet("All data sets", header, rows, overall_verdict(comparison, ranked))
