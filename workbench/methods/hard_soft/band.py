"""The error capacity interval [ed, eu]: how far a fit may stray from the prior at no cost."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.distances import row_blocks, squared_distances
from workbench.methods.hard_soft.gaussian_process import Kriging
from workbench.methods.hard_soft.marquardt import Goal
from workbench.methods.hard_soft.prior import Prior, Sites
from workbench.methods.hard_soft.residuals import SAME_PLACE, Residuals
from workbench.methods.hard_soft.settings import HardSoftSettings
from workbench.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Band:
    """The paper's, to which every hard sample is exact."""

    sites: Sites  # of the hard samples
    errors: Array  # what the fit is to add to the prior there
    firm: Array  # bool: whether it must do so closely
    r: float

    @classmethod
    def fitted(cls, residuals: Residuals, r: float, progress: Progress) -> Self:
        r = r or Kriging.of(residuals, r, progress).reach
        return cls(residuals.sites, residuals.errors, residuals.exact, r)

    def at(self, sites: Sites, progress: Progress = silent) -> tuple[Array, Array]:
        """ed and eu: the envelope of zero and of every hard sample's influence."""
        low, high = np.empty((2, len(sites)))
        for block in row_blocks(len(sites), len(self.sites)):
            progress()
            influence = self.errors * np.exp(squared_distances(sites.x[block], self.sites.x) / -(self.r**2))
            low[block], high[block] = influence.min(axis=1, initial=0), influence.max(axis=1, initial=0)
        return low, high


@dataclass(frozen=True, eq=False)
class KrigingBand(Band):
    """A narrow band around the discrepancy that a Gaussian process expects."""

    width: float
    kriging: Kriging

    @classmethod
    def around(cls, residuals: Residuals, r: float, width: float, progress: Progress) -> Self:
        kriging, errors, firm = Kriging.of(residuals, r, progress), residuals.errors, residuals.exact
        # Of more points than the process takes, the networks average out the noise themselves.
        if len(kriging.residuals) == len(residuals):
            errors, firm = np.where(firm, errors, kriging.at(residuals.sites)[0]), np.ones_like(firm)
        return cls(residuals.sites, errors, firm, kriging.reach, width, kriging)

    def at(self, sites: Sites, progress: Progress = silent) -> tuple[Array, Array]:
        expected, deviation = self.kriging.at(sites, progress)
        return expected - self.width * deviation, expected + self.width * deviation


def band_around(
    prior: Prior, hard: Goal, noise: Array | None, settings: HardSoftSettings, progress: Progress = silent
) -> Band:
    """Spread the prior's errors at the hard samples over their neighbourhoods. `noise`: see `Residuals`."""
    r = settings.r and max(settings.r, SAME_PLACE)
    if settings.interval == "kriging":
        return KrigingBand.around(Residuals.of(prior, hard, noise, progress), r, settings.width, progress)
    return Band.fitted(Residuals.of(prior, hard, np.zeros(len(hard.x)), progress), r, progress)
