"""What a model takes and what it predicts."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.readers import READERS
from workbench.model.resizing import picture_rows

Task: TypeAlias = Literal["classification", "regression"]
Kind: TypeAlias = str  # a key of `READERS`
Label: TypeAlias = str | int | float | bool
RENAMED = " (input)"  # added to the name of a column that a result takes


@dataclass(frozen=True)
class Input:
    """One input column, with the categories or the range that the training rows had."""

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    low: float = 0.0
    high: float = 0.0
    unit: str = ""  # that the training file's cells were written with, such as kg or %
    form: str = ""  # how else they were written, as its kind has it: for dates, the order of day and month

    @property
    def detail(self) -> Any:
        """What its reader must be told."""
        return getattr(self, READERS[self.kind].detail, None)


@dataclass(frozen=True)
class Target:
    """The column to predict. With classes the task is classification, and without them regression."""

    name: str
    classes: tuple[Label, ...] = ()

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(str, self.classes))

    @property
    def outputs(self) -> int:
        """How many a network needs."""
        return len(self.classes) or 1

    @property
    def description(self) -> str:
        return (
            f"{self.name} ({len(self.classes):,}\u00a0classes)"
            if self.classes
            else f"{self.name} ({self.task})"
        )


@dataclass(frozen=True)
class Schema:
    """The columns of a model's raw matrix.

    For a table, column j is `inputs[j]`: a number, an index into its categories (−1 if unseen) or days since
    1970, with NaN where missing.
    For pictures, a row is the pixels of one picture of shape `picture`, from 0 to 255.
    """

    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]
    layout: tuple[str, ...] = ()  # all columns of the training file, to place those of a headerless one
    named: bool = True  # whether the names came from a header, rather than being generated
    picture: tuple[int, ...] = ()
    markers: str = ""  # what else meant a missing value in the training file, with commas between
    rules: str = "current"  # by which the training file was read, and so new rows must be

    @property
    def target(self) -> Target:
        (only,) = self.targets
        return only

    @property
    def kind(self) -> str:
        return "pictures" if self.picture else "table"

    @property
    def width(self) -> int:
        """Of the raw matrix."""
        return math.prod(self.picture) if self.picture else len(self.inputs)

    @property
    def marker_list(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.markers.replace(";", ",").split(","))))

    def matrix(self, rows: Any) -> Array:
        """The raw matrix of a mapping or data frame (matched by name), or of an array (by position)."""
        if self.picture:
            try:
                return picture_rows(rows, self.picture)
            except ValueError as error:
                raise DataError(str(error)) from error
        named = hasattr(rows, "keys") or hasattr(rows, "columns")
        columns = self._by_name(rows) if named else self._by_position(rows)
        try:
            read = [
                READERS[item.kind].read(item.name, column, item.detail, self.marker_list)
                for item, column in zip(self.inputs, columns, strict=True)
            ]
        except ValueError as error:
            raise DataError(str(error)) from error
        if len({len(column) for column in read}) > 1:
            raise DataError("The columns differ in length.")
        return np.stack(read, axis=1)

    def _by_name(self, rows: Mapping[str, Any]) -> list[Any]:
        names = getattr(rows, "column_names", rows)
        wanted = [self.name_among(item.name, names) for item in self.inputs]
        if absent := [name for name in wanted if name not in names]:
            raise DataError(f"The model needs these columns, which are missing: {', '.join(absent)}.")
        return [rows[name] for name in wanted]

    def name_among(self, name: str, names: Container[str]) -> str:
        """In an earlier output, a column such as `low` has given up its name to a result."""
        renamed = name + RENAMED
        if name not in names or renamed not in names:
            return name
        return name if renamed in (*self.layout, *(item.name for item in self.inputs)) else renamed

    def _by_position(self, rows: Any) -> list[Any]:
        array = rows if isinstance(rows, np.ndarray) else np.asarray(rows, dtype=object)
        if array.ndim != 2 or array.shape[1] != len(self.inputs):
            names = ", ".join(item.name for item in self.inputs)
            raise DataError(
                f"The model takes rows of {len(self.inputs)} values ({names}), not {array.shape}."
            )
        return list(array.T)
