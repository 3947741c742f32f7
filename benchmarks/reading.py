"""Opening a table of 1,000,000 × 50: time and memory beside pandas', cancelling, and scrolling.

Each figure comes from a process of its own, so that peak memory is that of one reading.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import TARGET_HEADER, at_most, print_table

COLUMNS = 50
_BLOCK = 50_000


def write_table(path: Path, rows: int, mixed: bool) -> None:
    """Measurements and a class. `mixed` adds a text ID, a date, categories, counts and gaps."""
    import pyarrow as pa
    from pyarrow import csv

    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, rows, _BLOCK):
            size = min(_BLOCK, rows - start)
            columns: dict[str, Any] = {}
            if mixed:
                columns["id"] = [f"S{number:07}" for number in range(start, start + size)]
                columns["date"] = np.datetime64("2020-01-01") + rng.integers(0, 1500, size)
                columns |= {
                    f"kind{j}": rng.choice(["north", "south", "east", "west"], size) for j in range(8)
                }
                columns |= {f"count{j}": rng.poisson(20, size) for j in range(8)}
            for j in range(COLUMNS - 1 - len(columns)):
                gaps = rng.random(size) < 0.02 * mixed
                columns[f"value{j}"] = pa.array(rng.standard_normal(size).round(5), mask=gaps)
            columns["class"] = rng.choice(["a", "b", "c"], size)
            csv.write_csv(
                pa.table(columns), file, csv.WriteOptions(include_header=not start, quoting_style="none")
            )


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def with_pandas(path: Path) -> float:
    import pandas as pd

    start = time.perf_counter()
    pd.read_csv(path)
    return time.perf_counter() - start


def with_workbench(path: Path) -> tuple[float, int, float]:
    """Seconds, the process's peak bytes, and the longest wait between two chances to cancel."""
    from workbench.data.opening import Request, open_data

    calls = [time.perf_counter()]
    data = open_data(Request([path]), lambda text="", fraction=None: calls.append(time.perf_counter()))
    assert data.target.classes == ("a", "b", "c")
    calls.append(time.perf_counter())
    return calls[-1] - calls[0], _peak_bytes(), float(np.diff(calls).max())


def in_window(path: Path) -> tuple[float, float]:
    """The 99th percentiles of the event loop's lag while opening, and of a redraw while scrolling."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from workbench.data.opening import Request, open_data
    from workbench.gui.data.rows import RowsView
    from workbench.gui.state import State

    _application, state, loop, timer = QApplication([]), State(), QEventLoop(), QTimer()
    view = RowsView(state)
    view.resize(830, 600)
    view.show()
    ticks: list[float] = []
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(10)
    job = state.jobs.start("Opening", lambda control: open_data(Request([path]), control), state.open_data)
    job.ended.connect(loop.quit)
    loop.exec()
    bar, redraws = view.table.verticalScrollBar(), []
    for place in np.random.default_rng(0).integers(0, bar.maximum(), 200):
        start = time.perf_counter()
        bar.setValue(int(place))
        view.repaint()
        redraws.append(time.perf_counter() - start)
    return float(np.percentile(np.diff(ticks), 99)) - 0.01, float(np.percentile(redraws, 99))


def apart(work: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows = parser.parse_args().rows
    figures, targets = [], []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for title, mixed in (("numbers", False), ("mixed", True)):
            costs = []
            for size in (rows // 10, rows):
                apart(write_table, path, size, mixed)
                theirs, (ours, peak, wait) = apart(with_pandas, path), apart(with_workbench, path)
                figures.append(
                    (
                        title,
                        f"{size:,}",
                        round(path.stat().st_size / 1e6),
                        theirs,
                        ours,
                        round(peak / 1e6),
                        wait,
                    )
                )
                costs.append((ours, peak))
            growth = np.divide(costs[1], costs[0])
            targets += [
                at_most(f"{title}: time ÷ pandas'", 3, ours / theirs),
                at_most(f"{title}: peak memory ÷ float64 size", 4, peak / (rows * COLUMNS * 8)),
                at_most(f"{title}: time ÷ that of a tenth", 12, float(growth[0])),
                at_most(f"{title}: memory ÷ that of a tenth", 12, float(growth[1])),
            ]
        lag, redraw = apart(in_window, path)
    targets.append(at_most("window's lag while opening, ms (99th percentile)", 50, 1000 * lag))
    targets.append(at_most("redraw while scrolling, ms (99th percentile)", 50, 1000 * redraw))
    header = (
        "table",
        "rows",
        "file, MB",
        "pandas, s",
        "ours, s",
        "our peak, MB",
        "longest wait to cancel, s",
    )
    print_table(f"Opening a CSV file of {COLUMNS} columns", header, figures)
    print_table("Targets", TARGET_HEADER, targets)


if __name__ == "__main__":
    main()
