"""The uncertainty of a two-pass fit, in a form that a model can carry and an export can compute."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.methods.contract import Trained
from workbench.methods.hard_soft.band import KrigingBand
from workbench.methods.hard_soft.distances import squared_distances
from workbench.methods.hard_soft.prior import Prior, Sites
from workbench.model.uncertainty import LEVELS, KrigingInterval, kernel

MOST_POSITIONS = 100
_PROBES = 300
_FREEDOM = 6  # of Student's t: the bars are themselves estimated from few points
_FINEST = 1e-4  # of the target's deviation
_UNSEEN = 0.01  # a variance below this share of the typical one is as good as none


@dataclass(frozen=True, eq=False)
class Probes:
    """A fit beside its band, at some of its rows. All is in the units of the prior's frame."""

    fit: Trained
    rows: Array

    @classmethod
    def of(cls, fit: Trained) -> Self:
        return cls(fit, sample_rows(len(fit.problem.x), _PROBES))

    @property
    def prior(self) -> Prior:
        return self.fit.kept.detail.prior  # type: ignore[no-any-return]

    @cached_property
    def sites(self) -> Sites:
        return self.prior.sites(self.prior.frame.inputs(self.fit.problem.x[self.rows]))

    @cached_property
    def unit(self) -> Array:
        """The frame's unit at each row, in the target's."""
        ends = self.prior.frame.values(np.arange(2.0)[:, None] + np.zeros(len(self.rows)))
        return np.asarray(np.ptp(self.fit.model.output.members(ends, self.fit.samples.x[self.rows]), axis=0))

    def around(self, measured: Sites) -> Sites:
        """With more places, which show how the deviation rises beside a measurement and past the last row."""
        rng, x = np.random.default_rng(0), np.vstack([self.sites.x, measured.x])
        more = np.vstack([rng.choice(measured.x, _PROBES // 3), rng.choice(x, _PROBES // 6)])
        steps = (rng.choice(x, len(more)) - more) * rng.uniform(-0.25, 0.25, (len(more), 1))
        numbers = slice(self.prior.frame.measured)
        more[:, numbers] += steps[:, numbers]
        return self.prior.sites(np.vstack([x, more]))

    def features(self, sites: Sites) -> Array:
        return np.asarray(sites.x * self.prior.frame.x_scale + self.prior.frame.x_centre)

    def outputs(self, sites: Sites) -> Array:
        """The networks' own, which are in the problem's units."""
        ensemble = self.fit.model.ensemble
        return np.asarray(ensemble.mean(ensemble.outputs(self.features(sites)))[0])

    def correction(self, sites: Sites) -> Array:
        return np.asarray(self.prior.frame.targets(self.outputs(sites)) - sites.prior)


def factors() -> Array:
    """The multiples of a deviation that hold each of the `LEVELS`."""
    from scipy.special import stdtrit

    return np.asarray(stdtrit(_FREEDOM, (1 + LEVELS) / 2))


def error_bars(fit: Trained) -> KrigingInterval | None:
    """One plain Gaussian process, whose deviation is fitted to that of all the candidates together."""
    from scipy.optimize import least_squares

    if not isinstance(band := fit.kept.detail.band, KrigingBand):
        return None
    probes, kriging, models = Probes.of(fit), band.kriging, band.kriging.models
    frame, known = probes.prior.frame, kriging.residuals[:MOST_POSITIONS]
    sites = probes.around(known.sites)
    places, positions = (
        np.column_stack([probes.features(s), probes.outputs(s)]) for s in (sites, known.sites)
    )
    expected, deviation = kriging.at(sites)
    # From here on, all is in the problem's units.
    scatter, outputs = kriging.noise_at(sites) * frame.y_scale, places[:, -1]
    unknown = (np.square(deviation) + np.square(probes.correction(sites) - expected)) * frame.y_scale**2
    nuggets = (models.nugget(known) - models.roughness(known.sites)).mean(axis=0).clip(0) * frame.y_scale**2
    typical, wanted = float(unknown.mean()) + _FINEST**2, unknown + np.square(scatter)

    centre, scale = np.append(frame.x_centre, outputs.mean()), np.append(frame.x_scale, outputs.std() or 1)
    slope = np.mean((outputs - centre[-1]) * scatter) / scale[-1] ** 2
    noise, multiples = np.array([scatter.mean() - slope * centre[-1], slope]), factors()
    relevance = np.sqrt(models.relevance.mean(axis=0))
    spacing = np.sqrt(squared_distances(sites.x * relevance, known.sites.x * relevance).min(axis=1).mean())
    first = np.log([0.5 / max(spacing, 0.05), 0.1, 1e-3, 1e-3, 3, 3, 1, 0.1])

    def process(logs: Array) -> KrigingInterval:
        across, along = np.exp(logs[:2])
        rough, floor, *sizes = np.exp(logs[2:]) * typical
        weights = np.append(relevance * across, along) / scale
        points = (positions - centre) * weights
        matrix = kernel(points, points, np.array(sizes))
        matrix += np.diag(nuggets + rough + 1e-8 * matrix.diagonal())
        whitening = np.linalg.inv(np.linalg.cholesky(matrix)).T
        return KrigingInterval(
            centre, weights, points, np.array(sizes), whitening, float(floor), noise, multiples
        )

    def misses(logs: Array) -> Array:
        """Bars that are too narrow cost more than those that are too wide, as in a normal likelihood."""
        ratio = (wanted + _UNSEEN * typical) / (process(logs).variance(places) + _UNSEEN * typical)
        deviance = np.sign(ratio - 1) * np.sqrt((ratio - 1 - np.log(ratio)).clip(0))
        return np.append(deviance, 0.05 * (logs - first))

    return process(least_squares(misses, first, bounds=(first - 9, first + 9), max_nfev=25, ftol=1e-3).x)
