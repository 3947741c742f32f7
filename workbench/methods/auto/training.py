"""From a child's recipe to individuals: by gradient descent, by least squares, or by boosting."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.engine.effort import batch_for, hidden_for, schedule, steps_for
from workbench.engine.gradient.bag import Bag
from workbench.engine.gradient.logistic import Blend
from workbench.engine.gradient.watching import early_watch
from workbench.engine.networks.population import Shape
from workbench.engine.networks.rules import rule_networks
from workbench.engine.problem import Folds, Problem
from workbench.methods.auto.lineage import Individual
from workbench.methods.auto.recipes import AnyRecipe, Recipe, SolvedRecipe, first_recipes
from workbench.progress import silent

_RATE, _INHERITED_RATE = 0.07, 0.045
_HEADROOM = 3  # a logarithmic link levels off at so many times the range of the target
_CHECKS = 3  # how often in its training an individual is validated; it is kept as it was at its best


class Child(NamedTuple):
    recipe: AnyRecipe
    born: int
    length: float  # a factor on the usual steps
    rng: np.random.Generator  # its own, so that neither cores nor going on from a lineage change a run
    parents: tuple[int, ...] = ()
    start: Individual | None = None  # its parent, if it goes on from what that has learned


@dataclass(frozen=True, eq=False)
class Training:
    """What all the children of a run are trained with."""

    problem: Problem
    folds: Folds
    steps: int
    blend: Blend | None  # for the curves within the first generation

    def unwatched(self) -> "Training":
        """Without what cannot be sent to another process."""
        return replace(
            self, problem=replace(self.problem, progress=silent, watch=None, earlier=None), blend=None
        )

    def __call__(self, child: Child) -> list[Individual]:
        recipe = child.recipe
        with np.errstate(all="ignore"):  # a worker has its own error state
            if isinstance(recipe, Recipe):
                return self._descended(recipe, child)
            if isinstance(recipe, SolvedRecipe):
                return self._solved(recipe, child)
            grown = rule_networks(self.problem, self.folds, recipe.depth, recipe.decay, child.rng)
        return [Individual(recipe, child.born, child.parents, *grown)] if grown else []

    def _solved(self, recipe: SolvedRecipe, child: Child) -> list[Individual]:
        # These need SciPy, whose import would delay the window.
        from workbench.engine.networks.length_scales import fitted_relevance
        from workbench.engine.networks.random_features import RandomLayer, solved_network

        problem, folds, rng = self.problem, self.folds, child.rng
        start, twins = child.start.relevance if child.start else None, []
        with one_blas_thread():
            relevance = fitted_relevance(problem, folds, start, rng)
            for twin in recipe.twins():
                layer = RandomLayer(problem, twin.sharpness, twin.focus, twin.fan_in, rng)
                solved = solved_network(problem, folds, layer, twin.activation, relevance)
                twins.append(
                    Individual(twin, child.born, child.parents, *solved, start is not None, relevance)
                )
        return twins

    def _descended(self, recipe: Recipe, child: Child) -> list[Individual]:
        problem = self.problem
        if problem.classes or not recipe.log_link:
            return self._twins(problem, recipe._replace(log_link=False), child)
        low, high = _span(problem.y)
        return [
            replace(
                each,
                networks=replace(each.networks, link="sigmoid", span=(low, high)),
                residuals=each.residuals * (high - low),
            )
            for each in self._twins(replace(problem, y=(problem.y - low) / (high - low)), recipe, child)
        ]

    def _twins(self, problem: Problem, recipe: Recipe, child: Child) -> list[Individual]:
        usual = hidden_for(problem)
        hidden = max(round(usual * recipe.size), min(problem.classes, 128))
        batch = batch_for(problem, 128 if problem.classes else 64)  # a class says less than a value does
        start = child.start.networks if child.start else None
        bag = Bag(problem, [recipe.family()], 2, hidden, batch, 0, self.folds, child.rng, start)
        # Every child takes about the same time, so that the cores end together and none holds up a run.
        steps = steps_for(problem, self.steps) * np.clip(2.4 * usual**2 / _cost(bag.shapes[0]), 0.35, 2)
        rates = schedule(_INHERITED_RATE if start else _RATE, max(1, round(steps * child.length)))
        first = child.born == 1 and recipe == first_recipes(bool(problem.classes))[0]
        watch = early_watch(problem, bag.validators, self.blend, 2) if first and self.blend else None
        # A child that inherits is not stopped early: its parent already stands for its earlier self.
        for number, part in enumerate(np.array_split(rates, 1 if start else _CHECKS)):
            bag.train(part, self.folds.copies > 1 and not start, None if number else watch)
        twins = []
        for twin, own in zip(recipe.twins(), np.eye(2, dtype=bool), strict=True):
            networks, residuals = bag.stacks(own)[0], bag.residuals(own).values[0]
            twins.append(Individual(twin, child.born, child.parents, networks, residuals, start is not None))
        return twins


def _span(y: Array) -> tuple[float, float]:
    """From just under the least value, to where no prediction should go."""
    low = float(y.min() - 0.02 * (y.mean() - y.min())) - 1e-6
    return low, low + _HEADROOM * (float(y.max()) - low)


def _cost(shape: Shape) -> int:
    """Of a gradient step, in weights: a node's activation takes as long as 30 do, and the calls as 300."""
    return shape.genes + 30 * sum(shape.hidden) + 300
