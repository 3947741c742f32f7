"""What a model remembers of its training inputs, so that it can be questioned without them."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array

_INVOLVED = 0.1  # of the largest weight in a tie


@dataclass(frozen=True, eq=False)
class Ties:
    """The minor principal components of the numeric inputs: sums that hardly vary, as a mixture's total."""

    mean: Array  # [d]
    scale: Array  # [d]
    directions: Array  # [d, k], the tightest first, each in units of its own standard deviation
    slack: Array  # [exact]: how far the first few, which are all but constant, do vary
    limit: float  # the length of `scores` that training rows stay within

    def scores(self, raw: Array) -> Array:
        """[n, k]. A tie says nothing of a row that lacks one of its inputs."""
        standard, weights = (raw - self.mean) / self.scale, np.abs(self.directions)
        missing = ~np.isfinite(standard)
        if not missing.any():
            return np.asarray(standard @ self.directions)
        judged = missing @ (weights > _INVOLVED * weights.max(axis=0)).astype(float) == 0
        return np.asarray(np.where(missing, 0, standard) @ self.directions * judged)

    def distance(self, raw: Array) -> Array:
        """[n], by Hotelling's T²; above 1 for a row that breaks them."""
        return np.asarray(np.linalg.norm(self.scores(raw), axis=1) / self.limit)


@dataclass(frozen=True, eq=False)
class Outlines:
    """For some pairs of inputs, a coarse grid that shows where the training rows lie."""

    pairs: Array  # [p, 2]
    start: Array  # [d]: where an input's first cell begins
    cell: Array  # [d]: a cell's width
    gaps: Array  # [p, side, side]: how many cells each lies outside the outline

    def cells(self, raw: Array) -> Array:
        places = np.nan_to_num((raw - self.start) / self.cell)
        return np.asarray(places.clip(0, self.gaps.shape[1] - 1).astype(np.int64))

    def beyond(self, raw: Array) -> Array:
        """[n, p]: how far outside each outline, as a share of the range; 0 where an input is missing."""
        first, second = self.cells(raw).T[self.pairs.T]
        gaps = self.gaps[np.arange(len(self.pairs))[:, None], first, second].T / self.gaps.shape[1]
        return np.asarray(gaps * np.isfinite(raw[:, self.pairs]).all(axis=2))


@dataclass(frozen=True, eq=False)
class Summary:
    """In the terms of the raw matrix. Its rows are made of means over several training rows."""

    median: Array  # [d]; of a category, the commonest
    whole: Array  # bool [d]: every value was a whole number
    rare: Array  # [m, 2]: each input and category that had hardly any rows
    centres: Array  # [k, d]: the means of groups of like rows
    background: Array  # [k, d]: rows with each input's distribution, to explain a prediction against
    ties: Ties | None = None
    outlines: Outlines | None = None
