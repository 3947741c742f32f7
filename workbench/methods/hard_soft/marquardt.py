"""Levenberg-Marquardt for a few small tanh networks at once, towards targets that may be intervals.

Float64 throughout: the normal equations square the condition number.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Array
from workbench.errors import SettingError
from workbench.progress import Progress, silent

MAX_BYTES = 400_000_000
_BLOCK_NUMBERS = 500_000
# A row inside its interval has no curvature. Granting it some keeps a step from throwing it far outside.
_INSIDE_WEIGHT = 0.03
_LEAST_GAIN = 0.02  # of the objective, below which a call to `advance` counts as settled
_FINE = 1e-4  # an error this small, over the targets' deviation, is not worth another step
_LEAST_GAP_NOISE = 0.1
_LEAST_DECAY, _MOST_DECAY = 1e-9, 1e3
_LEAST_DAMPING, _MOST_DAMPING = 1e-9, 1e12


@dataclass(frozen=True, eq=False)
class Networks:
    """Members with one hidden layer and one output."""

    weights: Array  # [members, nodes · (d + 1) + nodes + 1]: each node's inputs and bias, then the output's
    nodes: int

    @classmethod
    def spread_over(
        cls, x: Array, members: int, nodes: int, rng: np.random.Generator, steepness: float = 1.0
    ) -> Self:
        """Each node turns at one of the rows of `x`, and gives no weight to a column that never varies."""
        inner = rng.normal(size=(members, nodes, x.shape[1])) * (np.ptp(x, axis=0) > 0)
        inner *= steepness / x.shape[1]
        bias = -(inner * x[rng.integers(len(x), size=(members, nodes))]).sum(axis=2, keepdims=True)
        first = np.concatenate([inner, bias], axis=2).reshape(members, -1)
        return cls(np.hstack([first, rng.normal(0, 0.1, (members, nodes + 1))]), nodes)

    @property
    def layers(self) -> tuple[Array, Array]:
        """[members, nodes, d + 1] and [members, 1, nodes + 1], each with its biases last."""
        first, second = np.split(self.weights, [-self.nodes - 1], axis=1)
        return first.reshape(len(first), self.nodes, -1), second[:, None]

    def forward(self, x: Array) -> tuple[Array, Array]:
        """Hidden activity [members, nodes, n] and outputs [members, n]."""
        first, second = self.layers
        hidden = first[..., :-1] @ x.T
        hidden += first[..., -1:]
        np.tanh(hidden, out=hidden)
        return hidden, (second[..., :-1] @ hidden + second[..., -1:])[:, 0]

    def blocks(self, rows: int) -> Iterator[slice]:
        size = max(1, _BLOCK_NUMBERS // (len(self.weights) * self.nodes))
        return (slice(start, start + size) for start in range(0, max(rows, 1), size))

    def mean(self, x: Array) -> Array:
        return np.concatenate([self.forward(x[block])[1].mean(axis=0) for block in self.blocks(len(x))])

    def mean_slopes(self, x: Array) -> Array:
        """The derivatives of `mean` by each input, [n, d]."""
        inner, share = self.layers[0][..., :-1], np.full((1, 1), 1 / len(self.weights))
        slopes = (self._slopes(self.forward(x[block])[0], share) for block in self.blocks(len(x)))
        return np.concatenate([np.tensordot(block, inner, ((0, 1), (0, 1))) for block in slopes])

    def widened(self, spare: "Networks") -> "Networks":
        """With the hidden nodes of `spare` too, as yet without effect on the outputs."""
        (first, second), members = self.layers, len(self.weights)
        hidden = np.hstack([first, spare.layers[0]]).reshape(members, -1)
        output = np.insert(second[:, 0], [self.nodes] * spare.nodes, 0, axis=1)
        return Networks(np.hstack([hidden, output]), self.nodes + spare.nodes)

    @property
    def groups(self) -> Array:
        """Per weight: the input that it comes from, or d for a hidden bias and d + 1 for the output layer."""
        width = self.layers[0].shape[2]
        return np.append(np.tile(np.arange(width), self.nodes), np.full(self.nodes + 1, width))

    def jacobian(self, x: Array, hidden: Array, factor: Array) -> Array:
        """The outputs' derivatives [members, weights, n], each row's times its `factor` [members, n]."""
        slopes = self._slopes(hidden, factor)
        jacobian = np.empty((*self.weights.shape, len(x)))
        inputs = np.vstack([x.T, np.ones(len(x))])
        for member, slope in zip(jacobian, slopes, strict=True):
            np.multiply(
                slope[:, None], inputs, out=member[: -self.nodes - 1].reshape(self.nodes, *inputs.shape)
            )
        jacobian[:, -self.nodes - 1 : -1] = hidden * factor[:, None]
        jacobian[:, -1] = factor
        return jacobian

    def gradient(self, x: Array, hidden: Array, factor: Array) -> Array:
        """`jacobian` summed over the rows, without building it."""
        slopes = self._slopes(hidden, factor)
        first = np.concatenate([slopes @ x, slopes.sum(axis=2, keepdims=True)], axis=2)
        second = (hidden @ factor[..., None])[..., 0]
        return np.hstack([first.reshape(len(first), -1), second, factor.sum(axis=1, keepdims=True)])

    def _slopes(self, hidden: Array, factor: Array) -> Array:
        slopes: Array = 1 - hidden * hidden
        slopes *= self.weights[:, -self.nodes - 1 : -1, None]
        slopes *= factor[:, None]
        return slopes


@dataclass(frozen=True, eq=False)
class Goal:
    """A row costs nothing from `low` to `high`, and the square of `gain` times its excess outside."""

    x: Array  # [n, d]
    low: Array  # [n]
    high: Array
    gain: Array

    @classmethod
    def exact(cls, x: Array, y: Array) -> Self:
        return cls(x, y, y, np.ones(len(y)))

    def __getitem__(self, rows: Array | slice) -> "Goal":
        return Goal(self.x[rows], self.low[rows], self.high[rows], self.gain[rows])

    def excess(self, outputs: Array) -> Array:
        return np.asarray((outputs - outputs.clip(self.low, self.high)) * self.gain)


def _sample_size(weights: int) -> int:
    """How many rows of one kind, plain or weighted, give the curvature."""
    return 500 + 2 * weights


def check_size(members: int, nodes: int, inputs: int, rows: int) -> None:
    weights = nodes * (inputs + 2) + 1
    rows = min(rows, _sample_size(weights))
    needed = 8 * members * (weights * rows + 3 * min(weights, rows) ** 2)
    if needed > MAX_BYTES:
        raise SettingError(
            f"{members} networks of {nodes} nodes on {inputs:,} inputs need {needed / 1e6:,.0f} MB a step, "
            f"and the limit is {MAX_BYTES / 1e6:.0f} MB. Use fewer networks, nodes or input columns."
        )


class Marquardt:
    """Minimises each member's cost plus each weight's `decay` times its squared distance from `origin`.

    With `adapt`, the decay follows the noise that the rows show and each input's relevance, and the rows
    where `gaps` is true count for less. With `easing`, the gains rise from 1 over that many calls to
    `advance`: rows that are stiff from the start leave the search only a narrow valley to creep along.
    """

    def __init__(
        self,
        networks: Networks,
        goal: Goal,
        decay: Array | float,
        origin: Array | float = 0.0,
        *,
        adapt: bool = False,
        gaps: Array | None = None,
        easing: int = 0,
        progress: Progress = silent,
    ) -> None:
        self.networks, self.goal, self._origin, self._progress = networks, goal, origin, progress
        self.adapts, self._gaps = adapt, gaps
        # Steps are taken with each weight in units of its spread, where one decay serves all of a member's.
        decays = np.broadcast_to(decay, networks.weights.shape)
        self._decay, self._spread = decays[:, -1], np.sqrt(decays[:, -1:] / decays)
        self._damping = np.ones(len(decays))
        self._gain, self._powers = goal.gain, np.linspace(1, 0, easing + 1).tolist()
        self._set_gain(self._gain ** self._powers.pop())
        # The cost and its gradient use every row. The curvature only shapes a step, so a sample will do.
        share = np.ones(len(goal.x))
        for kind in (goal.gain > 1, goal.gain <= 1):
            share[kind] = min(1, _sample_size(decays.shape[1]) / max(kind.sum(), 1))
        self._sampled = np.flatnonzero(np.random.default_rng(0).random(len(share)) < share)
        self._stands_for = share[self._sampled] ** -0.5

    @property
    def decay(self) -> Array:
        """[members, weights]"""
        return np.asarray(self._decay[:, None] / np.square(self._spread))

    def advance(self, steps: int, patience: float = 1.0) -> bool:
        """Take `steps` steps; false if they changed next to nothing. `patience` divides what that is."""
        before, decay = self._objective(self.networks, self.cost), self.decay
        for _ in range(steps):
            jacobian, gram = self._curvature()
            self._step(jacobian, gram)
        fine = len(self.goal.x) * (_FINE / patience) ** 2 * self.goal.low.var()
        least = _LEAST_GAIN / patience * before + fine
        gained = (before - self._objective(self.networks, self.cost) > least).any()
        if self.adapts:
            self._weigh_evidence(jacobian, gram)
            self._weigh_gaps()
            self._damping = np.minimum(self._damping, 1.0)
        if self._powers:
            if not gained:
                del self._powers[1:]
            self._set_gain(self._gain ** self._powers.pop())
            return True
        return bool(gained or np.abs(np.log(self.decay / decay)).mean() > 0.07)

    def stiffness(self) -> Array:
        """[members, weights, weights]: half the objective's second derivatives, after Gauss and Newton."""
        jacobian = self._curvature()[0] / self._spread[..., None]
        return np.asarray(jacobian @ jacobian.mT + self.decay[..., None] * np.eye(jacobian.shape[1]))

    def _set_gain(self, gain: Array) -> None:
        self.goal = replace(self.goal, gain=gain)
        self.cost, self._gradient = self._evaluate(self.networks)

    def _evaluate(self, networks: Networks) -> tuple[Array, Array]:
        """Each member's cost, and half its gradient."""
        cost, gradient = np.zeros(len(networks.weights)), np.zeros_like(networks.weights)
        for block in networks.blocks(len(self.goal.x)):
            self._progress()
            goal = self.goal[block]
            hidden, outputs = networks.forward(goal.x)
            excess = goal.excess(outputs)
            cost += np.square(excess).sum(axis=1)
            gradient += networks.gradient(goal.x, hidden, excess * goal.gain)
        return cost, gradient

    def _objective(self, networks: Networks, cost: Array) -> Array:
        return np.asarray(cost + self._decay * np.square(self._offsets(networks)).sum(axis=1))

    def _offsets(self, networks: Networks) -> Array:
        return np.asarray((networks.weights - self._origin) / self._spread)

    def _curvature(self) -> tuple[Array, Array]:
        """The Jacobian, and the smaller of its two Gram matrices."""
        goal = self.goal[self._sampled]
        hidden, outputs = self.networks.forward(goal.x)
        inside = (goal.low < outputs) & (outputs < goal.high)
        factor = goal.gain * self._stands_for * np.where(inside, _INSIDE_WEIGHT, 1.0)
        jacobian = self.networks.jacobian(goal.x, hidden, factor)
        jacobian *= self._spread[..., None]
        grams = []
        for member in jacobian:
            self._progress()
            grams.append(member @ member.T if len(member) <= len(goal.x) else member.T @ member)
        return jacobian, np.array(grams)

    def _step(self, jacobian: Array, gram: Array) -> None:
        """Each member moves if, within three tries, some damping lowers its objective."""
        start, objective = self.networks, self._objective(self.networks, self.cost)
        slope = self._gradient * self._spread + self._decay[:, None] * self._offsets(start)
        weights, waiting = start.weights.copy(), np.arange(len(gram))
        for _ in range(3):
            for member in waiting:
                self._progress()
                ridge = self._decay[member] + self._damping[member]
                weights[member] = start.weights[member] - self._spread[member] * _solve(
                    jacobian[member], gram[member], ridge, slope[member]
                )
            cost = self.cost.copy()
            cost[waiting], gradient = self._evaluate(Networks(weights[waiting], start.nodes))
            better = (self._objective(Networks(weights, start.nodes), cost) < objective)[waiting]
            moved, waiting = waiting[better], waiting[~better]
            self.cost[moved], self._gradient[moved] = cost[moved], gradient[better]
            self._damping[moved] = np.maximum(self._damping[moved] / 3, _LEAST_DAMPING)
            self._damping[waiting] = np.minimum(self._damping[waiting] * 4, _MOST_DAMPING)
            weights[waiting] = start.weights[waiting]
            if not len(waiting):
                break
        self.networks = Networks(weights, start.nodes)

    def _weigh_evidence(self, jacobian: Array, gram: Array) -> None:
        """MacKay's estimates of the noise, and of how large each input's weights need to be."""
        groups = np.eye(self.networks.groups[-1] + 1)[self.networks.groups]
        determined = np.empty(self._spread.shape)  # how far the rows, and not the decay, fix each weight
        for member, matrix in enumerate(gram):
            self._progress()
            spectrum, vectors = np.linalg.eigh(matrix)
            spectrum = spectrum.clip(0)
            wide = len(matrix) < len(groups)
            loads = np.square(jacobian[member] @ vectors) if wide else np.square(vectors) * spectrum
            determined[member] = loads @ (1 / (spectrum + self._decay[member]))
        total, rows = determined.sum(axis=1), len(self.goal.x)
        # The error to expect on new rows (generalised cross-validation). MacKay's own, smaller estimate lets
        # a network with more weights than rows talk itself into following the noise.
        noise = self.cost / rows / np.maximum(1 - total / rows, 0.02) ** 2
        squares = np.square(self._offsets(self.networks))
        size = (squares.sum(axis=1) + 1e-12) / (total + 1e-12)
        # Each group is given one more weight of the usual size, so that a few rows cannot silence an input.
        change = np.sqrt((squares @ groups / size[:, None] + 1) / (determined @ groups + 1))
        # An unfinished fit looks like noise, so both may change only slowly.
        self._spread = (self._spread * (change.clip(2 / 3, 3 / 2) @ groups.T)).clip(1e-2, 1e2)
        decay = np.clip(noise / size, self._decay / 3, self._decay * 2)
        self._decay = decay.clip(_LEAST_DECAY, _MOST_DECAY)

    def _weigh_gaps(self) -> None:
        """A row with a filled-in input cannot be fitted closely, and trying would bend the fit elsewhere."""
        gaps = self._gaps
        if gaps is None or not 0 < gaps.mean() < 1:
            return
        squares = np.square(self.networks.mean(self.goal.x) - self.goal.low)
        ratio = np.sqrt(squares[~gaps].mean() / max(squares[gaps].mean(), _LEAST_GAP_NOISE**2))
        # The more rows have gaps, the less they can be done without.
        self._set_gain(np.where(gaps, np.clip(ratio, gaps.mean() ** 3, 1), 1))


def _solve(jacobian: Array, gram: Array, ridge: float, slope: Array) -> Array:
    """(J·Jᵀ + ridge)⁻¹ · slope; by Woodbury's identity where there are fewer rows than weights."""
    from scipy.linalg.lapack import dposv

    wide = len(gram) < len(slope)
    matrix = gram.copy()
    matrix.flat[:: len(gram) + 1] += ridge
    _, solution, failed = dposv(matrix.T, slope @ jacobian if wide else slope, lower=1, overwrite_a=1)
    if failed:  # rounding swamped the ridge; a step of nothing is rejected, and the damping rises
        return np.zeros_like(slope)
    return np.asarray((slope - jacobian @ solution) / ridge if wide else solution)
