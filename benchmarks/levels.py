"""`hard-soft` on three levels of fidelity, beside itself on two and beside co-kriging on all three.

    python -m benchmarks.levels [--designs N]

Needs `smt` for co-kriging (MFK).
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
from scipy.stats import gmean, qmc

from benchmarks.report import print_table
from benchmarks.samples import array_samples
from workbench.evaluation.fitting import Fit, Recipe
from workbench.methods.hard_soft.declarations import METHOD


def forrester(x):
    """As in Mainini and others, Analytical benchmark problems for multifidelity optimization methods."""
    (x,) = x.T
    high = (6 * x - 2) ** 2 * np.sin(12 * x - 4)
    return 0.5 * high + 10 * (x - 0.5) - 5, (5.5 * x - 2.5) ** 2 * np.sin(12 * x - 4), high


def rosenbrock(x):
    """From the same."""
    a, b = 4 * x.T - 2
    high = 100 * (b - a**2) ** 2 + (1 - a) ** 2
    middle = 50 * (b - a**2) ** 2 + (2 + a) ** 2 - 0.5 * (a + b)
    return (high - 4 - 0.5 * (a + b)) / (10 + 0.25 * (a + b)), middle, high


def waves(x):
    """Each level adds a detail to the one below."""
    a, b = x.T
    low = np.sin(7 * a) * np.cos(5 * b) + a
    middle = 1.1 * low + 0.6 * np.sin(4 * a + 3 * b)
    return low, middle, 1.05 * middle + 0.3 * b - 0.2


def meshes(x):
    """A solver whose error falls with the square of its cells' size."""
    a, b, c, d = x.T
    exact, error = np.exp(a * b) + np.sin(4 * c) * (1 + d), np.cos(3 * a + 2 * d) + 2 * b * c
    return exact + error, exact + error / 4 + 0.1 * c**2, exact + 0.1 * a


def misleading(x):
    """The lowest level has nothing to do with the others."""
    a, b = x.T
    middle = np.sin(4 * a) + 2 * (b - 0.4) ** 2
    return np.cos(9 * a * b) - b, middle, 1.2 * middle + 0.3 * a


# The inputs, and the samples of each level.
FUNCTIONS = {
    forrester: (1, (40, 12, 5)),
    rosenbrock: (2, (100, 25, 8)),
    waves: (2, (120, 25, 6)),
    meshes: (4, (200, 40, 8)),
    misleading: (2, (100, 30, 6)),
}


def two_pass(x, y, levels, test_x, seed):
    """Predictions, and their 90% intervals."""
    samples = replace(array_samples(x, y, hard=levels == 2), levels=levels if len(set(levels)) > 2 else None)
    fit = Fit(samples, Recipe(METHOD, METHOD.settings(), seed))
    list(fit)
    model = fit.finished(None)
    return model.predict(test_x), model.predict_interval(test_x)


def co_kriging(x, y, levels, test_x):
    from smt.applications.mfk import MFK

    model = MFK(theta0=x.shape[1] * [1.0], print_global=False, hyper_opt="Cobyla", n_start=3)
    for level in range(3):
        model.set_training_values(x[levels == level], y[levels == level], name=level if level < 2 else None)
    with warnings.catch_warnings(action="ignore"):
        model.train()
        return model.predict_values(test_x)[:, 0]


def figures(function, seed):
    inputs, sizes = FUNCTIONS[function]
    rng = np.random.default_rng(seed)
    x = np.vstack([qmc.LatinHypercube(inputs, rng=rng).random(size) for size in sizes])
    levels, test_x = np.repeat(range(3), sizes), rng.random((1000, inputs))
    y, truth = np.choose(levels, function(x)), function(test_x)[2]
    values, bounds = two_pass(x, y, levels, test_x, seed)
    fewer = [two_pass(x[rows], y[rows], levels[rows], test_x, seed)[0] for rows in (levels != 1, levels != 0)]
    misses = np.array([values, *fewer, co_kriging(x, y, levels, test_x)]) - truth
    covered = np.mean((bounds[:, 0] <= truth) & (truth <= bounds[:, 1]))
    return *np.sqrt(np.mean(misses**2, axis=1)) / truth.std(), covered


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", type=int, default=3)
    designs, rows = parser.parse_args().designs, []
    for function in FUNCTIONS:
        found = np.array([figures(function, seed) for seed in range(designs)])
        errors = (f"{error:.3f}" for error in gmean(found[:, :-1]))
        rows.append((function.__name__, *errors, f"{found[:, -1].mean():.0%}"))
    header = ("function", "three levels", "without the middle", "without the lowest", "co-kriging", "covered")
    print_table("Test RMSE over the truth's deviation (geometric mean)", header, rows)


if __name__ == "__main__":
    main()
