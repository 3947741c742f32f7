"""Candidates that learn independently, to be selected from afterwards."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from workbench.arrays import Array
from workbench.engine.gradient.families import Family
from workbench.engine.gradient.trainer import Trainer, Watch
from workbench.engine.networks.validation import Residuals, Validator
from workbench.engine.problem import Folds, Problem
from workbench.engine.sampling import bootstrap
from workbench.model.ensemble import Stack


class Bag:
    """`count` candidates, dealt evenly to the families and numbered family by family."""

    def __init__(
        self,
        problem: Problem,
        families: Sequence[Family],
        count: int,
        hidden: int,
        batch: int,
        sample: float,
        folds: Folds,
        rng: np.random.Generator,
        start: Stack | None = None,
    ) -> None:
        """With a `sample` above 0, each learns from a bootstrap sample of that share of the rows.

        With a `start`, one individual of the family's shape, each begins with its weights.
        """
        jobs = []
        self.names: tuple[str, ...] = ()
        for family, size in zip(families, np.bincount(np.arange(count) % len(families)), strict=False):
            job = family.job(problem, int(size), hidden, folds.copies, batch, rng)
            job = replace(job, networks=job.networks.like(start)) if start else job
            weights = bootstrap(problem, int(size), sample, rng) if sample else None
            jobs.append(replace(job, weights=weights))
            self.names += tuple(f"{family.name} {decay:.2g}" for decay in job.networks.decays)
        self._trainer = Trainer(jobs, folds.training, rng)
        self.validators = [Validator(job.rows, job.networks.shape, folds) for job in jobs]
        self.shapes = [job.networks.shape for job in jobs]
        self._networks = [job.networks for job in jobs]
        self._residuals = [
            validate(each) for validate, each in zip(self.validators, self._networks, strict=True)
        ]

    def train(self, rates: Array, keep_best: bool, watch: Watch | None = None) -> None:
        """With `keep_best`, a candidate that has got worse goes on learning, but is offered as it was."""
        self._trainer.run(rates, watch)
        for index, networks in enumerate(self._trainer.networks()):
            residuals, old = self.validators[index](networks), self._residuals[index]
            if keep_best:
                kept = np.arange(len(networks)) + len(networks) * (residuals.errors > old.errors)
                networks, residuals = (networks + self._networks[index])[kept], (residuals + old)[kept]
            self._networks[index], self._residuals[index] = networks, residuals

    def correlation(self) -> Array:
        """[candidates, candidates]: the mean product of two candidates' errors on the validation rows."""
        residuals = np.concatenate([each.values for each in self._residuals], dtype=np.float64)
        return np.asarray(residuals @ residuals.T / residuals.shape[1])

    def residuals(self, selected: Array) -> Residuals:
        return reduce(add, self._residuals)[selected.nonzero()[0]]

    def stacks(self, selected: Array) -> list[Stack]:
        parts = np.split(selected, np.cumsum([len(networks) for networks in self._networks])[:-1])
        chosen = (networks[part.nonzero()[0]] for networks, part in zip(self._networks, parts, strict=True))
        return [stack for networks in chosen for stack in networks.stacks()]
