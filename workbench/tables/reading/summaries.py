"""Rows that sum up other rows. A label makes one a suspect, and the arithmetic decides."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from workbench.arrays import Array
from workbench.tables.column import Column, spell

_TOTAL = r"(.* )?(sub-?|zwischen)?(totals?|sum|summe|gesamt)\b.*|.*[小合总]计.*"
_STATISTICS: dict[str, Callable[..., Array]] = {
    _TOTAL: np.ma.sum,
    r"(.* )?(mean|average|avg|mittelwert)\b.*|平均值?": np.ma.mean,
    r"s\.?d|st(an)?d(ard)?\.? ?(dev(iation)?)?": partial(np.ma.std, ddof=1),
    r"s\.?e\.?m?|st(an)?d(ard)?\.? ?err(or)?": lambda x, axis: x.std(axis, ddof=1) / x.count(axis) ** 0.5,
    r"var(iance)?": partial(np.ma.var, ddof=1),
    # Ordinary rows often equal these by chance, so they count only near one of the above.
    r"median": np.ma.median,
    r"min(imum)?": np.ma.min,
    r"max(imum)?": np.ma.max,
    r"n|count": np.ma.count,
}
_SUM, _MEAN, _FIRST_WEAK = 0, 1, 5
_LABEL = re.compile("|".join(rf"(?P<s{k}>{name})[.:]?" for k, name in enumerate(_STATISTICS)), re.IGNORECASE)
_SUBTOTAL = re.compile(r"(sub-?total|zwischensumme|小计):?", re.IGNORECASE)  # names nothing else
_MOST_LABELS, _MOST_MISSES, _MOST_GROUPS = 50_000, 200, 50  # these bound the time that a long table takes


def summary_rows(columns: Sequence[Column]) -> dict[int, str]:
    """The label of each, by row."""
    suspects = _suspects(columns)
    numeric = [column for column in columns if suspects and 2 * len(column.words) < max(column.distinct, 1)]
    if not numeric:
        return {}
    x = np.column_stack([column.numbers for column in numeric[:10] + numeric[10:][-10:]])
    ordinary = np.ones(len(x), bool)
    ordinary[[row for row, (_, kind) in suspects.items() if kind > _MEAN]] = False
    starts, votes = [0], Counter[str]()
    found: dict[int, str] = {}
    rows = sorted(suspects)
    for row, following in zip(rows, [*rows[1:], len(x)], strict=True):
        label, kind = suspects[row]
        if votes[label] < -3 or len(votes) - len(found) > _MOST_MISSES:
            continue
        # Its own group, above or below; several groups, if it follows the summary of one; or all above.
        nested = starts[-_MOST_GROUPS:] if starts[-1] == row else starts[-1:]
        spans = [*((start, row) for start in reversed(nested)), (row + 1, following), (0, row)]
        spans += [(1, len(x))] * (row == 0)
        blocks = (x[start:stop][ordinary[start:stop]] for start, stop in spans)
        # The total of one row is a copy of it, which proves little without other totals.
        fewest = 3 if kind != _SUM else 1 if found else 2
        if _SUBTOTAL.fullmatch(label) or any(
            len(block) >= fewest and _agrees(x[row], block, kind) for block in blocks
        ):
            found[row], ordinary[row] = label, False
            starts.append(row + 1)
        votes[label] += 1 if row in found else -1
    sure = {row for row, label in found.items() if votes[label] > 0 and suspects[row][1] < _FIRST_WEAK}
    return {row: x for row, x in found.items() if votes[x] > 0 and sure.intersection(range(row - 4, row + 5))}


def _suspects(columns: Sequence[Column]) -> dict[int, tuple[str, int]]:
    """By row: the label, and the index of the statistic that it names."""
    suspects = {}
    for column in columns[:3]:
        matches = (
            (code, _LABEL.fullmatch(column.labels[code][:80])) for code in column.words[-_MOST_LABELS:]
        )
        kinds = {code: int(str(match.lastgroup)[1:]) for code, match in matches if match}
        for row in np.flatnonzero(np.isin(column.cells, list(kinds))).tolist():
            suspects[row] = column.labels[column.cells[row]], kinds[column.cells[row]]
    return suspects


def _agrees(cells: Array, block: Array, kind: int) -> bool:
    """Whether most of a row's numbers, or a sum of five digits, are the block's, but for rounding."""
    with np.errstate(all="ignore"):
        worked_out = np.ma.filled(
            [*_STATISTICS.values()][kind](np.ma.masked_invalid(block), axis=0) * 1.0, np.nan
        )
    given = np.abs(cells) > 0
    unit = np.array([10.0 ** -len(spell(round(x, 8)).partition(".")[2]) for x in cells.tolist()])
    slack, share = (unit * len(block) ** 0.5, 0.002) if kind == _SUM else (unit / 1.99, 0.05)
    agree = given & (np.abs(worked_out - cells) <= np.minimum(slack, share * np.abs(cells)))
    precise = kind == _SUM and len(block) > 1 and np.any(agree & (np.abs(cells) >= 10_000 * unit))
    return bool(precise or 2 * agree.sum() > given.sum())
