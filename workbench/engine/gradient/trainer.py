"""Gradient descent on whole populations at once, by mini-batches."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.gradient.optimiser import Optimiser, OptimiserSettings
from workbench.engine.memory import require_memory
from workbench.engine.networks.population import WORKING_COPIES, Networks
from workbench.engine.networks.rows import Rows
from workbench.engine.sampling import Shuffle

_CHUNK_PRODUCTS = 1_000_000_000  # of one batch of networks between two calls of `progress`: about 70 ms
_CHUNK_NUMBERS = 1_000_000
_CHUNK_STEPS = 100
_THREADED_PRODUCTS = 3_000_000  # in smaller steps, threads only queue for the interpreter
_MASKS = 4096  # how many different dropout masks a batch of networks has
_WATCHED_STEPS = 7

# Takes the share of the steps that are done, and each job's networks.
Watch: TypeAlias = Callable[[float, list[Networks]], None]


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """Networks that read the same inputs and learn in the same way."""

    networks: Networks
    rows: Rows
    optimiser: OptimiserSettings
    weights: Array | None = None  # [p, n]: how much each row counts for each individual


class Trainer:
    """Trains the jobs' networks. Copy c of each individual learns from the rows `training[c]`."""

    def __init__(
        self, jobs: Sequence[TrainingJob], training: Sequence[Array], rng: np.random.Generator
    ) -> None:
        self._jobs = jobs
        self._problem = jobs[0].rows.problem
        require_memory(sum(map(_numbers, jobs)), "Use a smaller batch, or fewer or smaller networks.")
        # The work is divided by its size alone, so that the result does not depend on the number of threads.
        products = [c.networks.genes[:, 0].size * _batch_size(c, training) for c in jobs]
        self._threads = self._problem.threads if max(products) >= _THREADED_PRODUCTS else 1
        apart = [slice(copy, copy + 1) for copy in range(len(training))]
        self._batches = [
            _NetworkBatch(job, copies, training, rng.spawn(1)[0])
            for job, size in zip(jobs, products, strict=True)
            for copies in (apart if size >= _THREADED_PRODUCTS else [slice(None)])
        ]
        self._batches.sort(key=lambda batch: -batch.products)  # so that the threads end together

    def run(self, rates: Array, watch: Watch | None = None) -> None:
        """Take one step at each of `rates`. `watch` sees a few, mostly early ones, and changes nothing."""
        marks = np.geomspace(1, len(rates) + 1, _WATCHED_STEPS, endpoint=False) - 1 if watch else ()
        watched = set(map(int, marks))
        chunk = min(batch.chunk for batch in self._batches)
        with ThreadPoolExecutor(self._threads) as pool:
            for start in range(0, len(rates), chunk):
                end = min(start + chunk, len(rates))
                for first, last in pairwise(sorted({start, end} | {s for s in watched if start < s < end})):
                    if watch and first in watched:
                        watch(first / len(rates), self.networks())
                    self._run(pool, rates[start:end].tolist(), range(first - start, last - start))

    def _run(self, pool: ThreadPoolExecutor, rates: list[float], steps: range) -> None:
        if self._threads == 1:
            for batch in self._batches:
                self._problem.progress()
                batch.run(rates, steps)
            return
        futures = [pool.submit(batch.run, rates, steps) for batch in self._batches]
        try:
            for future in futures:
                self._problem.progress()
                future.result()
        finally:
            for future in futures:
                future.cancel()

    def networks(self) -> list[Networks]:
        """Each job's networks as they now are."""
        genes = {job: job.networks.genes.copy() for job in self._jobs}
        for batch in self._batches:
            for optimiser in batch.optimisers:
                optimiser.store(genes[batch.job])
        return [job.networks.changed(genes[job], job.networks.on) for job in self._jobs]


def trained(
    job: TrainingJob,
    training: Sequence[Array],
    rates: Array,
    rng: np.random.Generator,
    watch: Watch | None = None,
) -> Networks:
    trainer = Trainer([job], training, rng)
    trainer.run(rates, watch)
    return trainer.networks()[0]


def _batch_size(job: TrainingJob, training: Sequence[Array]) -> int:
    return min([job.optimiser.batch, *map(len, training)])


def _numbers(job: TrainingJob) -> int:
    networks, batch = job.networks, min(job.optimiser.batch, len(job.rows))
    nodes = len(networks) * (sum(networks.shape.hidden) + networks.shape.outputs)
    activations: int = networks.copies * batch * (nodes + job.rows.width)
    return WORKING_COPIES * networks.genes.size + 3 * activations


class _NetworkBatch:
    """Some copies of all individuals of a job. It shares nothing that changes, so a thread can run it."""

    def __init__(
        self, job: TrainingJob, copies: slice, training: Sequence[Array], rng: np.random.Generator
    ) -> None:
        networks, settings = job.networks, job.optimiser
        self.job = job
        self._rng = rng
        self._size = _batch_size(job, training)
        self._shuffles = [Shuffle(rows, rng) for rows in training[copies]]
        self.optimisers = [
            Optimiser(block, copies, part, networks.decays / len(job.rows), settings)
            for block in networks.blocks()
            for part in block.parts(self._size * len(self._shuffles) // networks.copies)
        ]
        self.products = self._size * sum(optimiser.size for optimiser in self.optimisers)
        rows = self._size * len(self._shuffles)
        numbers = rows * max(networks.shape.outputs, len(networks))
        self.chunk = max(1, min(_CHUNK_STEPS, _CHUNK_PRODUCTS // self.products, _CHUNK_NUMBERS // numbers))
        self._drawn: tuple[Array, Array, list[Array]] | None = None
        self._kept: Array | None = None
        if settings.dropout:  # each step's mask is a window on one long one, which costs no random numbers
            draws = rng.random(rows * job.rows.width + _MASKS, np.float32)
            self._kept = (draws >= settings.dropout) / np.float32(1 - settings.dropout)

    def _draw(self, steps: int) -> tuple[Array, Array, list[Array]]:
        """The rows of so many mini-batches, their targets, and each optimiser's `_shares`."""
        index = np.stack([each.take(steps * self._size).reshape(steps, -1) for each in self._shuffles], 1)
        targets = self.job.rows.problem.targets(index, self.job.networks.shape.outputs)[:, :, None]
        return index, targets, [self._shares(optimiser, index) for optimiser in self.optimisers]

    def run(self, rates: Sequence[float], steps: range) -> None:
        """Some `steps` of a chunk. Its rows are drawn at once, to be the same however it is cut."""
        job, drawn = self.job, self._drawn or self._draw(len(rates))
        self._drawn = drawn if steps.stop < len(rates) else None
        index, targets, shares = drawn
        coupling = job.optimiser.coupling
        with np.errstate(all="ignore"):  # a new thread has its own error state; divergence is caught later
            for step in steps:
                x = self._inputs(index[step])
                if coupling:
                    # The output error of network i is (Fi − t) − λ(Fi − F), with F the mean over its copy.
                    outputs = [optimiser.passes.forward(x) for optimiser in self.optimisers]
                    mean = sum(each.sum(axis=1, keepdims=True) for each in outputs) / len(job.networks)
                    common = coupling * mean - targets[step]
                for number, optimiser in enumerate(self.optimisers):
                    if coupling:
                        errors = (1 - coupling) * outputs[number] + common
                    else:
                        errors = optimiser.passes.forward(x) - targets[step]
                    errors *= shares[number][step]
                    optimiser.learn(x, errors, rates[step])

    def _inputs(self, index: Array) -> Array:
        x = self.job.rows.inputs(index)
        if self._kept is not None:
            flat, start = x.ravel("K"), int(self._rng.random() * _MASKS)
            flat *= self._kept[start : start + len(flat)]
            x[:, :, 0] = 1
        return x

    def _shares(self, optimiser: Optimiser, index: Array) -> Array:
        """Each row's part in each network's loss: [steps], or [steps, copies, members, 1, rows]."""
        if self.job.weights is None:
            return np.full(len(index), 1 / self._size, np.float32)
        weights = self.job.weights.take(index, axis=1)[optimiser.members]
        shares = weights.transpose(1, 2, 0, 3)[:, :, :, None].astype(np.float32, "C")
        return np.asarray(shares / np.maximum(shares.sum(axis=-1, keepdims=True), 1e-30))
