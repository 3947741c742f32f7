"""Gradient steps on 100,000 × 50, inside whole runs at default settings, beside the rate of `sgemm`."""

import argparse
import time
import timeit
from typing import Any
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.report import TARGET_HEADER, at_least, blas_kernel, print_table
from benchmarks.scaling import synthetic
from benchmarks.scoring import recipe
from workbench.arrays import Array
from workbench.engine.gradient.trainer import Trainer
from workbench.engine.networks.backprop import Passes
from workbench.evaluation.fitting import Recipe, fit
from workbench.source import Samples

_REPEATS = 3  # what a second thread can gain changes by the minute on a virtual machine


def sgemm_rate(threads: int) -> float:
    """Operations a second: the best of ten large float32 products."""
    size = 1536
    a, b, out = np.random.default_rng(0).random((3, size, size), np.float32)
    with threadpool_limits(threads):
        times = timeit.repeat(lambda: np.matmul(a, b, out=out), number=1, repeat=10)
    return 2 * size**3 / min(times)


def stepping(samples: Samples, how: Recipe, threads: int) -> tuple[float, float, float]:
    """The operations of a run's matrix products, and the time and processor time that its steps take."""
    operations, seconds = [], []
    backward, run = Passes.backward, Trainer.run

    def counted(passes: Passes, x: Array, *rest: Any) -> None:
        # Each weight multiplies and adds once forward, once for its gradient and, past the first layer,
        # once to pass the error back.
        first, *later = (layer.size for layer in passes.layers)
        operations.append(x.shape[-2] * (4 * first + 6 * sum(later)))
        backward(passes, x, *rest)

    def timed(trainer: Trainer, *rest: Any) -> None:
        wall, processor = time.perf_counter(), time.process_time()
        run(trainer, *rest)
        seconds.append((time.perf_counter() - wall, time.process_time() - processor))

    with patch.object(Passes, "backward", counted), patch.object(Trainer, "run", timed):
        fit(samples, how, threads=threads)
    return sum(operations), *np.sum(seconds, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", metavar="KEY[:NAME=VALUE,...]", default=["gasen"])
    methods = parser.parse_args().methods
    samples, rows, targets = synthetic(100_000), [], []
    for text in methods:
        runs = []
        for _ in range(_REPEATS):
            peak, (operations, one, processor) = sgemm_rate(1), stepping(samples, recipe(text), 1)
            both, (_, two, _) = sgemm_rate(2), stepping(samples, recipe(text), 2)
            runs.append((one, two, operations / processor / peak, one / two, both / peak))
        rows += [(text, *run) for run in runs]
        _, _, share, gain, _ = np.median(runs, axis=0)
        targets.append(at_least(f"{text}: share of the sgemm rate", 0.3, share))
        targets.append(at_least(f"{text}: two threads ÷ one", 1.5, gain))
    header = ["method", "seconds, one thread", "seconds, two", "share of sgemm", "gain", "sgemm's own gain"]
    print_table(f"Training steps, with BLAS's {blas_kernel()} kernel", header, rows)
    print_table("Targets for a training step, by the medians", TARGET_HEADER, targets)


if __name__ == "__main__":
    main()
