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
from workbench.tables.leaks import leak
from workbench.text import counted, listed

if TYPE_CHECKING:
    from workbench.tables.dataset import Dataset

_TINY_CLASS = 5
_SKEW = 50  # the target's 99th percentile over its lower quartile
_SAMPLED_ROWS = 5_000
_STAND_INS = (-99, -200, -999, -9999, -99999, 999, 9999, 99999, -99.9, -999.9, 999.9, 9999.9)


def table_warnings(data: Dataset, progress: Progress = silent) -> list[str]:
    classes = data.target.classes
    rows = np.flatnonzero(~np.isnan(data.outcomes))
    told = _about_columns(data, rows, progress) + _duplicates(data, rows, progress)
    if len(lacking := np.flatnonzero(np.isnan(data.outcomes)) + 1):
        told.append(
            f"{counted(len(lacking), 'row has', 'rows have')} no target, and will take no part: "
            f"{listed(lacking.tolist())}."
        )
    if data.hard is None:
        told += [
            Message(
                f"Column {column.name!r} holds hard and soft. If it marks true and simulated samples, "
                "give it the role hard.",
                Option("hard"),
            )
            for column in data.table.columns
            if len(column.labels) < 5
            and {label.lower() for label in column.labels} - {""} == {"hard", "soft"}
        ]
    if not classes and (values := data.outcomes[rows]).min() > 0:
        low, high = np.quantile(values, [0.25, 0.99])
        if high > _SKEW * low:
            told.append(
                f"The target runs from {values.min():.3g} to {values.max():.3g}. "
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
    sample = sampled(rows, _SAMPLED_ROWS)
    inputs, y, constant = data.having("input"), data.outcomes[sample], []
    leaks: dict[str, list[str]] = {}
    stand_ins: dict[float, list[str]] = {}
    for index in inputs + data.having("target"):
        progress("Checking the columns")
        name, values = repr(data.table.names[index]), data.values(index)
        numeric = data.kinds[index] == "numeric"
        if numeric and (marker := _stand_in(values[sample])):
            stand_ins.setdefault(marker, []).append(name)
        if data.roles[index] == "target":
            continue
        missing = np.isnan(values)
        if missing.all() or (not missing.any() and values.min() == values.max()):
            constant.append(name)
        elif len(inputs) > 1 and (how := leak(values[sample], y, not numeric, bool(data.target.classes))):
            leaks.setdefault(how, []).append(name)
    told: list[str] = [
        Message(
            f"{'Column' if len(names) == 1 else 'Each of'} {listed(names)} alone gives the answer away, "
            f"{how}. If it is not known before the target is, the scores will be too good: ignore it.",
            Option("ignore"),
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


def _mixed(digest: Array, values: Array) -> Array:
    digest = digest ^ (values + 0.0).view(np.uint64)  # adding zero turns −0 into 0
    return np.asarray((digest ^ digest >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15))


def _digest(data: Dataset, used: list[int], progress: Progress) -> Array:
    digest = np.zeros(len(data), np.uint64)
    for index in used:
        progress("Looking for duplicated rows")
        digest = _mixed(digest, data.values(index))
    return digest


def _near_pairs(data: Dataset, used: list[int], rows: Array, progress: Progress) -> int:
    """How many pairs of rows are one step apart in the finest of these columns, and equal in the rest."""
    finest = max(used, key=lambda index: len(np.unique(data.values(index)[:_SAMPLED_ROWS])))
    values = data.values(finest)[rows]
    if not len(steps := np.diff(np.unique(values[~np.isnan(values)]))):
        return 0
    digest = _digest(data, [index for index in used if index != finest], progress)[rows]
    places = np.rint(values / max(steps.min(), 1e-9 * steps.sum()))
    own, above = np.sort(_mixed(digest, places)), _mixed(digest, places + 1)[~np.isnan(places)]
    return int(np.sum(np.searchsorted(own, above, "right") - np.searchsorted(own, above)))


def _by_chance(data: Dataset, rows: Array, sizes: Array, progress: Progress) -> bool:
    """Chance gives half as many equal pairs as near ones. The inputs alone tell, if they fix the target."""
    if len(sizes) >= 10 and np.gcd.reduce(sizes) > 1:  # the whole table is there twice
        return False
    pairs, inputs = np.sum(sizes * (sizes - 1) / 2), data.having("input")
    for used, least in ((inputs + data.having("target"), 0), (inputs, 0.15)):
        near = _near_pairs(data, used, rows, progress) if used else 0
        if near >= 5 and least * near <= pairs <= 0.75 * near + 2 * np.sqrt(near):
            return True
    return False


def _duplicates(data: Dataset, rows: Array, progress: Progress) -> list[str]:
    digest = _digest(data, data.having("input") + data.having("target"), progress)
    _, first, groups = np.unique(digest[rows], return_index=True, return_inverse=True)
    copies = np.flatnonzero(first[groups] != np.arange(len(rows)))
    if not len(copies) or _by_chance(data, rows, np.bincount(groups), progress):
        return []
    told = [
        f"{counted(len(copies), 'row duplicates', 'rows duplicate')} an earlier one in every column used "
        f"(row {rows[copies[0]] + 1} is row {rows[first[groups[copies[0]]]] + 1} again). "
        "A held-out copy of a training row makes the score look better than it is."
    ]
    if data.test is not None:
        test = data.test[rows]
        if shared := int(np.isin(groups[test], groups[~test]).sum()):
            told.append(f"{counted(shared, 'test row is', 'test rows are')} also among the training rows.")
    return told


def outlier_warnings(data: Dataset, progress: Progress = silent) -> list[str]:
    if not (found := data.outliers(progress)):
        return []
    cells = describe_outliers(found, data.schema(np.flatnonzero(~np.isnan(data.outcomes))))
    return [
        f"Far from what the rest of the table suggests, like a mistyped cell: {cells}. Correct it if it is "
        "wrong. Training leaves such a row out, unless the setting Keep outliers is on."
    ]
