"""Candidates that learn independently, to be selected from afterwards."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from workbench.arrays import Array
from workbench.engine.gradient.families import Family
from workbench.engine.gradient.trainer import Trainer
from workbench.engine.networks.validation import Judge, Verdict
from workbench.engine.problem import Problem
from workbench.engine.sampling import Folds, bootstrap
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
    ) -> None:
        """With a `sample` above 0, each learns from a bootstrap sample of that share of the rows."""
        courses = []
        self.names: tuple[str, ...] = ()
        for family, size in zip(families, np.bincount(np.arange(count) % len(families)), strict=False):
            course = family.course(problem, int(size), hidden, folds.copies, batch, rng)
            weights = bootstrap(problem, int(size), sample, rng) if sample else None
            courses.append(replace(course, weights=weights))
            self.names += tuple(f"{family.name} {decay:.2g}" for decay in course.networks.decays)
        self._trainer = Trainer(courses, folds.learned, rng)
        self._judges = [Judge(course.rows, course.networks.shape, folds) for course in courses]
        self._networks = [course.networks for course in courses]
        self._verdicts = [judge(each) for judge, each in zip(self._judges, self._networks, strict=True)]

    def train(self, rates: Array, keep_best: bool) -> None:
        """With `keep_best`, a candidate that has got worse goes on learning, but is offered as it was."""
        self._trainer.run(rates)
        for index, networks in enumerate(self._trainer.networks()):
            verdict, old = self._judges[index](networks), self._verdicts[index]
            if keep_best:
                kept = np.arange(len(networks)) + len(networks) * (verdict.errors > old.errors)
                networks, verdict = (networks + self._networks[index])[kept], (verdict + old)[kept]
            self._networks[index], self._verdicts[index] = networks, verdict

    def correlation(self) -> Array:
        """[candidates, candidates]: the mean product of two candidates' errors on the judged rows."""
        residuals = np.concatenate([verdict.residuals for verdict in self._verdicts], dtype=np.float64)
        return np.asarray(residuals @ residuals.T / residuals.shape[1])

    def verdict(self, selected: Array) -> Verdict:
        return reduce(add, self._verdicts)[selected.nonzero()[0]]

    def stacks(self, selected: Array) -> list[Stack]:
        parts = np.split(selected, np.cumsum([len(networks) for networks in self._networks])[:-1])
        chosen = (networks[part.nonzero()[0]] for networks, part in zip(self._networks, parts, strict=True))
        return [stack for networks in chosen for stack in networks.stacks()]
