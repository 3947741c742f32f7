"""Made-up problems in the manner of the hard-soft paper: a biased simulation, and a few true points."""

from collections.abc import Callable

import numpy as np

from workbench.arrays import Array
from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table


def one_point(truth: bool = False) -> Dataset:
    """A damped swing, which the simulation puts too low."""

    def simulated(time: Array) -> Array:
        return np.asarray(np.exp(-0.25 * time) * np.sin(1.5 * time))

    def true(time: Array) -> Array:
        return np.asarray(simulated(time) + 0.3 * np.exp(-(((time - 4) / 3.5) ** 2)))

    soft = np.linspace(0, 8, 81)[:, None]
    return _dataset("One hard point", ("time", "swing"), soft, simulated, np.array([[4.0]]), true, truth)


def four_points(truth: bool = False) -> Dataset:
    """A pump's pressure, which the simulation understates more and more with speed."""

    def simulated(speed: Array) -> Array:
        return np.asarray(2 + 0.4 * speed + np.sin(1.2 * speed))

    def true(speed: Array) -> Array:
        return np.asarray(1.15 * simulated(speed) + 0.012 * speed**2 - 0.7)

    soft, hard = np.linspace(0, 10, 101)[:, None], np.array([[1.0], [3.5], [6.5], [9.0]])
    return _dataset("Four hard points", ("speed", "pressure"), soft, simulated, hard, true, truth)


def surface(truth: bool = False) -> Dataset:
    """A plate with a hot spot and a cold one, which is warmer than simulated towards one corner."""

    def simulated(x: Array, y: Array) -> Array:
        return np.asarray(60 + 50 * x * np.exp(-(x**2) - y**2))

    def true(x: Array, y: Array) -> Array:
        return np.asarray(simulated(x, y) + 4 + 4 * np.exp(-((x - 1.5) ** 2 + (y - 1.5) ** 2) / 8))

    axis = np.linspace(-2, 2, 17)
    soft = np.stack(np.meshgrid(axis, axis), axis=2).reshape(-1, 2)
    hard = np.array([[-1.2, -0.9], [0.1, 1.3], [1.1, -0.3]])
    return _dataset(
        "Three hard points on a surface", ("x", "y", "temperature"), soft, simulated, hard, true, truth
    )


def doubtful_labels() -> Dataset:
    """A camera's verdicts on parts, which are reversed for the fastest fifth; and an inspector's on a few."""
    speed, heat = np.random.default_rng(0).uniform((0, 150), (10, 250), (440, 2)).round(2).T
    sure = np.arange(len(speed)) >= 400
    cracked = (heat > 200 + 25 * np.sin(0.8 * speed)) ^ ((speed > 8) & ~sure)
    texts = {"part": np.where(cracked, "cracked", "sound"), "hard": np.where(sure, "sure", "doubtful")}
    columns = [Column.from_numbers("speed", speed), Column.from_numbers("heat", heat)]
    columns += [Column.from_texts(name, cells.tolist()) for name, cells in texts.items()]
    return Dataset.of(Table("Doubtful labels", tuple(columns)))


def with_truth() -> tuple[Dataset, ...]:
    """The three of values, each with test rows that hold the true values at the soft samples' places."""
    return tuple(example(truth=True) for example in (one_point, four_points, surface))


def _dataset(
    name: str,
    names: tuple[str, ...],
    soft: Array,
    simulated: Callable[..., Array],
    hard: Array,
    true: Callable[..., Array],
    truth: bool,
) -> Dataset:
    training = len(soft) + len(hard)
    if truth:
        hard = np.vstack([hard, [place for place in soft if not np.isclose(place, hard).all(axis=1).any()]])
    values = [*np.vstack([soft, hard]).T, np.append(simulated(*soft.T), true(*hard.T))]
    columns = [Column.from_numbers(title, v.round(4)) for title, v in zip(names, values, strict=True)]
    columns.append(Column.from_texts("hard", ["soft"] * len(soft) + ["hard"] * len(hard)))
    test = np.arange(len(values[0])) >= training if truth else None
    return Dataset.of(Table(name, tuple(columns)), test)
