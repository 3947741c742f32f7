"""From the labels in a column to each row's level of fidelity. The highest level is the hard one."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, Option
from workbench.tables.column import Column, natural_key, normalised, plain_number
from workbench.tables.table import Table
from workbench.text import counted, listed

HARD = 100  # the level of a hard sample. Those of soft ones count up from 0
MOST_LEVELS = 8

_FLAGS = dict.fromkeys(("0", "false", "soft", "no"), 0) | dict.fromkeys(("1", "true", "hard", "yes"), HARD)
_NAME = re.compile(r"soft [1-9]")
_SIMULATED, _MEASURED = 1, 4
# By precedence: a coarse simulation is coarse.
_WORDS = {
    0: r"low|lo|lf|lofi|coarse",
    2: r"medium|mid|middle|intermediate|mf",
    3: r"high|hi|hf|hifi|fine",
    _SIMULATED: r"soft|sims?|simul\w+|synthetic|computed|calculated|predicted|estimated|model(l?ed)?"
    r"|numerical|theor\w+|fe[ma]|cfd|dft|doubtful|noisy|weak|crowd\w*|仿真|模拟"
    r"|un(sure|certain|verified|confirmed|checked)",
    _MEASURED: r"hard|meas|measure(d|ments?)|exp|expt|experiment(al|s)?|observed|observations?|real"
    r"|actual|truth|sure|certain|verified|confirmed|checked|gold|expert|实测|实验|试验",
}
_FEWER = 2  # how many times as many rows each level must have as the next, for that to show their order


class Levels(NamedTuple):
    by_label: Mapping[str, int]  # by normalised label. Any other, and a missing value, is at level 0
    by_counts: bool = False  # whether the order rests on the hard samples' being the fewest

    def of(self, column: Column) -> Array:
        labels, codes = column.categories
        return np.asarray(
            np.array([self.by_label.get(normalised(x), 0) for x in labels] + [0], np.int8)[codes]
        )


def label_sizes(column: Column) -> dict[str, int]:
    """Rows by label, the commonest first. Labels that differ only in case or spacing are one."""
    sizes: dict[str, int] = {}
    if column.distinct <= 4 * MOST_LEVELS:
        labels, codes = column.categories
        for label, size in zip(labels, np.bincount(codes + 1)[1:].tolist(), strict=True):
            first = next((each for each in sizes if normalised(each) == normalised(label)), label)
            sizes[first] = sizes.get(first, 0) + size
    if column.distinct > 4 * MOST_LEVELS or len(sizes) > MOST_LEVELS:
        raise DataError(
            f"Column {column.name!r} cannot mark hard samples: it holds {column.distinct:,} different "
            f"values, and there may be at most {MOST_LEVELS} levels of fidelity."
        )
    return dict(sorted(sizes.items(), key=lambda item: -item[1]))


def read_levels(column: Column, order: Sequence[str] = ()) -> Levels:
    """`order` names labels by rising fidelity. Without it, an order that is in doubt is refused."""
    if order:
        return _stated(column, order)
    sizes = label_sizes(column)
    keys = list(map(normalised, sizes))
    if set(keys) <= set(_FLAGS):
        return Levels(_FLAGS)
    if all(key in ("soft", "hard") or _NAME.fullmatch(key) for key in keys):
        return Levels({key: HARD if key == "hard" else int(key[5:] or 1) - 1 for key in keys})
    ranks = {label: _rank(label) for label in sizes}
    if list(ranks.values()) == [_SIMULATED]:
        return Levels({})
    if guess := _by_meaning(sizes, ranks):
        return _stated(column, guess)
    if _counts_tell(sizes, ranks, column.missing):
        return _stated(column, list(sizes))._replace(by_counts=True)
    held = listed([f"{label!r} ({counted(size, 'row')})" for label, size in sizes.items()], MOST_LEVELS)
    if len(sizes) > 2:
        ask, orders = "List them by rising fidelity, with the hard one last", [sorted(sizes, key=natural_key)]
    else:
        ask, orders = "Name the hard label", [[label] for label in sizes]
    raise DataError(
        f"Column {column.name!r} holds {held}, which does not show which samples are hard. {ask}.",
        *(Option("hard", spelt(column.name, each)) for each in orders),
    )


def _stated(column: Column, order: Sequence[str]) -> Levels:
    keys = list(map(normalised, order))
    if len(set(keys)) < len(keys):
        raise DataError(f"A label of {column.name!r} is named twice among its levels of fidelity.")
    own = label_sizes(column)
    if lacking := [repr(label) for label in order if normalised(label) not in map(normalised, own)]:
        held = listed([*map(repr, own)], MOST_LEVELS)
        raise DataError(f"Column {column.name!r} has no label {listed(lacking)}, only {held}.")
    first = int(len(own) > len(keys))  # labels that are not named lie below all that are
    return Levels({key: level for level, key in enumerate(keys, first)} | {keys[-1]: HARD})


def _rank(label: str) -> float:
    """What its words say of its fidelity, or NaN."""
    words = re.findall(r"[^\W\d_]+", label.casefold())
    found = [rank for rank, known in _WORDS.items() if any(re.fullmatch(known, word) for word in words)]
    if _MEASURED in found and len(found) > 1:  # such as "noisy measurement"
        return np.nan
    return found[0] if found and not {"no", "not", "non"} & set(words) else np.nan


def _by_meaning(sizes: Mapping[str, int], ranks: Mapping[str, float]) -> list[str]:
    """Only a measurement is surely hard even if it is common: 0, or "low", may mean the least error."""
    numbers = {label: plain_number(label) for label in sizes}
    for values in (ranks, numbers):
        order = sorted(sizes, key=values.__getitem__)
        if np.isnan([*values.values()]).any() or len(set(values.values())) < len(order):
            continue
        if ranks[order[-1]] == _MEASURED or (len(order) > 1 and sizes[order[-1]] <= sizes[order[0]]):
            return order
    return []


def _counts_tell(sizes: Mapping[str, int], ranks: Mapping[str, float], missing: int) -> bool:
    """Whether each label is much rarer than the one before, and no label says otherwise."""
    counts = [missing] * (len(sizes) == 1) + list(sizes.values())
    known = [rank for rank in ranks.values() if not np.isnan(rank)]
    *lower, top = ranks.values()
    if known != sorted(known) or _MEASURED in lower or top <= _SIMULATED:
        return False
    numbered = not np.isnan([plain_number(label) for label in sizes]).any()
    mistyped = len(sizes) > 2 and counts[-1] < 3 and top != _MEASURED
    return not (numbered or mistyped) and all(more >= _FEWER * fewer for more, fewer in pairwise(counts))


def surely_marks(column: Column) -> bool:
    """Whether its labels alone show which samples are hard."""
    try:
        return column.distinct <= MOST_LEVELS and not read_levels(column).by_counts
    except DataError:
        return False


def names_fidelity(column: Column) -> bool:
    """Whether it seems meant to tell measured samples from simulated ones, whatever its role."""
    if not 2 <= column.distinct <= MOST_LEVELS:
        return False
    ranks = set(map(_rank, column.categories[0]))
    return ("fidelity" in column.name.casefold() or {_SIMULATED, _MEASURED} <= ranks) and surely_marks(column)


def soft_sizes(levels: Array) -> list[int]:
    """How many rows each level of soft samples has, by rising fidelity."""
    return list(np.unique(levels[levels != HARD], return_counts=True)[1].tolist())


def several_levels(levels: Array | None) -> Array | None:
    """`levels`, if the soft samples have more than one."""
    return levels if levels is not None and len(soft_sizes(levels)) > 1 else None


def level_names(levels: Array) -> list[str]:
    """For each row, a label that `read_levels` understands."""
    soft = np.unique(levels[levels != HARD]).tolist()
    names = {level: f"soft {at}" if len(soft) > 1 else "soft" for at, level in enumerate(soft, 1)}
    return [names.get(level, "hard") for level in levels.tolist()]


def describe_levels(column: Column, levels: Array) -> str:
    parts = [
        f"{column.text(row)!r} ({counted(size, 'row')}, {'hard' if level == HARD else 'soft'})"
        for level, row, size in zip(*np.unique(levels, return_index=True, return_counts=True), strict=True)
    ]
    return f"By rising fidelity, it marks {listed(parts, MOST_LEVELS)}."


def spelt(name: str, order: Sequence[str]) -> str:
    """COLUMN=LABEL,LABEL, as `parsed` reads it."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(order)
    return f"{name}={line.getvalue()}"


def parsed(text: str, table: Table) -> tuple[str, tuple[str, ...]]:
    """The column and the labels of COLUMN or COLUMN=LABEL,LABEL. Either may hold an equals sign."""
    if text in table.names or "=" not in text:
        return text, ()
    name = max((x for x in table.names if text.startswith(f"{x}=")), key=len, default=text.split("=")[0])
    labels = text[len(name) + 1 :].replace("\n", " ").replace("\r", " ")
    return name, tuple(next(csv.reader([labels], skipinitialspace=True), []))
