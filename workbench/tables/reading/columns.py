"""A column grows block by block, and is settled once all of its cells are known."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from workbench.arrays import Array
from workbench.errors import Message, Option
from workbench.tables.column import Column, plain_number
from workbench.tables.kinds import mostly_numbers
from workbench.tables.limits import MAX_CATEGORIES
from workbench.tables.reading.cells import (
    BLANKS,
    DASHES,
    INFINITY,
    USUAL_MARKERS,
    Stored,
    Style,
    is_limit,
    is_missing_among_numbers,
    tidy,
)
from workbench.tables.reading.labels import merged
from workbench.tables.reading.options import ReadOptions
from workbench.tables.table import Table
from workbench.text import listed

_SPELLINGS = 200
_FRACTION = re.compile(r"[.,]\d")
_FREE_TEXT = 4 * MAX_CATEGORIES  # so many different words are no labels, in any spelling


class GrowingColumn:
    """Keeps each different cell as typed, until it has seen many different numbers."""

    def __init__(self, style: Style, options: ReadOptions) -> None:
        self.style = style
        self._given, self._usual = options.markers | {""}, options.usual_missing
        self._parts: list[Array] = []  # int32 codes, or float64 numbers
        self._codes: dict[str, int] = {}
        self._values: list[float] = []
        self._verbatim = False  # there are words, or digits that a float would lose
        self._words = 0
        self._typed: list[Array] | None = [] if options.keeps_typed else None
        self._respelt = style.mark == "," and not style.stored
        self.markers: set[str] = set()
        self.dressed = ""  # a number written with more than a decimal mark, as an example

    @property
    def texts(self) -> int:
        return len(self._codes)

    @property
    def numeric(self) -> bool:
        return not self._verbatim and len(self._codes) > _SPELLINGS

    def keep_typed(self, texts: Sequence[str]) -> None:
        if self._typed is not None:
            self._typed.append(np.array([text.strip(BLANKS) for text in texts], np.dtypes.StringDType()))

    def add_texts(self, texts: Sequence[str]) -> None:
        self.keep_typed(texts)
        if self._respelt:  # as the spreadsheet would save its own numbers beside these texts
            texts = [text.replace(".", ",") if isinstance(text, Stored) else text for text in texts]
        if self.numeric and self._add_plain(texts):
            return
        seen: dict[str, int] = {}
        codes = np.array([seen.setdefault(text, len(seen)) for text in texts], np.int32)
        self.add_coded(list(seen), codes)

    def _add_plain(self, texts: Sequence[str]) -> bool:
        """False, with nothing added, unless every cell is a plain number or a known marker."""
        if self.style.mark != "." or self.style.percent or "_" in "".join(texts):
            return False
        known = np.array([text not in self.markers for text in texts], bool)
        numbers = np.full(len(texts), np.nan)
        try:
            numbers[known] = [float(text) for text in texts if text not in self.markers]
        except ValueError:
            return False
        if not np.isfinite(numbers[known]).all():
            return False
        self._parts.append(numbers)
        return True

    def add_coded(self, texts: list[str], codes: Array) -> None:
        labels = (
            [text.strip(BLANKS) for text in texts] if "".join(texts).isascii() else list(map(tidy, texts))
        )
        if self._words > _FREE_TEXT:
            self._add_free_text(labels, codes)
            return
        numeric = self.numeric
        new = {label: self._read(label) for label in labels if numeric or label not in self._codes}
        if numeric and self.numeric:
            self.add_numbers(np.array([new[label] for label in labels], np.float64)[codes])
            return
        for label, value in new.items():
            if self._codes.setdefault(label, len(self._codes)) == len(self._values):
                self._values.append(value)
        self._parts.append(np.array([self._codes[label] for label in labels], np.int32)[codes])

    def _add_free_text(self, labels: list[str], codes: Array) -> None:
        """Looking for a dressed number in each of a million names would take most of the time."""
        known = self._codes
        places = np.array([known.setdefault(label, len(known)) for label in labels], np.int32)
        new = list(islice(reversed(known), len(known) - len(self._values)))
        if min(new, default="") >= ":":  # all start with a letter
            self._values += [math.nan] * len(new)
        else:
            self._values += map(plain_number, reversed(new))
        self.markers.update(
            filter(known.__contains__, self._given | USUAL_MARKERS if self._usual else self._given)
        )
        self._parts.append(places[codes])

    def add_numbers(self, numbers: Array) -> None:
        self._parts.append(numbers)

    def _read(self, label: str) -> float:
        value = self.style.number(label)
        if label in self._given or (math.isnan(value) and self._usual and is_missing_among_numbers(label)):
            self.markers.add(label)
            return math.nan
        if math.isnan(value) or (label.isdigit() and (len(label) > 15 or (label[0] == "0" and label != "0"))):
            self._verbatim = True
            self._words += math.isnan(value)
        elif label in DASHES:
            self.dressed = label
        elif not self.dressed and plain_number(label.replace(self.style.mark, ".")) != value:
            self.dressed = label if plain_number(label) != value else ""
        return value

    def finish(self, name: str) -> Column:
        typed, self._typed = np.concatenate(self._typed) if self._typed else None, None
        return replace(self._joined(name), mark=self.style.mark, typed=typed)

    def _joined(self, name: str) -> Column:
        parts, self._parts = self._parts, []
        values, markers = np.array(self._values), frozenset(self.markers | {""})
        if self.numeric:
            numbers = [values[part] if part.dtype == np.int32 else part for part in parts]
            return Column(name, np.concatenate(numbers), markers=markers)
        labels = tuple(self._codes)
        if all(part.dtype == np.int32 for part in parts):
            return Column(name, np.concatenate(parts), labels, values, markers)
        # A word came after many numbers.
        coded = Column(name, np.arange(len(labels), dtype=np.int32), labels, values, markers)
        return Column.stack([coded.take(p) if p.dtype == np.int32 else Column(name, p) for p in parts])


def settle(table: Table, options: ReadOptions) -> Table:
    """Decide which cells are missing values, and which labels are one."""
    columns, changes = [], []
    markers: dict[str, list[str]] = defaultdict(list)
    for column in table.columns:
        if options.current and is_measured(column):
            column, notes = with_limits(column)
            changes += notes
        if options.date_order != "auto":
            column = replace(column, date_order=options.date_order)
        columns.append(column := _with_markers(column, options.markers))
        for marker in sorted(column.markers - {""}):
            markers[marker].append(column.name)
    for index, column in enumerate(columns):
        if options.merge_labels and 0 < len(column.words) <= _FREE_TEXT and column.declared_kind is None:
            others = columns[:index] + columns[index + 1 :]
            columns[index], notes = merged(column, others if options.current else None)
            changes += notes
    notes = [
        f"{'Infinity' if INFINITY.fullmatch(marker) else repr(marker)} is read as missing in {listed(names)}."
        for marker, names in markers.items()
    ]
    dashed = [c.name for c in columns if c.markers & (DASHES - options.markers) and 0 not in c.numbers]
    if dashed and options.current:
        text = f"There is no 0 in {listed(dashed)}. If the dash stands for it, read a dash as zero."
        notes.append(Message(text, Option("zero_dash", True)))
    told = tuple(dict.fromkeys([*table.notes, *notes, *changes]))
    return replace(table, columns=tuple(columns), notes=told, markers=options.missing, rules=options.rules)


def is_measured(column: Column) -> bool:
    """Whether its limits, such as <0.5, stand among measurements. Beside 1, 2 and 3, >3 is a label."""
    if column.values is None or column.declared_kind == "categorical" or len(column.words) > _FREE_TEXT:
        return False
    limits = [code for code in column.words if is_limit(column.labels[code])]
    numbers = column.values[column.filled & ~np.isnan(column.values)]
    if not limits or len(column.words) - len(limits) > len(numbers) / 4:
        return False
    fractional = np.any(numbers % 1 > 0) or any(_FRACTION.search(column.labels[code]) for code in limits)
    # Counts that are cut off, such as 1 to 4 and >4, leave no number out.
    spread = len(numbers) > 12 or (len(numbers) > 2 and np.ptp(numbers) > 2 * len(numbers))
    return bool(spread or (len(numbers) and fractional))


def with_limits(column: Column) -> tuple[Column, list[str]]:
    """With a number for each detection limit, and a note of them."""
    if column.values is None:
        return column, []
    style, values, read = Style(column.mark, column.unit), column.values.copy(), []
    for code in column.words:
        values[code] = style.limit(column.labels[code])
        if not math.isnan(values[code]):
            read.append(f"{column.labels[code]!r} as {values[code]:.15g} ({column.counts[code]:,}×)")
    note = (
        f"Detection limits in {column.name!r} are read as half of a lower limit, or as an upper one: "
        f"{listed(read)}."
    )
    return (replace(column, values=values), [note]) if read else (column, [])


def _with_markers(column: Column, given: frozenset[str]) -> Column:
    numbers = {plain_number(marker): marker for marker in given}
    if column.values is None:
        found = np.isin(column.cells, list(numbers))
        if not found.any():
            return column
        markers = column.markers | {numbers[number] for number in np.unique(column.cells[found])}
        return replace(column, cells=np.where(found, np.nan, column.cells), markers=markers)
    markers = column.markers | {
        column.labels[code] for code in np.flatnonzero(np.isin(column.values, list(numbers)))
    }
    # Signs such as + and −, or "none" beside "unknown", are labels though each could be a marker.
    only_markers = column.missing == len(column) and len(column.markers - USUAL_MARKERS - {""}) > 1
    coded = column.padded and column.distinct <= 20
    if column.declared_kind == "categorical" or coded or only_markers or not mostly_numbers(column):
        markers = frozenset(
            m for m in markers if m in USUAL_MARKERS or m in given or not m or m not in column.markers
        )
    return column if markers == column.markers else replace(column, markers=markers)
