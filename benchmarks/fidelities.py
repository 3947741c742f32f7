"""Two-fidelity problems for `benchmarks.hard_soft`, and co-kriging's predictions for them, which are cached.

Needs `mf2` for the functions and `smt` for co-kriging (MFK).
"""

import hashlib
from dataclasses import dataclass, replace

import mf2
import numpy as np
from platformdirs import user_cache_path
from scipy.stats import qmc

from benchmarks.samples import array_samples
from workbench.model.schema import Input

CACHE = user_cache_path("ensemble-workbench-benchmarks") / "co-kriging"
# The function, and how many soft samples and measured places it gets.
FUNCTIONS = {
    "Forrester": (mf2.forrester, 41, 6),
    "Bohachevsky": (mf2.bohachevsky, 80, 10),
    "Booth": (mf2.booth, 80, 8),
    "Branin": (mf2.branin, 80, 10),
    "Currin": (mf2.currin, 80, 8),
    "Himmelblau": (mf2.himmelblau, 80, 12),
    "Six-hump camel": (mf2.six_hump_camelback, 80, 12),
    "Park91a": (mf2.park91a, 100, 10),
    "Park91b": (mf2.park91b, 100, 10),
    "Hartmann6": (mf2.hartmann6, 120, 16),
    "Borehole": (mf2.borehole, 120, 12),
}
# The noise over the truth's deviation, and whether each place is measured twice.
CONDITIONS = [(noise, repeats) for noise in (0.0, 0.05, 0.1) for repeats in (False, True)]
TEST_POINTS = 2000


@dataclass(frozen=True)
class Design:
    x: np.ndarray
    y: np.ndarray
    hard: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    seed: int
    noise: float = 0.0  # of a measurement, in the target's units
    categories: int = 0  # of the last input, if it is categorical

    @property
    def samples(self):
        samples = array_samples(self.x, self.y, hard=self.hard)
        if not self.categories:
            return samples
        last = Input("kind", "categorical", tuple(map(str, range(self.categories))))
        return replace(samples, schema=replace(samples.schema, inputs=(*samples.schema.inputs[:-1], last)))

    def error(self, predicted):
        """Test RMSE over the truth's standard deviation."""
        return np.sqrt(np.mean((predicted - self.test_y) ** 2)) / self.test_y.std()

    def measured(self, function, x, rng):
        """With further hard samples at `x`."""
        y = function.high(x) + self.noise * rng.normal(size=len(x))
        hard = np.append(self.hard, np.ones(len(x), bool))
        return replace(self, x=np.vstack([self.x, x]), y=np.append(self.y, y), hard=hard)


def design(function, soft, hard, seed, noise=0.0, repeats=False):
    """Latin hypercubes. With an odd seed, a repeat lies up to 1% of each input's range from its twin."""
    rng = np.random.default_rng(seed)
    unit = [qmc.LatinHypercube(function.ndim, seed=rng).random(count) for count in (soft, hard)]
    unit.append(rng.random((TEST_POINTS, function.ndim)))
    if repeats:
        apart = rng.uniform(-0.01, 0.01, unit[1].shape) * (seed % 2)
        unit[1] = np.vstack([unit[1], (unit[1] + apart).clip(0, 1)])
    soft_x, hard_x, test_x = (qmc.scale(points, function.l_bound, function.u_bound) for points in unit)
    truth = function.high(test_x)
    case = Design(
        soft_x, function.low(soft_x), np.zeros(soft, bool), test_x, truth, seed, noise * truth.std()
    )
    return case.measured(function, hard_x, np.random.default_rng([seed, soft, hard, round(100 * noise)]))


def indentation(folder, target):
    """A design for each of the 14 three-dimensional simulations, which leaves it out."""
    soft, hard = (
        np.loadtxt(folder / "indentation" / name, delimiter=",", skiprows=1)
        for name in ("FEM_70deg.csv", "Berkovich.csv")
    )
    column = {"E": 2, "sy": 3}[target]
    for row in range(len(hard)):
        rows = np.vstack([soft, np.delete(hard, row, axis=0)])
        is_hard = np.arange(len(rows)) >= len(soft)
        yield Design(rows[:, 4:], rows[:, column], is_hard, hard[[row], 4:], hard[[row], column], 0)


def fit_co_kriging(case, sharing=True):
    from smt.applications.mfk import MFK

    class Sharing(MFK):
        """Designs with the same soft samples share the search for that level's hyperparameters."""

        def _run_optimization(self, distances):
            if self._lvl:
                return super()._run_optimization(distances)
            units = np.append(np.square(self.X_scale), 1)  # the noise comes last
            search = super()._run_optimization
            theta = units * _cached(lambda: search(distances)[2] / units, *soft)
            self.D, self.noise0 = self._componentwise_distance(distances), np.array(self._noise0)
            return *self._reduced_likelihood_function(theta), theta

    soft = case.x[~case.hard], case.y[~case.hard]
    model = (Sharing if sharing else MFK)(theta0=case.x.shape[1] * [1.0], eval_noise=True, print_global=False)
    model.set_training_values(*soft, name=0)
    model.set_training_values(case.x[case.hard], case.y[case.hard])
    model.train()
    return model


def co_kriging(case):
    """Its predictions for the test points."""
    return _cached(
        lambda: fit_co_kriging(case).predict_values(case.test_x)[:, 0], case.x, case.y, case.test_x
    )


def _cached(work, *arrays):
    path = CACHE / f"{hashlib.sha256(b''.join(array.tobytes() for array in arrays)).hexdigest()[:24]}.npy"
    if not path.exists():
        found = work()
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, found)
    return np.load(path)
