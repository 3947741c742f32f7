"""NEIL's paper preset on the Mexican hat: its test error."""

import numpy as np

from benchmarks.report import TARGET_HEADER, at_most, print_table
from benchmarks.samples import array_samples
from workbench.arrays import Array
from workbench.evaluation.fitting import Recipe, fit
from workbench.methods import neil

PAPER = neil.NEILSettings.preset("paper")


def hat(x: Array) -> Array:
    return 10 * np.sinc(x / np.pi)


def clean_error(seed: int) -> float:
    """The mean squared error on 300 clean points, after training on 500 noisy ones."""
    rng = np.random.default_rng(seed)
    x, clean = rng.uniform(-np.pi, np.pi, 500), np.linspace(-np.pi, np.pi, 300)[:, None]
    samples = array_samples(x[:, None], hat(x) + rng.standard_normal(len(x)))
    model = fit(samples, Recipe(neil.METHOD, PAPER, seed), threads=1)
    return float(np.mean((model.predict(clean) - hat(clean[:, 0])) ** 2))


def main() -> None:
    target = at_most("raw test MSE", 0.03, float(np.median([clean_error(seed) for seed in range(10)])))
    print_table("NEIL's paper preset on the Mexican hat, median of 10 seeds", TARGET_HEADER, [target])


if __name__ == "__main__":
    main()
