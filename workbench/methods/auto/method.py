"""The loop: train children, choose the ensemble from all individuals so far, and breed from its members."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.evolution.crowding import pairwise_distances
from workbench.engine.gradient.logistic import logistic_blend
from workbench.engine.networks.validation import Residuals
from workbench.engine.problem import Problem
from workbench.methods.auto.lineage import Individual, Lineage
from workbench.methods.auto.recipes import (
    FIRST_SOLVED,
    AnyRecipe,
    Recipe,
    SolvedRecipe,
    first_recipes,
    mutated,
    random_recipe,
)
from workbench.methods.auto.training import SMALL_TABLE, Child, Training, plainest
from workbench.methods.contract import Generation, Method, Population
from workbench.methods.shared import MethodSettings
from workbench.model.ensemble import Ensemble
from workbench.params import param

_POPULATION = 10
_PICKS = 12
_FITTEST = 3
_TRIES = 20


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
        "How many recipes are bred each generation; each trains twins.",
        low=1,
        high=20,
        advanced=True,
    )
    solved: int = param(
        2,
        "Solved children",
        "In regression, how many random-feature networks are solved by least squares each generation.",
        high=20,
        advanced=True,
    )
    inheritance: float = param(
        0.75,
        "Inheritance",
        "The chance that a child starts from its parent's weights.",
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
    count = 8 if problem.classes and len(problem.x) <= SMALL_TABLE else 4
    if earlier and len(earlier[0].networks) > 4:  # format 2 had eight in regression too
        count = 8
    folds = problem.folds(count, rng)
    folds = folds if folds.copies > 1 else problem.folds(4, rng)
    blend, rows = logistic_blend(problem, folds, True), np.concatenate(folds.validation)
    fold = np.repeat(np.arange(folds.copies), list(map(len, folds.validation)))
    drifts = problem.splitter.times is not None and not problem.classes
    individuals: list[Individual] = []
    children = [Child(recipe, (), rng.spawn(1)[0]) for recipe in first_recipes(bool(problem.classes))]
    # Without rows to validate on, selection would only breed overfitting.
    total = settings.generations if folds.copies > 1 else 1

    for number in range(1, total + 1):
        if known := [each for each in earlier if each.born == number]:
            individuals += known
        else:
            training = Training(problem, folds, blend, settings.steps, number, tuple(individuals))
            with ThreadPoolExecutor(problem.threads) as pool:
                each_of = pool.map if problem.threads > 1 else map  # a comparison times the calling thread
                individuals += [each for born in each_of(training, children) for each in born]

        errors = np.array([each.residuals for each in individuals], np.float64)
        errors = np.nan_to_num(errors, nan=1e6).clip(-1e6, 1e6)  # of one that has diverged
        shares, left_out = _select(errors, np.resize(fold, errors.shape[1]), drifts)
        members = np.flatnonzero(shares)
        stacks = tuple(individuals[member].networks for member in members)
        sizes = list(map(len, stacks))
        ensemble = Ensemble(stacks, (shares[members] / sizes).repeat(sizes))
        targets = problem.targets(rows, errors.shape[1] // len(rows))
        ensemble, predicted = blend(ensemble, Residuals(left_out[None], targets))
        fitness = np.array([each.error for each in individuals])
        leading = np.lexsort((fitness, -shares))[:_POPULATION]
        distances = pairwise_distances(errors[leading].clip(-10, 10)) / errors.shape[1] ** 0.5
        yield Generation(
            ensemble,
            total,
            0.0,  # the last is kept: keeping the least error would be one more selection on these rows
            population=Population(distances, 0.0, fitness[leading], np.flatnonzero(shares[leading])),
            detail=Lineage(tuple(individuals), shares),
            out_of_fold=predicted,
        )
        children = _breed(Recipe, settings.children, individuals, shares, settings, rng)
        if not problem.classes:
            children += _breed(SolvedRecipe, settings.solved, individuals, shares, settings, rng)


def _select(errors: Array, fold: Array, drifts: bool = False) -> tuple[Array, Array]:
    """Each individual's share, and residuals that allow for the selection.

    An ensemble is picked without each fold's rows, and predicts those. The shares are the mean of them all.
    Where the target `drifts`, a fold's level is left aside, or whoever had luck with it would be picked.
    """
    folds, fold = np.unique(fold, return_inverse=True)
    if len(folds) == 1:
        return np.full(len(errors), 1 / len(errors)), errors.mean(axis=0)
    own = (errors[:, fold == k] for k in range(len(folds)))
    own = (each - drifts * each.mean(axis=1, keepdims=True) for each in own)
    parts = [each @ each.T for each in own]
    shares = np.array([_greedy(sum(parts) - part) for part in parts])
    return shares.mean(axis=0), np.einsum("np,pn->n", shares[fold], errors)


def _greedy(correlation: Array) -> Array:
    """Forward selection with replacement, each time of whoever lowers the mean's squared error most."""
    counts = np.zeros(len(correlation))
    for _ in range(_PICKS):
        counts[(2 * correlation @ counts + correlation.diagonal()).argmin()] += 1
    return counts / _PICKS


def _breed(
    kind: type[AnyRecipe],
    count: int,
    individuals: Sequence[Individual],
    shares: Array,
    settings: AutoSettings,
    rng: np.random.Generator,
) -> list[Child]:
    """Parents are drawn from the fittest, and by their share, which favours those whose errors cancel."""
    if settings.search == "random":
        return [Child(random_recipe(kind, rng), (), rng.spawn(1)[0]) for _ in range(count)]
    places = [place for place, each in enumerate(individuals) if isinstance(each.recipe, kind)]
    if not places:
        return [Child(recipe, (plainest(individuals),), rng.spawn(1)[0]) for recipe in FIRST_SOLVED if count]
    fittest = sorted(places, key=lambda place: individuals[place].error)[:_FITTEST]
    chances = shares[places] + np.isin(places, fittest) / _FITTEST
    tried = {each.recipe for each in individuals}
    continued = {each.parents[0] for each in individuals if each.inherited}
    children = []
    for _ in range(count):
        for _ in range(_TRIES):
            place = int(rng.choice(places, p=chances / chances.sum()))
            parent = individuals[place].recipe
            recipe, inherits = mutated(parent, settings.mutation, rng), False
            if (
                isinstance(recipe, Recipe)
                and isinstance(parent, Recipe)
                and rng.random() < settings.inheritance
            ):
                recipe, inherits = recipe.shaped_as(parent), True
            offspring = recipe.twins() if isinstance(recipe, Recipe) else (recipe,)
            repeats = place in continued if inherits else tried.issuperset(offspring)
            if not repeats:
                break
        tried.update(offspring)
        if inherits:
            continued.add(place)
        children.append(Child(recipe, (place,), rng.spawn(1)[0], inherits))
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
