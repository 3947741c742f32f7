"""Two passes for classes: learn the soft labels, put them right by the hard ones, and learn again."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, hidden_for, schedule, steps_for
from workbench.engine.gradient.families import CLASS_FAMILIES
from workbench.engine.gradient.trainer import Trainer, TrainingJob
from workbench.engine.problem import Problem
from workbench.methods.contract import Generation
from workbench.methods.hard_soft.method import COMBINED, PRIOR
from workbench.methods.hard_soft.prior import soft_levels
from workbench.methods.hard_soft.rivals import HARD_SOFT, SOFT_ONLY
from workbench.methods.hard_soft.settings import PriorSettings
from workbench.model.ensemble import Ensemble

RELABELLED = "soft labels changed"
_FAMILIES = [CLASS_FAMILIES[index] for index in (4, 1, 2, 4)]
_RATE, _BATCH = 0.07, 64
_STEPS = 4  # for each of the settings' generations
_ROUNDS = 8  # into which a pass is cut, to be watched


@dataclass(frozen=True, eq=False)
class _Relabelled(Problem):
    """Its labels are chances [classes, n]."""

    labels: Array = field(kw_only=True)

    def targets(self, index: Array, outputs: int) -> Array:
        return np.moveaxis(self.labels[-outputs:, index], 0, -2)


@dataclass(eq=False)
class Passes:
    """What can be learnt from some of a problem's rows. Each way yields its networks as they learn."""

    problem: Problem
    soft: Array
    hard: Array
    settings: PriorSettings
    rng: np.random.Generator
    changed: float = 0.0  # the share of the soft labels that `corrected` has changed

    def first(self) -> Iterator[Ensemble]:
        for ensemble, jobs in self._learn(self._jobs(self.soft)):
            self.prior, self._prior_jobs = ensemble, jobs
            yield ensemble

    def corrected(self) -> Iterator[Ensemble]:
        """From the highest level down, each is put right by all that lie above it."""
        from workbench.methods.hard_soft.classes.relabelling import relabel  # SciPy is slow to import

        x, y, rows = self.problem.x, self.problem.y, self.hard
        labels = np.eye(self.problem.classes, dtype=np.float32)[:, y[rows]]
        for own in reversed(self._levels):
            prior = self.prior if len(self._levels) == 1 else last(self._ensembles(self._jobs(own)))
            known, rows = np.append(y[own], labels.argmax(axis=0)), np.append(own, rows)
            labels = np.hstack(
                [relabel(prior, x[rows], known, len(own), self.rng, self.problem.progress), labels]
            )
        self.changed = float(np.mean((labels.argmax(axis=0) != y[rows])[: len(self.soft)]))
        sizes = np.array([*map(len, self._levels), len(self.hard)])
        weights = np.sqrt(sizes[0] / sizes).clip(1, 5).repeat(sizes)
        return self._ensembles(self._jobs(rows, labels, weights))

    def hard_only(self) -> Iterator[Ensemble]:
        return self._ensembles(self._jobs(self.hard), share=0.4 if len(self.hard) < 2 * _BATCH else 1)

    def pooled(self) -> Iterator[Ensemble]:
        return self._ensembles(self._jobs(np.append(self.soft, self.hard)))

    def fine_tuned(self) -> Iterator[Ensemble]:
        """The networks read their inputs as they did in the first pass, and decay no faster."""
        rows = self.hard[np.arange(len(self.soft)) % len(self.hard)]
        problem = replace(self.problem, x=self.problem.x[rows], y=self.problem.y[rows])
        jobs = [replace(job, rows=job.rows.of(problem)) for job in self._prior_jobs]
        return self._ensembles(jobs, share=0.2, rate=_RATE / 4)

    @cached_property
    def _levels(self) -> list[Array]:
        levels = np.zeros(len(self.soft)) if self.problem.levels is None else self.problem.levels[self.soft]
        return [self.soft[levels == level] for level in np.unique(levels)]

    def _jobs(
        self, rows: Array, labels: Array | None = None, weights: Array | None = None
    ) -> list[TrainingJob]:
        problem = replace(self.problem, x=self.problem.x[rows], y=self.problem.y[rows])
        problem = problem if labels is None else _Relabelled(**vars(problem), labels=labels)
        hidden, batch = self.settings.hidden or hidden_for(problem), batch_for(problem, _BATCH)
        counts = np.bincount(np.arange(self.settings.members) % len(_FAMILIES)).tolist()
        return [
            replace(
                family.job(problem, count, hidden, 1, batch, self.rng),
                weights=None if weights is None else np.tile(weights, (count, 1)),
            )
            for family, count in zip(_FAMILIES, counts, strict=False)
        ]

    def _learn(
        self, jobs: list[TrainingJob], share: float = 1.0, rate: float = _RATE
    ) -> Iterator[tuple[Ensemble, list[TrainingJob]]]:
        problem = jobs[0].rows.problem
        trainer = Trainer(jobs, [np.arange(len(problem.y))], self.rng)
        steps = steps_for(problem, round(share * _STEPS * self.settings.generations))
        for rates in np.array_split(schedule(rate, max(steps, _ROUNDS)), _ROUNDS):
            trainer.run(rates)
            jobs = [replace(job, networks=each) for job, each in zip(jobs, trainer.networks(), strict=True)]
            yield Ensemble.equal(*(stack for job in jobs for stack in job.networks.stacks())), jobs

    def _ensembles(
        self, jobs: list[TrainingJob], share: float = 1.0, rate: float = _RATE
    ) -> Iterator[Ensemble]:
        return (ensemble for ensemble, _ in self._learn(jobs, share, rate))


SECOND_PASSES: dict[str, Callable[[Passes], Iterator[Ensemble]] | None] = {
    HARD_SOFT: Passes.corrected,
    SOFT_ONLY: None,
    "hard-only": Passes.hard_only,
    "pooled": Passes.pooled,
    "fine-tuned": Passes.fine_tuned,
}


def last(ensembles: Iterator[Ensemble]) -> Ensemble:
    return deque(ensembles, maxlen=1)[0]


def kinds_of(problem: Problem) -> tuple[Array, Array]:
    """The soft rows to learn from, and the hard ones. Without both kinds, all count as soft."""
    hard = np.zeros(len(problem.y), bool) if problem.hard is None or problem.hard.all() else problem.hard
    return np.concatenate(soft_levels(hard, problem.levels)), np.flatnonzero(hard)


def train(
    problem: Problem, settings: PriorSettings, rng: np.random.Generator, key: str = HARD_SOFT
) -> Iterator[Generation]:
    passes = Passes(problem, *kinds_of(problem), settings, rng)
    second = SECOND_PASSES[key] if len(passes.hard) else None
    total = _ROUNDS * (2 if second else 1)
    for phase, learn in ((PRIOR, Passes.first), (COMBINED, second)):
        for ensemble in learn(passes) if learn else ():
            curves = {RELABELLED: 100 * passes.changed} if second is Passes.corrected else {}
            yield Generation(ensemble, total, 0.0, phase, curves=curves)
