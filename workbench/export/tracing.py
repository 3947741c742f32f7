"""An array that records what NumPy is asked to do with it, so that a step is written only once.

A traced function may index, reshape and transpose, and use the methods and functions named here. It may not
branch on the data, assign to elements, or count on a change in place showing through another view. Truths
are the numbers 1 and 0, so they are joined with `&` and `|`, never added.
"""

import math
import sys
from collections.abc import Callable, Sequence
from functools import partial, partialmethod
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from workbench.arrays import Array
from workbench.export.program import ELEMENTWISE, Value


class Traced(NDArrayOperatorsMixin):
    """The elements of `value` at `cells`. NumPy itself rearranges `cells`, which records no operation."""

    dtype = np.dtype(np.float64)
    shape = property(lambda self: self.cells.shape)
    T = property(lambda self: Traced(self.value, self.cells.T))

    def __init__(self, value: Value, cells: Array) -> None:
        self.value, self.cells = value, cells

    def flat(self) -> Value:
        """A value that holds these elements in order."""
        if not np.array_equal(self.cells.ravel(), np.arange(self.value.width)):
            taken = _record("take", [self.value, self.cells.ravel().astype(np.int32)], self.shape)
            self.value, self.cells = taken.value, taken.cells
        return self.value

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, key: Any) -> "Traced":
        return Traced(self.value, np.asarray(self.cells[key]))

    def reshape(self, *shape: Any) -> "Traced":
        return Traced(self.value, self.cells.reshape(*shape))

    def copy(self) -> "Traced":
        return self[...]

    def astype(self, dtype: Any, copy: bool = True) -> "Traced":
        if np.dtype(dtype).kind != "f":
            raise TypeError(f"A traced array cannot be converted to {np.dtype(dtype)}.")
        return self.copy()

    def clip(self, low: Any, high: Any, out: Any = None) -> Any:
        return np.minimum(np.maximum(self, low), high, out=out)

    def reduce(self, primitive: str, axis: int, keepdims: bool = False) -> "Traced":
        runs = Traced(self.value, np.moveaxis(self.cells, axis, -1))
        return _record(primitive, [runs.flat()], self.cells.sum(axis, keepdims=keepdims).shape)

    sum = partialmethod(reduce, "sum")
    max = partialmethod(reduce, "max")
    argmax = partialmethod(reduce, "argmax")

    def __bool__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A traced array has no numbers yet, so it cannot be converted.")

    __array__ = __bool__

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, out: Any = (), **options: Any) -> Any:
        if method != "__call__":
            return NotImplemented
        result = self.__array_function__(ufunc, (), operands, options)
        for target in out:
            target.value, target.cells = result.value, result.cells
        return out[0] if out else result

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        if function.__name__ not in _FUNCTIONS:
            raise TypeError(f"np.{function.__name__} cannot be lowered to primitive operations.")
        return _FUNCTIONS[function.__name__](*operands, **options)


def _record(primitive: str, operands: Sequence[Value | Array], shape: tuple[int, ...]) -> Traced:
    frame = sys._getframe()  # to find which of the model's functions asks
    while frame.f_back and not frame.f_globals["__name__"].startswith("workbench.model."):
        frame = frame.f_back
    value = Value(primitive, tuple(operands), math.prod(shape), frame.f_code.co_name * bool(frame.f_back))
    return Traced(value, np.arange(value.width).reshape(shape))


def _elementwise(primitive: str, *operands: Any) -> Traced:
    shape = np.broadcast_shapes(*(getattr(item, "shape", ()) for item in operands))

    def spread(array: Array) -> Array:
        return array if array.size == 1 else np.broadcast_to(array, shape)

    def flat(item: Any) -> Value | Array:
        if isinstance(item, Traced):
            return (item if item.shape == shape else Traced(item.value, spread(item.cells))).flat()
        return spread(_constant(item)).ravel()

    return _record(primitive, list(map(flat, operands)), shape)


def _constant(numbers: Any) -> Array:
    """Weights stay float32, to keep an export small."""
    array = np.asarray(numbers)
    return array if array.dtype == np.float32 else array.astype(np.float64)


def _join(function: Callable[..., Array], parts: Sequence[Traced], axis: int | None = None) -> Traced:
    if len(parts) == 1 and function is not np.stack:
        return parts[0].copy()
    values = [part.flat() for part in parts]
    starts = np.cumsum([0, *(value.width for value in values)])
    cells = [part.cells + start for part, start in zip(parts, starts, strict=False)]
    joined = _record("concatenate", [value for value in values if value.width], (int(starts[-1]),))
    return Traced(joined.value, function(cells) if axis is None else function(cells, axis=axis))


def _matmul(left: Any, right: Any) -> Traced:
    """Rows [1, in] times a constant, or constants [..., out, in] times columns [..., in, 1]."""
    if isinstance(left, Traced):
        return _matmul(np.atleast_2d(right.T), left.T).reshape(len(left), *right.shape[1:])
    if right.shape != (*left.shape[:-2], left.shape[-1], 1):
        raise TypeError(f"A product of shapes {left.shape} and {right.shape} cannot be lowered.")
    matrices = _constant(left).reshape(-1, *left.shape[-2:])
    return _record("matmul", [matrices, right.flat()], (*left.shape[:-1], 1))


def _tensordot(weights: Array, terms: Traced, axes: int) -> Any:
    return (terms.reshape(weights.size, -1) * weights.reshape(-1, 1)).sum(axis=0).reshape(terms.shape[axes:])


_FUNCTIONS: dict[str, Callable[..., Any]] = {name: partial(_elementwise, name) for name in ELEMENTWISE}
_FUNCTIONS |= {join.__name__: partial(_join, join) for join in (np.concatenate, np.hstack, np.stack)}
_FUNCTIONS |= {
    "matmul": _matmul,
    "tensordot": _tensordot,
    "result_type": lambda *_: Traced.dtype,
    "clip": Traced.clip,
    "negative": lambda a: a * -1,
    "reciprocal": lambda a: 1 / a,
    "square": lambda a: a * a,
    "hypot": lambda a, b: np.sqrt(a * a + b * b),
    "sign": lambda a: (a > 0) - (a < 0),
    "remainder": lambda a, b: a - np.floor(a / b) * b,
    "cos": lambda a: np.sin(a + np.pi / 2),
    "greater": lambda a, b: np.less(b, a),
    "greater_equal": lambda a, b: (a > b) | (a == b),
    "less_equal": lambda a, b: (a < b) | (a == b),
    "invert": lambda a: a == 0,
    "bitwise_and": np.minimum,
    "bitwise_or": np.maximum,
}
