"""Our methods and their peers, scored on the same folds."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from benchmarks import peers
from benchmarks.samples import array_samples
from benchmarks.suite import FOLDS, SEEDS, Table
from workbench.arrays import Array
from workbench.evaluation.fitting import Recipe, fit
from workbench.evaluation.scores import error
from workbench.methods.registry import find_method
from workbench.model.output import Output
from workbench.model.prediction import Prediction
from workbench.model.schema import Input
from workbench.source import Samples

# From training samples and the raw test matrix to class probabilities [n, classes] or values [n, 1].
Learner: TypeAlias = Callable[[Samples, Array], Array]

# A forest often gives a probability of exactly 0. A smaller floor would let one such row decide its score.
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class Scores:
    """Each is [tables, folds of all seeds], with NaN where there is no figure."""

    error: Array  # the error rate, or RMSE
    log_loss: Array
    seconds: Array  # of processor time, to train and predict

    @property
    def complete(self) -> Array:
        """Bool per fold: whether every table has it."""
        return np.asarray(~np.isnan(self.error).any(axis=0))


def recipe(text: str) -> Recipe:
    """`KEY`, or `KEY:NAME=VALUE,NAME=VALUE`, where `preset=paper` counts as a setting."""
    key, _, rest = text.partition(":")
    changes = dict(change.split("=") for change in rest.split(",") if change)
    method = find_method(key)
    return Recipe(method, method.settings.preset(changes.pop("preset", "default")).parsed(changes))


def learner(how: Recipe) -> Learner:
    def learn(samples: Samples, x: Array) -> Array:
        found = fit(samples, how, threads=1).prediction(x)
        return found.value[:, None] if found.probabilities is None else found.probabilities

    return learn


def split(table: Table, train: Array, test: Array) -> tuple[Samples, Array]:
    """The training samples and the test matrix. A model knows only the categories of its training rows."""
    x = table.x.copy()
    samples = array_samples(x[train], table.y[train], range(table.classes))
    inputs = list(samples.schema.inputs)
    for j in np.flatnonzero(table.categorical):
        column, known = x[:, j], ~np.isnan(x[:, j])
        seen = np.unique(column[train][known[train]])
        column[known] = np.where(np.isin(column, seen), np.searchsorted(seen, column), -1)[known]
        inputs[j] = Input(inputs[j].name, "categorical", tuple(map(str, seen)))
    return replace(samples, schema=replace(samples.schema, inputs=tuple(inputs)), x=x[train]), x[test]


def cross_validate(
    learn: Learner, tables: Sequence[Table], seeds: Sequence[int] = SEEDS, folds: int = FOLDS
) -> Scores:
    """`folds` below ten takes only the first folds of each seed."""

    def one(table: Table, seed: int, fold: int) -> tuple[float, ...]:
        train, test = table.folds[seed][fold]
        samples, x = split(table, train, test)
        start = time.process_time()
        return *losses(learn(samples, x), table.y[test]), time.process_time() - start

    return _collect(one, tables, seeds, folds)


def peer_scores(
    peer: str, tables: Sequence[Table], seeds: Sequence[int] = SEEDS, folds: int = FOLDS
) -> Scores:
    """From the cache that `python -m benchmarks.peers` fills. A fold counts once every table has it."""

    def one(table: Table, seed: int, fold: int) -> tuple[float, ...]:
        path = peers.cache_path(peer, table, seed, fold)
        if not path.exists():
            return np.nan, np.nan, np.nan
        return *losses(np.load(path), table.y[table.folds[seed][fold][1]]), np.nan

    scores = _collect(one, tables, seeds, folds)
    return Scores(*np.where(scores.complete, [scores.error, scores.log_loss, scores.seconds], np.nan))


def on_shared_folds(ours: Scores, theirs: Scores, measure: str) -> tuple[Array, Array]:
    """Our mean and theirs on each table, over the folds that both have."""
    shared = ours.complete & theirs.complete
    return getattr(ours, measure)[:, shared].mean(axis=1), getattr(theirs, measure)[:, shared].mean(axis=1)


def losses(predicted: Array, y: Array) -> tuple[float, float]:
    """The error, and the log loss where there are probabilities."""
    if predicted.ndim == 1:
        return float(np.mean(predicted != y)), np.nan
    if predicted.shape[1] == 1:
        return error(Prediction(predicted[:, 0]), y), np.nan
    truth = predicted[np.arange(len(y)), y] / predicted.sum(axis=1)
    return error(Output("classification").decide(predicted.T), y), float(
        -np.log(truth.clip(_LEAST_PROBABILITY)).mean()
    )


def geometric_mean(values: Array | Sequence[float]) -> float:
    return float(np.exp(np.mean(np.log(values))))


def _collect(
    one: Callable[[Table, int, int], tuple[float, ...]],
    tables: Sequence[Table],
    seeds: Sequence[int],
    folds: int,
) -> Scores:
    figures = [[one(table, seed, fold) for seed in seeds for fold in range(folds)] for table in tables]
    return Scores(*np.moveaxis(np.array(figures), 2, 0))
