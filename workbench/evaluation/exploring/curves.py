"""How the prediction changes along one input, or over two, while the others are held."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.exploring.space import Space, quick_outputs
from workbench.model.model import Model
from workbench.model.steps import apply_steps
from workbench.model.uncertainty import DEFAULT_LEVEL

# No more points than can follow a drag.
_CURVE_POINTS, _ALL_POINTS = (17, 120), 640
_WORK = 400_000_000  # points × weights
_MAP_POINTS = 72
_MOST_DATES = 400


@dataclass(frozen=True, eq=False)
class Response:
    """Each is [n, 1] for a value, or [n, classes]. A class's bounds show only the networks' spread."""

    value: Array
    low: Array | None
    high: Array | None

    def take(self, rows: slice) -> "Response":
        return Response(
            self.value[rows], *(None if end is None else end[rows] for end in (self.low, self.high))
        )


@dataclass(frozen=True, eq=False)
class Curve:
    x: Array
    responses: list[Response]  # for each target that was asked for
    unsupported: Array  # bool [n]


@dataclass(frozen=True, eq=False)
class Surface:
    x: Array
    y: Array
    values: Array  # [y, x, 1 or classes]
    unsupported: Array  # bool [y, x]


def respond(model: Model, raw: Array, level: float = DEFAULT_LEVEL) -> Response:
    """To about six digits."""
    features = apply_steps(model.steps, raw).astype(np.float64, copy=False)
    outputs = model.ensemble.outputs(features.astype(np.float32)).astype(np.float64)
    if not model.schema.target.classes:
        found = (model.at_level(level) if model.interval else model).from_outputs(raw, features, outputs)
        ends = (None if end is None else end[:, None] for end in (found.low, found.high))
        return Response(found.value[:, None], *ends)
    value = model.ensemble.probabilities(outputs).T
    if len(model.ensemble) == 1 or model.ensemble.rule == "vote":
        return Response(value, None, None)
    deviation = np.sqrt(model.ensemble.mean(np.square(outputs - model.ensemble.mean(outputs)))).T
    reach = NormalDist().inv_cdf(0.5 + level / 2) * deviation
    return Response(value, (value - reach).clip(0, 1), (value + reach).clip(0, 1))


def curves(
    space: Space,
    row: Array,
    inputs: Sequence[int],
    parts: Sequence[Model],
    level: float = DEFAULT_LEVEL,
    keep_ties: bool = False,
) -> list[Curve]:
    """Each passes through the row's own value, and reaches it where that is outside the training range."""
    weights = sum(part.ensemble.nbytes for part in parts) / 4
    points = int(np.clip(min(_ALL_POINTS, _WORK / weights) / len(inputs), *_CURVE_POINTS))
    grids = [_grid(space, j, row[j], points) for j in inputs]
    grids = [
        np.union1d(x, row[[j]][np.isfinite(row[[j]]) & ~space.labelled[j]])
        for j, x in zip(inputs, grids, strict=True)
    ]
    rows = np.vstack([moved(space, row, {j: x}, keep_ties) for j, x in zip(inputs, grids, strict=True)])
    responses = [respond(part, space.own(rows, part), level) for part in parts]
    unfamiliar, found, start = space.distance(rows) > 1, [], 0
    for j, x in zip(inputs, grids, strict=True):
        own, start = slice(start, start + len(x)), start + len(x)
        outside = (x < space.low[j]) | (x > space.high[j])
        found.append(Curve(x, [each.take(own) for each in responses], unfamiliar[own] | outside))
    return found


def surface(space: Space, row: Array, across: int, up: int, part: Model, keep_ties: bool = False) -> Surface:
    """On an even grid over the training ranges."""
    x, y = (_grid(space, j, row[j], _MAP_POINTS, even=True) for j in (across, up))
    mesh = np.meshgrid(x, y)
    rows = moved(space, row, {across: mesh[0].ravel(), up: mesh[1].ravel()}, keep_ties)
    values = quick_outputs(part, space.own(rows, part))[0].reshape(len(y), len(x), -1)
    return Surface(x, y, values, (space.distance(rows) > 1).reshape(len(y), len(x)))


def moved(space: Space, row: Array, changes: dict[int, Array], keep_ties: bool = False) -> Array:
    """Copies of `row` with other values of some inputs. With `keep_ties`, tied inputs make up for them."""
    rows = np.tile(row, (len(next(iter(changes.values()))), 1))
    for j, values in changes.items():
        rows[:, j] = values
    if not (keep_ties and space.tied[list(changes)].any()):
        return rows
    held = ~space.tied | np.isin(np.arange(len(row)), list(changes))
    return space.settled(rows, np.where(held, rows, space.low), np.where(held, rows, space.high))


def _grid(space: Space, j: int, value: float, points: int, even: bool = False) -> Array:
    low, high = space.low[j], space.high[j]
    if space.labelled[j]:
        return np.arange(high + 1)
    if np.isfinite(value) and not even:
        low, high = min(low, value), max(high, value)
    dated = space.inputs[j].kind == "date"
    points = _MOST_DATES if dated and not even else points
    if dated and high - low > points / 6:
        # Whole days, and of those each weekday in turn: other steps would skip through them at random.
        step = 1 if high - low <= points else 1 + 7 * np.ceil((high - low) / 7 / points)
        start = value if np.isfinite(value) else low
        return np.asarray(start + step * np.arange(np.ceil((low - start) / step), (high - start) // step + 1))
    if space.whole[j] and high - low < points:
        return np.arange(np.ceil(low), np.floor(high) + 1)
    x = np.linspace(low, high, points)
    return np.unique(x.round() if space.whole[j] and not even else x)


def contours(found: Surface, values: Array, level: float) -> tuple[Array, Array]:
    """The x and y of the line at `level` through `values` [y, x], as pieces with NaN between them."""
    points = np.stack([*np.meshgrid(found.x, found.y), values - level], axis=-1)
    corners = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]], axis=2)
    start, end = corners.reshape(-1, 3), np.roll(corners, -1, axis=2).reshape(-1, 3)
    # Marching squares: the line crosses two or four of a cell's sides, so they pair up in order.
    crossed = (start[:, 2] > 0) != (end[:, 2] > 0)
    start, end = start[crossed], end[crossed]
    ends = (start + (end - start) * (start[:, 2:] / (start[:, 2:] - end[:, 2:])))[:, :2].reshape(-1, 2, 2)
    x, y = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2).T
    return x, y
