"""The children of the next generation."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.methods.auto.lineage import Individual
from workbench.methods.auto.recipes import AnyRecipe, Recipe, RuleRecipe, mutated, random_recipe
from workbench.methods.auto.training import Child

_FITTEST = 3
_TRIES = 20
_LONG = 1.8  # from this `length` on, gradient descent is what gains, and it has all the children


def drawn_at_random(
    founders: Sequence[AnyRecipe], count: int, born: int, length: float, rng: np.random.Generator
) -> list[Child]:
    """The control. Each kind of recipe is as likely as it is among the founders."""
    kinds = [type(founders[place]) for place in rng.integers(len(founders), size=count)]
    return [Child(random_recipe(kind, rng), born, length, rng.spawn(1)[0]) for kind in kinds]


def bred(
    individuals: Sequence[Individual],
    shares: Array,
    count: int,
    born: int,
    length: float,
    mutation: float,
    inheritance: float,
    rng: np.random.Generator,
) -> list[Child]:
    """Parents are drawn from the fittest, and by their share, which favours those whose errors cancel."""
    tried = {each.recipe for each in individuals}
    continued = {each.parents[0] for each in individuals if each.inherited}
    children = []
    for number in range(count):
        # Gradient descent has every other child: it starts slowly, and would be given up too soon.
        any_kind = number % 2 and length < _LONG
        places = [at for at, each in enumerate(individuals) if any_kind or isinstance(each.recipe, Recipe)]
        fittest = sorted(places, key=lambda place: individuals[place].error)[:_FITTEST]
        chances = shares[places] + np.isin(places, fittest) / _FITTEST
        for _ in range(_TRIES):
            place = int(rng.choice(places, p=chances / chances.sum()))
            parent = individuals[place]
            recipe = mutated(parent.recipe, mutation, rng)
            inherits = rng.random() < inheritance and not isinstance(recipe, RuleRecipe)
            if not (isinstance(recipe, Recipe) and isinstance(parent.recipe, Recipe)):
                break  # another draw of the same recipe is another network, and worth having
            recipe = recipe.shaped_as(parent.recipe) if inherits else recipe
            if not (place in continued if inherits else tried.issuperset(recipe.twins())):
                tried.update(recipe.twins())
                continued.update([place] * inherits)
                break
        children.append(Child(recipe, born, length, rng.spawn(1)[0], (place,), parent if inherits else None))
    return children
