"""A rule ensemble as a network: each hidden node is on where a few thresholds are all passed.

Gradient descent is slow to find a sharp corner in several inputs at once. Boosting places one directly.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.embedding import quantiles
from workbench.engine.problem import Folds, Problem
from workbench.engine.sampling import sample_rows
from workbench.model.arithmetic import activate, forward
from workbench.model.ensemble import Link, Stack
from workbench.model.steps import Step, apply_steps
from workbench.model.table_ops import piecewise_linear

_ROWS, _NUMBERS = 40_000, 4_000_000  # more are sampled
_THRESHOLDS, _EACH_COLUMN = 900, (24, 128)  # a model's size grows with their number
_ROUNDS, _RULES = 24, 144  # on a small table
_PARENTS = 3  # how many rules a round tries to narrow, for each that it adds
_TRIED = 200  # thresholds, in a round
_RATE = 0.5
_CONJUGATE_STEPS = 4
_SKETCH = 3  # with more classes, thresholds are chosen on so many random mixtures of their gradients

# Places among the thresholds, each with whether the input lies above it.
Rule: TypeAlias = frozenset[tuple[int, bool]]


@dataclass(frozen=True, eq=False)
class _Thresholds:
    """Each is a ramp across the middle of the gap between two neighbouring values of its column."""

    source: Array
    start: Array
    width: Array

    @classmethod
    def of(cls, x: Array, count: int) -> "_Thresholds":
        found = []
        for source, column in enumerate(x.T):
            values = np.unique(column)
            below = np.arange(len(values))
            if len(values) > count:
                below = np.unique(values.searchsorted(quantiles(column, count)))
            low, gap = values[below[:-1]], np.diff(values)[below[:-1]]
            wide = gap > 1e-5 * (1 + np.abs(low))  # anything narrower is float32's rounding
            found.append(np.stack([np.full_like(low, source), low + gap / 4, gap / 2])[:, wide])
        sources, start, width = np.hstack(found)
        return cls(sources.astype(np.int64), start, width)

    def step(self, places: Array) -> Step:
        own = {name: values[places] for name, values in vars(self).items()}
        ones = np.ones(len(places), np.float32)
        return Step.of(piecewise_linear, **own, low=0 * ones, high=ones)


def rule_networks(
    problem: Problem, folds: Folds, depth: int, ridge: float, rng: np.random.Generator
) -> tuple[Stack, Array] | None:
    """A network for each fold, and their out-of-fold residuals; nothing if no threshold is of any use.

    A rule has up to `depth` thresholds.
    """
    size = float(np.clip(len(problem.x) / 1000, 1, 16))
    sample = problem.x[sample_rows(len(problem.x), min(_ROWS, _NUMBERS // problem.x.shape[1]))]
    thresholds = _Thresholds.of(sample, int(np.clip(_THRESHOLDS / (problem.measured or 1), *_EACH_COLUMN)))
    if not len(thresholds.source):
        return None
    # With many folds, fewer and larger rounds keep the time down.
    rounds = round(_ROUNDS * size**0.15 * min(1, 4 / folds.copies) ** 0.6)
    boosted = []
    for rows in folds.training:
        booster = _Booster(problem, rng.permutation(rows)[: len(sample)], thresholds, depth, ridge, rng)
        for _ in range(rounds):
            booster.grow(round(_RULES * size**0.4 / rounds))
            booster.newton_step(_RATE)
        booster.newton_step(1)
        booster.newton_step(1)
        boosted.append((booster.rules, booster.weights))
    if not any(rule for rules, _ in boosted for rule in rules):
        return None
    stack, outputs = _stack(boosted, thresholds, problem.classes), len(booster.weights)
    residuals = []
    for copy, rows in enumerate(folds.validation):
        weights, biases = ([each[[copy]] for each in part] for part in (stack.weights, stack.biases))
        answers = forward(apply_steps(stack.steps, problem.x[rows]), weights, biases, "relu", stack.link)
        residuals.append(answers[0, -outputs:] - problem.targets(rows, outputs))
    return stack, np.hstack(residuals).ravel()


class _Booster:
    """Adds rules where they lower the loss most, and moves the weights of all of them after each round."""

    def __init__(
        self,
        problem: Problem,
        rows: Array,
        thresholds: _Thresholds,
        depth: int,
        ridge: float,
        rng: np.random.Generator,
    ) -> None:
        self._problem, self._thresholds, self._depth, self._rng = problem, thresholds, depth, rng
        self._x = problem.x[rows].T.copy()
        self._y = problem.targets(rows, 1 if problem.classes == 2 else problem.outputs)
        self._ridge = ridge / 5 if problem.classes else ridge  # a row of a class has a fifth the curvature
        self.rules: list[Rule] = [frozenset()]
        self._nodes = np.ones((1, len(rows)), np.float32)
        self._parents = [(self.rules[0], self._nodes[0] > 0)]  # what a new rule may narrow, and its rows
        self._promise = [1.0]  # each one's gain when it was last tried
        mean = self._y.mean(axis=1, keepdims=True)
        others = 1.0001 - mean if problem.classes == 2 else 1
        self._weigh(np.log((mean + 1e-4) / others) if problem.classes else mean)

    def _weigh(self, weights: Array) -> None:
        """Take on `weights` [outputs, rules], and the loss's slope and curvature in each row from them."""
        self.weights, answers = weights, weights @ self._nodes
        if classes := self._problem.classes:
            activate(answers[None], "sigmoid" if classes == 2 else "softmax")
        self._slopes = self._y - answers
        self._curvature = answers * (1 - answers) + 1e-3 if classes else np.ones_like(answers)

    def grow(self, count: int) -> None:
        self._problem.progress()
        rng, thresholds = self._rng, self._thresholds
        tried = rng.permutation(len(thresholds.source))[: min(_TRIED, 1 + 2 * len(thresholds.source) // 3)]
        above = self._x[thresholds.source[tried]] > thresholds.start[tried, None]
        places = np.argsort(-np.array(self._promise) * rng.random(len(self._promise)))[: _PARENTS * count]
        gains, smaller = self._gains(np.array([self._parents[place][1] for place in places]), above)
        best, gains = gains.argmax(axis=1), gains.max(axis=1)
        new: dict[int, Array] = {}  # by threshold, which under two parents would give much the same rule
        for at in np.argsort(-gains):
            self._promise[places[at]], cut = max(gains[at], 1e-9), best[at]
            # The node is the smaller side, so that the ridge shrinks an exception towards its surroundings.
            (parent, rows), side = self._parents[places[at]], bool(smaller[at, cut])
            rule, rest = (parent | {(int(tried[cut]), each)} for each in (side, not side))
            if len(new) < count and gains[at] > 0 and cut not in new and rule not in self.rules:
                self.rules.append(rule)
                new[cut] = rows & (above[cut] == side)
                if len(rule) < self._depth:
                    self._parents += [(rule, new[cut]), (rest, rows ^ new[cut])]
                    self._promise += [gains.max()] * 2
        self._nodes = np.vstack([self._nodes, *new.values()])
        self.weights = np.hstack([self.weights, np.zeros((len(self.weights), len(new)), np.float32)])

    def _gains(self, parents: Array, above: Array) -> tuple[Array, Array]:
        """[parents, thresholds]: what each split gains, and whether its upper side is the smaller."""
        slopes = self._slopes
        if len(slopes) > _SKETCH:
            slopes = self._rng.standard_normal((_SKETCH, len(slopes)), np.float32) @ slopes
        terms = parents[:, None] * np.vstack([slopes, self._curvature.sum(axis=0)])
        whole = terms.sum(axis=2, keepdims=True)
        upper = (np.concatenate(terms) @ above.astype(np.float32).T).reshape(*terms.shape[:2], -1)
        high, low, parent = (
            np.square(sums[:, :-1]).sum(axis=1) / (sums[:, -1] + self._ridge)
            for sums in (upper, whole - upper, whole)
        )
        return high + low - parent, upper[:, -1] < whole[:, -1] / 2

    def newton_step(self, rate: float) -> None:
        """By a few conjugate gradients, scaled by the Hessian's diagonal."""
        self._problem.progress()
        nodes, curvature = self._nodes, self._curvature
        ridge = np.where(np.arange(len(nodes)), self._ridge, 1e-3).astype(np.float32)
        diagonal = curvature @ nodes.T + ridge
        left = self._slopes @ nodes.T - ridge * self.weights
        move, direction, last = 0 * left, 0 * left, 1.0
        for _ in range(_CONJUGATE_STEPS):
            size = float(np.vdot(left, left / diagonal)) + 1e-20
            direction, last = left / diagonal + size / last * direction, size
            bent = (curvature * (direction @ nodes)) @ nodes.T + ridge * direction
            length = size / (float(np.vdot(direction, bent)) + 1e-20)
            move, left = move + length * direction, left - length * bent
        # Several classes' scores move at once, each as if the others stood still, which would overshoot.
        self._weigh(self.weights + rate * (0.8 if len(move) > 1 else 1) * move)


def _stack(boosted: list[tuple[list[Rule], Array]], thresholds: _Thresholds, classes: int) -> Stack:
    """A node adds up its conditions less all but one, so that ReLU leaves 1 only where all of them hold."""
    used = sorted({place for rules, _ in boosted for rule in rules for place, _ in rule})
    copies, nodes = len(boosted), max(len(rules) for rules, _ in boosted)
    first, biases = np.zeros((copies, nodes, len(used)), np.float32), np.zeros((copies, nodes), np.float32)
    second = np.zeros((copies, classes or 1, nodes), np.float32)
    columns = {place: column for column, place in enumerate(used)}
    for copy, (rules, weights) in enumerate(boosted):
        second[copy, -len(weights) :, : len(rules)] = weights
        for node, rule in enumerate(rules):
            biases[copy, node] = 1 - sum(above for _, above in rule)
            for place, above in rule:
                first[copy, node, columns[place]] += 1 if above else -1
    link: Link = "softmax" if classes else "identity"
    steps = (thresholds.step(np.array(used)),)
    return Stack((first, second), (biases, np.zeros_like(second[:, :, 0])), "relu", link, steps, copies)
