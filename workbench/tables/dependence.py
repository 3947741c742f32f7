"""Quick measures of how columns depend on one another, for the guesses and the warnings."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.tables.column import Column
from workbench.tables.kinds import mostly_numbers

_SAMPLED_ROWS = 2_000
_MOST_LEVELS = 12


def sampled(rows: Array, most: int = _SAMPLED_ROWS) -> Array:
    return np.random.default_rng(0).choice(rows, min(len(rows), most), replace=False)


def ranks(values: Array) -> Array:
    """From −½ to ½. Equal values share a rank, and a missing value is 0."""
    known, result = ~np.isnan(values), np.zeros(len(values))
    _, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    result[known] = (np.cumsum(counts) - counts / 2)[places] / max(len(places), 1) - 0.5
    return result


def explained(columns: Sequence[Column]) -> Array:
    """Per column, the adjusted R² of a linear fit to the others' ranks and commonest categories."""
    rows = sampled(np.arange(len(columns[0])))
    blocks = [_encoded(column, rows) for column in columns]
    x = np.column_stack(blocks)
    x -= x.mean(axis=0)
    gram = x.T @ x
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    # The inverse's diagonal blocks are the inverses of the residuals' own Gram matrices.
    inverse = np.linalg.inv(gram + 1e-6 * np.eye(len(gram)))
    shares = np.zeros(len(blocks))
    for index in range(len(blocks)):
        own = np.ix_(owners == index, owners == index)
        freedom, total = len(rows) - 1 - np.sum(owners != index), np.trace(gram[own])
        if freedom >= 5 and total > 0:
            shares[index] = 1 - np.trace(np.linalg.inv(inverse[own])) / total * (len(rows) - 1) / freedom
    return shares.clip(0, 1)


def explained_by_groups(groups: Array, values: Array) -> float:
    """R² of giving each row the mean of the other rows of its group; 0 if most rows are alone in theirs."""
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    joined = sizes[places] > 1
    if 2 * joined.sum() <= len(values) or not values[joined].var():
        return 0
    means = (np.bincount(places, values)[places] - values)[joined] / (sizes[places][joined] - 1)
    return float(1 - np.mean((values[joined] - means) ** 2) / values[joined].var())


def explained_by_one(column: Column, inputs: Sequence[Column]) -> float:
    """The best R² of a curve through one numeric input, which need not be straight."""
    if not mostly_numbers(column):
        return 0
    rows = sampled(np.arange(len(column)))
    y, bins = ranks(column.numbers[rows]), np.sqrt(len(rows))
    steps = (np.floor(ranks(each.numbers[rows]) * bins) for each in inputs if mostly_numbers(each))
    return max((explained_by_groups(groups, y) for groups in steps), default=0)


def separation(classes: Column, inputs: Sequence[Column]) -> float:
    """Cohen's kappa of the nearest class mean, with the means taken from other rows than it is tried on."""
    rows = sampled(np.flatnonzero(classes.categories[1] >= 0))
    if len(rows) < 12:
        return 0
    y = classes.categories[1][rows]
    parts = [_encoded(column, rows) if len(column.words) else column.numbers[rows] for column in inputs]
    x = np.ma.masked_invalid(np.column_stack(parts))
    z = ((x - x.mean(axis=0)) / x.std(axis=0)).filled(0)
    half = len(rows) // 2
    known = np.unique(y[:half])
    means = np.array([z[:half][y[:half] == code].mean(axis=0) for code in known])
    nearest = known[np.argmin(np.sum(means**2, axis=1) - 2 * z[half:] @ means.T, axis=1)]
    chance = np.mean([np.mean(y[half:] == code) for code in nearest])
    return float((np.mean(nearest == y[half:]) - chance) / max(1 - chance, 1e-9))


def unordered(codes: Column, inputs: Sequence[Column]) -> bool:
    """Whether rows of one number are alike, while rows of neighbouring numbers are no more so than any."""
    rows = sampled(np.flatnonzero(~np.isnan(codes.numbers)), 10 * _SAMPLED_ROWS)
    rows = rows[np.argsort(codes.numbers[rows], kind="stable")]
    same = np.diff(codes.numbers[rows]) == 0
    # Squared steps between ranks, as a share of what they are between rows taken at random.
    x = np.column_stack([ranks(column.numbers[rows]) for column in inputs])
    steps = np.diff(x, axis=0) ** 2 / (2 * x.var(axis=0) + 1e-12)
    telling = steps[same].mean(axis=0) < 0.7
    if not telling.any():
        return False
    within, between = steps[same][:, telling].mean(axis=0), steps[~same][:, telling].mean(axis=0)
    smooth = between.min() < 1 - 5 / np.sqrt(np.sum(~same))  # one such input shows that the order matters
    trend = np.abs(ranks(codes.numbers[rows]) @ x) * 12 / len(rows)
    return bool(between.mean() > (1 + within.mean()) / 2 and not smooth and trend.max() < 0.6)


def rises(column: Column, inputs: Sequence[Column]) -> bool:
    """Whether some input climbs or falls steadily with the column's numbers, as it would not with codes."""
    rows = sampled(np.flatnonzero(~np.isnan(column.numbers)))
    y = ranks(column.numbers[rows])
    for x in (ranks(each.numbers[rows]) for each in inputs):
        straight = (x @ y) ** 2 / ((x @ x) * (y @ y) + 1e-12)
        if straight > max(12 / len(rows), 0.9 * explained_by_groups(y, x)):
            return True
    return False


def _encoded(column: Column, rows: Array) -> Array:
    if mostly_numbers(column):
        return ranks(column.numbers[rows])[:, None]
    codes = column.cells[rows]
    levels, counts = np.unique(codes, return_counts=True)
    return np.asarray(codes[:, None] == levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]], float)
