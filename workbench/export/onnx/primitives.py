"""The primitives of `export.program` in ONNX. Values are float64 [width, n]."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.export.onnx.graph import Graph
from workbench.export.program import ELEMENTWISE, Program, Value

_OPERATORS = {"add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "absolute": "Abs"}
_OPERATORS |= {"floor": "Floor", "sqrt": "Sqrt", "exp": "Exp", "log": "Log", "tanh": "Tanh", "sin": "Sin"}
_OPERATORS |= {"take": "Gather"}
_COMPOSED: dict[str, Callable[..., str]] = {
    # What Max and Min make of NaN differs between releases of onnxruntime.
    "maximum": lambda g, a, b: g("Where", g("Or", g("Less", a, b), g("Not", g("Equal", b, b))), b, a),
    "minimum": lambda g, a, b: g("Where", g("Or", g("Less", b, a), g("Not", g("Equal", b, b))), b, a),
    "less": lambda g, a, b: g.cast(g("Less", a, b)),
    "equal": lambda g, a, b: g.cast(g("Equal", a, b)),
    "where": lambda g, truth, a, b: g("Where", g.cast(truth, bool), a, b),
    "isfinite": lambda g, a: g.cast(g("Less", g("Abs", a), np.inf)),  # NaN is less than nothing
    "concatenate": lambda g, *parts: g("Concat", *parts, axis=0),
}
_REDUCTIONS: dict[str, Callable[[Graph, str], str]] = {
    "sum": lambda g, runs: g("ReduceSum", runs, [1], keepdims=0),
    "max": lambda g, runs: g("ReduceMax", runs, axes=[1], keepdims=0),
    "argmax": lambda g, runs: g.cast(g("ArgMax", runs, axis=1, keepdims=0)),
}


def emit(g: Graph, program: Program, rows: str) -> dict[str, str]:
    """The program's outputs [n, width] for its input [n, width]."""
    names = {program.values[0]: g.transpose(rows)}
    for value in program.values[1:]:
        names[value] = _operation(g, value, names)
    return {name: g.transpose(names[value]) for name, value in program.outputs.items()}


def _operation(g: Graph, value: Value, names: dict[Value, str]) -> str:
    def operand(item: Any) -> Any:
        if isinstance(item, Value):
            return names[item]
        return g.constant(item[:, None]) if value.primitive in ELEMENTWISE else item

    primitive, operands = value.primitive, list(map(operand, value.operands))
    if primitive == "matmul":
        matrices, x = operands
        product = g("MatMul", matrices, g("Reshape", x, [len(matrices), matrices.shape[2], -1]))
        return g("Flatten", product, axis=2)
    if primitive in _REDUCTIONS:
        size = value.operands[0].width // value.width  # type: ignore[union-attr]
        return _REDUCTIONS[primitive](g, g("Reshape", operands[0], [value.width, size, -1]))
    return (
        _COMPOSED[primitive](g, *operands) if primitive in _COMPOSED else g(_OPERATORS[primitive], *operands)
    )
