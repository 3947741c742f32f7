"""Samples straight from numeric arrays."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.model.schema import Label, Schema, Target
from workbench.source import Samples
from workbench.tables.column_kinds import numeric_input
from workbench.tables.samples import TableSamples


def array_samples(
    x: Array,
    y: Array,
    classes: Sequence[Label] = (),
    hard: Array | None = None,
    names: Sequence[str] | None = None,
) -> Samples:
    """`y` holds indices into `classes`, or values where there are none."""
    layout = tuple(f"x{j + 1}" for j in range(x.shape[1])) if names is None else tuple(names)
    x = np.asarray(x, np.float64)
    inputs = tuple(numeric_input(name, column) for name, column in zip(layout, x.T, strict=True))
    schema = Schema(inputs, (Target("target", tuple(classes)),), layout, named=names is not None)
    return TableSamples(schema, x, np.asarray(y, np.int64 if len(classes) else np.float64), hard)
