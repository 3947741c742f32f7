"""The linear path: trends that go on through a column's long tail, and beyond its training range.

The networks read a long tail compressed, and level off past the range. Where the data shows a straight line,
or in a long tail a power law, that makes up for what they are not shown, and they learn the rest.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

import numpy as np

from workbench.arrays import Array
from workbench.model.output_ops import add_trend, scale_by_power
from workbench.model.steps import Step, undo_output_steps
from workbench.source import Samples
from workbench.tables.features.additive import Regression, Sample, knots, pieces
from workbench.tables.features.tails import Extent

_SURE = 3.5  # standard errors
_BEND = 0.12  # a change of slope by less than this share is no bend
_VARYING = 0.25  # a slope that another input changes by this share is not one trend
_IN_STEP = 0.98  # the correlation of hard samples with a trend, from which they can set its slope
_FEWEST_ROWS = 6

End = tuple[int, int]  # an input, and its side: −1 below the bulk, 1 above


@dataclass(frozen=True, eq=False)
class Trends:
    extents: Mapping[int, Extent]
    slopes: Mapping[End, float] = field(default_factory=dict)
    powers: Mapping[int, float] = field(default_factory=dict)  # above the bulk

    @property
    def ends(self) -> set[End]:
        return {*self.slopes, *((index, 1) for index in self.powers)}

    @property
    def steps(self) -> tuple[Step, ...]:
        steps = []
        if self.slopes:
            source, side = np.array(list(self.slopes), np.int64).T.copy()
            tail, slope = self._tails(self.slopes), np.array(list(self.slopes.values()))
            steps.append(Step.of(add_trend, source=source, side=side.astype(float), tail=tail, slope=slope))
        if self.powers:
            source, power = np.array(list(self.powers), np.int64), np.array(list(self.powers.values()))
            tail = self._tails((index, 1) for index in self.powers)
            steps.append(Step.of(scale_by_power, source=source, tail=tail, power=power))
        return tuple(steps)

    def _tails(self, ends: Iterable[End]) -> Array:
        return np.column_stack([self.extents[index].tail(side) for index, side in ends])


@np.errstate(all="ignore")  # numbers too large to square show no trend
def fit_trends(samples: Samples, extents: Mapping[int, Extent]) -> Trends:
    """Where samples are marked, the soft ones give the trends, and the hard ones how steep they truly are."""
    if samples.hard is None or samples.hard.all() or not samples.hard.any():
        return _trends(samples, extents)
    lowest = ~samples.hard if samples.levels is None else samples.levels == samples.levels.min()
    trends, hard = _trends(samples.take(lowest), extents), samples.take(samples.hard)
    slopes = {j: slope for (j, _), slope in trends.slopes.items()}
    line = hard.x[:, list(slopes)] @ np.array(list(slopes.values()))
    if len(line) < 3 or not np.corrcoef(line, hard.y)[0, 1] > _IN_STEP:
        return trends
    ratio = float(np.cov(line, hard.y)[0, 1] / line.var(ddof=1))
    return replace(trends, slopes={end: ratio * slope for end, slope in trends.slopes.items()})


def _trends(samples: Samples, extents: Mapping[int, Extent]) -> Trends:
    """Of straight lines and power laws in the long tails, whichever predicts the rows there better."""
    if len(samples.y) < _FEWEST_ROWS or not extents or np.ptp(samples.y) == 0:
        return Trends(extents)
    sample = Sample.of(samples, extents)
    bulks = {j: (extents[j].low, extents[j].high) for j in sample.numbers}
    slopes, misses = _straight_ends(sample, bulks)
    powers, power_misses = _power_laws(sample, extents)
    tail = np.any([sample.numbers[j] > extents[j].high for j in powers], axis=0)
    # Without rows in a tail to show it, a power law must fit all rows clearly better.
    judged, margin = (tail, 1.0) if tail.any() else (slice(None), 0.7)
    if not powers or power_misses[judged].sum() >= margin * np.abs(misses[judged]).sum():
        return Trends(extents, slopes)
    laws = Trends(extents, powers=powers)
    rest = undo_output_steps(laws.steps, sample.y, samples.x[sample.rows])
    numbers = sample.numbers | {j: extents[j].compressed(sample.numbers[j]) for j in powers}
    slopes, _ = _straight_ends(replace(sample, y=rest, numbers=numbers), bulks)
    return Trends(extents, {(j, s): v for (j, s), v in slopes.items() if s < 0 or j not in powers}, powers)


def _power_laws(sample: Sample, extents: Mapping[int, Extent]) -> tuple[dict[int, float], Array]:
    """The powers, which are slopes between logarithms; and how far they miss each target's size."""
    size, numbers, bulks = np.abs(sample.y), dict(sample.numbers), {}
    logged = [j for j, values in numbers.items() if extents[j].least >= 0 < values.max()]
    kept = size > 0
    if not logged or kept.sum() < max(_FEWEST_ROWS, len(size) / 2):
        return {}, size
    for j, values in sample.numbers.items():
        bulks[j] = extents[j].low, extents[j].high
        if j in logged:
            smallest = values[values > 0].min()
            numbers[j], bulks[j] = np.log(values.clip(smallest)), np.log(np.clip(bulks[j], smallest, None))
    numbers = {j: values[kept] for j, values in numbers.items()}
    logarithms = Sample(sample.rows[kept], np.log(size[kept]), numbers, sample.indicators[kept])
    slopes, misses = _straight_ends(logarithms, bulks)
    missed = np.full(len(size), size.mean())
    missed[kept] = size[kept] * np.abs(np.expm1(-misses.clip(-30)))
    powers = {j: slopes[j, 1] for j in logged if (j, 1) in slopes}
    # Past the range of an ordinary column, only a proportion is a straight line.
    return {
        j: p for j, p in powers.items() if extents[j].high < extents[j].most or abs(p - 1) < _BEND
    }, missed


def _straight_ends(
    sample: Sample, bulks: Mapping[int, tuple[float, float]]
) -> tuple[dict[End, float], Array]:
    """The slope at each end that is straight, and the rows' leave-one-out residuals."""
    ends = {j: knots(values, *bulks[j]) for j, values in sample.numbers.items()}
    ends = {j: places for j, places in ends.items() if len(places) > 1}
    if sum(map(len, ends.values())) + sample.indicators.shape[1] > 0.7 * len(sample.y):  # too few rows
        ends = {
            j: np.unique([at[0], np.clip(bulks[j], at[0], at[-1]).mean(), at[-1]]) for j, at in ends.items()
        }
    fit, spans = _fit(sample, ends)
    joined = {
        j: _joined(ends[j], fit.coefficients[span], fit.covariance(span), bulks[j])
        for j, span in spans.items()
    }
    fit, spans = _fit(sample, joined)
    slopes, variation = {}, _slope_variation(sample, bulks, fit.residuals)
    for j, span in spans.items():
        doubts = np.sqrt(fit.covariance(span).diagonal())
        for side, outer, inner in ((-1, 0, 1), (1, -1, -2)):
            slope = float(fit.coefficients[span][outer])
            # One piece alone shows nothing straight, and two levels of an input show no trend.
            straight = joined[j][inner] != ends[j][inner] and abs(slope) > _SURE * doubts[outer]
            # In a long tail there are rows from which the networks learn how the slope varies.
            if straight and (
                side * (ends[j][outer] - bulks[j][outer]) > 0 or variation[j] < _VARYING * abs(slope)
            ):
                slopes[j, side] = slope
    return slopes, fit.left_out


def _slope_variation(
    sample: Sample, bulks: Mapping[int, tuple[float, float]], residuals: Array
) -> dict[int, float]:
    """For each input, the most that its slope surely changes with a standard deviation of another."""
    x = np.column_stack(
        [*(values.clip(*bulks[j]) for j, values in sample.numbers.items()), sample.indicators]
    )
    x -= x.mean(axis=0)
    others = np.nan_to_num(x / x.std(axis=0))
    squares = np.square(x).T @ np.square(others)
    sums, noise = (x.T * residuals) @ others, np.square(x.T * residuals) @ np.square(others)
    changes = np.where(np.square(sums) > _SURE**2 * noise, np.abs(sums) / squares, 0)
    np.fill_diagonal(changes, 0)
    return dict(zip(sample.numbers, changes.max(axis=1).tolist(), strict=False))


def _fit(sample: Sample, ends: Mapping[int, Array]) -> tuple[Regression, dict[int, slice]]:
    """A piecewise-linear fit, and where each input's slopes lie among its coefficients."""
    parts = [pieces(sample.numbers[j], places) for j, places in ends.items()]
    edges = pairwise(accumulate((part.shape[1] for part in parts), initial=0))
    spans = {j: slice(*edge) for j, edge in zip(ends, edges, strict=True)}
    return Regression.of(np.hstack([*parts, sample.indicators]), sample.y), spans


def _joined(ends: Array, slopes: Array, covariance: Array, bulk: tuple[float, float]) -> Array:
    """The knots that are left when the pieces at either end are joined for as long as they are in line."""

    count = len(slopes)

    def in_line(span: slice) -> bool:
        own, lengths = slopes[span], np.sqrt(np.diff(ends)[span])
        mean, places = own @ lengths / lengths.sum(), np.linspace(-1, 1, len(own))
        # Each piece against the mean, and a steady rise or fall of the slope from end to end.
        contrasts = np.vstack([np.eye(len(own)) - lengths / lengths.sum(), places / (places @ places)])
        bends = np.abs(contrasts @ own)
        doubts = np.sqrt(np.einsum("ij,jk,ik->i", contrasts, covariance[span, span], contrasts).clip(0))
        # A curve that bends elsewhere must show that it is straight here, unless this is a long tail.
        if len(own) < count and not (ends[-2] > bulk[1] if span.start else ends[1] < bulk[0]):
            return bool(np.all(bends + 2 * doubts <= _BEND * abs(mean)))
        return bool(
            np.all(bends <= np.maximum(_BEND * abs(mean), np.append(3 * doubts[:-1], 2.5 * doubts[-1])))
        )

    below = next((size for size in range(count, 1, -1) if in_line(slice(size))), 1)
    above = next((size for size in range(count, 1, -1) if in_line(slice(-size, None))), 1)
    if below == count:
        return ends[[0, -1]]
    inner = sorted((below, count - above))
    return np.unique([ends[0], *ends[inner[0] : inner[1] + 1], ends[-1]])
