"""Fit prediction intervals to out-of-fold residuals: cross-conformal, and normalised by the local noise."""

from itertools import pairwise

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import OutOfFold, Problem
from workbench.engine.sampling import sample_rows
from workbench.model.model import Model
from workbench.model.steps import apply_steps, undo_output_steps
from workbench.model.table_ops import clip
from workbench.model.uncertainty import LEVELS, Interval
from workbench.progress import Progress

_FEWEST_RESIDUALS = 2
_SPENT_ROWS = 5  # selecting on n residuals shrinks them by a share of about this over n
_MOST_FEATURES = 60
_OUTPUT_PIECES, _OUTPUT_WEIGHT = 4, 3  # the noise follows the output more often than any one input
_PENALTIES = np.append(1e9, np.geomspace(3000, 1, 8))
_STEEPNESSES = np.linspace(1, 1.6, 7).tolist()
_UNKNOWN_TREND = 0.5  # standard deviations of the target, over one width of an input's range
_IMPUTED_ROWS = 100
_ENOUGH_MISSING = 40  # of an input's values, for the residuals to show what its absence costs


def fit_interval(problem: Problem, model: Model, predicted: OutOfFold, selected: bool) -> Interval | None:
    """None with too few residuals. `selected`: whether they also chose the members."""
    if len(predicted.rows) < _FEWEST_RESIDUALS:
        return None
    output = predicted.outputs[:, 0].astype(np.float64)
    misses = np.abs(problem.y[predicted.rows] - output) + 1e-12
    # Without the floor, the smallest misses would decide the fit of their logarithms.
    sizes = np.log(misses + 0.2 * misses.mean())
    x = np.column_stack([output, problem.x[predicted.rows]])
    source, start, end = _pieces(x, sizes, problem.measured)
    pieces = x[:, source].clip(start, end)
    weights = np.where(source == 0, _OUTPUT_WEIGHT, 1) / np.maximum(end - start, 1e-12)
    coefficients, left_out = _ridge((pieces - pieces.mean(axis=0)) * weights, sizes - sizes.mean())
    # The penalty and the floor both flatten the noise. The likeliest steepness undoes that.
    steepness = min(_STEEPNESSES, key=lambda k: np.mean(misses / np.exp(k * (left_out - left_out.mean()))))
    coefficients, left_out = steepness * coefficients, steepness * left_out
    least, most = np.quantile(left_out, [0.01, 0.99])
    # Each miss is set against a noise that was fitted without it.
    scores = misses / np.exp(left_out.clip(least, most))
    # The noise is scaled to be a standard deviation, so that it adds to the other parts of the spread.
    unit = float(np.sqrt(np.mean(np.square(scores))))
    slope = coefficients * weights
    log_noise = np.array([-pieces.mean(axis=0) @ slope, least, most]) + np.log(unit)

    ensemble, schema, trends = model.ensemble, model.schema, model.trend_ends
    variances = ensemble.ambiguity(ensemble.outputs(problem.x[sample_rows(len(problem.x), 500)]))
    ends = [(j, side, schema.inputs[j]) for j in _ranged(model) for side in (-1, 1)]
    growth = [2 * unit if (j, side) in trends else max(2 * unit, _UNKNOWN_TREND) for j, side, _ in ends]
    growth = [max(own, _drift(model, j, unit)) for own, (j, _, _) in zip(growth, ends, strict=True)]
    return Interval(
        *(source, start, end, slope, log_noise),
        agreement=float(np.quantile(variances, 0.98)),
        column=np.array([j for j, _, _ in ends], np.int64),
        side=np.array([side for _, side, _ in ends], np.float64),
        edge=np.array([item.high if side > 0 else item.low for _, side, item in ends], np.float64),
        growth=np.divide(growth, [item.high - item.low for _, _, item in ends]),
        factors=_factors(scores / unit) * (1 + selected * _SPENT_ROWS / max(len(scores), 4 * _SPENT_ROWS)),
    )


def imputation_variance(model: Model, x: Array, progress: Progress) -> Array:
    """For each input, the mean square by which the networks' output is off without it, on raw rows `x`."""
    rows, ensemble = x[sample_rows(len(x), _IMPUTED_ROWS)], model.ensemble
    values = model.prediction(rows).value
    weights = 1 - (~np.isfinite(x)).sum(axis=0) / _ENOUGH_MISSING
    # Each input costs a prediction of the rows, so a wide table has only those that go most with the output.
    centred = np.nan_to_num(rows - np.nansum(rows, axis=0) / np.isfinite(rows).sum(axis=0))
    strength = np.abs(values @ centred) / (np.linalg.norm(centred, axis=0) + 1e-12)
    tried = [j for j in np.argsort(-strength) if weights[j] > 0][:_MOST_FEATURES]
    variances = np.zeros(x.shape[1])
    for j in tried:
        progress()
        blanked = np.where(np.arange(x.shape[1]) == j, np.nan, rows)
        output = ensemble.mean(ensemble.outputs(apply_steps(model.steps, blanked).astype(np.float32)))[0]
        wanted = undo_output_steps(model.output_steps, values, blanked)
        variances[j] = weights[j] * np.square(output - wanted).mean()
    return np.nan_to_num(variances).clip(max=1e12)


def _ranged(model: Model) -> list[int]:
    """The inputs beyond whose range less is known: numbers, and dates that give more than their cycles."""
    cuts = (step.args for step in model.steps if step.op == clip.__name__)
    cyclic = {j for args in cuts for j in np.flatnonzero(args["low"] == args["high"])}
    cyclic -= {j for j, _ in model.trend_ends}
    inputs = enumerate(model.schema.inputs)
    return [j for j, item in inputs if item.low < item.high and item.form != "time" and j not in cyclic]


def _drift(model: Model, index: int, unit: float) -> float:
    """The growth past a date whose level has wandered: it will go on so, and its slope may change too."""
    cuts = (step.args for step in model.steps if step.op == clip.__name__)
    if not any(index in np.flatnonzero(np.isfinite(x["low"]) & np.less(x["low"], x["high"])) for x in cuts):
        return 0.0
    item, rows = model.schema.inputs[index], np.full((2, model.schema.width), np.nan)
    rows[:, index] = item.low, item.high
    rise = np.ptp(undo_output_steps(model.output_steps, np.zeros(2), rows))
    return float(np.hypot(4 * unit, rise / 2))


def _pieces(x: Array, sizes: Array, measured: int) -> tuple[Array, Array, Array]:
    """The column, the start and the end of each straight piece: a few for the output, two for a number."""
    centred = x - x.mean(axis=0)
    strength = np.abs(centred.T @ sizes) / (np.linalg.norm(centred, axis=0) + 1e-12)
    pieces = [(0, 0.0, 0.0)]  # so that there is one, even where nothing varies
    for j in {0, *np.argsort(-strength)[:_MOST_FEATURES].tolist()}:
        count = _OUTPUT_PIECES if j == 0 else 2 if j <= measured else 1
        knots = np.unique(np.quantile(x[:, j], np.linspace(0, 1, count + 1)))
        pieces += [(j, *pair) for pair in pairwise(knots)]
    source, start, end = np.array(pieces).T.copy()
    return source.astype(np.int64), start, end


def _ridge(x: Array, y: Array) -> tuple[Array, Array]:
    """The coefficients and the leave-one-out predictions, under the penalty at which those are best."""
    variances, directions = np.linalg.eigh(x.T @ x)
    z, shrinkage = x @ directions, 1 / (variances.clip(0) + _PENALTIES[:, None])
    coefficients = shrinkage * (z.T @ y)
    leverages = (shrinkage @ np.square(z).T).clip(max=1 - 2 / len(y))
    residuals = (y - coefficients @ z.T) / (1 - leverages)
    best = np.square(residuals).mean(axis=1).argmin()
    return directions @ coefficients[best], y - residuals[best]


def _factors(scores: Array) -> Array:
    """Conformal quantiles. A level that needs more scores than there are takes Student's t at least."""
    from scipy.special import stdtrit

    ranks = np.ceil(LEVELS * (len(scores) + 1) - 1e-9).astype(int)
    factors = np.sort(scores)[ranks.clip(max=len(scores)) - 1]
    least = np.where(ranks > len(scores), stdtrit(len(scores), (1 + LEVELS) / 2), 0)
    return np.asarray(np.maximum(factors, least))
