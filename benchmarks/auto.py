"""`auto` beside `gasen`, CatBoost, a random search and four times its own effort, on the tables kept back."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from sklearn.model_selection import KFold

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from benchmarks.scoring import geometric_mean, recipe, split
from benchmarks.suite import Table, part
from workbench.arrays import Array
from workbench.evaluation.fitting import Fit
from workbench.methods.auto.method import AutoSettings
from workbench.source import Samples

FOLDS, EFFORT = 3, AutoSettings().generations
NAMES = "auto", "4 × effort", "random", "gasen", "CatBoost"
Result = tuple[Array, float]  # probabilities or values [n, outputs], and seconds


def generations(text: str, samples: Samples, x: Array) -> Iterator[Result]:
    """After each generation. A longer run begins as a shorter one does, so one run gives every effort."""
    spent, start = 0.0, time.process_time()
    fit = Fit(samples, recipe(text), threads=1)
    for _ in fit:
        spent += time.process_time() - start
        found = fit.model().prediction(x)
        yield found.value[:, None] if found.probabilities is None else found.probabilities, spent
        start = time.process_time()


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


def measure(table: Table) -> Array:
    """For each of `NAMES`: the loss over all folds, and the mean seconds of a fit."""
    truth = np.eye(table.classes)[table.y] if table.classes else table.y[:, None]
    totals = np.zeros((len(NAMES), 2))
    for train, test in KFold(FOLDS, shuffle=True, random_state=0).split(table.x):
        samples, x = split(table, train, test)
        evolved = list(generations(f"auto:generations={4 * EFFORT}", samples, x))
        ours = evolved[min(EFFORT, len(evolved)) - 1]
        for random in generations("auto:search=random,generations=200", samples, x):
            if random[1] >= ours[1]:  # it gets at least as much time
                break
        *_, gasen = generations("gasen", samples, x)
        results = ours, evolved[-1], random, gasen, catboost(table, train, test)
        totals += [(np.square(outputs - truth[test]).sum(), seconds) for outputs, seconds in results]
    return np.column_stack([np.sqrt(totals[:, 0] / len(truth)), totals[:, 1] / FOLDS])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    tables = [*part(folder, "kept"), *part(folder, "kept-regression")]
    losses, seconds = np.array(list(map(measure, tables))).T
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


if __name__ == "__main__":
    main()
