"""Two-pass learning from many biased (soft) samples and a few true (hard) ones.

Gao Xuexing, Sun Huagang and Hou Baolin, 2014. docs/methods/hard-soft.md lists the readings and departures.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Problem
from workbench.methods.contract import Generation
from workbench.methods.hard_soft.band import Band, band_around
from workbench.methods.hard_soft.marquardt import Goal, Marquardt, Networks, check_size
from workbench.methods.hard_soft.prior import Frame, Prior, soft_levels, soft_rows
from workbench.methods.hard_soft.settings import HardSoftSettings, PriorSettings
from workbench.methods.hard_soft.smoothing import second_opinion
from workbench.progress import Progress

PRIOR, COMBINED = "prior", "combined"
SOFT_MISS = "soft miss"
STEPS = 5  # Levenberg-Marquardt steps in a generation
SLIGHT_DECAY = 1e-6
_FIRST_DECAY = 1e-2
_PRIOR_PATIENCE = 8  # the prior is trained once, and what it misses stays in the combined fit
_MANY_ROWS, _CREEP = 400, 3e-4  # of the targets' deviation, in eight generations
_BLENDING = 8  # generations' worth of steps towards a second opinion, which count as one
_MOST_EASING = 20
_MOST_SPARE = 32
_MOST_SOFT = 3_000  # in the second pass, where they only say where to follow the band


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
        lower = Networks(**values["lower"]) if values.get("lower") else None
        prior = Prior(Frame(**values["frame"]), Networks(**values["networks"]), values["decay"], lower)
        sites = prior.sites(prior.frame.x_centre[None])
        _ = sites.prior, sites.step  # raises ValueError if the shapes disagree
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
    noise: Array | None = None  # of the hard samples, as in `Residuals.of`

    @cached_property
    def band(self) -> Band:
        return band_around(self.prior, self.hard, self.noise, self.settings, self.progress)


SecondPass: TypeAlias = Callable[[SecondPassInputs], Marquardt]
fixed_decay = partial(Marquardt, decay=SLIGHT_DECAY)


@dataclass(frozen=True)
class Operators:
    """The steps at which the default departs from the paper. As they stand here, they are the paper's."""

    solver: Callable[..., Marquardt] = fixed_decay
    places: Callable[[SecondPassInputs, Array], Array] = lambda given, soft: soft
    start: Callable[[SecondPassInputs], Networks] = lambda given: given.prior.networks


def first_pass(
    goal: Goal, frame: Frame, settings: HardSoftSettings, rng: np.random.Generator, progress: Progress
) -> Marquardt:
    """From random weights to the soft samples."""
    networks = Networks.spread_over(goal.x, settings.members, settings.nodes(goal.x.shape[1]), rng)
    return operators(settings).solver(networks, goal, gaps=frame.gaps(goal.x), progress=progress)


def second_pass(given: SecondPassInputs) -> Marquardt:
    """From the prior, through the hard samples and, where the soft ones lie, into the band."""
    band, settings, steps = given.band, given.settings, operators(given.settings)
    places = steps.places(given, given.rng.permutation(given.soft.x)[:_MOST_SOFT])
    sites = given.prior.sites(np.vstack([places, band.sites.x]))
    low, high = band.at(sites, given.progress)
    gain, hard = np.ones(len(sites)), slice(len(places), None)
    # However many soft samples there are, they must not outweigh a hard one.
    gain[hard] = np.where(band.firm, settings.sensitivity * np.sqrt(max(1, len(sites) / 100)), 1)
    low[hard] = high[hard] = band.errors
    goal, networks = Goal(sites.x, sites.prior + low, sites.prior + high, gain), steps.start(given)
    easing = min(settings.generations // 2, _MOST_EASING)
    return Marquardt(networks, goal, SLIGHT_DECAY, networks.weights, easing=easing, progress=given.progress)


def descend(solver: Marquardt, generations: int, patience: float = 1.0) -> Iterator[Networks]:
    errors, rows = [], len(solver.goal.x)
    for _ in range(generations):
        gained = solver.advance(STEPS, patience)
        yield solver.networks
        errors.append(np.sqrt(solver.cost.mean() / rows))
        # Weighing the evidence never quite settles, and on many rows each generation is dear.
        creeping = solver.adapts and rows > _MANY_ROWS and len(errors) > 8 and np.ptp(errors[-8:]) < _CREEP
        if creeping or not gained:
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
    lowest, *higher = soft_levels(is_hard, problem.levels)
    spare = sum(_spare_nodes(count, inputs) for count in (int(is_hard.sum()), *map(len, higher)))
    check_size(
        settings.members, settings.nodes(inputs) + spare * settings.spare, inputs, rows + settings.fillers
    )
    taught = soft_rows(is_hard)
    frame = Frame.of(problem.x[taught], problem.y[taught], problem.measured, problem.flags)
    soft, hard = frame.goal(problem, taught), frame.goal(problem, is_hard)
    second = second if is_hard.any() else None
    total = settings.generations * (1 + len(higher) + bool(second)) + settings.smooth

    def generation(solver: Marquardt, phase: str, detail: Detail) -> Generation:
        networks, goal = solver.networks, solver.goal
        miss = np.abs(goal.excess(networks.mean(goal.x)) / goal.gain).mean()
        curves = {SOFT_MISS: float(miss * frame.y_scale)}
        # With equal losses the last generation is kept. One that fits more closely may be following noise.
        return Generation(frame.ensemble(networks), total, 0.0, phase, curves=curves, detail=detail)

    roughest = frame.goal(problem, lowest)
    solver = first_pass(roughest, frame, settings, rng, problem.progress)
    for networks in descend(solver, settings.generations, _PRIOR_PATIENCE):
        prior = Prior(frame, networks, solver.decay)
        yield generation(solver, PRIOR, Detail(prior))
    if settings.smooth and (blend := second_opinion(prior, roughest, rng, problem.progress)):
        solver = fixed_decay(prior.networks, blend, progress=problem.progress)
        *_, networks = descend(solver, min(settings.generations, _BLENDING))
        prior = replace(prior, networks=networks)
        yield generation(solver, PRIOR, Detail(prior))
    for level in higher:  # each corrects the prior, as if it were hard
        solver = second_pass(
            SecondPassInputs(prior, soft, frame.goal(problem, level), settings, rng, problem.progress)
        )
        lower = prior
        for networks in descend(solver, settings.generations):
            prior = lower.corrected(networks)
            yield generation(solver, PRIOR, Detail(prior))
    if second is None:
        return

    given = SecondPassInputs(
        prior, soft, hard, settings, rng, problem.progress, frame.noise(problem, is_hard)
    )
    solver = second(given)
    detail = Detail(prior, given.band if second is second_pass else None)
    for _ in descend(solver, settings.generations):
        yield generation(solver, COMBINED, detail)


def operators(settings: HardSoftSettings) -> Operators:
    """The paper ends above. Each setting swaps in one of the departures below, or in `band`."""
    paper = Operators()
    return Operators(
        evidence_decay if settings.smooth else paper.solver,
        with_fillers if settings.fillers else paper.places,
        with_spare_nodes if settings.spare else paper.start,
    )


evidence_decay = partial(Marquardt, decay=_FIRST_DECAY, adapt=True)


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
