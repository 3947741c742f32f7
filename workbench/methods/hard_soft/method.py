"""Two-pass learning from many biased (soft) samples and a few true (hard) ones.

Gao Xuexing, Sun Huagang and Hou Baolin, 2014. docs/methods/hard-soft.md lists the readings and departures.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any, Self, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Problem
from workbench.methods.contract import Generation
from workbench.methods.hard_soft.gaussian_process import (
    Kriging,
    Sites,
    merge_close,
    row_blocks,
    squared_distances,
)
from workbench.methods.hard_soft.marquardt import Goal, Marquardt, Networks, check_size
from workbench.methods.shared import MethodSettings
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.steps import Step
from workbench.model.table_ops import rescale
from workbench.params import param
from workbench.progress import Progress, silent

PRIOR, COMBINED = "prior", "combined"
SOFT_MISS, HARD_MISS = "soft miss", "hard miss"
STEPS = 5  # Levenberg-Marquardt steps in a generation
SLIGHT_DECAY = 1e-6
_FIRST_DECAY = 1e-2
_WEIGHTS = 200  # that a network gets where its size is left open
_PRIOR_PATIENCE = 8  # the prior is trained once, and what it misses stays in the combined fit
_MOST_EASING = 20
_MOST_SPARE = 32
MOST_PRIOR = 20_000  # soft samples; a few hundred weights learn no more from more
_MOST_SOFT = 3_000  # in the second pass, where they only say where to follow the band
# Hard samples this close, in standard deviations, count as one: passing through both would take a cliff.
SAME_PLACE = 0.02


@dataclass(frozen=True, kw_only=True)
class PriorSettings(MethodSettings):
    hidden: int = param(
        0,
        "Hidden nodes",
        "Tanh nodes in each network. 0: from 10 to 32, and the fewer the inputs the more.",
        high=200,
        auto=True,
        paper=16,
    )
    members: int = param(4, "Networks", "How many networks are averaged.", low=1, high=50, paper=1)
    generations: int = param(
        80,
        "Generations a pass",
        "Each is five Levenberg-Marquardt steps. A pass ends early once it settles.",
        low=1,
        high=1000,
    )
    smooth: bool = param(
        True,
        "Smooth out noise",
        "Set the prior's weight decay from the soft samples, so that it follows neither their noise nor "
        "inputs that do not matter.",
        paper=False,
        advanced=True,
    )

    def nodes(self, inputs: int) -> int:
        return self.hidden or int(np.clip(_WEIGHTS // (inputs + 2), 10, 32))


@dataclass(frozen=True, kw_only=True)
class HardSoftSettings(PriorSettings):
    r: float = param(
        0.0,
        "Reach r",
        "How far a hard sample's error spreads, in standard deviations of the inputs. 0: chosen for you.",
        high=100,
        auto=True,
        paper=2.0,
    )
    sensitivity: float = param(
        100.0, "Sensitivity", "A hard sample's error is multiplied by this.", low=1, high=10_000
    )
    interval: str = param(
        "kriging",
        "Interval",
        "kriging: a narrow band around the expected error. envelope: from no error to the largest influence "
        "of any hard sample.",
        choices=("kriging", "envelope"),
        paper="envelope",
        advanced=True,
    )
    width: float = param(
        0.2,
        "Band width",
        "Half the kriging band's width, in standard deviations of the expected error.",
        high=10,
        advanced=True,
    )
    fillers: int = param(
        400,
        "Filler samples",
        "Extra soft samples, read off the prior between the real ones, that stop the second pass bulging.",
        high=10_000,
        paper=0,
        advanced=True,
    )
    spare: bool = param(
        True,
        "Spare nodes",
        "Give the second pass more hidden nodes, the more hard samples it has to pass through.",
        paper=False,
        advanced=True,
    )


def soft_rows(hard: Array) -> Array:
    """All of them, or a fixed random part of very many."""
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(~hard))[:MOST_PRIOR])


@dataclass(frozen=True, eq=False)
class Frame:
    """Units in which the soft samples are standardised, so that no hard sample affects the prior."""

    x_centre: Array
    x_scale: Array
    y_centre: float
    y_scale: float
    measured: int  # as in `Problem`
    flags: int

    @classmethod
    def of(cls, x: Array, y: Array, measured: int, flags: int) -> Self:
        x_centre, x_scale = x.mean(axis=0, dtype=np.float64), x.std(axis=0, dtype=np.float64)
        x_centre[measured:], x_scale[measured:] = 0, 1  # or a rare category would lie far from everything
        x_scale[np.ptp(x, axis=0) == 0] = 1
        return cls(x_centre, x_scale, float(y.mean()), float(y.std()) if np.ptp(y) else 1.0, measured, flags)

    def inputs(self, x: Array) -> Array:
        return rescale(x, self.x_centre, self.x_scale)

    def gaps(self, x: Array) -> Array:
        """Whether each row had an input missing."""
        return np.asarray(x[:, self.measured : self.measured + self.flags].any(axis=1))

    def targets(self, y: Array) -> Array:
        return (y - self.y_centre) / self.y_scale

    def goal(self, problem: Problem, rows: Array) -> Goal:
        return Goal.exact(self.inputs(problem.x[rows]), self.targets(problem.y[rows]))

    def values(self, outputs: Array) -> Array:
        return outputs * self.y_scale + self.y_centre

    def ensemble(self, networks: Networks) -> Ensemble:
        first, second = networks.layers
        weights = first[..., :-1], second[..., :-1] * self.y_scale
        biases = first[..., -1], self.values(second[..., -1])
        stack = Stack(
            tuple(array.astype(np.float32) for array in weights),
            tuple(array.astype(np.float32) for array in biases),
            "tanh",
            "identity",
            (Step.of(rescale, centre=self.x_centre, scale=self.x_scale),),
        )
        return Ensemble.equal(stack)


@dataclass(frozen=True, eq=False)
class Prior:
    """What the first pass learns. It works in the units of `frame`."""

    frame: Frame
    networks: Networks
    decay: Array  # per weight, as the first pass left it

    def sites(self, x: Array) -> Sites:
        return Sites(self.networks, x, self.frame.gaps(x))


@dataclass(frozen=True, eq=False)
class Band:
    """The error capacity interval [ed, eu]: how far a fit may stray from the prior at no cost."""

    sites: Sites  # of the hard samples
    errors: Array  # their residuals against the prior
    r: float

    @classmethod
    def fitted(cls, sites: Sites, errors: Array, r: float, width: float, progress: Progress) -> Self:
        return cls(sites, errors, r or Kriging.of(sites, errors, r, progress).reach)

    def at(self, sites: Sites, progress: Progress = silent) -> tuple[Array, Array]:
        """ed and eu: the envelope of zero and of every hard sample's influence."""
        low, high = np.empty((2, len(sites)))
        for block in row_blocks(len(sites), len(self.sites)):
            progress()
            influence = self.errors * np.exp(squared_distances(sites.x[block], self.sites.x) / -(self.r**2))
            low[block], high[block] = influence.min(axis=1, initial=0), influence.max(axis=1, initial=0)
        return low, high


@dataclass(frozen=True, eq=False)
class Detail:
    """A generation's prior and, in the second pass, its band."""

    prior: Prior
    band: Band | None = None

    def pack(self) -> dict[str, Any]:
        """JSON values and arrays. The band is left out, since it follows from the prior and the samples."""
        return asdict(self.prior)

    @classmethod
    def unpack(cls, values: Mapping[str, Any]) -> Self:
        prior = Prior(Frame(**values["frame"]), Networks(**values["networks"]), values["decay"])
        prior.networks.mean(prior.frame.x_centre[None])  # raises ValueError if the shapes disagree
        return cls(prior)


@dataclass(frozen=True, eq=False)
class SecondPassInputs:
    """The samples are in the units of the prior's frame."""

    prior: Prior
    soft: Goal
    hard: Goal
    settings: HardSoftSettings
    rng: np.random.Generator
    progress: Progress

    @cached_property
    def band(self) -> Band:
        return band_around(self.prior, self.hard, self.settings, self.progress)


SecondPass: TypeAlias = Callable[[SecondPassInputs], Marquardt]
fixed_decay = partial(Marquardt, decay=SLIGHT_DECAY)


@dataclass(frozen=True)
class Operators:
    """The steps at which the default departs from the paper. As they stand here, they are the paper's."""

    solver: Callable[..., Marquardt] = fixed_decay
    band: type[Band] = Band
    places: Callable[[SecondPassInputs, Array], Array] = lambda given, soft: soft
    start: Callable[[SecondPassInputs], Networks] = lambda given: given.prior.networks


def first_pass(
    goal: Goal, frame: Frame, settings: HardSoftSettings, rng: np.random.Generator, progress: Progress
) -> Marquardt:
    """From random weights to the soft samples."""
    networks = Networks.spread_over(goal.x, settings.members, settings.nodes(goal.x.shape[1]), rng)
    return operators(settings).solver(networks, goal, gaps=frame.gaps(goal.x), progress=progress)


def band_around(prior: Prior, hard: Goal, settings: HardSoftSettings, progress: Progress = silent) -> Band:
    """Spread the prior's errors at the hard samples over their neighbourhoods."""
    x, errors = merge_close(hard.x, hard.low - prior.networks.mean(hard.x), SAME_PLACE, progress)
    r = settings.r and max(settings.r, SAME_PLACE)
    return operators(settings).band.fitted(prior.sites(x), errors, r, settings.width, progress)


def second_pass(given: SecondPassInputs) -> Marquardt:
    """From the prior, through the hard samples and, where the soft ones lie, into the band."""
    band, settings, steps = given.band, given.settings, operators(given.settings)
    places = steps.places(given, given.rng.permutation(given.soft.x)[:_MOST_SOFT])
    sites = given.prior.sites(np.vstack([places, band.sites.x]))
    low, high = band.at(sites, given.progress)
    gain, hard = np.ones(len(sites)), slice(len(places), None)
    # However many soft samples there are, they must not outweigh a hard one.
    gain[hard] = settings.sensitivity * np.sqrt(max(1, len(sites) / 100))
    low[hard] = high[hard] = band.errors
    goal, networks = Goal(sites.x, sites.prior + low, sites.prior + high, gain), steps.start(given)
    easing = min(settings.generations // 2, _MOST_EASING)
    return Marquardt(networks, goal, SLIGHT_DECAY, networks.weights, easing=easing, progress=given.progress)


def descend(solver: Marquardt, generations: int, patience: float = 1.0) -> Iterator[Networks]:
    for _ in range(generations):
        gained = solver.advance(STEPS, patience)
        yield solver.networks
        if not gained:
            return


def train(
    problem: Problem,
    settings: PriorSettings,
    rng: np.random.Generator,
    second: SecondPass | None = second_pass,
) -> Iterator[Generation]:
    """Without samples of both kinds there is nothing to correct, and the first pass learns from all rows."""
    rows, inputs = problem.x.shape
    is_hard = np.zeros(rows, bool) if problem.hard is None or problem.hard.all() else problem.hard
    settings = HardSoftSettings().changed(settings.values())
    nodes = settings.nodes(inputs) + _spare_nodes(int(is_hard.sum()), inputs) * settings.spare
    check_size(settings.members, nodes, inputs, rows + settings.fillers)
    taught = soft_rows(is_hard)
    frame = Frame.of(problem.x[taught], problem.y[taught], problem.measured, problem.flags)
    soft, hard = frame.goal(problem, taught), frame.goal(problem, is_hard)
    second = second if is_hard.any() else None
    total = settings.generations * (2 if second else 1)

    def generation(solver: Marquardt, phase: str, detail: Detail) -> Generation:
        networks, goal = solver.networks, solver.goal
        curves = {SOFT_MISS: np.abs(goal.excess(networks.mean(goal.x)) / goal.gain).mean()}
        if is_hard.any():
            curves[HARD_MISS] = np.abs(networks.mean(hard.x) - hard.low).max()
        curves = {name: float(value * frame.y_scale) for name, value in curves.items()}
        # With equal losses the last generation is kept. One that fits more closely may be following noise.
        return Generation(frame.ensemble(networks), total, 0.0, phase, curves=curves, detail=detail)

    solver = first_pass(soft, frame, settings, rng, problem.progress)
    for networks in descend(solver, settings.generations, _PRIOR_PATIENCE):
        prior = Prior(frame, networks, solver.decay)
        yield generation(solver, PRIOR, Detail(prior))
    if second is None:
        return

    given = SecondPassInputs(prior, soft, hard, settings, rng, problem.progress)
    solver = second(given)
    detail = Detail(prior, given.band if second is second_pass else None)
    for _ in descend(solver, settings.generations):
        yield generation(solver, COMBINED, detail)


def operators(settings: HardSoftSettings) -> Operators:
    """The paper ends above. Each setting swaps in one of the departures below."""
    paper = Operators()
    return Operators(
        evidence_decay if settings.smooth else paper.solver,
        KrigingBand if settings.interval == "kriging" else paper.band,
        with_fillers if settings.fillers else paper.places,
        with_spare_nodes if settings.spare else paper.start,
    )


evidence_decay = partial(Marquardt, decay=_FIRST_DECAY, adapt=True)


@dataclass(frozen=True, eq=False)
class KrigingBand(Band):
    """A narrow band around the discrepancy that a Gaussian process expects."""

    width: float
    kriging: Kriging

    @classmethod
    def fitted(cls, sites: Sites, errors: Array, r: float, width: float, progress: Progress) -> Self:
        kriging = Kriging.of(sites, errors, r, progress)
        return cls(sites, errors, kriging.reach, width, kriging)

    def at(self, sites: Sites, progress: Progress = silent) -> tuple[Array, Array]:
        expected, deviation = self.kriging.at(sites, progress)
        return expected - self.width * deviation, expected + self.width * deviation


def with_fillers(given: SecondPassInputs, soft: Array) -> Array:
    """More places, on lines between samples, a quarter from a hard one. Categories are not blended."""
    hard, count, rng = given.band.sites.x, given.settings.fillers, given.rng
    known, measured = np.vstack([soft, hard]), given.prior.frame.measured
    places = np.vstack([rng.choice(hard, count // 4), rng.choice(known, count - count // 4)])
    steps = (rng.choice(known, count) - places) * rng.uniform(-0.1, 0.5, (count, 1))
    places[:, :measured] += steps[:, :measured]
    return np.vstack([places.clip(known.min(axis=0), known.max(axis=0)), soft])


def with_spare_nodes(given: SecondPassInputs) -> Networks:
    """The prior, with more hidden nodes that bend near the hard samples."""
    networks, hard = given.prior.networks, given.band.sites.x
    if not (spare := _spare_nodes(*hard.shape)):
        return networks
    steepness = len(hard) ** (1 / hard.shape[1]) / 2
    return networks.widened(Networks.spread_over(hard, given.settings.members, spare, given.rng, steepness))


def _spare_nodes(hard: int, inputs: int) -> int:
    return min(2 * hard // (inputs + 2), _MOST_SPARE)
