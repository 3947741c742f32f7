"""The figures that every run reports for each generation."""

import time
from collections import deque
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.engine.problem import OutOfFold
from workbench.engine.sampling import sample_rows
from workbench.evaluation.diversity import diversity
from workbench.evaluation.fitting import Fit
from workbench.evaluation.scores import error
from workbench.methods.contract import HARD_MISS, Generation
from workbench.model.ensemble import Ensemble
from workbench.model.output import NO_ROWS, Output
from workbench.model.prediction import Prediction
from workbench.model.steps import apply_steps
from workbench.source import Samples

# `generation` (from 1), `phase`, `train_error`, and where they exist `holdout_error`, `out_of_fold_error`,
# `diversity`, `concentration` and the method's own curves. A quantity that a method lacks is absent.
Record: TypeAlias = dict[str, Any]

CURVE_ROWS = 5000
_BLOCK_NUMBERS = 100_000
_WAITING = 20  # generations


class Probe:
    """Fixed features that one ensemble after another is tried on, each member encoding being done once."""

    def __init__(self, features: Array, output: Output, raw: Array = NO_ROWS) -> None:
        self.features = features.astype(np.float32, copy=False)
        self._output, self._raw = output, raw
        self._encoder = lru_cache(maxsize=16)(partial(apply_steps, x=self.features))

    def predict(self, ensemble: Ensemble) -> tuple[Prediction, Array]:
        """As a model's `prediction` and `outputs`."""
        members = self._output.members(ensemble.outputs(self.features, self._encoder), self._raw)
        return self._output.predict(ensemble, members, self._raw), members


class Monitor:
    """Scores generations on at most `CURVE_ROWS` training rows and as many held-out ones."""

    def __init__(self, fit: Fit, holdout: Samples | None = None) -> None:
        steps, self._fit, self._count, self._several = fit.output_steps, fit, 0, False
        self._last: tuple[Ensemble | None, dict[str, float]] = None, {}
        self.seconds = 0.0  # of processor time spent on figures
        rows = sample_rows(len(fit.problem.x), CURVE_ROWS)
        hard = fit.problem.hard
        self._marked = bool(fit.recipe.method.needs_marks and hard is not None and 0 < hard.mean() < 1)
        self._scored: Array | slice = slice(len(rows))
        if self._marked and hard is not None:  # against biased rows, a better fit would have a greater error
            rows = np.union1d(rows, np.flatnonzero(hard)[:CURVE_ROWS])
            self._scored = np.flatnonzero(hard[rows])
        features, self._train_y, self._holdout_y = [fit.problem.x[rows]], fit.problem.y[rows], np.empty(0)
        # Only output steps need the raw rows.
        raw = [fit.samples.x[rows]] if steps else []
        if steps:
            self._train_y = fit.samples.y[rows]
        if holdout is not None and len(holdout.y):
            rows = sample_rows(len(holdout.y), CURVE_ROWS)
            self._holdout_y = holdout.y[rows]
            raw += [holdout.x[rows]] if steps else []
            size = max(16, _BLOCK_NUMBERS // holdout.schema.width)
            for start in range(0, len(rows), size):
                fit.problem.progress("Preparing the held-out samples", start / len(rows))
                features.append(apply_steps(fit.encoded.steps, holdout.x[rows[start : start + size]]))
        self._output = output = Output(fit.samples.schema.target.task, steps)
        self._probe = Probe(np.concatenate(features, dtype=np.float32), output, np.vstack(raw or [NO_ROWS]))

    def record(self, generation: Generation) -> Record:
        self._count += 1
        record: Record = {"generation": self._count, "phase": generation.phase}
        if self._last[0] is not generation.ensemble:  # selection often keeps its choice
            self._last = generation.ensemble, self.figures(generation.ensemble, generation.out_of_fold)
        record |= self._last[1]
        if generation.population is not None:
            record["concentration"] = generation.population.concentration
        return record | {label: float(value) for label, value in generation.curves.items()}

    def record_early(self, records: list[Record]) -> None:
        """Have the fit add to `records` on its way to the first generation, at generations under 1."""

        def watch(share: float, ensemble: Ensemble, predicted: OutOfFold | None) -> None:
            figures = self.figures(ensemble, predicted)
            if np.isfinite(list(figures.values())).all():
                records.append({"generation": share} | figures)

        self._fit.problem = replace(self._fit.problem, watch=watch)

    def figures(self, ensemble: Ensemble, predicted: OutOfFold | None) -> dict[str, float]:
        """The errors and the diversity, which like an inspection's is on the held-out rows, if any."""
        began, cut = time.thread_time(), len(self._train_y)
        prediction, outputs = self._probe.predict(ensemble)
        trained, y = prediction.take(self._scored), self._train_y[self._scored]
        record = {"train_error": error(trained, y)}
        if self._marked and trained.probabilities is None:
            record[HARD_MISS] = float(np.abs(trained.value - y).max())
        if len(self._holdout_y):
            record["holdout_error"] = error(prediction.take(slice(cut, None)), self._holdout_y)
            outputs = outputs[:, :, cut:]
        if predicted is not None and len(predicted.rows):
            record["out_of_fold_error"] = self._out_of_fold_error(predicted)
        # Where selection leaves one member, even at the start, the curve is at 0.
        self._several |= ensemble.members > 1 or predicted is not None
        if self._several:
            record["diversity"] = float(diversity(ensemble, outputs).mean())
        self.seconds += time.thread_time() - began
        return record

    def _out_of_fold_error(self, predicted: OutOfFold) -> float:
        fit, output, rows = self._fit, self._output, predicted.rows
        raw, y = (fit.samples.x[rows], fit.samples.y) if output.steps else (NO_ROWS, fit.problem.y)
        values = output.members(predicted.outputs.T[None], raw)[0]
        return error(output.decide(output.bounded(values, raw)), y[rows])


class History:
    """Trains. The last generations are scored only when their records are wanted, to speed searches up."""

    def __init__(self, fit: Fit) -> None:
        self._monitor = Monitor(fit)
        self._records: list[Record] = []
        self._waiting: deque[Generation] = deque()
        for generation in fit:
            self._waiting.append(generation)
            self._score(_WAITING)

    def records(self) -> list[Record]:
        with one_blas_thread(), np.errstate(all="ignore"):
            self._score(0)
        return self._records

    def _score(self, left: int) -> None:
        while len(self._waiting) > left:
            self._records.append(self._monitor.record(self._waiting.popleft()))
