"""Bagging, then genetic selection of the networks whose errors cancel (Chen, Zeng and Xu, 2010)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, hidden_for, schedule, steps_for
from workbench.engine.evolution.selection import fittest
from workbench.engine.evolution.variation import two_point_masks
from workbench.engine.gradient.bag import Bag
from workbench.engine.gradient.families import CLASS_FAMILIES, UNMIXED, VALUE_FAMILIES
from workbench.engine.gradient.logistic import logistic_blend
from workbench.engine.gradient.watching import early_watch
from workbench.engine.problem import OutOfFold, Problem
from workbench.methods.contract import Generation, Method, Population
from workbench.methods.fusion import fit_candidates
from workbench.methods.shared import (
    MethodSettings,
    batch_param,
    crossover_param,
    folds_param,
    mixed_param,
    rate_param,
)
from workbench.model.ensemble import Ensemble, Rule
from workbench.params import param

BAGGING, SELECTION = "bagging", "selection"
_ROUNDS = 5, 40  # the fewest and the most generations into which bagging is cut
_ROUND_STEPS = 20
_STRIDE = (700, 2000), (1.65, 1)  # by rows: on few rows of classes, fewer and longer steps do as well
_FEWEST_MATCHERS = 0.7  # of the candidates: a few pictures cannot show that more of them are of no use


@dataclass(frozen=True, kw_only=True)
class GASENSettings(MethodSettings):
    networks: int = param(
        10, "Candidates", "How many are trained, to select from.", low=1, high=500, paper=10
    )
    hidden: int = param(
        0,
        "Hidden nodes",
        "The size of each network. At 0, it follows the numbers of rows and classes.",
        high=2048,
        auto=True,
        paper=6,
    )
    steps: int = param(
        100,
        "Training steps",
        "Gradient steps for the bag; fewer on a small table of classes, more for regression or many rows.",
        low=1,
        high=100_000,
        paper=300,
    )
    generations: int = param(
        10,
        "Generations",
        "Of genetic selection, which follow those of bagging. At 0, the whole bag is kept.",
        high=10_000,
        paper=50,
    )
    rule: str = param(
        "mean", "Combining rule", "Average the class scores, or vote.", choices=("mean", "vote"), paper="vote"
    )
    population: int = param(40, "Population", "How many subsets evolve.", low=2, high=1000, advanced=True)
    breeders: float = param(
        0.5,
        "Selection rate",
        "The better share of the subsets, which breed.",
        low=0.01,
        high=1,
        advanced=True,
    )
    crossover: float = crossover_param(0.8)
    mutation: float = param(0.05, "Mutation rate", "The chance that a bit flips.", high=1, advanced=True)
    elites: int = param(6, "Elites", "How many of the best subsets pass unchanged.", high=1000, advanced=True)
    sample: float = param(
        0.0,
        "Bootstrap size",
        "Each candidate draws this share of the rows, with replacement. At 0, it takes each row once.",
        high=1,
        paper=2 / 3,
        advanced=True,
    )
    rate: float = rate_param(0.07, paper=0.05)
    batch: int = batch_param(64, paper=128)
    early: bool = param(
        True,
        "Early stopping",
        "Keep each candidate as it was when it did best on its validation rows.",
        paper=False,
        advanced=True,
    )
    folds: int = folds_param()
    mixed: bool = mixed_param()


@dataclass(frozen=True, eq=False)
class Selection:
    """The `detail` of each generation. Candidate i is the `bag`'s members where `owners` is i."""

    correlation: Array  # [candidates, candidates]: the mean product of two candidates' errors
    selected: Array  # bool [candidates]
    bag: Ensemble
    owners: Array  # [members of the bag]
    names: tuple[str, ...] = ()  # what sort of network each candidate is


def train(problem: Problem, settings: GASENSettings, rng: np.random.Generator) -> Iterator[Generation]:
    if problem.matchers:
        yield from select_matchers(problem, settings, rng)
        return
    count = settings.networks
    rule: Rule = "vote" if settings.rule == "vote" else "mean"
    folds = problem.folds(settings.folds, rng)
    hidden, batch = settings.hidden or hidden_for(problem), batch_for(problem, settings.batch)
    families = (CLASS_FAMILIES if problem.classes else VALUE_FAMILIES) if settings.mixed else (UNMIXED,)
    bag = Bag(problem, families, count, hidden, batch, settings.sample, folds, rng)
    stride = np.interp(len(problem.x), *_STRIDE) if problem.classes and settings.mixed else 1
    rates = schedule(settings.rate * stride, round(steps_for(problem, settings.steps) / stride))
    rounds = int(np.clip(len(rates) // _ROUND_STEPS, *_ROUNDS))
    total, owners = rounds + settings.generations, np.arange(count).repeat(folds.copies)
    everyone = np.ones(count, bool)
    blend = logistic_blend(problem, folds, settings.mixed)
    watch = early_watch(problem, bag.validators, blend, count, rule)

    for number, part in enumerate(np.array_split(rates, rounds)):
        bag.train(part, settings.early and folds.copies > 1, None if number else watch)
        correlation, whole = bag.correlation(), Ensemble.equal(*bag.stacks(everyone), rule=rule)
        detail = Selection(correlation, everyone, whole, owners, bag.names)
        ensemble, predicted = blend(whole, bag.residuals(everyone))
        population = census(np.eye(count), correlation, np.arange(count))
        yield Generation(
            ensemble,
            total,
            float(correlation.mean()),
            BAGGING,
            population,
            detail=detail,
            out_of_fold=predicted,
        )

    @lru_cache(maxsize=1)
    def chosen(mask: bytes) -> tuple[Ensemble, OutOfFold | None]:
        selected = np.frombuffer(mask, bool)
        return blend(Ensemble.equal(*bag.stacks(selected), rule=rule), bag.residuals(selected))

    # Without rows to spare, errors on the training rows would pick the few candidates that overfit most.
    fewest = (count + 1) // 2 if folds.copies == 1 < settings.folds else 1
    for masks, errors in evolve_subsets(correlation, fewest, settings, rng):
        best = int(errors.argmin())
        ensemble, predicted = chosen(masks[best].tobytes())
        yield Generation(
            ensemble,
            total,
            float(errors[best]),
            SELECTION,
            census(masks, correlation, np.array([best])),
            detail=Selection(correlation, masks[best], whole, owners, bag.names),
            out_of_fold=predicted,
        )


def select_matchers(
    problem: Problem, settings: GASENSettings, rng: np.random.Generator
) -> Iterator[Generation]:
    """For people. The candidates are fitted at once, so bagging is a single generation."""
    count, total = settings.networks, 1 + settings.generations
    candidates, everyone = fit_candidates(problem, count), np.ones(count, bool)
    correlation, whole = candidates.correlation, candidates.ensemble(everyone)
    detail = Selection(correlation, everyone, whole, np.arange(count), candidates.names)
    population = census(np.eye(count), correlation, np.arange(count))
    yield Generation(whole, total, float(correlation.mean()), BAGGING, population, detail=detail)
    for masks, errors in evolve_subsets(correlation, round(_FEWEST_MATCHERS * count), settings, rng):
        best = int(errors.argmin())
        population, detail = (
            census(masks, correlation, np.array([best])),
            replace(detail, selected=masks[best]),
        )
        yield Generation(
            candidates.ensemble(masks[best]), total, float(errors[best]), SELECTION, population, detail=detail
        )


def census(masks: Array, correlation: Array, members: Array) -> Population:
    """Subsets, or single candidates, lie apart by the root mean square difference of their outputs."""
    shares = masks / masks.sum(axis=1, keepdims=True)
    products = shares @ correlation @ shares.T
    halves = products.diagonal() - products
    return Population(np.sqrt((halves + halves.T).clip(0)), 0.0, products.diagonal().copy(), members)


def subset_errors(masks: Array, correlation: Array) -> Array:
    """Σ C(i, j) / |S|² for each subset S, which is the squared error of its mean."""
    return np.asarray(np.vecdot(masks @ correlation, masks) / np.square(masks.sum(axis=1)))


def evolve_subsets(
    correlation: Array, fewest: int, settings: GASENSettings, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Each generation's bit masks [population, candidates], and their errors."""
    size, count = settings.population, len(correlation)
    elites, breeders = min(settings.elites, size - 1), max(1, round(settings.breeders * size))
    masks = rng.random((size, count)) < 0.5
    masks[0] = True  # so that what is selected never looks worse than the whole bag
    for _ in range(settings.generations):
        # A subset that is too small is filled up at random.
        masks |= (rng.random(masks.shape) - masks).argsort(axis=1).argsort(axis=1) < fewest
        errors = subset_errors(masks, correlation)
        yield masks, errors
        ranked = masks[fittest(errors, size)]
        mothers, fathers = ranked[rng.integers(breeders, size=(2, size - elites))]
        swapped = two_point_masks(len(mothers), np.arange(count), settings.crossover, rng)
        children = np.where(swapped, fathers, mothers) ^ (rng.random(mothers.shape) < settings.mutation)
        masks = np.vstack([ranked[:elites], children])


METHOD = Method(
    key="gasen",
    name="Genetic selection (GASEN)",
    summary="Trains a bag of different networks, then evolves the subset whose errors cancel best.",
    citation="Chen Chunlan, Zeng Huanglin and Xu Lizhi. Application of Neural Network Ensemble Based on "
    "Genetic Algorithm in Ear Recognition. Modern Electronics Technique, 2010, no. 8.",
    settings=GASENSettings,
    train=train,
    fuses=lambda settings: settings.mixed and not settings.hidden and settings.rule == "mean",
    detail_view="workbench.gui.train.selection_view:SelectionView",
)
