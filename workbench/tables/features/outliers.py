"""Cells that contradict the rest of their table, as a mistyped one does.

A rare large value that the other columns account for is no outlier, and nor is the far end of a long tail.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.model.schema import Schema
from workbench.progress import Progress, silent
from workbench.source import Outlier, Samples
from workbench.tables.column import spell
from workbench.tables.column_kinds import numeric_input
from workbench.tables.dates import spell_date
from workbench.tables.features.additive import Regression, Sample, knots, pieces
from workbench.tables.features.dates import with_calendar
from workbench.tables.features.tails import Extent, extents
from workbench.text import listed

_FEWEST_VALUES = 8
_FEW, _MOST = 3, 20
_CHANCE = 1e-3  # that a column's own tail leaves such a gap
_LEAST_GAP = 2.5  # how many times as far out as the next value
_PLAIN_GAP = 5
_CLEAR_LEAD = 1.2
_RARE_CLASS = 0.1
_HARM = 0.2  # an outlier's squared error, as a share of that of all other rows together
_SURPRISING = 4  # a residual, in upper quartiles of them all
_RANDOM_NODES = 100


@np.errstate(all="ignore")
def find_outliers(samples: Samples, progress: Progress = silent) -> list[Outlier]:
    """At most one cell a row, in the order of the rows. Each level of fidelity is searched on its own."""
    kinds = samples.hard if samples.levels is None else samples.levels
    if kinds is None or len(np.unique(kinds)) < 2:
        return _outliers(samples, progress)
    return sorted(
        (
            Outlier(int(rows[found.row]), found.column, found.value)
            for rows in (np.flatnonzero(kinds == kind) for kind in np.unique(kinds))
            for found in _outliers(samples.take(rows), progress)
        ),
        key=lambda found: found.row,
    )


def without(samples: Samples, outliers: Sequence[Outlier]) -> Samples:
    """The other rows, and the ranges that they have."""
    if not outliers:
        return samples
    kept = samples.take(np.delete(np.arange(len(samples.y)), [found.row for found in outliers]))
    inputs = list(samples.schema.inputs)
    for j in (j for j, item in enumerate(inputs) if item.kind != "categorical"):
        narrower = numeric_input("", kept.x[:, j])
        inputs[j] = replace(inputs[j], low=narrower.low, high=narrower.high)
    return replace(kept, schema=replace(samples.schema, inputs=tuple(inputs)))


def _outliers(samples: Samples, progress: Progress) -> list[Outlier]:
    if len(samples.y) < _FEWEST_VALUES:
        return []
    spans = extents(samples.x, samples.numeric, progress)
    dates = [j for j, item in enumerate(samples.schema.inputs) if item.kind == "date" and item.form != "time"]
    cells = dict(_stray_inputs(samples, spans | extents(samples.x, dates, progress), progress))
    if samples.schema.target.task == "regression" and len(np.unique(samples.y[:10_000])) >= _FEWEST_VALUES:
        rest = np.delete(np.arange(len(samples.y)), list(cells))
        others = samples.take(rest) if cells else samples
        spans = extents(others.x, samples.numeric, progress) if cells else spans
        rows = _contradicting_rows(others, spans, progress)
        if (
            len(rows) and (dated := with_calendar(others)) is not others
        ):  # a peak in every December is no slip
            spans = extents(dated.x, dated.numeric, progress)
            rows = np.intersect1d(rows, _contradicting_rows(dated, spans, progress))
        if len(rows):
            cells |= zip(rest[rows].tolist(), _culprits(others, rows, progress), strict=True)
    return [
        Outlier(row, column, float(samples.y[row] if column is None else samples.x[row, column]))
        for row, column in sorted(cells.items())
    ]


def _set_apart(sizes: Array, most: int, chance: float) -> Array:
    """The places of the few largest `sizes`, where the tail below them would seldom leave such a gap.

    In any tail that falls off like a power or faster, the k-th gap between logarithms, times k, is about
    exponential with one mean (Rényi). So the heavier a tail is, the wider the gap must be.
    """
    count = min(int(np.count_nonzero(sizes > 0)) * 2 // 3, most + 30)
    if count < 4:
        return np.zeros(0, int)
    top = np.argpartition(sizes, -count - 1)[-count - 1 :]
    top = top[np.argsort(-sizes[top])]
    gaps = -np.diff(np.log(sizes[top]))
    scaled = gaps * np.arange(1, count + 1)
    for rank in range(min(most, count - 3), 0, -1):
        below = scaled[rank:]
        unlikely = below.sum() > 0 and (1 + scaled[rank - 1] / below.sum()) ** -len(below) < chance
        # Few rows cannot measure a tail, but can show that there is none.
        plain = gaps[rank - 1] > np.log(_PLAIN_GAP) and sizes[top[rank]] < 4 * np.quantile(sizes, 0.75)
        if plain or (unlikely and gaps[rank - 1] > np.log(_LEAST_GAP)):
            return top[:rank]
    return top[:0]


def _most(rows: int) -> int:
    """Any more than this are a feature of the data, not slips."""
    return int(np.clip(rows // 20, min(_FEW, 1 + rows // 15), _MOST))


def _stray_inputs(
    samples: Samples, spans: Mapping[int, Extent], progress: Progress
) -> Iterator[tuple[int, int | None]]:
    """Inputs far from all others of their column, in rows whose target is nothing out of the ordinary."""
    y = samples.y
    if samples.schema.target.task == "classification":
        sizes = np.bincount(y)
        ordinary = sizes[y] >= max(_FEWEST_VALUES, _RARE_CLASS * sizes.max())
    elif np.ptp(y):
        bulk = Extent.of(y)
        ordinary = (bulk.low <= y) & (y <= bulk.high)
        ordinary[[row for row in (y.argmin(), y.argmax()) if _lead(y, int(row)) > _CLEAR_LEAD]] = False
    else:
        return
    tailed = [j for j, extent in spans.items() if extent.long_tailed]
    for j in tailed:
        progress()
        column, extent = samples.x[:, j], spans[j]
        distances = np.nan_to_num(np.abs(column - np.nanmedian(column)), posinf=0)
        far = np.count_nonzero(distances > extent.width)
        if far and len(np.unique(column[:10_000])) >= _FEWEST_VALUES:
            # Rows that are no further out than one with an unusual target show where its effect begins.
            beyond = int(np.count_nonzero(distances > distances[~ordinary].max(initial=0)))
            rows = _set_apart(distances, min(_most(len(y)), int(far), beyond), _CHANCE / len(tailed))
            if len(rows) <= _FEW or len(np.unique(column[rows])) > len(rows) / 2:  # or else they are a code
                yield from ((row, j) for row in rows.tolist())


def _lead(values: Array, row: int) -> float:
    """How many times as far from the median a value lies as the furthest other on its side."""
    distances = (values - np.median(values)) * np.sign(values[row] - np.median(values))
    return float(distances[row] / np.delete(distances, row).max())


def _is_extreme_with(x: Array, y: Array, row: int) -> bool:
    """Whether the row has the most extreme `x` and, as the other rows suggest, the most extreme `y` too."""
    together = np.corrcoef(np.delete(x, row), np.delete(y, row))[0, 1] * np.sign(
        (x - x.mean())[row] * (y - y.mean())[row]
    )
    return bool(together > 0.3 and _CLEAR_LEAD < _lead(y, row) < max(_lead(x, row), 0) ** 4)


def _contradicting_rows(samples: Samples, spans: Mapping[int, Extent], progress: Progress) -> Array:
    """Rows whose target the other rows cannot account for, on a plain scale or on a logarithmic one."""
    if np.ptp(samples.y) == 0:
        return np.zeros(0, int)
    sample, bulk = Sample.of(samples, spans), Extent.of(samples.y)
    spread = float(sample.y.clip(bulk.low, bulk.high).std())
    misses, surprise, sizes = _surprise(sample, spans, progress)
    suspects = (np.abs(misses) > spread) & (surprise > _SURPRISING)
    if not suspects.any():
        return np.zeros(0, int)
    most = _most(len(samples.y))
    rows = _set_apart(sizes, most, 10 * _CHANCE)
    if bulk.long_tailed:
        logged = {j: _logarithm(values) for j, values in sample.numbers.items()}
        on_logs = Sample(sample.rows, _logarithm(sample.y), logged, sample.indicators)
        wholes = {j: Extent.of(values) if np.ptp(values) else spans[j] for j, values in logged.items()}
        log_misses, surprise, sizes = _surprise(on_logs, wholes, progress)
        if _unexplained(log_misses, on_logs.y) < 2 * max(_unexplained(misses, sample.y), 0.1):
            suspects &= surprise > _SURPRISING
            rows = np.union1d(rows, _set_apart(sizes, most, 10 * _CHANCE))
    rest = np.square(np.delete(misses, rows).clip(-bulk.width, bulk.width)).mean() * len(samples.y)
    rows = rows[suspects[rows] & (np.square(misses[rows]) > min(_HARM * rest, (5 * bulk.width) ** 2))]
    rows = rows[
        [not any(_is_extreme_with(x, sample.y, row) for x in sample.numbers.values()) for row in rows]
    ]
    # Values that are right but for their decimal point may be many, and do not vouch for each other.
    expected, usual = sample.y[rows] - misses[rows], _SURPRISING * np.quantile(np.abs(misses), 0.75)
    shifted = sample.y[rows] / 10.0 ** np.array([[-3], [-2], [1], [2], [3]]) - expected
    slipped = (np.abs(shifted) < np.minimum(usual, np.abs(expected) / 3)).any(axis=0)
    suspects[rows[slipped]] = False
    lone = np.array([not _has_company(sample, misses, suspects, row) for row in rows], bool)
    few = np.count_nonzero(~slipped) <= max(_FEW, len(samples.y) // 200)
    return np.asarray(sample.rows[rows[lone & (slipped | few)]])


def _unexplained(misses: Array, y: Array) -> float:
    return float(np.quantile(np.abs(misses), 0.75) / np.quantile(np.abs(y - np.median(y)), 0.75))


def _logarithm(values: Array) -> Array:
    """Straight near zero, and the more so where the values pass through it."""
    sizes = np.abs(values[values != 0])
    if len(sizes) and values.min() > 0:
        return np.log(values)
    smallest = 0.5 if np.quantile(values, 0.1) < 0 < np.quantile(values, 0.9) else 0.02
    return np.asarray(np.arcsinh(values / (np.quantile(sizes, smallest) if len(sizes) else 1)))


def _surprise(sample: Sample, spans: Mapping[int, Extent], progress: Progress) -> tuple[Array, Array, Array]:
    """Leave-one-out residuals of a robust fit; their sizes over the usual one; their studentised sizes."""
    count = len(sample.y)
    lines = [(values - np.median(values)) / spans[j].width for j, values in sample.numbers.items()]
    straight = np.column_stack([*lines, sample.indicators])
    bulks = {j: values.clip(spans[j].low, spans[j].high) for j, values in sample.numbers.items()}
    curves = [pieces(values, knots(values, -np.inf, np.inf)) / spans[j].width for j, values in bulks.items()]
    # Random hidden nodes let inputs act together.
    rng, inner = np.random.default_rng(0), straight.clip(-1, 1)
    inner = (inner - inner.mean(axis=0)) / (inner.std(axis=0) + 1e-12)
    mixing = rng.standard_normal((inner.shape[1], min(_RANDOM_NODES, count // 4)))
    mixing *= rng.random(mixing.shape) < 2.5 / max(len(mixing), 1)
    nodes = np.maximum(inner @ mixing + rng.standard_normal(mixing.shape[1]), 0)
    x = np.hstack([straight, *curves, nodes])
    ridge = np.where(np.arange(x.shape[1]) < straight.shape[1], 1e-3, 0.1)

    # The fit starts from the bulk, and lets in the rows of the tails as far as they agree with it.
    bulk = Extent.of(sample.y)
    reach = np.abs(np.column_stack([*lines, (sample.y - np.median(sample.y)) / bulk.width])).max(axis=1)
    weights, floor = reach.clip(1) ** -4.0, 1e-3 * bulk.width
    for _ in range(4):
        progress()
        fit = Regression.of(x, sample.y, weights, ridge)
        # Where the inputs lie far from the others, a larger miss is to be expected.
        sizes = np.abs(fit.left_out) / np.sqrt(1 + fit.leverage / (1 - fit.leverage) / weights)
        usual = np.quantile(sizes, 0.75) + floor
        weights, former = (_SURPRISING / (sizes / usual).clip(_SURPRISING)) ** 2, weights
        if np.abs(np.log(weights / former)).max() < 2:
            break
    misses = np.abs(fit.left_out)
    return fit.left_out, misses / (np.quantile(misses, 0.75) + floor), sizes + floor


def _has_company(sample: Sample, misses: Array, suspects: Array, row: int) -> bool:
    """Whether the next row along some input misses likewise, as on a narrow peak or past a threshold."""
    alike = np.flatnonzero(suspects & (misses / misses[row] > 0.25) & (misses / misses[row] < 4))
    alike = alike[alike != row]
    for values in sample.numbers.values():
        for other in alike[:_MOST]:
            low, high = sorted((values[row], values[other]))
            if np.count_nonzero((low <= values) & (values <= high)) <= 2 + len(values) // 250:
                return True
    return any(flags[row] and 2 * flags[alike].sum() + 1 >= flags.sum() for flags in sample.indicators.T)


def _culprits(samples: Samples, rows: Array, progress: Progress) -> list[int | None]:
    """In each of `rows`, the cell that lies furthest beyond the others of its column; or else the target."""
    cells = np.column_stack([samples.y, samples.x])
    spans = extents(np.delete(cells, rows, axis=0), [0, *(j + 1 for j in samples.numeric)], progress)
    excess = np.zeros((len(rows), cells.shape[1]))
    for j, extent in spans.items():
        values = cells[rows, j]
        beyond_range = np.abs(values - values.clip(extent.least, extent.most))
        excess[:, j] = (
            beyond_range + 0.1 * np.abs(values - values.clip(extent.low, extent.high))
        ) / extent.width
    return [j - 1 if j else None for j in np.nan_to_num(excess, posinf=0).argmax(axis=1).tolist()]


def renumbered(outliers: Sequence[Outlier], rows: Array) -> list[Outlier]:
    """`outliers` were found among `rows`."""
    return [replace(found, row=int(rows[found.row])) for found in outliers]


def describe_outliers(outliers: Sequence[Outlier], schema: Schema) -> str:
    names = {None: schema.target.name} | dict(enumerate(item.name for item in schema.inputs))
    dated = {j for j, item in enumerate(schema.inputs) if item.kind == "date"}
    values = [(spell_date if each.column in dated else spell)(each.value) for each in outliers]
    cells = zip(outliers, values, strict=True)
    return listed([f"row {each.row + 1} ({names[each.column]!r} is {value})" for each, value in cells], 20)
