"""`model.table_ops` and `model.output_ops` in ONNX, under the same names. Values are float64 [n, d]."""

from collections.abc import Callable

import numpy as np

from workbench.arrays import Array
from workbench.export.onnx.graph import Graph


def compress(g: Graph, x: str, least: Array, most: Array, low: Array, high: Array, softness: Array) -> str:
    known = _is_finite(g, x)
    x = g("Min", g("Max", g("Where", known, x, 0.0), least), most)
    inner = g("Min", g("Max", x, low), high)
    beyond = g("Sub", x, inner)
    kept = g("Mul", g("Sign", beyond), _soften(g, g("Abs", beyond), softness))
    return g("Where", known, g("Add", inner, kept), np.nan)


def encode(
    g: Graph,
    x: str,
    numeric: Array,
    fill: Array,
    centre: Array,
    scale: Array,
    flagged: Array,
    coded: Array,
    codes: Array,
) -> str:
    parts = []
    if len(numeric):
        values = g("Gather", x, numeric, axis=1)
        values = rescale(g, g("Where", _is_finite(g, values), values, fill), centre, scale)
        parts.append(g("Clip", values, -1e6, 1e6))
    if len(flagged):
        parts.append(g.cast(g("Not", _is_finite(g, g("Gather", x, flagged, axis=1)))))
    if len(coded):
        parts.append(g.cast(g("Equal", g("Gather", x, coded, axis=1), codes)))
    return g("Concat", *parts, axis=1)


def rescale(g: Graph, x: str, centre: Array, scale: Array) -> str:
    return g("Div", g("Sub", x, centre), scale)


def project(g: Graph, x: str, matrix: Array, offset: Array) -> str:
    return g("Add", g("MatMul", x, matrix), offset)


def append_max(g: Graph, x: str) -> str:
    return g("Concat", x, g("ReduceMax", x, axes=[1]), axis=1)


def ramps(g: Graph, x: str, source: Array, start: Array, width: Array, low: Array, high: Array) -> str:
    return g("Min", g("Max", rescale(g, g("Gather", x, source, axis=1), start, width), low), high)


def unscale(g: Graph, y: str, x: str, centre: float, scale: float) -> str:
    return g("Add", g("Mul", y, float(scale)), float(centre))


def add_trend(g: Graph, y: str, x: str, source: Array, side: Array, tail: Array, slope: Array) -> str:
    beyond, kept = _tail(g, x, source, side, *tail)
    return g("Add", y, g("MatMul", g("Sub", beyond, kept), (slope * side)[:, None]))


def scale_by_power(g: Graph, y: str, x: str, source: Array, tail: Array, power: Array) -> str:
    ratio = g("Div", *(g("Add", part, tail[0]) for part in _tail(g, x, source, np.ones(1), *tail)))
    return g("Mul", y, g("Exp", g("Clip", g("MatMul", g("Log", ratio), power[:, None]), -100.0, 100.0)))


def keep_sign(g: Graph, y: str, x: str, sign: float) -> str:
    return g("Max" if sign > 0 else "Min", y, 0.0)


def _tail(
    g: Graph, x: str, source: Array, side: Array, start: Array, length: Array, softness: Array
) -> tuple[str, str]:
    """How far the columns lie beyond `start`, and how much of that compression keeps."""
    beyond = g("Mul", g("Sub", g("Gather", x, source, axis=1), start), side)
    beyond = g("Max", g("Where", _is_finite(g, beyond), beyond, 0.0), 0.0)
    return beyond, _soften(g, g("Min", beyond, length), softness)


def _soften(g: Graph, length: str, softness: Array) -> str:
    return g("Mul", g("Log", g("Add", g("Div", length, softness), 1.0)), softness)


def _is_finite(g: Graph, x: str) -> str:
    return g("Less", g("Abs", x), np.inf)  # NaN is less than nothing


EMITTERS: tuple[Callable[..., str], ...] = (compress, encode, rescale, project, append_max, ramps)
EMITTERS += (unscale, add_trend, scale_by_power, keep_sign)
