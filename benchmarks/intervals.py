"""Prediction intervals beside MAPIE's CV+ around gradient boosting, and the share of rows flagged."""

import argparse
import time
from pathlib import Path

import numpy as np
from mapie.regression import CrossConformalRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from benchmarks.samples import array_samples
from benchmarks.scoring import geometric_mean, recipe, split
from benchmarks.suite import Table, part
from workbench.arrays import Array
from workbench.evaluation.fitting import Fit
from workbench.methods.registry import PRESELECTED
from workbench.model.prediction import Prediction
from workbench.source import Samples

LEVEL, FOLDS = 0.9, 4


def ours(samples: Samples, x: Array) -> tuple[Prediction, float, float]:
    """The prediction for `x`, the seconds of training, and the seconds that intervals and flags add."""
    start = time.process_time()
    fit = Fit(samples, recipe(PRESELECTED), threads=1)
    list(fit)
    trained = time.process_time()
    model = fit.finished(fit.out_of_fold()).at_level(LEVEL)
    added = time.process_time() - trained
    return model.prediction(x), trained - start, added


def peer(samples: Samples, x: Array) -> Array:
    boosting, folds = HistGradientBoostingRegressor(random_state=0), KFold(5, shuffle=True, random_state=0)
    model = CrossConformalRegressor(boosting, LEVEL, method="plus", cv=folds)
    return model.fit_conformalize(samples.x, samples.y).predict_interval(x)[1][:, :, 0]


def measure(table: Table) -> tuple[float, ...]:
    """Our coverage and MAPIE's, our width over its, and the shares of time added and of rows flagged."""
    bounds, flagged, seconds = np.empty((2, len(table.y), 2)), np.zeros(len(table.y)), np.zeros(2)
    for train, test in KFold(FOLDS, shuffle=True, random_state=0).split(table.x):
        samples, x = split(table, train, test)
        found, *times = ours(samples, x)
        bounds[:, test] = np.column_stack([found.low, found.high]), peer(samples, x)
        flagged[test] = found.unfamiliar
        seconds += times
    coverage = ((bounds[..., 0] <= table.y) & (table.y <= bounds[..., 1])).mean(axis=1)
    widths = np.diff(bounds).mean(axis=(1, 2))
    return (
        *coverage.tolist(),
        float(widths[0] / widths[1]),
        float(seconds[1] / seconds[0]),
        float(flagged.mean()),
    )


def thirds(seed: int) -> list[float]:
    """The coverage in each third of an input along which the noise grows tenfold."""
    rng = np.random.default_rng(seed)
    x = rng.random((11_000, 5))
    y = np.sin(4 * x[:, 1]) + x[:, 2] + (0.05 + 0.45 * x[:, 0]) * rng.standard_normal(len(x))
    found, *_ = ours(array_samples(x[:1000], y[:1000]), x[1000:])
    inside, third = (found.low <= y[1000:]) & (y[1000:] <= found.high), (3 * x[1000:, 0]).astype(int)
    return [float(inside[third == number].mean()) for number in range(3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    tables = [*part(folder, "dev-regression"), *part(folder, "kept-regression")]
    with threadpool_limits(1):
        figures, uneven = np.array(list(map(measure, tables))), np.array(list(map(thirds, range(5))))
    header = "table", "coverage", "MAPIE's", "width ÷ MAPIE's", "time added", "rows flagged"
    rows = ((table.name, *row) for table, row in zip(tables, figures.tolist(), strict=True))
    print_table(f"{LEVEL:.0%} intervals, over {FOLDS} folds", header, rows)
    coverage, _, widths, added, flagged = figures.T
    targets = [
        at_least("mean coverage", 0.885, coverage.mean()),
        at_most("mean coverage", 0.925, coverage.mean()),
        at_least("least coverage", 0.84, coverage.min()),
        at_least("least coverage of a third, where the noise grows", 0.84, uneven.min()),
        at_most("most coverage of a third", 0.96, uneven.max()),
        at_most("width ÷ MAPIE's, geometric mean", 1, geometric_mean(widths)),
        at_most("most time added", 0.3, added.max()),
        at_most("most rows flagged", 0.02, flagged.max()),
    ]
    print_table("Targets", TARGET_HEADER, targets)


if __name__ == "__main__":
    main()
