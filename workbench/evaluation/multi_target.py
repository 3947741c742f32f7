"""A model's answers for new rows, for each of its targets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from workbench.errors import DataError
from workbench.evaluation.prediction import Flag, PredictedTable, ResultColumns, predict
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel, MultiTargetModel, merged, qualified
from workbench.progress import Progress, silent
from workbench.tables.column import Column
from workbench.tables.matching.columns import Matching
from workbench.tables.table import Table


@dataclass(frozen=True, eq=False)
class PredictedTargets(ResultColumns):
    model: MultiTargetModel
    table: Table
    flags: list[Flag]
    by_target: dict[str, PredictedTable]

    @property
    def parts(self) -> tuple[PredictedTable, ...]:
        return tuple(self.by_target.values())

    @property
    def figures(self) -> dict[str, dict[str, float]]:
        return {name: part.figures for name, part in self.by_target.items() if part.figures}

    @property
    def notes(self) -> list[str]:
        return merged({name: part.notes for name, part in self.by_target.items()})

    @property
    def about_interval(self) -> str:
        texts = {name: [text] for name, part in self.by_target.items() if (text := part.about_interval)}
        return " ".join(merged(texts)) if texts else ""

    @property
    def verdict(self) -> str:
        return "\n".join(f"{name}: {part.verdict}" for name, part in self.by_target.items() if part.verdict)

    @cached_property
    def results(self) -> tuple[Column, ...]:
        """Those of each target under its name, and one note for the row."""
        columns = (
            replace(column, name=qualified(column.name, name, self.model.schema))
            for name, part in self.by_target.items()
            for column in part.results[:-1]
        )
        return (*columns, self._row_notes())


AnyPredicted: TypeAlias = PredictedTable | PredictedTargets


def predict_all(model: AnyModel, matching: Matching, progress: Progress = silent) -> AnyPredicted:
    if isinstance(model, Model):
        return predict(model, matching, progress)
    if matching.obstacle:
        raise DataError(matching.obstacle)
    found = {
        part.schema.target.name: predict(part, replace(matching, schema=part.schema, targets=(at,)), progress)
        for part, at in zip(model.parts, matching.targets, strict=True)
    }
    return PredictedTargets(model, matching.titled, _flags(found), found)


def _flags(found: dict[str, PredictedTable]) -> list[Flag]:
    """A row's note says once what holds for every target, and otherwise names the target."""
    flags, none = [], np.zeros(len(next(iter(found.values())).table), bool)
    rows = {name: {flag.brief: flag.rows for flag in part.flags} for name, part in found.items()}
    for brief in dict.fromkeys(brief for own in rows.values() for brief in own):
        shared = np.all([own.get(brief, none) for own in rows.values()], axis=0)
        flags.append(Flag(shared, brief, []))
        flags += [
            Flag(own[brief] & ~shared, f"{name}: {brief}", []) for name, own in rows.items() if brief in own
        ]
    return flags
