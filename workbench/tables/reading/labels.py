"""Which spellings are one label. `Yes` and `yes` are; the genotypes `AA`, `Aa` and `aa` are not."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import Message, Option
from workbench.tables.column import Column, normalised
from workbench.tables.dependence import ranks
from workbench.text import listed

_ANSWERS = {"yes", "no", "true", "false", "ja", "nein", "oui", "non", "ok"}
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
_COMMON = 3  # rows; a rarer spelling can show no difference
_CHANCE = 0.001  # of keeping mere spellings apart, over all columns together
_ROWS, _COLUMNS = 5000, 300  # that are looked at


def merged(column: Column, others: Sequence[Column] | None) -> tuple[Column, list[str]]:
    """Labels that look alike take the commonest spelling, or one without a full stop. Also gives notes.

    Letter case is kept where it matters in the `others`, the table's other columns.
    """
    labels, notes = column.labels, []
    groups = _grouped(column.words, lambda code: normalised(labels[code]))
    if len(groups) == len(column.words):
        return column, []
    cases = {
        key: list(_grouped(codes, lambda c: _cased(labels[c])).values()) for key, codes in groups.items()
    }
    apart = [] if others is None else _kept_apart(column, cases, others)
    if apart:
        spellings = [repr(labels[codes[0]]) for key in apart for codes in cases[key]]
        notes.append(f"Letter case tells labels apart in {column.name!r}: {listed(spellings, 20)}.")
    places, merges = np.arange(len(labels), dtype=np.int32), []
    for codes in (codes for key in groups for codes in (cases[key] if key in apart else [groups[key]])):
        kept = min(codes, key=lambda code: (labels[code].endswith("."), -column.counts[code]))
        places[codes] = kept
        merges += [f"{labels[code]!r} into {labels[kept]!r}" for code in codes if code != kept]
    if not merges:
        return column, notes
    text = f"Merged in {column.name!r}: {listed(merges, 50)}. Turn merging off to keep them apart."
    notes.append(Message(text, Option("merge_labels", False)))
    return replace(column, cells=places[column.cells]).take(np.arange(len(column))), notes


def _grouped(codes: Iterable[int], key: Callable[[int], str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for code in codes:
        groups[key(code)].append(code)
    return groups


def _cased(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")


def _kept_apart(column: Column, cases: dict[str, list[list[int]]], others: Sequence[Column]) -> list[str]:
    """`cases` holds, for each normalised label, the labels' indices for each use of capitals."""
    if len(cases) > 1 and any(cases.keys() <= _ANSWERS | initials for initials in _INITIALS):
        return []
    varied = [key for key, spellings in cases.items() if len(spellings) > 1 and key not in _ANSWERS]
    symbols = [key for key in varied if any(_is_symbol(column.labels[codes[0]]) for codes in cases[key])]
    words = [key for key in varied if key not in symbols]
    common = {key: [c for c in cases[key] if column.counts[c].sum() >= _COMMON] for key in varied}
    if len(cases) == len(symbols) == 1 and len(common[symbols[0]]) > 1 and 5 * column.missing < len(column):
        return symbols  # nobody fills a column with one value, though x and X may tick some rows
    # Where several words vary, somebody types that way, perhaps at one site or in one year.
    habit = sum(len(common[key]) > 1 for key in words) > 1
    tested = [key for key in (symbols if habit else varied) if len(common[key]) > 1][:20]
    differing = [key for key in tested if _differ(column, common[key], others, _CHANCE / len(tested))]
    in_symbols = any(key in symbols for key in differing)
    return [key for key in varied if key in differing or (in_symbols and key in symbols)]


def _is_symbol(label: str) -> bool:
    """Too short for a word, written as no word is (mmHg), or in pairs of letters (aabb)."""
    letters = "".join(filter(str.isalpha, label))
    return len(letters) <= 2 or bool(re.search(r"[a-z][A-Z]|^(?i:(?:([a-z])\1)+)$", label))


def _differ(column: Column, spellings: list[list[int]], others: Sequence[Column], chance: float) -> bool:
    """Whether the rows of the spellings differ in any other column, by more than chance allows."""
    rows = [np.flatnonzero(np.isin(column.cells, codes)) for codes in spellings]
    rows = [part[:: 1 + len(part) * len(rows) // _ROWS] for part in rows]
    groups = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    every = np.concatenate(rows)
    others = [*others[: _COLUMNS // 2], *others[_COLUMNS // 2 :][-_COLUMNS // 2 :]]
    return any(_p_value(groups, every, other) < chance / len(others) for other in others)


def _p_value(groups: Array, rows: Array, other: Column) -> float:
    """Of an analysis of variance on the ranks of numbers, or of the chi-squared test on labels."""
    from scipy.special import chdtrc, fdtrc

    part = other.take(rows)
    cells = part.cells if len(part.words) else part.numbers
    known = ~np.isnan(cells)
    _, groups, sizes = np.unique(groups[known], return_inverse=True, return_counts=True)
    _, values, counts = np.unique(cells[known], return_inverse=True, return_counts=True)
    if len(sizes) < 2 or len(counts) < 2 or len(groups) <= len(sizes):
        return 1
    if len(part.words) or len(counts) == 2:
        table = np.zeros((len(sizes), len(counts)))
        np.add.at(table, (groups, values), 1)
        expected = np.outer(sizes, counts) / len(groups)
        usable = expected.min(axis=0) >= 1  # the test does not hold for rare labels
        statistic = np.sum((table - expected)[:, usable] ** 2 / expected[:, usable])
        freedom = (len(sizes) - 1) * min(usable.sum(), len(counts) - 1)
        return float(chdtrc(freedom, statistic)) if freedom else 1
    steps = np.diff(cells[known][np.argsort(rows[known])])
    if len(counts) == len(groups) and np.all(steps > 0) and not np.any(steps % 1):
        return 1  # a running number shows only where in the file a spelling is
    ranked = ranks(values)
    between, freedom = np.sum(np.bincount(groups, ranked) ** 2 / sizes), len(groups) - len(sizes)
    within = max(np.sum(ranked**2) - between, 1e-9)
    return float(fdtrc(len(sizes) - 1, freedom, between / (len(sizes) - 1) / (within / freedom)))
