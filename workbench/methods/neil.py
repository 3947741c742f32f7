"""Immune learning of an ensemble (Meng, Wang, Wang and Gong, 2005)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, schedule, steps_for
from workbench.engine.evolution.crowding import concentration, fitter_neighbours, pairwise_squares
from workbench.engine.evolution.selection import fittest, roulette
from workbench.engine.evolution.variation import cross, perturb, two_point_masks
from workbench.engine.gradient.families import BINS, mutate_decay, traits
from workbench.engine.gradient.logistic import Blend, logistic_blend
from workbench.engine.gradient.optimiser import OptimiserSettings
from workbench.engine.gradient.trainer import TrainingJob, trained
from workbench.engine.gradient.watching import early_watch
from workbench.engine.networks.population import Networks, Shape
from workbench.engine.networks.rows import Rows
from workbench.engine.networks.validation import Validator
from workbench.engine.problem import Problem
from workbench.methods.contract import Generation, Method, Population
from workbench.methods.shared import (
    MethodSettings,
    batch_param,
    crossover_param,
    dropout_param,
    folds_param,
    mixed_param,
    rate_param,
)
from workbench.model.ensemble import Ensemble
from workbench.params import param


@dataclass(frozen=True, kw_only=True)
class NEILSettings(MethodSettings):
    population: int = param(12, "Antibodies", "How many networks evolve.", low=2, high=1000, paper=60)
    members: int = param(
        8, "Ensemble size", "How many of the best antibodies form the ensemble.", low=1, high=1000, paper=12
    )
    hidden: int = param(24, "Hidden nodes", "The most that a network has.", low=1, high=1024, paper=12)
    generations: int = param(20, "Generations", "The most that are run.", low=1, high=100_000, paper=350)
    radius: float = param(
        0.25,
        "Similarity radius",
        "Antibodies are alike if their squared distance is within this share of the median one. "
        "At 0, concentration has no effect.",
        high=4,
    )
    crossover: float = crossover_param(0.5)
    mutation: float = param(
        0.01, "Mutation rate", "The chance that a weight gets noise.", high=1, paper=0.1, advanced=True
    )
    flips: float = param(
        0.002, "Flag mutation rate", "The chance that a node or bias is switched.", high=1, advanced=True
    )
    patience: int = param(
        100,
        "Patience",
        "Stop after this many generations in which the ensemble has not improved.",
        low=1,
        high=100_000,
        advanced=True,
    )
    steps: int = param(
        12,
        "Refinement steps",
        "Gradient steps for each child; more for regression and on large tables. At 0, only evolution acts.",
        high=10_000,
        paper=0,
        advanced=True,
    )
    rate: float = rate_param(0.07)
    batch: int = batch_param(64)
    dropout: float = dropout_param(0.1)
    folds: int = folds_param()
    mixed: bool = mixed_param()


@dataclass(frozen=True)
class Operators:
    """Where the default departs from the paper, each swapped in by its setting."""

    first: Networks  # the paper: tanh networks alike in all but their weights
    validate: Validator  # the paper: the error on the training rows
    refine: Callable[[Networks, int], Networks]  # the paper: nothing, since only evolution acts
    blend: Blend  # the paper: the plain mean of the members

    @classmethod
    def of(cls, problem: Problem, settings: NEILSettings, rng: np.random.Generator) -> Self:
        rows = Rows(problem, BINS if settings.mixed else None)
        shape, folds = rows.shape(settings.hidden), problem.folds(settings.folds, rng)
        validate, steps = Validator(rows, shape, folds), steps_for(problem, settings.steps)
        blend = logistic_blend(problem, folds, settings.mixed)
        dropout = settings.dropout * bool(problem.classes)
        optimiser = OptimiserSettings(batch_for(problem, settings.batch), dropout=dropout)
        watch = early_watch(problem, [validate], blend, settings.members)

        def gradient_refinement(children: Networks, generation: int) -> Networks:
            rates = schedule(settings.rate * (1 - generation / settings.generations), steps)
            job = TrainingJob(mutate_decay(children, rng), rows, optimiser)
            return trained(job, folds.training, rates, rng, None if generation else watch)

        pool = traits(settings.population, settings.mixed, "tanh")
        first = Networks.random(shape, *pool, folds.copies, rng, scaled=steps > 0)
        return cls(first, validate, gradient_refinement if steps else lambda children, _: children, blend)


def train(problem: Problem, settings: NEILSettings, rng: np.random.Generator) -> Iterator[Generation]:
    size, operators = settings.population, Operators.of(problem, settings, rng)
    antibodies = operators.first
    places, flags = _string_places(antibodies.shape), _flag_places(antibodies.shape)
    residuals, distances = operators.validate(antibodies), pairwise_squares(antibodies.expressed())
    radius = _radius(distances, settings.radius)
    span = 1.0 if problem.classes else float(np.ptp(problem.y)) or 1.0
    members, best, stalled = np.arange(0), np.inf, 0

    for generation in range(settings.generations):
        # Selection favours high affinity, on targets scaled to [0, 1], and low concentration.
        affinity = 1 / (residuals.errors / span**2 + 0.01)
        parents = roulette(
            affinity / (concentration(distances, radius) if radius else 1), size + size % 2, rng
        )

        # Two-point crossover, then mutation: the lower a parent's affinity, the wider its child's.
        swapped = two_point_masks(len(parents) // 2, places, settings.crossover, rng)
        mates = np.concatenate([parents[len(swapped) :], parents[: len(swapped)]])
        children = cross(antibodies[parents], antibodies[mates], np.concatenate([swapped, swapped]))
        children = perturb(children, settings.mutation, affinity[parents] ** -0.5, rng)
        children = operators.refine(_flip_flags(children, flags, settings.flips, rng), generation)

        # Parents and children compete by rank, and lose a place for each fitter antibody that is like them.
        antibodies, residuals = antibodies + children, residuals + operators.validate(children)
        ranks = residuals.errors.argsort(kind="stable").argsort()
        distances = pairwise_squares(antibodies.expressed())
        survivors = fittest(ranks + (fitter_neighbours(distances, radius, ranks) if radius else 0), size)
        antibodies, residuals = antibodies[survivors], residuals[survivors]
        distances = distances.take(survivors, axis=0).take(survivors, axis=1)
        radius, errors = _radius(distances, settings.radius), residuals.errors

        # The best antibodies are the ensemble.
        members, former = fittest(errors, settings.members), members
        if survivors[members].tolist() != former.tolist():
            mean = Ensemble.equal(*antibodies[members].stacks())
            ensemble, predicted = operators.blend(mean, residuals[members])
            loss = residuals[members].loss
        population = Population(np.sqrt(distances), radius**0.5, errors, members)
        yield Generation(ensemble, settings.generations, loss, population=population, out_of_fold=predicted)
        best, stalled = (loss, 0) if loss < best else (best, stalled + 1)
        if stalled >= settings.patience:
            return


def _radius(distances: Array, share: float) -> float:
    """The paper's S0. Like its distances, this is a square."""
    middle = (distances.size + len(distances)) // 2  # past the zeros of the diagonal
    return float(np.partition(distances, middle, axis=None)[middle] * share)


def _string_places(shape: Shape) -> Array:
    """Where each gene lies in the paper's string, which goes node by node and ends with the output biases."""
    return np.argsort(np.argsort(shape.owners, kind="stable"))


def _flag_places(shape: Shape) -> Array:
    """Whose flag each gene obeys: a bias its own, and a link that of its node's link to the first output."""
    genes = np.arange(shape.genes)
    first_output = shape.layers(genes)[1][0, 1:]
    return np.where(shape.biases, genes, first_output.take(shape.owners, mode="clip"))


def _flip_flags(antibodies: Networks, flags: Array, rate: float, rng: np.random.Generator) -> Networks:
    """Switch nodes and biases. A node that crossover has cut in two is on if its first output is."""
    on = antibodies.on ^ (rng.random(antibodies.on.shape, np.float32) < rate)
    return antibodies.changed(antibodies.genes, on.take(flags, axis=1))


METHOD = Method(
    key="neil",
    name="Immune ensemble (NEIL)",
    summary="Evolves networks like antibodies: good ones multiply, and those too much alike are held back.",
    citation="Meng Jiang, Wang Yaocai, Wang Tiancheng and Gong Dunwei. Immune Learning Algorithm Based on "
    "Neural Network Ensemble. Journal of China University of Mining & Technology 34(4), 2005.",
    settings=NEILSettings,
    train=train,
)
