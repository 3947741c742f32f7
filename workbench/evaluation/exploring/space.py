"""The rows that a model can be asked about: which are possible, which the data supports, which is typical."""

from collections.abc import Container
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.evaluation.exploring.summarising import MAX_INPUTS, recalled
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel, recoded
from workbench.model.steps import apply_steps
from workbench.model.summary import Summary

_BLOCK_NUMBERS = 1_000_000
_MOST_RESTORED = 60
_MINUTE = 1 / 1440


def summary_of(model: Model) -> Summary:
    if model.schema.picture:
        raise DataError("This model takes pictures. Only a model of a table can be explained or optimised.")
    if len(model.schema.inputs) > MAX_INPUTS:
        raise DataError(
            f"This model has {len(model.schema.inputs):,} inputs, and the limit for explaining, "
            f"optimising and exploring is {MAX_INPUTS:,}."
        )
    return model.summary or recalled(model)


def combined_outputs(model: Model, outputs: Array, raw: Array) -> Array:
    """From the networks' outputs, the value [n, 1] or the probabilities [n, classes]."""
    if model.schema.target.classes:
        return model.ensemble.probabilities(outputs).T.astype(np.float64)
    return model.output.bounded(model.output.members(model.ensemble.mean(outputs), raw), raw).T


def quick_outputs(model: Model, raw: Array) -> tuple[Array, Array]:
    """`combined_outputs`, to about six digits and in under half the time; and how unfamiliar each row is."""
    values, distances, size = [], [], max(16, _BLOCK_NUMBERS // (model.ensemble.nodes + raw.shape[1]))
    for start in range(0, len(raw), size):
        rows = raw[start : start + size]
        features = apply_steps(model.steps, rows)
        values.append(combined_outputs(model, model.ensemble.outputs(features.astype(np.float32)), rows))
        distances.append(model.novelty.distance(features) if model.novelty else np.zeros(len(rows)))
    return np.concatenate(values), np.concatenate(distances)


class Space:
    """Rows are of the whole model's raw matrix, in which the first part's categories keep their codes."""

    def __init__(self, model: AnyModel) -> None:
        self.model, self.inputs = model, model.schema.inputs
        self.summaries = list(map(summary_of, model.parts))
        self.summary = self.summaries[0]
        self.labelled = np.array([item.kind == "categorical" for item in self.inputs])
        self.whole = np.all([summary.whole for summary in self.summaries], axis=0)
        ends = [(0, max(len(i.categories) - 1, 0)) if i.categories else (i.low, i.high) for i in self.inputs]
        self.low, self.high = np.array(ends, np.float64).T
        self.width = np.where(self.high > self.low, self.high - self.low, 1)
        self.varied = np.flatnonzero(self.high > self.low)
        self._digits = np.where(self.whole, 0, 3 + self.tied - np.floor(np.log10(self.width))).clip(-300, 300)
        dated = np.array([item.kind == "date" for item in self.inputs]) & ~self.whole
        ticks = np.where(self.width > 100 * _MINUTE, _MINUTE, _MINUTE / 60)
        self.step = np.where(dated, ticks, 10.0**-self._digits)  # the least change that is worth spelling
        self._per_unit = np.where(dated, 1 / ticks, 10.0**self._digits).round(6)

    def own(self, raw: Array, part: Model) -> Array:
        return recoded(raw, self.model.schema, part.schema)

    def rounded(self, raw: Array) -> Array:
        """To whole numbers, minutes, or about four digits of each input's range."""
        fine = self._per_unit >= 1  # 3 / 10 is the float that prints as 0.3, and 3 * 0.1 is not
        factor = np.where(fine, self._per_unit, 1)
        return np.where(fine, (raw * factor).round() / factor, (raw / self.step).round() * self.step) + 0.0

    def distance(self, raw: Array, judged: Container[Model] = ()) -> Array:
        """[n]; above 1 where the combination of inputs is unlike the training data.

        The caller already has the novelty of the parts in `judged`.
        """
        distance, inside = np.zeros(len(raw)), raw.clip(self.low, self.high)
        for ties in (summary.ties for summary in self.summaries if summary.ties):
            distance = np.maximum(distance, ties.distance(inside))
        for part in self.model.parts:
            if part.novelty and part not in judged:
                features = apply_steps(part.steps, self.own(raw, part))
                distance = np.maximum(distance, part.novelty.distance(features))
        return distance

    def beyond(self, raw: Array, free: Array) -> Array:
        """[n]: how far rows lie outside the data's outlines, in pairs of which an input is `free` [d]."""
        beyond = np.zeros(len(raw))
        for part, summary in zip(self.model.parts, self.summaries, strict=True):
            if outlines := summary.outlines:
                beyond += outlines.beyond(self.own(raw, part)) @ free[outlines.pairs].any(axis=1)
        return beyond

    @cached_property
    def tied(self) -> Array:
        """Bool [d]: the inputs that cannot move alone, as the parts of a mixture cannot."""
        if not (ties := self.summary.ties) or not len(ties.slack):
            return np.zeros(len(self.inputs), bool)
        weights = np.abs(ties.directions[:, : len(ties.slack)])
        return np.asarray((weights > 0.01 * weights.max(axis=0)).any(axis=1))

    def settled(self, raw: Array, low: Array, high: Array) -> Array:
        """The nearest rounded rows within the bounds, [d] or [n, d], that keep the exact ties if any can."""
        raw = raw.clip(low, high)
        if not self.tied.any():
            return self.rounded(raw).clip(low, high)
        ties = self.summary.ties
        assert ties is not None
        weights = ties.directions[:, : len(ties.slack)] * self.tied[:, None]

        def excess(rows: Array) -> Array:
            scores = ties.scores(rows)[:, : len(ties.slack)]
            return np.asarray(scores - scores.clip(-ties.slack, ties.slack))

        free = np.broadcast_to(low < high, raw.shape) & np.isfinite(raw)
        for _ in range(min(self.tied.sum(), 8)):  # an input that reaches its bound stays there
            movable = free[:, :, None] * weights
            normal = weights.T @ movable + 1e-3 * np.eye(len(ties.slack))
            moved = raw - (movable @ np.linalg.solve(normal, excess(raw)[:, :, None]))[:, :, 0] * ties.scale
            raw = moved.clip(low, high)
            if not (stopped := free & (raw != moved)).any():
                break
            free = free & ~stopped
        raw, rates = self.rounded(raw).clip(low, high), weights / ties.scale[:, None]
        squares = np.square(rates).sum(axis=1) + 1e-300
        for _ in range(2):  # what rounding broke is mended by the one input that does it best
            slopes = excess(raw) @ rates.T
            moved = self.rounded(raw - slopes / squares).clip(low, high)
            gains = np.nan_to_num(-(moved - raw) * (2 * slopes + (moved - raw) * squares))
            raw = np.where((np.arange(len(low.T)) == gains.argmax(axis=1)[:, None]) & (gains > 0), moved, raw)
        return raw

    @cached_property
    def typical(self) -> Array:
        """The medians or, where the data has no such combination, the nearest row that it does support."""
        median, centres = self.summary.median, self.summary.centres
        shares = np.array([0, 0.25, 0.5, 0.75, 1])[:, None, None]
        labels = np.where(shares > 0.5, centres, median)
        between = np.where(self.labelled, labels, median + shares * (centres - median))
        rows = self.settled(between.reshape(-1, len(median)), self.low, self.high)
        away = np.nansum(np.square((rows - median) / self.width), axis=1)
        beyond = self.beyond(rows, self.high > self.low)
        row = rows[np.lexsort([away, beyond, self.distance(rows).clip(0.9)])[0]]
        median = self.rounded(median).clip(self.low, self.high)
        for j in np.flatnonzero(row != median)[:_MOST_RESTORED]:  # not every input had to give way
            both = np.stack([row, np.where(np.arange(len(row)) == j, median, row)])
            worse = np.diff([self.distance(both).clip(0.9), self.beyond(both, self.high > self.low)]) > 0
            row = both[0 if worse.any() or self.tied[j] else 1]
        return np.asarray(row)

    @cached_property
    def spreads(self) -> list[float]:
        """For each target, about how far its predictions lie apart."""
        rows = np.vstack([self.summary.background, self.typical])
        return [float(np.ptp(quick_outputs(part, self.own(rows, part))[0])) for part in self.model.parts]

    @cached_property
    def influence(self) -> Array:
        """[parts, d]: the mean change in each target when one input is redrawn, as a share of the largest."""
        background, count = self.summary.background, len(self.inputs)
        rng, found = np.random.default_rng(0), np.zeros((len(self.model.parts), count))
        base = np.vstack([background, self.typical])[: max(4, 3200 // count)]
        drawn = rng.permuted(np.resize(background, (3 * len(base), count)), axis=0).reshape(3, len(base), -1)
        # The ends count a little, or an input that is nearly always the same would seem to do nothing.
        values = np.concatenate([drawn, [np.resize([self.low, self.high], base.shape)]])
        for place, part in enumerate(self.model.parts):
            before = quick_outputs(part, self.own(base, part))[0]
            for j in self.varied:
                rows = np.tile(base, (len(values), 1))
                rows[:, j] = values[:, :, j].ravel()
                after = quick_outputs(part, self.own(rows, part))[0].reshape(len(values), *before.shape)
                found[place, j] = np.abs(after - before).mean(axis=(1, 2)) @ [1, 1, 1, 0.1]
        return np.asarray(found / np.maximum(found.max(axis=1, keepdims=True), 1e-300))
