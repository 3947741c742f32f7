"""The loop: train children, choose the ensemble from all individuals so far, and breed from its members."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, hidden_for, schedule, steps_for
from workbench.engine.evolution.crowding import pairwise_distances
from workbench.engine.gradient.bag import Bag
from workbench.engine.gradient.logistic import Blend, logistic_blend
from workbench.engine.gradient.watching import early_watch
from workbench.engine.networks.validation import Residuals
from workbench.engine.problem import Folds, Problem
from workbench.methods.auto.lineage import Individual, Lineage
from workbench.methods.auto.recipes import Recipe, bred, first_recipes, random_recipe
from workbench.methods.contract import Generation, Method, Population
from workbench.methods.shared import MethodSettings
from workbench.model.ensemble import Ensemble
from workbench.params import param

_RATE = 0.07
_CHECKS = 5  # how often in its training an individual is validated; it is kept as it was at its best
_SMALL_TABLE = 2500  # up to here, the rows that a fold withholds are worth more than the time of more folds
_PICKS = 12
_FITTEST = 3
_TRIES = 20


@dataclass(frozen=True, kw_only=True)
class AutoSettings(MethodSettings):
    generations: int = param(
        6,
        "Effort",
        "How many generations are bred. More take longer, and do a little better.",
        low=1,
        high=200,
    )
    children: int = param(
        2,
        "Children",
        "How many recipes are bred each generation; each trains twins.",
        low=1,
        high=20,
        advanced=True,
    )
    mutation: float = param(
        0.25, "Mutation rate", "The chance that a gene moves to a neighbouring value.", high=1, advanced=True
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


class Child(NamedTuple):
    recipe: Recipe
    parents: tuple[int, ...]
    rng: np.random.Generator  # its own, so that neither threads nor going on from a lineage change a run


def train(problem: Problem, settings: AutoSettings, rng: np.random.Generator) -> Iterator[Generation]:
    folds = problem.folds(8 if len(problem.x) <= _SMALL_TABLE else 4, rng)
    folds = folds if folds.copies > 1 else problem.folds(4, rng)
    blend, rows = logistic_blend(problem, folds, True), np.concatenate(folds.validation)
    fold = np.repeat(np.arange(folds.copies), list(map(len, folds.validation)))
    earlier = problem.earlier.individuals if isinstance(problem.earlier, Lineage) else ()
    individuals: list[Individual] = []
    children = [Child(recipe, (), rng.spawn(1)[0]) for recipe in first_recipes(bool(problem.classes))]
    # Without rows to validate on, selection would only breed overfitting.
    total = settings.generations if folds.copies > 1 else 1

    for number in range(1, total + 1):
        if known := [each for each in earlier if each.born == number]:
            individuals += known
        else:
            alone = replace(problem, threads=max(1, problem.threads // len(children)))
            with ThreadPoolExecutor(problem.threads) as pool:
                each_of = pool.map if problem.threads > 1 else map  # a comparison times the calling thread
                twins = each_of(partial(_trained, alone, folds, blend, settings.steps, number), children)
                individuals += [each for pair in twins for each in pair]

        errors = np.array([each.residuals for each in individuals], np.float64)
        errors = np.nan_to_num(errors, nan=1e6).clip(-1e6, 1e6)  # of one that has diverged
        shares, left_out = _select(errors, np.resize(fold, errors.shape[1]))
        members = np.flatnonzero(shares)
        stacks = tuple(individuals[member].networks for member in members)
        ensemble = Ensemble(stacks, shares[members].repeat(folds.copies) / folds.copies)
        targets = problem.targets(rows, errors.shape[1] // len(rows))
        ensemble, predicted = blend(ensemble, Residuals(left_out[None], targets))
        fitness = np.square(errors).mean(axis=1)
        distances = pairwise_distances(errors.clip(-10, 10)) / errors.shape[1] ** 0.5
        yield Generation(
            ensemble,
            total,
            0.0,  # the last is kept: keeping the least error would be one more selection on these rows
            population=Population(distances, 0.0, fitness, members),
            detail=Lineage(tuple(individuals), shares),
            out_of_fold=predicted,
        )
        children = _breed(individuals, shares, fitness, settings, rng)


def _trained(
    problem: Problem, folds: Folds, blend: Blend, steps: int, born: int, child: Child
) -> list[Individual]:
    recipe = child.recipe
    hidden = max(round(hidden_for(problem) * recipe.size), min(problem.classes, 128))
    batch = batch_for(problem, 128 if problem.classes else 64)  # a class says less than a value does
    with np.errstate(all="ignore"):  # a new thread has its own error state
        bag = Bag(problem, [recipe.family()], 2, hidden, batch, 0, folds, child.rng)
        rates = schedule(_RATE, max(1, round(steps_for(problem, steps) * recipe.steps)))
        first = born == 1 and recipe == first_recipes(bool(problem.classes))[0]
        watch = early_watch(problem, bag.validators, blend, 2) if first else None
        for number, part in enumerate(np.array_split(rates, _CHECKS)):
            bag.train(part, folds.copies > 1, None if number else watch)
    return [
        Individual(twin, born, child.parents, bag.stacks(own)[0], bag.residuals(own).values[0])
        for twin, own in zip(recipe.twins(), np.eye(2, dtype=bool), strict=True)
    ]


def _select(errors: Array, fold: Array) -> tuple[Array, Array]:
    """Each individual's share, and residuals that allow for the selection.

    An ensemble is picked without each fold's rows, and predicts those. The shares are the mean of them all.
    """
    folds, fold = np.unique(fold, return_inverse=True)
    if len(folds) == 1:
        return np.full(len(errors), 1 / len(errors)), errors.mean(axis=0)
    parts = [errors[:, fold == k] @ errors[:, fold == k].T for k in range(len(folds))]
    shares = np.array([_greedy(sum(parts) - part) for part in parts])
    return shares.mean(axis=0), np.einsum("np,pn->n", shares[fold], errors)


def _greedy(correlation: Array) -> Array:
    """Forward selection with replacement, each time of whoever lowers the mean's squared error most."""
    counts = np.zeros(len(correlation))
    for _ in range(_PICKS):
        counts[(2 * correlation @ counts + correlation.diagonal()).argmin()] += 1
    return counts / _PICKS


def _breed(
    individuals: Sequence[Individual],
    shares: Array,
    fitness: Array,
    settings: AutoSettings,
    rng: np.random.Generator,
) -> list[Child]:
    """Parents are drawn from the fittest, and by their share, which favours those whose errors cancel."""
    chances = shares + np.isin(np.arange(len(shares)), fitness.argsort()[:_FITTEST]) / _FITTEST
    tried, children = {each.recipe for each in individuals}, []
    for _ in range(settings.children):
        for _ in range(_TRIES):
            if settings.search == "random":
                recipe, parents = random_recipe(rng), []
            else:
                parents = rng.choice(len(chances), 2, p=chances / chances.sum()).tolist()
                mother, father = (individuals[parent].recipe for parent in parents)
                recipe = bred(mother, father, settings.mutation, rng)
            if not tried.issuperset(recipe.twins()):
                break
        tried.update(recipe.twins())
        children.append(Child(recipe, tuple(dict.fromkeys(parents)), rng.spawn(1)[0]))
    return children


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
