"""A table's rows on their way to a method."""

from dataclasses import replace

import numpy as np

from workbench.model.digest import Digest
from workbench.model.steps import undo_output_steps
from workbench.progress import Progress
from workbench.source import Encoded, Outlier, Samples
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.features.derived import Derived
from workbench.tables.features.encoding import TableEncoder
from workbench.tables.features.outliers import find_outliers, without
from workbench.tables.features.tails import extents
from workbench.tables.features.trends import Trends, fit_trends


class TableSamples(Samples):
    def screened(self, progress: Progress) -> tuple[Samples, list[Outlier]]:
        outliers = find_outliers(self, progress)
        return without(self, outliers), outliers

    def encode(self, rng: np.random.Generator, progress: Progress) -> Encoded:
        """A column that never varies in training has no effect later."""
        derived = Derived(self)
        for kind in COLUMN_KINDS.values():
            derived = kind.derive(derived)
        samples = derived.samples
        trends = Trends(extents(samples.x, samples.numeric, progress))
        if self.schema.target.task == "regression":
            rest = replace(samples, y=undo_output_steps(derived.trend, self.y, self.x))
            unsettled = {j: extent for j, extent in trends.extents.items() if j not in derived.settled}
            trends = replace(fit_trends(rest, unsettled), extents=trends.extents)
        encoder = TableEncoder(trends)
        for index, item in enumerate(samples.schema.inputs):
            progress()
            values = samples.x[:, index].copy()
            if index < self.schema.width and 0 < np.isfinite(values).sum() < len(values):
                encoder.flagged.append(index)
            COLUMN_KINDS[item.kind].encode(encoder, index, item, values)
        encoded = encoder.encoded(samples.x, progress)
        return replace(
            encoded,
            steps=derived.steps + encoded.steps,
            trend=encoded.trend + derived.trend,
            ongoing=tuple(k for k, index in enumerate(encoder.sources) if index in derived.ongoing),
        )

    def digest(self) -> Digest:
        return Digest.of(self.x, self.y)
