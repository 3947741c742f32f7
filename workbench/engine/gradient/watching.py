"""Ensembles from within a first generation, where gradient descent does most of its work."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from workbench.engine.evolution.selection import fittest
from workbench.engine.gradient.logistic import Blend
from workbench.engine.gradient.trainer import Watch
from workbench.engine.networks.population import Networks
from workbench.engine.networks.validation import Validator
from workbench.engine.problem import Problem
from workbench.model.ensemble import Ensemble, Rule


def early_watch(
    problem: Problem, validators: Sequence[Validator], blend: Blend, members: int, rule: Rule = "mean"
) -> Watch | None:
    """What shows `problem.watch` the mean of each job's best `members`; nothing if no one is watching."""
    if (show := problem.watch) is None:
        return None

    def watch(share: float, jobs: list[Networks]) -> None:
        stacks, parts = [], []
        for validate, networks in zip(validators, jobs, strict=True):
            residuals = validate(networks)
            best = fittest(residuals.errors, members)
            stacks += networks[best].stacks()
            parts.append(residuals[best])
        show(share, *blend(Ensemble.equal(*stacks, rule=rule), reduce(add, parts)))

    return watch
