"""The one fitted model that serves prediction, saving and export for every method."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.model.digest import Digest
from workbench.model.ensemble import Ensemble
from workbench.model.schema import Schema
from workbench.model.steps import Step, apply_output_steps, apply_steps, bounds, unbounded
from workbench.progress import Progress, silent

_BLOCK_NUMBERS = 2_000_000


@dataclass(frozen=True, eq=False)
class Model:
    """schema → steps → stacked layers → mean or vote → output steps. It holds no training rows."""

    schema: Schema
    steps: tuple[Step, ...]
    ensemble: Ensemble
    output_steps: tuple[Step, ...] = ()  # from the networks' output to a value in the target's units
    origin: Mapping[str, Any] = field(default_factory=dict)  # method, settings and seed, as JSON values
    digest: Digest | None = None  # to tell when many rows are training rows

    @property
    def classes_(self) -> Array:
        return np.array(self.schema.target.classes)

    def predict(self, rows: Any) -> Array:
        """Labels or values, for a mapping or data frame of columns, or an array of the inputs in order."""
        return self.decide(self.scores(self.schema.matrix(rows)))

    def predict_proba(self, rows: Any) -> Array:
        """Class scores [n, classes], in the order of `classes_`."""
        if not self.schema.target.classes:
            raise DataError("This model predicts a value, so it has no class probabilities.")
        return self.scores(self.schema.matrix(rows))

    def decide(self, scores: Array) -> Array:
        return self.classes_[scores.argmax(axis=1)] if self.schema.target.classes else scores[:, 0]

    def scores(self, raw: Array, progress: Progress = silent) -> Array:
        """Class scores [n, classes] or values [n, 1], for a raw matrix."""
        blocks = [self.ensemble.combine(block) for block in self.blocks(raw, progress)]
        return self.bounded(np.concatenate(blocks), raw)

    def bounded(self, scores: Array, raw: Array) -> Array:
        """What the members' combined outputs [n, outputs] come to, once the target's sign is kept."""
        return apply_output_steps(bounds(self.output_steps), scores.T, raw).T

    def outputs(self, raw: Array, progress: Progress = silent) -> Array:
        """Each member's class scores or values, [members, outputs, n]."""
        return np.concatenate(list(self.blocks(raw, progress)), axis=2)

    def blocks(self, raw: Array, progress: Progress = silent) -> Iterator[Array]:
        """`outputs`, a block of rows at a time, so that memory does not grow with rows × nodes."""
        size = max(1, _BLOCK_NUMBERS // (self.ensemble.nodes + raw.shape[1]))
        for start in range(0, max(len(raw), 1), size):
            progress(fraction=start / max(len(raw), 1))
            rows = raw[start : start + size]
            # Float64, so that a row's prediction does not depend on the rows around it.
            features = apply_steps(self.steps, rows).astype(np.float64, copy=False)
            yield apply_output_steps(unbounded(self.output_steps), self.ensemble.outputs(features), rows)
