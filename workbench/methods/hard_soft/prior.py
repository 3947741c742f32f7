"""What the first pass learns from the soft samples, and the units that it works in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import Problem
from workbench.methods.hard_soft.marquardt import Goal, Networks
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.steps import Step
from workbench.model.table_ops import rescale

MOST_PRIOR = 20_000  # soft samples; a few hundred weights learn no more from more


def soft_rows(hard: Array) -> Array:
    """All of them, or a fixed random part of very many."""
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(~hard))[:MOST_PRIOR])


def soft_levels(hard: Array, levels: Array | None) -> list[Array]:
    """The `soft_rows` of each level, by rising fidelity."""
    if levels is None:
        return [soft_rows(hard)]
    return [soft_rows(levels != level) for level in np.unique(levels[~hard])]


@dataclass(frozen=True, eq=False)
class Frame:
    """Units in which the soft samples are standardised, so that no hard sample affects the prior."""

    x_centre: Array
    x_scale: Array
    y_centre: float
    y_scale: float
    measured: int  # as in `Problem`
    flags: int
    least: float = -1.0  # of the standardised targets

    @classmethod
    def of(cls, x: Array, y: Array, measured: int, flags: int) -> Self:
        x_centre, x_scale = x.mean(axis=0, dtype=np.float64), x.std(axis=0, dtype=np.float64)
        x_centre[measured:], x_scale[measured:] = 0, 1  # or a rare category would lie far from everything
        x_scale[np.ptp(x, axis=0) == 0] = 1
        centre, scale = float(y.mean()), float(y.std()) if np.ptp(y) else 1.0
        return cls(x_centre, x_scale, centre, scale, measured, flags, float(y.min() - centre) / scale)

    def inputs(self, x: Array) -> Array:
        return rescale(x, self.x_centre, self.x_scale)

    def gaps(self, x: Array) -> Array:
        """Whether each row had an input missing."""
        return np.asarray(x[:, self.measured : self.measured + self.flags].any(axis=1))

    def targets(self, y: Array) -> Array:
        return (y - self.y_centre) / self.y_scale

    def goal(self, problem: Problem, rows: Array) -> Goal:
        return Goal.exact(self.inputs(problem.x[rows]), self.targets(problem.y[rows]))

    def noise(self, problem: Problem, rows: Array) -> Array:
        """The rows' stated noise, or NaN."""
        stated = np.full(len(problem.y), np.nan) if problem.noise is None else problem.noise
        return np.asarray(stated[rows] / self.y_scale)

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
class Sites:
    """Places in standardised units, with what the prior does there."""

    networks: Networks  # the prior
    x: Array  # [n, d]
    gaps: Array  # bool [n]: an input was missing, so the place is a guess
    least: float  # of the soft samples' values
    lower: Networks | None = None  # as in `Prior`

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: Array | slice) -> "Sites":
        return Sites(self.networks, self.x[rows], self.gaps[rows], self.least, self.lower)

    @cached_property
    def prior(self) -> Array:
        return self.networks.mean(self.x)

    @cached_property
    def step(self) -> Array:
        """What the highest level of soft samples has added to the prior."""
        return np.zeros(len(self)) if self.lower is None else self.prior - self.lower.mean(self.x)

    @cached_property
    def tangents(self) -> Array:
        """The prior's derivatives by all of its weights [n, members · weights], as unit vectors."""
        hidden, outputs = self.networks.forward(self.x)
        tangents = (
            self.networks.jacobian(self.x, hidden, np.ones_like(outputs))
            .reshape(self.networks.weights.size, -1)
            .T
        )
        return np.asarray(tangents / np.linalg.norm(tangents, axis=1, keepdims=True))

    @cached_property
    def height(self) -> Array:
        """The prior above the least soft sample: 1 at their mean, and never quite 0."""
        return np.asarray(0.1 + 0.9 * (1 - self.prior / min(self.least, -0.1)).clip(0))

    @cached_property
    def place(self) -> Array:
        return np.column_stack([self.x, self.prior])

    @cached_property
    def terms(self) -> Array:
        bends = (np.square(self.place) - 1) / np.sqrt(2)
        slopes = self.networks.mean_slopes(self.x)
        scaled = self.x * self.height[:, None], self.x * slopes
        return np.column_stack([np.ones(len(self)), self.prior, self.x, slopes, bends, *scaled])


@dataclass(frozen=True, eq=False)
class Prior:
    """What the first pass learns. It works in the units of `frame`."""

    frame: Frame
    networks: Networks
    decay: Array  # per weight, as the first pass left it
    lower: Networks | None = None  # the prior before the highest level of soft samples corrected it

    def corrected(self, networks: Networks) -> "Prior":
        """One level up. Any nodes that `networks` have gained decay as the others do."""
        first = np.unique(self.networks.groups, return_index=True)[1]
        return Prior(self.frame, networks, self.decay[:, first[networks.groups]], self.networks)

    def sites(self, x: Array) -> Sites:
        return Sites(self.networks, x, self.frame.gaps(x), self.frame.least, self.lower)
