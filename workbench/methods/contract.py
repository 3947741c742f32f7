"""What a method is: a settings class, and a generator that yields its ensemble each generation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import OutOfFold, Problem
from workbench.model.ensemble import Ensemble
from workbench.model.model import Model
from workbench.model.schema import Task
from workbench.model.uncertainty import AnyInterval
from workbench.params import Settings
from workbench.progress import Progress
from workbench.source import Samples, Source

S = TypeVar("S", bound=Settings)
HARD_MISS = "worst hard miss"  # a curve of every regression on marked samples, in the target's units


@dataclass(frozen=True, eq=False)
class Population:
    """The individuals of one generation, as the population map needs them."""

    distances: Array  # [p, p], in the method's own measure (not squared)
    radius: float  # individuals within it are similar. `Fit` puts the run's fixed one in its place
    errors: Array  # [p]; lower is fitter
    members: Array | None = None  # indices of those in the ensemble

    @property
    def first_radius(self) -> float:
        """That of a run which begins so: a quarter of the median distance between two that differ."""
        apart = self.distances[(self.distances > 0) & np.isfinite(self.distances)]
        return float(np.median(apart)) / 4 if len(apart) else 0.0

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


@dataclass(frozen=True, eq=False)
class Trained:
    """What a method's own score is computed from."""

    key: str
    settings: Settings
    seed: int
    samples: Samples
    problem: Problem
    kept: Generation
    model: Model


class OwnScore(Protocol):
    """In place of a score on held-out rows."""

    note: ClassVar[str]  # how a run will be scored, for someone about to train

    @classmethod
    def of(cls, trained: Trained, progress: Progress) -> "OwnScore": ...
    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self: ...
    def as_json(self) -> dict[str, Any]: ...
    @property
    def error(self) -> float | None: ...
    @property
    def left_out(self) -> list[float] | None: ...  # for each hard sample, the value predicted without it
    @property
    def brief(self) -> str: ...  # for the list of runs
    @property
    def sentence(self) -> str: ...
    @property
    def title(self) -> str: ...  # of the rows
    @property
    def rows(self) -> list[tuple[str, float, str]]: ...  # each a name, an error and a description


class SavedDetail(Protocol):
    """The kept generation's `detail`, as JSON values and arrays."""

    @classmethod
    def unpack(cls, values: Mapping[str, Any]) -> Self: ...
    def pack(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Method(Generic[S]):
    key: str
    name: str
    summary: str  # one sentence, for someone choosing a method
    citation: str
    settings: type[S]
    train: Callable[[Problem, S, np.random.Generator], Iterator[Generation]]
    tasks: tuple[Task, ...] = ("classification", "regression")
    needs_marks: bool = False  # whether it needs hard samples and soft ones
    curves: Mapping[str, str] = field(default_factory=dict, hash=False)  # a sentence on each
    units: Mapping[str, str] = field(default_factory=dict, hash=False)  # of curves, if not the target's
    warnings: Callable[[Source], list[str]] = lambda data: []
    stopped: Mapping[str, str] = field(default_factory=dict, hash=False)  # a remark, by phase
    score: type[OwnScore] | None = None
    # Its own interval. Without one, or where this gives none, it is fitted to out-of-fold residuals.
    interval: Callable[[Trained], AnyInterval | None] | None = None
    # Where to measure next. From each target's fit and raw matrix of the candidates, the best rows.
    suggest: Callable[[Sequence[Trained], Sequence[Array], int, Progress], Array] | None = None
    saved_detail: type[SavedDetail] | None = None
    # The setting that counts generations, if a longer run begins as a shorter one does, and can take over
    # its work: `Problem.earlier` is then that run's last `detail`.
    effort: str = ""
    fuses: Callable[[Any], bool] = lambda settings: False  # whether it takes `Problem.matchers`
    remark: Callable[[Any], str] | None = None  # a sentence on the kept generation's `detail`
    # Views are named as "module:Class", since only the window may import Qt.
    fit_view: str = ""  # on the Train tab, in place of the usual fit
    detail_view: str = ""  # below the fit; with the title "Population", in place of the usual map
    score_view: str = ""  # on the Inspect tab, in place of the usual pages
    unavailable: str = ""  # set on the stand-in for a plug-in that is missing or broken
    for_classes: "Method[S] | None" = None  # where it trains, scores and shows classes in another way

    def on(self, task: Task) -> "Method[S]":
        return self.for_classes if self.for_classes and task == "classification" else self

    @property
    def holds_out(self) -> bool:
        """Hard samples are too few to hold out, and soft ones are not the truth."""
        return not (self.score or self.needs_marks)
