"""NEIL's paper preset on the Mexican hat: its test error, and its speed beside PyGAD's."""

import time

import numpy as np
import pygad
from threadpoolctl import threadpool_limits

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from workbench.arrays import Array
from workbench.evaluation.fitting import Fit, Recipe
from workbench.methods import neil
from workbench.source import Samples
from workbench.tables.arrays import array_samples

PAPER = neil.NEILSettings.preset("paper")
_PYGAD_GENERATIONS = 30


def hat(x: Array) -> Array:
    return 10 * np.sinc(x / np.pi)


def neil_run(samples: Samples, seed: int) -> tuple[float, float]:
    """The mean squared error on 300 clean points, and networks evaluated a second."""
    start = time.process_time()
    training = Fit(samples, Recipe(neil.METHOD, PAPER, seed), threads=1)
    generations = sum(1 for _ in training)
    rate = PAPER.population * (1 + generations) / (time.process_time() - start)
    x = np.linspace(-np.pi, np.pi, 300)[:, None]
    return float(np.mean((training.model().scores(x) - hat(x)) ** 2)), rate


def pygad_rate(samples: Samples, seed: int) -> float:
    """For the same network, population and operators. Its fitness is NumPy over all rows at once, which is
    far faster than PyGAD's own networks are."""
    x, y, nodes, calls = samples.x[:, 0], samples.y, PAPER.hidden, 0

    def fitness(search: pygad.GA, genes: Array, index: int) -> float:
        nonlocal calls
        calls += 1
        into, biases, out_of = genes[:-1].reshape(3, nodes)
        outputs = out_of @ np.tanh(into[:, None] * x + biases[:, None]) + genes[-1]
        return float(1 / (np.mean((outputs - y) ** 2) + 0.01))

    search = pygad.GA(
        num_generations=_PYGAD_GENERATIONS,
        num_parents_mating=PAPER.population,
        fitness_func=fitness,
        sol_per_pop=PAPER.population,
        num_genes=3 * nodes + 1,
        parent_selection_type="rws",
        crossover_type="two_points",
        crossover_probability=PAPER.crossover,
        mutation_percent_genes=100 * PAPER.mutation,
        random_seed=seed,
        suppress_warnings=True,
    )
    start = time.process_time()
    search.run()
    return calls / (time.process_time() - start)


def main() -> None:
    runs = []
    with threadpool_limits(1):
        for seed in range(10):
            rng = np.random.default_rng(seed)
            x = rng.uniform(-np.pi, np.pi, 500)
            samples = array_samples(x[:, None], hat(x) + rng.standard_normal(len(x)))
            runs.append((*neil_run(samples, seed), pygad_rate(samples, seed)))
    error, ours, theirs = np.median(runs, axis=0)
    speed = f"networks a second ({ours:,.0f}) ÷ PyGAD's ({theirs:,.0f})"
    targets = [at_most("raw test MSE", 0.03, error), at_least(speed, 20, ours / theirs)]
    print_table("NEIL's paper preset on the Mexican hat, median of 10 seeds", TARGET_HEADER, targets)


if __name__ == "__main__":
    main()
