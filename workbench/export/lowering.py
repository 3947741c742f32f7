"""A model is lowered by having it predict one traced row."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from workbench.export.program import Program, Value
from workbench.export.tracing import Traced
from workbench.model.multi_target import AnyModel, qualified, recoded
from workbench.model.picture_ops import PIXEL_OPS
from workbench.model.steps import OPS, apply_steps


def lower(model: AnyModel) -> Program:
    pixel_steps = tuple(takewhile(lambda step: OPS[step.op] in PIXEL_OPS, model.parts[0].steps))
    raw = np.zeros((1, model.schema.width))
    width = apply_steps(pixel_steps, raw).shape[1]
    row: Any = Traced(Value("input", (), width), np.arange(width)[None])
    ordered = {row.value: None}
    outputs = {}
    for part in model.parts:
        own = recoded(row, model.schema, part.schema)
        prediction = replace(part, steps=part.steps[len(pixel_steps) :]).prediction(own)
        for name, field in vars(prediction).items():
            if field is not None:
                outputs[qualified(name, part.schema.target.name, model.schema)] = field.flat()

    def visit(value: Any) -> None:
        if isinstance(value, Value) and value not in ordered:
            for operand in value.operands:
                visit(operand)
            ordered[value] = None

    for value in outputs.values():
        visit(value)
    return Program(pixel_steps, tuple(ordered), outputs)
