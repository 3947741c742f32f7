"""Niching negative correlation learning (Sheng and Shan, 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, schedule, steps_for
from workbench.engine.evolution.crowding import niche_counts, pairwise_distances
from workbench.engine.evolution.selection import nearest_mates, roulette
from workbench.engine.evolution.variation import cross, perturb, pick
from workbench.engine.gradient.families import BINS, mutate_decay, traits
from workbench.engine.gradient.logistic import logistic_blend
from workbench.engine.gradient.optimiser import OptimiserSettings
from workbench.engine.gradient.trainer import TrainingJob, trained
from workbench.engine.gradient.watching import early_watch
from workbench.engine.networks.population import KINDS, Networks
from workbench.engine.networks.rows import Rows
from workbench.engine.networks.validation import Residuals, Validator
from workbench.engine.problem import Problem
from workbench.methods.contract import Generation, Method, Population
from workbench.methods.shared import (
    MethodSettings,
    batch_param,
    crossover_param,
    dropout_param,
    folds_param,
    mixed_param,
    optimiser_param,
    penalty_param,
    rate_param,
)
from workbench.model.ensemble import Ensemble
from workbench.params import param


@dataclass(frozen=True, kw_only=True)
class NCLSettings(MethodSettings):
    population: int = param(
        12, "Networks", "How many evolve. Together they are the ensemble.", low=2, high=1000, paper=30
    )
    hidden: int = param(
        24, "Most hidden nodes", "The size of the largest network.", low=1, high=1024, paper=15
    )
    generations: int = param(20, "Generations", "The most that are run.", low=1, high=100_000, paper=50)
    penalty: float = penalty_param(0.2)
    sharing: float = param(
        1.0,
        "Sharing radius",
        "Networks nearer than this many mean distances share their fitness. At 0, none do.",
        high=4,
    )
    fewest: int = param(
        16,
        "Fewest hidden nodes",
        "The size of the smallest network.",
        low=1,
        high=1024,
        paper=3,
        advanced=True,
    )
    children: int = param(
        4,
        "Children",
        "How many are bred each generation. At 0, nothing evolves.",
        high=1000,
        paper=10,
        advanced=True,
    )
    mates: int = param(
        3, "Mating pool", "A parent takes the nearest of this many others.", low=1, high=1000, advanced=True
    )
    crossover: float = crossover_param(1.0)
    mutation: float = param(
        1.0,
        "Mutation rate",
        "The chance that a child gets noise on its weights, loses a link or gains one.",
        high=1,
        advanced=True,
    )
    pressure: float = param(
        8.0,
        "Selection pressure",
        "Fitness is 1 / error to this power.",
        high=50,
        paper=1.0,
        advanced=True,
    )
    goal: float = param(
        0.0,
        "Error goal",
        "Stop when the error rate, or for regression the share of variance left, is under this.",
        high=1,
        paper=0.05,
        advanced=True,
    )
    steps: int = param(
        10,
        "Steps",
        "Gradient steps each generation; more for regression and on large tables.",
        low=1,
        high=10_000,
        paper=30,
        advanced=True,
    )
    optimiser: str = optimiser_param()
    rate: float = rate_param(0.07, paper=0.3)
    momentum: float = param(
        0.8, "Momentum", "The share of a step that carries over to the next.", high=0.999, advanced=True
    )
    batch: int = batch_param(64, paper=16)
    dropout: float = dropout_param(0.1)
    folds: int = folds_param()
    mixed: bool = mixed_param()


def train(problem: Problem, settings: NCLSettings, rng: np.random.Generator) -> Iterator[Generation]:
    size, adam = settings.population, settings.optimiser == "adam"
    rows = Rows(problem, BINS if settings.mixed else None)
    shape = rows.shape(settings.hidden, link="softmax" if adam else "sigmoid")
    folds = problem.folds(settings.folds, rng)
    validate = Validator(rows, shape, folds)
    blend = logistic_blend(problem, folds, settings.mixed)
    sizes = rng.integers(min(settings.fewest, settings.hidden), settings.hidden + 1, (size, 1))
    networks = Networks.random(shape, *traits(size, settings.mixed, "sigmoid"), folds.copies, rng, adam)
    networks = networks.changed(networks.genes, shape.wiring(np.arange(settings.hidden) < sizes))
    distances = _distances(validate(networks))
    steps = steps_for(problem, settings.steps)
    optimiser = OptimiserSettings(
        batch_for(problem, settings.batch),
        settings.optimiser,
        settings.momentum,
        coupling=settings.penalty,
        dropout=settings.dropout * bool(problem.classes),
    )

    for generation in range(settings.generations):
        if settings.children:
            parents = rng.integers(size, size=settings.children)
            mates = nearest_mates(parents, distances, settings.mates, rng)
            children = swap_node(networks[parents], networks[mates], settings.crossover, rng)
            networks += mutate_decay(mutate(children, settings.mutation, rng), rng)

        falling = settings.rate * (1 - generation / settings.generations)
        rates = schedule(falling, steps) if adam else np.full(steps, settings.rate)
        watch = None if generation else early_watch(problem, [validate], blend, size)
        networks = trained(TrainingJob(networks, rows, optimiser), folds.training, rates, rng, watch)

        # Networks that answer alike share their fitness, so that no niche takes the whole population.
        residuals = validate(networks)
        errors, distances = residuals.errors + 1e-12, _distances(residuals)
        radius = settings.sharing * float(distances.sum()) / (distances.size - len(distances))
        fitness = (errors.min() / errors) ** settings.pressure + 1e-200
        survivors = roulette(fitness / niche_counts(distances, radius), size, rng, replace=False)
        networks, residuals = networks[survivors], residuals[survivors]
        distances = distances[survivors][:, survivors]

        ensemble, predicted = blend(Ensemble.equal(*networks.stacks()), residuals)
        yield Generation(
            ensemble,
            settings.generations,
            residuals.loss,
            population=Population(distances, radius, errors[survivors], np.arange(size)),
            out_of_fold=predicted,
        )
        if (residuals.mistakes if problem.classes else residuals.loss) < settings.goal:
            return


def _distances(residuals: Residuals) -> Array:
    """The root mean square difference of outputs."""
    return np.asarray(pairwise_distances(residuals.values) / residuals.targets.size**0.5)


def swap_node(mothers: Networks, fathers: Networks, rate: float, rng: np.random.Generator) -> Networks:
    """Each mother, with one of her hidden nodes replaced by any one of the father's, links and all."""
    shape = mothers.shape
    lost = pick(mothers.nodes, rng) & (rng.random((len(mothers), 1)) < rate)
    given = pick(fathers.nodes, rng).argmax(axis=1)
    # Fill all the father's places with the node that he gives, so that it fits wherever hers was.
    genes, on, everyone = fathers.genes.copy(), fathers.on.copy(), np.arange(len(fathers))
    for array in (genes, on[:, None]):
        into, out_of = shape.layers(array)
        into[:] = into[everyone, :, given][:, :, None]
        out_of[:] = out_of[everyone, :, :, 1 + given][..., None]
    swapped = shape.wiring(lost) & (shape.owners < shape.hidden[0])
    return cross(mothers, fathers.changed(genes, on), swapped)


def mutate(children: Networks, rate: float, rng: np.random.Generator) -> Networks:
    """With chance `rate`, one of three: noise on the weights, a link cut, or a link added."""
    shape, count = children.shape, len(children)
    kind = np.where(rng.random(count) < rate, rng.integers(3, size=count), -1)
    links = shape.wiring(children.nodes) & ~shape.biases
    reads_bins = np.array([binned for _, binned in KINDS])[children.kinds]
    shape.layers(links)[0][~reads_bins, :, 1 + shape.plain :] = False
    cut = pick(links & children.on & (kind == 1)[:, None], rng)
    added = pick(links & ~children.on & (kind == 2)[:, None], rng)
    children = children.changed(children.genes, children.on & ~cut | added)
    return perturb(children, 0.1, 0.1 * (kind == 0), rng)


METHOD = Method(
    key="ncl",
    name="Niching negative correlation (NCL)",
    summary="Trains networks together so that their errors cancel, and breeds them within niches.",
    citation="Sheng Weiguo and Shan Pengxiao. Negative correlation neural network ensemble based on a "
    "niching algorithm. Journal of Zhejiang University of Technology, 2016, no. 5.",
    settings=NCLSettings,
    train=train,
)
