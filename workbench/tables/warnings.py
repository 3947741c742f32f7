"""What would mislead, told before training. None of it stops a run."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Array
from workbench.errors import Message, Option
from workbench.progress import Progress, silent
from workbench.source import class_sizes
from workbench.tables.column import spell
from workbench.tables.dependence import sampled
from workbench.tables.features.outliers import describe_outliers
from workbench.tables.kinds import whole
from workbench.tables.leaks import leak
from workbench.tables.levels import describe_levels, label_sizes, names_fidelity, read_levels, spelt
from workbench.tables.relations import guess_time, suspects
from workbench.tables.repeats import constant_within, filled_down
from workbench.tables.times import is_series
from workbench.text import counted, listed, rounded

if TYPE_CHECKING:
    from workbench.tables.dataset import Dataset

_TINY_CLASS = 5
_FEW_GROUPS = 10
_SKEW = 50  # the target's 99th percentile over its lower quartile
_SAMPLED_ROWS = 5_000
_STAND_INS = (-99, -200, -999, -9999, -99999, 999, 9999, 99999, -99.9, -999.9, 999.9, 9999.9)


def table_warnings(data: Dataset, progress: Progress = silent) -> list[str]:
    classes = data.target.classes
    rows = np.flatnonzero(~np.isnan(data.outcomes))
    told = _about_columns(data, rows, progress) + _about_splits(data, rows)
    if len(lacking := np.flatnonzero(np.isnan(data.outcomes)) + 1):
        told.append(
            f"{counted(len(lacking), 'row has', 'rows have')} no target, and will take no part: "
            f"{listed(lacking.tolist())}."
        )
    told += _about_fidelity(data)
    if not classes and (values := data.outcomes[rows]).min() > 0:
        low, high = np.quantile(values, [0.25, 0.99])
        if high > _SKEW * low:
            told.append(
                f"The target runs from {rounded(values.min())} to {rounded(values.max())}. "
                "Errors count in its own units, so small values will be predicted coarsely. "
                "If ratios matter, train on its logarithm."
            )
    if classes:
        tiny = [f"{label!r} ({n})" for label, n in class_sizes(data, classes).items() if n < _TINY_CLASS]
        if tiny:
            told.append(f"Classes with too few rows to learn or score reliably: {listed(tiny)}.")
        if data.test is not None:
            unseen = np.setdiff1d(data.outcomes[rows], data.outcomes[~data.test])
            if names := [repr(classes[int(code)]) for code in unseen]:
                told.append(f"Classes that only the test rows have: {listed(names)}.")
    return told


def _about_columns(data: Dataset, rows: Array, progress: Progress) -> list[str]:
    # Shuffled, so that rows with equal values are not left in an order that follows the target.
    first = data.relations.copies
    sample = sampled(rows if first is None else rows[first[rows] == rows], _SAMPLED_ROWS)
    inputs, y, constant = data.inputs, data.outcomes[sample], []
    leaks: dict[str, list[str]] = {}
    ids: dict[str, str] = {}  # of those leaks, the ones with values enough to be an ID
    stand_ins: dict[float, list[str]] = {}
    for index in inputs + data.having("target"):
        progress("Checking the columns")
        name, values = repr(data.table.names[index]), data.values(index)
        coded = data.kinds[index] == "categorical"
        if data.kinds[index] == "numeric" and (marker := _stand_in(values[sample])):
            stand_ins.setdefault(marker, []).append(name)
        if data.roles[index] == "target":
            continue
        missing = np.isnan(values)
        if missing.all() or (not missing.any() and values.min() == values.max()):
            constant.append(name)
        elif data.roles[index] == "time":  # a trend is no leak, where later rows are scored
            continue
        elif len(inputs) > 1 and (how := leak(values[sample], y, coded, bool(data.target.classes))):
            leaks.setdefault(how, []).append(name)
            column = data.table.columns[index]
            codes = (coded or whole(column)) and _FEW_GROUPS <= column.distinct <= len(column) / 2
            if codes and "group" not in data.roles and constant_within(values, [data.outcomes])[0]:
                ids[name] = column.name
    told: list[str] = [
        Message(
            f"{'Column' if len(names) == 1 else 'Each of'} {listed(names)} alone gives the answer away, "
            f"{how}. If it is not known before the target is, the scores will be too good: ignore it."
            + " If it says whose row it is, make it the group."
            * any(name in ids for name in names),
            Option("ignore"),
            *[Option("group", ids[name]) for name in names if name in ids][:1],
        )
        for how, names in leaks.items()
    ]
    told += [
        Message(
            f"{spell(marker)} stands far from the other values of {listed(names)}. "
            "If it means missing, add it to the missing-value markers.",
            Option("missing", spell(marker)),
        )
        for marker, names in stand_ins.items()
    ]
    if constant:
        told.append(f"Columns that never vary, and so teach nothing: {listed(constant)}.")
    return told


def _stand_in(values: Array) -> float:
    """A number such as −999 that lies at one end of a column and apart from the rest; or 0."""
    known = np.unique(values[~np.isnan(values)])
    if len(known) >= 4:
        if known[0] in _STAND_INS and (known[1] >= 0 or known[1] - known[0] > known[-1] - known[1]):
            return float(known[0]) if known[0] < 0 else 0
        if known[-1] in _STAND_INS and known[-1] - known[-2] > 2 * (known[-2] - known[0]):
            return float(known[-1])
    return 0


def _about_fidelity(data: Dataset) -> list[str]:
    columns = data.table.columns
    if data.fidelity is None:
        return [
            Message(
                f"Column {column.name!r} holds {', '.join(column.categories[0][:-1])} and "
                f"{column.categories[0][-1]}. If it marks true and simulated samples, give it the role hard.",
                Option("hard", column.name),
            )
            for column in columns
            if names_fidelity(column)
        ]
    return [
        Message(
            f"In column {column.name!r} the rarest label is taken as hard. "
            f"{describe_levels(column, data.fidelity)} You can state the order, to confirm or change it.",
            Option("hard", spelt(column.name, list(label_sizes(column)))),
        )
        for column in (columns[index] for index in data.having("hard"))
        if data.hard_flags is None and read_levels(column, data.level_order).by_counts
    ]


def _about_splits(data: Dataset, rows: Array) -> list[str]:
    told: list[str] = []
    found, names = suspects(data.table), data.table.names
    if (first := data.relations.copies) is not None and len(copies := rows[first[rows] != rows]):
        told.append(
            f"{counted(len(copies), 'row duplicates', 'rows duplicate')} an earlier one in every column used "
            f"(row {copies[0] + 1} is row {first[copies[0]] + 1} again). "
            "Copies are trained on or held out together."
        )
        if shared := _shared(first, data.test):
            told.append(f"{counted(shared, 'test row is', 'test rows are')} also among the training rows.")
    if (repeating := data.relations.repeating) and data.test is None:
        told.append(
            f"Rows repeat their {listed([repr(names[j]) for j in repeating])} and their target, as "
            "those of one subject would. Such rows are trained on or held out together."
        )
    for index in data.having("group"):
        column, nouns = filled_down(data.table.columns[index]), data.relations.nouns
        if shared := _shared(column.codes, data.test):
            told.append(
                f"{counted(shared, 'test row has', 'test rows have')} the same {names[index]!r} as a "
                "training row, so the score does not show how it does on new ones."
            )
        if data.hard is not None:
            continue
        if column.distinct < _FEW_GROUPS:
            told.append(f"With only {counted(column.distinct, *nouns)}, a score on new ones is very rough.")
        if column.missing:
            told.append(
                f"{counted(column.missing, 'row has', 'rows have')} no {column.name!r}. "
                f"Each counts as one more {nouns[0]}."
            )
    if (times := data.relations.times) is not None and data.test is None and data.target.classes:
        times = np.nan_to_num(times[rows], nan=-np.inf)
        early = data.outcomes[rows][times <= np.quantile(times, 0.75, method="lower")]
        if late := [repr(data.target.classes[int(k)]) for k in np.setdiff1d(data.outcomes[rows], early)]:
            told.append(f"Classes that only the latest quarter of the rows has: {listed(late)}.")
    if data.test is None and data.relations.kind == "random":
        for role, indices, likely in (
            ("group", found.groups, "with one ID"),
            ("time", found.times, "in time"),
        ):
            told += [
                Message(
                    f"Rows are held out at random, though {names[index]!r} could be the {role}. "
                    f"If neighbours {likely} are alike, the score will be too good.",
                    Option(role, names[index]),
                )
                for index in indices[:1]
                if data.roles[index] != "target" and data.hard is None
            ]
    return told + _about_order(data, rows)


def _about_order(data: Dataset, rows: Array) -> list[str]:
    if data.test is not None or data.hard is not None or "time" in data.roles:
        return []
    if "group" in data.roles:
        if (time := guess_time(data.table, data.roles, ())) is None:
            return []
        name = data.table.names[time]
        text = f"The held-out rows are not the latest by {name!r}, so the score says little about later ones."
        return [Message(text, Option("time", name))]
    rows = rows[:_SAMPLED_ROWS]
    inputs = [data.values(j)[rows] for j in data.inputs[:100] if data.kinds[j] == "numeric"]
    if suspects(data.table).times or not is_series(inputs, data.outcomes[rows], len(data.target.classes)):
        return []
    return [
        Message(
            "Each row is much like the one before it, yet rows are held out at random, so the score may be "
            "far too good. Add a column that says when each was measured, or on what, as the time or group.",
            Option("time"),
            Option("group"),
        )
    ]


def _shared(groups: Array, test: Array | None) -> int:
    """How many test rows have their group among the training rows."""
    return 0 if test is None else int(np.isin(groups[test], groups[~test]).sum())


def outlier_warnings(data: Dataset, progress: Progress = silent) -> list[str]:
    if not (found := data.outliers(progress)):
        return []
    cells = describe_outliers(found, data.schema(np.flatnonzero(~np.isnan(data.outcomes))))
    return [
        f"Far from what the rest of the table suggests, like a mistyped cell: {cells}. Correct it if it is "
        "wrong. Training leaves such a row out, unless the setting Keep outliers is on."
    ]
