"""One column of a table, which can be seen as numbers or as categories."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, Option
from workbench.model.schema import Kind

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
WITH_UNIT = re.compile(r"[-+]?([$€£¥] ?\d[\d.,]*|\d[\d.,]*( ?[%$€£¥°]| [^\W\d]{1,3}))")
_PADDED = re.compile(r"0\d+")


def spell(number: float) -> str:
    """The shortest text that reads back as `number`, with no ".0". NaN is empty."""
    return "" if math.isnan(number) else repr(float(number)).removesuffix(".0")


def plain_number(text: str) -> float:
    """NaN where `text` is not a finite number."""
    number = float(text) if _NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else math.nan


def normalised(label: str) -> str:
    """The same for labels that differ only in how a number is spelt, or in case, spacing or a full stop."""
    words = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return spell(plain_number(label)) or words.removesuffix(".")


def natural_key(label: str) -> tuple[Any, ...]:
    """Sorts numbers by value and before words, and "a2" before "a10"."""
    number = plain_number(label)
    if not math.isnan(number):
        return 0, number, label
    return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label


@dataclass(frozen=True, eq=False)
class Column:
    """Immutable. Cells are kept as typed, except in a column of many different numbers."""

    name: str
    cells: Array  # float64 numbers (NaN where missing) or, where there are labels, int32 indices into those
    labels: tuple[str, ...] = ()
    values: Array | None = None  # per label, the number that it spells, or NaN
    markers: frozenset[str] = frozenset({""})  # the labels that mean a missing value
    declared_kind: Kind | None = None  # what the file itself says, as ARFF and Orange files do
    declared_role: str | None = None
    nameless: bool = False  # whether its name was generated; only the first guess at its role asks
    unit: str = ""  # that was taken off its numbers
    mark: str = "."  # the decimal mark of its cells
    typed: Array | None = None  # each cell's own text, in rows that are to be written out again
    date_order: str = ""  # that was chosen in reading it, for dates that do not show their own

    @classmethod
    def from_numbers(cls, name: str, numbers: Any) -> "Column":
        cells = np.array(numbers, np.float64)
        cells[np.isinf(cells)] = np.nan
        return cls(name, cells)

    @classmethod
    def from_texts(cls, name: str, texts: Iterable[str]) -> "Column":
        """Only an empty text is missing."""
        seen: dict[str, int] = {}
        cells = np.array([seen.setdefault(text, len(seen)) for text in texts], np.int32)
        return cls(name, cells, tuple(seen), np.array([plain_number(label) for label in seen]))

    @classmethod
    def stack(cls, parts: Sequence["Column"]) -> "Column":
        """The rows of all `parts` under the first one's name."""
        first = parts[0]
        if len(parts) == 1:
            return first
        if len(units := sorted({part.unit for part in parts} - {""})) > 1:
            raise DataError(f"Column {first.name!r} is in {' and in '.join(units)}. Convert it to one unit.")
        typed = [part.typed for part in parts if part.typed is not None]
        first = replace(
            first, unit="".join(units), typed=np.concatenate(typed) if len(typed) == len(parts) else None
        )
        markers = frozenset[str]().union(*(part.markers for part in parts))
        if any(part.values is None for part in parts) and not any(len(part.words) for part in parts):
            cells = np.concatenate([part.numbers for part in parts])
            return replace(first, cells=cells, labels=(), values=None, markers=markers)
        parts = [part.labelled() for part in parts]
        seen: dict[str, int] = {}
        places = [np.array([seen.setdefault(x, len(seen)) for x in part.labels], np.int32) for part in parts]
        values = np.empty(len(seen))
        for place, part in zip(places, parts, strict=True):
            values[place] = part.values
        cells = np.concatenate([place[part.cells] for place, part in zip(places, parts, strict=True)])
        return replace(first, cells=cells, labels=tuple(seen), values=values, markers=markers)

    def __len__(self) -> int:
        return len(self.cells)

    def text(self, row: int) -> str:
        if self.typed is not None:
            return str(self.typed[row])
        return spell(self.cells[row]) if self.values is None else self.labels[self.cells[row]]

    def texts(self) -> list[str]:
        if self.typed is not None:
            return list(self.typed.tolist())
        column = self.labelled()
        return [column.labels[code] for code in column.cells.tolist()]

    def take(self, rows: Array) -> "Column":
        typed = None if self.typed is None else self.typed[rows]
        if self.values is None:
            return replace(self, cells=self.cells[rows], typed=typed)
        used, cells = np.unique(self.cells[rows], return_inverse=True)
        labels, values = tuple(self.labels[code] for code in used), self.values[used]
        return replace(self, cells=cells.astype(np.int32), labels=labels, values=values, typed=typed)

    def labelled(self) -> "Column":
        """The same column with a label for every cell."""
        if self.values is not None:
            return self
        values, cells = np.unique(self.cells, return_inverse=True)
        return replace(self, cells=cells.astype(np.int32), labels=tuple(map(spell, values)), values=values)

    @property
    def numbers(self) -> Array:
        """Float64 per row, with NaN for a missing value or a word. Do not write to it."""
        if self.values is None:
            return self.cells
        return np.asarray(np.where(self.filled, self.values, np.nan)[self.cells])

    @cached_property
    def filled(self) -> Array:
        """Bool per label: false for a missing-value marker."""
        return ~np.fromiter(map(self.markers.__contains__, self.labels), bool, len(self.labels))

    @cached_property
    def counts(self) -> Array:
        """How many rows have each label."""
        return np.zeros(0, int) if self.values is None else np.bincount(self.cells, None, len(self.labels))

    @cached_property
    def words(self) -> Array:
        """The indices of the labels that are neither numbers nor markers."""
        if self.values is None:
            return np.zeros(0, int)
        return np.flatnonzero(self.filled & np.isnan(self.values))

    @cached_property
    def padded(self) -> bool:
        """Whether there are codes such as 01, which must not be taken for 1."""
        return any(label[:1] == "0" and _PADDED.fullmatch(label) for label in self.labels)

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.cells).sum() if self.values is None else self.counts[~self.filled].sum())

    @cached_property
    def distinct(self) -> int:
        """How many different values there are, missing ones apart."""
        if self.values is None:
            return len(np.unique(self.cells)) - bool(self.missing)
        if len(self.words) or self.padded:
            return int(self.filled.sum())
        return len(np.unique(self.values[self.filled]))

    @cached_property
    def categories(self) -> tuple[tuple[str, ...], Array]:
        """The categories in natural order, and each row's index into them, with −1 where missing."""
        column = self.labelled()
        assert column.values is not None
        kept = np.flatnonzero(column.filled).tolist()
        names = {code: column.labels[code] for code in kept}
        if not len(column.words) and not column.padded:  # 1 and 1.0 are one category, under the shorter name
            kept.sort(key=lambda code: (len(names[code]), names[code]), reverse=True)
            shortest = {column.values[code]: names[code] for code in kept}
            names = {code: shortest[column.values[code]] for code in kept}
        index = {name: i for i, name in enumerate(sorted(set(names.values()), key=natural_key))}
        places = np.full(len(column.labels), -1, np.int32)
        places[list(names)] = [index[name] for name in names.values()]
        return tuple(index), places[column.cells]

    @property
    def codes(self) -> Array:
        """Float64 per row: the index of its category, or NaN where missing."""
        return np.where(self.categories[1] < 0, np.nan, self.categories[1])

    def check_numbers(self, advice: str, *options: Option) -> None:
        """Raise `DataError` at the first cell that is a word."""
        if len(self.words):
            row = int(np.isin(self.cells, self.words).argmax())
            where, word = f"Column {self.name!r}, row {row + 1}", self.text(row)
            raise DataError(f"{where}: {word[:40]!r} {self._fault(word)}. {advice}", *options)

    def _fault(self, word: str) -> str:
        if _NUMBER.fullmatch(word) and self.unit in ("%", "fractions"):
            return "has no % sign, as the other numbers do"
        if WITH_UNIT.fullmatch(word) and not np.isnan(self.numbers).all():
            return "has a unit or sign that the other numbers lack"
        return "is not a number"
