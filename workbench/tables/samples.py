"""A table's rows on their way to a method."""

import numpy as np

from workbench.model.digest import Digest
from workbench.progress import Progress
from workbench.source import Encoded, Outlier, Samples
from workbench.tables.column_kinds import COLUMN_KINDS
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
        spans = extents(self.x, self.numeric, progress)
        regression = self.schema.target.task == "regression"
        encoder = TableEncoder(fit_trends(self, spans) if regression else Trends(spans))
        for index, item in enumerate(self.schema.inputs):
            progress()
            values = self.x[:, index].copy()
            if 0 < np.isfinite(values).sum() < len(values):
                encoder.flagged.append(index)
            COLUMN_KINDS[item.kind].encode(encoder, index, item, values)
        return encoder.encoded(self.x, progress)

    def digest(self) -> Digest:
        return Digest.of(self.x, self.y)
