"""The one fitted model that serves prediction, saving and export for every method."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.digest import Digest
from workbench.model.ensemble import Ensemble
from workbench.model.output import Output
from workbench.model.prediction import Prediction
from workbench.model.schema import Schema
from workbench.model.steps import Step, apply_steps
from workbench.progress import Progress, silent

_BLOCK_NUMBERS = 2_000_000


@dataclass(frozen=True, eq=False)
class Model:
    """schema → input steps → ensemble → output steps → `Prediction`. It holds no training rows."""

    schema: Schema
    steps: tuple[Step, ...]
    ensemble: Ensemble
    output_steps: tuple[Step, ...] = ()  # from the networks' output to a value in the target's units
    origin: Mapping[str, Any] = field(default_factory=dict)  # method, settings and seed, as JSON values
    digest: Digest | None = None  # to tell when many rows are training rows

    @property
    def output(self) -> Output:
        return Output(self.schema.target.task, self.output_steps)

    @property
    def classes_(self) -> Array:
        return np.array(self.schema.target.classes)

    def predict(self, rows: Any) -> Array:
        """Labels or values, for a mapping or data frame of columns, or an array of the inputs in order."""
        value = self.prediction(self.schema.matrix(rows)).value
        return self.classes_[value] if self.schema.target.classes else value

    def predict_proba(self, rows: Any) -> Array:
        """Probabilities [n, classes], in the order of `classes_`."""
        probabilities = self.prediction(self.schema.matrix(rows)).probabilities
        if probabilities is None:
            raise DataError("This is a regression model, so it has no class probabilities.")
        return probabilities

    def prediction(self, raw: Array, progress: Progress = silent, disagreement: bool = False) -> Prediction:
        """All that the model says of the rows of a raw matrix."""
        blocks = self.blocks(raw, progress)
        return Prediction.concatenate([self.output.predict(self.ensemble, *b, disagreement) for b in blocks])

    def outputs(self, raw: Array, progress: Progress = silent) -> Array:
        """Each member's probabilities or values, [members, outputs, n]."""
        return np.concatenate([members for members, _ in self.blocks(raw, progress)], axis=2)

    def blocks(self, raw: Array, progress: Progress = silent) -> Iterator[tuple[Array, Array]]:
        """`outputs` and their rows, a block at a time, so that memory does not grow with rows × nodes."""
        size = max(1, _BLOCK_NUMBERS // (self.ensemble.nodes + raw.shape[1]))
        for start in range(0, max(len(raw), 1), size):
            progress(fraction=start / max(len(raw), 1))
            rows = raw[start : start + size]
            # Float64, so that a row's prediction does not depend on the rows around it.
            features = apply_steps(self.steps, rows).astype(np.float64, copy=False)
            yield self.output.members(self.ensemble.outputs(features), rows), rows
