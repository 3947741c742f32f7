"""For two classes: what each threshold would find and miss, and the one that costs least."""

import math
import numbers
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.errors import SettingError
from workbench.model.threshold import Threshold

_MOST_COST = 1_000_000


@dataclass(frozen=True)
class Decision:
    """How a threshold is asked for: as a probability of the class `positive`, or by the cost of a miss."""

    positive: int
    probability: float | None = None
    miss_cost: float | None = None  # in false alarms
    by_hand: bool = False  # set by someone who had the held-out score in view

    def __post_init__(self) -> None:
        name = "probability" if self.miss_cost is None else "miss_cost"
        given = getattr(self, name)
        number = float(given) if isinstance(given, numbers.Real) else math.nan
        if name == "probability" and not 0 < number < 1:
            raise SettingError(f"A threshold is a probability above 0 and below 1, not {given!r}.")
        if name == "miss_cost" and not 1 / _MOST_COST <= number <= _MOST_COST:
            raise SettingError(f"A miss costs from 0.000001 to {_MOST_COST:,} false alarms, not {given!r}.")
        object.__setattr__(self, name, number)


class Counts(NamedTuple):
    """At one threshold, or at each of several. A share of no rows is NaN."""

    found: Array
    missed: Array
    false_alarms: Array

    @classmethod
    def of(cls, alarms: Array, cases: Array) -> "Counts":
        return cls(*np.sum([alarms & cases, ~alarms & cases, alarms & ~cases], axis=1))

    @property
    def precision(self) -> Array:
        return _share(self.found, self.false_alarms)

    @property
    def recall(self) -> Array:
        return _share(self.found, self.missed)

    def cost(self, miss_cost: float) -> Array:
        """In false alarms."""
        return miss_cost * self.missed + self.false_alarms


@dataclass(frozen=True, eq=False)
class Sweep:
    """Rows of known class, as thresholds on the probability of the class `positive` would divide them."""

    probabilities: Array  # [n, 2]
    y: Array
    positive: int

    def __post_init__(self) -> None:
        if self.probabilities.shape != (len(self.y), 2) or self.positive not in (0, 1):
            raise ValueError("its out-of-fold predictions are not of two classes")

    @cached_property
    def levels(self) -> Array:
        """The distinct probabilities, rising."""
        return np.unique(self.probabilities[:, self.positive])

    def counts(self, thresholds: Array | float) -> Counts:
        cases, others = self._sorted
        missed = np.searchsorted(cases, thresholds)
        return Counts(len(cases) - missed, missed, len(others) - np.searchsorted(others, thresholds))

    @property
    def average_precision(self) -> float:
        """The mean over the cases of the precision where each is just found."""
        return float(self.counts(self._sorted[0]).precision.mean())

    def cheapest(self, miss_cost: float) -> Threshold:
        """Of equally cheap thresholds, the nearest to that which would suit calibrated probabilities."""
        edges = np.unique(np.r_[0, self.levels.clip(1e-9, 1 - 1e-9), 1])
        low, high, ideal = edges[:-1], edges[1:], 1 / (1 + miss_cost)
        costs = self.counts((low + high) / 2).cost(miss_cost)
        best = np.lexsort((np.abs(np.clip(ideal, low, high) - ideal), costs))[0]
        aim = ideal if low[best] < ideal < high[best] else (low[best] + high[best]) / 2
        rounded = (float(f"{aim:.{digits}g}") for digits in range(2, 13))
        return Threshold(self.positive, next((p for p in rounded if low[best] < p < high[best]), float(aim)))

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        given, cases = self.probabilities[:, self.positive], self.y == self.positive
        return np.sort(given[cases]), np.sort(given[~cases])


def rarer(y: Array) -> int:
    """Of two classes, the one to look for: the second, unless the first is clearly rarer."""
    return int(np.mean(y == 0) >= 0.4)


def _share(part: Array, rest: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(part / (part + rest))
