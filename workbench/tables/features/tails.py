"""Where the bulk of a column ends, and its tails begin."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.embedding import quantiles
from workbench.model.table_ops import compress
from workbench.progress import Progress

_SAMPLED_ROWS = 10_000
_FENCE = 3  # interquartile ranges beyond the quartiles: Tukey's "far out"
_LONGEST_TAIL = 2  # after compression, in widths of the bulk


@dataclass(frozen=True)
class Extent:
    """A numeric column's range, `least` to `most`, and within it the bulk, `low` to `high`."""

    least: float
    low: float
    high: float
    most: float

    @classmethod
    def of(cls, values: Array) -> "Extent":
        """`values` has no missing value, and is not constant."""
        least, most = float(values.min()), float(values.max())
        if len(values) > _SAMPLED_ROWS:
            values = np.random.default_rng(0).choice(values, _SAMPLED_ROWS, replace=False)
        _, first, _, third, _ = quantiles(values, 4).tolist()
        reach = _FENCE * (third - first) or np.inf  # in a sparse column the rare values are the signal
        return cls(least, max(least, first - reach), min(most, third + reach), most)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def long_tailed(self) -> bool:
        return self.least < self.low or self.high < self.most

    @property
    def softness(self) -> float:
        """The scale of the logarithm that compresses the tails. However long, they never dwarf the bulk."""
        length = max(self.low - self.least, self.most - self.high) / self.width
        return float(self.width * _LONGEST_TAIL / max(np.log1p(length), _LONGEST_TAIL))

    def tail(self, side: int) -> tuple[float, float, float]:
        """The start, the length and the softness of the one above (1) or below (−1)."""
        start, end = (self.high, self.most) if side > 0 else (self.low, self.least)
        return start, abs(end - start), self.softness

    def compressed(self, values: Array) -> Array:
        bounds = np.array([[self.least], [self.most], [self.low], [self.high], [self.softness]])
        return compress(values[:, None], *bounds)[:, 0]


def extents(x: Array, columns: list[int], progress: Progress) -> dict[int, Extent]:
    """Of those `columns` of a raw matrix that vary."""
    found = {}
    for index in columns:
        progress()
        column = x[:, index]
        known = column[np.isfinite(column)]
        if len(known) and known.min() < known.max():
            found[index] = Extent.of(known)
    return found
