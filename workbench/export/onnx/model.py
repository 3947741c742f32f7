"""A model as an ONNX graph. It computes in float64, as the model does, so that both give the same labels."""

import json
import math
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from workbench.atomic import PathLike, write_bytes
from workbench.errors import FileError
from workbench.export.onnx import picture_ops as onnx_picture_ops
from workbench.export.onnx import table_ops as onnx_table_ops
from workbench.export.onnx.graph import Graph
from workbench.model.arithmetic import read_column
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.model import Model
from workbench.model.schema import Input, Schema
from workbench.model.steps import Step
from workbench.tables.column import plain_number

EMITTERS = {emitter.__name__: emitter for emitter in onnx_table_ops.EMITTERS + onnx_picture_ops.EMITTERS}
ACTIVATIONS: dict[str, Callable[[Graph, str], str]] = {
    "identity": lambda g, z: z,
    "relu": lambda g, z: g("Max", z, 0.0),
    "tanh": lambda g, z: g("Tanh", z),
    "sin": lambda g, z: g("Sin", z),
    # onnxruntime's Sigmoid rounds small outputs to 0, which would leave a row without any class score.
    "sigmoid": lambda g, z: g("Reciprocal", g("Add", g("Exp", g("Neg", g("Clip", z, -60.0, 60.0))), 1.0)),
    "softmax": lambda g, z: g("Softmax", z, axis=1),
}
_GAPS = ("", "?", "N/A", "NaN", "null")  # ONNX has no missing string


def export_onnx(model: Model, path: PathLike) -> str:
    """Gives a note for the user if an output had to take another name."""
    schema, classes = model.schema, model.classes_
    names = [item.name for item in schema.inputs]
    if "" in names or len(set(names)) < len(names):
        raise FileError("An ONNX export needs a name of its own for each column.")
    g = Graph(names)
    raw = _raw(g, schema)
    features = _steps(g, raw, model.steps)
    outputs = g("Concat", *(_stack(g, features, stack) for stack in model.ensemble.stacks), axis=0)
    if len(classes):
        scores = _class_scores(g, outputs, model.ensemble, len(classes))
        labels = g("Gather", classes, g("ArgMax", scores, axis=1, keepdims=0))
        given = {
            "prediction": g.output("prediction", labels, classes.dtype),
            "probabilities": g.output("probabilities", scores, np.float64, len(classes)),
        }
    else:
        values = _mean(g, outputs, model.ensemble)
        for step in model.output_steps:
            values = EMITTERS[step.op](g, values, raw, **step.args)
        given = {"prediction": g.output("prediction", g("Squeeze", values, [1]), np.float64)}
    metadata = {"target": schema.target.name, "classes": classes.tolist(), "origin": dict(model.origin)}
    write_bytes(
        path, g.finish({key: json.dumps(value) for key, value in metadata.items()}).SerializeToString()
    )
    return " ".join(
        f"A column is named {usual}, so that output is named {name}."
        for usual, name in given.items()
        if name != usual
    )


def _raw(g: Graph, schema: Schema) -> str:
    if schema.picture:
        return g("Flatten", g.cast(g.input("pixels", np.uint8, *schema.picture)))
    return g("Concat", *(_column(g, item, schema.gaps) for item in schema.inputs), axis=1)


def _column(g: Graph, item: Input, marks: tuple[str, ...]) -> str:
    if item.kind == "numeric":
        values = g.input(item.name, np.float64, 1)
        for number in filter(math.isfinite, map(plain_number, marks)):
            values = g("Where", g("Equal", values, number), np.nan, values)
        return values
    # ONNX only looks texts up, so `read_column` is asked beforehand what each likely spelling means.
    keys = list(
        dict.fromkeys(chain.from_iterable(map(_spellings, item.categories + marks + _GAPS + ("0", "1"))))
    )
    codes = g(
        "LabelEncoder",
        g.input(item.name, str, 1),
        domain="ai.onnx.ml",
        keys_strings=keys,
        values_floats=read_column(item.name, keys, item.categories, marks).tolist(),
        default_float=-1.0,
    )
    return g.cast(codes)


def _spellings(label: str) -> tuple[str, ...]:
    return label, label.lower(), label.upper(), label.title(), f" {label}", f"{label}.", f"{label}.0"


def _steps(g: Graph, x: str, steps: Iterable[Step]) -> str:
    for step in steps:
        x = EMITTERS[step.op](g, x, **step.args)
    return x


def _stack(g: Graph, features: str, stack: Stack) -> str:
    """[members, outputs, n], as `arithmetic.forward` gives it."""
    z = g.transpose(_steps(g, features, stack.steps))
    functions = [stack.activation] * (len(stack.weights) - 1) + [stack.link]
    for weight, bias, function in zip(stack.weights, stack.biases, functions, strict=True):
        z = ACTIVATIONS[function](g, g("Add", g("MatMul", weight, z), bias[:, :, None]))
    return z


def _mean(g: Graph, outputs: str, ensemble: Ensemble) -> str:
    total = g("ReduceSum", g("Mul", outputs, ensemble.shares[:, None, None]), [0], keepdims=0)
    return g.transpose(total)


def _class_scores(g: Graph, outputs: str, ensemble: Ensemble, classes: int) -> str:
    """[n, classes], as `arithmetic.combine` gives it."""
    mean = _mean(g, outputs, ensemble)
    mean = g("Div", mean, g("ReduceSum", mean, [1]))
    if ensemble.rule == "mean":
        return mean
    ballots = g.cast(g("Equal", g("ArgMax", outputs, axis=1), np.arange(classes)[:, None]))
    return g("Add", g("Mul", _mean(g, ballots, ensemble), 0.9999), g("Mul", mean, 0.0001))
