"""Error and time on whole tables of thousands of rows, beside the forest's and boosting's, on one thread."""

import argparse
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.report import print_table
from benchmarks.scoring import cross_validate, geometric_mean, learner, losses, recipe
from benchmarks.suite import DEV_LARGE, KEPT_LARGE, Table, whole
from workbench.methods.registry import PRESELECTED

_FOLDS = 3  # the first of ten


def ours(method: str, table: Table) -> tuple[float, float]:
    scores = cross_validate(learner(recipe(method)), [table], [0], _FOLDS)
    return scores.error.mean(), scores.seconds.mean()


def theirs(peer: str, table: Table) -> tuple[float, float]:
    start = time.process_time()
    folds = table.folds[0][:_FOLDS]
    errors = [losses(peers.predict(peer, table, train, test), table.y[test])[0] for train, test in folds]
    return float(np.mean(errors)), (time.process_time() - start) / _FOLDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", default=PRESELECTED)
    options = parser.parse_args()
    folder, method = options.data, options.method
    for title, names in (("Used in development", DEV_LARGE), ("Kept back", KEPT_LARGE)):
        tables = [whole(folder, name) for name in names]
        with threadpool_limits(1):
            figures = np.array(
                [[ours(method, t), *(theirs(peer, t) for peer in peers.TREES)] for t in tables]
            )
        rows = [
            [t.name, f"{len(t.y):,}", *(f"{error:#.4g} ({seconds:.1f} s)" for error, seconds in row)]
            for t, row in zip(tables, figures, strict=True)
        ]
        ratios = [geometric_mean(figures[:, 0, 0] / errors) for errors in figures[:, 1:, 0].T]
        rows.append([f"**{method}'s over it**", "", "", *(f"{ratio:.2f}" for ratio in ratios)])
        print_table(f"{title}: error rate or RMSE", ["table", "rows", method, *peers.TREES], rows)


if __name__ == "__main__":
    main()
