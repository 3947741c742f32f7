"""`auto` beside `gasen`, CatBoost, a random search and four times its own effort, on the tables kept back.

`ablation` takes its mechanisms away one by one, on the development tables.
`cores` times two cores against one.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from scipy.stats import sem
from sklearn.model_selection import KFold

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from benchmarks.scoring import geometric_mean, recipe, split
from benchmarks.suite import Table, part, whole
from workbench.arrays import Array
from workbench.engine.processes import end_workers
from workbench.evaluation.fitting import Fit, fit
from workbench.methods.auto.method import AutoSettings
from workbench.source import Samples

FOLDS, SEEDS, EFFORT = 3, 3, AutoSettings().generations
NAMES = "auto", "4 × effort", "random", "gasen", "CatBoost"
WITHOUT = {
    "evolution": "search=random",
    "inheritance": "inheritance=0",
    "random-feature networks": "solved=0",
    "rule networks": "rules=0",
    "mutation": "mutation=0",
}
Result = tuple[Array, float]  # probabilities or values [n, outputs], and seconds


def generations(text: str, seed: int, samples: Samples, x: Array) -> Iterator[Result]:
    """After each generation. A longer run begins as a shorter one does, so one run gives every effort."""
    spent, start = 0.0, time.process_time()
    fit = Fit(samples, replace(recipe(text), seed=seed), threads=1)
    for _ in fit:
        spent += time.process_time() - start
        found = fit.model().prediction(x)
        yield found.value[:, None] if found.probabilities is None else found.probabilities, spent
        start = time.process_time()


def control(changes: str, seed: int, seconds: float, samples: Samples, x: Array) -> Result:
    """The generation of a changed `auto` whose time is nearest to `seconds`."""
    results = []
    for result in generations(f"auto:{changes},generations=200", seed, samples, x):
        results.append(result)
        if result[1] >= seconds:
            break
    return min(results, key=lambda result: abs(result[1] - seconds))


def catboost(table: Table, train: Array, test: Array) -> Result:
    frame, named = pd.DataFrame(table.x), np.flatnonzero(table.categorical).tolist()
    frame[named] = frame[named].fillna(-1).astype(int)
    kind = CatBoostClassifier if table.classes else CatBoostRegressor
    model, start = kind(thread_count=1, verbose=0, allow_writing_files=False), time.process_time()
    model.fit(frame.iloc[train], table.y[train], cat_features=named)
    seconds, outputs = time.process_time() - start, np.zeros((len(test), table.classes or 1))
    if not table.classes:
        return model.predict(frame.iloc[test])[:, None], seconds
    outputs[:, model.classes_] = model.predict_proba(frame.iloc[test])
    return outputs, seconds


def rivals(table: Table, train: Array, test: Array) -> Iterator[list[Result]]:
    """For each seed. On a small table the seed alone moves a loss by several percent."""
    (samples, x), peer = split(table, train, test), catboost(table, train, test)
    for seed in range(SEEDS):
        evolved = list(generations(f"auto:generations={4 * EFFORT}", seed, samples, x))
        ours = evolved[min(EFFORT, len(evolved)) - 1]
        *_, gasen = generations("gasen", seed, samples, x)
        yield [ours, evolved[-1], control("search=random", seed, ours[1], samples, x), gasen, peer]


def ablated(table: Table, train: Array, test: Array) -> Iterator[list[Result]]:
    samples, x = split(table, train, test)
    seed = int(test[0])  # another for each fold, or one draw of random recipes would serve for all
    *_, ours = generations("auto", seed, samples, x)
    yield [ours, *(control(changes, seed, ours[1], samples, x) for changes in WITHOUT.values())]


def measure(contenders: Callable[[Table, Array, Array], Iterator[list[Result]]], table: Table) -> Array:
    """For each contender: the loss over all folds and seeds, and the mean seconds of a fit."""
    truth = np.eye(table.classes)[table.y] if table.classes else table.y[:, None]
    means = np.mean(
        [
            [(np.square(outputs - truth[test]).sum(), spent) for outputs, spent in results]
            for train, test in KFold(FOLDS, shuffle=True, random_state=0).split(table.x)
            for results in contenders(table, train, test)
        ],
        axis=0,
    )
    return np.column_stack([np.sqrt(means[:, 0] * FOLDS / len(truth)), means[:, 1]])


def measured(
    contenders: Callable[[Table, Array, Array], Iterator[list[Result]]], tables: list[Table]
) -> Array:
    with ProcessPoolExecutor() as pool:
        return np.array(list(pool.map(partial(measure, contenders), tables)))


def ablation(folder: Path) -> None:
    tables = [*part(folder, "dev"), *part(folder, "dev-regression")]
    losses = measured(ablated, tables)[:, :, 0]
    rises, classes = 100 * np.log(losses[:, 1:] / losses[:, :1]), np.array([t.classes > 0 for t in tables])
    parts = classes, ~classes, slice(None)
    rows = (
        (name, *(f"{rise[own].mean():+.1f} ± {sem(rise[own]):.1f}" for own in parts))
        for name, rise in zip(WITHOUT, rises.T, strict=True)
    )
    print_table("Rise of the loss, in percent", ("without", "classification", "regression", "all"), rows)


def cores(folder: Path) -> None:
    """The first fit on two cores also starts a worker, which later ones find waiting."""
    rows = []
    for name in ("german", "concrete", "satellite", "computer"):
        table, seconds = whole(folder, name), []
        samples, _ = split(table, *table.folds[0][0])
        end_workers()
        for threads in (1, 2, 2):
            start = time.perf_counter()
            fit(samples, recipe("auto"), threads=threads)
            seconds.append(time.perf_counter() - start)
        figures = seconds[0], seconds[0] / seconds[1], seconds[0] / seconds[2]
        rows.append((name, f"{len(table.y):,}", *(f"{each:.2f}" for each in figures)))
    print_table(
        "Times as fast on two cores", ("table", "rows", "seconds on one", "first fit", "later fits"), rows
    )


def accuracy(folder: Path) -> None:
    tables = [*part(folder, "kept"), *part(folder, "kept-regression")]
    losses, seconds = measured(rivals, tables).T
    rows = (
        (table.name, *(f"{loss:#.4g} ({spent:.1f} s)" for loss, spent in zip(*own, strict=True)))
        for table, *own in zip(tables, losses.T, seconds.T, strict=True)
    )
    print_table("RMSE, or the root of the Brier score", ("table", *NAMES), rows)
    auto, longer, random, gasen, peer = losses
    classes, gains = np.array([table.classes > 0 for table in tables]), np.log(random / auto)
    errors = gains.mean() / gains.std(ddof=1) * len(gains) ** 0.5
    targets = [
        at_most("loss ÷ gasen's, classification", 0.97, geometric_mean((auto / gasen)[classes])),
        at_most("loss ÷ gasen's, regression", 0.93, geometric_mean((auto / gasen)[~classes])),
        at_least("share of tables ahead of CatBoost", 0.8, np.mean(auto < peer)),
        at_most("loss ÷ CatBoost's, worst table", 1.1, np.max(auto / peer)),
        at_most("time ÷ CatBoost's, median table", 1.5, np.median(seconds[0] / seconds[-1])),
        at_least("standard errors ahead of a random search", 2, errors),
        at_most("4 × effort: loss ÷ the default's", 1, geometric_mean(longer / auto)),
        at_most("4 × effort: the same, worst table", 1.03, np.max(longer / auto)),
    ]
    print_table("Targets", TARGET_HEADER, targets)


def main() -> None:
    parts = {each.__name__: each for each in (accuracy, ablation, cores)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", nargs="?", choices=parts, default="accuracy")
    options = parser.parse_args()
    parts[options.part](options.data)


if __name__ == "__main__":
    main()
