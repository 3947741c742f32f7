"""The unit of work: train one contender on one split, features and all, and score it."""

import time
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.errors import TrainingError, explain
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.curves import as_columns
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.peers import PEERS, build_peer, peer_prediction
from workbench.evaluation.comparison.record import Outcome
from workbench.evaluation.diversity import diversity
from workbench.evaluation.fitting import Fit, Recipe, fit
from workbench.evaluation.monitor import Monitor, Record
from workbench.evaluation.scores import error, score
from workbench.evaluation.splits import other_rows, scored, unscored
from workbench.model.model import Model
from workbench.model.prediction import Prediction
from workbench.model.steps import apply_steps
from workbench.progress import Cancelled, Progress, silent
from workbench.source import Samples, Source

_TRAINING_ROWS = 1000
_BLOCK_NUMBERS = 1_000_000


@dataclass(frozen=True)
class Fold:
    """Small enough to send anywhere: the worker draws the split itself."""

    trial: int
    entry: int  # the contender's index
    slot: int
    contender: Contender
    design: Design
    repeat: int
    number: int
    curves: bool = False  # whether to record each generation


def run_fold(data: Source, fold: Fold, progress: Progress = silent) -> Outcome:
    """For a worker process, whose libraries it leaves at one thread. A failure is an outcome too."""
    try:
        return _run(data, fold, progress)
    except Cancelled:
        raise
    except Exception as failure:
        return Outcome(failure=explain(failure))


def _run(data: Source, fold: Fold, progress: Progress) -> Outcome:
    key, seed = fold.contender.key, fold.design.fit_seed(fold.repeat, fold.number)
    data = fold.contender.described(data)
    split = fold.design.splits(data, fold.repeat)[fold.number]
    # Contenders are scored on the same rows, whatever each does about outliers in training.
    test, seen = scored(data, split.test), scored(data, split.train)
    usual, seen = (other_rows(rows, unscored(data, rows, progress)) for rows in (test, seen))
    training, held = replace(split, test=usual if len(usual) else test).samples(data)
    seen_samples = data.samples(training.schema, seen[sample_rows(len(seen), _TRAINING_ROWS)])
    raw, cut = np.vstack([held.x, seen_samples.x]), len(held.y)
    target = training.schema.target
    # Built first, so that importing scikit-learn is not timed and its threads are there to be limited.
    peer = build_peer(key, target.task, seed) if key in PEERS else None
    threadpool_limits(1)

    began, extra = time.thread_time(), {}
    records: list[Record] = []
    if peer is None:
        if fold.curves:
            model, records, recording = _recorded(training, held, fold.contender.recipe(seed), progress)
            began += recording
        else:
            model = fit(training, fold.contender.recipe(seed), progress, threads=1)
        seconds, prediction = time.thread_time() - began, model.prediction(raw, progress)
        if model.ensemble.members > 1 or (records and "diversity" in records[-1]):
            spread = [diversity(model.ensemble, block) for block in model.member_blocks(held.x, progress)]
            extra["diversity"] = float(np.concatenate(spread).mean())
    else:
        prediction = _peer(peer, training, raw, seed, progress)
        seconds = time.thread_time() - began
    if not prediction.finite:
        raise TrainingError("Some predictions are not finite.")
    if len(seen):
        extra["train_error"] = error(prediction.take(slice(cut, None)), seen_samples.y)
    figures = score(prediction.take(slice(cut)), held.y) | extra
    if peer is not None and not hasattr(peer, "predict_proba"):
        figures.pop("log_loss", None)
    tallies = np.array([[held.y.mean()], [held.y.var()]])
    if target.task == "classification":
        right = prediction.value[:cut] == held.y
        tallies = np.array([np.bincount(held.y, weights, target.outputs) for weights in (None, right)])
    return Outcome(figures, cut, tallies.tolist(), seconds, curves=as_columns(records))


def _recorded(
    training: Samples, held: Samples, recipe: Recipe, progress: Progress
) -> tuple[Model, list[Record], float]:
    """The model, its records, and the seconds that recording took."""
    fitting = Fit(training, recipe, progress, threads=1)
    monitor = Monitor(fitting, held)
    records: list[Record] = []
    monitor.record_early(records)
    for generation in fitting:
        records.append(monitor.record(generation))
        progress()
    return fitting.model(), records, monitor.seconds


def _peer(estimator: object, training: Samples, raw: Array, seed: int, progress: Progress) -> Prediction:
    """A peer gets the features that the methods get."""
    encoded = training.encode(np.random.default_rng(seed), progress)
    blocks = np.array_split(raw, min(len(raw), 1 + raw.size // _BLOCK_NUMBERS))
    rows = np.vstack([apply_steps(encoded.steps, block) for block in blocks])
    # Rounded as the training features are, or a tree would see equal values as different.
    rows = rows.astype(np.float32).astype(np.float64)
    y = training.y if encoded.origins is None else training.y[encoded.origins]
    return peer_prediction(estimator, encoded.x, y, training.schema.target, rows)
