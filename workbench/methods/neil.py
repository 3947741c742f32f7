"""Immune learning of an ensemble (Meng, Wang, Wang and Gong, 2005)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, schedule, steps_for
from workbench.engine.evolution.crowding import concentration, fitter_neighbours, pairwise_squares
from workbench.engine.evolution.selection import fittest, roulette
from workbench.engine.evolution.variation import cross, perturb, two_point_masks
from workbench.engine.gradient.families import RAMPS, mutate_decay, traits
from workbench.engine.gradient.logistic import logistic_blend
from workbench.engine.gradient.optimiser import Descent
from workbench.engine.gradient.trainer import Course, trained
from workbench.engine.networks.population import Networks, Shape
from workbench.engine.networks.recall import RECALLED_NUMBERS
from workbench.engine.networks.rows import Rows
from workbench.engine.networks.validation import Judge, RecallingJudge
from workbench.engine.problem import Problem
from workbench.engine.sampling import Folds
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
        "Gradient steps for each child; more for values and on large tables. At 0, only evolution acts.",
        high=10_000,
        paper=0,
        advanced=True,
    )
    rate: float = rate_param(0.07)
    batch: int = batch_param(64)
    dropout: float = dropout_param(0.1)
    folds: int = folds_param(4)
    mixed: bool = mixed_param()


def train(problem: Problem, settings: NEILSettings, rng: np.random.Generator) -> Iterator[Generation]:
    size = settings.population
    rows = Rows(problem, RAMPS if settings.mixed else None)
    shape = rows.shape(settings.hidden)
    folds = Folds(problem, settings.folds, rng)
    judge = _judge(rows, shape, folds, settings)
    blend = logistic_blend(problem, folds, settings.mixed)
    places, flags = _string_places(shape), _flag_places(shape)
    steps = steps_for(problem, settings.steps)
    descent = Descent(batch_for(problem, settings.batch), dropout=settings.dropout * bool(problem.classes))
    antibodies = Networks.random(shape, *traits(size, settings.mixed, "tanh"), folds.copies, rng, steps > 0)
    verdict = judge(antibodies)
    errors = verdict.errors
    distances = pairwise_squares(antibodies.expressed())
    radius = _radius(distances, settings.radius)
    span = 1.0 if problem.classes else float(np.ptp(problem.y)) or 1.0
    members, best, stalled = np.arange(0), np.inf, 0

    def affinity(errors: Array) -> Array:
        """From the error on targets scaled to [0, 1]."""
        return 1 / (errors / span**2 + 0.01)

    for generation in range(settings.generations):
        # Selection favours high affinity and low concentration.
        crowd = concentration(distances, radius) if radius else 1
        parents = roulette(affinity(errors) / crowd, size + size % 2, rng)
        swapped = two_point_masks(len(parents) // 2, places, settings.crossover, rng)
        mates = np.concatenate([parents[len(swapped) :], parents[: len(swapped)]])
        children = cross(antibodies[parents], antibodies[mates], np.concatenate([swapped, swapped]))

        # The lower a parent's affinity, the wider its child's mutation.
        children = perturb(children, settings.mutation, affinity(errors[parents]) ** -0.5, rng)
        children = _flip_flags(children, flags, settings.flips, rng)
        if steps:
            rates = schedule(settings.rate * (1 - generation / settings.generations), steps)
            children = trained(Course(mutate_decay(children, rng), rows, descent), folds.learned, rates, rng)

        # Parents and children compete by rank, and lose a place for each fitter antibody that is like them.
        judged = judge(children)
        antibodies, verdict = antibodies + children, verdict + judged
        errors, distances = np.concatenate([errors, judged.errors]), pairwise_squares(antibodies.expressed())
        ranks = errors.argsort(kind="stable").argsort()
        crowd = fitter_neighbours(distances, radius, ranks) if radius else 0
        survivors = fittest(ranks + crowd, size)
        antibodies, verdict, errors = antibodies[survivors], verdict[survivors], errors[survivors]
        distances = distances.take(survivors, axis=0).take(survivors, axis=1)
        radius = _radius(distances, settings.radius)

        members, former = fittest(errors, settings.members), members
        if survivors[members].tolist() != former.tolist():
            ensemble, loss = Ensemble.equal(*antibodies[members].stacks()), verdict[members].loss
            ensemble, _ = blend(ensemble, verdict[members].predictions(problem.classes))
        yield Generation(
            ensemble,
            settings.generations,
            loss,
            population=Population(np.sqrt(distances), radius**0.5, errors, members),
        )
        best, stalled = (loss, 0) if loss < best else (best, stalled + 1)
        if stalled >= settings.patience:
            return


def _judge(rows: Rows, shape: Shape, folds: Folds, settings: NEILSettings) -> Judge:
    """Without refinement, a hidden node that mutation misses answers as it did in the parent."""
    missed = (1 - settings.mutation) ** rows.width
    nodes = (settings.population + 1) * settings.hidden
    alike = folds.copies == 1 and not settings.mixed
    small = nodes * (len(folds.judged[0]) + rows.width) <= RECALLED_NUMBERS
    if alike and small and not settings.steps and missed > 0.25:
        return RecallingJudge(rows, shape, folds, nodes)
    return Judge(rows, shape, folds)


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
