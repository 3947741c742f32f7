"""A model as one Python file that needs only NumPy.

Names and labels appear only as literals, never in code or comments.
"""

import base64
import inspect
import math
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from workbench.atomic import PathLike, write_text
from workbench.export.lowering import lower
from workbench.export.python import pictures
from workbench.export.python.interface import ONE_TARGET, SEVERAL_TARGETS
from workbench.export.python.primitives import emit
from workbench.model.matching_ops import CALLED
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel, gathered
from workbench.model.readers import READERS
from workbench.model.steps import OPS
from workbench.version import __version__

_HEAD = '''\
"""A neural-network ensemble, exported by Ensemble Workbench {version}. It needs only NumPy.

predict({argument}) gives one label or value per row, and predict_proba({argument}) the scores of CLASSES.
predict_interval({argument}, level) gives a value's bounds, and flags({argument}) the rows to distrust.
{usage}
"""

from __future__ import annotations

import base64
import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

Array = np.ndarray

TARGET = {target}
CLASSES = {classes}
{threshold}{inputs}


{interface}

{reader}

def _outputs(raw):
    blocks = []
    for start in range(0, max(len(raw), 1), {block}):
        x = raw[start : start + {block}]
{pixel_steps}\
        blocks.append(_compute(x.T.astype(np.float64)))
    return {{name: np.hstack([block[name] for block in blocks]).T for name in blocks[0]}}


def _compute(x):
    """The model, on arrays with a column for each row of data. The constants end this file."""
{computation}


def _interval(found, level, factors, bounds):
    if not 0.5 <= level <= 0.99:
        raise ValueError("An interval's level is from 0.5 to 0.99.")
    reach = np.interp(level, np.linspace(0.5, 0.99, len(factors)), factors) * found["spread"]
    return np.clip(found["value"] + reach * [-1, 1], *bounds)


def _matmul(matrices, x):
    runs, outputs, inputs = matrices.shape
    return (matrices @ x.reshape(runs, inputs, -1)).reshape(runs * outputs, -1)


def _reduce(function, x, runs):
    return 1.0 * function(x.reshape(runs, len(x) // runs, -1), axis=1)


def _array(dtype, shape, text):
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape)
'''

_TABLE_USAGE = """\
`columns` is a dict or data frame that has values for each name in INPUTS; other columns are ignored.
INPUTS lists the categories of each column that has them, and for dates the order of day and month.
Dates are text or date objects. None, NaN, "" and MARKERS are missing."""
_TABLE_READER = """\
def _raw(columns):
    absent = [name for name in INPUTS if name not in columns]
    if absent:
        raise ValueError(f"The model needs these columns, which are missing: {', '.join(absent)}.")
    read = [reader(name, columns[name], INPUTS[name], MARKERS) for name, reader in zip(INPUTS, READERS)]
    if len({len(column) for column in read}) > 1:
        raise ValueError("The columns differ in length.")
    return np.stack(read, axis=1)
"""

_BLOCK_NUMBERS = 8_000_000
_WIDTH = 100


def export_python(model: AnyModel, path: PathLike) -> None:
    schema, program = model.schema, lower(model)
    lines, arrays = emit(program)
    steps = {f"STEP{index}": step for index, step in enumerate(program.pixel_steps)}
    names = [target.name for target in schema.targets]
    constants = gathered({part.schema.target.name: _constants(part) for part in model.parts})
    classes = constants.pop("CLASSES")
    constants |= {name: step.args for name, step in steps.items()} | arrays
    argument = "pixels" if schema.picture else "columns"
    functions = list(dict.fromkeys(OPS[step.op] for step in steps.values()))
    ending = ""
    if schema.picture:
        part, width = model.parts[0], _BLOCK_NUMBERS  # one at a time, as the model does
        inputs = f"PICTURE = {schema.picture}\nTHRESHOLD = {part.open_set and part.match_threshold}"
        inputs += f"  # {part.open_set.describe(part.match_threshold)}" if part.open_set else ""
        functions += CALLED
    else:
        columns = {i.name: i.detail for i in schema.inputs}
        inputs, width = (
            f"INPUTS = {_literal(columns)}\nMARKERS = {_literal(schema.marker_list)}",
            len(columns),
        )
        readers = [READERS[item.kind] for item in schema.inputs]
        functions += dict.fromkeys(f for reader in readers for f in (reader.read, *reader.calls))
        ending = f"READERS = {_bracketed('[]', [reader.read.__name__ for reader in readers])}\n"
    head = _HEAD.format(
        version=__version__,
        argument=argument,
        interface=(SEVERAL_TARGETS if len(names) > 1 else ONE_TARGET).format(argument=argument),
        usage=pictures.USAGE + pictures.PEOPLE_USAGE * bool(model.parts[0].open_set)
        if schema.picture
        else _TABLE_USAGE,
        reader=pictures.reader() if schema.picture else _TABLE_READER,
        target=_literal(names if len(names) > 1 else names[0]),
        classes=_literal(classes),
        threshold="".join(
            _threshold(part, f"CLASSES[TARGET[{at}]]" if len(names) > 1 else "CLASSES")
            for at, part in enumerate(model.parts)
        ),
        inputs=inputs,
        block=max(1, _BLOCK_NUMBERS // (sum(value.width for value in program.values) + 4 * width)),
        pixel_steps="".join(f"        x = {step.op}(x, **{name})\n" for name, step in steps.items()),
        computation=textwrap.indent("\n".join(lines), "    "),
    )
    tail = "".join(f"{name} = {_literal(value)}\n" for name, value in constants.items())
    write_text(
        path,
        "\n\n".join([head, *map(inspect.getsource, functions), ending + tail])
        + pictures.SCRIPT * bool(schema.picture),
    )


def _constants(model: Model) -> dict[str, Any]:
    sign = next((step.args["sign"] for step in model.output_steps if "sign" in step.args), 0)
    return {
        "CLASSES": model.schema.target.classes,
        "ORIGIN": model.origin,
        "CARD": model.card,
        "NO_INTERVAL": model.no_interval,
        "FACTORS": model.interval and model.interval.factors,
        "BOUNDS": (0.0 if sign == 1 else -math.inf, 0.0 if sign == -1 else math.inf),
    }


def _threshold(model: Model, classes: str) -> str:
    if model.threshold is None:
        return ""
    label = f"{classes}[{model.threshold.positive}]"
    return f"# The label is {label} wherever its score is at least {model.threshold.probability}.\n"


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
