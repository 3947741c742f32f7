"""What a method is: a settings class, and a generator that yields its ensemble each generation."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import OutOfFold, Problem
from workbench.model.ensemble import Ensemble
from workbench.model.schema import Task
from workbench.params import Settings

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True, eq=False)
class Population:
    """The individuals of one generation, as the population map needs them."""

    distances: Array  # [p, p], in the method's own measure (not squared)
    radius: float  # individuals within this distance are similar
    errors: Array  # [p]; lower is fitter
    members: Array | None = None  # indices of those in the ensemble

    @property
    def concentration(self) -> float:
        """The mean share of the population that lies within the radius of an individual."""
        return float(np.mean(self.distances <= self.radius))


@dataclass(frozen=True, eq=False)
class Generation:
    """A method never changes an array after yielding it: earlier generations are kept for replay."""

    ensemble: Ensemble
    total: int  # how many generations the whole run will yield, at most
    # The run keeps the generation of least loss within its latest phase; of equals, the last.
    loss: float
    phase: str = ""
    population: Population | None = None
    curves: Mapping[str, float] = field(default_factory=dict)  # the method's own, by their axis label
    detail: Any = None  # for a view that belongs to this method
    out_of_fold: OutOfFold | None = None  # where the method has rows that it can validate on


@dataclass(frozen=True)
class Method(Generic[S]):
    key: str
    name: str
    summary: str  # one sentence, for someone choosing a method
    citation: str
    settings: type[S]
    train: Callable[[Problem, S, np.random.Generator], Iterator[Generation]]
    tasks: tuple[Task, ...] = ("classification", "regression")
    needs_marks: bool = False
    curves: Mapping[str, str] = field(
        default_factory=dict, hash=False
    )  # a short sentence on each of its own curves
