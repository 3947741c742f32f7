"""From a child's recipe to individuals: by gradient descent, or by solving for the output layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, hidden_for, schedule, steps_for
from workbench.engine.gradient.bag import Bag
from workbench.engine.gradient.logistic import Blend
from workbench.engine.gradient.watching import early_watch
from workbench.engine.networks.population import Shape
from workbench.engine.networks.random_features import random_layer, solved_network
from workbench.engine.problem import Folds, Problem
from workbench.methods.auto.lineage import Individual
from workbench.methods.auto.recipes import AnyRecipe, Recipe, first_recipes
from workbench.model.ensemble import Stack

SMALL_TABLE = 2500
_RATE, _INHERITED_RATE = 0.07, 0.045
_CHECKS = 3  # how often in its training an individual is validated; it is kept as it was at its best


class Child(NamedTuple):
    recipe: AnyRecipe
    parents: tuple[int, ...]
    rng: np.random.Generator  # its own, so that neither threads nor going on from a lineage change a run
    inherits: bool = False  # whether it starts from its parent's weights


@dataclass(frozen=True, eq=False)
class Training:
    """What all the children of one generation are trained with."""

    problem: Problem
    folds: Folds
    blend: Blend
    steps: int
    born: int
    earlier: Sequence[Individual]

    def __call__(self, child: Child) -> list[Individual]:
        recipe, rng = child.recipe, child.rng
        with np.errstate(all="ignore"):  # a new thread has its own error state
            if isinstance(recipe, Recipe):
                return self._twins(recipe, child)
            relevance = _relevance(self.earlier[plainest(self.earlier)].networks) ** recipe.focus
            layer = random_layer(self.problem, relevance, recipe.sharpness, recipe.fan_in, rng)
            solved = solved_network(self.problem, self.folds, layer, recipe.activation, rng)
        return [Individual(recipe, self.born, child.parents, *solved)]

    def _twins(self, recipe: Recipe, child: Child) -> list[Individual]:
        problem, usual = self.problem, hidden_for(self.problem)
        hidden = max(round(usual * recipe.size), min(problem.classes, 128))
        batch = batch_for(problem, 128 if problem.classes else 64)  # a class says less than a value does
        start = self.earlier[child.parents[0]].networks if child.inherits else None
        bag = Bag(problem, [recipe.family()], 2, hidden, batch, 0, self.folds, child.rng, start)
        # Every child takes about the same time, so that the threads end together and none holds up a run.
        steps = steps_for(problem, self.steps) * np.clip(2.4 * usual**2 / _cost(bag.shapes[0]), 0.5, 2)
        if self.born > 1:  # the first generation is quick, so that there is soon a model
            steps *= 2 if len(problem.x) > SMALL_TABLE else 1.5 if problem.classes else 1
        rates = schedule(_INHERITED_RATE if start else _RATE, max(1, round(steps)))
        first = self.born == 1 and recipe == first_recipes(bool(problem.classes))[0]
        watch = early_watch(problem, bag.validators, self.blend, 2) if first else None
        # A child that inherits is not stopped early: its parent already stands for its earlier self.
        for number, part in enumerate(np.array_split(rates, 1 if start else _CHECKS)):
            bag.train(part, self.folds.copies > 1 and not start, None if number else watch)
        return [
            Individual(
                twin,
                self.born,
                child.parents,
                bag.stacks(own)[0],
                bag.residuals(own).values[0],
                child.inherits,
            )
            for twin, own in zip(recipe.twins(), np.eye(2, dtype=bool), strict=True)
        ]


def plainest(individuals: Sequence[Individual]) -> int:
    """The place of the fittest that learned on plain inputs, whose weights show which inputs matter."""
    plain = [place for place, each in enumerate(individuals) if each.recipe.plain]
    return min(plain, key=lambda place: individuals[place].error)


def _relevance(networks: Stack) -> Array:
    first, second = np.square(networks.weights[0]), np.square(networks.weights[1]).sum(axis=1)
    return np.asarray(np.sqrt(np.nan_to_num(np.einsum("cni,cn->i", first, second), posinf=0)) + 1e-9)


def _cost(shape: Shape) -> int:
    """Of a gradient step, in weights: a node's activation takes as long as 30 do, and the calls as 300."""
    return shape.genes + 30 * sum(shape.hidden) + 300
