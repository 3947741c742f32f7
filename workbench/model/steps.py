"""A fitted step is data: the name of an operation, and its arguments."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from workbench.arrays import Array
from workbench.model import matching_ops, output_ops, picture_ops, table_ops

PIXEL_OPS = picture_ops.PIXEL_OPS + matching_ops.PIXEL_OPS
OPS: dict[str, Callable[..., Array]] = {op.__name__: op for op in table_ops.OPS + picture_ops.OPS + PIXEL_OPS}
OUTPUT_OPS: dict[str, Callable[..., Array]] = {op.__name__: op for op in output_ops.OPS}


@dataclass(frozen=True, eq=False)
class Step:
    op: str
    args: Mapping[str, Array | str | int | float]

    @classmethod
    def of(cls, op: Callable[..., Array], **args: Any) -> "Step":
        return cls(op.__name__, args)


def apply_steps(steps: Iterable[Step], x: Array) -> Array:
    for step in steps:
        x = OPS[step.op](x, **step.args)
    return x


def apply_output_steps(steps: Iterable[Step], y: Array, raw: Array) -> Array:
    """Outputs [..., n] in the target's units."""
    for step in steps:
        y = OUTPUT_OPS[step.op](y, raw, **step.args)
    return y


def undo_output_steps(steps: Iterable[Step], y: Array, raw: Array) -> Array:
    """The outputs [n] that would give the values `y`."""
    for step in reversed([step for step in steps if step.op in output_ops.INVERSES]):
        y = output_ops.INVERSES[step.op](y, raw, **step.args)
    return y
