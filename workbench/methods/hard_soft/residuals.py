"""How far the hard samples lie from a prior, with repeats pooled, and what is known of their noise."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.distances import close_groups
from workbench.methods.hard_soft.marquardt import Goal
from workbench.methods.hard_soft.prior import Prior, Sites
from workbench.progress import Progress, silent

# Exact samples this close, in standard deviations, count as one: passing through both would take a cliff.
SAME_PLACE = 0.02
_REPEAT = 1e-5


@dataclass(frozen=True, eq=False)
class Residuals:
    """One for each place that was measured, in the units of the prior's frame."""

    sites: Sites
    errors: Array  # [k]: the mean of the measurements there, less the prior
    # The variance of that mean is `stated` plus `inferred` times that of a measurement of unknown noise.
    stated: Array
    inferred: Array
    repeats: Array  # degrees of freedom among the repeats of unknown noise
    squares: Array  # their sum of squares about the mean
    usual: float = 0.0  # the stated variance to expect of a new measurement

    @classmethod
    def of(cls, prior: Prior, hard: Goal, noise: Array | None = None, progress: Progress = silent) -> Self:
        """`noise` is each sample's standard deviation: 0 if it is exact, and NaN if it is to be inferred."""
        noise = np.full(len(hard.x), np.nan) if noise is None else noise
        errors, unknown = hard.low - prior.networks.mean(hard.x), np.isnan(noise)
        stated = noise > 1e-9
        group = np.full(len(noise), -1)
        for kind, radius in ((unknown, _REPEAT), (stated, _REPEAT), (~unknown & ~stated, SAME_PLACE)):
            group[kind] = group.max(initial=-1) + 1 + close_groups(hard.x[kind], radius, progress)
        weights = np.where(stated, noise, 1) ** -2.0
        totals, first = np.bincount(group, weights), np.unique(group, return_index=True)[1]
        sums = np.zeros((len(totals), hard.x.shape[1] + 1))
        np.add.at(sums, group, np.column_stack([hard.x, errors]) * weights[:, None])
        means = sums / totals[:, None]
        squares = np.bincount(group, np.square(errors - means[group, -1]))
        # Repeats that agree to the last digit may be copies of a row, which say nothing of the noise.
        counts = np.where(unknown[first] & (squares > 1e-18), totals, 1)
        return cls(
            prior.sites(means[:, :-1]),
            means[:, -1],
            stated[first] / totals,
            unknown[first] / counts,
            counts - 1,
            squares * (counts > 1),
            float(np.square(noise[~unknown]).sum() / max(len(noise), 1)),
        )

    def __len__(self) -> int:
        return len(self.errors)

    def __getitem__(self, rows: Array | slice) -> "Residuals":
        return replace(self, **{name: part[rows] for name, part in vars(self).items() if name != "usual"})

    @property
    def scatter(self) -> float:
        """The standard deviation among repeats; 0 without any."""
        return float(np.sqrt(self.squares.sum() / max(self.repeats.sum(), 1)))

    @property
    def exact(self) -> Array:
        return np.asarray(self.stated + self.inferred == 0)
