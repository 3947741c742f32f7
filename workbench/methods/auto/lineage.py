"""Every individual that a run has trained, and who descends from whom."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from workbench.arrays import Array
from workbench.methods.auto.recipes import Recipe, winning
from workbench.model.ensemble import Stack
from workbench.model.steps import Step


@dataclass(frozen=True, eq=False)
class Individual:
    """A recipe, with the network that it trained on each fold."""

    recipe: Recipe
    born: int  # its generation, from 1
    parents: tuple[int, ...]  # places in the lineage
    networks: Stack
    residuals: Array  # [outputs × validation rows]


@dataclass(frozen=True, eq=False)
class Lineage:
    """The `detail` of each generation. A longer run with the same rows and seed can go on from it."""

    individuals: tuple[Individual, ...]
    shares: Array  # of each, in the ensemble

    @property
    def sentence(self) -> str:
        return f"What has been winning: {winning([each.recipe for each in self.individuals], self.shares)}."

    def pack(self) -> dict[str, Any]:
        individuals = [
            vars(each)
            | {
                "recipe": each.recipe.genes,
                "networks": vars(each.networks) | {"steps": [vars(step) for step in each.networks.steps]},
            }
            for each in self.individuals
        ]
        return {"individuals": individuals, "shares": self.shares}

    @classmethod
    def unpack(cls, values: Mapping[str, Any]) -> Self:
        individuals = []
        for each in values["individuals"]:
            own = each["networks"]
            steps = tuple(Step(**step) for step in own["steps"])
            layers = {name: tuple(own[name]) for name in ("weights", "biases")}
            networks = Stack(**own | layers | {"steps": steps})
            recipe, parents = Recipe.of(each["recipe"]), tuple(each["parents"])
            individuals.append(Individual(recipe, int(each["born"]), parents, networks, each["residuals"]))
        return cls(tuple(individuals), np.reshape(values["shares"], len(individuals)))
