"""A model is lowered by having it predict one traced row."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np

from workbench.export.program import Program, Value
from workbench.export.tracing import Traced
from workbench.model.model import Model
from workbench.model.picture_ops import PIXEL_OPS
from workbench.model.steps import OPS, apply_steps


def lower(model: Model) -> Program:
    pixel_steps = tuple(takewhile(lambda step: OPS[step.op] in PIXEL_OPS, model.steps))
    raw = np.zeros((1, model.schema.width))
    width = apply_steps(pixel_steps, raw).shape[1]
    row: Any = Traced(Value("input", (), width), np.arange(width)[None])
    ordered = {row.value: None}
    prediction = replace(model, steps=model.steps[len(pixel_steps) :]).prediction(row)
    outputs = {name: field.flat() for name, field in vars(prediction).items() if field is not None}

    def visit(value: Any) -> None:
        if isinstance(value, Value) and value not in ordered:
            for operand in value.operands:
                visit(operand)
            ordered[value] = None

    for value in outputs.values():
        visit(value)
    return Program(pixel_steps, tuple(ordered), outputs)
