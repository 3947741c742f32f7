"""What training asks of data, whether it is a table or a set of pictures."""

from dataclasses import dataclass, replace
from typing import Protocol

from workbench.arrays import Array
from workbench.model.schema import Schema, Target
from workbench.params import Settings


@dataclass(frozen=True, eq=False)
class Samples:
    """Some rows, as a model of `schema` reads them."""

    schema: Schema
    x: Array  # the raw matrix [n, d]
    y: Array  # [n]: int64 indices into the target's classes, or float64 values
    hard: Array | None = None  # bool [n]
    features: Settings | None = None  # how pictures are to be described

    @property
    def numeric(self) -> list[int]:
        """Which of a table's inputs are numbers."""
        return [index for index, item in enumerate(self.schema.inputs) if item.kind == "numeric"]

    def take(self, rows: Array) -> "Samples":
        return replace(
            self, x=self.x[rows], y=self.y[rows], hard=None if self.hard is None else self.hard[rows]
        )


class Source(Protocol):
    """Immutable: an edit makes a new one, so a run can tell by identity whether its data has changed."""

    @property
    def name(self) -> str: ...

    def __len__(self) -> int: ...

    @property
    def target(self) -> Target:
        """Raises `DataError`, with the reason, where the data cannot be trained on as it stands."""

    @property
    def outcomes(self) -> Array:
        """Float64 per row: its class index or value, or NaN for a row that takes no part."""

    @property
    def hard(self) -> Array | None:
        """Bool per row, where samples are marked hard or soft."""

    @property
    def test(self) -> Array | None:
        """Bool per row, where the user has fixed the held-out rows."""

    def schema(self, rows: Array) -> Schema:
        """The schema of a model trained on `rows`: their categories and ranges, and all of the classes."""

    def samples(self, schema: Schema, rows: Array) -> Samples: ...
