"""`model.resizing.stretched` in ONNX, for a picture whose size is known only when the graph runs."""

from typing import Any

import numpy as np

from workbench.export.onnx.graph import Graph
from workbench.model.resizing import REDUCING_GAP, WORKING_SIDE


def stretched(g: Graph, picture: str, shape: tuple[int, ...]) -> str:
    """One picture, [h, w] or [h, w, 3] as `shape` is, to a row [1, pixels]."""
    planes = g.cast(
        g("Transpose", picture, perm=[2, 0, 1]) if len(shape) == 3 else g("Unsqueeze", picture, [0])
    )
    sides = g.cast(g("Shape", planes, start=1))
    longest = g("ReduceMax", sides, keepdims=0)
    wanted = g("Max", g("Round", g("Mul", sides, g("Min", g("Div", float(WORKING_SIDE), longest), 1.0))), 1.0)
    factors = g("Max", g("Floor", g("Div", g("Div", sides, wanted), float(REDUCING_GAP))), 1.0)
    extents = g("Div", sides, factors)
    reduced = g("Ceil", extents)
    boxes = []
    for axis in (0, 1):
        box = g("Floor", g("Div", _counting(g, sides, axis), g("Gather", factors, axis)))
        offsets = g("Abs", g("Sub", box, g("Unsqueeze", _counting(g, reduced, axis), [1])))
        boxes.append(g.cast(g("Less", offsets, 0.5)))
    counts = g("Mul", g("ReduceSum", boxes[0], [1]), g("ReduceSum", boxes[1], [1], keepdims=0))
    sums = g("Add", g("MatMul", boxes[0], _across(g, planes, boxes[1])), g("Floor", g("Div", counts, 2.0)))
    planes = g("Floor", g("Div", g("Mul", sums, g("Floor", g("Div", 2.0**24, counts))), 2.0**24))
    planes = _resampled(g, planes, wanted, reduced, g.cast(g.cast(extents, np.float32)))
    planes = _resampled(g, planes, np.array(shape[:2], float), wanted, wanted)
    return g("Reshape", g("Transpose", planes, perm=[1, 2, 0]), [1, -1])


def _resampled(g: Graph, planes: str, wanted: Any, sizes: str, extents: str) -> str:
    filters = []
    for axis in (0, 1):
        scale = g("Gather", g("Div", extents, wanted), axis)
        centres = g("Unsqueeze", g("Mul", g("Add", _counting(g, wanted, axis), 0.5), scale), [1])
        distances = g("Abs", g("Sub", g("Add", _counting(g, sizes, axis), 0.5), centres))
        weights = g("Max", g("Sub", 1.0, g("Div", distances, g("Max", scale, 1.0))), 0.0)
        weights = g("Mul", g("Div", weights, g("ReduceSum", weights, [1])), 2.0**22)
        filters.append(g("Div", _rounded(g, weights), 2.0**22))
    return _rounded(g, g("MatMul", filters[0], _rounded(g, _across(g, planes, filters[1]))))


def _across(g: Graph, planes: str, matrix: str) -> str:
    # Flatten keeps older runtimes from fusing the other two into an operator that they lack in float64.
    return g("MatMul", planes, g("Flatten", g.transpose(matrix)))


def _counting(g: Graph, counts: Any, axis: int) -> str:
    return g("Range", 0.0, g("Gather", counts, axis), 1.0)


def _rounded(g: Graph, values: str) -> str:
    return g("Floor", g("Add", values, 0.5))
