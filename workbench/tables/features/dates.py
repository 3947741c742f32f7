"""A date's trend, season, weekday and time of day, and the days from one date to another."""

from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.model.output_ops import add_trend
from workbench.model.schema import Input
from workbench.model.steps import Step
from workbench.model.table_ops import append_differences, append_waves, append_weekday, clip
from workbench.source import Samples
from workbench.tables.features.date_parts import Parts, choose_parts
from workbench.tables.features.derived import Derived
from workbench.tables.times import may_order_rows

_MOST_CHECKED = 6  # date columns; any more are only numbers of days
_IN_STEP = 0.9  # a date that has this correlation with the rows' time moves on with it


def with_date_parts(derived: Derived) -> Derived:
    """Each date becomes a number of days, and its parts are appended."""
    samples = derived.samples
    indices = [j for j, item in enumerate(samples.schema.inputs) if item.kind == "date"]
    varied = [j for j in indices if len(np.unique(_known(samples.x[:, j]))) > 1]
    dated = [j for j in varied if samples.schema.inputs[j].form != "time"]
    ongoing = _ongoing(samples, dated)
    dated = list(dict.fromkeys(ongoing + dated))
    for index in set(dated) - set(ongoing):
        derived = derived.taken_as(index, "numeric")
    if others := dated[1:_MOST_CHECKED]:
        step = Step.of(append_differences, source=np.array(others), start=np.array(dated[:1]))
        derived = derived.then(step, [Input("days between", "numeric")] * len(others))
    # A time of day comes first, since it may explain the most of what would hide a date's parts.
    for index in [j for j in varied if j not in dated] + dated[:_MOST_CHECKED]:
        parts = choose_parts(derived.samples, index, index in ongoing)
        if index in ongoing[1:]:  # the first has the trend, and the days between them are a column
            parts = replace(parts, level=False, slope=0.0)
        derived = _with_cycles(derived, index, parts)
        if index in ongoing:
            derived = _with_trend(derived, index, parts)
    for index in indices:
        derived = derived.taken_as(index, "numeric")
    return replace(derived, settled=derived.settled | (set(varied) - set(dated)))


def with_calendar(samples: Samples) -> Samples:
    """Each date as a number, and its month, weekday and hour as categories, whether they help or not."""
    inputs, columns = list(samples.schema.inputs), [samples.x]
    for j, item in enumerate(samples.schema.inputs):
        if item.kind == "date":
            days = np.nan_to_num(samples.x[:, j])
            inputs[j] = replace(item, kind="numeric")
            months = np.floor(days).astype("datetime64[D]").astype("datetime64[M]").astype(int)
            for count, values in ((12, months), (7, days), (24, 24 * days + 1e-6)):
                inputs.append(Input("", "categorical", ("",) * count))
                columns.append(np.floor(values)[:, None] % count)
    if len(columns) == 1:
        return samples
    return replace(samples, schema=replace(samples.schema, inputs=tuple(inputs)), x=np.hstack(columns))


def _known(values: Array) -> Array:
    return np.asarray(values[np.isfinite(values)])


def _ongoing(samples: Samples, dated: list[int]) -> list[int]:
    """The dates that will be later in new rows. Those of birth, for one, will be like the old ones."""
    times = samples.times
    if times is None:
        likely = [j for j in dated if may_order_rows(samples.schema.inputs[j].name)]
        if not likely:
            return []
        times = samples.x[:, likely[0]]

    def correlation(index: int) -> float:
        both = np.isfinite(samples.x[:, index] + times)
        with np.errstate(all="ignore"):
            return float(np.corrcoef(samples.x[both, index], times[both])[0, 1]) if both.sum() > 1 else 0

    return sorted((j for j in dated if correlation(j) > _IN_STEP), key=correlation, reverse=True)


def _with_cycles(derived: Derived, index: int, parts: Parts) -> Derived:
    source, width = np.array([index]), derived.samples.schema.width
    if parts.weekday:
        weekday = Input("weekday", "categorical", ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"))
        derived = derived.then(Step.of(append_weekday, source=source), [weekday])
    if len(periods := parts.periods):
        step = Step.of(append_waves, source=source, period=periods)
        derived = derived.then(step, [Input("wave", "numeric")] * (2 * len(periods)))
    return replace(derived, ongoing=derived.ongoing | set(range(width, derived.samples.schema.width)))


def _with_trend(derived: Derived, index: int, parts: Parts) -> Derived:
    """The networks see no date past the training rows, so the latest level holds. Only a slope goes on."""
    days = _known(derived.samples.x[:, index])
    middle = float(np.median(days))
    low, high = np.repeat([[-np.inf], [np.inf]], derived.samples.schema.width, axis=1)
    low[index], high[index] = (days.min(), days.max()) if parts.level else (middle, middle)
    derived = derived.then(Step.of(clip, low=low, high=high))
    if parts.slope:  # two tails that start in the middle and are cut at once make a whole line
        line = Step.of(
            add_trend,
            source=np.full(2, index),
            side=np.array([-1.0, 1.0]),
            tail=np.repeat([[middle], [0.0], [1.0]], 2, axis=1),
            slope=np.full(2, parts.slope),
        )
        derived = replace(derived, trend=(*derived.trend, line))
    return replace(derived, settled=derived.settled | {index}, ongoing=derived.ongoing | {index})
