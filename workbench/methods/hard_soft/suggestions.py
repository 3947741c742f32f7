"""Where measuring would teach most: where it most lowers the fit's variance over the soft samples' region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.methods.contract import Trained
from workbench.methods.hard_soft.band import KrigingBand
from workbench.methods.hard_soft.distances import row_blocks
from workbench.methods.hard_soft.gaussian_process import Kriging
from workbench.methods.hard_soft.prior import Sites
from workbench.methods.hard_soft.residuals import Residuals
from workbench.model.steps import apply_steps
from workbench.progress import Progress, silent

_MOST_CANDIDATES, _REGION = 600, 250
_LEAST_NOISE = 0.02  # as a share of the typical variance; no model is so right that one point settles it


@dataclass(frozen=True, eq=False)
class Doubt:
    """The covariance of the truth over all candidate discrepancy models, in units of its typical variance."""

    covariance: Array  # [candidates, candidates + region]
    noise: Array  # [candidates]

    @classmethod
    def of(cls, kriging: Kriging, sites: Sites, candidates: int, progress: Progress = silent) -> Self:
        """`sites` are the candidates, and then places that stand for the region."""
        means, loads = kriging.each(sites)
        means -= np.median(means, axis=0)
        variances = kriging.models.own_variance(sites) - np.square(loads).sum(axis=2) + np.square(means)
        sizes = variances[:, candidates:].mean(axis=1).clip(1e-300)
        # Each model has an equal say, or the few wildest would choose alone.
        shares = 1 / (len(sizes) * sizes)
        factors = np.concatenate(loads * np.sqrt(shares)[:, None, None], axis=1)
        covariance = (means[:, :candidates].T * shares) @ means - factors[:candidates] @ factors.T
        for block in row_blocks(candidates, len(sites) * len(shares)):
            progress()
            own = kriging.models.covariance(sites[:candidates][block], sites)
            covariance[block] += np.tensordot(shares, own, 1)
        return cls(
            covariance, np.square(kriging.noise_at(sites[:candidates])) / np.median(sizes) + _LEAST_NOISE
        )

    @property
    def gains(self) -> Array:
        """How much of the region's variance a measurement at each candidate would remove."""
        squares = np.square(self.covariance[:, len(self.noise) :]).mean(axis=1)
        return np.asarray(squares / (self.covariance.diagonal().clip(0) + self.noise))

    def after(self, measured: int) -> "Doubt":
        row = self.covariance[measured]
        learnt = np.outer(row[: len(self.noise)], row) / (max(row[measured], 0) + self.noise[measured])
        return replace(self, covariance=self.covariance - learnt)


def chosen(doubts: Sequence[Doubt], count: int) -> list[int]:
    """Candidates, best first. Each is the best once those before it are measured, whatever they show."""
    taken: list[int] = []
    for _ in range(min(count, len(doubts[0].noise))):
        gains = np.sum([doubt.gains for doubt in doubts], axis=0)
        gains[taken] = -1
        taken.append(int(gains.argmax()))
        doubts = [doubt.after(taken[-1]) for doubt in doubts]
    return taken


def most_telling(fits: Sequence[Trained], raws: Sequence[Array], count: int, progress: Progress) -> Array:
    """Rows of the candidates, best first. Each target has a fit, and a raw matrix of the same candidates."""
    krigings, rows = [_kriging(fit, progress) for fit in fits], np.arange(len(raws[0]))
    if len(rows) > _MOST_CANDIDATES:  # the least known, and a fair sample of the rest
        each = (k.at(_sites(f, raw), progress)[1] for k, f, raw in zip(krigings, fits, raws, strict=True))
        ranked = np.argsort(-np.sum([deviation / deviation.mean() for deviation in each], axis=0))
        first, rest = np.split(ranked, [_MOST_CANDIDATES // 6])
        rows = np.append(first, rest[sample_rows(len(rest), _MOST_CANDIDATES - len(first))])
    doubts = []
    for fit, kriging, raw in zip(fits, krigings, raws, strict=True):
        soft = fit.samples.x[~_hard(fit)]
        sites = _sites(fit, np.vstack([raw[rows], soft[sample_rows(len(soft), _REGION)]]))
        doubts.append(Doubt.of(kriging, sites, len(rows), progress))
    return np.asarray(rows[chosen(doubts, count)])


def _hard(fit: Trained) -> Array:
    return np.zeros(len(fit.samples.y), bool) if fit.samples.hard is None else fit.samples.hard


def _sites(fit: Trained, raw: Array) -> Sites:
    prior = fit.kept.detail.prior
    sites: Sites = prior.sites(prior.frame.inputs(apply_steps(fit.model.steps, raw)))
    return sites


def _kriging(fit: Trained, progress: Progress) -> Kriging:
    """The fit's own. It has none with the paper's band, or before the first measurement."""
    if isinstance(band := fit.kept.detail.band, KrigingBand):
        return band.kriging
    prior, hard = fit.kept.detail.prior, _hard(fit)
    goal, noise = prior.frame.goal(fit.problem, hard), prior.frame.noise(fit.problem, hard)
    return Kriging.of(Residuals.of(prior, goal, noise), progress=progress)
