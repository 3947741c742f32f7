"""Time, memory and the wait for Stop, as a table grows tenfold. Each figure comes from a fresh process."""

import argparse
import multiprocessing
import resource
import sys
import time

import numpy as np

from benchmarks.report import TARGET_HEADER, at_most, print_table
from benchmarks.samples import array_samples
from workbench.evaluation.fitting import Recipe, fit
from workbench.methods.registry import METHODS
from workbench.source import Samples

COLUMNS = 50
_HARD_ROWS = 20


def synthetic(rows: int, classify: bool = True, marked: bool = False) -> Samples:
    """A noisy, non-linear function of normal inputs, or its sign."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, COLUMNS))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3:13].mean(axis=1) + 0.3 * rng.standard_normal(rows)
    if classify:
        return array_samples(x, y > 0, (0, 1))
    return array_samples(x, y, hard=np.arange(rows) < _HARD_ROWS if marked else None)


def measure(key: str, rows: int) -> tuple[float, float, float, float]:
    """Seconds, peak GB, the part of that which the data and training add, and the longest silence."""
    method, idle = METHODS[key], _peak_gigabytes()
    samples = synthetic(rows, "classification" in method.tasks, method.needs_marks)
    calls = [time.perf_counter()]

    def progress(text: str = "", fraction: float | None = None) -> None:
        calls.append(time.perf_counter())

    fit(samples, Recipe(method, method.settings()), progress)
    progress()
    return calls[-1] - calls[0], _peak_gigabytes(), _peak_gigabytes() - idle, float(np.diff(calls).max())


def _peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--rows", type=int, default=100_000, help="of the smaller table")
    args = parser.parse_args()
    sizes = args.rows, 10 * args.rows
    rows, targets = [], []
    for key in args.methods:
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            small, large = (pool.apply(measure, (key, size)) for size in sizes)
        rows += [(key, f"{sizes[0]:,}", *small), (key, f"{sizes[1]:,}", *large)]
        targets += [
            at_most(f"{key}: growth of time", 10, large[0] / small[0]),
            at_most(f"{key}: growth of added memory", 10, large[2] / small[2]),
            at_most(f"{key}: peak memory, GB", 4, large[1]),
            at_most(f"{key}: longest wait for Stop, s", 1, max(small[3], large[3])),
        ]
    header = ["method", "rows", "seconds", "peak GB", "added GB", "longest gap between progress calls, s"]
    print_table(f"Default settings on {COLUMNS} columns", header, rows)
    print_table("Targets for ten times the rows", TARGET_HEADER, targets)


if __name__ == "__main__":
    main()
