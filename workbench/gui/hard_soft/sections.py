"""Lines and planes through a `hard-soft` run: its prior, its band and its combined fit."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.methods.hard_soft.band import Band, KrigingBand, band_around
from workbench.methods.hard_soft.error_bars import factors
from workbench.methods.hard_soft.marquardt import Goal
from workbench.methods.hard_soft.method import Detail
from workbench.methods.hard_soft.prior import Prior
from workbench.methods.hard_soft.settings import HardSoftSettings
from workbench.model.ensemble import Ensemble
from workbench.model.model import Model
from workbench.model.steps import apply_output_steps, apply_steps, undo_output_steps
from workbench.model.uncertainty import DEFAULT_LEVEL, LEVELS
from workbench.params import Settings
from workbench.progress import Progress, silent
from workbench.project.run import Run
from workbench.source import Samples, Source
from workbench.tables.dataset import Dataset
from workbench.tables.hard_samples import hard_flags

_SOFT_ROWS = 1_500
_LINE_POINTS = 240
_PLANE_SIDE = 56


@dataclass(frozen=True, eq=False)
class Section:
    """Values in the target's units, at points along one axis, or [rows, columns] over two."""

    axes: tuple[Array, ...]
    prior: Array
    fit: Array
    band: tuple[Array, Array] | None  # the prior plus ed, and plus eu
    bars: tuple[Array, Array] | None  # between which the truth should lie
    interval: tuple[Array, Array] | None  # and a new measurement, as the model predicts it


@dataclass(frozen=True, eq=False)
class Outlook:
    """A trained prior, with hard flags and settings that may have changed since it was trained."""

    model: Model
    prior: Prior
    data: Dataset
    settings: HardSoftSettings
    ahead: bool  # whether the band is for other hard flags or settings than the combined fit had
    band: Band | None = None

    @cached_property
    def rows(self) -> Array:
        """The hard rows, then a sample of the soft ones."""
        known, hard = ~np.isnan(self.data.outcomes), hard_flags(self.data)
        soft = np.flatnonzero(known & ~hard)
        return np.append(np.flatnonzero(known & hard), soft[sample_rows(len(soft), _SOFT_ROWS)])

    @cached_property
    def samples(self) -> Samples:
        return self.data.samples(self.model.schema, self.rows)

    @cached_property
    def hard(self) -> Array:
        return np.asarray(hard_flags(self.data)[self.rows])

    @cached_property
    def errors(self) -> Array:
        """The hard samples' residuals against the prior, in the target's units."""
        hard = self.samples.take(self.hard)
        return np.asarray(hard.y - self._values(self.prior.networks.mean(self._inputs(hard.x)), hard.x))

    def with_band(self, progress: Progress = silent) -> "Outlook":
        """With the band that these hard flags and settings give, if any sample is hard."""
        if not self.hard.any():
            return self
        own = self.samples.take(self.hard)
        values = np.stack([own.y, own.y + (np.nan if own.noise is None else own.noise)])
        y, beside = self.prior.frame.targets(undo_output_steps(self.model.output_steps, values, own.x))
        hard = Goal.exact(self._inputs(own.x), y)
        return replace(self, band=band_around(self.prior, hard, np.abs(beside - y), self.settings, progress))

    def section(
        self, along: tuple[int, ...], ensemble: Ensemble, through: int | None = None, banded: bool = True
    ) -> Section:
        """Along one or two inputs. The others are as in row `through` of `samples`, or else typical."""
        axes = tuple(self._axis(index, _LINE_POINTS if len(along) == 1 else _PLANE_SIDE) for index in along)
        meshes = np.meshgrid(*axes)
        raw = np.tile(self._typical if through is None else self.samples.x[through], (meshes[0].size, 1))
        raw[:, along] = np.column_stack([mesh.ravel() for mesh in meshes])
        sites = self.prior.sites(self._inputs(raw))
        prior = sites.prior

        def values(outputs: Array) -> Array:
            return self._values(outputs, raw).reshape(meshes[0].shape)

        found = replace(self.model, ensemble=ensemble).prediction(raw)
        band = bars = interval = None
        if banded and isinstance(self.band, KrigingBand):
            expected, deviation = self.band.kriging.at(sites)
            widths = self.band.width, np.interp(DEFAULT_LEVEL, LEVELS, factors())
            band, bars = (
                (values(prior + expected - width * deviation), values(prior + expected + width * deviation))
                for width in widths
            )
            if found.low is not None and found.high is not None and not self.ahead:
                interval = found.low.reshape(meshes[0].shape), found.high.reshape(meshes[0].shape)
        elif banded and self.band is not None:
            low, high = self.band.at(sites)
            band = values(prior + low), values(prior + high)
        return Section(axes, values(prior), found.value.reshape(meshes[0].shape), band, bars, interval)

    @cached_property
    def _typical(self) -> Array:
        """Each input's median, or its commonest category."""
        row = np.full(len(self.model.schema.inputs), np.nan)
        for index, item in enumerate(self.model.schema.inputs):
            column = self.samples.x[:, index]
            if len(known := column[~np.isnan(column)]):
                values, counts = np.unique(known, return_counts=True)
                row[index] = values[counts.argmax()] if item.categories else np.median(known)
        return row

    def _axis(self, index: int, points: int) -> Array:
        item = self.model.schema.inputs[index]
        if item.kind == "categorical":
            return np.arange(len(item.categories), dtype=float)
        values = np.append(self.samples.x[:, index], [item.low, item.high])
        return np.linspace(np.nanmin(values), np.nanmax(values), points)

    def _values(self, outputs: Array, raw: Array) -> Array:
        return apply_output_steps(self.model.output_steps, self.prior.frame.values(outputs), raw)

    def _inputs(self, raw: Array) -> Array:
        return self.prior.frame.inputs(apply_steps(self.model.steps, raw))


def outlook(run: Run, detail: Detail | None, data: Source | None, settings: Settings) -> Outlook | None:
    """With the hard flags of `data` and with `settings` where they suit the run, or else with its own."""
    trained = run.recipe.settings
    if detail is None or run.model is None or not isinstance(trained, HardSoftSettings):
        return None
    assert isinstance(run.data, Dataset)
    wanted = trained
    parts = data.parts if isinstance(data, Dataset) else ()
    if (data := next((part for part in parts if is_version_of(part, run.data)), None)) is None:
        data = run.data
    elif isinstance(settings, HardSoftSettings):
        wanted = replace(trained, r=settings.r, interval=settings.interval, width=settings.width)
    ahead = data is not run.data or wanted != trained
    return Outlook(run.model, detail.prior, data, wanted, ahead, None if ahead else detail.band)


def is_version_of(data: Dataset, other: Source) -> bool:
    """Whether the two differ in no more than their rows, their hard flags and columns that are not used."""
    return isinstance(other, Dataset) and not data.obstacle and _use(data) == _use(other)


def _use(data: Dataset) -> tuple[object, ...]:
    columns = zip(data.table.names, data.roles, data.kinds, strict=True)
    return data.name, [column for column in columns if column[1] in ("input", "target")]
