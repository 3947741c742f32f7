"""The loop: train children, choose the ensemble from all individuals so far, and breed from its members."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from workbench.arrays import Array
from workbench.engine.evolution.crowding import pairwise_distances
from workbench.engine.gradient.logistic import Blend, logistic_blend
from workbench.engine.networks.validation import Residuals
from workbench.engine.problem import Folds, Problem
from workbench.engine.processes import Workers
from workbench.methods.auto.breeding import bred, drawn_at_random
from workbench.methods.auto.length import FOUNDERS, first_length, next_length
from workbench.methods.auto.lineage import Individual, Lineage
from workbench.methods.auto.recipes import FIRST_RULES, FIRST_SKEWED, FIRST_SOLVED, AnyRecipe, first_recipes
from workbench.methods.auto.selection import Selection, gain, moved_towards, select
from workbench.methods.auto.training import Child, Training
from workbench.methods.contract import Generation, Method, Population
from workbench.methods.shared import MethodSettings
from workbench.model.ensemble import Ensemble
from workbench.params import param

_POPULATION = 10
_SMALL_TABLE = 2500
_SKEWNESS = 0.8
_COPIED_BYTES = 100_000_000  # a larger table is not sent to workers; its steps are large enough for threads


@dataclass(frozen=True, kw_only=True)
class AutoSettings(MethodSettings):
    generations: int = param(
        7,
        "Effort",
        "How many generations are bred. More take longer, and do a little better.",
        low=1,
        high=200,
    )
    children: int = param(
        2,
        "Children",
        "How many recipes are bred each generation, and so how many cores a small table can use.",
        low=1,
        high=20,
        advanced=True,
    )
    solved: int = param(
        2,
        "Random-feature recipes",
        "In regression, how many of the first recipes are solved by least squares on random nodes.",
        high=20,
        advanced=True,
    )
    rules: int = param(
        1,
        "Rule recipes",
        "How many first recipes have thresholds for hidden nodes, placed by boosting; twice on many rows.",
        high=20,
        advanced=True,
    )
    inheritance: float = param(
        0.75,
        "Inheritance",
        "The chance that a child starts from what its parent has learned.",
        high=1,
        advanced=True,
    )
    mutation: float = param(
        0.35, "Mutation rate", "The chance that a gene moves to a neighbouring value.", high=1, advanced=True
    )
    search: str = param(
        "evolution",
        "Search",
        "Breed from the ensemble's members or, as a control, draw recipes at random.",
        choices=("evolution", "random"),
        advanced=True,
    )
    steps: int = param(
        100,
        "Training steps",
        "Gradient steps of the usual recipe; more for regression and on large tables.",
        low=1,
        high=100_000,
        advanced=True,
    )


def train(problem: Problem, settings: AutoSettings, rng: np.random.Generator) -> Iterator[Generation]:
    earlier = problem.earlier.individuals if isinstance(problem.earlier, Lineage) else ()
    # Few rows of a class make those that a fold withholds worth the time of more folds.
    count = 8 if problem.classes and len(problem.x) <= _SMALL_TABLE else 4
    if earlier and len(earlier[0].networks) > 4:  # format 2 had eight in regression too
        count = 8
    folds = problem.folds(count, rng)
    folds = folds if folds.copies > 1 else problem.folds(4, rng)
    blend = logistic_blend(problem, folds, True)
    # Without rows to validate on, selection would only breed overfitting.
    total = settings.generations if folds.copies > 1 else 1
    founders = _founders(problem, settings, folds.copies > 1)
    children = [Child(recipe, 1, FOUNDERS, rng.spawn(1)[0]) for recipe in founders]
    lanes = min(problem.threads, max(settings.children, 2)) if problem.x.nbytes <= _COPIED_BYTES else 1
    training = Training(replace(problem, threads=problem.threads // lanes), folds, settings.steps, blend)
    individuals: list[Individual] = []
    kept: Selection | None = None
    length = first_length(problem)

    with Workers(training.unwatched(), lanes - 1, "scipy.linalg") as workers:
        for number in range(1, total + 1):
            individuals += [each for each in earlier if each.born == number] or [
                each for twins in workers.map(training, children, problem.progress) for each in twins
            ]
            errors = np.array([each.residuals for each in individuals], np.float64)
            errors = np.nan_to_num(errors, nan=1e6).clip(-1e6, 1e6)  # of one that has diverged
            new = select(errors, problem, folds)
            if kept is None:
                kept = new
            else:
                gained = gain(kept, new, sum(map(len, folds.validation)))
                kept, length = moved_towards(kept, new, gained), next_length(problem, length, gained)
            yield _generation(
                problem, folds, blend, Lineage(tuple(individuals), kept.shares), kept.residuals, errors, total
            )
            brood = settings.children, number + 1, length
            if settings.search == "random":
                children = drawn_at_random(founders, *brood, rng)
            else:
                children = bred(individuals, new.shares, *brood, settings.mutation, settings.inheritance, rng)


def _founders(problem: Problem, settings: AutoSettings, validated: bool) -> list[AnyRecipe]:
    """The slowest come early, so that the cores end together. Those that need selection need validation."""
    first, *others = first_recipes(bool(problem.classes))
    if not validated:
        return [first, *others]
    # On many rows, rules cost little beside gradient steps, and longer ones pay.
    rules = [*islice(cycle(FIRST_RULES), settings.rules * (1 + (len(problem.x) > _SMALL_TABLE)))]
    if problem.classes:
        return [first, *rules, *others]
    centred = problem.y - problem.y.mean()
    skewed = np.mean(centred**3) > _SKEWNESS * centred.std() ** 3
    return [
        first,
        *islice(cycle(FIRST_SOLVED), settings.solved),
        *rules,
        *others,
        *FIRST_SKEWED * bool(skewed),
    ]


def _generation(
    problem: Problem, folds: Folds, blend: Blend, lineage: Lineage, left_out: Array, errors: Array, total: int
) -> Generation:
    shares, rows = lineage.shares, np.concatenate(folds.validation)
    members = np.flatnonzero(shares)
    stacks = tuple(lineage.individuals[member].networks for member in members)
    sizes = list(map(len, stacks))
    ensemble = Ensemble(stacks, (shares[members] / sizes).repeat(sizes))
    targets = problem.targets(rows, len(left_out) // len(rows))
    ensemble, predicted = blend(ensemble, Residuals(left_out[None], targets))
    fitness = np.array([each.error for each in lineage.individuals])
    leading = np.lexsort((fitness, -shares))[:_POPULATION]
    distances = pairwise_distances(errors[leading].clip(-10, 10)) / len(left_out) ** 0.5
    return Generation(
        ensemble,
        total,
        0.0,  # the last is kept: keeping the least error would be one more selection on these rows
        population=Population(distances, 0.0, fitness[leading], np.flatnonzero(shares[leading])),
        detail=lineage,
        out_of_fold=predicted,
    )


METHOD = Method(
    key="auto",
    name="Auto",
    summary="Evolves how networks are trained: their inputs, their size and what holds them back.",
    citation="Ensemble Workbench's own method, made from the parts of the others.",
    settings=AutoSettings,
    train=train,
    saved_detail=Lineage,
    effort="generations",
    remark=lambda lineage: lineage.sentence,
    detail_view="workbench.gui.train.lineage_view:LineageView",
)
