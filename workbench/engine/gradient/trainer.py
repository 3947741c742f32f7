"""Gradient descent on whole populations at once, by mini-batches."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.gradient.optimiser import Descent, Learner
from workbench.engine.memory import require_memory
from workbench.engine.networks.population import WORKING_COPIES, Networks
from workbench.engine.networks.rows import Rows
from workbench.engine.sampling import Shuffle

_CHUNK_PRODUCTS = 1_000_000_000  # of one crew between two calls of `progress`: about 70 ms
_CHUNK_NUMBERS = 1_000_000
_CHUNK_STEPS = 100
_THREADED_PRODUCTS = 3_000_000  # in smaller steps, threads only queue for the interpreter
_MASKS = 4096  # how many different dropout masks a crew has


@dataclass(frozen=True, eq=False)
class Course:
    """Networks that read the same inputs and learn in the same way."""

    networks: Networks
    rows: Rows
    descent: Descent
    weights: Array | None = None  # [p, n]: how much each row counts for each individual


class Trainer:
    """Trains copies of the courses' networks. Copy c of each individual learns from the rows `learned[c]`."""

    def __init__(self, courses: Sequence[Course], learned: Sequence[Array], rng: np.random.Generator) -> None:
        self._courses = courses
        self._problem = courses[0].rows.problem
        require_memory(sum(map(_numbers, courses)), "Use a smaller batch, or fewer or smaller networks.")
        # The work is divided by its size alone, so that the result does not depend on the number of threads.
        products = [c.networks.genes[:, 0].size * _batch(c, learned) for c in courses]
        self._threads = self._problem.threads if max(products) >= _THREADED_PRODUCTS else 1
        apart = [slice(copy, copy + 1) for copy in range(len(learned))]
        self._crews = [
            _Crew(course, copies, learned, rng.spawn(1)[0])
            for course, size in zip(courses, products, strict=True)
            for copies in (apart if size >= _THREADED_PRODUCTS else [slice(None)])
        ]
        self._crews.sort(key=lambda crew: -crew.products)  # so that the threads end together

    def run(self, rates: Array) -> None:
        """Take one step at each of `rates`."""
        chunk = min(crew.chunk for crew in self._crews)
        with ThreadPoolExecutor(self._threads) as pool:
            for start in range(0, len(rates), chunk):
                part = rates[start : start + chunk].tolist()
                if self._threads == 1:
                    for crew in self._crews:
                        self._problem.progress()
                        crew.run(part)
                    continue
                jobs = [pool.submit(crew.run, part) for crew in self._crews]
                try:
                    for job in jobs:
                        self._problem.progress()
                        job.result()
                finally:
                    for job in jobs:
                        job.cancel()

    def networks(self) -> list[Networks]:
        """Each course's networks as they now are."""
        genes = {course: course.networks.genes.copy() for course in self._courses}
        for crew in self._crews:
            for learner in crew.learners:
                learner.store(genes[crew.course])
        return [course.networks.changed(genes[course], course.networks.on) for course in self._courses]


def trained(course: Course, learned: Sequence[Array], rates: Array, rng: np.random.Generator) -> Networks:
    trainer = Trainer([course], learned, rng)
    trainer.run(rates)
    return trainer.networks()[0]


def _batch(course: Course, learned: Sequence[Array]) -> int:
    return min([course.descent.batch, *map(len, learned)])


def _numbers(course: Course) -> int:
    networks, batch = course.networks, min(course.descent.batch, len(course.rows))
    nodes = len(networks) * (sum(networks.shape.hidden) + networks.shape.outputs)
    activations: int = networks.copies * batch * (nodes + course.rows.width)
    return WORKING_COPIES * networks.genes.size + 3 * activations


class _Crew:
    """Some copies of all individuals of a course. It shares nothing that changes, so a thread can run it."""

    def __init__(
        self, course: Course, copies: slice, learned: Sequence[Array], rng: np.random.Generator
    ) -> None:
        networks, descent = course.networks, course.descent
        self.course = course
        self._rng = rng
        self._batch = _batch(course, learned)
        self._shuffles = [Shuffle(rows, rng) for rows in learned[copies]]
        self.learners = [
            Learner(block, copies, part, networks.decays / len(course.rows), descent)
            for block in networks.blocks()
            for part in block.parts(self._batch * len(self._shuffles) // networks.copies)
        ]
        self.products = self._batch * sum(learner.size for learner in self.learners)
        rows = self._batch * len(self._shuffles)
        numbers = rows * max(networks.shape.outputs, len(networks))
        self.chunk = max(1, min(_CHUNK_STEPS, _CHUNK_PRODUCTS // self.products, _CHUNK_NUMBERS // numbers))
        self._kept: Array | None = None
        if descent.dropout:  # each step's mask is a window on one long one, which costs no random numbers
            draws = rng.random(rows * course.rows.width + _MASKS, np.float32)
            self._kept = (draws >= descent.dropout) / np.float32(1 - descent.dropout)

    def run(self, rates: Sequence[float]) -> None:
        course, steps = self.course, len(rates)
        index = np.stack([each.take(steps * self._batch).reshape(steps, -1) for each in self._shuffles], 1)
        targets = course.rows.targets(index, course.networks.shape.outputs)[:, :, None]
        shares = [self._shares(learner, index) for learner in self.learners]
        coupling = course.descent.coupling
        with np.errstate(all="ignore"):  # a new thread has its own error state; divergence is caught later
            for step, rate in enumerate(rates):
                x = self._inputs(index[step])
                if coupling:
                    # The output error of network i is (Fi − t) − λ(Fi − F), with F the mean over its copy.
                    outputs = [learner.passes.forward(x) for learner in self.learners]
                    mean = sum(each.sum(axis=1, keepdims=True) for each in outputs) / len(course.networks)
                    common = coupling * mean - targets[step]
                for number, learner in enumerate(self.learners):
                    if coupling:
                        errors = (1 - coupling) * outputs[number] + common
                    else:
                        errors = learner.passes.forward(x) - targets[step]
                    errors *= shares[number][step]
                    learner.learn(x, errors, rate)

    def _inputs(self, index: Array) -> Array:
        x = self.course.rows.inputs(index)
        if self._kept is not None:
            flat, start = x.ravel("K"), int(self._rng.random() * _MASKS)
            flat *= self._kept[start : start + len(flat)]
            x[:, :, 0] = 1
        return x

    def _shares(self, learner: Learner, index: Array) -> Array:
        """Each row's part in each network's loss: [steps], or [steps, copies, members, 1, rows]."""
        if self.course.weights is None:
            return np.full(len(index), 1 / self._batch, np.float32)
        weights = self.course.weights.take(index, axis=1)[learner.members]
        shares = weights.transpose(1, 2, 0, 3)[:, :, :, None].astype(np.float32, "C")
        return np.asarray(shares / np.maximum(shares.sum(axis=-1, keepdims=True), 1e-30))
