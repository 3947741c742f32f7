"""`model.picture_ops.PIXEL_OPS` in ONNX, under the same names. Values are float64 [n, d]."""

from collections.abc import Callable

import numpy as np

from workbench.arrays import Array
from workbench.export.onnx.graph import Graph

_END = np.iinfo(np.int64).max


def append_summary(g: Graph, x: str, kernel: Array, places: Array, heads: int, **layers: Array) -> str:
    def norm(z: str) -> str:
        z = g("Sub", z, g("ReduceMean", z, axes=[2]))
        return g("Div", z, g("Sqrt", g("Add", g("ReduceMean", g("Mul", z, z), axes=[2]), 1e-6)))

    def linear(z: str, matrix: Array) -> str:
        return g("Add", g("MatMul", z, matrix[:-1]), matrix[-1])

    def by_head(z: str, matrix: Array, *order: int) -> str:
        return g("Transpose", g("Reshape", linear(z, matrix), [0, 0, heads, -1]), perm=order)

    side, (rows, columns, width) = len(kernel), places.shape
    patches = g("Transpose", g("Reshape", x, [0, rows, side, columns, -1]), perm=[0, 1, 3, 2, 4])
    z = g("MatMul", g("Reshape", patches, [0, rows * columns, -1]), kernel.reshape(-1, width))
    z = g("Add", g("Pad", z, [0, 1, 0, 0, 0, 0]), np.vstack([layers["first"], places.reshape(-1, width)]))
    for layer, attend in enumerate(layers["attend"]):
        (query, key, value), normed = np.hsplit(attend, 3), norm(z)
        shares = g("MatMul", by_head(normed, query, 0, 2, 1, 3), by_head(normed, key, 0, 2, 3, 1))
        shares = g("Softmax", g("Mul", shares, (width // heads) ** -0.5), axis=3)
        mixed = g("Transpose", g("MatMul", shares, by_head(normed, value, 0, 2, 1, 3)), perm=[0, 2, 1, 3])
        z = g("Add", z, linear(g("Reshape", mixed, [0, 0, -1]), layers["merge"][layer]))
        wide = linear(norm(z), layers["widen"][layer])
        gate = g("Tanh", g("Mul", wide, g("Add", g("Mul", g("Mul", wide, wide), 0.03567741), 0.79788456)))
        wide = g("Mul", wide, g("Mul", g("Add", gate, 1.0), 0.5))
        z = g("Add", z, linear(wide, layers["narrow"][layer]))
    z = g("Add", g("Mul", norm(z), layers["final"][0]), layers["final"][1])
    others = g("ReduceMean", _columns(g, z, 1, _END), axes=[1], keepdims=0)
    return g("Concat", x, g("Flatten", _columns(g, z, 0, 1)), others, axis=1)


def compress_light(g: Graph, x: str, pixels: int, colours: int) -> str:
    picture = g("Reshape", _columns(g, x, 0, pixels * colours), [0, pixels, colours])
    grey = g("Div", g("ReduceMean", picture, axes=[2], keepdims=0), 255.0)
    return g("Concat", g("Sqrt", grey), _columns(g, x, pixels * colours, _END), axis=1)


def append_hog(
    g: Graph, x: str, down: Array, across: Array, directions: Array, cells_down: Array, cells_across: Array
) -> str:
    # Taking differences is linear, so it is folded into the matrices that shrink the picture.
    rightwards = _resampled(g, x, down[1:-1], across[2:] - across[:-2])
    downwards = _resampled(g, x, down[2:] - down[:-2], across[1:-1])
    slopes = g("Concat", *(g("Reshape", part, [0, 1, -1]) for part in (rightwards, downwards)), axis=1)
    slopes = g("Div", slopes, g("Pow", g("Add", g("ReduceSumSquare", slopes, axes=[1]), 1e-12), 7 / 16))
    votes = g("Max", g("MatMul", directions, slopes), 1e-3)
    for _ in range(3):
        votes = g("Mul", votes, votes)
    votes = g("Reshape", votes, [0, 0, len(down) - 2, len(across) - 2])
    cells = g("MatMul", cells_down, g("MatMul", votes, cells_across.T))
    energy = g("ReduceSum", cells, [1])
    cells = g("Div", cells, g("Add", g("Add", energy, g("ReduceMean", energy, axes=[2, 3])), 1e-9))
    cells = g("Flatten", cells)
    return g("Concat", x, g("Sqrt", g("Div", cells, g("Add", g("ReduceSum", cells, [1]), 1e-6))), axis=1)


def shrink(g: Graph, x: str, down: Array, across: Array) -> str:
    small = g("Flatten", _resampled(g, x, down, across))
    small = g("Div", small, g("Add", g("ReduceMean", small, axes=[1]), 1e-6))
    return g("Concat", small, _columns(g, x, down.shape[1] * across.shape[1], _END), axis=1)


def _columns(g: Graph, x: str, start: int, end: int) -> str:
    return g("Slice", x, [start], [end], [1])


def _resampled(g: Graph, x: str, down: Array, across: Array) -> str:
    height, width = down.shape[1], across.shape[1]
    picture = g("Reshape", _columns(g, x, 0, height * width), [0, height, width])
    return g("MatMul", down, g("MatMul", picture, across.T))


EMITTERS: dict[str, Callable[..., str]] = {
    emitter.__name__: emitter for emitter in (append_summary, compress_light, append_hog, shrink)
}
