"""A table with its hard flags, as CSV or as a workbook."""

import re
from dataclasses import replace
from pathlib import Path

from workbench.export.columns import save_columns
from workbench.progress import Progress, silent
from workbench.tables.column import Column
from workbench.tables.dataset import Dataset
from workbench.tables.hard_samples import fidelity
from workbench.tables.levels import level_names

_MARKING_NAME = re.compile(r"[\W_]*(is[\W_]*)?hard[\W_]*", re.IGNORECASE)


def save_marked_table(data: Dataset, path: Path, progress: Progress = silent) -> None:
    """The target and then the hard flags come last, where opening the file finds them again."""
    order = sorted(range(len(data.roles)), key=lambda index: data.roles[index] == "target")
    columns = [_portable(data.table.columns[index]) for index in order if data.roles[index] != "hard"]
    save_columns([*columns, Column.from_texts("hard", level_names(fidelity(data)))], path, progress)


def _portable(column: Column) -> Column:
    """With missing values empty, and under a name that is not taken for the hard flags'."""
    name = f"{column.name} (column)" if _MARKING_NAME.fullmatch(column.name) else column.name
    if column.values is None:
        return replace(column, name=name)
    labels = tuple("" if label in column.markers else label for label in column.labels)
    values = column.values.copy()
    values[~column.filled] = float("nan")
    return replace(column, name=name, labels=labels, values=values, markers=frozenset({""}))
