"""Rows that are exact copies of one another, as opposed to rows that coarse values make equal by chance."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from workbench.arrays import Array

_SAMPLED_ROWS = 5_000
_COARSE = 12  # different values
_BY_CHANCE = 0.05  # how many rows like it may be expected, before a match no longer shows a copy


def find_copies(inputs: Sequence[Array], y: Array) -> Array | None:
    """Per row, the first row of which it is a copy, or else itself. None where there are no copies."""
    alike = _digest(inputs, len(y))
    _, first, places, sizes = np.unique(
        _mixed(alike, y), return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) == len(y) or _by_chance(inputs, y, alike, first, sizes):
        return None
    repeated = np.flatnonzero(sizes > 1)
    expected = np.full(len(repeated), float(len(first)))
    for values in (*inputs, y):
        if expected.max() > _BY_CHANCE:
            ordered, own = np.sort(values[first]), values[first[repeated]]
            others = np.searchsorted(ordered, own, "right") - np.searchsorted(ordered, own) - 1
            expected *= others / len(first)
    copied = np.isin(places, repeated[expected <= _BY_CHANCE])
    return np.where(copied, first[places], np.arange(len(y))) if copied.any() else None


def _mixed(digest: Array, values: Array) -> Array:
    digest = digest ^ (values + 0.0).view(np.uint64)  # adding zero turns −0 into 0
    return np.asarray((digest ^ digest >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15))


def _digest(columns: Sequence[Array], rows: int) -> Array:
    return reduce(_mixed, columns, np.zeros(rows, np.uint64))


def _near_pairs(columns: Sequence[Array]) -> int:
    """How many pairs of rows are one step apart in the finest of these columns, and equal in the rest."""
    values = max(columns, key=lambda each: len(np.unique(each[:_SAMPLED_ROWS])))
    if not len(steps := np.diff(np.unique(values[~np.isnan(values)]))):
        return 0
    digest = _digest([each for each in columns if each is not values], len(values))
    places = np.rint(values / max(steps.min(), 1e-9 * steps.sum()))
    own, above = np.sort(_mixed(digest, places)), _mixed(digest, places + 1)[~np.isnan(places)]
    return int(np.sum(np.searchsorted(own, above, "right") - np.searchsorted(own, above)))


def _crowded(columns: Sequence[Array], first: Array, sizes: Array) -> bool:
    """Whether most repeated rows have a neighbour that differs from them in just one coarse input."""
    repeated = np.flatnonzero(sizes > 1)
    repeated = repeated[:: len(repeated) // 200 + 1]

    def term(index: int) -> Array:
        return _digest([np.full(len(first), index + 0.5), *[columns[index][first]] * 2], len(first))

    total = reduce(np.add, map(term, range(len(columns))))
    near = np.zeros(len(repeated), bool)
    for index, values in enumerate(columns[:-1]):
        if len(np.unique(values[:_SAMPLED_ROWS])) <= _COARSE:
            rest = total - term(index)
            own, ordered = rest[repeated], np.sort(rest)
            near |= np.searchsorted(ordered, own, "right") - np.searchsorted(ordered, own) > 1
            if near.mean() > 0.5:
                return True
    return False


def _by_chance(inputs: Sequence[Array], y: Array, alike: Array, first: Array, sizes: Array) -> bool:
    """Chance gives half as many equal pairs as near ones. The inputs alone tell, if they fix the target."""
    if len(np.unique(alike)) < 0.75 * len(sizes):  # equal inputs often have different targets
        return True
    if len(sizes) < min(20, len(y) / 3):  # a few kinds of row, each many times
        return True
    if len(sizes) >= 10 and np.gcd.reduce(sizes) > 1:  # the whole table is there twice
        return False
    pairs = np.sum(sizes * (sizes - 1) / 2)
    for columns, least in (([*inputs, y], 0), (inputs, 0.15)):
        near = _near_pairs(columns) if columns else 0
        if near >= 5 and least * near <= pairs <= 0.75 * near + 2 * np.sqrt(near):
            return True
    return _crowded([*inputs, y], first, sizes)


def joined(ids: Array, copies: Array | None, most: float = 0) -> Array:
    """A number per row, shared by the rows of one ID and by copies. A row whose ID is NaN stands alone.

    Copies may always join up to `most` rows.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    _, first, places = np.unique(ids, return_index=True, return_inverse=True, equal_nan=False)
    own = first[places]
    if copies is None:
        return np.asarray(own)
    links = coo_array((np.ones(len(ids), bool), (own, own[copies])), shape=(len(ids), len(ids)))
    merged = connected_components(links, directed=False)[1][own]
    # Copies that chain most IDs into one are some ordinary row, such as all zeros.
    chained = np.bincount(merged).max() > max(most, len(ids) / 4, np.bincount(own).max())
    return np.asarray(own if chained else merged)
