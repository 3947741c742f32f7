"""How near `bel` comes to the least-squares optimum, and what annealing does: python -m benchmarks.bel"""

import argparse

import numpy as np

from benchmarks.report import TARGET_HEADER, at_most, print_table
from workbench.data.examples import EXAMPLES
from workbench.engine.problem import Problem
from workbench.evaluation.fitting import Fit, Recipe
from workbench.evaluation.scores import error
from workbench.evaluation.splits import Splitter
from workbench.methods.bel import METHOD, BelSettings
from workbench.params import PRESETS
from workbench.progress import silent

SETS = ("glass", "ionosphere", "iris", "wine", "sonar", "vehicle")
RULES = ("annealed", "all", "better")


def optimum(problem: Problem) -> float:
    """The least cost that the paper's model can have, found without any of the method's own code."""
    x = problem.x.astype(np.float64)
    x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    x = np.column_stack([x, x.max(axis=1), np.ones(len(x))])
    targets = np.eye(problem.classes)[problem.y]
    return float(np.mean(np.square(x @ np.linalg.lstsq(x, targets)[0] - targets)))


def measure(name: str, settings: BelSettings, runs: int) -> np.ndarray:
    """[runs, 2]: the final cost over the optimum, and the test accuracy, on 70/30 splits."""
    data, results = EXAMPLES[name].load(silent), []
    for seed in range(runs):
        training, held = Splitter.of(data).hold_out(0.3, seed).samples(data)
        fit = Fit(training, Recipe(METHOD, settings, seed), threads=1)
        cost = min(generation.loss for generation in fit)
        results.append((cost / optimum(fit.problem), 1 - error(fit.model().prediction(held.x), held.y)))
    return np.array(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    runs = parser.parse_args().runs
    for preset in reversed(PRESETS):
        variants = [BelSettings.preset(preset).changed({"acceptance": rule}) for rule in RULES]
        results = np.array([[measure(name, settings, runs) for settings in variants] for name in SETS])
        means = results.mean(axis=2)
        rows = [
            (name, *(f"{cost:.4f}" for cost in row[:, 0]), *(f"{accuracy:.1%}" for accuracy in row[:, 1]))
            for name, row in zip((*SETS, "mean"), [*means, means.mean(axis=0)], strict=True)
        ]
        header = ("set", *(f"{figure}, {rule}" for figure in ("cost", "accuracy") for rule in RULES))
        print_table(f"The {preset} preset: cost over the optimum, and test accuracy", header, rows)
    worst = results[:, 0, :, 0].max()
    print_table(
        "Target", TARGET_HEADER, [at_most("the default's cost over the optimum, worst run", 1.02, worst)]
    )


if __name__ == "__main__":
    main()
