"""The primitives of `export.program` as NumPy source. Values are float64 [width, n]."""

import math
from collections import Counter

from workbench.arrays import Array
from workbench.export.program import ELEMENTWISE, Program, Value

_FORMS = {"add": "({} + {})", "subtract": "({} - {})", "multiply": "({} * {})", "divide": "({} / {})"}
_FORMS |= {"less": "(1.0 * ({} < {}))", "equal": "(1.0 * ({} == {}))", "isfinite": "(1.0 * np.isfinite({}))"}
_FORMS |= {"take": "{}[{}]", "matmul": "_matmul({}, {})"}
_FORMS |= {name: f"_reduce(np.{name}, {{}}, {{width}})" for name in ("sum", "max", "argmax")}
_LONGEST_TERM = 40  # characters; a longer one gets a line of its own


def emit(program: Program) -> tuple[list[str], dict[str, Array]]:
    """The lines of a function from `x` to the outputs by name, and the constants that they name."""
    uses = Counter(id(item) for value in program.values for item in value.operands)
    terms, lines, source = {program.values[0]: "x"}, [], ""
    constants: dict[str, Array] = {}

    def term(item: Value | Array, elementwise: bool) -> str:
        if isinstance(item, Value):
            return terms[item]
        if elementwise and item.size == 1 and math.isfinite(item.item()):
            return repr(item.item())
        constants[name := f"C{len(constants)}"] = item[:, None] if elementwise else item
        return name

    for value in program.values[1:]:
        operands = [term(item, value.primitive in ELEMENTWISE) for item in value.operands]
        if value.primitive in _FORMS:
            text = _FORMS[value.primitive].format(*operands, width=value.width)
        else:
            listed = ", ".join(operands)
            text = f"np.{value.primitive}({listed if value.primitive in ELEMENTWISE else f'[{listed}]'})"
        terms[value] = text
        if uses[id(value)] != 1 or len(text) > _LONGEST_TERM or value.primitive == "matmul":
            if value.source != source:
                source = value.source
                lines.append(f"# {source}")
            terms[value] = f"v{len(lines)}"
            bare = text[1:-1] if _FORMS.get(value.primitive, "").startswith("(") else text
            lines.append(f"{terms[value]} = {bare}")
    outputs = ", ".join(f"{name!r}: {terms[value]}" for name, value in program.outputs.items())
    return [*lines, f"return {{{outputs}}}"], constants
