"""A few of a run's rows, and a line or plane through them, on which to show what an ensemble has learnt."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.evaluation.monitor import Probe
from workbench.evaluation.splits import Split
from workbench.model.model import Model
from workbench.model.steps import apply_steps
from workbench.progress import Progress
from workbench.source import Source

_CURVE_POINTS = 160
_PLANE_SIDE = 56
_MOST_REGIONS = 8  # there are no more colours


@dataclass(frozen=True, eq=False)
class Preview:
    """`curve` is for a value from one input, and `regions` for a few classes from two. The rest get
    `agreement` for a value and `confusion` for classes: on any plane, their rows would lie off it.
    """

    kind: Literal["curve", "regions", "agreement", "confusion"]
    model: Model
    y: Array
    held: Array  # bool per row
    probe: Probe  # the points of the line or plane; without one, the rows themselves
    places: Array | None = None  # the rows on that line or plane, [n, 1 or 2]
    axes: tuple[Array, ...] = ()  # where its points lie
    names: tuple[str, ...] = ()  # the inputs along the axes


def take_preview(model: Model, data: Source, split: Split, progress: Progress) -> Preview:
    schema, limit = model.schema, data.budget.previewed
    train, test = (rows[sample_rows(len(rows), limit)] for rows in (split.train, split.test))
    samples = data.samples(schema, np.r_[train, test])
    held = np.arange(len(samples.y)) >= len(train)
    classes = len(schema.target.classes)
    flat = len(schema.inputs) == (2 if classes else 1) and classes <= _MOST_REGIONS
    if flat and all(item.low < item.high for item in schema.inputs):
        ends = np.array([[item.low for item in schema.inputs], [item.high for item in schema.inputs]])
        axes, grid = _grid(ends)
        if not classes and schema.inputs[0].kind == "date":  # an even grid would skip through the weekdays
            axes = (np.unique(samples.x[np.isfinite(samples.x)]),)
            grid = axes[0][:, None]
        probe = Probe(apply_steps(model.steps, grid), model.output, grid)
        names = tuple(item.name for item in schema.inputs)
        return Preview(
            "regions" if classes else "curve", model, samples.y, held, probe, samples.x, axes, names
        )

    blocks = []
    for raw in np.array_split(samples.x, 1 + len(held) // 8):
        progress()
        blocks.append(apply_steps(model.steps, raw))
    probe = Probe(np.concatenate(blocks), model.output, samples.x)
    return Preview("confusion" if classes else "agreement", model, samples.y, held, probe)


def _grid(ends: Array) -> tuple[tuple[Array, ...], Array]:
    """Axes a little longer than `ends` [2, dimensions], and all of their points."""
    count, margin = (_CURVE_POINTS, 0.0) if ends.shape[1] == 1 else (_PLANE_SIDE, 0.06)
    axes = tuple(np.linspace(a - margin * (b - a), b + margin * (b - a), count) for a, b in ends.T)
    return axes, np.stack([mesh.ravel() for mesh in np.meshgrid(*axes)], axis=1)
