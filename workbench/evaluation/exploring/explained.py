"""Each input's effect, as further columns of a file's predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from workbench.blas import one_blas_thread
from workbench.evaluation.exploring.shapley import Explainer, effort_for
from workbench.evaluation.multi_target import AnyPredicted
from workbench.evaluation.prediction import Flag, ResultColumns, raw_matrix
from workbench.model.multi_target import qualified
from workbench.progress import Progress, silent
from workbench.tables.column import Column
from workbench.tables.matching.columns import Matching
from workbench.tables.table import Table


@dataclass(frozen=True, eq=False)
class ExplainedTable(ResultColumns):
    table: Table
    flags: list[Flag]
    predictions: Sequence[Column]
    effects: Sequence[Column]
    note: str

    @cached_property
    def results(self) -> tuple[Column, ...]:
        return (*self.predictions[:-1], *self.effects, self.predictions[-1])


def explained(predicted: AnyPredicted, matching: Matching, progress: Progress = silent) -> ExplainedTable:
    schema, columns, exact = predicted.model.schema, list[Column](), True
    for part in predicted.model.parts:
        raw = raw_matrix(replace(matching, schema=part.schema), progress)[0]
        with one_blas_thread():
            found = Explainer(part, effort_for(len(raw))).explain(raw, progress=progress)
        exact &= found.exact
        names = ["baseline", *(f"effect({name})" for name in found.inputs)]
        columns += [
            Column(qualified(name, part.schema.target.name, schema), values)
            for name, values in zip(names, [found.baseline, *found.effects.T], strict=True)
        ]
    ends = {
        "the probability of the predicted class" if t.classes else "the prediction" for t in schema.targets
    }
    note = f"In each row, the baseline and the effects add up to {', or to '.join(sorted(ends))}."
    note += " The effects are estimates, from a sample of the orders of the inputs." * (not exact)
    return ExplainedTable(predicted.table, predicted.flags, predicted.results, columns, note)
