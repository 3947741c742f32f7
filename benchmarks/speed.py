"""Training time beside scikit-learn's bagged MLPs, on the first fold of each UCI set, with one thread."""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.accuracy import BAGGED_PEER, BAGGING
from benchmarks.report import TARGET_HEADER, at_least, print_table
from benchmarks.scoring import cross_validate, geometric_mean, learner, recipe
from benchmarks.suite import part
from workbench import GASENClassifier
from workbench.arrays import Array
from workbench.source import Samples

_REPEATS = 3  # our fits are short enough for one to be noisy
_TARGETS = {BAGGING: 40, "GASENClassifier": 20}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    tables = part(parser.parse_args().data, "uci")
    learners = {key: learner(recipe(key)) for key in (BAGGING, "gasen", "neil", "ncl")}
    learners["GASENClassifier"] = lambda samples, x: (
        GASENClassifier().fit(samples.x, samples.y).predict_proba(x)
    )
    rows = []
    with threadpool_limits(1):
        for table in tables:  # side by side, so that a change in the machine's load falls on all alike
            ours = [cross_validate(learn, [table], [0] * _REPEATS, 1).seconds for learn in learners.values()]
            theirs = cross_validate(_bagged_mlps, [table], [0], 1).seconds
            rows.append([float(np.median(seconds)) for seconds in (theirs, *ours)])
    means = [geometric_mean(column) for column in np.transpose(rows)]
    names = [*(table.name for table in tables), "**geometric mean**"]
    print_table(
        "Seconds of processor time to train and predict",
        ["table", BAGGED_PEER, *learners],
        [(name, *(f"{cell:.3g}" for cell in row)) for name, row in zip(names, [*rows, means], strict=True)],
    )
    ratios = dict(zip(learners, means[0] / np.array(means[1:]), strict=True))
    targets = [at_least(f"{key}: times as fast", limit, ratios[key]) for key, limit in _TARGETS.items()]
    print_table("Targets for speed", TARGET_HEADER, targets)


def _bagged_mlps(samples: Samples, x: Array) -> Array:
    return np.asarray(peers.fitted(BAGGED_PEER, samples.x, samples.y).predict_proba(x))


if __name__ == "__main__":
    main()
