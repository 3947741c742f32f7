"""Columns of equal length, as they were read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap, zip_longest
from typing import Any

from workbench.arrays import Array
from workbench.errors import DataError, Message, Option, options_of
from workbench.tables.column import Column
from workbench.text import listed

__all__ = ["Column", "Table", "generated_name"]


def generated_name(index: int) -> str:
    return f"x{index + 1}"


def _bare(name: str) -> str:
    """A # before the first name may belong to it, or make a comment of the header."""
    return name.lstrip("# ").casefold()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    named: bool = True  # whether the names came from a header, rather than being generated
    notes: tuple[str, ...] = ()  # whatever reading skipped, merged or took for a missing value
    markers: str = ""  # the user's own missing-value markers, which new rows for its model will have too
    rules: str = "current"  # of reading, by which such rows will be read too

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def find(self, key: str | int) -> int:
        """The index of a column. Text is its name or else its number from 1; an int is the index itself."""
        if not isinstance(key, str):
            return key
        if key in self.names:
            return self.names.index(key)
        key = key.strip()
        alike = [index for index, name in enumerate(self.names) if _bare(name) == _bare(key)]
        if len(alike) == 1:
            return alike[0]
        if key.isdecimal() and 1 <= int(key) <= len(self.columns):
            return int(key) - 1
        raise DataError(
            f"{self.name} has no column {key!r}. "
            f"Give a number from 1 to {len(self.columns)}, or a name: {listed(self.names, 20)}."
        )

    def take(self, rows: Array) -> "Table":
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))

    def stack(self, *others: "Table") -> "Table":
        """With the rows of `others` below. Columns are matched by name where both tables have a header."""
        tables = (self, *others)
        model = next((table for table in tables if table.named), self)
        parts = zip(*(table._in_order_of(model) for table in tables), strict=True)
        columns = (replace(Column.stack(p), name=name) for p, name in zip(parts, model.names, strict=True))
        notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))
        return Table(self.name, tuple(columns), model.named, notes, self.markers, self.rules)

    def _in_order_of(self, model: "Table") -> tuple[Column, ...]:
        if self.named and model.named:
            odd = sorted(set(self.names) ^ set(model.names))
            if odd:
                raise DataError(f"Only one of {model.name} and {self.name} has these columns: {listed(odd)}.")
            by_name = dict(zip(self.names, self.columns, strict=True))
            return tuple(by_name[name] for name in model.names)
        if len(self.columns) != len(model.columns):
            raise DataError(
                f"{self.name} has {len(self.columns)} columns, but {model.name} has {len(model.columns)}."
            )
        return self.columns

    def pack(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """JSON values and arrays, from which `unpack` makes the same table."""
        arrays = {f"cells{j}": column.cells for j, column in enumerate(self.columns)}
        arrays |= {f"values{j}": c.values for j, c in enumerate(self.columns) if c.values is not None}
        columns = [
            {
                "name": column.name,
                "labels": list(column.labels),
                "gaps": sorted(column.markers),
                "kind": column.declared_kind,
                "role": column.declared_role,
                "unit": column.unit,
                "date_order": column.date_order,
            }
            for column in self.columns
        ]
        return {
            "name": self.name,
            "named": self.named,
            "notes": list(self.notes),
            "options": list(map(options_of, self.notes)),
            "marks": self.markers,
            "rules": self.rules,
            "columns": columns,
        }, arrays

    @classmethod
    def unpack(cls, values: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Table":
        columns = tuple(
            Column(
                item["name"],
                arrays[f"cells{j}"],
                tuple(item["labels"]),
                arrays.get(f"values{j}"),
                frozenset(item["gaps"]),
                item["kind"],
                item["role"],
                unit=str(item["unit"]),
                date_order=str(item.get("date_order", "")),
            )
            for j, item in enumerate(values["columns"])
        )
        notes = tuple(starmap(_stored_note, zip_longest(values["notes"], values.get("options", ()))))
        return cls(
            values["name"], columns, values["named"], notes, values["marks"], values.get("rules", "0.1")
        )


def _stored_note(text: str, options: list[list[Any]] | None) -> Message:
    """Release 0.1 stored no options, but ended a note with the command line's flag."""
    if options is None and (flag := re.search(r" \(--(no-)?([a-z-]+)\)\.$", text)):
        return Message(
            f"{text[: flag.start()]}.", Option(flag[2].replace("-", "_"), False if flag[1] else "")
        )
    return Message(text, *starmap(Option, options or ()))
