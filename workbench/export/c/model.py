"""A table model as one C99 file that needs only math.h. Names and labels appear only in its head comment."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from workbench.atomic import PathLike, write_text
from workbench.export.c.primitives import HELPERS, Code, literal
from workbench.export.lowering import lower
from workbench.export.results import MAKER, Result, description, results
from workbench.model.multi_target import AnyModel
from workbench.model.schema import Input, Schema
from workbench.tables.column import plain_number
from workbench.version import __version__

_BODY = """\
#include <math.h>

#ifdef __FAST_MATH__
#error "Compile this file without -ffast-math, which cannot tell a missing value."
#endif

#define {upper}_INPUTS {inputs}
#define {upper}_OUTPUTS {outputs}

#ifdef __cplusplus
extern "C"
#endif
void @_predict(const double *inputs, double *outputs);

{definitions}

void @_predict(const double *inputs, double *outputs)
{{
{statements}
}}
"""
_MEANINGS = {
    "low": "the interval's lower end",
    "high": "the interval's upper end",
    "probabilities": "that class's probability",
    "outside": "1 if a number is outside its training range or a category is unseen, otherwise 0",
    "unfamiliar": "1 if the combination of inputs is unlike any in training, otherwise 0",
}


def export_c(model: AnyModel, path: PathLike) -> str:
    """Gives a note if the function cannot be named just as the file is."""
    schema, program, name = model.schema, lower(model), _identifier(Path(path).stem)
    code, outputs = Code(program), list(results(model, program))
    statements = [f"double w[{code.size}] = {{0}};", *_reading(schema), *code.lines, "/* the results */"]
    statements += [f"outputs[{i}] = w[{code.places[r.value] + r.element}];" for i, r in enumerate(outputs)]
    text = textwrap.indent("\n".join(statements), "    ")
    body = _BODY.format(
        upper=name.upper(),
        inputs=schema.width,
        outputs=len(outputs),
        definitions="\n".join([*(HELPERS[key] for key in HELPERS if key in text), *code.definitions()]),
        statements=text,
    )
    head = [f"A neural-network ensemble, {MAKER} {__version__}.", ""]
    head += [line for part in model.parts for text in description(part) for line in textwrap.wrap(text, 100)]
    head += ["", f"    void {name}_predict(const double *inputs, double *outputs);", ""]
    head += [f"It reads {schema.width} inputs and writes {len(outputs)} outputs. A missing input is NAN."]
    head += [f"It keeps no state, and takes about {8 * code.size:,} bytes of stack. Link with -lm.", ""]
    head += [line for j, item in enumerate(schema.inputs) for line in _input_lines(j, item)] + [""]
    head += [line for i, result in enumerate(outputs) for line in _output_lines(i, result)]
    comment = "\n * ".join(map(_inert, head)).replace(" \n", "\n")
    write_text(path, f"/* {comment}\n */\n\n{body.replace('@', name)}")
    return f"It defines {name}_predict." * (name != Path(path).stem)


def _identifier(stem: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", stem) if not unicodedata.combining(c))
    name = re.sub("[^A-Za-z0-9_]+", "_", plain).strip("_")
    return name if name[:1].isalpha() else f"model_{name}".rstrip("_")


def _reading(schema: Schema) -> Iterator[str]:
    yield f"for (long i = 0; i < {schema.width}; i++) w[i] = inputs[i];"
    markers = list(filter(math.isfinite, map(plain_number, schema.marker_list)))
    for j, item in enumerate(schema.inputs):
        if item.kind == "categorical":
            unseen = f"w[{j}] < 0 || w[{j}] >= {len(item.categories)} || w[{j}] > floor(w[{j}])"
            yield f"if ({unseen}) w[{j}] = -1;"
        elif item.kind == "numeric" and markers:
            yield f"if ({' || '.join(f'w[{j}] == {literal(number)}' for number in markers)}) w[{j}] = NAN;"


def _input_lines(j: int, item: Input) -> Iterator[str]:
    if item.kind == "categorical":
        meaning = "the index of one of these categories, or -1 for any other"
    elif item.kind == "date":
        meaning = "the fraction of the day gone" if item.form == "time" else "days since 1970-01-01 00:00"
    else:
        meaning = (
            f"a number{f' in {item.unit}' * bool(item.unit)}, from {item.low:.12g} to {item.high:.12g} "
            "in training"
        )
    yield f'inputs[{j}]  "{item.name}": {meaning}'
    yield from (f'    {code}  "{label}"' for code, label in enumerate(item.categories))


def _output_lines(i: int, result: Result) -> Iterator[str]:
    labels = result.part.schema.target.labels * (result.field == "value")
    meaning = _MEANINGS.get(result.field, "the index of one of these classes" if labels else "the value")
    yield f"outputs[{i}]  {result.name}: {meaning}"
    yield from (f'    {code}  "{label}"' for code, label in enumerate(labels))


def _inert(line: str) -> str:
    """Nothing in it ends or opens a comment, joins the next line to it, or is a trigraph."""
    line = "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in line)
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", r"\\", line) + "." * line.rstrip().endswith(
        "\\"
    )
