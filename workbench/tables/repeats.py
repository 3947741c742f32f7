"""Signs, in the cells alone, that several rows describe one subject."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.arrays import Array
from workbench.tables.column import Column
from workbench.tables.dependence import sampled

_FEWEST = 10  # subjects
_SAMPLED_ROWS = 5_000
_MOST_TRIED = 10  # columns


def filled_down(column: Column) -> Column:
    """With every row's ID, where each is written only on its group's first row, as merged cells leave it."""
    written = len(column) - column.missing
    if 4 * column.missing < len(column) or column.distinct < max(2, 0.9 * written):
        return column
    filled = ~np.isnan(column.cells) if column.values is None else column.filled[column.cells]
    if not filled[0] or 3 * np.sum(filled[:-1] & ~filled[1:]) < written:  # or the IDs merely stop somewhere
        return column
    return column.take(np.flatnonzero(filled)[np.cumsum(filled) - 1])


def constant_within(groups: Array, columns: Sequence[Array]) -> list[bool]:
    """Per column, whether it differs between groups and all but never within one."""
    within, chance = _differences(groups, columns)
    return list((chance >= _FEWEST) & (within <= 0.05 * chance))


def find_subjects(inputs: Mapping[int, Array], y: Array) -> tuple[list[int], Array] | None:
    """Fine inputs that repeat together, and the target with them; and per row, a number for their values."""
    if len(y) < 2 * _FEWEST:
        return None
    heads = {j: values[:_SAMPLED_ROWS] for j, values in inputs.items()}
    rows = min(len(y), _SAMPLED_ROWS)
    counts = {j: len(np.unique(values)) for j, values in heads.items()}
    fine = [j for j in heads if _FEWEST <= counts[j] <= rows / 2]
    for tried in sorted(fine, key=lambda j: -counts[j])[:_MOST_TRIED]:
        within, chance = _differences(heads[tried], [heads[j] for j in fine])
        shared = [j for j, close in zip(fine, within < 0.5 * chance, strict=True) if close]
        if not 2 <= len(shared) < len(inputs):
            continue
        cells = np.nan_to_num(np.column_stack([inputs[j] for j in shared]), nan=np.inf)
        subjects = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
        sizes = np.bincount(subjects)
        many = 2 * len(sizes) <= len(y) and sizes.max() <= len(y) / _FEWEST
        if many and constant_within(subjects, [y])[0]:
            return shared, subjects
    return None


def _differences(groups: Array, columns: Sequence[Array]) -> tuple[Array, Array]:
    """Per column, how many pairs of rows of one group differ, and how many would if paired at random."""
    rows = sampled(np.flatnonzero(~np.isnan(groups)), 4 * _SAMPLED_ROWS)
    ordered = rows[np.argsort(groups[rows], kind="stable")]
    pairs = np.flatnonzero(np.diff(groups[ordered]) == 0)
    within, chance = (
        np.array([np.sum(np.abs(each[order[pairs]] - each[order[pairs + 1]]) > 0) for each in columns])
        for order in (ordered, rows)
    )
    return within, chance
