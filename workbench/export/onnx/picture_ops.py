"""`model.steps.PIXEL_OPS` in ONNX, under the same names. Values are float64 [n, d]."""

from collections.abc import Callable
from typing import Any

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


def append_colours(
    g: Graph, x: str, down: Array, across: Array, colours: int, levels: Array, cells: Array
) -> str:
    height, width, count = down.shape[1], across.shape[1], len(levels)
    planes = g("Reshape", _columns(g, x, 0, height * width * colours), [0, height, width, colours])
    planes = _filtered(g, g("Div", g("Transpose", planes, perm=[0, 3, 1, 2]), 255.0), down, across)
    planes = g("Gather", g("Reshape", planes, [0, 0, -1]), np.arange(3) % colours, axis=1)
    distances = g("Abs", g("Sub", g("Unsqueeze", planes, [2]), levels[:, None]))
    shares = g("Max", g("Sub", 1.0, g("Mul", distances, count - 1.0)), 0.0)
    red, green, blue = (
        g("Gather", g("Gather", shares, plane, axis=1), bins, axis=1)
        for plane, bins in enumerate(np.mgrid[:count, :count, :count].reshape(3, -1))
    )
    histogram = g("ReduceMean", g("Mul", g("Mul", red, green), blue), axes=[2], keepdims=0)
    chromaticity = g("Div", g("Add", planes, 0.03), g("Add", g("ReduceMean", planes, axes=[1]), 0.03))
    means = (g("Flatten", g("MatMul", each, cells)) for each in (planes, chromaticity))
    return g("Concat", x, g("Sqrt", g("Add", histogram, 1e-4)), *means, axis=1)


def append_hog(g: Graph, x: str, down: Array, across: Array, **hog: Array) -> str:
    return g("Concat", x, _histograms(g, _resampled(g, x, down, across), **hog), axis=1)


def append_relief(g: Graph, x: str, down: Array, across: Array, **hog: Array) -> str:
    relief = g("Sub", *(_resampled(g, x, *pair) for pair in zip(down, across, strict=True)))
    return g("Concat", x, _histograms(g, relief, **hog), axis=1)


def _histograms(g: Graph, picture: str, directions: Array, cells_down: Array, cells_across: Array) -> str:
    def part(top: int, left: int) -> str:
        return g("Slice", picture, [top, left], [top + height, left + width], [1, 2])

    height, width = cells_down.shape[1], cells_across.shape[1]
    rightwards, downwards = g("Sub", part(1, 2), part(1, 0)), g("Sub", part(2, 1), part(0, 1))
    slopes = g("Concat", *(g("Reshape", each, [0, 1, -1]) for each in (rightwards, downwards)), axis=1)
    slopes = g("Div", slopes, g("Pow", g("Add", g("ReduceSumSquare", slopes, axes=[1]), 1e-12), 7 / 16))
    votes = g("Max", g("MatMul", directions, slopes), 1e-3)
    for _ in range(3):
        votes = g("Mul", votes, votes)
    votes = g("Reshape", votes, [0, 0, height, width])
    cells = g("MatMul", cells_down, g("MatMul", votes, cells_across.T))
    energy = g("ReduceSum", cells, [1])
    cells = g("Div", cells, g("Add", g("Add", energy, g("ReduceMean", energy, axes=[2, 3])), 1e-9))
    cells = g("Flatten", cells)
    return g("Sqrt", g("Div", cells, g("Add", g("ReduceSum", cells, [1]), 1e-6)))


def shrink(g: Graph, x: str, down: Array, across: Array) -> str:
    small = g("Flatten", _resampled(g, x, down, across))
    small = g("Div", small, g("Add", g("ReduceMean", small, axes=[1]), 1e-6))
    return g("Concat", small, _columns(g, x, down.shape[1] * across.shape[1], _END), axis=1)


def decompose(g: Graph, x: str, real: Array, imaginary: Array, unmixing: Array) -> str:
    picture = _columns(g, x, 0, len(real))
    parts = [g("MatMul", picture, basis) for basis in (real, imaginary)]
    magnitudes = g("Sqrt", g("Add", *(g("Mul", part, part) for part in parts)))
    return g("Concat", magnitudes, g("MatMul", picture, unmixing), _columns(g, x, len(real), _END), axis=1)


def aligned_views(
    g: Graph,
    x: str,
    down: Array,
    across: Array,
    starts: Array,
    cascade: Array,
    usual: Array,
    around: Array,
    spare: int,
    **features: Any,
) -> str:
    """Of a single picture, so that the poses are [views, 2, 3]."""

    def composed(poses: Any, changes: Any) -> str:
        return g(
            "Add", g("MatMul", g("Slice", poses, [0], [2], [2]), changes), g("Mul", poses, [0.0, 0.0, 1.0])
        )

    shape, seen = (down.shape[1], across.shape[1]), (features.pop("height"), features.pop("width"))
    small, poses = _resampled(g, x, down, across), g.constant(starts)

    def described(poses: str) -> str:
        return _histograms(g, _sampled(g, small, (len(down), len(across)), poses, seen), **features)

    for stage in cascade:
        changes = g("Add", g("MatMul", described(poses), stage[:-1]), stage[-1])
        poses = composed(poses, g("Reshape", changes, [0, 2, 3]))
    likeness, ranked = g("MatMul", described(poses), usual), []
    for _ in range(1 + spare):
        best = g("ArgMax", likeness, axis=0)
        likeness = g("Where", g("Equal", best, np.arange(len(starts))), -1.0, likeness)
        ranked.append(g("Gather", poses, best, axis=0))
    poses = g("Concat", composed(ranked[0], around), *ranked[1:], axis=0)
    rest = g("Tile", _columns(g, x, shape[0] * shape[1], _END), [len(around) + spare, 1])
    return g("Concat", g("Flatten", _sampled(g, x, shape, poses, shape)), rest, g("Flatten", poses), axis=1)


def _sampled(g: Graph, picture: str, given: tuple[int, int], poses: str, wanted: tuple[int, int]) -> str:
    """ONNX's own GridSample has no float64 in older runtimes."""
    down, across = (np.indices(wanted).reshape(2, -1) * 2 + 1) / np.array(wanted)[:, None] - 1
    sides = np.array(given[::-1], float)[:, None]
    places = g("MatMul", poses, np.array([across, down, np.ones(len(down))]))
    places = g("Min", g("Max", g("Sub", g("Mul", g("Add", places, 1.0), sides / 2), 0.5), 0.0), sides - 1.001)
    corners = g("Floor", places)
    x, y = (g("Gather", g("Sub", places, corners), axis, axis=1) for axis in (0, 1))
    at = g.cast(g("ReduceSum", g("Mul", corners, [[1.0], [float(given[1])]]), [1], keepdims=0), np.int64)
    pixels = g("Reshape", picture, [-1])

    def between(first: str, second: str, share: str) -> str:
        return g("Add", first, g("Mul", g("Sub", second, first), share))

    a, b, c, d = (g("Gather", pixels, g("Add", at, step)) for step in (0, 1, given[1], given[1] + 1))
    return g("Reshape", between(between(a, b, x), between(c, d, x), y), [0, *wanted])


def hide_unseen(g: Graph, x: str, pose: int, places: Array, usual: Array) -> str:
    reached = g("MatMul", g("Reshape", _columns(g, x, pose, pose + 6), [0, 2, 3]), places)
    seen = g("Min", g("Max", g("Sub", 4.5, g("Mul", g("Abs", reached), 4.0)), 0.0), 1.0)
    seen = g("Mul", *(g("Gather", seen, axis, axis=1) for axis in (0, 1)))
    return g("Add", g("Mul", g("Sub", x, usual), g("Mul", seen, seen)), usual)


def append_similarity(
    g: Graph, x: str, columns: Array, centre: Array, whitening: Array, templates: Array, lengths: Array
) -> str:
    white = g("MatMul", g("Sub", g("Gather", x, columns, axis=1), centre), whitening)
    squared = g("ReduceSumSquare", white, axes=[1])
    divisor = g("Max", g("Max", g("Sqrt", squared), lengths[0]), g("Div", squared, lengths[1]))
    return g("Concat", x, g("Div", g("MatMul", white, templates), divisor), axis=1)


def best_view(g: Graph, x: str, views: int, kept: Array, similarities: int) -> str:
    """Of a single picture."""
    best = g("ReduceMax", _columns(g, x, -similarities, _END), axes=[0])
    return (
        g("Concat", g("Gather", g("Slice", x, [0], [1], [0]), kept, axis=1), best, axis=1)
        if len(kept)
        else best
    )


def _columns(g: Graph, x: str, start: int, end: int) -> str:
    return g("Slice", x, [start], [end], [1])


def _resampled(g: Graph, x: str, down: Array, across: Array) -> str:
    height, width = down.shape[1], across.shape[1]
    picture = g("Reshape", _columns(g, x, 0, height * width), [0, height, width])
    return _filtered(g, picture, down, across)


def _filtered(g: Graph, picture: str, down: Array, across: Array) -> str:
    return g("MatMul", down, g("MatMul", picture, across.T))


EMITTERS: dict[str, Callable[..., str]] = {
    emitter.__name__: emitter
    for emitter in (
        *(append_summary, append_colours, compress_light, append_hog, append_relief, shrink, decompose),
        *(aligned_views, hide_unseen, append_similarity, best_view),
    )
}
