"""Curves by generation over many fits: their mean and spread, and every fit's own values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.comparison.record import Comparison, Outcome, Trial
from workbench.evaluation.comparison.sheets import Cell, Number, Sheet
from workbench.evaluation.monitor import Record


@dataclass(frozen=True, eq=False)
class MeanCurve:
    generations: Array
    fits: Array  # [fits, generations]; NaN where a fit lacks the quantity

    @property
    def mean(self) -> Array:
        return np.asarray(np.ma.masked_invalid(self.fits).mean(axis=0).filled(np.nan))

    @property
    def deviation(self) -> Array:
        """The standard deviation over the fits; NaN where there is only one."""
        return np.asarray(np.ma.masked_invalid(self.fits).std(axis=0, ddof=1).filled(np.nan))


def as_columns(records: Sequence[Record]) -> dict[str, list[Any]]:
    """As `Outcome.curves`."""
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [_plain(record.get(name)) for record in records] for name in names}


def mean_curves(outcomes: Sequence[Outcome]) -> dict[str, MeanCurve]:
    """By quantity. A fit that ended early keeps its last value, or the mean would jump to the survivors'."""
    fits = [each.curves for each in outcomes if each.curves]
    generations = np.unique([at for fit in fits for at in fit["generation"]])
    latest = [np.searchsorted(fit["generation"], generations, "right") for fit in fits]
    curves = {}
    for name in dict.fromkeys(name for fit in fits for name in fit if name not in ("generation", "phase")):
        columns = ([None, *fit.get(name, [None] * len(fit["generation"]))] for fit in fits)
        values = np.array([np.array(each, float)[at] for each, at in zip(columns, latest, strict=True)])
        if (reported := np.isfinite(values).any(axis=0)).any():
            curves[name] = MeanCurve(generations[reported], values[:, reported])
    return curves


def curve_sheets(comparison: Comparison) -> list[Sheet]:
    """For each data set, a row for every generation of every fit."""
    return [_sheet(comparison, trial) for trial in comparison.trials]


def _sheet(comparison: Comparison, trial: Trial) -> Sheet:
    fits = [
        (comparison.contenders[at].label, *divmod(slot, trial.folds), each)
        for at, outcomes in trial.outcomes.items()
        for slot, each in enumerate(outcomes)
        if each and each.curves
    ]
    names = dict.fromkeys(name for *_, each in fits for name in each.curves)
    rows: list[tuple[Cell, ...]] = []
    for label, repeat, fold, each in fits:
        start = label, comparison.design.fit_seed(repeat, fold), repeat + 1, fold + 1, trial.error(each)
        columns = [each.curves.get(name, [None] * len(each.curves["generation"])) for name in names]
        rows += [tuple(map(_cell, start + values)) for values in zip(*columns, strict=True)]
    header = ("method", "seed", "repeat", "fold", "final_error", *names)
    return Sheet(trial.name, header, rows)


def _plain(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: str | float | None) -> Cell:
    return value if isinstance(value, str) else Number(value, "–" if value is None else f"{value:.10g}")
