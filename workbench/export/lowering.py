"""A model is lowered by having it predict one traced row."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from workbench.export.program import Program, Value
from workbench.export.tracing import Traced
from workbench.model.multi_target import AnyModel, qualified, recoded
from workbench.model.steps import OPS, PIXEL_OPS, apply_steps


def lower(model: AnyModel) -> Program:
    pixel_steps = tuple(takewhile(lambda step: OPS[step.op] in PIXEL_OPS, model.parts[0].steps))
    raw = np.zeros((1, model.schema.width))
    width = apply_steps(pixel_steps, raw).shape[1]
    row: Any = Traced(given := Value("input", (), width), np.arange(width)[None])
    outputs = {}
    for part in model.parts:
        own = recoded(row, model.schema, part.schema)
        prediction = replace(part, steps=part.steps[len(pixel_steps) :]).prediction(own)
        for name, field in vars(prediction).items():
            if field is not None:
                outputs[qualified(name, part.schema.target.name, model.schema)] = field.flat()
    return Program(pixel_steps, *_merged(given, outputs))


def _merged(row: Value, outputs: dict[str, Value]) -> tuple[tuple[Value, ...], dict[str, Value]]:
    """What the outputs need, in order. What is computed twice, as the bins of twins are, is kept once."""
    distinct: dict[object, Value] = {None: row}
    stand_ins = {row: row}

    def visit(value: Value) -> Value:
        if value not in stand_ins:
            operands = tuple(visit(item) if isinstance(item, Value) else item for item in value.operands)
            keys = (o if isinstance(o, Value) else (o.dtype, o.shape, o.tobytes()) for o in operands)
            key = (value.primitive, value.width, *keys)
            stand_ins[value] = distinct.setdefault(key, replace(value, operands=operands))
        return stand_ins[value]

    outputs = {name: visit(value) for name, value in outputs.items()}
    return tuple(distinct.values()), outputs
