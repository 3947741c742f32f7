"""Every individual that a run has trained, and who descends from whom."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.arrays import Array
from workbench.methods.auto.recipes import (
    AnyRecipe,
    Recipe,
    RuleRecipe,
    SolvedRecipe,
    from_genes,
    genes_of,
    winning,
)
from workbench.model.ensemble import Stack
from workbench.model.steps import Step


@dataclass(frozen=True, eq=False)
class Individual:
    """A recipe, with the network that it trained on each fold, or the one that it solved for."""

    recipe: AnyRecipe
    born: int  # its generation, from 1
    parents: tuple[int, ...]  # places in the lineage
    networks: Stack
    residuals: Array  # [outputs × validation rows]
    inherited: bool = False  # whether it started from its parent's weights or relevance
    relevance: Array | None = None  # of a solved network: each validating fold's `fitted_relevance`

    @cached_property
    def error(self) -> float:
        return float(np.fmin(np.square(self.residuals, dtype=np.float64).mean(), 1e12))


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
            {name: getattr(each, name) for name in ("born", "parents", "residuals", "inherited", "relevance")}
            | {
                "genes": genes_of(each.recipe),
                "solved": isinstance(each.recipe, SolvedRecipe),
                "rules": isinstance(each.recipe, RuleRecipe),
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
            networks = Stack(**own | layers | {"steps": steps, "span": tuple(own.get("span") or ()) or None})
            # Version 2 had a gene for the number of steps.
            genes = each["genes"] if "genes" in each else np.delete(each["recipe"], 7)
            kind: type[AnyRecipe] = (
                SolvedRecipe if each.get("solved") else RuleRecipe if each.get("rules") else Recipe
            )
            born, parents, inherited = int(each["born"]), tuple(each["parents"]), bool(each.get("inherited"))
            individuals.append(
                Individual(
                    from_genes(kind, genes),
                    born,
                    parents,
                    networks,
                    each["residuals"],
                    inherited,
                    each.get("relevance"),
                )
            )
        return cls(tuple(individuals), np.reshape(values["shares"], len(individuals)))
