"""What a model says of some rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arrays import Array


@dataclass(frozen=True, eq=False)
class Prediction:
    """Every field has an entry for each row, or is None."""

    value: Array  # [n]: a number in the target's units, or the index of a class
    probabilities: Array | None = None  # [n, classes], in classification
    # [n], if asked for: the share of members that give another class, or their values' standard deviation
    disagreement: Array | None = None
    # [n], in regression: the value ± a factor times the spread, as far as the target's sign allows.
    low: Array | None = None
    high: Array | None = None
    spread: Array | None = None
    # Bool [n], for tables: an input lies outside its training range; their combination is unfamiliar.
    outside: Array | None = None
    unfamiliar: Array | None = None
    # For people: the similarity to the likeliest [n], whether that makes a match [n], and to all [n, people].
    similarity: Array | None = None
    confident: Array | None = None
    similarities: Array | None = None

    @classmethod
    def concatenate(cls, parts: Sequence["Prediction"]) -> "Prediction":
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        joined: list[Any] = [None if field[0] is None else np.concatenate(field) for field in fields]
        return cls(*joined)

    @property
    def finite(self) -> bool:
        return all(field is None or np.isfinite(field).all() for field in vars(self).values())

    @property
    def ranking(self) -> Array:
        """Class indices [n, classes]: the predicted one, then the others from the likeliest down."""
        assert self.probabilities is not None
        chosen = np.arange(self.probabilities.shape[1]) == self.value[:, None]
        return np.argsort(np.where(chosen, -np.inf, -self.probabilities), axis=1, kind="stable")

    def take(self, rows: Array | slice) -> "Prediction":
        return Prediction(**{name: field[rows] for name, field in vars(self).items() if field is not None})
