"""The primitives of `export.program` as formulas down one column of a sheet. An error stands for NaN.

A formula for each number would make a million of them, so each covers a stretch of cells, as an array
formula of the kind that needs no dynamic arrays. `@` stands for the column's letters.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.export.program import ELEMENTWISE, Program, Value

_FORMS = {"add": "({0}+{1})", "subtract": "({0}-{1})", "multiply": "({0}*{1})", "divide": "({0}/{1})"}
_FORMS |= {"maximum": "IF({0}>{1},{0},{1})", "minimum": "IF({0}<{1},{0},{1})", "where": "IF({0}<>0,{1},{2})"}
_FORMS |= {"less": "IFERROR(1*({0}<{1}),0)", "equal": "IFERROR(1*({0}={1}),0)"}
_FORMS |= {"isfinite": "(1*ISNUMBER({0}))", "absolute": "ABS({0})", "floor": "INT({0})", "log": "LN({0})"}
_FORMS |= {name: f"{name.upper()}({{0}})" for name in ("sqrt", "exp", "tanh", "sin")}
_FORMS |= {"sum": "SUM({0})", "max": "MAX({0})", "argmax": "MATCH(MAX({0}),{0},0)-1"}
_LONGEST_TERM = 700  # characters; a longer one gets cells of its own, far within Excel's 8,192 and 64 levels
LARGEST = 9e307  # stands for infinity


class Formula(NamedTuple):
    row: int  # its first, counted from 1
    height: int
    text: str


class Column:
    """The formulas below the inputs, which start in row `first`, and the constants that they refer to."""

    def __init__(self, program: Program, first: int) -> None:
        self.formulas: list[Formula] = []
        self.rows = {program.values[0]: first}
        self.end = first + program.values[0].width
        self.constants: list[float] = []  # down the sheet Constants
        self.weights: list[Array] = []  # the rows of the sheet Weights
        self._places: dict[bytes, int] = {}
        # To put every member's score for a class in a run would take a formula for each.
        self._scattered = {value.sources[0] for value in program.values if _is_scattered_sum(value)}
        self._scattered -= program.kept({"take"})
        kept = program.kept(ELEMENTWISE) | {take.sources[0] for take in self._scattered}
        for value in program.values[1:]:
            if not value.width or value in self._scattered:
                continue
            if value not in kept and len(self._computed(value, 0, value.width)) <= _LONGEST_TERM:
                continue
            pieces = list(self._pieces(value))
            self.rows[value] = self.end
            for height, text in pieces:
                self.formulas.append(Formula(self.end, height, text))
                self.end += height

    def _pieces(self, value: Value) -> Iterator[tuple[int, str]]:
        first, operand = value.operands[0], value.operands[-1]
        if value.primitive in ELEMENTWISE:
            yield value.width, self._computed(value, 0, value.width)
        elif value.primitive == "concatenate":
            yield from ((part.width, self._term(part, 0, part.width)) for part in value.sources)
        elif not isinstance(operand, Value):
            for height, start, stop in _stretches(operand):
                yield height, self._term(first, start, stop)
        elif operand in self._scattered:
            (terms,), runs = operand.sources, np.zeros(operand.width)
            runs[operand.indices] = np.arange(operand.width) // (operand.width // value.width)
            keys, cells = (self._term(item, 0, operand.width) for item in (runs, terms))
            yield from ((1, f"SUMIF({keys},{run},{cells})") for run in range(value.width))
        elif not operand.width:
            yield value.width, "0"
        elif isinstance(first, Value):
            for start, stop in pairwise(range(0, operand.width + 1, operand.width // value.width)):
                yield 1, _FORMS[value.primitive].format(self._term(operand, start, stop))
        else:
            _, outputs, length = first.shape
            for run, matrix in enumerate(first):
                cells = f"Weights!$A${len(self.weights) + 1}:${letters(length)}${len(self.weights) + outputs}"
                self.weights += list(matrix)
                vector = self._term(operand, run * length, (run + 1) * length)
                yield outputs, f"MMULT({cells},{vector})" if length > 1 else f"{cells}*{vector}"

    def _term(self, item: Value | Array, start: int, stop: int) -> str:
        """Elements `start` to `stop`, or the only one."""
        if (item.width if isinstance(item, Value) else item.size) == 1:
            start, stop = 0, 1
        if isinstance(item, Value):
            if item not in self.rows:
                return self._computed(item, start, stop)
            return span("@", self.rows[item] + start, stop - start)
        item = item.astype(np.float64).clip(-LARGEST, LARGEST)
        if (item[start:stop] == item[start]).all() and float(text := f"{item[start]:.15G}") == item[start]:
            return f"({text})" if item[start] < 0 else text
        if item.tobytes() not in self._places:
            self._places[item.tobytes()] = len(self.constants) + 1
            self.constants += item.tolist()
        return "Constants!" + span("$A$", self._places[item.tobytes()] + start, stop - start)

    def _computed(self, value: Value, start: int, stop: int) -> str:
        return _FORMS[value.primitive].format(*(self._term(item, start, stop) for item in value.operands))


def span(column: str, row: int, height: int) -> str:
    return f"{column}{row}" + f":{column}{row + height - 1}" * (height > 1)


def letters(column: int) -> str:
    """Counted from 1."""
    return letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column else ""


def _is_scattered_sum(value: Value) -> bool:
    """Whether it sums several runs of another value's elements, all of them in another order."""
    if value.primitive != "sum" or value.width < 2 or value.sources[0].primitive != "take":
        return False
    take = value.sources[0]
    return np.array_equal(np.sort(take.indices), np.arange(take.sources[0].width))


def _stretches(indices: Array) -> Iterator[tuple[int, int, int]]:
    """How many, and from where to where, for each stretch of indices that rise by one or stay the same."""
    steps, at = np.diff(indices), 0
    changes = [*(np.flatnonzero(np.diff(steps)) + 1).tolist(), len(steps)]
    while at < len(indices):
        last = changes[bisect_right(changes, at)] if at < len(steps) and steps[at] in (0, 1) else at
        yield last - at + 1, int(indices[at]), int(indices[last]) + 1
        at = last + 1
