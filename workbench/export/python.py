"""A model as one Python file that needs only NumPy.

The arithmetic is the model's own source. Names and labels appear only as literals, never in code or comments.
"""

import base64
import inspect
import math
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from workbench.atomic import PathLike, write_text
from workbench.model import arithmetic
from workbench.model.model import Model
from workbench.model.steps import OPS, OUTPUT_OPS
from workbench.storage.model_file import model_content
from workbench.version import __version__

_HEAD = '''\
"""A neural-network ensemble, exported by Ensemble Workbench {version}. It needs only NumPy.

predict({argument}) gives one label or value per row, and predict_proba({argument}) the scores of CLASSES.
{usage}
"""

from __future__ import annotations

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

Array = np.ndarray

TARGET = {target}
CLASSES = {classes}
{inputs}


def predict({argument}):
    scores = _scores(_raw({argument}))
    return np.array(CLASSES)[scores.argmax(axis=1)] if CLASSES else scores[:, 0]


def predict_proba({argument}):
    if not CLASSES:
        raise ValueError("This model predicts a value, so it has no class probabilities.")
    return _scores(_raw({argument}))


{reader}

def _scores(raw):
    blocks = []
    for start in range(0, max(len(raw), 1), {block}):
        rows = raw[start : start + {block}]
        x = _apply(STEPS, rows)
        outputs = [
            forward(_apply(s["steps"], x), s["weights"], s["biases"], s["activation"], s["link"])
            for s in ENSEMBLE["stacks"]
        ]
        y = combine(np.concatenate(outputs), ENSEMBLE["shares"], ENSEMBLE["rule"]).T
        for step in OUTPUT_STEPS:
            y = OPS[step["op"]](y, rows, **step["args"])
        blocks.append(y.T)
    return np.concatenate(blocks)


def _apply(steps, x):
    for step in steps:
        x = OPS[step["op"]](x, **step["args"])
    return x.astype(np.float64, copy=False)


def _array(dtype, shape, text):
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape)
'''

_TABLE_USAGE = """\
`columns` is a dict or data frame that has values for each name in INPUTS; other columns are ignored.
INPUTS lists the categories of each column that has them. None, NaN, "" and MARKS are gaps."""
_TABLE_READER = """\
def _raw(columns):
    absent = [name for name in INPUTS if name not in columns]
    if absent:
        raise ValueError(f"The model needs these columns, which are missing: {', '.join(absent)}.")
    read = [read_column(name, columns[name], categories, MARKS) for name, categories in INPUTS.items()]
    if len({len(column) for column in read}) > 1:
        raise ValueError("The columns differ in length.")
    return np.stack(read, axis=1)
"""

_PICTURE_USAGE = "`pixels` is an array [n, *PICTURE] of values from 0 to 255."
_PICTURE_READER = """\
def _raw(pixels):
    pixels = np.asarray(pixels)
    if pixels.shape[1:] != PICTURE:
        raise ValueError(f"The model takes pictures of shape {PICTURE}, not {pixels.shape[1:]}.")
    return pixels.reshape(len(pixels), np.prod(PICTURE))
"""

_BLOCK_NUMBERS = 2_000_000
_WIDTH = 100


def export_python(model: Model, path: PathLike) -> None:
    schema = model.schema
    steps = model.steps + model.output_steps
    steps += tuple(step for stack in model.ensemble.stacks for step in stack.steps)
    ops = sorted({step.op for step in steps})
    functions: list[Callable[..., Any]] = [
        *((OPS | OUTPUT_OPS)[op] for op in ops),
        arithmetic.activate,
        arithmetic.forward,
        arithmetic.combine,
    ]
    if schema.picture:
        inputs, width = f"PICTURE = {schema.picture}", math.prod(schema.picture)
    else:
        columns = {i.name: i.categories if i.kind == "categorical" else None for i in schema.inputs}
        inputs, width = f"INPUTS = {_literal(columns)}\nMARKS = {_literal(schema.gaps)}", len(columns)
        functions.insert(0, arithmetic.read_column)
    head = _HEAD.format(
        version=__version__,
        argument="pixels" if schema.picture else "columns",
        usage=_PICTURE_USAGE if schema.picture else _TABLE_USAGE,
        reader=_PICTURE_READER if schema.picture else _TABLE_READER,
        target=_literal(schema.target.name),
        classes=_literal(schema.target.classes),
        inputs=inputs,
        block=max(1, _BLOCK_NUMBERS // (model.ensemble.nodes + width)),
    )
    content = model_content(model)
    constants = ["OPS = {" + ", ".join(f"{op!r}: {op}" for op in ops) + "}\n"]
    constants += [
        f"{key.upper()} = {_literal(content[key])}\n"
        for key in ("origin", "steps", "ensemble", "output_steps")
    ]
    write_text(path, "\n\n".join([head, *map(inspect.getsource, functions), "".join(constants)]))


def _literal(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray):
        text = base64.b64encode(value.tobytes()).decode()
        lines = "\n".join(text[start : start + _WIDTH] for start in range(0, len(text), _WIDTH))
        return f'_array("{value.dtype.str}", {value.shape}, """\n{lines}""")'
    if isinstance(value, Mapping):
        return _bracketed("{}", [f"{_literal(key)}: {_literal(item)}" for key, item in value.items()])
    if isinstance(value, list | tuple):
        return _bracketed("[]", list(map(_literal, value)))
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def _bracketed(brackets: str, items: list[str]) -> str:
    inside = ", ".join(items)
    if len(inside) > _WIDTH or "\n" in inside:
        inside = "\n" + textwrap.indent("".join(f"{item},\n" for item in items), "    ")
    return brackets[0] + inside + brackets[1]
