"""The figures that every run reports for each generation."""

from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.evaluation.fitting import Fit
from workbench.evaluation.scores import error
from workbench.methods.contract import Generation
from workbench.model.ensemble import Ensemble
from workbench.model.output import NO_ROWS, Output
from workbench.model.prediction import Prediction
from workbench.model.steps import apply_steps
from workbench.source import Samples

# `generation` (from 1), `phase`, `train_error`, and where they exist `holdout_error`, `diversity`,
# `concentration` and the method's own curves. A quantity that a method lacks is absent.
Record: TypeAlias = dict[str, Any]

CURVE_ROWS = 5000
_BLOCK_NUMBERS = 100_000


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
        steps, self._count = fit.output_steps, 0
        rows = sample_rows(len(fit.problem.x), CURVE_ROWS)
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
        output = Output(fit.samples.schema.target.task, steps)
        self._probe = Probe(np.concatenate(features, dtype=np.float32), output, np.vstack(raw or [NO_ROWS]))

    def record(self, generation: Generation) -> Record:
        self._count += 1
        ensemble, cut = generation.ensemble, len(self._train_y)
        prediction, outputs = self._probe.predict(ensemble)
        record: Record = {"generation": self._count, "phase": generation.phase}
        record["train_error"] = error(prediction.take(slice(cut)), self._train_y)
        if len(self._holdout_y):
            record["holdout_error"] = error(prediction.take(slice(cut, None)), self._holdout_y)
        if len(ensemble) > 1:
            record["diversity"] = float(ensemble.ambiguity(outputs[:, :, :cut]).mean())
        if generation.population is not None:
            record["concentration"] = generation.population.concentration
        return record | {label: float(value) for label, value in generation.curves.items()}
