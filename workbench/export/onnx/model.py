"""A model as an ONNX graph. It computes in float64, as the model does, so that both give the same labels."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.atomic import PathLike, write_bytes
from workbench.errors import FileError
from workbench.export.lowering import lower
from workbench.export.onnx.graph import Graph
from workbench.export.onnx.picture_ops import EMITTERS
from workbench.export.onnx.primitives import emit
from workbench.export.onnx.resizing import stretched
from workbench.export.spellings import category_codes
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel, gathered
from workbench.model.schema import Input, Schema
from workbench.model.steps import Step
from workbench.model.uncertainty import LEVELS
from workbench.tables.column import plain_number


def export_onnx(model: AnyModel, path: PathLike) -> str:
    """Gives a note for the user if an output had to take another name."""
    schema = model.schema
    names = [item.name for item in schema.inputs]
    if "" in names or len(set(names)) < len(names):
        raise FileError("An ONNX export needs a name of its own for each column.")
    g, program, given = Graph(names), lower(model), {}
    rows = _described(g, schema.picture, program.pixel_steps) if schema.picture else _raw(g, schema)
    labels = {part.schema.target.name: part.classes_ for part in model.parts}
    for key, result in emit(g, program, rows).items():
        field, _, target = key.removesuffix(")").partition("(")
        name, width = re.sub("^value", "prediction", key), program.outputs[key].width
        classes = labels[target or schema.target.name]
        if width > 1:
            given[name] = g.output(name, result, np.float64, width)
        elif field == "value" and len(classes):
            chosen = g("Gather", classes, g.cast(g("Squeeze", result, [1]), np.int64))
            given[name] = g.output(name, chosen, classes.dtype)
        elif field in ("outside", "unfamiliar", "confident"):
            given[name] = g.output(name, g.cast(g("Squeeze", result, [1]), bool), bool)
        else:
            given[name] = g.output(name, g("Squeeze", result, [1]), np.float64)
    metadata = {"target": list(labels) if len(labels) > 1 else schema.target.name}
    metadata |= gathered({part.schema.target.name: _metadata(part) for part in model.parts})
    if dates := [item.name for item in schema.inputs if item.kind == "date"]:
        metadata["days since 1970"] = dates
    write_bytes(
        path, g.finish({key: json.dumps(value) for key, value in metadata.items()}).SerializeToString()
    )
    return " ".join(
        f"A column is named {usual}, so that output is named {name}."
        for usual, name in given.items()
        if name != usual
    )


def _metadata(model: Model) -> dict[str, Any]:
    classes = model.classes_.tolist()
    metadata: dict[str, Any] = {"classes": classes, "origin": dict(model.origin), "card": dict(model.card)}
    if model.interval:
        factors = dict(zip(LEVELS.round(2).tolist(), model.interval.factors.tolist(), strict=True))
        metadata |= {"level": model.interval.level, "factors": factors}
    if threshold := model.threshold:
        metadata["threshold"] = [classes[threshold.positive], threshold.probability]
    if test := model.open_set:
        metadata |= {
            "similarity threshold": model.match_threshold,
            "strangers": None if test.no_rate else test.rate,
        }
    return metadata


def _described(g: Graph, shape: tuple[int, ...], steps: Sequence[Step]) -> str:
    def describe(picture: str) -> str:
        rows = stretched(g, picture, shape)
        for step in steps:
            rows = EMITTERS[step.op](g, rows, **step.args)
        return g("Reshape", rows, [-1])

    return g.each(g.input("pixels", np.uint8, "height", "width", *shape[2:]), np.uint8, describe)


def _raw(g: Graph, schema: Schema) -> str:
    return g("Concat", *(_column(g, item, schema.marker_list) for item in schema.inputs), axis=1)


def _column(g: Graph, item: Input, markers: tuple[str, ...]) -> str:
    if item.kind != "categorical":
        values = g.input(item.name, np.float64, 1)
        for number in filter(math.isfinite, map(plain_number, markers)):
            values = g("Where", g("Equal", values, number), np.nan, values)
        return values
    known = category_codes(item, markers)
    codes = g(
        "LabelEncoder",
        g.input(item.name, str, 1),
        domain="ai.onnx.ml",
        keys_strings=list(known),
        values_floats=list(known.values()),
        default_float=-1.0,
    )
    return g.cast(codes)
