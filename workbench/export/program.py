"""A model lowered to a program of primitive operations, which are all that an exporter needs to know.

A program computes one row. Every value is a vector of float64 whose width is known, and truth is 1 or 0.

| primitive | operands | result |
| --- | --- | --- |
| `input` | | the row of the raw matrix, or what `Program.pixel_steps` make of it |
| `ELEMENTWISE` | values or constants | as in NumPy, also for NaN; an operand of width 1 is repeated |
| `take` | a value, constant indices | those of its elements |
| `concatenate` | values | one after another |
| `matmul` | constant matrices [runs, out, in], a value | each matrix times its run of `in` elements |
| `sum`, `max`, `argmax` | a value | one number for each of `width` equal runs of its elements |
"""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.model.steps import Step

ELEMENTWISE = {"add", "subtract", "multiply", "divide", "maximum", "minimum", "less", "equal", "where"}
ELEMENTWISE |= {"isfinite", "absolute", "floor", "sqrt", "exp", "log", "tanh", "sin"}


@dataclass(frozen=True, eq=False)
class Value:
    """The result of one operation."""

    primitive: str
    operands: tuple["Value | Array", ...]
    width: int
    source: str = ""  # the name of the model's function that computes it, for the reader of an export

    @property
    def sources(self) -> list["Value"]:
        """The operands that are not constants."""
        return [item for item in self.operands if isinstance(item, Value)]

    @property
    def indices(self) -> Array:
        """Of a `take`."""
        return np.asarray(self.operands[1])


@dataclass(frozen=True, eq=False)
class Program:
    pixel_steps: tuple[Step, ...]  # these come first and are not lowered; a table model has none
    values: tuple[Value, ...]  # each after its operands, starting with the input
    outputs: Mapping[str, Value]  # the fields of `Prediction`; with several targets, as `value(Y1)`

    def kept(self, inlined: Container[str]) -> set[Value]:
        """The values to store, where those of the `inlined` primitives are written into their only use."""
        uses = Counter(item for value in self.values for item in value.sources)
        shared = {value for value in self.values if value.primitive not in inlined or uses[value] > 1}
        return shared | set(self.outputs.values())
