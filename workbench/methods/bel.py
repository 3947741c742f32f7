"""Brain emotional learning, trained by a genetic algorithm with simulated annealing (Tang and Pan).

Each class has one unit, and each unit a population of its own: genes are [classes, individuals, genes].
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.evolution import annealing
from workbench.engine.evolution.adaptive import (
    adapt_widths,
    adaptive_crossover_rates,
    nudge_genes,
    swap_genes,
)
from workbench.engine.evolution.crowding import pairwise_distances
from workbench.engine.evolution.selection import roulette
from workbench.engine.gradient.least_squares import Blocks, SquaredError, leverages, sharpness, whitening
from workbench.engine.problem import Problem
from workbench.errors import SettingError
from workbench.methods.contract import Generation, Method, Population
from workbench.methods.shared import MethodSettings
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.steps import Step, apply_steps
from workbench.model.table_ops import append_max, project, rescale
from workbench.params import param

MAX_GENES = 30_000_000
MAX_RAW_INPUTS = 5000
_CALIBRATION_ROWS = 500
_CURVES = {
    "cost": "The best units' mean squared training error.",
    "temperature": "As it falls, fewer worse children are accepted.",
    "acceptance rate": "The share of children that replace their parents.",
}


@dataclass(frozen=True, kw_only=True)
class GeneticSettings(MethodSettings):
    """What the method shares with the GA-BEL that it improves on."""

    generations: int = param(500, "Generations", "The most generations to run.", low=1, high=100_000)
    population: int = param(60, "Population", "Chromosomes for each class's unit.", low=2, high=1000)
    crossover: float = param(
        0.8, "Crossover rate", "The chance that a pair swaps genes; where it adapts, its ceiling.", high=1
    )
    mutation: float = param(0.1, "Mutation rate", "The chance that a gene is changed.", high=1, advanced=True)
    width: float = param(
        0.1,
        "Mutation width",
        "The standard deviation of a mutation; where it adapts, its ceiling.",
        high=10,
        advanced=True,
    )
    patience: int = param(
        100,
        "Patience",
        "Stop after this many generations in which the cost has not fallen by a ten-thousandth.",
        low=1,
        high=100_000,
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class BelSettings(GeneticSettings):
    temperature: float = param(
        0.001,
        "Starting temperature",
        "A child whose cost is higher by this much is at first accepted about one time in three.",
        high=1000,
        paper=0.01,
    )
    cooling: str = param(
        "geometric",
        "Cooling schedule",
        "At generation t: geometric T₀·aᵗ, inverse T₀ / (1 + a·t), or logarithmic T₀ / ln(1 + t).",
        choices=annealing.SCHEDULES,
    )
    cooling_rate: float = param(
        0.95, "Cooling rate a", "The a of the geometric and inverse schedules.", high=1, advanced=True
    )
    acceptance: str = param(
        "annealed",
        "Acceptance",
        "Which children replace their parents: by annealing or, as controls, all or only the better ones.",
        choices=("annealed", "all", "better"),
        advanced=True,
    )
    node_biases: bool = param(
        True, "A bias per node", "Give each orbitofrontal node a bias, not one for all.", advanced=True
    )
    adaptive_crossover: bool = param(
        True, "Adaptive crossover", "Cross the fitter pairs less often.", advanced=True
    )
    adaptive_search: bool = param(
        True,
        "Adaptive search",
        "Spin the roulette by rank, and narrow the mutation as fewer mutants improve.",
        paper=False,
        advanced=True,
    )
    whiten: bool = param(
        True,
        "Whiten the inputs",
        "Search in uncorrelated coordinates, in which the optimum is far easier to find.",
        paper=False,
        advanced=True,
    )
    directions: int = param(
        128,
        "Whitened inputs",
        "Whitening keeps at most this many principal directions, and at most one for every two rows.",
        low=1,
        high=2000,
        advanced=True,
    )


def sense(problem: Problem) -> tuple[Step, ...]:
    """Steps that scale the inputs to [0, 1] and add the thalamus's signal, their maximum."""
    low, span = problem.x.min(axis=0), np.ptp(problem.x, axis=0)
    return Step.of(rescale, centre=low, scale=np.where(span > 0, span, 1)), Step.of(append_max)


def whitened(problem: Problem, directions: int, rng: np.random.Generator) -> tuple[Step, ...]:
    steps, most = sense(problem), min(directions, max(len(problem.x) // 2, 1))
    matrix, offset = whitening(Blocks(problem.x, steps, problem.progress), most, rng)
    return (*steps, Step.of(project, matrix=matrix, offset=offset))


def inverse_cost(costs: Array) -> Array:
    return 1 / (costs + 1e-12)


def cubed_rank(costs: Array) -> Array:
    """Near the optimum, costs are so alike that only ranks tell them apart."""
    return np.asarray((1.0 + inverse_cost(costs).argsort(axis=1).argsort(axis=1)) ** 3)


@dataclass(frozen=True)
class Operators:
    """Where the default, GA-BEL or a control departs from the paper, each swapped in by its setting."""

    inputs: tuple[Step, ...]  # the paper: `sense`
    fitness: Callable[[Array], Array]  # the paper: `inverse_cost`
    crossover_rates: Callable[[Array, Array], Array]  # the paper: adaptive
    adapt_widths: Callable[[Array, Array, Array], Array]  # the paper: they stay
    temperature: Callable[[int], float]  # the paper: a cooling schedule

    @classmethod
    def of(cls, problem: Problem, settings: BelSettings, rng: np.random.Generator) -> Self:
        if not settings.whiten and problem.x.shape[1] > MAX_RAW_INPUTS:
            raise SettingError(f"Without whitening, the limit is {MAX_RAW_INPUTS:,} encoded inputs.")
        fixed_heat = {"all": math.inf, "better": 0.0}.get(settings.acceptance)
        cooling = partial(
            annealing.temperature, settings.cooling, settings.temperature, settings.cooling_rate
        )
        rates, search = partial(adaptive_crossover_rates, most=settings.crossover), settings.adaptive_search
        return cls(
            whitened(problem, settings.directions, rng) if settings.whiten else sense(problem),
            cubed_rank if search else inverse_cost,
            rates
            if settings.adaptive_crossover
            else lambda costs, _: np.full(costs.shape, settings.crossover),
            partial(adapt_widths, most=settings.width) if search else lambda widths, *_: widths,
            cooling if fixed_heat is None else lambda _: fixed_heat,
        )


def express(genes: Array, inputs: int) -> Array:
    """Chromosomes [v, w, b] as the weights and the bias of amygdala minus orbitofrontal cortex."""
    v, w, b = np.split(genes, [inputs, 2 * inputs - 1], axis=-1)
    weights = np.concatenate([v, -b.sum(axis=-1, keepdims=True)], axis=-1, dtype=np.float64)
    weights[..., : inputs - 1] -= w  # the thalamus reaches only the amygdala
    return weights


def train(problem: Problem, settings: BelSettings, rng: np.random.Generator) -> Iterator[Generation]:
    operators = Operators.of(problem, settings, rng)
    rows = Blocks(problem.x, steps := operators.inputs, problem.progress)
    inputs, size = rows.width, settings.population
    shape = (problem.classes, size, 2 * inputs - 1 + (max(inputs - 1, 1) if settings.node_biases else 1))
    if math.prod(shape) > MAX_GENES:
        raise SettingError(
            f"{shape[0]} classes × {size} chromosomes × {shape[2]:,} genes pass the limit of {MAX_GENES:,}. "
            "Use a smaller population, or whiten to fewer inputs."
        )
    cost = SquaredError.of(rows, problem.y, problem.classes)
    sample = rng.permutation(len(problem.x))[:_CALIBRATION_ROWS]
    x, y = apply_steps(steps, problem.x[sample]), problem.y[sample]
    leverage = leverages(x, cost.gram) / len(problem.x)

    reach = 0.5 / math.sqrt(inputs) if settings.whiten else 1
    genes = rng.uniform(-reach, reach, shape).astype(np.float32)
    costs = cost(express(genes, inputs))
    units, widths = np.arange(problem.classes), np.full(problem.classes, settings.width)
    mates = np.minimum(np.arange(size) ^ 1, size - 1)
    best, least = genes[units, costs.argmin(axis=1)], costs.min(axis=1)
    mark, marked = math.inf, 0

    def offer(children: Array, changed: Array, heat: float) -> tuple[Array, Array]:
        """Let children replace their parents. Says which did, and which were better."""
        problem.progress()
        rise = cost(express(children, inputs)) - costs
        taken = changed & annealing.metropolis(rise, heat, rng)
        genes[taken] = children[taken]
        costs[taken] += rise[taken]
        record = costs.min(axis=1) < least
        best[record], least[record] = genes[units, costs.argmin(axis=1)][record], costs.min(axis=1)[record]
        return taken, rise < 0

    for number in range(1, settings.generations + 1):
        # Roulette selection within each unit, which keeps its best individual.
        drawn = np.stack([roulette(fitness, size, rng) for fitness in operators.fitness(costs)])
        genes, costs = genes[units[:, None], drawn], costs[units[:, None], drawn]
        genes[:, 0], costs[:, 0] = best, least

        # Crossover, then mutation. After each, annealing decides which children replace their parents.
        heat = operators.temperature(number)
        children, crossed = swap_genes(genes, mates, operators.crossover_rates(costs, mates), rng)
        accepted = offer(children, crossed, heat)[0].sum()
        mutants, mutated = nudge_genes(genes, settings.mutation, widths, rng)
        taken, improved = offer(mutants, mutated, heat)
        widths = operators.adapt_widths(widths, improved, mutated)

        curves = {"cost": least.mean()}
        if settings.acceptance == "annealed":
            curves["temperature"] = heat
        if settings.acceptance != "all":
            curves["acceptance rate"] = (accepted + taken.sum()) / max(crossed.sum() + mutated.sum(), 1)
        weights = express(best, inputs)
        # A softmax of the units' outputs keeps their order, and makes probabilities of them.
        weights *= sharpness(weights[:, :-1] @ x.T + weights[:, -1:], y, leverage)
        layer = weights[None].astype(np.float32)
        yield Generation(
            Ensemble.equal(Stack((layer[:, :, :-1],), (layer[:, :, -1],), "identity", "softmax", steps)),
            settings.generations,
            float(least.mean()),
            population=census(genes, costs),
            curves=curves,
        )
        if least.mean() < mark * (1 - 1e-4):
            mark, marked = least.mean(), number
        elif number - marked >= settings.patience:
            return


def census(genes: Array, costs: Array) -> Population:
    """Individual k is the k-th best chromosome of every unit, end to end."""
    order = costs.argsort(axis=1)
    strings = genes[np.arange(len(genes)), order.T].reshape(costs.shape[1], -1)
    return Population(pairwise_distances(strings), 0.0, np.sort(costs, axis=1).mean(axis=0))


def train_ga_bel(
    problem: Problem, settings: GeneticSettings, rng: np.random.Generator
) -> Iterator[Generation]:
    plain = {"acceptance": "all", "node_biases": False, "adaptive_crossover": False}
    return train(problem, BelSettings.preset("paper").changed(settings.values() | plain), rng)


METHOD = Method(
    key="bel",
    name="Brain emotional learning",
    summary="One linear unit per class, found by a genetic algorithm with simulated annealing.",
    citation="Tang Zhan, Pan Jianguo. 基于模拟退火算法改进的大脑情感学习模型 "
    "(a brain emotional learning model improved by simulated annealing). Shanghai Normal University.",
    settings=BelSettings,
    train=train,
    curves=_CURVES,
    tasks=("classification",),
)

GA_BEL = Method(
    key="ga-bel",
    name="GA-BEL",
    summary="Brain emotional learning with one bias, and a genetic algorithm that accepts every child.",
    citation="The baseline of Tang and Pan's paper, which credits it to Mei Ying and others.",
    settings=GeneticSettings,
    train=train_ga_bel,
    curves=_CURVES,
    tasks=("classification",),
)
