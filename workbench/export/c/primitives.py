"""The primitives of `export.program` as C statements on one array, `w`, whose places are used again."""

import math
from collections.abc import Iterator

import numpy as np

from workbench.arrays import Array
from workbench.export.program import ELEMENTWISE, Program, Value

_FORMS = {"add": "({} + {})", "subtract": "({} - {})", "multiply": "({} * {})", "divide": "({} / {})"}
_FORMS |= {"less": "({} < {} ? 1.0 : 0.0)", "equal": "({} == {} ? 1.0 : 0.0)", "absolute": "fabs({})"}
_FORMS |= {"where": "({} != 0 ? {} : {})", "isfinite": "(isfinite({}) ? 1.0 : 0.0)"}
_FORMS |= {"maximum": "@_max({}, {})", "minimum": "@_min({}, {})"}
_TYPES = {"float32": "float", "float64": "double", "int32": "long"}  # an int may have only 16 bits

# `@` stands for the export's name. Unlike fmax and fmin, these pass a NaN on.
HELPERS = {
    "@_max": "static double @_max(double a, double b) { return a < b || isnan(b) ? b : a; }",
    "@_min": "static double @_min(double a, double b) { return b < a || isnan(b) ? b : a; }",
}
_RUNS = {  # how the result for one run starts, and takes in a `term`
    "matmul": ("0", "r += {term};"),
    "sum": ("0", "r += {term};"),
    "max": ("-INFINITY", "r = @_max(r, {term});"),
    "argmax": (
        "0, best = -INFINITY",
        "{{ double t = {term}; if (t > best) {{ best = t; r = (double)j; }} }}",
    ),
}


class Code:
    """The statements that follow the reading of the inputs into the start of `w`."""

    def __init__(self, program: Program) -> None:
        self.lines: list[str] = []
        self.constants: dict[str, Array] = {}
        self.places = {program.values[0]: 0}
        self.size = program.values[0].width
        operands = {item for value in program.values if value.primitive == "matmul" for item in value.sources}
        kept = program.kept({*ELEMENTWISE, "take"}) | operands
        stored = [value for value in program.values[1:] if value in kept]
        last_use = {item: value for value in stored for item in _reads(value, kept)}
        taken, source = {program.values[0]: (0, self.size)}, ""
        for value in stored:
            start = 0
            for low, high in sorted(taken.values()):
                if start + value.width <= low:
                    break
                start = max(start, high)
            self.places[value], taken[value] = start, (start, start + value.width)
            self.size = max(self.size, start + value.width)
            if value.source not in (source, ""):
                self.lines.append(f"/* {(source := value.source)} */")
            self.lines += self._statements(value, start)
            for item in _reads(value, kept):
                if last_use[item] is value and item not in program.outputs.values():
                    taken.pop(item, None)

    def definitions(self) -> Iterator[str]:
        for name, array in self.constants.items():
            numbers = list(map(literal, array.ravel()))
            body = ",\n".join(f"    {', '.join(numbers[at : at + 7])}" for at in range(0, array.size, 7))
            yield f"static const {_TYPES[array.dtype.name]} {name}[{array.size}] = {{\n{body}\n}};"

    def _statements(self, value: Value, start: int) -> Iterator[str]:
        if value.primitive == "concatenate":
            for part in value.sources:
                yield _assigned(start, part.width, self._term(part, "i" if part.width > 1 else "0"))
                start += part.width
        elif value.primitive not in _RUNS:
            yield _assigned(start, value.width, self._computed(value, "i" if value.width > 1 else "0"))
        elif not value.sources[0].width:
            yield _assigned(start, value.width, "0")
        else:
            (operand,), matrices = value.sources, value.operands[0]
            if isinstance(matrices, Value):
                length = operand.width // value.width
                term = self._term(operand, f"i * {length} + j")
            else:
                runs, outputs, length = matrices.shape
                element = self._term(operand, f"i / {outputs} * {length} + j" if runs > 1 else "j")
                term = f"{self._term(matrices, f'i * {length} + j')} * {element}"
            first, step = _RUNS[value.primitive]
            yield f"for (long i = 0; i < {value.width}; i++) {{"
            yield f"    double r = {first};"
            yield f"    for (long j = 0; j < {length}; j++) {step.format(term=term)}"
            yield f"    w[{start} + i] = r;"
            yield "}"

    def _term(self, item: Value | Array, index: str) -> str:
        if isinstance(item, Value):
            index = "0" if item.width == 1 else index
            if item not in self.places:
                return self._computed(item, index)
            return f"w[{self.places[item]}{f' + {index}' * (index != '0')}]"
        if (item == item.flat[0]).all() or item.size == 1:
            return literal(item.flat[0].item())
        self.constants[name := f"@_{len(self.constants)}"] = item
        return f"{'(double)' * (item.dtype == np.float32)}{name}[{index}]"

    def _computed(self, value: Value, index: str) -> str:
        if value.primitive == "take":
            return self._term(value.operands[0], self._term(value.operands[1], index))
        form = _FORMS.get(value.primitive, f"{value.primitive}({{}})")
        return form.format(*(self._term(item, index) for item in value.operands))


def literal(number: float | np.generic) -> str:
    """The shortest that reads back the same. C has no literal for infinity."""
    text = str(number)
    if math.isfinite(float(text)):
        return text + "f" * isinstance(number, np.float32)
    return text.upper().replace("INF", "INFINITY")


def _reads(value: Value, kept: set[Value]) -> Iterator[Value]:
    for item in value.sources:
        yield from [item] if item in kept else _reads(item, kept)


def _assigned(start: int, width: int, term: str) -> str:
    return (
        f"w[{start}] = {term};"
        if width == 1
        else f"for (long i = 0; i < {width}; i++) w[{start} + i] = {term};"
    )
